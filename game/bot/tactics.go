package bot

import (
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// Distances between the fighters, in centimetres.
const (
	closeRange = 130 * fixed.One
	pokeRange  = 220 * fixed.One
	jumpRange  = 300 * fixed.One
)

func (b *Bot) distance(them trajectory) fixed.Num { return (them.at.X - b.me.Position.X).Abs() }

// react answers what the bot has seen the opponent do, and reports whether there was anything.
func (b *Bot) react() bool {
	them := b.opponent()
	if b.them.Action == fight.Launched {
		return false
	}
	if b.them.Action == fight.KnockedDown && b.match.Rules() >= 2 && b.sharedChance(b.skill.combo) && b.attemptAmong(hitsOffTheGround, them, func(o option) int {
		left := b.them.Duration - b.them.Frame - b.unseenFrames()
		return weightIf(o.connects && o.hit.frames <= left, hitWeight(o.attack))
	}) {
		return true
	}
	if them.airborne() && b.them.Action != fight.Flipping && b.distance(them) < jumpRange && b.antiAir(them) {
		return true
	}
	if threat, ok := b.threat(); ok && b.sharedChance(b.skill.guard) {
		return b.evade(threat, them)
	}
	if opening := b.opening(them); opening > 0 && b.sharedChance(b.skill.punish) {
		b.punishing = b.attempt(them, func(o option) int {
			return weightIf(o.connects && o.hit.frames <= opening && (!o.hit.throw || b.them.Action != fight.Hitstun), hitWeight(o.attack))
		})
		return b.punishing
	}
	return false
}

// opening is how much longer the opponent is sure to be unable to block.
func (b *Bot) opening(them trajectory) int32 {
	left := b.them.Duration - b.them.Frame - b.unseenFrames()
	switch {
	case b.them.Action == fight.Hitstun, b.them.Action == fight.Land:
		return left
	case b.them.Action != fight.Perform:
		return 0
	case them.landed:
		return b.them.Performing(b.theirData).Landing / 2
	case them.airborne() || them.frame <= them.move.Active.Last || invincibleFrames(them.move, them.frame) > 0:
		return 0
	}
	return left
}

// invincibleFrames is how much longer a move, which is on the given frame, cannot be struck.
func invincibleFrames(move *roster.Move, frame int32) int32 {
	for _, window := range move.Invincible {
		if window.On.Has(frame) && window.Against&roster.GroundStrikes != 0 {
			return window.On.Last - frame + 1
		}
	}
	return 0
}

func (b *Bot) antiAir(them trajectory) bool {
	if b.sharedChance(b.skill.antiAir) && b.attempt(them, func(o option) int {
		early := them
		early.skip(o.hit.frames)
		weight := weightIf(o.connects && !o.hit.projectile && early.airborne(), 1)
		return weight * (1 + weightIf(protectedAgainst(o.move, roster.AirStrikes), 30))
	}) {
		return true
	}
	if !b.sharedChance(b.skill.guard) {
		return false
	}
	b.controller.hold(numpad.Back, 2)
	return true
}

// evade blocks an attack, or finds a way round it.
func (b *Bot) evade(threat expectedHit, them trajectory) bool {
	const soon, jumpable = 12, 20
	attack := roster.GroundStrikes
	if threat.projectile {
		attack = roster.Projectiles
	}
	switch {
	case threat.throw:
		b.controller.wait(numpad.Up, 2)
	case threat.projectile && threat.frames > jumpable+soon:
		return b.controller.idle() && b.attempt(them, func(o option) int { return weightIf(o.hit.projectile, 1) })
	case threat.projectile && threat.frames == jumpable && b.chance(45):
		b.controller.wait(numpad.UpForward, 2)
	case threat.frames == soon/2 && b.chance(30) && b.attempt(them, func(o option) int {
		return weightIf(protectedAgainst(o.move, attack) && (o.connects || len(o.move.Counters) > 0), 1)
	}):
	case threat.frames > soon:
		b.controller.hold(numpad.Forward, 1)
		if !threat.projectile {
			b.controller.hold(numpad.DownBack, 1)
		}
	default:
		b.controller.hold(guardAgainst(threat), int(threat.frames)+4)
	}
	return true
}

func guardAgainst(threat expectedHit) roster.Direction {
	if threat.guard == roster.Overhead {
		return numpad.Back
	}
	return numpad.DownBack
}

// defend keeps blocking through stun, and guesses at what comes after it.
func (b *Bot) defend() {
	them := b.opponent()
	direction := numpad.DownBack
	if threat, ok := b.threat(); ok {
		direction = guardAgainst(threat)
	} else if them.airborne() {
		direction = numpad.Back
	}
	if !b.sharedChance(b.skill.guard) {
		direction = numpad.Neutral
	}
	b.controller.hold(direction, b.frames(1, 12))

	const lastMoment = 3
	if b.me.Action == fight.KnockedDown || b.me.Hitstop > 0 || b.me.Duration-b.me.Frame != lastMoment ||
		b.distance(them) > closeRange || b.opening(them) > 2*lastMoment {
		return
	}
	reversal := func(move *roster.Move) bool { return protectedAgainst(move, roster.GroundStrikes) }
	if reversed := b.chance(15) && b.attemptAmong(reversal, them, anyOption); !reversed && direction == numpad.DownBack && b.chance(b.skill.guard) {
		b.controller.wait(numpad.DownBack, lastMoment)
		b.guard(them, int32(b.frames(8, 16)))
	}
}

// followUp cancels a move that has just connected, and reports whether it did. It leaves a juggle to pursue.
func (b *Bot) followUp() bool {
	if b.followed || b.me.Outcome == roster.Whiffed || b.them.Action == fight.Launched {
		return false
	}
	b.followed = true
	b.turnLost = b.me.Outcome == roster.Blocked
	if !b.chance(b.skill.combo) {
		b.pursuit = leaving
		return false
	}
	// Hitstop is too short to tell a hit from a block, unless the combo began earlier.
	sure := b.me.Outcome == roster.Landed && (b.punishing || b.them.Action == fight.Hitstun)
	move := b.me.Performing(b.data)
	gamble := b.chance(20)
	if len(move.Hits) == 0 {
		return false
	}
	them := b.opponent()
	them.move = nil
	them.at.X += fixed.Num(b.me.Toward) * fixed.FromInt(int(move.Hits[0].Pushback))
	return b.attempt(them, func(o option) int {
		lead := b.controller.entryFrames(o.command, &b.rules.Input)
		combos := o.connects && !o.hit.throw && lead <= b.me.Hitstop && o.hit.frames-lead <= move.Hits[0].Hitstun
		return weightIf(combos && (sure || gamble || !unsafeOnBlock(o.move) && !costly(o.move)), hitWeight(o.attack))
	})
}

func (b *Bot) attackFromAir() {
	them := b.opponent()
	b.controller.hold(numpad.Neutral, 0)
	if len(b.data.Blocks) > 0 && b.sharedChance(b.skill.guard) {
		// The data may have a way to block in the air.
		b.controller.hold(numpad.Back, 0)
	}
	rising := b.me.Velocity.Y > 0 && !them.airborne()
	if rising && b.sharedRoll%3 != 0 || !b.chance(b.skill.combo/3) {
		return
	}
	b.punishing = false
	b.attempt(them, func(o option) int {
		if o.attack.Active.First == 0 {
			return weightIf(b.chance(10) && (movesForward(o.move) == (b.distance(them) > pokeRange) || b.chance(20)), 100)
		}
		// An attack that lands late in the jump leaves time for a combo.
		deep := o.hit.frames <= o.move.Active.First+2
		return weightIf(o.connects && (deep && !rising && o.move.Kind == roster.Normal || o.move.Kind != roster.Normal && b.sharedRoll%3 == 0), damage(o.attack)+1)
	})
}

// playNeutral picks something to do when the opponent has given nothing away.
func (b *Bot) playNeutral() {
	them := b.opponent()
	distance := b.distance(them)
	b.punishing = false
	if b.skill.hesitate > 0 && b.chance(b.skill.hesitate) {
		b.controller.hold(numpad.Neutral, b.skill.pauseFrames)
		return
	}
	if b.chance(b.skill.mash) {
		b.attempt(them, anyOption)
		return
	}
	if b.closeIn(them) || b.avoidTrap(them) || distance > pokeRange && b.chance(25) && b.setUp(them, roster.MaxFrames) {
		return
	}
	if b.guessesBlock(distance) {
		b.guard(them, int32(b.frames(6, 22)))
		return
	}
	if b.chance(55) && b.attempt(them, func(o option) int { return b.guessWeight(o, distance) }) {
		b.controller.hold(numpad.DownBack, b.frames(0, b.skill.pauseFrames))
		return
	}
	b.moveAbout(distance)
}

func (b *Bot) moveAbout(distance fixed.Num) {
	jumpPercent := 13 + 4*min(b.repertoire.airMovements, 2)
	switch roll := b.random.IntN(100); {
	case roll < jumpPercent && distance < jumpRange && distance > closeRange:
		b.controller.wait(numpad.UpForward, 2)
	case roll == 13:
		b.controller.wait(numpad.Up, 2)
	case roll < 24:
		b.controller.hold(numpad.Back, b.frames(6, 16))
	case roll < 45 && b.sharedChance(b.skill.guard):
		b.controller.hold(numpad.DownBack, b.frames(8, 24))
	case roll < 45:
		b.controller.hold(numpad.Neutral, b.frames(1, 1+b.skill.pauseFrames))
	default:
		b.controller.hold(numpad.Forward, b.frames(5, 14))
	}
}

// guessesBlock decides whether to block on a guess, since most attacks are too fast to see. It is
// likeliest when a blocked move has just handed the opponent the turn.
func (b *Bot) guessesBlock(distance fixed.Num) bool {
	turnLost := b.turnLost
	b.turnLost = false
	switch {
	case distance > pokeRange:
		return false
	case turnLost:
		return b.chance(b.skill.guard * 3 / 4)
	}
	return b.chance(b.skill.guard / 4)
}

// guard blocks for a time. In throw range it may end with a tech, which also has to be a guess. A late tech
// risks little: if a strike came instead, the press is lost in its blockstun.
func (b *Bot) guard(them trajectory, frames int32) {
	b.controller.hold(numpad.DownBack, int(frames))
	if b.distance(them) < closeRange && b.chance(b.skill.tech) {
		b.controller.wait(numpad.DownBack, min(frames, b.rules.Throw.TechWindow))
		b.attemptAmong(isTech, them, anyOption)
	}
}

// closeIn uses the time that the opponent is down, and reports whether they still are.
func (b *Bot) closeIn(them trajectory) bool {
	const meaty = 6
	left := b.downFrames(them)
	switch {
	case left <= meaty:
		return false
	case b.sharedRoll%3 != 0 && b.setUp(them, left+meaty):
	case b.distance(them) > closeRange*2/3:
		b.controller.hold(numpad.Forward, 1)
	default:
		b.controller.hold(numpad.DownBack, 1)
	}
	return true
}

// downFrames is about how long it is until an opponent who was knocked down can be attacked.
func (b *Bot) downFrames(them trajectory) int32 {
	left := b.them.Duration - b.them.Frame - b.unseenFrames()
	switch {
	case b.them.Action == fight.Perform && them.move != nil && them.move.From.Has(uint8(fight.KnockedDown), 0):
		return invincibleFrames(them.move, them.frame)
	case b.them.Action < fight.Launched:
		return 0
	case b.them.Duration == 0:
		return b.rules.Combat.Rise + b.rules.Combat.Knockdown/2
	case b.them.Action == fight.KnockedDown:
		return left + b.rules.Combat.Rise
	}
	return left
}

// guessWeight weighs a move as a guess, with nothing known about what the opponent will do.
func (b *Bot) guessWeight(o option, distance fixed.Num) int {
	const slow = 15
	switch move := o.move; {
	case o.command.Charge && b.controller.chargeLeft(o.command, &b.rules.Input) > 0:
		return weightIf(o.connects && b.chance(10), 2)
	case o.attack.Active.First == 0 && leaps(move):
		return weightIf(distance > closeRange && distance < jumpRange && b.chance(40), 12)
	case o.attack.Active.First == 0:
		useful := len(move.Counters) == 0 || distance < 2*closeRange
		return weightIf(useful && b.chance(12) && (!costly(move) || b.chance(25)), 6)
	case !o.connects:
		return 0
	case o.hit.throw:
		return 30
	case costly(move):
		return weightIf(b.chance(10), 10)
	case o.hit.projectile:
		return weightIf(distance > closeRange && b.chance(50), 12)
	case unsafeOnBlock(o.attack) && o.attack.Entity == 0:
		return weightIf(b.chance(35), 8)
	case o.hit.frames > slow:
		return 5
	}
	return 20
}
