package menu

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/settings"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/rollback"
)

// testPointer is a mouse or a finger in front of a game, whose picture is small and off the window's corner.
type testPointer struct {
	*testGame
	touch  bool
	canvas *paint.Canvas
}

func (c *testGame) pointerDevice(touch bool) testPointer {
	atlas, err := paint.NewAtlas()
	require.NoError(c.t, err)
	p := testPointer{c, touch, paint.NewCanvas(atlas)}
	p.send(p.event(controls.Move, 0, paint.Vec{}))
	return p
}

func (testPointer) space() paint.Space                { return paint.Scaled(paint.V(75, 10), 0.125, 0.125) }
func (p testPointer) inPixels(x, y float64) paint.Vec { return p.space().Turn(paint.V(x, y)) }

func (p testPointer) event(action controls.PointerAction, finger int, at paint.Vec) controls.PointerEvent {
	return controls.PointerEvent{Action: action, Touch: p.touch, Finger: finger, At: at}
}

func (p testPointer) send(events ...controls.PointerEvent) {
	p.running = p.Update(controls.Snapshot{Pointers: events}, rollback.DefaultPeriod)
	if p.between != nil {
		p.between()
	}
}

func (p testPointer) redraw() {
	p.canvas.Clear()
	p.canvas.Space = p.space()
	p.Draw(p.canvas)
}

func middle(t paint.Target) paint.Vec { return t.Min.Mix(t.Max, 0.5) }

func (p testPointer) lookFor(name string) (paint.Target, bool) {
	p.redraw()
	for _, target := range slices.Backward(p.pointer.targets) {
		if target.Name == name {
			return target, true
		}
	}
	return paint.Target{}, false
}

// target drags a list up and then down until it shows what is wanted.
func (p testPointer) target(name string) paint.Target {
	p.t.Helper()
	for try := range 12 {
		if target, found := p.lookFor(name); found {
			return target
		}
		rows, scrolls := p.lookFor("rows")
		if !scrolls {
			break
		}
		p.drag(middle(rows), p.inPixels(0, float64(try/4*2-1)*3*scene.FingerSize))
	}
	require.FailNow(p.t, "no such target", "%s on %s", name, p.top().name())
	return paint.Target{}
}

func (p testPointer) drag(from, by paint.Vec) {
	p.send(p.event(controls.Press, 0, from))
	p.send(p.event(controls.Move, 0, from.Add(by)), p.event(controls.Release, 0, from.Add(by)))
}

// tapAt is over within one frame, as a tap is on a slow phone.
func (p testPointer) tapAt(at paint.Vec) {
	p.send(p.event(controls.Press, 0, at), p.event(controls.Release, 0, at))
}

func (p testPointer) tap(names ...string) {
	p.t.Helper()
	for _, name := range names {
		p.wait(mashFrames)
		p.tapAt(middle(p.target(name)))
	}
}

// check holds a screen to the rules for pointers, unless it has been seen before.
func (p testPointer) check(screen string, seen map[string]bool) {
	p.t.Helper()
	p.await(screen)
	if seen[screen] {
		return
	}
	seen[screen] = true
	p.wait(mashFrames)
	p.redraw()
	wayBack := false
	for _, target := range p.pointer.targets {
		wayBack = wayBack || slices.Contains([]string{"Back", "Cancel", "Decline", "Quit", "Menu", "Title screen"}, target.Name)
		if size := target.Max.Sub(target.Min).Mul(1 / p.space().Scale()); p.touch && target.Press != nil {
			assert.GreaterOrEqual(p.t, min(size.X, size.Y), scene.FingerSize-0.01, "%s on %s is too small for a finger", target.Name, screen)
		}
	}
	assert.True(p.t, wayBack, "%s shows no way back", screen)
	if *pictures != "" {
		p.picture(map[bool]string{false: "mouse-", true: "touch-"}[p.touch] + screen)
	}
}

// pointerStep is targets to press, and the screen that they lead to.
type pointerStep struct {
	screen  string
	targets []string
}

func step(screen string, targets ...string) pointerStep { return pointerStep{screen, targets} }

func (p testPointer) walk(seen map[string]bool, steps ...pointerStep) {
	p.t.Helper()
	for _, step := range steps {
		p.tap(step.targets...)
		p.check(step.screen, seen)
	}
}

func withEachPointer(t *testing.T, test func(t *testing.T, touch bool)) {
	t.Run("mouse", func(t *testing.T) { test(t, false) })
	t.Run("touch", func(t *testing.T) { test(t, true) })
}

func TestAPointerAloneReachesEveryOfflineScreenAndLeavesIt(t *testing.T) {
	withEachPointer(t, func(t *testing.T, touch bool) {
		t.Parallel()
		p := testGameAt(t, profile.Dir(t.TempDir()), func(config *Config) { config.Roster = briefRoster(t) }).pointerDevice(touch)
		seen := map[string]bool{}
		p.walk(seen, step("title"), step("sides", "Versus"), step("sides", "Keyboard, left right", "Keyboard, left left"),
			step("fighter select", "Continue"), step("title", "Back", "Back"),
			step("stage select", "Fight a bot", "WREN", "WREN", "Choose"), step("fight", "Stage right", "Bot left", "Start"),
			step("pause", "Menu"), step("move list", "Move list", "Other fighter"), step("settings", "Back", "Settings", "Volume left"),
			step("controls", "Controls"), step("rebinding", "pause"), step("results", "Cancel", "Back", "Back", "Resume"))
		data := p.localMatch.duel.Data
		assert.Equal(t, []string{"wren", "rooftop", "Bot, easy"}, []string{data.Fighters[0].Name, data.Stage.Name, p.localMatch.labels.Names[1]})
		assert.Equal(t, settings.Default().Volume-volumeStep, p.settings.Volume)

		p.walk(seen, step("replays", "Title screen", "Replays"))
		replayRow := p.top().(*list).items(p.Game)[0].label
		p.walk(seen, step("deleting", replayRow, "Delete"), step("replays", "Back"))
		p.walk(seen, step("replay choice", replayRow), step("replay", "Watch"), step("replay menu", "Menu"), step("takeover", "Take over 1: WREN"),
			step("takeover menu", "Menu"), step("replays", "Back to the replay", "Leave"))
		p.walk(seen, step("stage select", "Back", "Training", "Choose", "Choose"),
			step("training", "Start"), step("training menu", "Freeze", "Menu"), step("dummy", "Dummy"), step("link", "Back", "Link"),
			step("screen & rules", "Back", "Screen and rules"))
		assert.True(t, p.screens[1].(*trainingScreen).frozen)
		p.walk(seen, step("quitting", "Back", "Title screen", "Quit"))
		p.tap("Quit")
		assert.False(t, p.running)
	})
}

func TestAPointerAloneReachesEveryOnlineScreenAndLeavesIt(t *testing.T) {
	withEachPointer(t, func(t *testing.T, touch bool) {
		onTestNetwork(t, func(t *testing.T, w *testNetwork) {
			bo := w.named("Bo")
			bo.enter("Enter a room", "go")
			ann := w.named("Ann", new(testLAN).install)
			p := ann.pointerDevice(touch)
			seen := map[string]bool{}
			p.walk(seen, step("online"), step("local network", "Local network"), step("writing room code", "Back", "Enter a room"))
			p.tap("g", "o", "x", "DELETE", "Done")
			p.at("connecting")
			p.target("Cancel")
			p.walk(seen, step("lobby"), step("writing chat", "Fighter right", "Chat"), step("leaving", "h", "i", "DONE", "Back"), step("lobby", "Stay"))
			bo.awaitChat("Ann", "hi")
			bo.choose("Ready")
			p.walk(seen, step("offer", "Ready"))
			bo.choose("Accept")
			p.walk(seen, step("online fight", "Accept"), step("match menu", "Menu"), step("forfeiting", "Forfeit"), step("online results", "Forfeit"))
			assert.Equal(t, "brick", ann.lobby.Match.Duel.Data.Fighters[1].Name)
			p.walk(seen, step("relays", "Leave", "Relay"), step("writing room code", "Back", "Watch a room"), step("lobby", "Done"))
			cy := w.named("Cy")
			cy.enter("Enter a room", "go")
			bo.choose("Lobby")
			fightFirst(bo, cy)
			p.walk(seen, step("watching"), step("title", "Menu", "Leave", "Back"))
		})
	})
}

func TestADragOrTheWheelScrollsAListAndChoosesNothing(t *testing.T) {
	c := newTestGame(t)
	finger := c.pointerDevice(true)
	finger.tap("Settings", "Controls")
	rows := c.top().(*list)
	finger.drag(middle(finger.target("left")), finger.inPixels(0, -2*scene.FingerSize))
	finger.redraw()
	c.at("controls")
	assert.Equal(t, 2, rows.first)
	finger.drag(middle(finger.target("left")), finger.inPixels(0, 30))
	c.at("controls")

	c.keys("escape escape")
	mouse := c.pointerDevice(false)
	c.push(&moveListScreen{match: c.match()})
	wheel := mouse.event(controls.Wheel, 0, middle(mouse.target("moves")))
	wheel.Notches = 0.75
	mouse.send(wheel, wheel, wheel)
	assert.Equal(t, 2, c.top().(*moveListScreen).view.First)
}

func TestAPressCountsOnlyOnTheScreenAndTheTargetWhereItBegan(t *testing.T) {
	c := newTestGame(t)
	p := c.pointerDevice(true)
	versus, settingsRow := middle(p.target("Versus")), middle(p.target("Settings"))
	p.send(p.event(controls.Press, 0, versus), p.event(controls.Release, 0, settingsRow))
	p.send(p.event(controls.Press, 0, versus), p.event(controls.Cancel, 0, versus))
	c.at("title")
	p.send(p.event(controls.Press, 0, versus))
	c.alert("Something")
	p.redraw()
	p.send(p.event(controls.Release, 0, versus))
	p.tapAt(versus)
	c.at("title")
	require.Len(t, c.alerts, 1, "what an alert covers cannot be pressed")
	p.tap("Continue")
	assert.Empty(t, c.alerts)
}

func TestTwoThumbsWorkTheStickAndTheButtonsAtOnce(t *testing.T) {
	c := newTestGame(t)
	c.keys("enter")
	c.fightOn()
	p := c.pointerDevice(true)
	p.redraw()
	stick := func(x, y float64) paint.Vec { return p.space().Place(controls.StickCentre().Add(paint.V(x, y))) }
	p.send(p.event(controls.Press, 7, stick(0, 90)))
	p.send(p.event(controls.Move, 7, stick(-200, 200))) // off the picture, as on a wide phone
	for _, button := range (&controls.TouchPad{Scheme: controls.DefaultScheme()}).Buttons() {
		p.tapAt(p.space().Place(button.At))
		c.wait(1)
	}
	p.send(p.event(controls.Cancel, 7, stick(0, 0)))
	c.wait(1)
	p.send(p.event(controls.Press, 8, stick(-90, 0)))
	p.tap("Menu")
	c.at("pause")
	assert.Equal(t, []fight.Input{
		fight.Down, fight.Left, fight.Light, fight.Medium, fight.Heavy, fight.Special, fight.Light | fight.Medium, fight.Heavy | fight.Special, fight.Left,
	}, c.presses()[0])
}

func TestAThumbThatStillMashesCannotChooseButASlowDisplayAddsNoWait(t *testing.T) {
	onTestNetwork(t, func(_ *testing.T, w *testNetwork) {
		ann, bo := w.inRoom()
		p := ann.pointerDevice(true)
		bo.choose("Ready")
		p.tap("Ready")
		ann.await("offer")
		p.tapAt(middle(p.target("Decline")))
		ann.at("offer")
		ann.UpdateUndrawn(time.Second, false)
		p.tapAt(middle(p.target("Decline")))
		ann.wait(1)
		ann.at("lobby")
	})
}
