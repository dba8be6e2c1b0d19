package refclient

import (
	"slices"
	"sort"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// Each signature is sent twice, so one is overdue only after about eight losses in a row.
	overdueFrames        = 4 * wire.SumFrames
	overdueTime          = 4 * time.Second
	maxWaitingSignatures = 8
	// The signature on the last frame is repeated while we wait for the verdict, and when we leave.
	lastSignatureSpacing = 200 * time.Millisecond
	lastSignatureCopies  = 3
)

// signatures are each player's on their own inputs. With the opponent's we can prove that they told
// the relay something else.
type signatures struct {
	identity wire.Identity
	player   rollback.Player
	// signSeen is wire.Began's. Each signature then also covers the other player's inputs.
	signSeen bool

	ourDigest wire.Digester
	ourSeen   wire.Digester
	ours      wire.SignedInputs
	sentFor   int           // how many inputs we had made
	repeatAt  time.Duration // for the signature on the last frame

	theirDigest wire.Digester // apart from the history's, since signatures run ahead of checksums
	theirSeen   wire.Digester
	waiting     []wire.SignedInputs // for inputs that we lack
	verified    []wire.SignedInputs
	inputs      []rollback.Input // those of the last verified signature, which no ruling changes
	covered     rollback.Frame
}

// due says how many inputs to sign now: twice for every wire.SumFrames, and often once the match has finished.
func (s *signatures) due(now time.Duration, made int, result rollback.Result) (frames int, due bool) {
	const spacing = wire.SumFrames / 2
	switch {
	case result.Outcome == rollback.OutcomeFinished && now >= s.repeatAt:
		s.repeatAt = now + lastSignatureSpacing
		return lastSigned(made, result), true
	case made >= wire.SumFrames && made/spacing != s.sentFor/spacing:
		s.sentFor = made
		return made - made%wire.SumFrames, true
	}
	return 0, false
}

// lastSigned leaves out the inputs after the last frame, which the opponent never plays and so cannot check.
func lastSigned(made int, result rollback.Result) int {
	if result.Outcome == rollback.OutcomeFinished {
		return min(made, int(result.Frames))
	}
	return made
}

// sign returns the payload of our signature on the inputs. It is nil if we have seen too few of the opponent's,
// as may be just after rejoining.
func (s *signatures) sign(inputs, seen []rollback.Input, matchID string) []byte {
	next := wire.SignedInputs{Frames: int32(len(inputs))}
	switch {
	case next.Frames == s.ours.Frames:
		return s.ours.Append(nil)
	case !s.signSeen:
	case int(next.SeenFrames()) > len(seen):
		return nil
	default:
		next.Seen = s.ourSeen.Digest(seen[:next.SeenFrames()])
	}
	next.Digest = s.ourDigest.Digest(inputs)
	next.Sign(s.identity, matchID, wire.SideOf(s.player))
	s.ours = next
	return next.Append(nil)
}

// verify keeps the signatures that are the opponent's, and on the inputs that we played with.
func (s *signatures) verify(arrived []wire.SignedInputs, ours, seen []rollback.Input, began *wire.Began) {
	s.waiting = slices.DeleteFunc(append(s.waiting, arrived...), func(signature wire.SignedInputs) bool {
		frames := rollback.Frame(signature.Frames)
		if int(frames) > len(seen) {
			return int(frames) > len(seen)+overdueFrames
		}
		if frames > s.covered {
			signature.Digest = s.theirDigest.Digest(seen[:frames])
			if s.signSeen {
				signature.Seen = s.theirSeen.Digest(ours[:signature.SeenFrames()])
			}
			if signature.Verify(began.Opponent, began.ID, wire.SideOf(1-s.player)) {
				s.keep(signature, seen)
			}
		}
		return true
	})
	s.waiting = s.waiting[:min(len(s.waiting), maxWaitingSignatures)]
}

// keep stores at most two signatures for every wire.SumFrames inputs, however often the opponent signs.
func (s *signatures) keep(signature wire.SignedInputs, seen []rollback.Input) {
	if last := len(s.verified) - 1; last > 0 && signature.Frames-s.verified[last-1].Frames <= wire.SumFrames {
		s.verified = s.verified[:last]
	}
	s.verified, s.covered = append(s.verified, signature), rollback.Frame(signature.Frames)
	s.inputs = append(s.inputs, seen[len(s.inputs):signature.Frames]...)
}

func (s *signatures) latest() *wire.SignedInputs {
	if len(s.verified) == 0 {
		return nil
	}
	return &s.verified[len(s.verified)-1]
}

// evidence is for a relay that has that many of the opponent's inputs. It starts at the last signature among
// those, so that a difference before it shows too, and ends at a signature for reached inputs.
func (s *signatures) evidence(from int32) (evidence *wire.Evidence, reached int32) {
	evidence = &wire.Evidence{}
	next := sort.Search(len(s.verified), func(i int) bool { return s.verified[i].Frames > from })
	first := int32(0)
	if next > 0 {
		evidence.Signed, first = append(evidence.Signed, s.verified[next-1]), s.verified[next-1].Frames
	}
	if next == len(s.verified) {
		return evidence, from
	}
	if s.verified[next].Frames-first > wire.MaxInputsFrames { // as after we have rejoined
		first = from
	}
	for next+1 < len(s.verified) && s.verified[next+1].Frames-first <= wire.MaxInputsFrames {
		next++
	}
	last := s.verified[next]
	evidence.Signed = append(evidence.Signed, last)
	if last.Frames-first <= wire.MaxInputsFrames {
		evidence.SetInputs(s.inputs[:last.Frames], int(first))
	}
	return evidence, last.Frames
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
