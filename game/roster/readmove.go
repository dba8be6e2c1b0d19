package roster

import (
	"math/bits"

	"github.com/backstep/backstep/game/internal/datafile"
)

// moveReader reads one move. The defaults here are part of the format: replays leave them out, so
// they can never change.
type moveReader struct {
	actorReader
	table *datafile.Table
	move  *Move
	// shared is set if the move is a mechanic's.
	shared bool

	hasInput bool
	priority int32
	strength Strength
	hits     int
}

// readHead reads all but the timeline, and returns the move's commands.
func (r *moveReader) readHead(id MoveID) []Command {
	t := r.table
	move := r.move
	commands := r.readCommands(id)
	posture, strength := r.system.impliedBy(commands)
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
	r.priority = t.IntOr("priority", 0, within(100))
	r.readCost()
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
	if t.Since(2, "if", "do", "from", "tags", "face") {
		r.readStart()
	}
	if r.entity != 0 {
		refuse(t, "is for a fighter's move, not an entity's; remove it",
			"from", "landing", "freeze", "air_uses", "throw", "body", "armour", "counter")
	}
	return commands
}

// readStart reads the keys of format 2 that say when a move can start, and what starting it does.
func (r *moveReader) readStart() {
	t, move := r.table, r.move
	move.If, move.Do = r.condition(t), r.script(t, "do")
	if move.From = r.states(t, freeStates); move.From == freeStates {
		move.From = 0
	}
	for _, tag := range t.Choices("tags", r.system.tags) {
		move.Tags |= 1 << tag
	}
	move.Face = Face(t.Choice("face", int(FaceOn), faceNames()))
	if move.Face == FaceOwner && r.entity == 0 {
		t.Failf("face", "only an entity has an owner to face; use opponent or back")
	}
}

// readCost reads a number of meter, or a table of meter and variables.
func (r *moveReader) readCost() {
	t, move, meter := r.table, r.move, upTo(r.system.Combat.MaxMeter)
	if !t.Since(2) || !t.IsTable("cost") {
		move.Cost = t.IntOr("cost", 0, meter)
		return
	}
	costs := t.Table("cost")
	move.Cost = costs.IntOr("meter", 0, meter)
	for index, v := range r.fighter.Variables {
		if points := costs.IntOr(v.Name, 0, upTo(v.Max-v.Min)); points > 0 {
			move.Costs = append(move.Costs, Cost{Variable: index, Points: points, Needs: v.Min + points})
			r.read[index], r.changed[index] = true, true
		}
	}
}

func (r *moveReader) readCommands(id MoveID) []Command {
	t := r.table
	var commands []Command
	texts := t.Respelled("input", maxBoxes, r.system.respell)
	r.hasInput = len(texts) > 0
	for _, text := range texts {
		command, err := r.system.ParseCommand(text)
		switch {
		case err != nil:
			t.Failf("input", "input %s: %v", datafile.Quote(command.Text), err)
		case command.Release && !t.Since(2):
			t.Failf("input", "input %s: a release needs format = 2 at the top of this file", command.Text)
		case command.Air && r.entity != 0:
			t.Failf("input", `input %s: an entity's input cannot have j.; use if = "airborne" or "owner.airborne"`, command.Text)
		default:
			command.Move = id
			commands = append(commands, command)
		}
	}
	return commands
}

// impliedBy returns the posture and strength that a normal's input suggests.
func (s *System) impliedBy(commands []Command) (Posture, Strength) {
	if len(commands) == 0 {
		return Standing, StrengthMedium
	}
	c := commands[0]
	strength := StrengthLight
	if c.Buttons != 0 {
		strength = s.Buttons[bits.Len8(uint8(c.Buttons))-1].Strength
	}
	switch {
	case c.Air:
		return Airborne, strength
	case len(c.Motion) == 1 && c.Motion[0] <= 3:
		return Crouching, strength
	}
	return Standing, strength
}
