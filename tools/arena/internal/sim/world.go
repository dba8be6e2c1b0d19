// Package sim is the arena's simulation. It has no floats, clock or network, so it gives the same state on
// every machine. Lengths are in pixels from the middle of the field, angles in turns, and times in frames.
package sim

import (
	"fmt"
	"hash/crc32"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/collide"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/pool"
	"github.com/backstep/backstep/rollback/replay"
)

// Name and Rules tell a relay and a replay which game this is. Raise Rules whenever the step changes.
const (
	Name  = "arena"
	Rules = 1
	Seats = 8
)

// Endless is the setup of a run that only its limit of frames ends: a lost wave always starts again, and the last repeats.
const Endless = "endless"

const px = fixed.One

// The field reaches this far from its middle.
const (
	HalfWidth  = 624 * px
	HalfHeight = 316 * px
)

// World is the whole state. It has no pointers, so the library can save and restore it.
type World struct {
	Ships   [Seats]Ship
	Enemies pool.Pool[Enemy, [512]pool.Slot[Enemy]]
	Shots   pool.Pool[Shot, [512]pool.Slot[Shot]]     // the players'
	Bullets pool.Pool[Bullet, [512]pool.Slot[Bullet]] // the enemies'
	Gems    pool.Pool[Gem, [256]pool.Slot[Gem]]
	Random  fixed.Rand
	Phase   Phase
	Clock   int32 // frames since the phase began
	Wave    int32 // the one being fought, or the next; from 1
	Squads  int32 // how many of the wave's have come
	Retries int32 // how many more times a lost wave starts again
	Offers  [3]Upgrade
	Endless bool
}

// EffectKind says what happened.
type EffectKind int

// The kinds of effect. For Killed, Effect.Of is an EnemyKind, and otherwise a seat.
const (
	Killed EffectKind = iota
	Dashed
	Hurt
	Bombed
	Arrived
)

// Effect is something to see that has no bearing on the state.
type Effect struct {
	Kind EffectKind
	Of   int
	Pos  fixed.Vec
}

// Game is a World as the library sees it, and the working memory of its step, which no rollback restores.
type Game struct {
	World
	Flat    rollback.Game
	Effects rollback.Effects[Effect]

	tick *rollback.Tick
	grid *collide.Grid[pool.Handle[Enemy]]
}

// New returns a run in its first state. Players, spectators, the referee and replays all start here.
func New(header replay.Header) (*Game, error) {
	if header.Game != Name || header.Rules != Rules || !header.Group || len(header.Players) > Seats {
		return nil, fmt.Errorf("this is a match of %q, rules %d; arena plays rules %d, in groups of up to %d", header.Game, header.Rules, Rules, Seats)
	}
	seed := uint64(crc32.ChecksumIEEE([]byte(header.MatchID)))
	g := &Game{grid: collide.NewGrid[pool.Handle[Enemy]](32*px, 512)}
	g.World = World{Random: fixed.NewRand(seed), Wave: 1, Retries: 2, Endless: string(header.Setup) == Endless}
	// A rollback often moves an explosion a little. It should not then be played again.
	g.Effects.Same = func(a, b Effect) bool { return a.Kind == b.Kind && a.Of == b.Of && a.Pos.Within(b.Pos, 60*px) }
	var err error
	g.Flat, err = rollback.Flat(&g.World, g.step)
	return g, err
}

func (g *Game) step(_ *World, tick *rollback.Tick) {
	g.tick = tick
	g.seatPlayers()
	g.takePicks()
	g.indexEnemies()
	g.moveShips()
	g.moveShots()
	g.moveEnemies()
	g.moveBullets()
	g.moveGems()
	g.advanceWave()
	g.setStandings()
}

func (g *Game) emit(kind EffectKind, of int, pos fixed.Vec) {
	g.Effects.Emit(g.tick, Effect{kind, of, pos})
}

// setStandings runs on every frame, since a run also ends at its limit of frames, or when all have left.
func (g *Game) setStandings() {
	for seat := range g.Ships {
		standing := rollback.Standing{Score: int64(g.Ships[seat].Score)}
		if g.Wave > Waves && g.Ships[seat].Present {
			standing.Place = 1
		}
		g.tick.SetStanding(rollback.Player(seat), standing)
	}
}

// NearestPillar returns the pillar in the same quarter of the field, which is the only one within reach.
func NearestPillar(pos fixed.Vec) collide.Shape {
	center := fixed.Vec{X: 310 * px, Y: 140 * px}
	if pos.X < 0 {
		center.X = -center.X
	}
	if pos.Y < 0 {
		center.Y = -center.Y
	}
	return collide.Circle(center, 34*px)
}

// confine returns the nearest place for a circle that is inside the field and outside the pillars.
func confine(pos fixed.Vec, radius fixed.Num) fixed.Vec {
	pos.X = min(max(pos.X, radius-HalfWidth), HalfWidth-radius)
	pos.Y = min(max(pos.Y, radius-HalfHeight), HalfHeight-radius)
	return pos.Add(collide.Circle(pos, radius).PushOut(NearestPillar(pos)))
}
