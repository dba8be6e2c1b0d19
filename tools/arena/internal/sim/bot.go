package sim

import (
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/gamepad"
)

// Bot plays a ship. Like a person it sees only the world, and takes a moment to react, so it is not part of the state.
type Bot struct {
	Random fixed.Rand
	pad    gamepad.State
	wait   int
}

// Input is what the bot holds on the next frame.
func (b *Bot) Input(w *World, seat rollback.Player) rollback.Input {
	if b.wait--; b.wait <= 0 {
		b.pad, b.wait = b.decide(w, &w.Ships[seat]), 5+b.Random.IntN(8)
	}
	return Pad.Pack(b.pad)
}

// Pick chooses an offer about once a second, until a pick has counted. The first may not, if the offers were predicted wrongly.
func (b *Bot) Pick(w *World, seat rollback.Player) (offer int, picks bool) {
	if w.Phase != Picking || w.Ships[seat].Picked || b.Random.IntN(60) != 0 {
		return 0, false
	}
	return b.Random.IntN(len(w.Offers)), true
}

func (b *Bot) decide(w *World, ship *Ship) (pad gamepad.State) {
	goal, threats := fixed.Vec{}, 0
	for _, gem := range w.Gems.All() {
		if gem.Pos.DistSquared(ship.Pos) < goal.DistSquared(ship.Pos) || goal == (fixed.Vec{}) {
			goal = gem.Pos
		}
	}
	for _, friend := range w.Ships {
		if friend.Present && friend.Health == 0 {
			goal = friend.Pos
		}
	}
	move := goal.Sub(ship.Pos).Scale(px / 40).Limit(px).Sub(ship.Pos.Scale(px / 900))
	avoid := func(pos, vel fixed.Vec, reach fixed.Num) {
		away := ship.Pos.Sub(pos.Add(vel.Scale(8 * px)))
		if distance := away.Len(); distance < reach {
			move = move.Add(away.Rotate(px / 12).WithLen((reach - distance) / 20))
		}
		if away.Within(fixed.Vec{}, reach/2) {
			threats++
		}
	}
	for _, friend := range w.flying() {
		if friend != ship && friend.Pos.Within(ship.Pos, 110*px) {
			move = move.Add(ship.Pos.Sub(friend.Pos).WithLen(px))
		}
	}
	nearest := fixed.Max
	for _, enemy := range w.Enemies.All() {
		avoid(enemy.Pos, enemy.Vel, 100*px+Breeds[enemy.Kind].Radius)
		if distance := enemy.Pos.Dist(ship.Pos); enemy.Age >= 0 && distance < nearest {
			lead := enemy.Vel.Scale(distance / 16)
			nearest, pad.Right = distance, enemy.Pos.Add(lead).Sub(ship.Pos).Rotate(b.Random.Between(-px/60, px/60))
		}
	}
	for _, bullet := range w.Bullets.All() {
		avoid(bullet.Pos, bullet.Vel, 60*px)
	}
	pad.Left = move
	if threats > 1 {
		pad.Buttons |= Dash
	}
	if threats > 3 {
		pad.Buttons |= Bomb
	}
	return pad
}
