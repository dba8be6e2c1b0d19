package netplay

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// Each seal is sent twice, so one is overdue only after about eight losses running.
	overdueFrames   = 4 * wire.SumFrames
	overdueTime     = 4 * time.Second
	maxWaitingSeals = 8
)

// seals are each side's signatures on its own inputs. With the opponent's we can prove that they told
// the relay something else.
type seals struct {
	digest  wire.Digester
	ours    wire.Seal
	sentFor int // how many inputs we had made

	waiting []wire.Seal // for inputs that we lack
	kept    []wire.Seal
	covered rollback.Frame
}

// next returns a payload to send, twice for every wire.SumFrames inputs.
func (s *seals) next(c *Conn, matchID string, inputs []rollback.Input) []byte {
	const spacing = wire.SumFrames / 2
	if len(inputs) < wire.SumFrames || len(inputs)/spacing == s.sentFor/spacing {
		return nil
	}
	s.sentFor = len(inputs)
	if frames := len(inputs) - len(inputs)%wire.SumFrames; int32(frames) != s.ours.Frames {
		s.ours = wire.Seal{Frames: int32(frames), Digest: s.digest.Digest(inputs[:frames])}
		s.ours.Sign(c.identity, matchID, c.side)
	}
	return s.ours.Append(nil)
}

// check keeps the seals that are the opponent's, and of the inputs that we played with.
func (s *seals) check(arrived []wire.Seal, seen []rollback.Input, began *wire.Began, side int, digest *wire.Digester) {
	s.waiting = slices.DeleteFunc(append(s.waiting, arrived...), func(seal wire.Seal) bool {
		if int(seal.Frames) > len(seen) {
			return int(seal.Frames) > len(seen)+overdueFrames
		}
		if rollback.Frame(seal.Frames) >= s.covered+wire.SumFrames {
			if seal.Digest = digest.Digest(seen[:seal.Frames]); seal.Verify(began.Opponent, began.ID, side) {
				s.kept, s.covered = append(s.kept, seal), rollback.Frame(seal.Frames)
			}
		}
		return true
	})
	s.waiting = s.waiting[:min(len(s.waiting), maxWaitingSeals)]
}

func (s *seals) overdue(confirmed rollback.Frame, period time.Duration) bool {
	return confirmed-s.covered > max(overdueFrames, rollback.Frame(overdueTime/period))
}

// proof returns the first seal that the relay's copy contradicts. If that copy is only short so far,
// it returns the last, which binds all that is to come.
func (s *seals) proof(seen, relayed []rollback.Input) *wire.Seal {
	same := 0
	for same < min(len(seen), len(relayed)) && seen[same] == relayed[same] {
		same++
	}
	for i, seal := range s.kept {
		if int(seal.Frames) > same && (same < len(relayed) || i == len(s.kept)-1) {
			return &seal
		}
	}
	return nil
}
