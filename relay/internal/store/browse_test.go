package store

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/store/storetest"
)

type pageQuery struct {
	text string
	args []any
	// search is the part of SQLite's plan that shows the cursor or key being looked up.
	search string
}

// pageQueries are those behind every page, each from the middle of its list.
func pageQueries(matches int) map[string]pageQuery {
	const limit = 26
	player, middle := storetest.Key(0), storetest.Rating(matches/storetest.MatchesPerPlayer/2)
	queries := map[string]pageQuery{
		"match":   {detailQuery, []any{storetest.ID(7)}, "(id=?)"},
		"replay":  {replayQuery, []any{storetest.ID(7)}, "(id=?)"},
		"group":   {groupQuery, []any{storetest.ID(8)}, "(id=?)"},
		"players": {groupPlayersQuery(2), []any{storetest.ID(8), storetest.ID(12)}, "(id=?)"},
		"final":   {finalLadderQuery, []any{1, game, 50, limit}, "(season=? AND game=? AND place>?)"},
		"places":  {finalPlacesQuery, []any{player[:], limit}, "(player=?)"},
		"entries": {entriesQuery, []any{player[:]}, "(player=?)"},
		"ladder":  {ladderQuery, []any{game, tierSettled, middle, player[:], limit}, "(game=? AND tier=? AND (rating,player)<(?,?))"},
		"rank":    {rankQuery, []any{game, middle, player[:], limit, tierSettled}, "(game=? AND tier=? AND (rating,player)>(?,?))"},
	}
	for search, filter := range map[string]Filter{
		"matches_by_start (": {Over: true}, "by_start (": {}, "matches_live (": {Live: true},
		"matches_by_key1 (key1=? AND ": {Player: &player}, "matches_by_key2 (key2=? AND ": {Player: &player, Over: true},
	} {
		filter.Before, filter.BeforeID = storetest.Started(matches/2), storetest.ID(matches/2)
		text, args := filter.query(limit)
		queries[search] = pageQuery{text, args, search + "(started,id)<(?,?))"}
	}
	for search, filter := range map[string]Filter{
		"group_matches_by_start ((started": {Over: true}, "group_matches_live ((started": {Live: true},
		"group_players_by_key (player=? AND (match_start": {Player: &player},
	} {
		filter.Before, filter.BeforeID = storetest.Started(matches/2), storetest.ID(matches/2)
		text, args := filter.groupsQuery(limit)
		queries[search] = pageQuery{text, args, search + ",id)<(?,?))"}
	}
	return queries
}

func TestPagesGoByIndex(t *testing.T) {
	s := opened(t, emptyFile(t))
	for name, query := range pageQueries(0) {
		plan := strings.Join(must(list(s.reader(t.Context()), func(row scanner) (step string, err error) {
			err = row.Scan(new(int), new(int), new(int), &step)
			return step, err
		}, `EXPLAIN QUERY PLAN `+query.text, query.args...))(t), "\n")
		assert.Contains(t, plan, query.search, name)
		assert.NotRegexp(t, `SCAN (group_|matches|recordings|contents|standings)`, plan, name)
		assert.NotRegexp(t, `SEARCH .*\nUSE TEMP B-TREE`, plan, name)
	}
}

func TestRankCountsOnlySoFar(t *testing.T) {
	s := opened(t, emptyFile(t))
	require.NoError(t, s.writer(t.Context()).exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i <= $1)
		INSERT INTO standings (player, game, name, rating, deviation, volatility, tier) SELECT randomblob(32), $2, '', 3000 - i, 50, 0.06, 2 FROM n`, MaxRank, game))
	ladder := must(s.Ladder(t.Context(), game, LadderCursor{}, 2*MaxRank))(t)
	require.Len(t, ladder, MaxRank+1)
	for index, rank := range map[int]int{0: 1, MaxRank - 1: MaxRank, MaxRank: 0} {
		assert.Equal(t, rank, must(s.Rank(t.Context(), ladder[index]))(t))
	}
}
