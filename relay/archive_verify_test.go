package relay_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// startTally makes a game that scores the second seat's commands.
func startTally(replay.Header) (rollback.Game, error) {
	return rollback.Flat(new(struct{ Score int64 }), func(s *struct{ Score int64 }, tick *rollback.Tick) {
		s.Score += int64(len(tick.Commands()))
		tick.SetStanding(1, rollback.Standing{Place: 1, Score: s.Score})
	})
}

func talliedGroup(t *testing.T, id string, outcome rollback.Outcome) store.Group {
	t.Helper()
	var file bytes.Buffer
	header := replay.Header{Game: "tally", Group: true, Players: make([]string, 2), MatchID: id}
	writer, err := replay.NewWriter(&file, header)
	require.NoError(t, err)
	game, err := startTally(header)
	require.NoError(t, err)
	closed, tick := rollback.GroupFrame{Inputs: []rollback.Input{rollback.Absent, 0}, Commands: []rollback.Command{{Player: 1}}}, rollback.Tick{}
	for frame := range rollback.Frame(3) {
		tick.SetGroupFrame(frame, closed, rollback.PassNew)
		game.Step(&tick)
		writer.RecordGroup(frame, closed, rollback.StateChecksum(game))
	}
	result := rollback.Result{Outcome: outcome, Winner: rollback.NoPlayer, Frames: 3, Checksum: rollback.StateChecksum(game)}
	require.NoError(t, writer.FinishGroup(result, tick.Standings()))
	return store.Group{
		ID: id, Game: "tally", Seats: 2, Verdict: store.Valid, Finished: outcome == rollback.OutcomeFinished, Frames: 3, Checksum: result.Checksum,
		Replay: file.Bytes(), Players: []store.GroupPlayer{{Seat: 2, Left: 1}, {Seat: 2, Joined: 2, Place: 1, Score: 3}},
	}
}

func TestABackupOfGroupsIsVerifiedAgainstTheirReplays(t *testing.T) {
	path := filepath.Join(t.TempDir(), "relay.db")
	db, err := store.Open(t.Context(), path)
	require.NoError(t, err)
	want := map[string]string{}
	put := func(finding string, outcome rollback.Outcome, change func(*store.Group)) {
		group := talliedGroup(t, fmt.Sprintf("%032x", len(want)), outcome)
		change(&group)
		require.NoError(t, db.PutGroup(t.Context(), group))
		want[group.ID] = finding
	}
	put("skipped false, fault <nil>", rollback.OutcomeFinished, func(*store.Group) {})
	put("skipped false, fault <nil>", rollback.OutcomeDisconnected, func(*store.Group) {})
	put("stops before the end", rollback.OutcomeDisconnected, func(g *store.Group) { g.Finished = true })
	for finding, change := range map[string]func(*store.Group){
		"but the result place 1 and score 4": func(g *store.Group) { g.Players[1].Score++ },
		"but the result 4":                   func(g *store.Group) { g.Frames++ },
		"ends with checksum":                 func(g *store.Group) { g.Checksum++ },
		"the result's is 2":                  func(g *store.Group) { g.Winner = 2 },
		"a group with 3 seats":               func(g *store.Group) { g.Seats = 3 },
	} {
		put(finding, rollback.OutcomeFinished, change)
	}
	put("skipped true", rollback.OutcomeFinished, func(g *store.Group) { g.Game = "another" })
	put("skipped true", rollback.OutcomeFinished, func(g *store.Group) { g.Verdict = store.Unverified })
	put("skipped true", rollback.OutcomeFinished, func(g *store.Group) { g.Replay = nil })
	require.NoError(t, db.Close())

	open := func(path string) *relay.Archive {
		archive, err := relay.OpenArchive(t.Context(), path)
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, archive.Close()) })
		return archive
	}
	backup := open(path + ".backup")
	copied, err := open(path).CopyTo(t.Context(), backup, netplay.Key{}, func(int, int) {})
	require.NoError(t, err)
	assert.Equal(t, len(want), copied.Matches)
	require.NoError(t, backup.Verify(t.Context(), "tally", startTally, func(audit relay.Audit) {
		assert.Contains(t, fmt.Sprintf("skipped %v, fault %v", audit.Skipped, audit.Fault), want[audit.MatchID])
		assert.Equal(t, copied.Matches, audit.Total)
		delete(want, audit.MatchID)
	}))
	assert.Empty(t, want)
}
