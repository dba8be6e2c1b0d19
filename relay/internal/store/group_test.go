package store

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// finishedGroup sets every field but Replay. Player 1 leaves and comes back.
func finishedGroup(number int) Group {
	started := time.Date(2026, 1, 2, 3, number, 0, 0, time.UTC)
	return Group{
		ID: id(number), Game: "arena", Rules: 2, Seats: 4, Relay: "a", Started: started, Ended: started.Add(time.Minute), Period: time.Second / 60,
		Queued: true, Modded: true, Verdict: Valid, Finished: true, Reason: "why", Winner: 2, Frames: 3600, Checksum: 1<<63 + 5,
		Players: []GroupPlayer{
			{Seat: 1, Key: key(1), Name: "Mika", Left: 600},
			{Seat: 2, Key: key(2), Name: "Tomás", Place: 1, Score: 1 << 62},
			{Seat: 1, Key: key(1), Name: "Mika", Joined: 900, Place: 2, Score: -7},
		},
	}
}

func liveGroup(number int) Group {
	g := finishedGroup(number)
	g.Verdict, g.Finished, g.Ended, g.Reason, g.Winner, g.Frames, g.Checksum = Live, false, time.Time{}, "", 0, 0, 0
	return g
}

func stoppedGroup(number int, verdict Verdict, frames int32) Group {
	g := finishedGroup(number)
	g.Verdict, g.Finished, g.Winner, g.Frames, g.Replay = verdict, false, 0, frames, []byte{byte(frames)}
	return g
}

func putGroups(t *testing.T, s *Store, groups ...Group) {
	t.Helper()
	for _, group := range groups {
		require.NoError(t, s.PutGroup(t.Context(), group))
	}
}

func wholeGroup(t *testing.T, s *Store, number int) Group {
	t.Helper()
	group, recorded, err := s.GroupDetail(t.Context(), id(number))
	require.NoError(t, err)
	group.Replay, err = s.GroupReplay(t.Context(), group.ID)
	require.Equal(t, recorded, err == nil, err)
	return group
}

func aGroupComesBackAsItWasStored(t *testing.T, source string) {
	s, ended := opened(t, source), finishedGroup(1)
	_, err := s.Group(t.Context(), ended.ID)
	require.ErrorIs(t, err, ErrNotFound)
	putGroups(t, s, liveGroup(1), liveGroup(1))
	assert.Equal(t, liveGroup(1), wholeGroup(t, s, 1))
	ended.Replay = recording(t, ended.ID, "data")
	together(4, func(int) { assert.NoError(t, s.PutGroup(t.Context(), ended)) })
	assert.Equal(t, ended, wholeGroup(t, s, 1))
	assert.Zero(t, rowsOf(t, s, "standings"), "a group is never rated")

	crowd := finishedGroup(2)
	for len(crowd.Players) < MaxGroupPlayers {
		crowd.Players = append(crowd.Players, GroupPlayer{Seat: 3, Name: "a\x00'\xff"})
	}
	putGroups(t, s, crowd)
	assert.Equal(t, "a\uFFFD'\uFFFD", wholeGroup(t, s, 2).Players[MaxGroupPlayers-1].Name)
}

func theBetterRowOfAGroupStaysInAnyOrder(t *testing.T, source string) {
	fromWorst := func(number int) []Group {
		unverified, recorded := finishedGroup(number), finishedGroup(number)
		unverified.Verdict, unverified.Frames, recorded.Replay = Unverified, 50, []byte("whole")
		return []Group{
			stoppedGroup(number, Valid, 60), stoppedGroup(number, Unverified, 120), stoppedGroup(number, Valid, 120),
			unverified, finishedGroup(number), recorded,
		}
	}
	s, number := opened(t, source), 0
	for first := range fromWorst(0) {
		for second := range fromWorst(0) {
			number++
			rows := fromWorst(number)
			putGroups(t, s, rows[first], rows[second])
			assert.Equal(t, rows[max(first, second)], wholeGroup(t, s, number), "row %d and then %d", first, second)
		}
	}
}

func aGroupIsResumedUnlessItIsFinished(t *testing.T, source string) {
	s, resumed := opened(t, source), liveGroup(1)
	resumed.Relay, resumed.Players = "b", []GroupPlayer{{Seat: 2, Key: key(2), Name: "Tomás", Joined: 700}}
	putGroups(t, s, stoppedGroup(1, Unverified, 700), resumed, resumed)
	got := wholeGroup(t, s, 1)
	assert.Equal(t, []any{Live, "b", time.Time{}}, []any{got.Verdict, got.Relay, got.Ended})
	assert.Equal(t, []GroupPlayer{finishedGroup(1).Players[0], resumed.Players[0]}, got.Players)

	putGroups(t, s, stoppedGroup(1, Valid, 650))
	got = wholeGroup(t, s, 1)
	assert.Equal(t, []any{Unverified, int32(700), stoppedGroup(1, Valid, 700).Replay}, []any{got.Verdict, got.Frames, got.Replay})

	ended := finishedGroup(1)
	ended.Players[0].Key = [32]byte{}
	putGroups(t, s, ended, resumed)
	assert.Equal(t, finishedGroup(1), wholeGroup(t, s, 1), "the key that only the first relay saw is kept")
}

func badGroupsAreRefusedForGood(t *testing.T, source string) {
	s := opened(t, source)
	putGroups(t, s, liveGroup(1))
	for complaint, spoil := range map[string]func(*Group){
		"hex digits":        func(g *Group) { g.ID = "odd" },
		"verdict":           func(g *Group) { g.Verdict = Forfeit },
		"live and finished": func(g *Group) { g.Verdict = Live },
		"17 seats":          func(g *Group) { g.Seats = 17 },
		"winner":            func(g *Group) { g.Winner = 5 },
		"a player's seat":   func(g *Group) { g.Players[0].Seat = 0 },
		"another game":      func(g *Group) { g.Game = "other" },
		"too large": func(g *Group) {
			for range MaxGroupPlayers {
				g.Players = append(g.Players, g.Players[0])
			}
		},
	} {
		group := finishedGroup(1)
		spoil(&group)
		err := s.PutGroup(t.Context(), group)
		require.ErrorIs(t, err, ErrInvalid, complaint)
		require.ErrorContains(t, err, complaint)
	}
	assert.Equal(t, liveGroup(1), wholeGroup(t, s, 1))
}

func abandonedGroupsAreClosed(t *testing.T, source string) {
	s := opened(t, source)
	verdicts := func() (all []Verdict) {
		for number := range 4 {
			all = append(all, wholeGroup(t, s, number).Verdict)
		}
		return all
	}
	putGroups(t, s, liveGroup(0), liveGroup(1), finishedGroup(2))
	age(t, s, "group_matches", "seen", 2*AbandonTime)
	putGroups(t, s, stoppedGroup(3, Valid, 60))
	require.NoError(t, s.Touch(t.Context(), []string{id(0), id(2), id(3)}))
	assert.EqualValues(t, 1, must(s.Sweep(t.Context()))(t))
	assert.Equal(t, []Verdict{Live, Unverified, Valid, Valid}, verdicts())
	require.NoError(t, s.Touch(t.Context(), []string{id(1)}))
	assert.Equal(t, []Verdict{Live, Live, Valid, Valid}, verdicts())
}

func pruningGroupsKeepsSharedData(t *testing.T, source string) {
	s, old, recent, duel := opened(t, source), finishedGroup(1), finishedGroup(2), win(3, 1, 2).earlier(48*time.Hour)
	old.Started, old.Replay, duel.Replay = duel.Started, recording(t, old.ID, "old"), recording(t, duel.ID, "shared")
	recent.Started, recent.Replay = time.Now(), recording(t, recent.ID, "shared")
	live := liveGroup(4)
	live.Started = old.Started
	putGroups(t, s, old, recent, live)
	must(s.Finish(t.Context(), duel))(t)
	assert.Equal(t, 2, must(s.Prune(t.Context(), time.Hour))(t))
	assert.Equal(t, recent.Replay, wholeGroup(t, s, 2).Replay)
	for table, rows := range map[string]int{"group_matches": 2, "group_players": 6, "group_recordings": 1, "contents": 1} {
		assert.Equal(t, rows, rowsOf(t, s, table), table)
	}
}

func groupsAreListedOnceForEachPlayer(t *testing.T, source string) {
	s, strangers := opened(t, source), finishedGroup(2)
	strangers.Players = []GroupPlayer{{Seat: 1, Key: key(3)}, {Seat: 2}}
	putGroups(t, s, finishedGroup(1), strangers, liveGroup(3))
	list := func(filter Filter) []Group { return must(s.Groups(t.Context(), filter, 2))(t) }
	assert.Equal(t, []Group{liveGroup(3), strangers}, list(Filter{}))
	assert.Equal(t, []Group{finishedGroup(1)}, list(Filter{Before: strangers.Started, BeforeID: strangers.ID}))
	assert.Equal(t, []Group{liveGroup(3)}, list(Filter{Live: true}))
	assert.Equal(t, []Group{liveGroup(3), finishedGroup(1)}, list(Filter{Player: new(key(1))}))
	assert.Equal(t, []Group{finishedGroup(1)}, list(Filter{Player: new(key(1)), Over: true}))
	assert.Empty(t, list(Filter{Player: &[32]byte{}}), "a zero key is no one's")
	assert.Equal(t, 2, must(s.CountOver(t.Context()))(t))
}

// goldenGroups are those in the database of version 3.
func goldenGroups() []Group {
	recorded := finishedGroup(0)
	recorded.Replay = []byte("a replay")
	return []Group{recorded, liveGroup(1), stoppedGroup(2, Unverified, 120)}
}

func theGoldenGroupsCopyThereAndBack(t *testing.T, source string) {
	there, back := opened(t, source), opened(t, emptyFile(t))
	must(goldenFile(t, "v3.db").CopyTo(t.Context(), there, key(9), quietly))(t)
	must(there.CopyTo(t.Context(), back, key(9), quietly))(t)
	for number, group := range goldenGroups() {
		assert.Equal(t, group, wholeGroup(t, back, number))
	}
	assert.Len(t, must(there.Groups(t.Context(), Filter{Player: new(key(1))}, 10))(t), 3)
}

func TestOlderDatabasesTakeGroups(t *testing.T) {
	for _, name := range []string{"v1.db", "v2.db"} {
		s := goldenFile(t, name)
		putGroups(t, s, finishedGroup(1))
		assert.Equal(t, finishedGroup(1), wholeGroup(t, s, 1))
		assert.Equal(t, key(1), result(t, s, 1).Players[0].Key, "the 1v1 match with the same id stays")
	}
}
