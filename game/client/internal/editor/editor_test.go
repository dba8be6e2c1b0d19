package editor

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/editor/document"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/settings"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/pack"
)

// designer works an editor in a window that is twice the usual size.
type designer struct {
	*Editor
	t      *testing.T
	canvas *paint.Canvas
	dir    string
	open   bool
}

func newDesigner(t *testing.T, content fs.FS, fighter string) *designer {
	t.Helper()
	dir, prefs := t.TempDir(), settings.Default()
	require.NoError(t, os.CopyFS(dir, content))
	doc, err := document.Open(pack.Stack{pack.Assets(dir)}, fighter)
	require.NoError(t, err)
	atlas, err := paint.NewAtlas()
	require.NoError(t, err)
	e := New(Config{Document: doc, Move: doc.MoveOrder()[0], Hub: controls.NewHub(&prefs.Bindings), Mixer: sound.NewMixer(), Log: func(string) {}})
	d := &designer{Editor: e, t: t, canvas: paint.NewCanvas(atlas), dir: filepath.Join(dir, "fighters", fighter)}
	d.step(controls.Snapshot{})
	return d
}

func format2() fs.FS { return os.DirFS("../../../roster/testdata/format2") }

func (d *designer) step(now controls.Snapshot) {
	d.open = d.Update(now, frameTime)
	d.canvas.Clear()
	d.canvas.Space = paint.Scaled(paint.V(30, 0), 2, 2)
	d.Draw(d.canvas)
}

func (d *designer) key(keys ...controls.Control) {
	d.step(controls.Snapshot{Keys: keys, JustPressed: keys})
}

func (d *designer) mouse(action controls.PointerAction, at paint.Vec) {
	d.step(controls.Snapshot{Pointers: []controls.PointerEvent{{Action: action, At: d.canvas.Space.Place(at)}}})
}

// hold presses the middle of the first area of a name, moves, and returns where the mouse is.
func (d *designer) hold(name string, by paint.Vec) paint.Vec {
	i := slices.IndexFunc(d.pointer.areas, func(a area) bool { return a.name == name })
	require.GreaterOrEqual(d.t, i, 0, "nothing is called %q", name)
	r := d.pointer.areas[i].rect
	at := paint.V(r.x+r.width/2, r.y+r.height/2)
	d.mouse(controls.Press, at)
	d.mouse(controls.Move, at.Add(by))
	return at.Add(by)
}

func (d *designer) drag(name string, by paint.Vec) { d.mouse(controls.Release, d.hold(name, by)) }

func (d *designer) click(name string) { d.drag(name, paint.Vec{}) }

func (d *designer) files(pattern string) (text string) {
	names, err := filepath.Glob(filepath.Join(d.dir, pattern))
	require.NoError(d.t, err)
	for _, name := range names {
		data, err := os.ReadFile(name)
		require.NoError(d.t, err)
		text += string(data)
	}
	return text
}

func TestDragsAndKeysChangeTheFrameDataAndTheFile(t *testing.T) {
	d := newDesigner(t, assets.Classic(), "ash")
	before := d.files("*")
	d.drag("hit timing", paint.V(2*d.timeline.pitch, 0))
	assert.Equal(t, figure{"startup", "6"}, d.figures.now.rows[0])
	assert.Equal(t, figure{"startup", "4"}, d.figures.saved.rows[0])
	d.drag("hit box", paint.V(20, -10))
	d.key("shiftleft", "arrowright")
	d.drag("hit hitstun", paint.V(10, 0))
	d.key("controlleft", "z")
	d.drag("frames", paint.V(d.timeline.pitch, 0))
	cancelled := d.hold("hit box", paint.V(50, 50))
	d.key(controls.Escape)
	d.mouse(controls.Release, cancelled)
	d.key("metaleft", "s")
	want := strings.Replace(before, "frames = 13\nhit = { on = \"4-6\", box = [25, 104,", "frames = 14\nhit = { on = \"6-8\", box = [36, 109,", 1)
	assert.Equal(t, want, d.files("*"))
}

func TestTheSpineAndThePropFollowTheMouse(t *testing.T) {
	d := newDesigner(t, assets.Classic(), "wren")
	d.click("Pose")
	d.click("windup")
	before, _, _ := d.pose()
	d.drag("lean", paint.V(20, 0))
	d.drag("prop", paint.V(-20, -30))
	after, _, _ := d.pose()
	assert.InDelta(t, before.Lean+13, after.Lean, 2)
	moved := d.view.world().Nest(d.animator.PoseSpace(&after.Pose)).Turn(after.PropTip().Sub(before.PropTip()))
	assert.Less(t, moved.Sub(paint.V(-20, -30)).Len(), 4.0)
}

func TestUnsavedChangesOutliveEveryWayOfClosing(t *testing.T) {
	d := newDesigner(t, assets.Classic(), "ash")
	before := d.files("moves.toml")
	d.drag("frames", paint.V(-8*d.timeline.pitch, 0))
	d.key("controlleft", "q")
	d.key(controls.Enter)
	require.Contains(t, d.dialog.text, "hit ends on frame 6")
	d.key(controls.Enter) // no key saves a mistake
	d.click("Keep editing")
	require.True(t, d.open)

	require.NoError(t, d.Finish())
	assert.Equal(t, 1, strings.Count(d.files("*.copy"), "frames = 5\n"))
	d.Close()
	d.step(controls.Snapshot{})
	d.click("Keep a copy")
	assert.False(t, d.open)
	require.NoError(t, d.Finish())
	assert.Equal(t, 2, strings.Count(d.files("*.copy"), "frames = 5\n"))
	assert.Equal(t, before, d.files("moves.toml"))
}

func TestTheDummyTakesTheUnsavedDamageOfGroundAirAndEntityMoves(t *testing.T) {
	d := newDesigner(t, format2(), "morrow")
	for _, move := range []string{"jab", "air_slam", "drone_shock"} {
		d.click(move)
		before := d.data().Hits[0].Damage
		d.drag("hit damage", paint.V(20, 0))
		d.key(controls.Enter)
		for range 90 {
			d.Update(controls.Snapshot{}, frameTime)
		}
		assert.Equal(t, before+4, d.trial.session.Stats().Sides[0].Best, move)
		d.click("Back (Esc)")
	}
}

func TestEveryMoveOfAFormat2FighterShowsItsBoxesWithinReach(t *testing.T) {
	d := newDesigner(t, format2(), "morrow")
	for range d.list.order {
		for range modeNames() {
			d.key("tab")
			move := d.Document.Move(d.Move)
			for _, box := range d.boxes(&move) {
				r := d.pointer.areas[slices.IndexFunc(d.pointer.areas, func(a area) bool { return a.name == box.Name })].rect
				assert.True(t, viewRect().contains(paint.V(r.x, r.y)) && viewRect().contains(paint.V(r.x+r.width, r.y+r.height)), "%s: %s", d.moveName, box.Name)
			}
		}
		d.key("arrowdown")
	}
	assert.Equal(t, d.list.order[len(d.list.order)-1], d.Move)
	assert.Empty(t, d.Document.Unsaved())
}
