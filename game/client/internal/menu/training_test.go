package menu

import (
	"bytes"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/fight"
)

// testDevice taps down, right, confirm or pause on one device.
type testDevice struct {
	*testGame
	down, right, confirm, back, pause func()
}

func (c *testGame) keyboardDevice() testDevice {
	key := func(name string) func() { return func() { c.keys(name) } }
	return testDevice{c, key("s"), key("d"), key("enter"), key("escape"), key("tab")}
}

func (c *testGame) padDevice() testDevice {
	c.plug(0, "abc")
	button := func(name controls.Control) func() { return func() { c.buttons(0, name) } }
	return testDevice{c, button("d-pad down"), button("d-pad right"), button("south"), button("east"), button("start")}
}

// reach moves the cursor to the row whose label begins so, and returns that row.
func (h testDevice) reach(label string) item {
	h.t.Helper()
	h.wait(mashFrames)
	rows := h.top().(*list)
	for range rows.items(h.Game) {
		if row := rows.items(h.Game)[rows.cursor]; strings.HasPrefix(row.label, label) {
			return row
		}
		h.down()
	}
	require.FailNow(h.t, "no such row", label)
	return item{}
}

func (h testDevice) choose(labels ...string) {
	h.t.Helper()
	for _, label := range labels {
		h.reach(label)
		h.confirm()
	}
}

// set turns an option on a page of the training menu, and goes back to the fight.
func (h testDevice) set(page, label, value string) {
	h.t.Helper()
	h.pause()
	h.choose(page)
	for tries := 0; !strings.EqualFold(h.reach(label).value, value); tries++ {
		require.Less(h.t, tries, 40, "%s has no %s", label, value)
		h.right()
	}
	h.back()
	h.back()
}

func (h testDevice) train() *trainingScreen {
	h.t.Helper()
	h.choose("Training")
	h.confirm()
	h.confirm()
	h.await("stage select")
	h.confirm()
	h.at("training")
	return h.top().(*trainingScreen)
}

func (c *testGame) hold(key controls.Control, frames int) {
	for range frames {
		c.frame([]controls.Control{key}, nil)
	}
}

// jab walks up to the dummy, attacks and waits.
func (c *testGame) jab() {
	c.hold("d", 70)
	c.keys("j")
	c.wait(40)
}

func TestAllOfTrainingIsReachedByAPadAloneOrAKeyboardAlone(t *testing.T) {
	for _, h := range []testDevice{classicGame(t).padDevice(), classicGame(t).keyboardDevice()} {
		tr := h.train()
		h.set("Dummy", "Does", "Walks about")
		h.set("Link", "Link", "overseas")
		h.set("Link", "Round trip", "200 ms")
		h.set("Screen", "Boxes", "on")
		h.wait(600)
		stats, peer, _ := tr.session.Connection()
		assert.Greater(t, stats.Rollbacks, 5)
		assert.InDelta(t, 200, peer.RoundTrip.Milliseconds(), 20)

		act := func(label string) { h.pause(); h.choose(label) }
		act("Freeze")
		act("Save position")
		saved := tr.duel.State
		act("Step a frame")
		h.wait(30)
		assert.Equal(t, saved.Frame+1, tr.duel.State.Frame)
		act("Load position")
		assert.Equal(t, saved, tr.duel.State)

		act("Record")
		h.right()
		h.pause()
		h.at("training")
		assert.Equal(t, "The dummy plays your recording", tr.toast)

		act("Change fighters")
		h.down()
		h.confirm()
		h.confirm()
		h.await("stage select")
		h.confirm()
		next := h.top().(*trainingScreen)
		assert.Equal(t, "brick", next.duel.Data.Fighters[0].Name)
		assert.True(t, next.boxes && next.session.Link.On, "the options are kept")
		act("Title screen")
		h.at("title")
	}
}

func TestAHeldInputIsInTheFrameThatIsStepped(t *testing.T) {
	c := newTestGame(t)
	tr := c.keyboardDevice().train()
	c.keys("digit3 l")
	frozen := tr.duel.State
	c.wait(20)
	require.Equal(t, frozen, tr.duel.State)
	c.keys("digit4 digit4 digit4")
	assert.Equal(t, []int32{int32(fight.Perform), 3}, []int32{int32(tr.duel.State.Fighters[0].Action), tr.duel.State.Fighters[0].Frame})
}

func TestAKeyThatIsBoundIsNoShortcut(t *testing.T) {
	c := newTestGame(t)
	c.settings.Bindings.Bind(c.hub.Devices[1], controls.Light, "digit3")
	tr := c.keyboardDevice().train()
	c.keys("digit3")
	assert.False(t, tr.frozen)
	assert.Equal(t, fight.Perform, tr.duel.State.Fighters[0].Action)
}

func editableAssets(t *testing.T) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	require.NoError(t, fs.WalkDir(assets.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = &fstest.MapFile{}
			files[name].Data, err = fs.ReadFile(assets.FS(), name)
		}
		return err
	}))
	return files
}

func TestEditedFilesAreReloadedAndMistakesShownUntilTheyAreMended(t *testing.T) {
	c, files := newTestGame(t), editableAssets(t)
	c.config.Assets = files
	tr := c.keyboardDevice().train()
	edit := func(name, from, to string) {
		file := files["fighters/ash/"+name]
		require.Contains(t, string(file.Data), from)
		file.Data, file.ModTime = bytes.Replace(file.Data, []byte(from), []byte(to), 1), file.ModTime.Add(time.Second)
		c.wait(40)
	}
	damage := func() int32 { c.jab(); return tr.session.Stats().Sides[0].Damage }

	c.keys("l digit2") // a saved position that names a move by its place
	edit("moves.toml", "damage = 30", "damage = 77")
	assert.EqualValues(t, 77, damage())

	edit("moves.toml", "damage = 77", "damge = 55")
	assert.Regexp(t, `fighters/ash/moves.toml:\d+: stand_light: unknown key "damge"`, tr.folder.mistakes)
	assert.EqualValues(t, 77, damage())
	c.picture("training mistakes")
	edit("moves.toml", "damge", "damage")
	assert.Empty(t, tr.folder.mistakes)
	c.keys("digit1")
	assert.EqualValues(t, 55, damage())

	c.keys("l digit3")
	frozen, before := tr.duel.State, c.config.Art.Fighter("ash").Palettes[0]["top"]
	edit("art.toml", "#2f7fe8", "#00ff00")
	assert.Equal(t, frozen, tr.duel.State, "art is changed on the frame that is shown")
	assert.NotEqual(t, before, c.config.Art.Fighter("ash").Palettes[0]["top"])

	for name := range files {
		if strings.HasPrefix(name, "fighters/ash/") {
			delete(files, name)
		}
	}
	c.wait(40)
	assert.Contains(t, tr.folder.mistakes, `no fighter called "ash"`)
}

// watchAMatch has a bot beat an idle player, and opens the replay of that.
func (h testDevice) watchAMatch() *viewer {
	h.t.Helper()
	h.choose("Fight a bot")
	h.fightOn()
	h.await("results")
	h.choose("Title screen", "Replays")
	h.confirm()
	h.choose("Watch")
	h.at("replay")
	return h.top().(*viewer)
}

func TestEitherSideOfAReplayIsTakenOverFromAnyFrame(t *testing.T) {
	h := newTestGame(t).padDevice()
	v := h.watchAMatch()
	h.wait(333)
	for side, label := range []string{"Take over 1", "Take over 2"} {
		h.pause()
		from := v.duel.State
		h.choose(label)
		h.at("takeover")
		tr := h.top().(*trainingScreen)
		require.Equal(t, from, tr.duel.State)
		h.wait(fight.FramesPerSecond)
		h.buttons(0, "right bumper")
		h.wait(8)
		history := tr.session.Stats().Sides[side].History
		assert.Equal(t, fight.Heavy, history[1].Input)
		h.buttons(0, "select")
		assert.Equal(t, from, tr.duel.State, "load is a retry")
		h.pause()
		h.choose("Back to the replay")
		assert.Equal(t, from, v.duel.State)
	}
}

func TestATakeoverStartsAgainWhenItsMatchEndsAndCannotBeginThere(t *testing.T) {
	h := newTestGame(t).keyboardDevice()
	v := h.watchAMatch()
	v.seek(v.length)
	h.pause()
	h.choose("Take over 1")
	require.Len(t, h.alerts, 1)
	h.confirm()
	h.reach("Time")
	h.keys("a a")
	from := v.duel.State
	h.choose("Take over 1")
	h.wait(3*fight.FramesPerSecond + 10)
	assert.Equal(t, from, h.top().(*trainingScreen).duel.State)
}

func TestAReplaysStatsAreTheSameAfterASeekAsAfterPlaying(t *testing.T) {
	h := newTestGame(t).keyboardDevice()
	v := h.watchAMatch()
	h.wait(900)
	frame, played := v.playback.Frame(), *v.stats
	require.Positive(t, played.Sides[1].Best)
	v.seek(10)
	v.seek(frame)
	assert.Equal(t, played, *v.stats)
}

func TestAPressShowsOnTheVeryNextFrameDrawn(t *testing.T) {
	after := func(struck ...controls.Control) []byte {
		c := newTestGame(t)
		c.keyboardDevice().choose("Versus")
		c.keys("enter")
		c.fightOn()
		c.frame(struck, struck)
		return c.picture("press").Pix
	}
	idle := after()
	require.True(t, slices.Equal(idle, after()), "with no press the picture is the same")
	for _, key := range []controls.Control{"z", "c", "v", "s", "w", "d"} {
		assert.False(t, slices.Equal(idle, after(key)), key)
	}
}
