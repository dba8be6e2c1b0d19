package sim

import (
	"slices"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
)

// Phase is the part of a run.
type Phase int32

// A run goes from Starting to Fighting, then between Picking and Fighting, until it is Won. A wave may be Lost.
const (
	Starting Phase = iota
	Fighting
	Picking
	Won
	Lost
)

// The length of a run.
const (
	Waves = 10
	// PickFrames is the longest that the others wait for a player to pick an upgrade.
	PickFrames  = 600
	restFrames  = 150
	squadFrames = 120
	// crowded is how many enemies hold the next squad back, so that the pool is never too full for a boss.
	crowded = 300
)

// Upgrade is what a player picks between two waves.
type Upgrade int32

// The upgrades. Those before Hull improve the gun.
const (
	Spread Upgrade = iota
	Rapid
	Power
	Pierce
	Bounce
	Hull
	Engine
	Magnet
	Upgrades
)

func (s *Ship) upgrade(upgrade Upgrade) { s.Levels[upgrade] = min(s.Levels[upgrade]+1, 4) }

// PickCommand is the command with which a player picks one of the offers.
func (w *World) PickCommand(offer int) []byte { return []byte{byte(w.Offers[offer])} }

// takePicks trusts nothing in a command: it may be late, repeated, or any bytes at all.
func (g *Game) takePicks() {
	for _, command := range g.tick.Commands() {
		if g.Phase == Picking && len(command.Data) == 1 && slices.Contains(g.Offers[:], Upgrade(command.Data[0])) {
			g.Ships[command.Player].Pick, g.Ships[command.Player].Picked = Upgrade(command.Data[0]), true
		}
	}
}

// Players counts the ships that are present.
func (w *World) Players() (count int32) {
	for seat := range w.Ships {
		if w.Ships[seat].Present {
			count++
		}
	}
	return count
}

// WaveSquads is how many squads the wave has.
func (w *World) WaveSquads() int32 { return 10 + 2*min(w.Wave, Waves) }

func (g *Game) enter(phase Phase) { g.Phase, g.Clock = phase, 0 }

func (g *Game) advanceWave() {
	g.Clock++
	switch g.Phase {
	case Starting:
		if g.Clock == 2*restFrames {
			g.beginWave()
		}
	case Fighting:
		g.fight()
	case Picking:
		waiting := slices.ContainsFunc(g.Ships[:], func(ship Ship) bool { return ship.Present && !ship.Picked })
		if g.Clock == PickFrames || g.Clock >= restFrames && !waiting {
			g.grantPicks()
			g.beginWave()
		}
	case Won, Lost:
		if g.Clock == restFrames && g.Over() {
			g.tick.End(rollback.NoPlayer) // the standings say who won
		} else if g.Clock == restFrames {
			g.Retries = max(g.Retries-1, 0)
			g.beginWave()
		}
	}
}

// Over reports that no more waves will come.
func (w *World) Over() bool {
	return !w.Endless && (w.Phase == Won || w.Phase == Lost && w.Retries == 0)
}

func (g *Game) beginWave() {
	g.enter(Fighting)
	g.Squads = 0
	g.Enemies.Clear()
	g.Bullets.Clear()
	g.healAll()
}

func (g *Game) healAll() {
	for seat := range g.Ships {
		if ship := &g.Ships[seat]; ship.Present {
			ship.Health, ship.Revival = ship.MaxHealth(), 0
		}
	}
}

func (g *Game) fight() {
	_, survivor := g.nearestShip(fixed.Vec{})
	switch {
	case survivor == nil && g.Players() > 0:
		g.enter(Lost)
	case g.Squads < g.WaveSquads():
		if g.Clock%squadFrames == 0 && g.Enemies.Len() < crowded || g.Enemies.Len() == 0 {
			g.sendSquad()
		}
	case g.Enemies.Len() == 0:
		g.endWave()
	}
}

// sendSquad sends a swarm of drones, and a group of one of the other kinds that the wave has. For more players it
// comes from more places, or they would all fire at one.
func (g *Game) sendSquad() {
	g.Squads++
	wave := min(g.Wave, Waves)
	if wave%5 == 0 && g.Squads == g.WaveSquads()-wave/2 {
		g.sendGroup(Boss, 1)
	}
	places := 1 + g.Players()/3
	percent := (70 + 14*wave) * (1 + 4*g.Players()) / 5 / places
	for range places {
		g.sendGroup(Drone, Breeds[Drone].Squad*percent/100)
		if kind := EnemyKind(g.Random.IntN(int(min(wave, int32(Boss))))); kind != Drone {
			g.sendGroup(kind, max(Breeds[kind].Squad*percent/160, 1))
		}
	}
}

// sendGroup looks for a place that is far from every ship. The enemies arrive there one after another, in a spiral.
func (g *Game) sendGroup(kind EnemyKind, count int32) {
	var center fixed.Vec
	for range 12 {
		center = fixed.Vec{X: g.Random.Between(-HalfWidth, HalfWidth), Y: g.Random.Between(-HalfHeight, HalfHeight)}.Scale(px * 9 / 10)
		if _, ship := g.nearestShip(center); ship == nil || !ship.Pos.Within(center, 320*px) {
			break
		}
	}
	const goldenAngle = px * 382 / 1000
	for i := range int(count) {
		offset := fixed.Polar(fixed.Num(i)*goldenAngle, fixed.FromInt(i).Sqrt().Mul(Breeds[kind].Radius*3/2))
		g.spawn(kind, center.Add(offset), -WarnFrames-int32(i))
	}
}

func (g *Game) endWave() {
	g.Wave++
	g.Bullets.Clear()
	g.healAll()
	if g.Wave > Waves {
		g.enter(Won)
		return
	}
	g.enter(Picking)
	// Two different upgrades for the gun, and one for the ship.
	first := Upgrade(g.Random.IntN(int(Hull)))
	second := (first + 1 + Upgrade(g.Random.IntN(int(Hull-1)))) % Hull
	g.Offers = [...]Upgrade{first, second, Hull + Upgrade(g.Random.IntN(int(Upgrades-Hull)))}
}

// grantPicks gives the first offer to whoever has not picked.
func (g *Game) grantPicks() {
	for seat := range g.Ships {
		ship := &g.Ships[seat]
		if !ship.Picked {
			ship.Pick = g.Offers[0]
		}
		ship.upgrade(ship.Pick)
		ship.Picked = false
	}
}
