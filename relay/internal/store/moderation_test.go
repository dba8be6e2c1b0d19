package store

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func connect(t *testing.T, s *Store, relay string, players ...int) {
	t.Helper()
	changes := ConnectionChanges{Relay: relay}
	for _, player := range players {
		changes.Changed = append(changes.Changed, Connection{
			Player: key(player), Name: fmt.Sprint("P", player), Address: "203.0.113.7/32", Activity: Idle, Started: time.Now().Add(-time.Minute),
		})
	}
	require.NoError(t, s.PutConnections(t.Context(), changes))
}

func complaint(reporter, reported int, text string) Report {
	return Report{Reporter: Label{key(reporter), fmt.Sprint("P", reporter)}, Reported: Label{Key: key(reported)}, Text: text, Connected: time.Now()}
}

func aBannedPlayerLeavesTheLadder(t *testing.T, source string) {
	s := finishAll(t, opened(t, source), win(1, 1, 2))
	require.NoError(t, s.writer(t.Context()).exec(`UPDATE standings SET tier = 2`))
	ladder := func() []Entry { return must(s.Ladder(t.Context(), game, LadderCursor{}, 10))(t) }
	both := ladder()
	ranks := func() []int {
		return []int{must(s.Rank(t.Context(), both[0]))(t), must(s.Rank(t.Context(), both[1]))(t)}
	}
	require.NoError(t, s.Ban(t.Context(), Ban{Subject: Subject{Key: key(1)}, Expires: time.Now().Add(time.Hour)}))
	require.Len(t, ladder(), 1)
	assert.Equal(t, key(2), ladder()[0].Key)
	assert.Equal(t, []int{0, 1}, ranks())
	age(t, s, "bans", "expires", 2*time.Hour)
	assert.Len(t, ladder(), 2)
	assert.Equal(t, []int{1, 2}, ranks())
}

func anAddressIsBannedAndFreedWithItsPlayer(t *testing.T, source string) {
	s := opened(t, source)
	moderator, player := s.As(FromCommand), Subject{Key: key(1)}
	_, _, err := moderator.BanWithAddress(t.Context(), Ban{Subject: player})
	require.ErrorIs(t, err, ErrNotFound)
	connect(t, s, "a", 1, 2)
	for _, lift := range []string{"the address", "the player"} {
		address, others, err := moderator.BanWithAddress(t.Context(), Ban{Subject: player, Reason: "rude"})
		require.NoError(t, err)
		assert.Equal(t, "203.0.113.7/32 1", fmt.Sprint(address, " ", others))
		bans := must(s.Bans(t.Context()))(t)
		require.Len(t, bans, 2)
		assert.Equal(t, Ban{Subject: address, Reason: "rude", Created: bans[0].Created}, bans[1])
		assert.NotContains(t, fmt.Sprint(must(s.Acts(t.Context(), Selection{Player: key(1), Limit: 9}))(t)), "203.0.113")
		if lift == "the address" {
			require.NoError(t, moderator.Unban(t.Context(), address))
			assert.Len(t, must(s.Bans(t.Context()))(t), 1)
		}
	}
	require.NoError(t, moderator.Unban(t.Context(), player))
	assert.Empty(t, must(s.Bans(t.Context()))(t))
	assert.Zero(t, rowsOf(t, s, "address_bans"))
}

func reportsAreCheckedAndLimited(t *testing.T, source string) {
	s := finishAll(t, opened(t, source), win(1, 1, 2))
	connect(t, s, "a", 3)
	inMatch := func(report Report) Report {
		report.MatchID = id(1)
		return report
	}
	for refusal, report := range map[string]Report{
		"yourself": complaint(1, 1, ""), "no such player": complaint(1, 4, ""), "no such match": inMatch(complaint(1, 3, "")),
	} {
		require.ErrorContains(t, s.PutReport(t.Context(), report), refusal)
	}
	first := inMatch(complaint(1, 2, "'; DROP TABLE reports; --"))
	first.Chat = []ChatLine{{time.Unix(5, 0).UTC(), Label{key(2), "P2"}, "rude"}}
	for range 2 {
		require.NoError(t, s.PutReport(t.Context(), first))
	}
	for number := range reportsPerDay - 1 {
		require.NoError(t, s.PutReport(t.Context(), complaint(1, 3, fmt.Sprint(number))))
	}
	require.ErrorContains(t, s.PutReport(t.Context(), complaint(1, 3, "one more")), "in a day")

	page := must(s.Reports(t.Context(), Selection{Limit: reportsPerDay - 1}, false))(t)
	page = must(s.Reports(t.Context(), Selection{Limit: 5, After: page[len(page)-1].ID}, false))(t)
	require.Len(t, page, 1)
	require.NoError(t, s.As(FromCommand).CloseReport(t.Context(), page[0].ID, "muted"))
	require.ErrorIs(t, s.As(FromCommand).CloseReport(t.Context(), page[0].ID, ""), ErrNotFound)
	stored := must(s.Report(t.Context(), page[0].ID))(t)
	assert.Equal(t, []string{"P2", first.Text, "muted"}, []string{stored.Reported.Name, stored.Text, stored.Note})
	assert.Equal(t, first.Chat, stored.Chat)
	assert.Empty(t, must(s.Reports(t.Context(), Selection{Player: key(2), Limit: 5}, false))(t))
	assert.Len(t, must(s.Reports(t.Context(), Selection{Player: key(2), Limit: 5}, true))(t), 1)
}

func moderationsRecordsExpire(t *testing.T, source string) {
	s := opened(t, source)
	connect(t, s, "a", 1, 2)
	require.NoError(t, s.PutReport(t.Context(), complaint(3, 2, "")))
	must(s.As(FromCommand).Forget(t.Context(), key(1)))(t)
	for _, kept := range []struct {
		table, column string
		life          time.Duration
	}{{"connections", "seen", 7 * day}, {"reports", "created", 90 * day}, {"forgotten", "created", 90 * day}, {"acts", "created", 365 * day}} {
		for want, by := range []time.Duration{kept.life - time.Hour, 2 * time.Hour} {
			age(t, s, kept.table, kept.column, by)
			must(s.Sweep(t.Context()))(t)
			assert.Equal(t, 1-want, rowsOf(t, s, kept.table), kept.table)
		}
	}
}

func connectionsFollowTheirRelay(t *testing.T, source string) {
	s := opened(t, source)
	online := func() (names []string) {
		for _, c := range must(s.Connections(t.Context()))(t) {
			names = append(names, c.Relay+c.Name)
		}
		return names
	}
	put := func(changes ConnectionChanges) { require.NoError(t, s.PutConnections(t.Context(), changes)) }
	connect(t, s, "a", 1, 2, 3)
	connect(t, s, "b", 1)
	put(ConnectionChanges{Relay: "a", Left: [][32]byte{key(1), key(2)}})
	assert.Equal(t, []string{"aP3", "bP1"}, online(), "a player has moved, and the old relay says so late")
	age(t, s, "connections", "seen", 3*ConnectionRefresh)
	put(ConnectionChanges{Relay: "a", Refresh: true})
	assert.Equal(t, []string{"aP3"}, online(), "the other relay has died")
	put(ConnectionChanges{Relay: "a", Whole: true})
	assert.Empty(t, online())
	assert.Contains(t, must(s.KnownPlayers(t.Context()))(t), Label{key(2), "P2"})
}
