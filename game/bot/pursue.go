package bot

import (
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
)

// Once the bot has seen a combo begin, it knows where the opponent is without seeing them, as a player who has
// practised the combo does: they go where its own hits send them.

// replay plays from the last frame that the bot has seen up to the present, with the inputs that the bot made.
func (b *Bot) replay(step func(own fight.Input)) {
	for call := max(b.calls-b.skill.reactionFrames, 1); call < b.calls; call++ {
		held := b.memory[call%memoryFrames].Fighters[b.side].Pad.Runs[0]
		step(fight.NewInput(held.Direction, held.Buttons, held.Facing))
	}
}

// victim returns the opponent as they are now if they have done nothing, and whether they are still open to a combo.
func (b *Bot) victim() (fight.Fighter, bool) {
	if b.them.Combo == 0 || b.them.Juggle > b.rules.Combat.JuggleLimit || b.them.Action > fight.Launched {
		return fight.Fighter{}, false
	}
	s := *b.seen
	them := &s.Fighters[1-b.side]
	forgetInputs(them)
	b.replay(func(own fight.Input) {
		var inputs [2]fight.Input
		inputs[b.side] = own
		s.Step(b.match, inputs)
	})
	return *them, them.Action == fight.Hitstun || them.Action == fight.Launched
}

// pursue goes on with a combo that the bot has seen begin, and reports whether there is one.
func (b *Bot) pursue() bool {
	const thinkFrames = 3
	if b.them.Combo == 0 {
		b.pursuit = undecided
		return false
	}
	if b.pursuit == undecided {
		b.pursuit = leaving
		if b.chance(b.skill.combo) {
			b.pursuit = pursuing
		}
	}
	move := b.me.Performing(b.data)
	if b.pursuit == leaving || move != nil && len(move.Cancels) == 0 {
		return false
	}
	if b.calls < b.pursuitResumes {
		return true
	}
	victim, open := b.victim()
	if !open {
		return false
	}
	b.pursuitResumes = b.calls + thinkFrames
	b.punishing = true
	target := b.victimsTrajectory(&victim)
	if !b.attempt(target, func(o option) int { return b.comboWeight(o, &victim) }) {
		b.controller.hold(numpad.Forward, thinkFrames)
	}
	return true
}

// pursuit is what the bot has decided about the present combo.
type pursuit uint8

const (
	undecided pursuit = iota
	pursuing
	leaving
)

func (b *Bot) victimsTrajectory(victim *fight.Fighter) trajectory {
	target := newTrajectory(victim, b.theirData)
	target.gravity, target.wall = b.fallingGravity(victim), b.match.Stage.Width/2-b.rules.Arena.Margin
	target.frozenFrames = max(victim.Hitstop-b.me.Hitstop, 0)
	return target
}

// comboWeight weighs a move as the next of a combo.
func (b *Bot) comboWeight(o option, victim *fight.Fighter) int {
	const soon, longStun = 14, 14
	stun := victim.Duration - victim.Frame + victim.Hitstop - b.me.Hitstop
	reaction := victim.Reacting(b.data)
	switch {
	case o.attack.Active.First == 0:
		// A cancel that only moves the fighter, such as a jump after a launcher, is there to lead to another hit.
		leadsOn := b.me.Action == fight.Perform && o.move.FollowUp && b.me.Outcome == roster.Landed
		return weightIf(leadsOn && (victim.Action == fight.Launched || stun >= longStun), 100)
	case !o.connects, o.hit.throw && (reaction == nil || !reaction.Throwable):
		return 0
	case victim.Action == fight.Hitstun:
		return weightIf(o.hit.frames <= stun, hitWeight(o.attack))
	}
	return weightIf(o.hit.frames <= soon && !o.hit.landed && (o.hit.throw || juggle(o.attack) >= victim.Juggle), hitWeight(o.attack))
}

// juggle is how many hits a launched opponent may have taken for a move still to connect.
func juggle(move *roster.Move) int32 {
	switch {
	case len(move.Hits) > 0:
		return move.Hits[0].Juggle
	case len(move.Projectiles) > 0:
		return move.Projectiles[0].Juggle
	}
	return 0
}
