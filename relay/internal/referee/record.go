package referee

import (
	"bytes"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func (s *side) noteWord(sum *wire.Sum) {
	if sum.Repaired || sum.Frames%wire.SumFrames != 0 {
		return
	}
	at := int(sum.Frames/wire.SumFrames) - 1
	s.words = append(s.words, make([]uint64, max(at+1-len(s.words), 0))...)
	s.words[at] = sum.Checksum
}

func (s *side) word(frames int32) uint64 {
	if at := int(frames/wire.SumFrames) - 1; frames%wire.SumFrames == 0 && at < len(s.words) {
		return s.words[at]
	}
	return 0
}

// checksum is the referee's, or else the one that the sides give if either does and they do not differ.
func (c *Case) checksum(frames int32) (uint64, bool) {
	end := c.Verdict.End
	if frames == end.Frames && (c.Refereed() || end.Outcome == rollback.OutcomeFinished) {
		return end.Checksum, true
	}
	if c.Refereed() {
		return c.bench.sums[frames/wire.SumFrames-1], true
	}
	a, b := c.sides[0].word(frames), c.sides[1].word(frames)
	return a | b, a|b != 0 && (a == 0 || b == 0 || a == b)
}

// Match describes a case whose Facts are known for the store, but for its replay.
func (c *Case) Match(now time.Time) store.Match {
	terms := c.Terms
	match := store.Match{
		ID: terms.ID, Game: terms.Game, Rules: terms.Rules, Started: time.Unix(terms.Date, 0), Period: c.Facts.Period,
		Queued: terms.Ranked, Modded: c.Facts.Modded, Verdict: store.Live,
	}
	for side, party := range terms.Parties {
		match.Players[side] = store.Player{Key: [32]byte(party.Key), Name: party.Name, Character: wire.CleanText(c.Facts.Characters[side], wire.MaxLabelRunes)}
	}
	if v := c.Verdict; v != nil {
		match.Ended, match.Verdict, match.Reason = now, store.Verdict(v.Kind), v.Reason
		match.Winner, match.Blame, match.Frames, match.Checksum = v.End.Winner, v.Blame, v.End.Frames, v.End.Checksum
		if c.Refereed() {
			match.Health = c.bench.health
		}
	}
	return match
}

// Replay returns a closed case as a replay file, and may run on any goroutine. Without a referee it
// stops at the last second whose checksum is not in dispute.
func (c *Case) Replay() ([]byte, error) {
	opening, err := replay.Read(bytes.NewReader(c.Opening))
	if err != nil {
		return nil, err
	}
	opening.MatchID, opening.Started = c.Terms.ID, time.Unix(c.Terms.Date, 0).UTC()
	var file bytes.Buffer
	writer, err := replay.NewWriter(&file, opening.Header)
	if err != nil {
		return nil, err
	}
	end := c.Verdict.End
	sides := [2][]rollback.Input{c.Tape.Expand(nil, 0, 0, end.Frames), c.Tape.Expand(nil, 1, 0, end.Frames)}
	result := rollback.Result{Outcome: end.Outcome, Winner: rollback.NoPlayer} // a forfeit's winner is not the simulation's
	if end.Frames == 0 {
		result.Checksum = c.Terms.State
	}
	for done := int32(0); done < end.Frames; {
		next := min(done+wire.SumFrames, end.Frames)
		checksum, ok := c.checksum(next)
		if !ok {
			break
		}
		for ; done < next; done++ {
			writer.Record(rollback.Frame(done), []rollback.Input{sides[0][done], sides[1][done]}, checksum)
		}
		result.Frames, result.Checksum = rollback.Frame(done), checksum
	}
	if end.Outcome == rollback.OutcomeFinished {
		if result.Outcome = rollback.OutcomeNone; int32(result.Frames) == end.Frames {
			result = end.Result()
		}
	}
	err = writer.Finish(result)
	return file.Bytes(), err
}
