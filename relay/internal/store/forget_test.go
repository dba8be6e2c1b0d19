package store

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// The player whom these tests forget or rename has had two names.
const (
	theirNumber           = 0x7a7b
	theirName, theirAlias = "Zorblax", "Quuxina"
)

// theirMatch is one that they forfeit to that opponent.
func theirMatch(t *testing.T, number, opponent int) Match {
	t.Helper()
	match := win(number, opponent, theirNumber)
	match.Players[1].Name, match.Verdict, match.Blame, match.Reason = theirName, Forfeit, 2, SideName(2, theirName)+" left"
	var file bytes.Buffer
	writer := must(replay.NewWriter(&file, replay.Header{Game: game, Players: []string{"P1", theirAlias}, Data: []byte("data")}))(t)
	writer.Record(0, []rollback.Input{1, 2}, 3)
	require.NoError(t, writer.Finish(rollback.Result{Outcome: rollback.OutcomeFinished, Frames: 1, Checksum: 3}))
	match.Replay = file.Bytes()
	return match
}

// theirGroup is one that they join in its second block.
func theirGroup(t *testing.T, number int) Group {
	t.Helper()
	const joined, frames = 70, 130
	group := finishedGroup(number)
	group.Seats, group.Players = 2, []GroupPlayer{{Seat: 1, Key: key(1), Name: "P1"}, {Seat: 2, Key: key(theirNumber), Name: theirAlias, Joined: joined}}
	var file bytes.Buffer
	writer := must(replay.NewWriter(&file, replay.Header{Game: group.Game, Group: true, Players: make([]string, 2)}))(t)
	joins := map[rollback.Frame][]rollback.Join{0: {{Player: 0, Name: "P1"}}, joined: {{Player: 1, Name: theirAlias}}}
	for frame := range rollback.Frame(frames) {
		writer.RecordGroup(frame, rollback.GroupFrame{Inputs: []rollback.Input{1, rollback.Input(frame)}, Joins: joins[frame]}, 5)
	}
	require.NoError(t, writer.Finish(rollback.Result{Outcome: rollback.OutcomeFinished, Frames: frames, Checksum: 5}))
	group.Replay = file.Bytes()
	return group
}

// enterTournament starts one between them and player 1, and returns its id.
func enterTournament(t *testing.T, s *Store) string {
	t.Helper()
	settings := bracket.Settings{Name: "Weekly", Game: game, Format: tournament.Single, FirstTo: 2, NoShow: time.Minute}
	id := must(s.CreateTournament(t.Context(), FromCommand, settings))(t).ID
	must(s.ChangeTournament(t.Context(), id, func(open *bracket.Tournament) error {
		return errors.Join(open.Enter(key(1), "P1"), open.Enter(key(theirNumber), theirName), open.Start(nil))
	}))(t)
	return id
}

// leaveTraces puts the player in every table that can hold one.
func leaveTraces(t *testing.T, s *Store) {
	t.Helper()
	ctx, moderator, them := t.Context(), s.As(FromCommand), Label{key(theirNumber), theirName}
	do := func(err error) { require.NoError(t, err) }
	finishAll(t, s, theirMatch(t, 1, 1))
	must(moderator.StartSeason(ctx, ""))(t)
	timedOut := theirMatch(t, 3, 2)
	timedOut.TimedOut = true
	finishAll(t, s, theirMatch(t, 2, 1), timedOut)
	putGroups(t, s, theirGroup(t, 4))
	connect(t, s, "a", 1, 2)
	do(s.PutConnections(ctx, ConnectionChanges{Relay: "a", Changed: []Connection{{Player: them.Key, Name: theirName, Address: "198.51.100.9/32", Started: time.Now()}}}))
	do(s.Enqueue(ctx, QueueEntry{ID: "entry", Key: them.Key, Relay: "a"}))
	do(s.SetPresence(ctx, "a", []Presence{
		{Player: them.Key, Name: theirName, Friends: map[[32]byte]Invitation{key(1): {}}},
		{Player: key(1), Friends: map[[32]byte]Invitation{them.Key: {}}},
	}))
	enterTournament(t, s)

	chat := []ChatLine{{time.Now(), them, "hello"}, {time.Now(), Label{key(2), "P2"}, "go away, " + strings.ToUpper(theirName) + " " + theirAlias + "!"}}
	for _, report := range []Report{complaint(1, theirNumber, "rude"), complaint(1, 2, "was rude to "+theirName), complaint(theirNumber, 2, "my own words")} {
		report.Chat = chat
		if report.Reporter.Key == them.Key {
			report.Reporter = them
		}
		do(s.PutReport(ctx, report))
	}
	for _, report := range must(s.Reports(ctx, Selection{Limit: 9}, false))(t) {
		do(moderator.CloseReport(ctx, report.ID, fmt.Sprintf("see %x", them.Key)))
	}
	_, _, err := moderator.BanWithAddress(ctx, Ban{Subject: Subject{Key: them.Key}})
	do(err)
	do(moderator.Ban(ctx, Ban{Subject: Subject{Key: key(3)}, Reason: "is " + theirName + " again"}))
	do(moderator.Give(ctx, Order{Player: them.Key, Kind: Mute}))
	do(moderator.Give(ctx, Order{Kind: Announce, Text: theirName + " wins the weekly"}))
}

func tableNames(t *testing.T, s *Store) []string {
	t.Helper()
	query := `SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'`
	if s.Shared() {
		query = `SELECT tablename::text FROM pg_tables WHERE schemaname = current_schema()`
	}
	return must(list(s.reader(t.Context()), scanValue[string], query))(t)
}

// hasTrace looks for their key in any encoding, their names in any case, and their address.
func hasTrace(text string) bool {
	theirs := key(theirNumber)
	traces := []string{string(theirs[:]), hex.EncodeToString(theirs[:]), base64.StdEncoding.EncodeToString(theirs[:]), "198.51.100.9"}
	return slices.ContainsFunc(traces, func(trace string) bool { return strings.Contains(text, trace) }) ||
		slices.ContainsFunc([]string{theirName, theirAlias}, func(name string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(name)) })
}

// tablesWithTraces reads every column of every table, whatever the schema has.
func tablesWithTraces(t *testing.T, s *Store) (tables []string) {
	t.Helper()
	for _, table := range tableNames(t, s) {
		rows := must(s.reads.QueryContext(t.Context(), `SELECT * FROM `+table))(t)
		columns, all := must(rows.ColumnTypes())(t), ""
		for rows.Next() {
			all += fmt.Sprintf("%s", must(scanUntyped(rows, columns))(t))
		}
		require.NoError(t, rows.Err())
		if hasTrace(all) {
			tables = append(tables, table)
		}
	}
	return tables
}

func noTableHoldsAForgottenPlayer(t *testing.T, source string) {
	s := opened(t, source)
	leaveTraces(t, s)
	impersonal := []string{
		versionTable, "clock", "service", "relays", "rooms", "notices", "overviews", "contents", "ladders", "seasons",
		"group_matches", "timeouts", "prior_standings", "voided", "forgotten",
	}
	require.ElementsMatch(t, tableNames(t, s), append(tablesWithTraces(t, s), impersonal...),
		"a new table is either impersonal, or needs a row in leaveTraces and an entry in allPersonalData")
	export := must(s.As(FromCommand).Export(t.Context(), key(theirNumber)))(t)
	for section, rows := range export {
		assert.NotEmpty(t, rows, section)
	}
	assert.NotContains(t, fmt.Sprint(export), "P1", "it names no reporter")
	opponent := entryOf(t, s, 1)

	assert.Equal(t, 4, must(s.As(FromCommand).Forget(t.Context(), key(theirNumber)))(t))
	assert.Empty(t, tablesWithTraces(t, s))
	assert.False(t, must(s.Knows(t.Context(), key(theirNumber)))(t))
	for _, file := range []string{source, source + "-wal"} {
		data, _ := os.ReadFile(file) // PostgreSQL has neither
		assert.False(t, hasTrace(string(data)), file)
	}

	assert.Equal(t, opponent, entryOf(t, s, 1))
	match := result(t, s, 2)
	assert.Equal(t, [2]Player{{key(1), "P1", "ash"}, {Character: "brick"}}, match.Players)
	assert.Equal(t, "side 2 left true", fmt.Sprint(match.Reason, " ", match.Rated))
	assert.Equal(t, []string{"P1", ""}, must(replay.Read(bytes.NewReader(must(s.Replay(t.Context(), id(2)))(t))))(t).Players)
	assert.Equal(t, "[forgotten] wins the weekly", must(s.Orders(t.Context()))(t)[1].Text)
	assert.Len(t, must(s.Reports(t.Context(), Selection{Player: key(2), Limit: 9}, true))(t), 2, "reports about others stay")
	void(t, s, 2)
	assert.Zero(t, standing(t, s, 1).Matches)
}

// The golden file of version 7 is what leaveTraces made.
func TestVersion7OpensWithAllOfModerationsRecords(t *testing.T) {
	s := opened(t, emptyFile(t))
	must(goldenFile(t, "v7.db").CopyTo(t.Context(), s, key(9), quietly))(t)
	export := must(s.As(FromCommand).Export(t.Context(), key(theirNumber)))(t)
	for section, rows := range map[string]int{
		"matches": 3, "groups": 1, "standings": 1, "seasons": 1, "tournaments": 1, "bans": 1, "orders": 1,
		"reports_made": 1, "reports_received": 1, "chat_in_reports": 1, "acts": 3,
	} {
		assert.Len(t, export[section], rows, section)
	}
	assert.Equal(t, Repair{Matches: 1, Players: 3}, must(s.As(FromCommand).Void(t.Context(), id(2), ""))(t))
}

func aLateResultBringsNoForgottenPlayerBack(t *testing.T, source string) {
	s := opened(t, source)
	begun, spooled, resumed := theirMatch(t, 1, 1), theirMatch(t, 2, 1), theirGroup(t, 3)
	live := resumed
	live.Verdict, live.Finished, live.Replay = Live, false, nil
	require.NoError(t, s.Begin(t.Context(), begun))
	putGroups(t, s, live)
	connect(t, s, "a", 2)
	report, connected := complaint(1, 2, ""), time.Now()
	report.Chat = []ChatLine{{connected, Label{key(theirNumber), theirName}, "hello"}}
	must(s.As(FromCommand).Forget(t.Context(), key(theirNumber)))(t)

	finishAll(t, s, begun, spooled)
	resumed.Players[1].Key = [32]byte{} // they had left before this relay took the match up
	putGroups(t, s, resumed, theirGroup(t, 4))
	require.NoError(t, s.PutReport(t.Context(), report))
	require.NoError(t, s.PutConnections(t.Context(), ConnectionChanges{Changed: []Connection{{Player: key(theirNumber), Started: connected}}}))
	assert.Empty(t, tablesWithTraces(t, s))
	assert.Equal(t, []Verdict{Forfeit, Forfeit}, []Verdict{result(t, s, 1).Verdict, result(t, s, 2).Verdict})

	finishAll(t, s, theirMatch(t, 5, 1).earlier(-time.Hour))
	assert.Equal(t, 1, standing(t, s, theirNumber).Matches, "one who comes back is a new player")
}

func aGivenNameReplacesEveryOther(t *testing.T, source string) {
	s := finishAll(t, opened(t, source), theirMatch(t, 1, 1))
	putGroups(t, s, theirGroup(t, 2))
	weekly := enterTournament(t, s)
	require.NoError(t, s.As(FromCommand).Give(t.Context(), Order{Player: key(theirNumber), Kind: Rename, Text: "Given"}))
	assert.Equal(t, "Given", must(s.Tournament(t.Context(), weekly))(t).Entrants[1].Name)
	finishAll(t, s, theirMatch(t, 3, 1))
	putGroups(t, s, theirGroup(t, 4))
	for _, number := range []int{1, 3} {
		match, group := result(t, s, number), wholeGroup(t, s, number+1)
		assert.Equal(t, []string{"Given", "side 2 (Given) left", "Given"}, []string{match.Players[1].Name, match.Reason, group.Players[1].Name})
		recorded := must(replay.Read(bytes.NewReader(must(s.Replay(t.Context(), match.ID))(t))))(t)
		assert.Equal(t, []string{"P1", "Given"}, recorded.Players)
		assert.EqualValues(t, 3, recorded.Result.Checksum)
		recorded = must(replay.Read(bytes.NewReader(group.Replay)))(t)
		assert.Equal(t, rollback.GroupFrame{Inputs: []rollback.Input{1, 70}, Joins: []rollback.Join{{Player: 1, Name: "Given"}}}, recorded.GroupFrame(70))
		assert.Equal(t, []uint64{0, 0}, []uint64{recorded.Result.Checksum, group.Checksum})
	}
	assert.Equal(t, "Given", must(s.Entries(t.Context(), key(theirNumber)))(t)[0].Name)
}
