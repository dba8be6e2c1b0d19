package main

import (
	"context"
	"fmt"
	"image/color"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/ebitenutil"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/tools/example/internal/sumo"
)

const width, height, splashFrames = 640, 480, 15

// updater brings a match up to now, reading the pad for each new frame.
type updater func(pad func() rollback.Input) (frame rollback.Frame, done bool)

type window struct {
	*game
	ctx     context.Context
	you     rollback.Player
	update  updater
	pending rollback.Input // every key seen since the last read, so that no tap is lost
	frame   rollback.Frame
	showing map[sumo.Splash]rollback.Frame // with the frame on which each began
}

// show opens a window on the game, and calls update before each draw.
func (g *game) show(ctx context.Context, you rollback.Player, update updater) error {
	ebiten.SetWindowTitle("Sumo")
	ebiten.SetTPS(ebiten.SyncWithFPS) // the library keeps the pace
	return ebiten.RunGame(&window{game: g, ctx: ctx, you: you, update: update, showing: map[sumo.Splash]rollback.Frame{}})
}

func (w *window) Update() error {
	held := rollback.Input(0)
	for bit, key := range []ebiten.Key{ebiten.KeyLeft, ebiten.KeyRight, ebiten.KeyUp, ebiten.KeyDown, ebiten.KeySpace} {
		if ebiten.IsKeyPressed(key) {
			held |= 1 << bit
		}
	}
	w.pending |= held
	frame, done := w.update(func() (input rollback.Input) { input, w.pending = w.pending|held, 0; return input })
	w.frame = frame
	w.splashes.Flush(func(frame rollback.Frame, splash sumo.Splash) { w.showing[splash] = frame },
		func(_ rollback.Frame, splash sumo.Splash) { delete(w.showing, splash) })
	if done || w.ctx.Err() != nil {
		return ebiten.Termination
	}
	return nil
}

func (w *window) Draw(screen *ebiten.Image) {
	disc := func(x, y, radius fixed.Num, paint color.NRGBA) {
		vector.FillCircle(screen, width/2+float32(x.Float()), height/2+float32(y.Float()), float32(radius.Float()), paint, true)
	}
	screen.Fill(color.NRGBA{14, 42, 74, 255})
	disc(0, 0, w.world.Floe, color.NRGBA{222, 240, 248, 255})
	paints := [...]color.NRGBA{{226, 68, 60, 255}, {52, 120, 230, 255}, {240, 170, 30, 255}, {60, 170, 100, 255}}
	for splash, began := range w.showing {
		age, p, paint := w.frame-began, w.world.Pucks[splash.Player], paints[splash.Player]
		if age < splashFrames {
			paint.A = uint8(10 * (splashFrames - age))
			disc(p.X, p.Y, sumo.PuckRadius+fixed.FromInt(2*int(age)), paint)
		}
	}
	for i, p := range w.world.Pucks {
		for point := range int(p.Points) {
			disc(fixed.FromInt(16*point-304), fixed.FromInt(18*i-200), 6*fixed.One, paints[i])
		}
		if p.Afloat {
			disc(p.X, p.Y, sumo.PuckRadius, paints[i])
		}
		if p.Afloat && i == int(w.you) { // the dot grows as the dash recharges
			disc(p.X, p.Y, 8*fixed.One-fixed.Ratio(p.Recharge, 8), color.NRGBA{255, 255, 255, 255})
		}
	}
	ebitenutil.DebugPrintAt(screen, fmt.Sprintf("Round %d. Three points win. Arrows slide, Space dashes.", w.world.Round), 8, 6)
}

func (*window) Layout(int, int) (int, int) { return width, height }
