package bot

import (
	"math"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
)

// Against an opponent who repeats themselves, the bot imagines a few ways in which the fight goes on, with the
// opponent doing what they did before. It tries each of its plans in them, and follows the one that does best.

const (
	// planFrames is how long the bot keeps to a direction before it thinks again.
	planFrames = 5
	// maxGuesses and maxCommands bound the time of one decision.
	maxGuesses, maxCommands = 4, 20
	// chipPercent is how much of its health the bot loses through blocks before it stops answering a habit, until the next hit.
	chipPercent = 3
)

// guess is a present that the bot thinks possible, and how the opponent will go on from it.
type guess struct {
	state    fight.State
	opponent imitator
}

// plan is a command, or else a direction to hold for planFrames. The bot blocks after either.
type plan struct {
	command   *roster.Command
	direction roster.Direction
	// bias settles the choice between plans that do no damage, in points of damage.
	bias int
}

func (p plan) begin(c *controller, rules *roster.InputRules) {
	if p.command == nil {
		c.hold(p.direction, planFrames)
		return
	}
	c.enter(p.command, rules)
	c.hold(numpad.DownBack, 0)
}

// answer plays against the opponent's habits, and reports whether they have any that the bot has noticed.
func (b *Bot) answer() bool {
	if b.habits.repetition < b.skill.repeats || !b.sharedChance(b.skill.adapt) || !b.aboutToBeFree() {
		return false
	}
	// A block can be the best plan every time and still lose the round, so past a point the bot takes its usual risks.
	if b.habits.chipDamage*100 >= chipPercent*b.data.Health {
		return false
	}
	if b.calls < b.planEnds {
		return true
	}
	guesses := b.guess()
	if len(guesses) == 0 {
		return false
	}
	best, bestValue := plan{}, math.MinInt32
	for _, p := range b.plans() {
		if value, ok := b.value(p, guesses, bestValue); ok {
			best, bestValue = p, value
		}
	}
	best.begin(&b.controller, &b.rules.Input)
	b.punishing, b.planEnds = best.command != nil, b.calls+planFrames
	return true
}

func (b *Bot) aboutToBeFree() bool {
	switch b.me.Action {
	case fight.Blockstun, fight.Hitstun, fight.Rise, fight.Land, fight.Teching:
		return b.me.Hitstop == 0 && b.me.Duration-b.me.Frame < b.rules.Input.Buffer
	}
	return b.me.Free()
}

// guess plays from the last frame that the bot has seen up to the present, and keeps the results that agree with
// what has happened to its own fighter.
func (b *Bot) guess() []guess {
	b.guesses = b.guesses[:0]
	for _, p := range b.habits.precedents(uint32(b.random.Uint64())) {
		if p.likeness == 0 || len(b.guesses) == maxGuesses {
			break
		}
		g := guess{state: *b.seen, opponent: imitator{habits: &b.habits, first: p.at, next: p.at, direction: numpad.Neutral}}
		forgetInputs(&g.state.Fighters[1-b.side])
		b.replay(func(own fight.Input) { g.opponent.step(&g.state, b.match, 1-b.side, own) })
		if me := &g.state.Fighters[b.side]; me.Action == b.me.Action && g.state.Phase == fight.Fighting {
			*me = *b.me
			b.guesses = append(b.guesses, g)
		}
	}
	return b.guesses
}

// plans lists the commands and then the directions, so that value can soon rule the later ones out.
func (b *Bot) plans() []plan {
	plans, useMotions := b.planBuffer[:0], b.chance(b.skill.motion)
	start := int(b.random.Uint64() % roster.MaxMoves)
	for i := 0; i < len(b.data.Commands) && len(plans) < maxCommands; i++ {
		index := (start + i) % len(b.data.Commands)
		c := &b.data.Commands[index]
		move := &b.data.Moves[c.Move]
		attacks := move.Active.First > 0 || hasSequel(move)
		if attacks && b.controller.entryFrames(c, &b.rules.Input) <= 2*planFrames && b.preferred(index, useMotions) && b.available(c) {
			plans = append(plans, plan{command: c, bias: -10 - b.random.IntN(8)})
		}
	}
	b.planBuffer = plans
	if b.me.Airborne() {
		return append(plans, plan{direction: numpad.Back})
	}
	advance := b.advanceBias()
	return append(plans, plan{direction: numpad.Forward, bias: advance}, plan{direction: numpad.DownBack}, plan{direction: numpad.Back, bias: -1},
		plan{direction: numpad.UpForward, bias: advance - 8}, plan{direction: numpad.Up, bias: -9})
}

// advanceBias is what it is worth to come closer. Whoever is behind has to, or lose to the clock.
func (b *Bot) advanceBias() int {
	switch {
	case b.distance(b.opponent()) < closeRange*2/3:
		return -1
	case b.me.Health*100/b.data.Health <= b.them.Health*100/b.theirData.Health:
		return 10
	}
	return 4
}

// hasSequel reports whether a move can do damage other than by its own boxes.
func hasSequel(move *roster.Move) bool {
	return len(move.Projectiles)+len(move.Spawns)+len(move.Branches)+len(move.Counters) > 0 ||
		move.Next != roster.NoMove || move.OnLand != roster.NoMove || move.Entity != 0
}

// value is the sum of a plan's results over the guesses. To save time, it gives up on a command that gains
// nothing in the likeliest guess, and on a direction, which does no damage, once it cannot exceed toBeat.
func (b *Bot) value(p plan, guesses []guess, toBeat int) (total int, ok bool) {
	total = p.bias * len(guesses)
	for i := range guesses {
		if p.command == nil && total <= toBeat {
			return 0, false
		}
		mustHit := i == 0 && p.command != nil
		result := b.try(p, &guesses[i], mustHit)
		if mustHit && result <= 0 {
			return 0, false
		}
		total += result
	}
	return total, total > toBeat
}

// try plays a plan until someone is hit or the bot is safe, and returns the damage that it gains by it. With
// mustHit it stops as soon as the plan's move has failed.
func (b *Bot) try(p plan, from *guess, mustHit bool) int {
	const shortest, longest, safeFrames = 20, 80, 4
	b.trial = *from
	s, pad := &b.trial.state, b.controller
	me, them := &s.Fighters[b.side], &s.Fighters[1-b.side]
	pad.script, pad.played = b.trialScript[:0], 0
	p.begin(&pad, &b.rules.Input)
	b.trialScript = pad.script
	shoots := p.command != nil && len(b.data.Moves[p.command.Move].Projectiles) > 0
	lead, free := me.Health-them.Health, 0
	for frame := 0; frame < longest && (frame < shortest || free < safeFrames); frame++ {
		if pad.idle() {
			pad.hold(guardFor(them, b.theirData), 0)
		}
		s.Freeze = 0
		b.trial.opponent.step(s, b.match, 1-b.side, pad.next(me.Toward))
		if result, decided := b.exchange(s); decided {
			return result * (2*longest - frame) / (2 * longest)
		}
		if move := me.Performing(b.data); mustHit && move != nil &&
			(me.Outcome == roster.Blocked || me.Frame >= move.Active.Last && !hasSequel(move)) {
			return 0
		}
		if free++; me.Action > fight.Crouch && me.Action != fight.Blockstun || shoots && inFlight(me) {
			free = 0
		}
	}
	return int(me.Health - them.Health - lead)
}

func inFlight(f *fight.Fighter) bool {
	for i := range f.Projectiles {
		if f.Projectiles[i].Hits > 0 {
			return true
		}
	}
	return false
}

// guardFor is the way to block a fighter who is in plain sight.
func guardFor(them *fight.Fighter, data *roster.Fighter) roster.Direction {
	if move := them.Performing(data); them.Airborne() || move != nil && len(move.Hits) > 0 && move.Hits[0].Guard == roster.Overhead {
		return numpad.Back
	}
	return numpad.DownBack
}

// exchange values the hits and throws of the last step, if it had any. Damage taken counts double, because a
// guess can be wrong, and the opponent will offer the same chance again.
func (b *Bot) exchange(s *fight.State) (result int, decided bool) {
	const initiative = 30
	for _, event := range s.Events() {
		if event.Kind != fight.EventHit && event.Kind != fight.EventCounterHit && event.Kind != fight.EventThrow {
			continue
		}
		move := &b.match.Fighters[event.Side-1].Moves[event.Move]
		if int(event.Side) == b.side+1 {
			result += initiative + comboDamage(move)
		} else {
			result -= 2 * (initiative + damage(move))
		}
		decided = true
	}
	return result, decided
}
