package roster

import (
	"math/bits"

	"github.com/backstep/backstep/game/roster/internal/datafile"
)

// moveReader reads one move. The defaults here are part of format 1: replays leave them out, so
// they can never change.
type moveReader struct {
	table   *datafile.Table
	system  *System
	fighter *Fighter
	names   []string
	move    *Move

	hasInput bool
	strength Strength
	hits     int
}

// readHead reads all but the timeline, and returns the move's commands.
func (r *moveReader) readHead(id MoveID) []Command {
	t := r.table
	move := r.move
	commands := r.readCommands(id)
	posture, strength := impliedBy(commands)
	move.Kind = Kind(t.Choice("kind", int(Normal), kindNames()))
	switch move.Kind {
	case Special:
		strength = StrengthSpecial
	case Super:
		strength = StrengthSuper
	}
	r.strength = Strength(t.Choice("strength", int(strength), strengthNames()))
	if move.Kind != Normal && posture == Crouching {
		posture = Standing
	}
	move.Posture = Posture(t.Choice("posture", int(posture), postureNames()))
	move.Frames = t.Int("frames", between(1, maxFrames))
	move.Landing = t.IntOr("landing", 0, upTo(maxFrames))
	move.Next, move.OnLand = r.reference(t, "next"), r.reference(t, "on_land")

	move.FollowUp = t.Bool("follow_up")
	move.Cost = t.IntOr("cost", 0, upTo(r.system.Combat.MaxMeter))
	move.Gain = t.IntOr("gain", 0, upTo(maxPoints))
	move.Freeze = t.IntOr("freeze", 0, upTo(120))
	move.AirUses = t.IntOr("air_uses", 0, upTo(maxHits))
	move.EnterStance = int8(t.Choice("enter_stance", -1, r.fighter.Stances))
	for _, stance := range t.Choices("stance", r.fighter.Stances) {
		move.Stances |= 1 << stance
	}
	if move.Stances == 0 {
		move.Stances = 1<<len(r.fighter.Stances) - 1
	}
	return commands
}

func (r *moveReader) readCommands(id MoveID) []Command {
	var commands []Command
	texts := r.table.Words("input", maxBoxes)
	r.hasInput = len(texts) > 0
	for _, text := range texts {
		command, err := parseCommand(text)
		if err != nil {
			r.table.Failf("input", `input %s: %v; write it like "2M", "j.H", "236L/M", "[4]6H" or "LM"`, datafile.Quote(text), err)
			continue
		}
		command.Move = id
		commands = append(commands, command)
	}
	return commands
}

// impliedBy returns the posture and strength that a normal's input suggests.
func impliedBy(commands []Command) (Posture, Strength) {
	if len(commands) == 0 {
		return Standing, StrengthMedium
	}
	c := commands[0]
	strength := Strength(max(bits.Len8(uint8(c.Buttons))-1, 0))
	switch {
	case c.Air:
		return Airborne, strength
	case len(c.Motion) == 1 && c.Motion[0] <= 3:
		return Crouching, strength
	}
	return Standing, strength
}

func (r *moveReader) reference(t *datafile.Table, key string) MoveID {
	return MoveID(t.Choice(key, int(NoMove), r.names))
}

// span reads the frames of a timeline entry. If it gives none it gets fallback, and a zero
// fallback makes them required.
func (r *moveReader) span(t *datafile.Table, what string, fallback Span) Span {
	if fallback == (Span{}) {
		t.Require("on")
	}
	frames, ok := t.Span("on")
	if !ok {
		return fallback
	}
	if frames.Max > r.move.Frames {
		t.Failf("on", "%s ends on frame %d, but the move lasts %d; end it sooner or raise frames", what, frames.Max, r.move.Frames)
	}
	return Span{frames.Min, frames.Max}
}

// singleFrame reads the frame of an entry that happens once.
func (r *moveReader) singleFrame(t *datafile.Table, what string) int32 {
	span := r.span(t, what, Span{})
	if span.First != span.Last {
		t.Failf("on", "%s happens once; give one frame, such as on = %d", what, span.First)
	}
	return span.First
}

func (r *moveReader) whole() Span { return Span{1, r.move.Frames} }

func (r *moveReader) readTimeline() {
	t := r.table
	move := r.move
	move.Hits = each(t, "hit", r.readHit)
	move.Projectiles = each(t, "projectile", r.readProjectile)
	if t.Has("throw") {
		move.Throw = r.readThrow(t.Table("throw"))
	}
	limit := int32(boolToInt(len(move.Projectiles) > 0))
	move.ProjectileLimit = t.IntOr("projectile_limit", limit, upTo(MaxProjectiles))

	move.Limbs = append(move.Limbs, each(t, "hurt", r.readLimb)...)
	move.Bodies = each(t, "body", r.readBodyChange)
	move.Motions = each(t, "motion", r.readMotion)
	move.Warps = each(t, "warp", r.readWarp)
	move.Invincible = each(t, "invincible", r.readInvincible)
	move.Armour = each(t, "armour", r.readArmour)
	move.Counters = each(t, "counter", r.readCounter)
	move.Cancels = each(t, "cancel", r.readCancel)
	move.Sounds = each(t, "sound", r.readSound)
}

func each[T any](t *datafile.Table, key string, read func(*datafile.Table) T) []T {
	var entries []T
	for _, entry := range t.Tables(key, maxEntries) {
		entries = append(entries, read(entry))
	}
	return entries
}

func (r *moveReader) readLimb(t *datafile.Table) Limb {
	t.Require("box")
	return Limb{On: r.span(t, "hurt box", r.whole()), Box: readBox(t, "box", Box{})}
}

func (r *moveReader) readBodyChange(t *datafile.Table) BodyChange {
	posture := t.Choice("posture", int(r.move.Posture), postureNames())
	change := BodyChange{On: r.span(t, "body", r.whole()), Body: readBody(t, r.fighter.Bodies[posture])}
	change.Ghost = t.Bool("ghost")
	return change
}

func (r *moveReader) readMotion(t *datafile.Table) Motion {
	motion := Motion{On: r.span(t, "motion", r.whole())}
	motion.Velocity.X, motion.SetsX = t.Num("x", within(maxSpeed))
	motion.Velocity.Y, motion.SetsY = t.Num("y", within(maxSpeed))
	if !motion.SetsX && !motion.SetsY {
		t.Failf("", "motion sets no speed; give it x, y or both")
	}
	return motion
}

func (r *moveReader) readWarp(t *datafile.Table) Warp {
	t.Require("to")
	return Warp{
		Frame:        r.singleFrame(t, "warp"),
		To:           readVec(t, "to", maxDistance),
		FromOpponent: t.Choice("from", 0, []string{"self", "opponent"}) == 1,
	}
}

func (r *moveReader) readDefence(t *datafile.Table, what string, fallback Attacks, names ...string) Defence {
	sets := [...]Attacks{GroundStrikes | AirStrikes, AirStrikes, Projectiles, Throws}
	defence := Defence{On: r.span(t, what, Span{}), Then: NoMove}
	for _, index := range t.Choices("against", append([]string{"strike", "air", "projectile"}, names...)) {
		defence.Against |= sets[index]
	}
	if defence.Against == 0 {
		defence.Against = fallback
	}
	return defence
}

func (r *moveReader) readInvincible(t *datafile.Table) Defence {
	return r.readDefence(t, "invincibility", GroundStrikes|AirStrikes|Projectiles|Throws, "throw")
}

func (r *moveReader) readArmour(t *datafile.Table) Defence {
	armour := r.readDefence(t, "armour", GroundStrikes|AirStrikes|Projectiles)
	armour.Hits = t.IntOr("hits", 1, between(1, maxHits))
	return armour
}

func (r *moveReader) readCounter(t *datafile.Table) Defence {
	t.Require("then")
	counter := r.readDefence(t, "counter", GroundStrikes|AirStrikes)
	counter.Then = r.reference(t, "then")
	return counter
}

// cancelGrace is how long after its last active frame a move can be cancelled by default.
const cancelGrace = 3

func (r *moveReader) readCancel(t *datafile.Table) Cancel {
	t.Require("into")
	window := r.whole()
	if active := r.move.Active; active.First > 0 {
		window = Span{active.First, min(active.Last+cancelGrace, r.move.Frames)}
	}
	outcomes := [...]Outcomes{Landed | Blocked, Landed, Blocked, Whiffed, Landed | Blocked | Whiffed}
	when := 0
	if len(r.move.Hits) == 0 {
		when = len(outcomes) - 1
	}
	cancel := Cancel{
		On:   r.span(t, "cancel", window),
		When: outcomes[t.Choice("when", when, []string{"contact", "hit", "block", "whiff", "always"})],
	}
	kinds := kindNames()
	for _, index := range t.Choices("into", append(kinds, r.names...)) {
		if index >= len(kinds) {
			cancel.Into.Add(index - len(kinds))
			continue
		}
		for id := range r.fighter.Moves {
			if move := &r.fighter.Moves[id]; move.Kind == Kind(index) && !move.FollowUp {
				cancel.Into.Add(id)
			}
		}
	}
	return cancel
}

func (r *moveReader) readSound(t *datafile.Table) Sound {
	t.Require("name")
	sound := Sound{Frame: r.singleFrame(t, "sound")}
	for _, name := range t.Words("name", 1) {
		checkName(t, "name", name)
		sound.Name = name
	}
	return sound
}
