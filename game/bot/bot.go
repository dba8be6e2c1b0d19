// Package bot is computer players that work from any fighter's data.
//
// A bot plays through the same inputs as a person. It knows its own fighter's state at once, but
// sees the opponent only as they were a reaction time ago and never sees their inputs, so whatever
// is too fast for a person to react to, it has to guess. It remembers what it has seen in the match, and
// when the opponent repeats themselves, it expects more of the same and answers that.
package bot

import (
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// Level is how well a bot plays.
type Level uint8

// The levels.
const (
	Easy Level = iota
	Normal
	Hard
)

func (l Level) String() string { return [...]string{"easy", "normal", "hard"}[min(l, Hard)] }

// skill is what differs between levels. All but the frames and repeats are chances in a hundred.
type skill struct {
	reactionFrames int32
	// pauseFrames is the longest that the bot waits between two decisions.
	pauseFrames                   int
	guard, antiAir, punish, combo int
	tech, motion, mash, hesitate  int
	// repeats is how many repeated moves it takes to notice a habit, and adapt the chance of then answering it.
	repeats, adapt int
}

func (l Level) skill() skill {
	return [...]skill{
		{reactionFrames: 28, pauseFrames: 30, guard: 35, antiAir: 20, punish: 20, combo: 25, tech: 10, motion: 30, mash: 20, hesitate: 11, repeats: 18, adapt: 15},
		{reactionFrames: 20, pauseFrames: 12, guard: 70, antiAir: 55, punish: 60, combo: 65, tech: 30, motion: 70, mash: 6, repeats: 12, adapt: 60},
		{reactionFrames: 15, pauseFrames: 3, guard: 95, antiAir: 85, punish: 95, combo: 95, tech: 45, motion: 100, mash: 1, repeats: 8, adapt: 100},
	}[min(l, Hard)]
}

// memoryFrames exceeds the slowest reaction.
const memoryFrames = 32

// Bot plays one side of one match. It is not safe for concurrent use.
type Bot struct {
	match           *roster.Match
	rules           *roster.System
	data, theirData *roster.Fighter
	side            int
	skill           skill
	random          fixed.Rand
	repertoire      repertoire

	// memory holds the fight as it was on the last frames, by the count of calls.
	memory [memoryFrames]fight.State
	calls  int32
	// me is the bot's fighter now, and them the opponent as they were one reaction time ago.
	me, them *fight.Fighter
	// state holds me, and seen holds them.
	state *fight.State
	seen  *fight.State

	habits habits
	// planEnds is the call until which the bot keeps to its answer to a habit.
	planEnds int32
	// These four are working space for answer, kept to save allocations.
	guesses     []guess
	trial       guess
	trialScript []heldInput
	planBuffer  []plan

	controller controller
	// sharedRoll is a random percentage that is redrawn a few times a second. Decisions that come up on every
	// frame are tested against it: with a new roll each frame, one would soon succeed.
	sharedRoll int
	// followed is set once the bot has decided how to follow up its current move.
	followed bool
	// punishing is set if the current attack was known to connect before it began.
	punishing bool
	// turnLost is set from a blocked attack until the next decision.
	turnLost bool
	// saving is set while the bot keeps its meter for a super.
	saving bool
	// pursuit is about the combo that the bot can see, and pursuitResumes the call on which it next thinks about that.
	pursuit        pursuit
	pursuitResumes int32
}

// New returns a bot for side 1 or 2. The same seed and states give the same inputs.
func New(m *roster.Match, side int, level Level, seed uint64) *Bot {
	index := min(max(side, 1), 2) - 1
	// Mixing in the side keeps two bots with one seed from mirroring each other to a draw.
	seeder := fixed.NewRand(seed)
	return &Bot{
		match: m, rules: m.System, data: m.Fighters[index], theirData: m.Fighters[1-index], side: index,
		skill: level.skill(), random: fixed.NewRand(seeder.Uint64() ^ uint64(index)), repertoire: newRepertoire(m.Fighters[index]),
	}
}

// Input returns what the bot holds on the next frame. Call it once for each new frame. The state
// may be a prediction that is later rolled back, and the input may land a few frames late.
func (b *Bot) Input(s *fight.State) fight.Input {
	b.observe(s)
	b.planMeter()
	if s.Phase != fight.Fighting {
		b.controller.drop()
	} else if s.Freeze == 0 && !b.controller.inScript() {
		b.decide()
	}
	return b.controller.next(b.me.Toward)
}

func (b *Bot) observe(s *fight.State) {
	b.memory[b.calls%memoryFrames] = *s
	before := b.seen
	b.state, b.seen = s, &b.memory[max(b.calls-b.skill.reactionFrames, 0)%memoryFrames]
	b.me, b.them = &s.Fighters[b.side], &b.seen.Fighters[1-b.side]
	if b.calls > b.skill.reactionFrames {
		b.habits.watch(b.theirData, 1-b.side, before, b.seen)
	}
	const sharedRollFrames = 40
	if b.calls%sharedRollFrames == 0 {
		b.sharedRoll = b.random.IntN(100)
	}
	b.calls++
}

func (b *Bot) chance(percent int) bool { return b.random.IntN(100) < percent }

func (b *Bot) sharedChance(percent int) bool { return b.sharedRoll < percent }

func (b *Bot) frames(low, high int) int { return low + b.random.IntN(high-low+1) }

func (b *Bot) decide() {
	if b.me.Action != fight.Perform || b.me.Outcome == roster.Whiffed {
		b.followed = false
	}
	if b.me.Free() && b.controller.settling > 0 {
		return
	}
	if b.me.Action >= fight.Blockstun && b.escape() || b.answer() {
		return
	}
	switch b.me.Action {
	case fight.Perform:
		if !b.followUp() {
			b.pursue()
		}
	case fight.Jump:
		if !b.pursue() {
			b.attackFromAir()
		}
	case fight.Blockstun, fight.Hitstun, fight.Rise, fight.KnockedDown:
		b.defend()
	case fight.Stand, fight.WalkForward, fight.WalkBack, fight.Crouch:
		if !b.pursue() && !b.react() && b.controller.idle() {
			b.playNeutral()
		}
	}
}
