// Package sumo is the example's simulation: pucks shove each other off a melting ice floe.
package sumo

import (
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
)

// The bits of an input.
const (
	Left rollback.Input = 1 << iota
	Right
	Up
	Down
	Dash
)

// Lengths are in pixels from the floe's middle, and times in frames.
const (
	PuckRadius           = 16 * fixed.One
	pauseFrames          = 90
	dashFrames           = 50
	winPoints, maxRounds = 3, 9
)

// World is the whole state. It is flat, so the library can save it.
type World struct {
	Pucks              [rollback.MaxPlayers]Puck
	Floe               fixed.Num // its radius
	Round, Clock, Over int32     // Over counts the frames since the round was decided
	Random             fixed.Rand
}

// Puck is one player.
type Puck struct {
	X, Y, VX, VY     fixed.Num
	Points, Recharge int32
	Afloat           bool
}

// Splash is an effect: a puck's bump, or its fall.
type Splash struct {
	Player int
	Fell   bool
}

// Step simulates one frame.
func (w *World) Step(tick *rollback.Tick, splashes *rollback.Effects[Splash]) {
	w.Clock++
	if w.Clock == 1 {
		w.startRound(len(tick.Inputs))
	}
	afloat, last := 0, rollback.NoPlayer
	for i, input := range tick.Inputs {
		p := &w.Pucks[i]
		if p.Afloat && w.Clock > pauseFrames && w.Over == 0 {
			p.slide(input)
			for j := range i {
				if w.Pucks[j].Afloat && p.bump(&w.Pucks[j]) {
					splashes.Emit(tick, Splash{Player: i})
				}
			}
		}
		if p.Afloat && (input == rollback.Absent || fixed.Hypot(p.X, p.Y) > w.Floe) {
			p.Afloat = false
			splashes.Emit(tick, Splash{Player: i, Fell: true})
		} else if p.Afloat {
			afloat, last = afloat+1, rollback.Player(i)
		}
	}
	if afloat > 1 {
		w.Floe -= fixed.One / 8
		return
	}
	w.Over++
	if w.Over == 1 && afloat == 1 {
		w.Pucks[last].Points++
	} else if w.Over == pauseFrames {
		w.Clock, w.Over = 0, 0
		if afloat == 1 && w.Pucks[last].Points == winPoints {
			tick.End(last)
		} else if w.Round == maxRounds {
			tick.End(rollback.NoPlayer)
		}
	}
}

func (w *World) startRound(players int) {
	w.Round, w.Floe = w.Round+1, 210*fixed.One
	turn := w.Random.Num()
	for i := range players {
		turn += fixed.Ratio(1, int32(players))
		w.Pucks[i] = Puck{X: 120 * fixed.Cos(turn), Y: 120 * fixed.Sin(turn), Points: w.Pucks[i].Points, Afloat: true}
	}
}

func (p *Puck) slide(input rollback.Input) {
	x, y := fixed.FromInt(int(input&Right/Right)-int(input&Left)), fixed.FromInt(int(input&Down/Down)-int(input&Up/Up))
	length, push := fixed.Hypot(x, y), fixed.One/6
	p.Recharge = max(p.Recharge-1, 0)
	if input&Dash != 0 && p.Recharge == 0 && length > 0 {
		push, p.Recharge = 5*fixed.One, dashFrames
	}
	p.VX += x.Div(length).Mul(push) - p.VX/24
	p.VY += y.Div(length).Mul(push) - p.VY/24
	p.X, p.Y = p.X+p.VX, p.Y+p.VY
}

// bump trades the speeds at which two touching pucks close, and adds a kick.
func (p *Puck) bump(q *Puck) bool {
	distance := fixed.Hypot(q.X-p.X, q.Y-p.Y)
	x, y := (q.X - p.X).Div(distance), (q.Y - p.Y).Div(distance)
	closing := (p.VX - q.VX).Mul(x) + (p.VY - q.VY).Mul(y)
	if distance > 2*PuckRadius || closing <= 0 {
		return false
	}
	x, y = x.Mul(closing+fixed.One), y.Mul(closing+fixed.One)
	p.VX, p.VY, q.VX, q.VY = p.VX-x, p.VY-y, q.VX+x, q.VY+y
	return true
}

// Bot charges at the nearest rival, unless it is about to slide off.
func (w *World) Bot(player rollback.Player) (input rollback.Input) {
	p, nearest := w.Pucks[player], fixed.Max
	x, y := -p.X, -p.Y
	safe := fixed.Hypot(p.X+12*p.VX, p.Y+12*p.VY) < w.Floe-2*PuckRadius
	for i, q := range w.Pucks {
		if distance := fixed.Hypot(q.X-p.X, q.Y-p.Y); safe && i != int(player) && q.Afloat && distance < nearest {
			x, y, nearest = q.X-p.X, q.Y-p.Y, distance
		}
	}
	eager := nearest < 5*PuckRadius && (w.Clock/8+int32(player))%5 == 0
	for bit, held := range [...]bool{-x > y.Abs()/2, x > y.Abs()/2, -y > x.Abs()/2, y > x.Abs()/2, eager} {
		if held {
			input |= 1 << bit
		}
	}
	return input
}
