package refclient

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// Each signature is sent twice, so one is overdue only after about eight losses in a row.
	overdueFrames        = 4 * wire.SumFrames
	overdueTime          = 4 * time.Second
	maxWaitingSignatures = 8
)

// signatures are each player's on their own inputs. With the opponent's we can prove that they told
// the relay something else.
type signatures struct {
	identity wire.Identity
	player   rollback.Player

	ourDigest wire.Digester
	ours      wire.SignedInputs
	sentFor   int // how many inputs we had made

	theirDigest wire.Digester       // apart from the history's, since signatures run ahead of checksums
	waiting     []wire.SignedInputs // for inputs that we lack
	verified    []wire.SignedInputs
	covered     rollback.Frame
}

// sign returns a payload to send, twice for every wire.SumFrames inputs, and otherwise nil.
func (s *signatures) sign(inputs []rollback.Input, matchID string) []byte {
	const spacing = wire.SumFrames / 2
	if len(inputs) < wire.SumFrames || len(inputs)/spacing == s.sentFor/spacing {
		return nil
	}
	s.sentFor = len(inputs)
	if frames := len(inputs) - len(inputs)%wire.SumFrames; int32(frames) != s.ours.Frames {
		s.ours = wire.SignedInputs{Frames: int32(frames), Digest: s.ourDigest.Digest(inputs[:frames])}
		s.ours.Sign(s.identity, matchID, wire.SideOf(s.player))
	}
	return s.ours.Append(nil)
}

// verify keeps the signatures that are the opponent's, and on the inputs that we played with.
func (s *signatures) verify(arrived []wire.SignedInputs, seen []rollback.Input, began *wire.Began) {
	s.waiting = slices.DeleteFunc(append(s.waiting, arrived...), func(signature wire.SignedInputs) bool {
		frames := rollback.Frame(signature.Frames)
		if int(frames) > len(seen) {
			return int(frames) > len(seen)+overdueFrames
		}
		if frames >= s.covered+wire.SumFrames {
			signature.Digest = s.theirDigest.Digest(seen[:frames])
			if signature.Verify(began.Opponent, began.ID, wire.SideOf(1-s.player)) {
				s.verified, s.covered = append(s.verified, signature), frames
			}
		}
		return true
	})
	s.waiting = s.waiting[:min(len(s.waiting), maxWaitingSignatures)]
}

func (s *signatures) overdue(confirmed rollback.Frame, period time.Duration) bool {
	return confirmed-s.covered > max(overdueFrames, rollback.Frame(overdueTime/period))
}

// proof returns the first signature that the relay's copy contradicts. If that copy is only short so
// far, it returns the last, which binds all that is to come.
func (s *signatures) proof(seen, relayed []rollback.Input) *wire.SignedInputs {
	same := 0
	for same < min(len(seen), len(relayed)) && seen[same] == relayed[same] {
		same++
	}
	for i, signature := range s.verified {
		if int(signature.Frames) > same && (same < len(relayed) || i == len(s.verified)-1) {
			return &signature
		}
	}
	return nil
}
