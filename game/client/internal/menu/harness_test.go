package menu

import (
	"flag"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

var pictures = flag.String("pictures", "", "a folder to write a picture of each screen to")

// testGame is a game, and the devices in front of it.
type testGame struct {
	*Game
	t       *testing.T
	pads    []controls.Pad
	running bool
	// mode is full screen and vsync, as the window was last told.
	mode [2]bool
	// typed is for the next frame, and between, if set, follows each.
	typed   []rune
	between func()
	system  *testSystem
}

func newTestGame(t *testing.T) *testGame {
	t.Helper()
	return testGameAt(t, profile.Dir(t.TempDir()))
}

// testGameAt starts a game, and leaves the offer of the lessons unanswered.
func testGameAt(t *testing.T, dir profile.Dir, changes ...func(*Config)) *testGame {
	t.Helper()
	c := startGame(t, dir, changes...)
	if c.top().name() == "welcome" {
		c.pop()
	}
	return c
}

func startGame(t *testing.T, dir profile.Dir, changes ...func(*Config)) *testGame {
	t.Helper()
	content, err := roster.Builtin()
	require.NoError(t, err)
	library, err := art.Load(nil)
	require.NoError(t, err)
	c := &testGame{t: t, system: new(testSystem)}
	config := Config{
		Roster: content, Art: library, Profile: dir, Mixer: sound.NewMixer(), Log: func(string) {}, Text: c.system,
		SetMode: func(fullScreen, vsync bool) { c.mode = [2]bool{fullScreen, vsync} },
		Now:     func() time.Time { return time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC) },
	}
	for _, change := range changes {
		change(&config)
	}
	c.Game = New(config)
	t.Cleanup(func() { require.NoError(t, c.Close()) })
	c.wait(1)
	return c
}

func (c *testGame) frame(held, struck []controls.Control) {
	c.running = c.Update(controls.Snapshot{Keys: held, JustPressed: struck, Typed: c.typed, Pads: slices.Clone(c.pads)}, rollback.DefaultPeriod)
	if c.typed = nil; c.between != nil {
		c.between()
	}
}

func (c *testGame) wait(frames int) {
	for range frames {
		c.frame(nil, nil)
	}
}

// keys taps each of a line's keys.
func (c *testGame) keys(line string) {
	for key := range strings.FieldsSeq(line) {
		down := []controls.Control{controls.Control(key)}
		if c.frame(down, down); c.running {
			c.wait(1)
		}
	}
}

func (c *testGame) plug(id int, model controls.Model) {
	c.pads = append(c.pads, controls.Pad{ID: id, Model: model, Name: "Arcade stick"})
	c.wait(1)
}

func (c *testGame) buttons(pad int, buttons ...controls.Control) {
	for _, button := range buttons {
		c.pads[pad].Held = []controls.Control{button}
		c.wait(1)
		c.pads[pad].Held = nil
		c.wait(1)
	}
}

func (c *testGame) at(name string) {
	c.t.Helper()
	require.Equal(c.t, name, c.top().name(), c.alerts)
}

// await lets up to ten minutes pass.
func (c *testGame) await(name string) {
	c.t.Helper()
	for frames := 0; c.top().name() != name && frames < 600*fight.FramesPerSecond; frames++ {
		c.wait(1)
	}
	c.at(name)
}

// fightOn goes from the fighter select into a round, with Enter alone.
func (c *testGame) fightOn() {
	c.t.Helper()
	c.keys("enter enter")
	c.await("stage select")
	c.keys("enter")
	c.at("fight")
	c.wait(int(c.localMatch.duel.Data.System.Round.Intro) + 1)
}

// lastReplay ends the match, and returns the newest replay once it has been verified.
func (c *testGame) lastReplay() *replay.Replay {
	c.t.Helper()
	require.NoError(c.t, c.Close())
	r, d, err := readReplay(c.localMatch.saved)
	require.NoError(c.t, err)
	_, err = r.Verify(d.Game)
	require.NoError(c.t, err)
	return r
}

// presses returns each side's presses in the last match, in order.
func (c *testGame) presses() (sides [2][]fight.Input) {
	c.t.Helper()
	r := c.lastReplay()
	for side := range rollback.Player(2) {
		for frame := range r.Result.Frames {
			if pressed := r.Input(frame, side) &^ r.Input(frame-1, side); pressed != 0 {
				sides[side] = append(sides[side], fight.Input(pressed))
			}
		}
	}
	return sides
}

// picture draws the screen, small unless it is to be kept.
func (c *testGame) picture(name string) *image.RGBA {
	c.t.Helper()
	atlas, err := paint.NewAtlas()
	require.NoError(c.t, err)
	canvas, shrink := paint.NewCanvas(atlas), 4
	if *pictures != "" {
		shrink = 1
	}
	picture := image.NewRGBA(image.Rect(0, 0, 1280/shrink, 720/shrink))
	canvas.Space = paint.Scaled(paint.Vec{}, 1/float64(shrink), 1/float64(shrink))
	c.Draw(canvas)
	canvas.Render(picture)
	if *pictures != "" {
		file, err := os.Create(filepath.Join(*pictures, name+".png"))
		require.NoError(c.t, err)
		require.NoError(c.t, png.Encode(file, picture))
		require.NoError(c.t, file.Close())
	}
	return picture
}
