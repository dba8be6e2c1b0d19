package framedata

import (
	"cmp"
	"math"
	"slices"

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
	// measured is the move that was last begun.
	measured roster.MoveID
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
	for s.Frame < longestTrial && !jumper.Airborne() && jumper.Action != fight.Land {
		s.Step(p.absent, [2]fight.Input{fight.Up})
	}
	for ; s.Frame < longestTrial && jumper.Airborne(); s.Step(p.absent, [2]fight.Input{}) {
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
	// It has the fighter's health, variables and reactions, since the mechanics expect those of any opponent.
	fighter := m.Fighters[0]
	target := &roster.Fighter{Health: fighter.Health, Bodies: [3]roster.Body{body, body, body}, Variables: fighter.Variables, Reactions: fighter.Reactions}
	return &roster.Match{System: m.System, Stage: m.Stage, Fighters: [2]*roster.Fighter{m.Fighters[0], target}}
}

// begin returns s with a move about to have its first frame. Setting it directly also reaches
// the moves that have no input of their own.
func (p *moveProbe) begin(s fight.State, id roster.MoveID) fight.State {
	move := &p.fighter.Moves[id]
	target := &s.Fighters[1]
	s.Start(p.absent, 1, id)
	s.Freeze = 0
	p.measured = id
	if move.Throw != nil && move.Throw.Air {
		target.Action = fight.Jump
		target.Position.Y = fixed.One
	}
	return s
}

// busy reports whether whoever makes the measured move is still at it. An entity is until it rests or
// is gone, and one that never does either counts for the length of the move.
func (p *moveProbe) busy(s *fight.State, frames int) bool {
	move := &p.fighter.Moves[p.measured]
	if move.Entity == 0 {
		return !s.Fighters[0].Free()
	}
	return frames <= int(move.Frames) && slices.ContainsFunc(s.Entities[0][:], func(e fight.Entity) bool {
		return e.Kind == move.Entity && e.Move == p.measured
	})
}

// entityWait is how long after a move its entities are given to attack.
const entityWait = 2 * fight.FramesPerSecond

// miss plays a move out, and returns the first and last frames on which it would have connected. Like a
// projectile, an entity that the move brings on counts for the first frame alone.
func (p *moveProbe) miss(s fight.State) (first, last, total int) {
	own := p.fighter.Moves[p.measured].Entity
	for frame := 1; frame <= longestTrial; frame++ {
		probe := s
		probe.Fighters[0].Projectiles = [roster.MaxProjectiles]fight.Projectile{}
		probe.StepWithoutKnockouts(p.everywhere, [2]fight.Input{})
		s.StepWithoutKnockouts(p.absent, [2]fight.Input{})
		if total == frame-1 && p.busy(&s, frame) {
			total = frame
		} else if first > 0 || frame > total+entityWait || s.Entities[0] == [roster.MaxEntities]fight.Entity{} || own != 0 {
			break
		}
		for _, event := range probe.Events() {
			attacks := event.Kind == fight.EventHit || event.Kind == fight.EventThrow
			if attacks && (first == 0 || p.fighter.Moves[event.Move].Entity == own) {
				first, last = cmp.Or(first, frame), frame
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

// try plays a move past its startup, until both fighters are free. The target holds the first of stances that
// keeps it from being hit on each frame, or else the last.
func (p *moveProbe) try(s fight.State, startup int, stances ...roster.Direction) trial {
	var t trial
	attacker, target := &s.Fighters[0], &s.Fighters[1]
	attackerBusy, targetBusy, frozen := 0, 0, 0
	for frame := 1; frame <= longestTrial; frame++ {
		before := s
		var spared [2]int32
		for _, stance := range stances {
			s = before
			spared = s.StepWithoutKnockouts(p.everywhere, [2]fight.Input{1: fight.NewInput(stance, 0, target.Toward)})
			if !happened(&s, fight.EventHit) {
				break
			}
		}
		t.damage += int(spared[1])
		t.knockdown = t.knockdown || target.Action == fight.KnockedDown
		t.thrown = t.thrown || target.Action == fight.Held
		// An entity's hitstop is no part of its move.
		if slices.ContainsFunc(before.Entities[0][:], func(e fight.Entity) bool { return e.Move == p.measured && e.Hitstop > 0 }) {
			frozen++
		}
		busy := p.busy(&s, frame-frozen)
		if busy {
			attackerBusy = frame
		}
		if !target.Free() {
			targetBusy = frame
		}
		if frame >= startup && !busy && target.Free() && attacker.Projectiles == [roster.MaxProjectiles]fight.Projectile{} {
			break
		}
	}
	t.advantage = targetBusy - attackerBusy
	t.damage += int(p.fighter.Health - target.Health)
	t.hits = s.Hits()
	return t
}

// fill adds what the move does on hit and on block, and reports whether it connected.
func (p *moveProbe) fill(row *Move, start *fight.State) bool {
	const neutral, standing, crouching roster.Direction = 5, 4, 1
	hit := p.try(*start, row.Startup, neutral)
	if hit.hits == 0 {
		return false
	}
	row.OnHit = &hit.advantage
	row.Knockdown = hit.knockdown
	row.Damage = hit.damage
	row.Hits = hit.hits

	block := p.try(*start, row.Startup, crouching, standing)
	blocksHigh, blocksLow := p.try(*start, row.Startup, standing).hits == 0, p.try(*start, row.Startup, crouching).hits == 0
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
