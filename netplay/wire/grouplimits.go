package wire

import (
	"slices"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	maxCheckpointBytes = 1 << 10
	// MaxCheckpointSums is the most in a GroupCheckpoint.
	MaxCheckpointSums = 8
)

func isBlockCount(blocks int) bool { return blocks >= 0 && blocks <= MaxGroupBlocks }

func isSeat(seat rollback.Player) bool { return seat >= 0 && seat < rollback.MaxGroupSeats }

func isCommand(data []byte) bool { return len(data) <= rollback.MaxCommandBytes }

func all[T any](list []T, most int, valid func(T) bool) bool {
	return len(list) <= most && !slices.ContainsFunc(list, func(item T) bool { return !valid(item) })
}

func (g *Group) withinLimits() bool {
	return g == nil || g.Enter.valid() && g.Began.valid() && g.Blocks.valid() && g.End.valid() && g.Sum.valid() &&
		(g.Ready == nil || all(g.Ready.Choices, MaxLocalPlayers, isCommand)) &&
		(g.Command == nil || isSeat(g.Command.Seat) && isCommand(g.Command.Data)) &&
		(g.Opening == nil || IsMatchID(g.Opening.ID) && g.Opening.Terms.Check() == nil) &&
		(g.Room == nil || len(g.Room.Seats) <= rollback.MaxGroupSeats) &&
		(g.Checkpoint == nil || isBlockCount(g.Checkpoint.Blocks) && len(g.Checkpoint.Token) <= maxCheckpointBytes &&
			all(g.Checkpoint.Sums, MaxCheckpointSums, func(sum GroupSum) bool { return sum.valid() })) &&
		(g.Snapshot == nil || g.Snapshot.Frames >= 0 && g.Snapshot.Frames <= replay.MaxFrames && g.Snapshot.DeltaBytes > 0 && g.Snapshot.DeltaBytes <= maxDeltaBytes) &&
		(g.Verdict == nil || g.Verdict.End.valid()) &&
		(g.Want == nil || g.Want.From >= 0 && g.Want.From < g.Want.To && isBlockCount(g.Want.To))
}

func (e *GroupEnter) valid() bool {
	return e == nil || (e.Match == "" || IsMatchID(e.Match)) && len(e.Names) <= MaxLocalPlayers && len(e.RTTs) <= MaxRelays &&
		(e.Terms == nil || e.Terms.Check() == nil) && len(e.Ticket) <= maxTicketBytes && len(e.Checkpoint) <= maxCheckpointBytes && e.Blocks.valid()
}

func (b *GroupBegan) valid() bool {
	return b == nil || all(b.Seats, MaxLocalPlayers, isSeat) && len(b.Ticket) <= maxTicketBytes && isBlockCount(b.Blocks) && len(b.Digest) == digestBytes &&
		len(b.Epochs) > 0 && all(b.Epochs, MaxEpochs, func(epoch Epoch) bool { return epoch.Blocks >= 0 && epoch.Blocks <= b.Blocks })
}

func (b *GroupBlocks) valid() bool {
	return b == nil || isBlockCount(b.First) && isBlockCount(b.First+len(b.Data)) && len(b.Sums) == 8*len(b.Data) &&
		(len(b.Data) == 0 || len(b.Digest) == digestBytes) &&
		all(b.Data, MaxWantedBlocks, func(block []byte) bool { return len(block) > 0 && len(block) <= MaxBlockBytes })
}

func (s *GroupSum) valid() bool { return s == nil || s.Blocks > 0 && isBlockCount(s.Blocks) }

func (e *GroupEnd) valid() bool {
	isStanding := func(s rollback.Standing) bool { return s.Place >= 0 && s.Place <= rollback.MaxGroupSeats }
	return e == nil || (e.Outcome == rollback.OutcomeFinished || e.Outcome == rollback.OutcomeDisconnected) &&
		e.Winner >= 0 && e.Frames >= 0 && e.Frames <= replay.MaxFrames && all(e.Standings, rollback.MaxGroupSeats, isStanding)
}

func (g *Group) clean() {
	if g == nil {
		return
	}
	if g.Enter != nil {
		for i, name := range g.Enter.Names {
			g.Enter.Names[i] = CleanText(name, MaxNameRunes)
		}
	}
	if room := g.Room; room != nil {
		room.Code, room.Notice = CleanText(room.Code, MaxCodeRunes), CleanText(room.Notice, maxReasonRunes)
		room.Unrefereed = CleanText(room.Unrefereed, maxReasonRunes)
		for i := range room.Seats {
			room.Seats[i].Name = CleanText(room.Seats[i].Name, MaxNameRunes)
		}
	}
	if v := g.Verdict; v != nil {
		v.Kind, v.Reason = CleanText(v.Kind, MaxLabelRunes), CleanText(v.Reason, maxReasonRunes)
	}
}

// largeGroup has the messages that may be over maxPlainBytes.
type largeGroup struct {
	Enter   *GroupEnter   `json:"enter"`
	Opening *GroupOpening `json:"opening"`
}

func (g *largeGroup) message() *Group {
	if g == nil {
		return nil
	}
	return &Group{Enter: g.Enter, Opening: g.Opening}
}
