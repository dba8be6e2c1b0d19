// Package view draws the arena. It only reads the world, so the picture is right after any rollback. What it keeps
// for itself, such as sparks, has no bearing on the game, and may use floats.
package view

import (
	"bytes"
	"image/color"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"golang.org/x/image/font/gofont/gobold"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/tools/arena/internal/sim"
)

// The picture has this size, and is scaled to the screen. origin is the field's middle in it.
const (
	Width             = 1280
	Height            = 720
	origin      point = 640 + 378i
	burstFrames       = 40
)

// The players have the cool and pale colours, and the enemies the hot ones.
var (
	white       = color.RGBA{255, 255, 255, 255}
	blue        = color.RGBA{70, 90, 255, 255}
	green       = color.RGBA{90, 255, 130, 255}
	seatColors  = [sim.Seats]color.RGBA{{60, 220, 255, 255}, {170, 255, 70, 255}, {255, 240, 150, 255}, {130, 150, 255, 255}, {60, 255, 190, 255}, {235, 235, 255, 255}, {255, 190, 230, 255}, {40, 150, 255, 255}}
	enemyColors = [sim.EnemyKinds]color.RGBA{{255, 50, 150, 255}, {255, 150, 30, 255}, {255, 70, 50, 255}, {190, 80, 255, 255}, {255, 200, 40, 255}, {255, 60, 70, 255}}
)

type burst struct {
	sim.Effect
	began rollback.Frame
}

// View draws a world.
type View struct {
	sprites
	world  *sim.World
	font   *text.GoTextFaceSource
	frame  rollback.Frame
	ours   []rollback.Player
	ships  [sim.Seats]point // where each is drawn
	bursts []burst

	screen *ebiten.Image
	camera ebiten.GeoM // from the field to the screen
}

// New returns a view. Call Update before Draw.
func New() (*View, error) {
	font, err := text.NewGoTextFaceSource(bytes.NewReader(gobold.TTF))
	return &View{sprites: newSprites(), font: font}, err
}

// Play shows an effect from the frame on which it happened, which after a rollback is some way in.
func (v *View) Play(frame rollback.Frame, effect sim.Effect) {
	v.bursts = append(v.bursts, burst{effect, frame})
}

// Withdraw removes an effect that a rollback undid.
func (v *View) Withdraw(frame rollback.Frame, effect sim.Effect) {
	v.bursts = slices.DeleteFunc(v.bursts, func(b burst) bool { return b == burst{effect, frame} })
}

// Update follows the world to its present frame. Our own ships are drawn just where they are. The others are
// predicted, and jump when a prediction was wrong, so each is drawn moving on and closing a part of the gap.
func (v *View) Update(world *sim.World, frame rollback.Frame, ours []rollback.Player) {
	elapsed := float64(frame - v.frame)
	v.world, v.frame, v.ours = world, frame, ours
	for seat := range v.ships {
		ship := &v.world.Ships[seat]
		gap := v.ships[seat] + toPoint(ship.Vel)*complex(elapsed, 0) - toPoint(ship.Pos)
		if slices.Contains(ours, rollback.Player(seat)) || elapsed < 0 || cmplx.Abs(gap) > 200 {
			gap = 0
		}
		v.ships[seat] = toPoint(ship.Pos) + gap*complex(math.Pow(0.85, max(elapsed, 0)), 0)
	}
	v.bursts = slices.DeleteFunc(v.bursts, func(b burst) bool { return frame < b.began || frame-b.began >= burstFrames })
}

// Draw draws the world. The banner, if any, is shown in its middle, and the footer below it.
func (v *View) Draw(screen *ebiten.Image, banner, footer string) {
	v.screen = screen
	screen.Fill(color.RGBA{4, 4, 14, 255})
	v.aimCamera(v.shake())
	v.put(v.floor, 0, 1, 1, blue, 1)
	for _, corner := range []fixed.Vec{{X: 1, Y: 1}, {X: -1, Y: 1}, {X: 1, Y: -1}, {X: -1, Y: -1}} {
		pillar := sim.NearestPillar(corner)
		v.put(v.ring, toPoint(pillar.Center), 1, pillar.Radius.Float(), blue, 1.5)
		v.put(v.dot, toPoint(pillar.Center), 1, pillar.Radius.Float()*0.8, blue, 0.2)
	}
	for _, b := range v.bursts {
		v.drawBurst(b)
	}
	for _, gem := range v.world.Gems.All() {
		v.put(v.gem, toPoint(gem.Pos), cmplx.Rect(1, float64(gem.Life)/9), 3, green, min(float64(gem.Life)/80, 0.7))
	}
	for _, enemy := range v.world.Enemies.All() {
		v.drawEnemy(enemy)
	}
	v.drawProjectiles()
	for seat := range v.ships {
		v.drawShip(seat)
	}
	v.aimCamera(0)
	v.drawHUD(banner, footer)
}

// Aim is a stick that is pushed from a place on the field toward the mouse.
func (v *View) Aim(from fixed.Vec) fixed.Vec {
	toField := v.camera
	toField.Invert()
	x, y := ebiten.CursorPositionF()
	x, y = toField.Apply(x, y)
	return fixed.Vec{X: fixed.FromInt(int(x)), Y: fixed.FromInt(int(y))}.Sub(from).Unit()
}

func (v *View) aimCamera(offset point) {
	scale := float64(v.screen.Bounds().Dx()) / Width
	v.camera.Reset()
	v.camera.Translate(real(origin+offset), imag(origin+offset))
	v.camera.Scale(scale, scale)
}

// put draws a sprite with that radius. It is turned toward facing, and stretched by facing's length.
func (v *View) put(s sprite, at, facing point, radius float64, tint color.RGBA, brightness float64) {
	options := ebiten.DrawImageOptions{Blend: ebiten.BlendLighter, Filter: ebiten.FilterLinear, DisableMipmaps: true}
	stretch, angle := cmplx.Polar(facing)
	options.GeoM.Translate(-float64(s.Bounds().Dx())/2, -float64(s.Bounds().Dy())/2)
	options.GeoM.Scale(stretch*radius/s.radius, radius/s.radius)
	options.GeoM.Rotate(angle)
	options.GeoM.Translate(real(at), imag(at))
	options.GeoM.Concat(v.camera)
	options.ColorScale.ScaleWithColor(tint)
	options.ColorScale.Scale(float32(brightness), float32(brightness), float32(brightness), 0)
	v.screen.DrawImage(s.Image, &options)
}

func (v *View) shake() (offset point) {
	for _, b := range v.bursts {
		ours := (b.Kind == sim.Hurt || b.Kind == sim.Bombed) && slices.Contains(v.ours, rollback.Player(b.Of))
		if age := float64(v.frame - b.began); ours || b.Kind == sim.Killed && b.Of == int(sim.Boss) {
			offset += cmplx.Rect(9*math.Exp(-age/6), 2.4*age)
		}
	}
	return offset
}

// drawBurst works each spark's place out from the burst's age, so that there are no particles to keep.
func (v *View) drawBurst(b burst) {
	at, tint, reach, sparks := toPoint(b.Pos), seatColors[b.Of%sim.Seats], 0.0, 0
	switch b.Kind {
	case sim.Killed:
		radius := sim.Breeds[b.Of].Radius.Float()
		tint, reach, sparks = enemyColors[b.Of], 7*radius, int(radius*radius/9)
	case sim.Hurt:
		tint, reach, sparks = white, 110, 40
	case sim.Bombed:
		reach, sparks = sim.BombRadius.Float(), 160
	case sim.Arrived, sim.Dashed:
		reach, sparks = 50, 14
	}
	left := 1 - float64(v.frame-b.began)/burstFrames
	spread := reach * (1 - left*left*left)
	v.put(v.glow, at, 1, 1.3*reach, tint, 0.5*math.Pow(left, 4))
	if reach > 100 {
		v.put(v.ring, at, 1, spread, tint, left*left)
	}
	random := rand.New(rand.NewPCG(uint64(b.Pos.X), uint64(b.Pos.Y)))
	for range sparks {
		direction := cmplx.Rect(1, 2*math.Pi*random.Float64())
		v.put(v.dot, at+direction*complex(spread*(0.3+0.7*random.Float64()), 0), direction*complex(1+6*left*left, 0), 1.1, tint, 1.6*left)
	}
}

func (v *View) drawEnemy(enemy *sim.Enemy) {
	at, tint, radius := toPoint(enemy.Pos), enemyColors[enemy.Kind], sim.Breeds[enemy.Kind].Radius.Float()
	facing := cmplx.Rect(1, float64(enemy.Age)/(2*radius))
	if enemy.Kind <= sim.Gunner && enemy.Age >= 0 {
		facing = cmplx.Rect(1, cmplx.Phase(toPoint(enemy.Vel)))
	}
	if wait := -float64(enemy.Age) / sim.WarnFrames; wait > 0 {
		v.put(v.enemies[enemy.Kind], at, facing, radius*(1-0.7*min(wait, 1)), tint, 0.45*max(1-wait, 0))
		return
	}
	if enemy.Flash > 0 {
		v.put(v.enemies[enemy.Kind], at, facing, radius, white, 0.6)
	}
	v.put(v.enemies[enemy.Kind], at, facing, radius, tint, 1.25)
	if enemy.Kind >= sim.Splitter { // the core shrinks with the enemy's health
		v.put(v.enemies[enemy.Kind], at, cmplx.Conj(facing), radius*(0.15+0.5*float64(enemy.Health)/float64(enemy.MaxHealth)), tint, 1.6)
		v.put(v.glow, at, 1, 3*radius, tint, 0.4)
	}
}

func (v *View) drawProjectiles() {
	for _, shot := range v.world.Shots.All() {
		power := float64(v.world.Ships[shot.Seat].Levels[sim.Power])
		v.put(v.dot, toPoint(shot.Pos), toPoint(shot.Vel)/3, 1.7+0.3*power, seatColors[shot.Seat], 0.9)
	}
	for _, bullet := range v.world.Bullets.All() {
		v.put(v.dot, toPoint(bullet.Pos), 1, 5.5, enemyColors[bullet.From], 1)
		v.put(v.dot, toPoint(bullet.Pos), 1, 2.6, white, 1)
		if bullet.Homing > 0 {
			v.put(v.ring, toPoint(bullet.Pos), 1, 11, white, 2)
		}
	}
}

func (v *View) drawShip(seat int) {
	ship, at, tint := &v.world.Ships[seat], v.ships[seat], seatColors[seat]
	if !ship.Present {
		return
	}
	pulse := 0.75 + 0.25*math.Sin(float64(v.frame)/4)
	if ship.Health == 0 {
		v.put(v.ship, at, toPoint(ship.Aim), 14, tint, 0.5*pulse)
		v.put(v.ring, at, 1, sim.ReviveRadius.Float(), tint, 0.5*pulse)
		v.put(v.ring, at, 1, sim.ReviveRadius.Float()*float64(ship.Revival)/sim.ReviveFrames, tint, 1)
		return
	}
	v.put(v.glow, at, 1, 130, tint, 0.22)
	v.put(v.glow, at-3*toPoint(ship.Vel), 2*toPoint(ship.Vel)/3, 11, tint, 1.4*pulse)
	v.put(v.ship, at, toPoint(ship.Aim), 14, tint, 1.3)
	v.put(v.ship, at, toPoint(ship.Aim), 14, white, 0.35)
	v.put(v.ring, at, 1, 24, tint, min(float64(ship.Shield)/20, 2)*pulse)
	for i := 0.0; i < 5 && slices.Contains(v.ours, rollback.Player(seat)); i++ { // a sight, which also tells our ships from the rest
		v.put(v.dot, at+toPoint(ship.Aim)*complex(34+14*i, 0), 1, 1.8, white, 1-i/6)
	}
	if ship.NoDash == 0 {
		v.put(v.dot, at, 1, 3, white, 1)
	}
	if ship.Charge == sim.FullCharge {
		v.put(v.dot, at+cmplx.Rect(24, float64(v.frame)/7), 1, 3, green, 1.5)
	}
}
