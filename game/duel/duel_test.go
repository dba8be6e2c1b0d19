package duel_test

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/replay"
)

// The golden replays stand for those that players keep. Add to them, but never record one again.
// Those of the tests' own fighter, kit, reach the rules that an ordinary match seldom does.
// Those of random data, which game/fight's tests made, do so for rules 2.
// They are embedded so that the test runs under wasm too.
//
//go:embed testdata/*.bsr
var goldens embed.FS

func Example() {
	file, _ := goldens.Open("testdata/v1-ash-brick.bsr")
	recording, _ := replay.Read(file)
	d, _ := duel.FromHeader(recording.Header)
	recording.Play(d.Game).Seek(600)
	fmt.Println(d.Data.Fighters[1].Name, "after", d.State.Frame, "frames")
	// Output: brick after 600 frames
}

func verify(tb testing.TB, file []byte) (*duel.Duel, replay.Verdict) {
	tb.Helper()
	recording, err := replay.Read(bytes.NewReader(file))
	require.NoError(tb, err)
	d, err := duel.FromHeader(recording.Header)
	require.NoError(tb, err)
	verdict, err := recording.Verify(d.Game)
	require.NoError(tb, err)
	return d, verdict
}

func TestGoldenReplaysGiveTheirChecksumsAndCoverEveryFighterAndRulesVersion(t *testing.T) {
	names, err := fs.Glob(goldens, "testdata/*.bsr")
	require.NoError(t, err)
	var fighters []string
	var versions []int
	for _, name := range names {
		file, err := goldens.ReadFile(name)
		require.NoError(t, err)
		d, verdict := verify(t, file)
		t.Logf("golden %s: %d frames, checksum %016x", name, verdict.Frames, verdict.Checksum)
		assert.Positive(t, d.State.Hits(), "%s: nothing happens in it", name)
		versions = append(versions, d.Data.Rules())
		assert.False(t, verdict.LayoutChanged, "%s: the snapshots of its rules version have changed", name)
		fighters = append(fighters, d.Data.Fighters[0].Name, d.Data.Fighters[1].Name)
	}
	builtin, err := roster.Builtin()
	require.NoError(t, err)
	skyline, err := roster.Load(os.DirFS("../../assets/packs/skyline")) // a build for the browser does not embed it
	require.NoError(t, err)
	assert.Subset(t, fighters, append(builtin.Fighters(), skyline.Fighters()...), "a new fighter needs a further golden replay")
	for rules := fight.RulesVersion; rules <= roster.NewestRules(); rules++ {
		assert.Contains(t, versions, rules, "each rules version needs golden replays: see CONTRIBUTING.md")
	}
}

type controller func(d *duel.Duel, side int) func() fight.Input

func hardBot(d *duel.Duel, side int) func() fight.Input {
	player := bot.New(d.Data, side, bot.Hard, uint64(side))
	return func() fight.Input { return player.Input(&d.State) }
}

// masher changes to any input at all twelve times a second, as the most frantic players do.
func masher(_ *duel.Duel, side int) func() fight.Input {
	random, held := fixed.NewRand(uint64(side)), fight.Input(0)
	return func() fight.Input {
		if random.IntN(5) == 0 {
			held = fight.Input(random.Uint64())
		}
		return held
	}
}

// record plays a match offline. With a number of frames it plays that many, fight after fight.
func record(tb testing.TB, fighters [2]string, frames rollback.Frame, control controller) []byte {
	tb.Helper()
	builtin, err := roster.Builtin()
	require.NoError(tb, err)
	data, err := builtin.Match(fighters[0], fighters[1], builtin.Stages()[len(fighters[0])%2])
	require.NoError(tb, err)
	d, err := duel.New(data, duel.Setup{Endless: frames > 0})
	require.NoError(tb, err)
	var file bytes.Buffer
	writer, err := replay.NewWriter(&file, d.Header([2]string{"one", "two"}))
	require.NoError(tb, err)
	session, err := rollback.NewSession(d.Game, rollback.Config{Seats: make([]rollback.Peer, 2), Frames: frames, Record: writer.Record})
	require.NoError(tb, err)
	pads := [2]func() fight.Input{control(d, 1), control(d, 2)}
	for now := time.Unix(0, 0); !session.Done(); now = session.Next() {
		session.Update(now, func(player rollback.Player) rollback.Input { return duel.Input(pads[player]()) })
	}
	require.NoError(tb, writer.Finish(session.Result()))
	return file.Bytes()
}

func TestSessionsWinnerIsTheFights(t *testing.T) {
	d, verdict := verify(t, record(t, [2]string{"wren", "brick"}, 0, hardBot))
	side, over := d.State.Result()
	assert.True(t, over)
	assert.Equal(t, side, int(verdict.Winner)+1)
}

const threeMinutes = 3 * 60 * fight.FramesPerSecond

func TestThreeFranticMinutesFitIn32KiB(t *testing.T) {
	file := record(t, [2]string{"ash", "wren"}, threeMinutes, masher)
	t.Log(len(file), "bytes")
	assert.LessOrEqual(t, len(file), 32<<10)
	_, verdict := verify(t, file)
	assert.Equal(t, rollback.Frame(threeMinutes), verdict.Frames)
}

// BenchmarkVerify includes reading the file and parsing its gameplay data.
func BenchmarkVerify(b *testing.B) {
	file := record(b, [2]string{"ash", "wren"}, threeMinutes, masher)
	for b.Loop() {
		verify(b, file)
	}
	b.ReportMetric(float64(b.N)*180/b.Elapsed().Seconds(), "x-real-time")
	b.ReportMetric(float64(len(file)), "file-bytes")
}

func TestReplayThatThisProgramCannotPlaySaysWhy(t *testing.T) {
	for want, header := range map[string]replay.Header{
		"another game":     {Game: "tug", Rules: 1},
		"rules version 99": {Game: fight.GameID, Rules: 99},
		"setup is damaged": {Game: fight.GameID, Rules: 1, Setup: []byte("{")},
		"data is unusable": {Game: fight.GameID, Rules: 1, Data: []byte("nonsense")},
	} {
		header.Players = make([]string, 2)
		_, err := duel.FromHeader(header)
		assert.ErrorContains(t, err, want)
	}
}

// idle is a fight whose step does nothing.
type idle struct{ rollback.Game }

func (idle) Step(*rollback.Tick) {}

func TestAStepThatDoesNothingVerifiesNoGoldenReplayWhateverItsLayout(t *testing.T) {
	type grown struct {
		fight.State
		Added int32
	}
	file, err := goldens.ReadFile("testdata/v1-mashing.bsr")
	require.NoError(t, err)
	recording, err := replay.Read(bytes.NewReader(file))
	require.NoError(t, err)
	d, err := duel.FromHeader(recording.Header)
	require.NoError(t, err)
	otherLayout, err := rollback.Flat(&grown{}, func(*grown, *rollback.Tick) {})
	require.NoError(t, err)
	for _, game := range []rollback.Game{idle{d.Game}, otherLayout} {
		_, err = recording.Verify(game)
		assert.ErrorIs(t, err, replay.ErrMismatch)
	}
}

func TestAReplayCannotHaveItsChecksumsSkippedByNamingAnotherLayout(t *testing.T) {
	file, err := goldens.Open("testdata/v1-ash-brick.bsr")
	require.NoError(t, err)
	recording, err := replay.Read(file)
	require.NoError(t, err)
	recording.Layout++
	_, err = duel.FromHeader(recording.Header)
	assert.ErrorContains(t, err, "not of the state that rules version 1 has")
}

func TestOppositeDirectionsAreNotSent(t *testing.T) {
	assert.Equal(t, rollback.Input(fight.Down|fight.Special), duel.Input(fight.Left|fight.Right|fight.Down|fight.Special))
}

func TestGoldenReplayRunsOnItsOwnDataNotOnPatchedData(t *testing.T) {
	file, err := goldens.ReadFile("testdata/v1-ash-brick.bsr")
	require.NoError(t, err)
	verify(t, file)

	recording, err := replay.Read(bytes.NewReader(file))
	require.NoError(t, err)
	patched := recording.Header
	patched.Data = regexp.MustCompile(`damage ?= ?`).ReplaceAll(patched.Data, []byte("damage = 1"))
	d, err := duel.FromHeader(patched)
	require.NoError(t, err)
	_, err = recording.Verify(d.Game)
	assert.ErrorIs(t, err, replay.ErrMismatch)
}
