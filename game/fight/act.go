package fight

import (
	"math/bits"

	"github.com/backstep/backstep/game/roster"
)

// readInput matches commands on the frame of the press, so that a motion cannot go stale while
// the press waits in the buffer.
func (p *player) readInput(in Input) {
	pressed, moved := p.Pad.record(in, p.Facing)
	if pressed == 0 && !moved {
		return
	}
	var entered roster.Set
	for i := range p.data.Commands {
		if p.Pad.entered(&p.data.Commands[i], pressed, moved, &p.rules.Input) {
			entered.Add(i)
		}
	}
	if entered == (roster.Set{}) {
		return
	}
	// Presses made during one freeze all count. Otherwise the newest is what the player wants.
	if p.BufferAge > 0 {
		p.clearBuffer()
	}
	for word := range entered {
		p.Buffer[word] |= entered[word]
	}
}

func (p *player) clearBuffer() { p.Buffer, p.BufferAge = roster.Set{}, 0 }

func (p *player) ageBuffer() {
	if p.frozen || p.Buffer == (roster.Set{}) {
		return
	}
	p.BufferAge++
	if int32(p.BufferAge) > p.rules.Input.Buffer {
		p.clearBuffer()
	}
}

// buffered returns the first waiting command for which accept is true, or nil.
func (p *player) buffered(accept func(*roster.Command) bool) *roster.Command {
	for word, set := range p.Buffer {
		for ; set != 0; set &= set - 1 {
			if c := &p.data.Commands[64*word+bits.TrailingZeros64(set)]; accept(c) {
				return c
			}
		}
	}
	return nil
}

// stick returns the direction held, for the way that the fighter faces now.
func (p *player) stick() roster.Direction {
	if p.state.Phase != Fighting {
		return 5
	}
	return p.Pad.Runs[0].seenBy(p.Facing)
}

func (p *player) move() *roster.Move { return p.Performing(p.data) }

// act lets a frame pass for the fighter, and starts whatever the player asks for and may do.
func (p *player) act() {
	p.frozen = p.Hitstop > 0
	if p.frozen {
		p.Hitstop--
		return
	}
	p.Frame++
	p.ThrowImmunity = max(p.ThrowImmunity-1, 0)
	p.expire()
	if p.Free() && !p.Airborne() || p.Action == Land || p.Action == Blockstun || p.Action == Rise {
		p.Facing = p.Toward
	}
	if p.state.Phase == Fighting {
		if c := p.buffered(func(c *roster.Command) bool { return p.Allows(p.data, p.rules, c) }); c != nil {
			p.startCommand(c)
			return
		}
	}
	if p.Free() && !p.Airborne() {
		p.followStick()
	}
}

// enter begins an action. A duration of 0 is open-ended.
func (p *player) enter(action Action, duration int32) {
	p.Action = action
	p.Duration = duration
	p.Frame = 1
	p.Move = roster.NoMove
	p.Crouched = action == Crouch
	p.CanTech = false
	p.Spent = 0
	p.Outcome = 0
	p.Absorbed = 0
	p.Presses = 0
	p.Shortcut = false
}

// forceAction begins an action that the fighter did not choose, such as a stun. It comes after act, so the
// action's first frame is the next one.
func (p *player) forceAction(action Action, duration int32) {
	p.enter(action, duration)
	p.Frame = 0
}

// becomeFree frees the fighter, and so ends any combo on them.
func (p *player) becomeFree() {
	p.Combo, p.ComboDamage, p.Juggle = 0, 0, 0
	if p.Airborne() {
		p.enter(Jump, 0)
	} else {
		p.enter(Stand, 0)
	}
}

// expire ends an action whose time is up.
func (p *player) expire() {
	if p.Duration == 0 || p.Frame <= p.Duration {
		return
	}
	switch p.Action {
	case Perform:
		if move := p.move(); move.Next != roster.NoMove {
			p.branch(move.Next)
		} else if move.Landing == 0 || !p.Airborne() {
			p.becomeFree()
		}
	case Prejump:
		p.jump()
	case KnockedDown:
		p.enter(Rise, p.rules.Combat.Rise)
	case Hitstun, Blockstun, Rise:
		p.ThrowImmunity = p.rules.Throw.Immunity
		p.becomeFree()
	default:
		p.becomeFree()
	}
}

// followStick stands, walks, crouches or jumps as the stick says.
func (p *player) followStick() {
	action := Stand
	stick := p.stick()
	switch {
	case p.WonRound && (p.state.Phase == MatchOver || p.state.PhaseFrame > p.rules.Round.Outro/2):
		action = Victory
	case isUp(stick):
		p.enter(Prejump, p.rules.Arena.Prejump)
		p.JumpDirection = horizontal(stick)
		// This press of up has started the jump, so it must not also start a double jump.
		p.clearBuffer()
		return
	case isDown(stick):
		action = Crouch
	case stick == 6:
		action = WalkForward
	case stick == 4:
		action = WalkBack
	}
	if action != p.Action {
		p.enter(action, 0)
	}
}

func (p *player) jump() {
	// A stick that rolls through straight up on its way to a diagonal means the diagonal.
	if stick := p.stick(); isUp(stick) && horizontal(stick) != 0 {
		p.JumpDirection = horizontal(stick)
	}
	speed := p.data.JumpForward
	if p.JumpDirection < 0 {
		speed = p.data.JumpBack
	}
	p.Velocity = roster.Vec{X: along(p.Facing*p.JumpDirection, speed), Y: p.data.JumpUp}
	p.enter(Jump, 0)
	p.emitAtFeet(EventJump)
}

// Allows reports whether the fighter could start a command's move on the present frame, either
// freely or as a cancel.
func (f *Fighter) Allows(data *roster.Fighter, rules *roster.System, c *roster.Command) bool {
	move := &data.Moves[c.Move]
	if c.Air != f.Airborne() || !f.Affords(move) {
		return false
	}
	switch {
	case f.Action == Perform:
		return f.cancels(data, c.Move) || !move.FollowUp && f.completesChord(data, rules, c)
	case move.FollowUp:
		return false
	case f.Action == Prejump:
		// Motions that end upward would otherwise always come out as jumps.
		return move.Kind == roster.Special || move.Kind == roster.Super
	}
	return f.Free()
}

// Affords reports whether the fighter has the meter, stance and uses left that a move needs.
func (f *Fighter) Affords(move *roster.Move) bool {
	inFlight := int32(0)
	for i := range f.Projectiles {
		inFlight += min(f.Projectiles[i].Hits, 1)
	}
	return f.Meter >= move.Cost && move.Stances&(1<<f.Stance) != 0 &&
		(move.AirUses == 0 || f.AirUses < move.AirUses) &&
		(move.ProjectileLimit == 0 || inFlight < move.ProjectileLimit)
}

func (f *Fighter) cancels(data *roster.Fighter, into roster.MoveID) bool {
	cancels := data.Moves[f.Move].Cancels
	for i := range cancels {
		if c := &cancels[i]; c.On.Has(f.Frame) && c.When&f.Outcome != 0 && c.Into.Has(int(into)) {
			return true
		}
	}
	return false
}

// completesChord reports whether the current move is only the first half of two buttons that
// were meant together. Fingers rarely land on the very same frame.
func (f *Fighter) completesChord(data *roster.Fighter, rules *roster.System, c *roster.Command) bool {
	begun, meant := &data.Moves[f.Move], &data.Moves[c.Move]
	return f.Presses > 0 && c.Presses() > int(f.Presses) && f.Frame <= rules.Input.Chord+1 &&
		f.Outcome == roster.Whiffed && begun.Cost == 0 && meant.Kind >= begun.Kind
}

func (p *player) startCommand(c *roster.Command) {
	// A follow-up keeps the damage penalty of the shortcut that led to it.
	shortcut := c.Shortcut() || p.Shortcut && p.data.Moves[c.Move].FollowUp
	if !p.Airborne() {
		p.Facing = p.Toward
	}
	p.start(c.Move)
	p.Shortcut = shortcut
	p.Presses = uint8(c.Presses())
	p.clearBuffer()
}

// branch goes on to the next part of a move.
func (p *player) branch(id roster.MoveID) {
	shortcut := p.Shortcut
	p.start(id)
	p.Shortcut = shortcut
}

func (p *player) start(id roster.MoveID) {
	move := &p.data.Moves[id]
	p.enter(Perform, move.Frames)
	p.Move = id
	p.Outcome = roster.Whiffed
	p.addMeter(move.Gain - move.Cost)
	if move.AirUses > 0 {
		p.AirUses++
	}
	if move.EnterStance >= 0 {
		p.Stance = uint8(move.EnterStance)
	}
	if move.Freeze > 0 && p.state.Phase == Fighting {
		p.state.Freeze = max(p.state.Freeze, move.Freeze)
		p.Flashing = true
		p.emitAtFeet(EventSuper)
	}
}

func (p *player) addMeter(points int32) {
	p.Meter = min(max(p.Meter+points, 0), p.rules.Combat.MaxMeter)
}
