package referee

import (
	"bytes"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/replaynames"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func (p *playerState) recordChecksum(sum *wire.Sum) {
	if sum.Repaired || sum.Frames%wire.SumFrames != 0 {
		return
	}
	at := int(sum.Frames/wire.SumFrames) - 1
	p.checksums = append(p.checksums, make([]uint64, max(at+1-len(p.checksums), 0))...)
	p.checksums[at] = sum.Checksum
}

func (p *playerState) checksumAfter(frames int32) uint64 {
	if at := int(frames/wire.SumFrames) - 1; frames%wire.SumFrames == 0 && at < len(p.checksums) {
		return p.checksums[at]
	}
	return 0
}

// checksum is the referee's, or else the one that the players give if either does and they do not differ.
func (m *Match) checksum(frames int32) (uint64, bool) {
	end := m.Verdict.End
	if frames == end.Frames && (m.refereed || end.Outcome == rollback.OutcomeFinished) {
		return end.Checksum, true
	}
	if m.refereed {
		return m.sim.sums[frames/wire.SumFrames-1], true
	}
	a, b := m.players[0].checksumAfter(frames), m.players[1].checksumAfter(frames)
	return a | b, a|b != 0 && (a == 0 || b == 0 || a == b)
}

// Row describes a match that is under way for the store, as far as its terms do.
func (t *Terms) Row() store.Match {
	row := store.Match{ID: t.ID, Game: t.Game, Rules: t.Rules, Started: t.Started(), Queued: t.Ranked, Verdict: store.Live}
	if _, ok := wire.ParseSetRoom(t.Code); ok {
		row.SetRoom = t.Code
	}
	for player, identity := range t.Players {
		row.Players[player] = store.Player{Key: [32]byte(identity.Key), Name: identity.Name}
	}
	return row
}

// Row describes a match whose Facts are known for the store, but for its replay.
func (m *Match) Row(now time.Time) store.Match {
	match := m.Terms.Row()
	match.Period, match.Modded = m.Facts.Period, m.Facts.Modded
	for player, character := range m.Facts.Characters {
		match.Players[player].Character = wire.CleanText(character, wire.MaxLabelRunes)
	}
	if v := m.Verdict; v != nil {
		match.Ended, match.Verdict, match.Reason = now, store.Verdict(v.Kind), v.Reason
		match.Winner, match.Blame, match.Frames, match.Checksum = v.End.Winner, v.Blame, v.End.Frames, v.End.Checksum
		match.TimedOut = m.TimedOut
		if m.refereed {
			match.Health, match.Rounds = m.sim.health, m.sim.rounds
		}
	}
	return match
}

// NamedOpening is the Opening with the names that the relay has for the players, which a moderator may have given them.
func (m *Match) NamedOpening() []byte {
	named, _ := replaynames.Rename(m.Opening, func(player rollback.Player, name string) string {
		if int(player) >= len(m.Terms.Players) {
			return name
		}
		return m.Terms.Players[player].Name
	})
	if named == nil || len(named) > wire.MaxOpeningBytes {
		return m.Opening
	}
	return named
}

// Replay returns a finished match as a replay file, and may run on any goroutine. Without a referee it
// stops at the last second whose checksum is not in dispute.
func (m *Match) Replay() ([]byte, error) {
	opening, err := replay.Read(bytes.NewReader(m.Opening))
	if err != nil {
		return nil, err
	}
	opening.MatchID, opening.Started, opening.Group = m.Terms.ID, m.Terms.Started().UTC(), false
	var file bytes.Buffer
	writer, err := replay.NewWriter(&file, opening.Header)
	if err != nil {
		return nil, err
	}
	end := m.Verdict.End
	inputs := [2][]rollback.Input{m.inputs[0].Expand(nil, 0, end.Frames), m.inputs[1].Expand(nil, 0, end.Frames)}
	result := rollback.Result{Outcome: end.Outcome, Winner: rollback.NoPlayer} // a forfeit's winner is not the simulation's
	if end.Frames == 0 {
		result.Checksum = m.Terms.State
	}
	for done := int32(0); done < end.Frames; {
		next := min(done+wire.SumFrames, end.Frames)
		checksum, ok := m.checksum(next)
		if !ok {
			break
		}
		for ; done < next; done++ {
			writer.Record(rollback.Frame(done), []rollback.Input{inputs[0][done], inputs[1][done]}, checksum)
		}
		result.Frames, result.Checksum = rollback.Frame(done), checksum
	}
	if end.Outcome == rollback.OutcomeFinished {
		result.Outcome = rollback.OutcomeNone
		if int32(result.Frames) == end.Frames {
			result = end.Result()
		}
	}
	if winner := wire.PlayerOf(end.Winner); winner != result.Winner && m.Verdict.Kind != wire.VerdictUnverified {
		writer.Award(winner)
	}
	err = writer.Finish(result)
	return file.Bytes(), err
}
