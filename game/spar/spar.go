// Package spar plays series of matches in virtual time, between bots or looped inputs, and counts the wins and
// where the damage came from.
//
// It is exported for the commands' sake, and its Go names are not promised to later releases.
package spar

import (
	"cmp"
	"context"
	"slices"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/pad"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// Controller gives a side's input for the frame after a state.
type Controller func(*fight.State) fight.Input

// Player makes the controller of side 1 or 2 for one match.
type Player func(m *roster.Match, side int, seed uint64) Controller

// Bot is a player that begins each match knowing nothing of the opponent.
func Bot(level bot.Level) Player {
	return func(m *roster.Match, side int, seed uint64) Controller { return bot.New(m, side, level, seed).Input }
}

// Loop plays a script over and over from the first frame, with right meaning forward. An empty one is neutral.
func Loop(script pad.Script) Player {
	return func(_ *roster.Match, side int, _ uint64) Controller {
		run, used := 0, 0
		return func(s *fight.State) fight.Input {
			if len(script) == 0 {
				return 0
			}
			in := script[run].Input
			if used++; used >= script[run].Frames {
				run, used = (run+1)%len(script), 0
			}
			if s.Fighters[side-1].Facing < 0 {
				return in.Mirrored()
			}
			return in
		}
	}
}

// Series is some matches between two fighters. The same series always gives the same result.
type Series struct {
	Fighters [2]string
	Players  [2]Player
	// Stages are played on in turn. Empty means all of the roster's.
	Stages  []string
	Matches int
	Seed    uint64
}

// Result is how a series went. Each pair is side 1's, then side 2's.
type Result struct {
	Fighters [2]string `json:"fighters"`
	Wins     [2]int    `json:"wins"`
	Draws    int       `json:"draws"`
	Rounds   int       `json:"rounds"`
	// TimeOuts are the rounds that the clock ended.
	TimeOuts int       `json:"time_outs"`
	Damage   [2]Damage `json:"damage"`
}

// Play plays the series. It fails if the roster lacks a name, or when ctx ends.
func (s Series) Play(ctx context.Context, content *roster.Roster) (Result, error) {
	stages, seeds := s.Stages, fixed.NewRand(s.Seed)
	if len(stages) == 0 {
		stages = content.Stages()
	}
	result := Result{Damage: [2]Damage{{}, {}}}
	for i := range s.Matches {
		m, err := content.Match(s.Fighters[0], s.Fighters[1], stages[i%len(stages)])
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return Result{}, err
		}
		seed := seeds.Uint64()
		result.play(m, s.Players[0](m, 1, seed), s.Players[1](m, 2, seed))
	}
	return result, nil
}

func (r *Result) play(m *roster.Match, one, two Controller) {
	r.Fighters = [2]string{m.Fighters[0].Name, m.Fighters[1].Name}
	for s := fight.New(m); ; {
		fighting, health := s.Phase == fight.Fighting, [2]int32{s.Fighters[0].Health, s.Fighters[1].Health}
		s.Step(m, [2]fight.Input{one(&s), two(&s)})
		for side := 0; fighting && side < 2; side++ {
			r.Damage[side].note(m.Fighters[side], side+1, s.Events(), int(health[1-side]-s.Fighters[1-side].Health))
		}
		if fighting && s.Phase != fight.Fighting {
			r.Rounds++
			if s.Ending == fight.TimeOut {
				r.TimeOuts++
			}
		}
		if winner, decided := s.Decided(m); decided {
			if winner == 0 {
				r.Draws++
			} else {
				r.Wins[winner-1]++
			}
			return
		}
	}
}

// noMove is the Source of health that is lost without a contact, as to a poison. No move can have this name.
const noMove = "(other)"

// Source is what one move did.
type Source struct {
	Move string `json:"move"`
	// Damage is the health that it took, with any that went through a block.
	Damage  int64 `json:"damage"`
	Hits    int   `json:"hits"`
	Blocked int   `json:"blocked"`
}

// Damage is a fighter's sources of damage, the greatest first.
type Damage []Source

// Add counts a source in with any of the same move.
func (d *Damage) Add(s Source) {
	if i := slices.IndexFunc(*d, func(old Source) bool { return old.Move == s.Move }); i >= 0 {
		old := (*d)[i]
		s.Damage, s.Hits, s.Blocked = s.Damage+old.Damage, s.Hits+old.Hits, s.Blocked+old.Blocked
		*d = slices.Delete(*d, i, i+1)
	}
	at, _ := slices.BinarySearchFunc(*d, s, func(a, b Source) int {
		return cmp.Or(cmp.Compare(b.Damage, a.Damage), cmp.Compare(a.Move, b.Move))
	})
	*d = slices.Insert(*d, at, s)
}

// note counts one frame's contacts by a side. The first is credited with all the health that the other lost.
func (d *Damage) note(data *roster.Fighter, side int, events []fight.Event, lost int) {
	for _, event := range events {
		source := Source{Damage: int64(max(lost, 0))}
		switch kind := event.Kind; {
		case int(event.Side) != side:
			continue
		case kind == fight.EventHit, kind == fight.EventCounterHit, kind == fight.EventSlam:
			source.Hits = 1
		case kind == fight.EventBlock, kind == fight.EventAbsorb:
			source.Blocked = 1
		default:
			continue
		}
		source.Move, lost = data.Moves[event.Move].Name, 0
		d.Add(source)
	}
	if lost > 0 {
		d.Add(Source{Move: noMove, Damage: int64(lost)})
	}
}
