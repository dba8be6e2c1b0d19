package framedata

import (
	"math"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// longestTrial bounds a trial of moves that lead into each other.
const longestTrial = 60 * fight.FramesPerSecond

// moveProbe is a fighter and a target. The target has two forms, so that any frame of a miss can be
// tried again as a hit.
type moveProbe struct {
	fighter *roster.Fighter
	// In absent nothing reaches the target, and in everywhere everything does.
	absent, everywhere *roster.Match
	// standing is the state to start a ground move from, and falling every frame of a jump from
	// its top.
	standing, falling []fight.State
}

func newMoveProbe(m *roster.Match) *moveProbe {
	const far = 10000 * fixed.One
	all := roster.Box{Left: -far, Bottom: -far, Right: far, Top: far}
	underground := roster.Box{Bottom: -far, Top: -far}
	p := &moveProbe{
		fighter:    m.Fighters[0],
		absent:     against(m, roster.Body{Push: underground, Ghost: true}),
		everywhere: against(m, roster.Body{Hurt: []roster.Box{all}, Push: all, Ghost: true}),
	}
	s := fight.New(p.absent)
	s.Phase = fight.Fighting
	s.Timer = math.MaxInt32
	p.standing = []fight.State{s}

	jumper := &s.Fighters[0]
	for !jumper.Airborne() && jumper.Action != fight.Land {
		s.Step(p.absent, [2]fight.Input{fight.Up})
	}
	for ; jumper.Airborne(); s.Step(p.absent, [2]fight.Input{}) {
		if jumper.Velocity.Y <= 0 {
			p.falling = append(p.falling, s)
		}
	}
	if len(p.falling) == 0 {
		p.falling = p.standing
	}
	return p
}

// against returns m with a target on side 2. It has no gravity of its own, so it can hang in the
// air for an air throw.
func against(m *roster.Match, body roster.Body) *roster.Match {
	target := &roster.Fighter{Health: math.MaxInt32, Bodies: [3]roster.Body{body, body, body}}
	return &roster.Match{System: m.System, Stage: m.Stage, Fighters: [2]*roster.Fighter{m.Fighters[0], target}}
}

// begin returns s with a move about to have its first frame. Setting it directly also reaches
// the moves that have no input of their own.
func (p *moveProbe) begin(s fight.State, id roster.MoveID) fight.State {
	move := &p.fighter.Moves[id]
	attacker := &s.Fighters[0]
	target := &s.Fighters[1]
	attacker.Action = fight.Perform
	attacker.Move = id
	attacker.Outcome = roster.Whiffed
	attacker.Frame = 0
	attacker.Duration = move.Frames
	if move.Throw != nil && move.Throw.Air {
		target.Action = fight.Jump
		target.Position.Y = fixed.One
	}
	return s
}

// miss plays a move out, and returns the first and last frames on which it would have connected.
func (p *moveProbe) miss(s fight.State) (first, last, total int) {
	for ; total < longestTrial; total++ {
		probe := s
		probe.Fighters[0].Projectiles = [roster.MaxProjectiles]fight.Projectile{}
		probe.Step(p.everywhere, [2]fight.Input{})
		s.Step(p.absent, [2]fight.Input{})
		if s.Fighters[0].Free() {
			break
		}
		if happened(&probe, fight.EventHit) || happened(&probe, fight.EventThrow) {
			last = total + 1
			if first == 0 {
				first = last
			}
		}
		// A move that leads into a super's freeze is not the longer for it.
		s.Freeze = 0
	}
	return first, last, total
}

func happened(s *fight.State, kind fight.EventKind) bool {
	for _, event := range s.Events() {
		if event.Kind == kind {
			return true
		}
	}
	return false
}

// trial is what came of a move that connected.
type trial struct {
	advantage, damage, hits int
	knockdown, thrown       bool
}

// try plays a move until both fighters are free. The target holds the first of stances that
// keeps it from being hit on each frame, or else the last.
func (p *moveProbe) try(s fight.State, stances ...roster.Direction) trial {
	var t trial
	attacker, target := &s.Fighters[0], &s.Fighters[1]
	attackerBusy, targetBusy := 0, 0
	for frame := 1; frame <= longestTrial; frame++ {
		before := s
		for _, stance := range stances {
			s = before
			s.Step(p.everywhere, [2]fight.Input{1: fight.NewInput(stance, 0, target.Toward)})
			if !happened(&s, fight.EventHit) {
				break
			}
		}
		t.knockdown = t.knockdown || target.Action == fight.KnockedDown
		t.thrown = t.thrown || target.Action == fight.Held
		if !attacker.Free() {
			attackerBusy = frame
		}
		if !target.Free() {
			targetBusy = frame
		}
		if attacker.Free() && target.Free() && attacker.Projectiles == [roster.MaxProjectiles]fight.Projectile{} {
			break
		}
	}
	t.advantage = targetBusy - attackerBusy
	t.damage = math.MaxInt32 - int(target.Health)
	t.hits = s.Hits()
	return t
}

// fill adds what the move does on hit and on block, and reports whether it connected.
func (p *moveProbe) fill(row *Move, start *fight.State) bool {
	const neutral, standing, crouching roster.Direction = 5, 4, 1
	hit := p.try(*start, neutral)
	if hit.hits == 0 {
		return false
	}
	row.OnHit = &hit.advantage
	row.Knockdown = hit.knockdown
	row.Damage = hit.damage
	row.Hits = hit.hits

	block := p.try(*start, crouching, standing)
	blocksHigh, blocksLow := p.try(*start, standing).hits == 0, p.try(*start, crouching).hits == 0
	switch {
	case block.thrown:
		row.Guard = "throw"
	case block.hits > 0:
		row.Guard = roster.Unblockable.String()
	case blocksHigh && blocksLow:
		row.Guard = roster.High.String()
	case blocksLow:
		row.Guard = roster.Low.String()
	case blocksHigh:
		row.Guard = roster.Overhead.String()
	default:
		row.Guard = "mixed"
	}
	if block.hits == 0 {
		row.OnBlock = &block.advantage
		row.Chip = block.damage
	}
	return true
}
