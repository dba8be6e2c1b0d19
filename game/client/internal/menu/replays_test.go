package menu

import (
	"bytes"
	"errors"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// recording returns a replay of Ann against Bo, in which neither presses anything.
func (c *testGame) recording(matchID string, result rollback.Result) []byte {
	c.t.Helper()
	d, err := duel.New(c.match(), duel.Setup{})
	require.NoError(c.t, err)
	header := d.Header([2]string{"Ann", "Bo"})
	header.MatchID = matchID
	var file bytes.Buffer
	writer, err := replay.NewWriter(&file, header)
	require.NoError(c.t, err)
	for frame := range result.Frames {
		writer.Record(frame, []rollback.Input{0, 0}, 0)
	}
	require.NoError(c.t, writer.Finish(result))
	return file.Bytes()
}

// store adds replays to the profile, oldest first.
func (c *testGame) store(files ...[]byte) {
	c.t.Helper()
	for _, data := range files {
		file, err := c.config.Profile.CreateReplay(c.config.Now())
		require.NoError(c.t, err)
		_, err = file.Write(data)
		require.NoError(c.t, errors.Join(err, file.Close()))
	}
}

func (c *testGame) replayCount() int {
	c.t.Helper()
	names, err := replayNames(c.config.Profile.Replays())
	require.NoError(c.t, err)
	return len(names)
}

func (c *testGame) rowValues() (values []string) {
	for _, row := range c.top().(*list).items(c.Game) {
		values = append(values, row.value)
	}
	return values
}

func finished(winner rollback.Player) rollback.Result {
	return rollback.Result{Outcome: rollback.OutcomeFinished, Winner: winner, Frames: 600}
}

func TestTheListHasOneRowForEachMatchAndNamesItsWinner(t *testing.T) {
	c := newTestGame(t)
	h := c.keyboardDevice()
	cutAt := func(frames rollback.Frame) rollback.Result { return rollback.Result{Frames: frames} }
	c.store(
		c.recording("", finished(rollback.NoPlayer)), c.recording("", finished(0)), c.recording("", finished(0)),
		c.recording("never rejoined", cutAt(120)), c.recording("never rejoined", cutAt(60)),
		c.recording("rejoined twice", cutAt(60)), c.recording("rejoined twice", cutAt(180)), c.recording("rejoined twice", finished(1)),
	)
	h.choose("Replays")
	assert.Equal(t, []string{"Bo won", "unfinished", "Ann won", "Ann won", "draw"}, c.rowValues())
	rows := c.top().(*list).items(c.Game)
	assert.Equal(t, "Bo (BRICK) beat Ann (ASH). It is 0:10 long.", rows[0].hint)
	assert.Contains(t, rows[1].hint, "0:02 long", "the longer of the two")

	h.confirm()
	h.choose("Delete", "Keep it")
	assert.Equal(t, 8, c.replayCount())
	h.confirm()
	h.choose("Delete", "Delete it")
	assert.Equal(t, []string{"unfinished", "Ann won", "Ann won", "draw"}, c.rowValues())
	assert.Equal(t, 5, c.replayCount(), "its cut-off copies go too")
	for range 4 {
		h.confirm()
		h.choose("Delete", "Delete it")
	}
	assert.Zero(t, c.replayCount())
	h.choose("No replays")
	c.at("title")
}

func TestADroppedFileIsKeptOnceAndPlayedUnlessThatWouldEndAFight(t *testing.T) {
	var dropped []GivenReplay
	c := testGameAt(t, profile.Dir(t.TempDir()), func(config *Config) {
		config.GivenReplays = func() []GivenReplay { return dropped }
	})
	drop := func(files ...GivenReplay) {
		dropped = files
		c.wait(1)
		dropped = nil
	}
	drop(GivenReplay{Name: "cat.png", Data: []byte("something else entirely")}, GivenReplay{Name: "gone.bsr", Err: os.ErrNotExist})
	assert.Equal(t, []string{"cat.png: not a Backstep replay\ngone.bsr: file does not exist"}, c.alerts)
	c.keys("enter")
	c.at("title")

	for range 2 {
		drop(GivenReplay{Data: c.recording("a", finished(0))})
		c.at("replay")
		assert.Equal(t, 1, c.replayCount())
	}
	c.keys("escape escape enter")
	c.fightOn()
	drop(GivenReplay{Data: c.recording("b", finished(0))}, GivenReplay{Name: "cat.png"})
	c.at("fight")
	assert.Empty(t, c.alerts)
	assert.Equal(t, 3, c.replayCount(), "the two, and the fight's own")
}

func TestWhatTheSettingsAskForInVainIsWarnedOf(t *testing.T) {
	for text, want := range map[string]string{
		"online.fighter = 'wrne'":          `online.fighter: there is no fighter "wrne", so ash is used; choose one in a lobby, or write one of ash, brick, wren`,
		"keyboard.left.light = ['z', 'x']": "keyboard.left.medium is left with nothing to press",
		"online.fighter = ' Wren'":         "",
	} {
		dir := profile.Dir(t.TempDir())
		require.NoError(t, dir.WriteSettings([]byte("version = 1\n"+text)))
		alerts := testGameAt(t, dir).alerts
		if want == "" {
			assert.Empty(t, alerts)
			continue
		}
		require.Len(t, alerts, 1)
		assert.Contains(t, alerts[0], want)
	}
}
