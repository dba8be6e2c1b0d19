package site

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/backstep/backstep/relay/internal/store"
)

// matchRow is an entry in a list of matches. It has either a Match or a Group.
type matchRow struct {
	Match   *store.Record
	Group   *store.Group
	started time.Time
	id      string
}

// playerWith returns the first of the row's players who has that key.
func (r matchRow) playerWith(key [32]byte) store.Player {
	if r.Match != nil {
		return r.Match.Players[sideOf(r.Match, key)]
	}
	for _, player := range r.Group.Players {
		if player.Key == key {
			return store.Player{Key: key, Name: player.Name}
		}
	}
	return store.Player{Key: key}
}

// rename gives a player their present name in the row, in place of the one that they had then.
func (r matchRow) rename(player store.Player) {
	if r.Match != nil {
		r.Match.Players[sideOf(r.Match, player.Key)].Name = player.Name
		return
	}
	// A key's later entries may be of others at the same machine, who have names of their own.
	if at := slices.IndexFunc(r.Group.Players, func(p store.GroupPlayer) bool { return p.Key == player.Key }); at >= 0 {
		r.Group.Players[at].Name = player.Name
	}
}

// rowReader returns up to limit rows, newest first.
type rowReader func(ctx context.Context, filter store.Filter, limit int) ([]matchRow, error)

func (s *site) matchRows(ctx context.Context, filter store.Filter, limit int) ([]matchRow, error) {
	matches, err := s.store.Matches(ctx, filter, limit)
	rows := make([]matchRow, len(matches))
	for i := range matches {
		rows[i] = matchRow{Match: &matches[i], started: matches[i].Started, id: matches[i].ID}
	}
	return rows, err
}

func (s *site) groupRows(ctx context.Context, filter store.Filter, limit int) ([]matchRow, error) {
	groups, err := s.store.Groups(ctx, filter, limit)
	rows := make([]matchRow, len(groups))
	for i := range groups {
		rows[i] = matchRow{Group: &groups[i], started: groups[i].Started, id: groups[i].ID}
	}
	return rows, err
}

func (s *site) allRows(ctx context.Context, filter store.Filter, limit int) ([]matchRow, error) {
	rows, err := s.matchRows(ctx, filter, limit)
	if err != nil {
		return nil, err
	}
	groups, err := s.groupRows(ctx, filter, limit)
	rows = append(rows, groups...)
	slices.SortFunc(rows, func(a, b matchRow) int { return cmp.Or(b.started.Compare(a.started), cmp.Compare(b.id, a.id)) })
	return rows[:min(len(rows), limit)], err
}

type matchList struct {
	Matches []matchRow
	// Next is the cursor of the next page, if there is one.
	Next string
}

func readList(ctx context.Context, read rowReader, filter store.Filter, cursor string, limit int) (list matchList, err error) {
	if cursor != "" {
		started, id, _ := strings.Cut(cursor, "_")
		micros, err := strconv.ParseInt(started, 10, 64)
		if err != nil || !store.IsID(id) {
			return list, badRequest(badCursor)
		}
		filter.Before, filter.BeforeID = time.UnixMicro(micros), id
	}
	list.Matches, err = read(ctx, filter, limit+1)
	if len(list.Matches) > limit {
		last := list.Matches[limit-1]
		list.Matches, list.Next = list.Matches[:limit], fmt.Sprintf("%d_%s", last.started.UnixMicro(), last.id)
	}
	return list, err
}
