package store

import (
	"context"
	"strings"
)

const (
	groupColumns = `id, game, rules, seats, relay, started, ended, period_ns, queued, modded, verdict, finished, reason, winner, frames, checksum`

	groupPlayerColumns = `id, seat, player, name, joined_frame, left_frame, place, score`

	groupQuery = `SELECT ` + groupColumns + `, head IS NOT NULL FROM group_matches LEFT JOIN group_recordings USING (id) WHERE id = $1`
)

// values are in the order of groupColumns.
func (g *Group) values() []any {
	return []any{
		g.ID, g.Game, g.Rules, g.Seats, g.Relay, micros(g.Started), micros(g.Ended), int64(g.Period), g.Queued, g.Modded,
		string(g.Verdict), g.Finished, g.Reason, g.Winner, g.Frames, int64(g.Checksum),
	}
}

// scan reads groupColumns, and any that follow into more.
func (g *Group) scan(row scanner, more ...any) error {
	var checksum int64
	err := row.Scan(append([]any{
		&g.ID, &g.Game, &g.Rules, &g.Seats, &g.Relay, (*timeColumn)(&g.Started), (*timeColumn)(&g.Ended), &g.Period, &g.Queued, &g.Modded,
		&g.Verdict, &g.Finished, &g.Reason, &g.Winner, &g.Frames, &checksum,
	}, more...)...)
	g.Checksum = uint64(checksum)
	return err
}

func scanGroup(row scanner) (group Group, err error) {
	err = group.scan(row)
	return group, err
}

// Group returns a group's match without its replay, or ErrNotFound.
func (s *Store) Group(ctx context.Context, id string) (Group, error) {
	group, _, err := s.GroupDetail(ctx, id)
	return group, err
}

// GroupDetail is like Group, and says whether there is a replay.
func (s *Store) GroupDetail(ctx context.Context, id string) (group Group, recorded bool, err error) {
	return s.reader(ctx).groupDetail(clean(strings.ToLower(id)))
}

func (s querier) groupDetail(id string) (group Group, recorded bool, err error) {
	if err := group.scan(s.row(groupQuery, id), &recorded); err != nil {
		return Group{}, false, err
	}
	players, err := s.groupPlayers([]string{id})
	group.Players = players[id]
	return group, recorded, err
}

func groupPlayersQuery(groups int) string {
	return `SELECT ` + groupPlayerColumns + ` FROM group_players WHERE id IN (` + parameters(1, groups) + `) ORDER BY id, number`
}

// groupPlayers returns the players of one or more groups, by id.
func (s querier) groupPlayers(ids []string) (map[string][]GroupPlayer, error) {
	type playerRow struct {
		GroupPlayer
		id string
	}
	rows, err := list(s, func(row scanner) (p playerRow, err error) {
		err = row.Scan(&p.id, &p.Seat, (*keyColumn)(&p.Key), &p.Name, &p.Joined, &p.Left, &p.Place, &p.Score)
		return p, err
	}, groupPlayersQuery(len(ids)), idArguments(ids)...)
	players := map[string][]GroupPlayer{}
	for _, row := range rows {
		players[row.id] = append(players[row.id], row.GroupPlayer)
	}
	return players, err
}

func (f Filter) groupsQuery(limit int) (string, []any) {
	if f.Player == nil {
		where, order, args := f.clauses("started", limit)
		return `SELECT ` + groupColumns + ` FROM group_matches` + where + order, args
	}
	where, order, args := f.clauses("match_start", limit)
	return `SELECT ` + groupColumns + ` FROM group_players JOIN group_matches USING (id)` + where +
		` AND listed AND player = $4` + order, append(args, f.Player[:])
}

// Groups returns a page of groups' matches, newest first, without their replays.
func (s *Store) Groups(ctx context.Context, filter Filter, limit int) ([]Group, error) {
	query, args := filter.groupsQuery(limit)
	groups, err := list(s.reader(ctx), scanGroup, query, args...)
	if len(groups) == 0 {
		return nil, err
	}
	ids := make([]string, len(groups))
	for i := range groups {
		ids[i] = groups[i].ID
	}
	players, err := s.reader(ctx).groupPlayers(ids)
	if err != nil {
		return nil, err
	}
	for i := range groups {
		groups[i].Players = players[groups[i].ID]
	}
	return groups, nil
}
