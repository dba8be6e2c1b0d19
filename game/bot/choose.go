package bot

import (
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
)

// option is a move that the bot could make now.
type option struct {
	command *roster.Command
	move    *roster.Move
	// attack is the move whose hits count: move itself, or one that it leads to.
	attack *roster.Move
	// connects says whether the move is expected to land, and hit how. Its frames include entering the
	// command.
	connects bool
	hit      expectedHit
}

// attempt enters a command, drawn from those that the bot's fighter can make by the weights that weigh gives.
// It reports false if every weight was 0.
func (b *Bot) attempt(target trajectory, weigh func(option) int) bool {
	return b.attemptAmong(func(*roster.Move) bool { return true }, target, weigh)
}

// attemptAmong is attempt for only some moves, which saves working out whether the others would connect.
func (b *Bot) attemptAmong(suits func(*roster.Move) bool, target trajectory, weigh func(option) int) bool {
	const weightScale = 3
	var chosen *roster.Command
	total := 0
	useMotions := b.chance(b.skill.motion)
	for i := range b.data.Commands {
		c := &b.data.Commands[i]
		if !suits(&b.data.Moves[c.Move]) || !b.preferred(i, useMotions) || !b.available(c) {
			continue
		}
		if weight := weigh(b.consider(c, target)); weight > 0 {
			// A special's versions share one weight, or they would crowd out the normals.
			weight = max(weightScale*weight/b.repertoire.versions[c.Move], 1)
			total += weight
			if b.random.IntN(total) < weight {
				chosen = c
			}
		}
	}
	if chosen != nil {
		b.controller.enter(chosen, &b.rules.Input)
		// A move that branches may be one that charges for as long as its button is held.
		if len(b.data.Moves[chosen.Move].Branches) > 0 && b.chance(30) {
			b.controller.keepPressed(b.frames(10, 40))
		}
		b.controller.hold(numpad.DownBack, 0)
	}
	return chosen != nil
}

// available reports whether a command would work: as a cancel during a move, and otherwise as
// soon as the fighter is free.
func (b *Bot) available(c *roster.Command) bool {
	move := &b.data.Moves[c.Move]
	switch {
	case !b.willPay(move):
		return false
	case b.me.Action != fight.Perform && move.Entity == 0:
		ready := c.Air == b.me.Airborne() && move.StartsFreely() && b.me.Affords(move)
		return ready && (move.If == nil || b.allowed(c))
	case move.Entity != 0:
		return b.allowed(c)
	}
	next := *b.me
	next.Frame++
	next.Presses = 0
	return next.Allows(b.data, b.rules, c) && (b.match.Rules() < 2 || b.allowed(c))
}

// preferred picks among the ways into one move: the motion, for its full damage, when the bot has
// the skill and the charge for it, and otherwise the shortcut.
func (b *Bot) preferred(index int, useMotions bool) bool {
	ready := func(c *roster.Command) bool { return !c.Charge || b.controller.chargeLeft(c, &b.rules.Input) == 0 }
	switch c, twin := &b.data.Commands[index], b.repertoire.twins[index]; {
	case twin == nil:
		return true
	case c.Shortcut():
		return !useMotions || !ready(twin)
	default:
		return useMotions && ready(c)
	}
}

func (b *Bot) consider(c *roster.Command, target trajectory) option {
	o := option{command: c, move: &b.data.Moves[c.Move], attack: &b.data.Moves[c.Move]}
	lead := b.controller.entryFrames(c, &b.rules.Input)
	me := newTrajectory(b.me, b.data)
	me.move = nil
	if !me.airborne() {
		me.facing = b.me.Toward
	}
	me.skip(lead)
	target.skip(lead)
	switch {
	case me.landed, laysTrap(b.data, o.move):
		return o
	case b.attacksIndirectly(o.move):
		if hit, by := b.rehearse(c.Move, target); by != nil {
			o.hit, o.connects, o.attack = hit, true, by
		}
	default:
		me.move = o.move
		me.frame = 0
		o.hit, o.connects = reach(me, target, 0)
	}
	o.hit.frames += lead
	return o
}

// damage is all that a move can do by itself.
func damage(move *roster.Move) int {
	total := int32(0)
	counted := uint32(0)
	for i := range move.Hits {
		if hit := &move.Hits[i]; counted&hit.Bit == 0 {
			total += hit.Damage
			counted |= hit.Bit
		}
	}
	for i := range move.Projectiles {
		total += move.Projectiles[i].Damage * move.Projectiles[i].Hits
	}
	if move.Throw != nil {
		total += move.Throw.Damage
	}
	const most = 2000 // keeps a sum of weights within 32 bits
	return int(min(total, most))
}

// comboDamage is a rough figure for a move and whatever it can be cancelled into.
func comboDamage(move *roster.Move) int {
	if len(move.Cancels) > 0 && move.Kind == roster.Normal {
		return 2 * damage(move)
	}
	return damage(move)
}

// hitWeight weighs a move that is sure to connect.
func hitWeight(move *roster.Move) int {
	points := comboDamage(move)
	return 1 + points*points/16
}

// unsafeOnBlock reports whether a blocked move leaves time to be punished.
func unsafeOnBlock(move *roster.Move) bool {
	const punishable = 8
	return len(move.Hits) > 0 && move.Frames+move.Landing-move.Active.First-move.Hits[0].Blockstun >= punishable
}

// protectedAgainst reports whether a move begins with invincibility, armour or a counter against a kind of
// attack.
func protectedAgainst(move *roster.Move, attack roster.Attacks) bool {
	const soon = 5
	for _, windows := range [...][]roster.Defence{move.Invincible, move.Armour, move.Counters} {
		for _, window := range windows {
			if window.On.First <= soon && window.Against&attack != 0 {
				return true
			}
		}
	}
	return false
}

func costly(move *roster.Move) bool { return move.Cost > 0 || len(move.Costs) > 0 }

func leaps(move *roster.Move) bool {
	return slices.ContainsFunc(move.Motions, func(m roster.Motion) bool { return m.Velocity.Y > 0 })
}

func movesForward(move *roster.Move) bool {
	return slices.ContainsFunc(move.Motions, func(m roster.Motion) bool { return m.Velocity.X > 0 })
}

func isTech(move *roster.Move) bool { return move.Throw != nil && move.Throw.Techable }

func hitsOffTheGround(move *roster.Move) bool { return len(move.Hits) > 0 && move.Hits[0].OffTheGround }

func anyOption(option) int { return 1 }

// weightIf is a weight for the options that meet a condition.
func weightIf(condition bool, weight int) int {
	if condition {
		return weight
	}
	return 0
}
