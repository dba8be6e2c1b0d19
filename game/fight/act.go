package fight

import (
	"math/bits"

	"github.com/backstep/backstep/game/roster"
)

// readInput matches commands on the frame of the press, so that a motion cannot go stale while
// the press waits in the buffer.
func (p *player) readInput(in Input) {
	change := p.Pad.record(in, p.Facing, max(len(p.rules.Buttons), len(p.Pad.Ages)))
	if p.version >= 2 {
		p.Pad.countHeld(change)
	} else {
		change.released = 0
	}
	if change == (padChange{}) {
		return
	}
	var entered roster.Set
	deliberate := false
	for i := range p.data.Commands {
		if c := &p.data.Commands[i]; p.Pad.entered(c, change, &p.rules.Input) {
			entered.Add(i)
			deliberate = deliberate || !c.Release
		}
	}
	if entered == (roster.Set{}) {
		return
	}
	// Presses made during one freeze all count. Otherwise the newest is what the player wants, unless it
	// is only a release, which follows every press.
	if deliberate && p.BufferAge > 0 {
		p.clearBuffer()
	}
	p.BufferAge = 0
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
	p.actEntities()
	p.frozen = p.Hitstop > 0
	if p.frozen {
		p.Hitstop--
		return
	}
	p.ThrowImmunity = max(p.ThrowImmunity-1, 0)
	if !p.followBranch() {
		p.Frame++
		p.expire()
	}
	if p.Free() && !p.Airborne() || p.Action == Land || p.Action == Blockstun || p.Action == Rise {
		p.Facing = p.Toward
	}
	if p.state.Phase == Fighting {
		if c := p.buffered(p.allows); c != nil {
			p.startCommand(c)
			return
		}
	}
	if p.Free() && !p.Airborne() {
		p.followStick()
	}
}

// followBranch leaves the move if one of its branches says so, and reports whether one did.
func (p *player) followBranch() bool {
	move := p.move()
	if move == nil {
		return false
	}
	branch := p.self().takenBranch(move)
	switch {
	case branch == nil:
		return false
	case branch.To == roster.NoMove:
		p.becomeFree()
	default:
		p.branch(branch.To)
	}
	return true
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
	p.Reaction = 0
}

// forceAction begins an action that the fighter did not choose, such as a stun. It comes after act, so the
// action's first frame is the next one.
func (p *player) forceAction(action Action, duration int32) {
	p.enter(action, duration)
	p.Frame = 0
}

func (p *player) endCombo() {
	p.Combo, p.ComboDamage, p.Juggle = 0, 0, 0
	p.ReactionUses = [roster.MaxReactions]uint8{}
}

// becomeFree frees the fighter, and so ends any combo on them.
func (p *player) becomeFree() {
	p.endCombo()
	if p.Airborne() {
		p.enter(Jump, 0)
	} else {
		p.enter(Stand, 0)
	}
}

// expire ends an action whose time is up.
func (p *player) expire() {
	if p.Duration == 0 || p.Frame <= p.Duration || p.expireReaction() {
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
	p.Velocity = roster.Vec{X: along(p.Facing*p.JumpDirection, p.self().quickened(speed)), Y: p.data.JumpUp}
	p.enter(Jump, 0)
	p.emitAtFeet(EventJump)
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
	p.endCombo()
	p.enter(Perform, move.Frames)
	p.Move = id
	p.Outcome = roster.Whiffed
	p.Facing = p.self().turned(move.Face)
	p.happened |= roster.StartsMove
	if move.AirUses > 0 {
		p.AirUses++
	}
	p.self().pay(move)
	if move.Freeze > 0 && p.state.Phase == Fighting {
		p.state.Freeze = max(p.state.Freeze, move.Freeze)
		p.Flashing = true
		p.emitAtFeet(EventSuper)
	}
}

func (p *player) addMeter(points int32) {
	p.Meter = min(max(p.Meter+points, 0), p.rules.Combat.MaxMeter)
}
