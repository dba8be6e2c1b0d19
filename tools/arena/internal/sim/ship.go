package sim

import (
	"iter"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/collide"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/gamepad"
	"github.com/backstep/backstep/rollback/pool"
)

// Pad is the layout of an input. The left stick moves, and the right one aims and fires.
var Pad = gamepad.MustFormat(gamepad.Bits{Buttons: 2, Left: 4, Right: 7})

// The buttons.
const (
	Dash = 1 << iota
	Bomb
)

// A ship's limits.
const (
	FullCharge   = 120
	BombRadius   = 300 * px
	ReviveRadius = 70 * px
	ReviveFrames = 75
	shipRadius   = 7 * px // smaller than it is drawn, so that near misses are misses
	dashFrames   = 10
	shieldFrames = 100
)

// Ship is one seat's player. With no health it is down, until a friend revives it or the wave ends.
type Ship struct {
	Pos, Vel, Aim           fixed.Vec
	Name                    [32]byte
	Levels                  [Upgrades]int32
	Health, Score, Charge   int32
	Revival                 int32 // frames that a friend has spent beside it
	Reload, Dashing, NoDash int32 // these count down
	Shield                  int32 // frames for which it cannot be hurt
	Pick                    Upgrade
	Present, Picked         bool
}

// MaxHealth grows with the hull.
func (s *Ship) MaxHealth() int32 { return 4 + s.Levels[Hull] }

// Shot is a player's projectile.
type Shot struct {
	Pos, Vel                     fixed.Vec
	Seat, Life, Pierces, Bounces int32
	LastHit                      pool.Handle[Enemy]
}

// Gem is left by an enemy, and charges the bomb of whoever collects it.
type Gem struct {
	Pos  fixed.Vec
	Life int32
}

// flying yields the ships that are present and not down.
func (w *World) flying() iter.Seq2[int, *Ship] {
	return func(yield func(int, *Ship) bool) {
		for seat := range w.Ships {
			if ship := &w.Ships[seat]; ship.Health > 0 && !yield(seat, ship) {
				return
			}
		}
	}
}

// nearestShip returns the nearest that is flying, or nil.
func (w *World) nearestShip(pos fixed.Vec) (seat int, nearest *Ship) {
	var least fixed.Wide
	for i, ship := range w.flying() {
		if distance := pos.DistSquared(ship.Pos); nearest == nil || distance < least {
			seat, nearest, least = i, ship, distance
		}
	}
	return seat, nearest
}

// seatPlayers lets players drop in and out. A latecomer gets an upgrade for each wave that they missed.
func (g *Game) seatPlayers() {
	for _, join := range g.tick.Joins() {
		ship, outward := &g.Ships[join.Player], fixed.Polar(fixed.Ratio(3*int32(join.Player), Seats), px)
		*ship = Ship{Present: true, Pos: outward.Scale(60 * px), Aim: outward, Shield: 2 * shieldFrames}
		copy(ship.Name[:], join.Name)
		for range min(g.Wave, Waves) - 1 {
			ship.upgrade(Upgrade(g.Random.IntN(int(Upgrades))))
		}
		ship.Health = ship.MaxHealth()
		g.emit(Arrived, int(join.Player), ship.Pos)
	}
	for seat, input := range g.tick.Inputs {
		if input == rollback.Absent {
			g.Ships[seat].Present, g.Ships[seat].Health = false, 0
		}
	}
}

func (g *Game) moveShips() {
	for seat, input := range g.tick.Inputs {
		if ship := &g.Ships[seat]; ship.Health > 0 {
			pad := Pad.Unpack(input)
			g.fly(seat, ship, pad)
			g.fire(seat, ship, pad)
			g.touchEnemies(seat, ship)
		} else if ship.Present {
			g.awaitRevival(seat, ship)
		}
	}
}

func (g *Game) fly(seat int, ship *Ship, pad gamepad.State) {
	ship.Dashing, ship.NoDash, ship.Shield = max(ship.Dashing-1, 0), max(ship.NoDash-1, 0), max(ship.Shield-1, 0)
	if pad.Buttons&Dash != 0 && ship.NoDash == 0 && pad.Left != (fixed.Vec{}) {
		ship.Vel, ship.Dashing, ship.NoDash = pad.Left.WithLen(13*px), dashFrames, 90-14*ship.Levels[Engine]
		ship.Shield = max(ship.Shield, 2*dashFrames)
		g.emit(Dashed, seat, ship.Pos)
	}
	if ship.Dashing == 0 {
		speed := fixed.Ratio(36+4*ship.Levels[Engine], 10)
		ship.Vel = ship.Vel.Lerp(pad.Left.Scale(speed), px/4)
	}
	ship.Pos = confine(ship.Pos.Add(ship.Vel), 2*shipRadius)
}

func (g *Game) fire(seat int, ship *Ship, pad gamepad.State) {
	if pad.Buttons&Bomb != 0 && ship.Charge == FullCharge {
		g.bomb(seat, ship)
	}
	if ship.Reload > 0 {
		ship.Reload -= 12 + 5*ship.Levels[Rapid]
	}
	if pad.Right == (fixed.Vec{}) {
		return
	}
	ship.Aim = pad.Right.Unit()
	if ship.Reload > 0 {
		return
	}
	extra := ship.Levels[Spread]
	ship.Reload += 90 + 22*extra
	for i := range extra + 1 {
		vel := ship.Aim.Rotate(fixed.Ratio(2*i-extra, 130)).Scale(13 * px)
		g.Shots.Add(Shot{Pos: ship.Pos, Vel: vel, Seat: int32(seat), Life: 48 + 16*ship.Levels[Bounce], Pierces: ship.Levels[Pierce], Bounces: ship.Levels[Bounce]})
	}
}

func (g *Game) bomb(seat int, ship *Ship) {
	ship.Charge, ship.Shield = 0, max(ship.Shield, shieldFrames/2)
	for handle := range g.grid.Overlapping(collide.Circle(ship.Pos, BombRadius)) {
		g.damage(handle, 80, seat)
	}
	for handle, bullet := range g.Bullets.All() {
		if bullet.Pos.Within(ship.Pos, BombRadius) {
			g.Bullets.Remove(handle)
		}
	}
	g.emit(Bombed, seat, ship.Pos)
}

// touchEnemies hurts the ship, unless it is dashing, which hurts the enemies.
func (g *Game) touchEnemies(seat int, ship *Ship) {
	if ship.Dashing > 0 {
		for handle := range g.grid.Overlapping(collide.Circle(ship.Pos, 3*shipRadius)) {
			g.damage(handle, 8, seat)
		}
		return
	}
	for handle := range g.grid.Overlapping(collide.Circle(ship.Pos, shipRadius)) {
		if _, alive := g.Enemies.Get(handle); alive {
			g.hurt(seat, ship)
		}
	}
}

// hurt also clears the small enemies around the ship, so that one mistake does not lead to the next.
func (g *Game) hurt(seat int, ship *Ship) {
	if ship.Shield > 0 {
		return
	}
	ship.Health, ship.Shield = ship.Health-1, shieldFrames
	for handle := range g.grid.Overlapping(collide.Circle(ship.Pos, 90*px)) {
		g.damage(handle, 10, seat)
	}
	g.emit(Hurt, seat, ship.Pos)
}

func (g *Game) awaitRevival(seat int, ship *Ship) {
	ship.Vel = fixed.Vec{}
	if _, friend := g.nearestShip(ship.Pos); friend == nil || !friend.Pos.Within(ship.Pos, ReviveRadius) {
		ship.Revival = max(ship.Revival-1, 0)
	} else if ship.Revival++; ship.Revival == ReviveFrames {
		ship.Health, ship.Shield, ship.Revival = 2, shieldFrames, 0
		friend.Score += 500
		g.emit(Arrived, seat, ship.Pos)
	}
}

func (g *Game) moveShots() {
	for handle, shot := range g.Shots.All() {
		ahead := shot.Pos.Add(shot.Vel)
		shot.Pos, shot.Life = confine(ahead, 0), shot.Life-1
		if shot.Pos != ahead {
			normal := shot.Pos.Sub(ahead).Unit()
			shot.Vel, shot.Bounces = shot.Vel.Sub(normal.Scale(2*shot.Vel.Dot(normal).Num())), shot.Bounces-1
		}
		for enemy := range g.grid.Overlapping(collide.Circle(shot.Pos, 5*px)) {
			if enemy != shot.LastHit && g.damage(enemy, 4+2*g.Ships[shot.Seat].Levels[Power], int(shot.Seat)) {
				shot.LastHit, shot.Pierces = enemy, shot.Pierces-1
				break
			}
		}
		if min(shot.Life, shot.Pierces, shot.Bounces) < 0 {
			g.Shots.Remove(handle)
		}
	}
}

func (g *Game) moveGems() {
	for handle, gem := range g.Gems.All() {
		if gem.Life--; gem.Life == 0 {
			g.Gems.Remove(handle)
			continue
		}
		_, ship := g.nearestShip(gem.Pos)
		if ship == nil || g.Phase == Fighting && !gem.Pos.Within(ship.Pos, fixed.FromInt(90+50*int(ship.Levels[Magnet]))) {
			continue
		}
		if gem.Pos = gem.Pos.MoveToward(ship.Pos, 9*px); gem.Pos == ship.Pos {
			ship.Score, ship.Charge = ship.Score+25, min(ship.Charge+2+ship.Levels[Magnet], FullCharge)
			g.Gems.Remove(handle)
		}
	}
}
