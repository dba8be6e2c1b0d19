package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/gamepad"
	"github.com/backstep/backstep/tools/arena/internal/sim"
	"github.com/backstep/backstep/tools/arena/internal/view"
)

// window is the ebiten.Game.
type window struct {
	*client
	ctx      context.Context
	join     func() (*netplay.Group, error)
	view     *view.View
	controls [4]controls // by local player
	opened   bool
}

// controls are a person's devices, as last read.
type controls struct {
	gamepad.State
	unread uint32 // buttons pressed since the last frame, which on a fast display is several reads ago
}

func (c *client) playInWindow(ctx context.Context, join func() (*netplay.Group, error)) error {
	scene, err := view.New()
	if err != nil {
		return err
	}
	ebiten.SetWindowTitle("Arena")
	ebiten.SetWindowSize(view.Width, view.Height)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetCursorShape(ebiten.CursorShapeCrosshair)
	ebiten.SetTPS(ebiten.SyncWithFPS) // the group keeps the pace
	w := &window{client: c, ctx: ctx, join: join, view: scene}
	if err = ebiten.RunGame(w); err != nil && !w.opened {
		return fmt.Errorf("cannot open a window, so try --headless: %w", err)
	}
	if c.group != nil {
		c.group.Leave()
	}
	return err
}

func (w *window) Update() (err error) {
	w.opened = true
	if inpututil.IsKeyJustPressed(ebiten.KeyEscape) || w.ctx.Err() != nil {
		return ebiten.Termination
	}
	if w.group == nil {
		if w.group, err = w.join(); err != nil {
			return err
		}
	}
	start := w.readDevices()
	w.update(func(local int) rollback.Input {
		pad := w.controls[local].State
		pad.Buttons, w.controls[local].unread = pad.Buttons|w.controls[local].unread, 0
		return sim.Pad.Pack(pad)
	})
	w.game.Effects.Flush(w.view.Play, w.view.Withdraw)
	seats := w.group.Players()
	w.view.Update(&w.game.World, w.group.Frame(), seats[:min(w.Players, len(seats))])

	switch done := w.group.Done(); {
	case done && (w.group.Err() != nil || !w.game.Over() || w.Bot != nil): // no scores to show, or nobody to read them
		return cmp.Or(w.group.Err(), ebiten.Termination)
	case done && start:
		w.group.Leave()
		w.group, err = w.join()
	case start && w.group.Phase() == netplay.GroupPaused:
		w.group.Unpause()
	case start:
		w.group.Pause()
	}
	return err
}

// readDevices reports whether anyone has pressed Start, or a key for it. The last people get the gamepads, so that
// the first has only the keys and mouse if there is one gamepad too few.
func (w *window) readDevices() (start bool) {
	pads := ebiten.AppendGamepadIDs(nil)
	for local := range w.Players {
		var pad gamepad.State
		if i := local - min(max(w.Players-len(pads), 0), 1); i >= 0 && i < len(pads) {
			pad = w.readGamepad(local, pads[i])
			start = start || inpututil.IsStandardGamepadButtonJustPressed(pads[i], ebiten.StandardGamepadButtonCenterRight)
		}
		if local == 0 && pad == (gamepad.State{}) {
			pad = w.readKeysAndMouse()
		}
		w.controls[local] = controls{pad, w.controls[local].unread | pad.Buttons}
	}
	return start || inpututil.IsKeyJustPressed(ebiten.KeyP) || inpututil.IsKeyJustPressed(ebiten.KeyEnter)
}

func (w *window) readGamepad(local int, id ebiten.GamepadID) (pad gamepad.State) {
	axis := func(axis ebiten.StandardGamepadAxis) float64 { return ebiten.StandardGamepadAxisValue(id, axis) }
	pad.Left = gamepad.Stick(axis(ebiten.StandardGamepadAxisLeftStickHorizontal), axis(ebiten.StandardGamepadAxisLeftStickVertical), 0.15)
	// Only the direction aims. At full length it has the most precision, and changes less often.
	pad.Right = gamepad.Stick(axis(ebiten.StandardGamepadAxisRightStickHorizontal), axis(ebiten.StandardGamepadAxisRightStickVertical), 0.3).Unit()
	if ebiten.IsStandardGamepadButtonPressed(id, ebiten.StandardGamepadButtonFrontTopLeft) {
		pad.Buttons |= sim.Dash
	}
	if ebiten.IsStandardGamepadButtonPressed(id, ebiten.StandardGamepadButtonFrontTopRight) {
		pad.Buttons |= sim.Bomb
	}
	for offer, button := range []ebiten.StandardGamepadButton{ebiten.StandardGamepadButtonRightLeft, ebiten.StandardGamepadButtonRightTop, ebiten.StandardGamepadButtonRightRight} {
		if inpututil.IsStandardGamepadButtonJustPressed(id, button) {
			w.pick(local, offer)
		}
	}
	return pad
}

func (w *window) readKeysAndMouse() (pad gamepad.State) {
	pad.Left = keyStick(ebiten.KeyD, ebiten.KeyS, ebiten.KeyA, ebiten.KeyW)
	pad.Right = keyStick(ebiten.KeyRight, ebiten.KeyDown, ebiten.KeyLeft, ebiten.KeyUp)
	if seats := w.group.Players(); len(seats) > 0 && ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft) {
		pad.Right = w.view.Aim(w.game.Ships[seats[0]].Pos)
	}
	if ebiten.IsKeyPressed(ebiten.KeySpace) {
		pad.Buttons |= sim.Dash
	}
	if ebiten.IsKeyPressed(ebiten.KeyE) || ebiten.IsMouseButtonPressed(ebiten.MouseButtonRight) {
		pad.Buttons |= sim.Bomb
	}
	for offer, key := range []ebiten.Key{ebiten.Key1, ebiten.Key2, ebiten.Key3} {
		if inpututil.IsKeyJustPressed(key) {
			w.pick(0, offer)
		}
	}
	return pad
}

// keyStick takes the keys for right, down, left and up.
func keyStick(keys ...ebiten.Key) (stick fixed.Vec) {
	for i, direction := range []fixed.Vec{{X: fixed.One}, {Y: fixed.One}, {X: -fixed.One}, {Y: -fixed.One}} {
		if ebiten.IsKeyPressed(keys[i]) {
			stick = stick.Add(direction)
		}
	}
	return stick
}

func (w *window) Draw(screen *ebiten.Image) {
	if w.group == nil {
		return
	}
	banner, footer := w.group.Notice(), "P pauses and shows the controls  ·  Esc quits"
	if w.group.Done() {
		footer = "Enter or Start plays again  ·  Esc quits"
	} else if w.relay != nil {
		footer = fmt.Sprintf("Room %s at %s  ·  %d ms  ·  %s", w.group.Room().Code, w.address, w.relay.Stats().RoundTrip.Milliseconds(),
			cmp.Or(w.relay.Announcement(), footer))
	}
	if w.group.Phase() == netplay.GroupPlaying && banner != "" { // a banner would hide the fight
		banner, footer = "", banner
	}
	w.view.Draw(screen, banner, footer)
}

// Layout draws at the display's own resolution, so that the lines stay sharp.
func (*window) Layout(width, height int) (int, int) {
	scale := min(float64(width)/view.Width, float64(height)/view.Height) * ebiten.Monitor().DeviceScaleFactor()
	return max(int(scale*view.Width), 1), max(int(scale*view.Height), 1)
}
