package bot

import (
	"math"
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
)

// A trajectory cannot follow an expression, a branch or an entity. For those the bot plays the fight
// forward on a copy, in which the opponent is as it last saw them and presses nothing.

// forgetInputs removes from a fighter what the screen does not show.
func forgetInputs(f *fight.Fighter) {
	f.Pad, f.Buffer, f.BufferAge = fight.Pad{}, roster.Set{}, 0
	for i := range f.Pad.Runs {
		f.Pad.Runs[i] = fight.StickRun{Direction: numpad.Neutral, Facing: f.Facing, Frames: math.MaxUint8}
	}
}

// believed returns the state as the bot knows it.
func (b *Bot) believed() fight.State {
	s := *b.state
	them := &s.Fighters[1-b.side]
	*them, s.Entities[1-b.side] = *b.them, b.seen.Entities[1-b.side]
	forgetInputs(them)
	// What was seen may be half of a throw that is over.
	if them.Action == fight.Held || b.me.Action == fight.Held {
		them.Action, s.Fighters[b.side].Action = fight.Stand, fight.Stand
	}
	return s
}

// allowed reports whether the data lets a command work on the next frame.
func (b *Bot) allowed(c *roster.Command) bool {
	s := b.believed()
	s.Fighters[b.side].Frame++
	s.Fighters[b.side].Presses = 0
	return s.Allows(b.match, b.side+1, c)
}

// attacksIndirectly reports whether what a move does cannot be read from its own boxes.
func (b *Bot) attacksIndirectly(move *roster.Move) bool {
	leadsOn := len(move.Spawns) > 0 || len(move.Branches) > 0
	return move.Entity != 0 || move.Active.First == 0 && leadsOn
}

// rehearse tries a move on a copy, and returns its first contact and the move that makes it.
func (b *Bot) rehearse(id roster.MoveID, target trajectory) (hit expectedHit, by *roster.Move) {
	s := b.believed()
	them := &s.Fighters[1-b.side]
	them.Position.X, them.Position.Y = target.at.X, max(min(target.at.Y, b.rules.Arena.Ceiling), 0)
	if b.data.Moves[id].Entity == 0 {
		// An attack that is already under way must not be taken for this move's.
		s.Fighters[b.side].Projectiles = [roster.MaxProjectiles]fight.Projectile{}
		for slot, e := range s.Entities[b.side] {
			if busy(b.data, e) {
				s.Entities[b.side][slot] = fight.Entity{}
			}
		}
	}
	s.Start(b.match, b.side+1, id)
	return b.firstContact(&s, b.side)
}

// firstContact plays on until an attack of one side's connects.
func (b *Bot) firstContact(s *fight.State, side int) (hit expectedHit, by *roster.Move) {
	for hit.frames = 1; hit.frames <= horizonFrames; hit.frames++ {
		s.Freeze = 0
		s.Step(b.match, [2]fight.Input{})
		for _, event := range s.Events() {
			if int(event.Side) != side+1 || !slices.Contains([]fight.EventKind{fight.EventHit, fight.EventCounterHit, fight.EventBlock}, event.Kind) {
				continue
			}
			by = &b.match.Fighters[side].Moves[event.Move]
			hit.projectile = by.Entity != 0 || len(by.Hits) == 0
			if len(by.Hits) > 0 {
				hit.guard = by.Hits[0].Guard
			}
			return hit, by
		}
		f, data := &s.Fighters[side], b.match.Fighters[side]
		if f.Action != fight.Perform && !inFlight(f) && !anyBusy(data, &s.Entities[side]) {
			break
		}
	}
	return expectedHit{}, nil
}

// busy reports whether an entity is doing more than waiting.
func busy(owner *roster.Fighter, e fight.Entity) bool {
	return e.Kind != 0 && (e.Move != e.Data(owner).Idle || owner.Moves[e.Move].Active.First > 0)
}

func anyBusy(owner *roster.Fighter, entities *[roster.MaxEntities]fight.Entity) bool {
	return slices.ContainsFunc(entities[:], func(e fight.Entity) bool { return busy(owner, e) })
}

// entityThreat returns the attack that the bot can see coming from one of the opponent's entities.
func (b *Bot) entityThreat() (expectedHit, bool) {
	if !anyBusy(b.theirData, &b.seen.Entities[1-b.side]) {
		return expectedHit{}, false
	}
	s := b.believed()
	me := &s.Fighters[b.side]
	// Whatever was to hit in the frames that the bot has not seen yet has already done so, or missed.
	me.Action, me.Move, me.Reaction, me.Frame, me.Duration = fight.Rise, roster.NoMove, 0, 0, b.skill.reactionFrames
	for range b.skill.reactionFrames {
		s.Step(b.match, [2]fight.Input{})
	}
	hit, by := b.firstContact(&s, 1-b.side)
	return hit, by != nil
}
