package grouproom

import (
	"bytes"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/grouplog"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Record is a match that has ended or was suspended. It shares nothing with its room, so any goroutine may use it.
type Record struct {
	// Row has no replay, and lists only the players whom this relay saw.
	Row     store.Group
	header  replay.Header
	log     *grouplog.Log
	verdict wire.GroupVerdict
}

func (r *Room) row() store.Group {
	return store.Group{
		ID: r.ticket.ID, Game: r.ticket.Game, Rules: r.terms.Rules, Seats: r.terms.Seats, Started: time.Unix(r.ticket.Date, 0),
		Period: r.terms.Period, Queued: r.ticket.Queued, Modded: r.judge.modded, Verdict: store.Live,
	}
}

func (r *Room) record(now time.Time, verdict *wire.GroupVerdict) *Record {
	row, end := r.row(), &verdict.End
	row.Ended, row.Verdict, row.Reason, row.Finished = now, store.Verdict(verdict.Kind), verdict.Reason, end.Outcome == rollback.OutcomeFinished
	row.Winner, row.Frames, row.Checksum, row.Players = end.Winner, end.Frames, end.Checksum, slices.Clone(r.roster.stays)
	header := r.opening(0).Header(r.ticket.Game)
	header.Layout = r.ticket.First.Layout
	return &Record{row, header, r.history.log.Clone(), *verdict}
}

// Suspend returns what there is of a running match, for a relay that is stopping.
func (r *Room) Suspend(now time.Time) *Record {
	r.clock.Stop()
	r.takeProgress()
	h := &r.history
	end := wire.GroupEnd{Frames: int32(h.blocks * wire.BlockFrames), Checksum: h.log.Checksum(h.blocks)}
	r.config.Log.Info("group suspended", "match", r.ticket.ID, "frames", end.Frames)
	return r.record(now, &wire.GroupVerdict{Kind: wire.VerdictUnverified, End: end, Reason: "the relay stopped before the match had ended"})
}

// Complete returns the row with its replay, and with its players as the frames have them. If it fails, the row has neither.
func (c *Record) Complete() (store.Group, error) {
	row, end := c.Row, &c.verdict.End
	var file bytes.Buffer
	err := c.log.WriteReplay(&file, c.header, c.verdict.Rest, end)
	if err == nil {
		row.Replay = file.Bytes()
		row.Players, err = c.players()
	}
	for seat, standing := range end.Standings {
		if last := lastIn(row.Players, seat); last != nil {
			last.Place, last.Score = standing.Place, standing.Score
		}
	}
	return row, err
}

func lastIn(players []store.GroupPlayer, seat int) *store.GroupPlayer {
	for index := range slices.Backward(players) {
		if players[index].Seat == seat+1 {
			return &players[index]
		}
	}
	return nil
}

func (c *Record) players() (players []store.GroupPlayer, err error) {
	var seated [rollback.MaxGroupSeats]bool
	err = c.log.Walk(c.Row.Seats, rollback.Frame(c.Row.Frames), c.verdict.Rest, func(frame rollback.Frame, closed rollback.GroupFrame) {
		for seat, input := range closed.Inputs {
			if seated[seat] && input == rollback.Absent {
				seated[seat], lastIn(players, seat).Left = false, int32(frame)
			}
		}
		for _, join := range closed.Joins {
			seated[join.Player] = true
			players = keepLast(append(players, store.GroupPlayer{Seat: wire.SideOf(join.Player), Name: join.Name, Joined: int32(frame)}))
		}
	})
	for index := range players {
		players[index].Key = c.keyOf(players[index])
	}
	return players, err
}

// keyOf finds a player among those whom this relay saw. It noticed each a little after their first frame.
func (c *Record) keyOf(player store.GroupPlayer) (key [32]byte) {
	for _, stay := range c.Row.Players {
		if stay.Seat == player.Seat && stay.Joined >= player.Joined && (player.Left == 0 || stay.Joined < player.Left) {
			return stay.Key
		}
	}
	return key
}

// StoredVerdict is that of a finished match whose room is gone.
func StoredVerdict(row *store.Group) *wire.GroupVerdict {
	end := wire.GroupEnd{Outcome: rollback.OutcomeFinished, Winner: row.Winner, Frames: row.Frames, Checksum: row.Checksum}
	end.Standings = make([]rollback.Standing, row.Seats)
	for seat := range end.Standings {
		if last := lastIn(row.Players, seat); last != nil {
			end.Standings[seat] = rollback.Standing{Place: last.Place, Score: last.Score}
		}
	}
	return &wire.GroupVerdict{ID: row.ID, Kind: string(row.Verdict), End: end, Reason: row.Reason, Stored: true}
}

// Suspended reports that the record is from Room.Suspend.
func (c *Record) Suspended() bool { return c.verdict.End.Outcome == rollback.OutcomeNone }
