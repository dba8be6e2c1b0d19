package sim

import (
	"github.com/backstep/backstep/rollback/collide"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/pool"
)

// EnemyKind says how an enemy behaves.
type EnemyKind int32

// The kinds of enemy, in the order in which the waves bring them.
const (
	Drone    EnemyKind = iota // chases, in swarms
	Charger                   // stops to take aim, then rushes
	Gunner                    // keeps its distance and shoots
	Splitter                  // bursts into drones
	Spinner                   // fires rings
	Boss                      // fires spirals, fans and homing bullets
	EnemyKinds
)

// Breeds describes each kind of enemy. Squad is how many come together against one player.
var Breeds = [EnemyKinds]struct {
	Radius, Speed        fixed.Num
	Health, Score, Squad int32
}{
	Drone:    {9 * px, 17 * px / 10, 3, 10, 14},
	Charger:  {11 * px, 12 * px / 10, 7, 30, 4},
	Gunner:   {13 * px, px, 12, 50, 3},
	Splitter: {22 * px, 8 * px / 10, 36, 80, 2},
	Spinner:  {18 * px, px / 2, 44, 120, 1},
	Boss:     {52 * px, 6 * px / 10, 36, 5000, 1},
}

const (
	// WarnFrames is how long an enemy is shown before it arrives.
	WarnFrames = 56
	// thinkFrames is how often an enemy steers. Steering is the costliest part of the step, so they take turns.
	thinkFrames = 8
)

// Enemy has only fields of four bytes. With no padding between them, a pool is saved in one copy.
type Enemy struct {
	Pos, Vel          fixed.Vec
	Kind              EnemyKind
	Health, MaxHealth int32
	Age               int32 // negative until it arrives
	Flash             int32 // counts down from a hit
}

// Bullet is an enemy's projectile.
type Bullet struct {
	Pos, Vel fixed.Vec
	From     EnemyKind
	Homing   int32 // frames for which it still steers
}

func (g *Game) spawn(kind EnemyKind, pos fixed.Vec, age int32) {
	wave := min(g.Wave, Waves)
	health := Breeds[kind].Health * (20 + wave*(2+g.Players()/2)) / 20
	if kind == Boss {
		health = Breeds[Boss].Health * wave * wave * g.Players() * (12 + g.Players()) / 18
	}
	g.Enemies.Add(Enemy{Kind: kind, Pos: confine(pos, Breeds[kind].Radius), Health: health, MaxHealth: health, Age: age})
}

// indexEnemies fills the grid afresh in each step, because a rollback does not restore it.
func (g *Game) indexEnemies() {
	g.grid.Clear()
	for handle, enemy := range g.Enemies.All() {
		if enemy.Age >= 0 {
			g.grid.Add(handle, collide.Circle(enemy.Pos, Breeds[enemy.Kind].Radius))
		}
	}
}

// damage reports false for an enemy that is in the grid, but was killed earlier in this step.
func (g *Game) damage(handle pool.Handle[Enemy], amount int32, seat int) bool {
	enemy, alive := g.Enemies.Get(handle)
	if !alive {
		return false
	}
	enemy.Health, enemy.Flash = enemy.Health-amount, 3
	if enemy.Health > 0 {
		return true
	}
	g.Ships[seat].Score += Breeds[enemy.Kind].Score
	g.Gems.Add(Gem{Pos: enemy.Pos, Life: 360})
	g.emit(Killed, int(enemy.Kind), enemy.Pos)
	if enemy.Kind == Splitter {
		for i := range int32(7) {
			g.spawn(Drone, enemy.Pos.Add(fixed.Polar(fixed.Ratio(i, 7), 22*px)), -12)
		}
	}
	return g.Enemies.Remove(handle)
}

func (g *Game) moveEnemies() {
	for handle, enemy := range g.Enemies.All() {
		enemy.Age, enemy.Flash = enemy.Age+1, max(enemy.Flash-1, 0)
		if enemy.Age < 0 {
			continue
		}
		if enemy.Age%thinkFrames == 0 {
			if _, target := g.nearestShip(enemy.Pos); target != nil {
				g.steer(handle, enemy, target.Pos)
				g.attack(enemy, target.Pos)
			}
		}
		enemy.Pos = confine(enemy.Pos.Add(enemy.Vel), Breeds[enemy.Kind].Radius)
	}
}

func (g *Game) steer(self pool.Handle[Enemy], enemy *Enemy, target fixed.Vec) {
	breed := &Breeds[enemy.Kind]
	wish := target.Sub(enemy.Pos).WithLen(breed.Speed + fixed.Ratio(min(g.Wave, Waves), 25))
	switch beat := enemy.Age / thinkFrames % 20; {
	case enemy.Kind == Charger && beat > 13:
		return // rushing
	case enemy.Kind == Charger && beat == 13:
		enemy.Vel = wish.WithLen(7 * px)
		return
	case enemy.Kind == Charger && beat > 8:
		wish = wish.Scale(px / 16)
	case enemy.Kind == Gunner && enemy.Pos.Within(target, 300*px):
		wish = wish.Rotate(px * 3 / 10)
	}
	// Moving away from one neighbour at a time is enough to spread a swarm out.
	for handle := range g.grid.Overlapping(collide.Circle(enemy.Pos, breed.Radius+3*px)) {
		if other, alive := g.Enemies.Get(handle); alive && handle != self && other.Kind >= enemy.Kind {
			wish = wish.Add(enemy.Pos.Sub(other.Pos).WithLen(breed.Speed))
			break
		}
	}
	enemy.Vel = enemy.Vel.Lerp(wish, px/2)
}

func (g *Game) attack(enemy *Enemy, target fixed.Vec) {
	// fan fires bullets that are each a gap apart, around a direction.
	fan := func(count int32, middle, gap, speed fixed.Num, homing int32) {
		for i := range count {
			turn := middle + gap*fixed.Num(2*i+1-count)/2
			g.Bullets.Add(Bullet{enemy.Pos.Add(fixed.Polar(turn, Breeds[enemy.Kind].Radius)), fixed.Polar(turn, speed), enemy.Kind, homing})
		}
	}
	beat := enemy.Age / thinkFrames
	spin := fixed.Ratio(beat%53, 53)
	switch {
	case enemy.Kind == Gunner && beat%16 == 8:
		fan(1, target.Sub(enemy.Pos).Angle(), 0, 4*px, 0)
	case enemy.Kind == Spinner && beat%16 == 8:
		fan(14, spin, px/14, 2*px, 0)
	case enemy.Kind == Boss && beat%80 < 40:
		arms := 2 + min(g.Wave, Waves)/3
		fan(arms, spin, px/fixed.Num(arms), 5*px/2, 0)
	case enemy.Kind == Boss && beat%80 < 68 && beat%6 == 0:
		for _, ship := range g.flying() {
			fan(5, ship.Pos.Sub(enemy.Pos).Angle(), px/30, 7*px/2, 0)
		}
	case enemy.Kind == Boss && beat%80 == 72:
		fan(8, spin, px/8, 5*px/2, 150)
	}
}

func (g *Game) moveBullets() {
	for handle, bullet := range g.Bullets.All() {
		bullet.Pos = bullet.Pos.Add(bullet.Vel)
		seat, ship := g.nearestShip(bullet.Pos)
		if ship != nil && bullet.Homing > 0 {
			bullet.Vel, bullet.Homing = bullet.Vel.MoveToward(ship.Pos.Sub(bullet.Pos).WithLen(3*px), px/14), bullet.Homing-1
		}
		if ship != nil && ship.Shield == 0 && ship.Pos.Within(bullet.Pos, shipRadius+4*px) {
			g.hurt(seat, ship)
			g.Bullets.Remove(handle)
		} else if confine(bullet.Pos, 0) != bullet.Pos {
			g.Bullets.Remove(handle)
		}
	}
}
