package bot

import (
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// planMeter decides, for each round and after each super, whether to save for a super or to spend as it comes.
func (b *Bot) planMeter() {
	const savingPercent = 45
	if b.state.PhaseFrame == 1 && b.state.Phase == fight.Fighting || b.me.Flashing && b.state.Freeze == 1 {
		b.saving = b.chance(savingPercent)
	}
}

// willPay reports whether the bot is willing to spend a move's meter. Near defeat there is nothing to save it for.
func (b *Bot) willPay(move *roster.Move) bool {
	const nearDefeat = 5
	return move.Cost == 0 || move.Kind == roster.Super || !b.saving || !b.repertoire.hasSuper || b.me.Health < b.data.Health/nearDefeat
}

// escape makes a move that the data allows out of a stun, a fall or a knockdown, and reports whether it did.
func (b *Bot) escape() bool {
	const thinkFrames = 6
	if b.calls%thinkFrames != 0 || !b.sharedChance(b.skill.guard) {
		return false
	}
	for _, c := range b.repertoire.escapes {
		move := &b.data.Moves[c.Move]
		if move.From.Has(uint8(b.me.Action), b.me.Reaction) && b.wantsEscape(move) && b.allowed(c) {
			b.controller.enter(c, &b.rules.Input)
			return true
		}
	}
	return false
}

// wantsEscape keeps an escape with a cost for a long combo, or for the corner. It varies how the bot gets up, since an
// opponent could time an attack to any one way.
func (b *Bot) wantsEscape(move *roster.Move) bool {
	const longCombo = 4
	switch {
	case !b.willPay(move):
		return false
	case b.me.Action == fight.KnockedDown && costly(move):
		return b.cornered() && b.chance(15)
	case b.me.Action == fight.KnockedDown:
		return b.chance(35)
	case b.me.Action != fight.Blockstun && !costly(move), b.me.Combo >= longCombo:
		return true
	}
	return b.chance(2) || b.cornered() && b.chance(6)
}

func (b *Bot) cornered() bool {
	return b.match.Stage.Width/2+fixed.Num(b.me.Toward)*b.me.Position.X < closeRange
}

// setUp makes a move that leaves something on the stage for later, such as a trap, and reports whether it did. It does so
// only if the move ends within that many frames, and there is room for what it spawns.
func (b *Bot) setUp(them trajectory, frames int32) bool {
	suits := func(move *roster.Move) bool {
		return move.Frames <= frames && laysTrap(b.data, move) && b.hasRoomFor(move.Spawns[0].Entity)
	}
	return b.attemptAmong(suits, them, anyOption)
}

func (b *Bot) hasRoomFor(kind roster.EntityID) bool {
	count := int32(0)
	for i := range b.state.Entities[b.side] {
		if b.state.Entities[b.side][i].Kind == kind {
			count++
		}
	}
	return count < b.data.Entities[kind-1].Limit
}

func laysTrap(data *roster.Fighter, move *roster.Move) bool {
	return len(move.Spawns) > 0 && isTrap(data, move.Spawns[0].Entity)
}

// isTrap reports whether a kind of entity waits, and then acts by itself.
func isTrap(data *roster.Fighter, kind roster.EntityID) bool {
	idle := data.Entities[kind-1].Idle
	return idle != roster.NoMove && len(data.Moves[idle].Branches) > 0
}

// avoidTrap deals with a trap just ahead, by striking it, blocking it or jumping it. It reports whether there is one.
func (b *Bot) avoidTrap(them trajectory) bool {
	entities := b.seen.Entities[1-b.side][:]
	i := slices.IndexFunc(entities, func(e fight.Entity) bool {
		ahead := fixed.Num(b.me.Toward) * (e.Position.X - b.me.Position.X)
		return e.Kind != 0 && isTrap(b.theirData, e.Kind) && ahead > 0 && ahead < closeRange
	})
	if i < 0 || !b.sharedChance(b.skill.guard*3/4) {
		return false
	}
	trap := trajectory{at: entities[i].Position, facing: entities[i].Facing, body: &roster.Body{Hurt: entities[i].Data(b.theirData).Hurt}}
	normal := func(move *roster.Move) bool { return move.Kind == roster.Normal && move.Throw == nil }
	strikes := func(o option) int { return weightIf(o.connects, 1+weightIf(!unsafeOnBlock(o.move), 5)) }
	switch {
	case b.chance(50) && b.attemptAmong(normal, trap, strikes):
	case b.chance(20) && b.distance(them) > closeRange:
		b.controller.wait(numpad.UpForward, 2)
	default:
		b.controller.hold(numpad.DownBack, b.frames(4, 12))
	}
	return true
}
