package store

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// PutGroup stores a group's match, live or ended. A repeat changes nothing.
//
// Of two ended rows the better one stays, in whatever order they come: a finished one, or of two that are unfinished
// the longer; then a valid one; then one with a replay; then the first. A live row resumes a match that is not finished,
// and keeps its recording. The start stays as it was first given. Another game or number of seats gets ErrInvalid.
func (s *Store) PutGroup(ctx context.Context, group Group) error {
	group.normalize()
	if err := group.check(); err != nil {
		return err
	}
	return s.transact(ctx, func(tx querier) error { return tx.putGroup(group) })
}

// normalize puts the group in the form in which it is stored.
func (g *Group) normalize() {
	g.ID, g.Game, g.Relay, g.Reason = strings.ToLower(g.ID), clean(g.Game), clean(g.Relay), clean(g.Reason)
	if g.Started.IsZero() {
		g.Started = time.Now()
	}
	if g.Ended.IsZero() {
		g.Ended = time.Now()
	}
	g.Players = slices.Clone(g.Players)
	for i := range g.Players {
		g.Players[i].Name = clean(g.Players[i].Name)
	}
}

func (g *Group) check() error {
	misplaced := func(p GroupPlayer) bool {
		return p.Seat < 1 || p.Seat > g.Seats || p.Joined < 0 || p.Left < 0 || p.Place != int(int32(p.Place))
	}
	var fault string
	switch {
	case !IsID(g.ID):
		fault = "its id is not 32 hex digits"
	case g.Verdict != Live && g.Verdict != Valid && g.Verdict != Unverified:
		fault = fmt.Sprintf("%.20q is not a group's verdict", g.Verdict)
	case g.Verdict == Live && g.Finished:
		fault = "it is both live and finished"
	case g.Seats < 1 || g.Seats > rollback.MaxGroupSeats:
		fault = fmt.Sprintf("it has %d seats, and may have 1 to %d", g.Seats, rollback.MaxGroupSeats)
	case g.Winner < 0 || g.Winner > g.Seats || g.Frames < 0:
		fault = "its winner or length is out of range"
	case slices.ContainsFunc(g.Players, misplaced):
		fault = "a player's seat, frames or place are out of range"
	case len(g.Players) > MaxGroupPlayers || len(g.Replay) > replay.MaxFileBytes:
		fault = "its list of players or its replay is too large"
	default:
		return nil
	}
	return fmt.Errorf("group %.40q %w: %s", g.ID, ErrInvalid, fault)
}

func (s querier) putGroup(group Group) error {
	if err := s.applyGroupLabels(&group); err != nil {
		return err
	}
	stored, recorded, err := s.lockGroup(group)
	if err != nil {
		return err
	}
	group.Started = stored.Started
	order := cmp.Or(CompareGroups(&group, &stored), compareBools(len(group.Replay) > 0, recorded))
	switch {
	case group.Verdict == Live && !stored.Finished:
		return s.resumeGroup(&stored, &group)
	case group.Verdict != Live && order > 0:
		return s.endGroup(&stored, &group)
	case stored.Verdict == Live: // it was resumed, and has ended again short of the recording that there is
		return s.exec(`UPDATE group_matches SET verdict = 'unverified', reason = $2, ended = $3, seen = {now} WHERE id = $1`,
			group.ID, group.Reason, micros(group.Ended))
	}
	return nil
}

// CompareGroups orders two rows of one match, and is positive if the first is the better. It ignores their replays.
func CompareGroups(a, b *Group) int {
	length := cmp.Compare(a.Frames, b.Frames)
	if a.Finished {
		length = 0
	}
	return cmp.Or(compareBools(a.Finished, b.Finished), length,
		compareBools(a.Verdict == Valid, b.Verdict == Valid), compareBools(a.Verdict != Live, b.Verdict != Live))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// lockGroup stores the match as live and without frames if it is new.
func (s querier) lockGroup(group Group) (stored Group, recorded bool, err error) {
	group.Verdict, group.Finished, group.Ended, group.Frames, group.Checksum = Live, false, time.Time{}, 0, 0
	values := group.values()
	// The update changes nothing, but locks the row.
	err = s.exec(`INSERT INTO group_matches (`+groupColumns+`, seen) VALUES (`+parameters(1, len(values))+`, {now})
		ON CONFLICT (id) DO UPDATE SET seen = group_matches.seen`, values...)
	if err == nil {
		stored, recorded, err = s.groupDetail(group.ID)
	}
	if err == nil && (stored.Game != group.Game || stored.Seats != group.Seats) {
		err = fmt.Errorf("group %s %w: a match of another game or size has that id", group.ID, ErrInvalid)
	}
	return stored, recorded, err
}

// resumeGroup keeps the players who had left before the live row's relay saw its first.
func (s querier) resumeGroup(stored, live *Group) error {
	err := s.exec(`UPDATE group_matches SET relay = $2, modded = $3, `+markLive+` WHERE id = $1`, live.ID, live.Relay, live.Modded)
	if err != nil || len(live.Players) == 0 {
		return err
	}
	first := live.Players[0].Joined
	players := slices.DeleteFunc(stored.Players, func(p GroupPlayer) bool { return p.Left == 0 || p.Left > first || p.Joined >= first })
	players = append(players, live.Players...)
	live.Players = players[max(len(players)-MaxGroupPlayers, 0):]
	return s.saveGroupPlayers(live)
}

func (s querier) endGroup(stored, ended *Group) error {
	ended.relabelPlayers(stored.hasForgotten, Label{})
	values := ended.values()
	err := s.exec(`UPDATE group_matches SET (`+strings.TrimPrefix(groupColumns, "id, ")+`, seen) = (`+parameters(2, len(values)-1)+`, {now})
		WHERE id = $1`, values...)
	if err != nil {
		return err
	}
	for i, player := range ended.Players {
		if player.Key == [32]byte{} {
			ended.Players[i].Key = stored.keyOf(player)
		}
	}
	if err := s.saveGroupPlayers(ended); err != nil {
		return err
	}
	return s.recordGroup(ended)
}

// keyOf finds the key of a player whom only an earlier relay saw. A live row may have them join a little late.
func (g *Group) keyOf(player GroupPlayer) (key [32]byte) {
	for _, p := range g.Players {
		if p.Name == player.Name && p.joinedDuring(player) {
			return p.Key
		}
	}
	return key
}

// hasForgotten reports whether such a player has been forgotten since.
func (g *Group) hasForgotten(player GroupPlayer) bool {
	return player.Key == [32]byte{} && player.Name != "" && slices.ContainsFunc(g.Players, func(p GroupPlayer) bool {
		return p.Key == [32]byte{} && p.Name == "" && p.joinedDuring(player)
	})
}

func (p GroupPlayer) joinedDuring(stay GroupPlayer) bool {
	return p.Seat == stay.Seat && p.Joined >= stay.Joined && (stay.Left == 0 || p.Joined < stay.Left)
}

func (s querier) saveGroupPlayers(group *Group) error {
	if err := s.exec(`DELETE FROM group_players WHERE id = $1`, group.ID); err != nil || len(group.Players) == 0 {
		return err
	}
	var tuples []string
	var values []any
	seen := map[[32]byte]bool{{}: true}
	for number, p := range group.Players {
		row := []any{group.ID, p.Seat, p.Key[:], p.Name, p.Joined, p.Left, p.Place, p.Score, number, micros(group.Started), !seen[p.Key]}
		tuples, values = append(tuples, "("+parameters(len(values)+1, len(row))+")"), append(values, row...)
		seen[p.Key] = true
	}
	return s.exec(`INSERT INTO group_players (`+groupPlayerColumns+`, number, match_start, listed) VALUES `+strings.Join(tuples, ", "), values...)
}
