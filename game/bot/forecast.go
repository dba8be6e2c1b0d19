package bot

import (
	"cmp"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// horizonFrames is as far ahead as the bot thinks.
const horizonFrames = 50

// trajectory is a guess at where a fighter will be: they keep to their jump or their move, and touch
// nothing on the way.
type trajectory struct {
	at, velocity roster.Vec
	facing       int8
	gravity      fixed.Num
	body         *roster.Body
	move         *roster.Move
	frame        int32
	// landed is set once a fall has ended.
	landed bool
	// wall, unless 0, is the farthest that they can be from the middle of the stage. They stay still for frozenFrames.
	wall         fixed.Num
	frozenFrames int32
}

func newTrajectory(f *fight.Fighter, data *roster.Fighter) trajectory {
	m := trajectory{at: f.Position, facing: f.Facing, gravity: data.Gravity, body: f.Body(data), move: f.Performing(data), frame: f.Frame}
	if f.Airborne() {
		m.velocity = f.Velocity
	}
	m.at.X += f.Slide
	return m
}

func (m *trajectory) airborne() bool { return m.at.Y > 0 || m.velocity.Y > 0 }

func (m *trajectory) step() {
	if m.frozenFrames > 0 {
		m.frozenFrames--
		return
	}
	m.frame++
	if !m.airborne() {
		m.velocity = roster.Vec{}
	}
	if m.move != nil {
		for _, motion := range m.move.Motions {
			if motion.SetsX && motion.On.Has(m.frame) {
				m.velocity.X = fixed.Num(m.facing) * motion.Velocity.X
			}
			if motion.SetsY && motion.On.Has(m.frame) {
				m.velocity.Y = motion.Velocity.Y
			}
		}
	}
	// The bound stands in for the walls, and keeps the wildest data from overflowing.
	const farthest = 8000 * fixed.One
	wall := cmp.Or(m.wall, farthest)
	m.at.X = min(max(m.at.X+m.velocity.X, -wall), wall)
	if m.airborne() {
		m.at.Y = min(m.at.Y+m.velocity.Y, farthest)
		m.velocity.Y -= m.gravity
		if m.at.Y <= 0 {
			m.at.Y = 0
			m.velocity = roster.Vec{}
			m.move = nil
			m.landed = true
		}
	}
}

func (m *trajectory) skip(frames int32) {
	if m.move == nil && !m.airborne() {
		return
	}
	for range frames {
		m.step()
	}
}

func (m *trajectory) hurtBy(box roster.Box) bool {
	for _, hurt := range m.body.Hurt {
		if box.Overlaps(hurt.At(m.at, m.facing)) {
			return true
		}
	}
	return false
}

// expectedHit is an attack that is expected to connect.
type expectedHit struct {
	// frames is how long until it does.
	frames     int32
	guard      roster.Guard
	throw      bool
	projectile bool
	// landed is set if the target's fall has ended by then.
	landed bool
}

// reach follows the attacker's move to its first contact with the target, if it has one. Boxes
// are taken to be longer by slack.
func reach(attacker, target trajectory, slack fixed.Num) (expectedHit, bool) {
	for in := int32(1); in <= horizonFrames; in++ {
		attacker.step()
		target.step()
		move := attacker.move
		if move == nil || attacker.frame > move.Active.Last {
			break
		}
		// A fighter who runs into the other stops there.
		if !attacker.airborne() && !target.airborne() {
			gap := attacker.body.Push.Right + target.body.Push.Right
			if past := gap - fixed.Num(attacker.facing)*(target.at.X-attacker.at.X); past > 0 && past < gap {
				attacker.at.X -= fixed.Num(attacker.facing) * past
			}
		}
		if attacker.frame < move.Active.First {
			continue
		}
		if found, ok := attacker.touches(&target, slack); ok {
			found.frames += in
			found.landed = found.landed || target.landed
			return found, true
		}
	}
	return expectedHit{}, false
}

// touches tests the present frame of the move. A projectile is followed to its end.
func (m *trajectory) touches(target *trajectory, slack fixed.Num) (expectedHit, bool) {
	place := func(box roster.Box) roster.Box {
		box.Right += slack
		return box.At(m.at, m.facing)
	}
	for i := range m.move.Hits {
		hit := &m.move.Hits[i]
		for _, box := range hit.Boxes {
			if hit.On.Has(m.frame) && target.hurtBy(place(box)) {
				return expectedHit{guard: hit.Guard}, true
			}
		}
	}
	if throw := m.move.Throw; throw != nil && throw.On.Has(m.frame) && throw.Air == target.airborne() &&
		place(throw.Box).Overlaps(target.body.Push.At(target.at, target.facing)) {
		return expectedHit{throw: true}, true
	}
	for i := range m.move.Projectiles {
		if data := &m.move.Projectiles[i]; data.Frame == m.frame {
			projectile := fight.Projectile{
				Position: roster.Vec{X: m.at.X + fixed.Num(m.facing)*data.At.X, Y: m.at.Y + data.At.Y},
				Velocity: roster.Vec{X: fixed.Num(m.facing) * data.Velocity.X, Y: data.Velocity.Y},
				Facing:   m.facing,
			}
			return flight(projectile, data, *target, 0)
		}
	}
	return expectedHit{}, false
}

// flight follows a projectile to the target. It has already flown unseen frames more than it shows.
func flight(projectile fight.Projectile, data *roster.Projectile, target trajectory, unseen int32) (expectedHit, bool) {
	const longest = 2 * horizonFrames
	for in := range min(data.Life-projectile.Age, longest) {
		if in >= unseen {
			if target.hurtBy(data.Box.At(projectile.Position, projectile.Facing)) {
				return expectedHit{frames: in - unseen, guard: data.Guard, projectile: true, landed: target.landed}, true
			}
			target.skip(1)
		}
		projectile.Position.X += projectile.Velocity.X
		projectile.Position.Y += projectile.Velocity.Y
		projectile.Velocity.Y -= data.Gravity
	}
	return expectedHit{}, false
}

// opponent returns where the opponent has probably got to since the bot saw them.
func (b *Bot) opponent() trajectory {
	them := newTrajectory(b.them, b.theirData)
	if b.them.Action == fight.Launched {
		them.gravity = b.fallingGravity(b.them)
	}
	them.skip(b.unseenFrames())
	if them.landed {
		them.body = &b.theirData.Bodies[roster.Standing]
	}
	return them
}

// fallingGravity is the pull on an opponent who has been launched.
func (b *Bot) fallingGravity(them *fight.Fighter) fixed.Num {
	if reaction := them.Reacting(b.data); reaction != nil {
		return reaction.Gravity
	}
	return b.rules.Combat.Gravity
}

// unseenFrames is how far the opponent has moved on since the bot saw them.
func (b *Bot) unseenFrames() int32 { return max(b.skill.reactionFrames-b.them.Hitstop, 0) }

// threat returns the attack that the bot can see coming.
func (b *Bot) threat() (expectedHit, bool) {
	const caution = 20 * fixed.One
	me := newTrajectory(b.me, b.data)
	me.body = &b.data.Bodies[roster.Standing]
	if found, ok := reach(b.opponent(), me, caution); ok {
		return found, true
	}
	for i := range b.them.Projectiles {
		if projectile := &b.them.Projectiles[i]; projectile.Hits > 0 {
			if found, ok := flight(*projectile, projectile.Data(b.theirData), me, b.skill.reactionFrames); ok {
				return found, true
			}
		}
	}
	return b.entityThreat()
}
