package combo

import (
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

const (
	// longestWait is how long an input may wait for its moment.
	longestWait = 5 * fight.FramesPerSecond
	// longestStartup is how long a move has to connect, when choosing that moment.
	longestStartup = 90

	neutral roster.Direction = 5
)

// attempt is a combo under way. A copy can try something without changing the original.
type attempt struct {
	*test
	state fight.State
	// held has side 1's input for each frame. Copies share its array, which is safe while only the newest goes on.
	held         []fight.Input
	hits, damage int32
	// dropped is set once the opponent has been free after a hit, and lateHit if they were then hit again.
	dropped, lateHit bool
	// missed is the first attack that continues the combo at no timing, which may be meant.
	missed *roster.Command
}

// check plays the combo, and reports whatever differs from what was expected.
func (c *test) check() (played Combo, ok bool) {
	a := attempt{test: c, state: c.Start}
	for i, next := range c.steps {
		if next.command == nil {
			for range next.run.Frames {
				a.hold(next.run.Input.Direction(1), next.run.Input.Buttons())
			}
		} else if !a.enterInTime(next.command) {
			c.table.Failf("inputs", "input %d, %s, never starts its move; check its cost and condition, and that the fighter has it", i+1, next.text)
			return Combo{}, false
		}
	}
	for waited := 0; waited < longestWait && (!a.dropped || !a.state.Fighters[0].Free()); waited++ {
		a.hold(neutral, 0)
	}
	switch {
	case a.lateHit:
		c.table.Failf("inputs", "the opponent is free after hit %d, so the rest is not a combo", a.hits)
	case a.hits == 0 && (c.anyFigures || c.Trial.Number > 0):
		c.table.Failf("inputs", "nothing hits, so a player could not pass it; change the inputs or the distance")
	case c.anyFigures && a.missed != nil:
		c.table.Failf("inputs", "%s misses; change the inputs or the distance", a.missed.Text)
	case c.anyFigures:
		played = c.Combo
		played.Inputs, played.Hits, played.Damage = a.held, a.hits, a.damage
		return played, true
	case !c.table.Has("hits") || !c.table.Has("damage"):
		c.table.Failf("inputs", "it needs both hits and damage; as it plays now, they are hits = %d and damage = %d", a.hits, a.damage)
	case a.hits != c.Hits || a.damage != c.Damage:
		why := ""
		if a.missed != nil {
			why = "; " + a.missed.Text + " misses"
		}
		c.table.Failf("hits", "it should give hits = %d and damage = %d, but gives hits = %d and damage = %d%s", c.Hits, c.Damage, a.hits, a.damage, why)
	default:
		played = c.Combo
		played.Inputs = a.held
		return played, true
	}
	return Combo{}, false
}

// hold plays one frame, with 6 toward the opponent.
func (a *attempt) hold(direction roster.Direction, buttons roster.Buttons) {
	s := &a.state
	Escape(s, a.Match, a.Escapes)
	a.dropped = a.dropped || a.hits > 0 && s.Fighters[1].Combo == 0
	in, landed := fight.NewInput(direction, buttons, s.Fighters[0].Toward), s.Fighters[0].HitsLanded
	s.Step(a.Match, [2]fight.Input{in})
	a.held = append(a.held, in)
	victim, fresh := &s.Fighters[1], s.Fighters[0].HitsLanded-landed
	switch {
	case fresh == 0:
	case a.dropped || victim.Combo != a.hits+fresh:
		a.dropped, a.lateHit = true, true
	default:
		a.hits, a.damage = victim.Combo, victim.ComboDamage
	}
}

// enterInTime enters a command at the first moment at which its move continues the combo, or if there
// is none, at the first at which the move starts.
func (a *attempt) enterInTime(c *roster.Command) bool {
	resting := neutral
	if c.Charge {
		resting = c.Motion[0]
	}
	chosen, works, waiting := -1, false, *a
	for wait := 0; !works && wait < longestWait && (chosen < 0 || !waiting.dropped); wait++ {
		trial := waiting
		if move := trial.enter(c); move != nil {
			works = move.Active.First == 0 || trial.connects(move)
			if works || chosen < 0 {
				chosen = wait
			}
		}
		waiting.hold(resting, 0)
	}
	if !works && a.missed == nil {
		a.missed = c
	}
	for range chosen {
		a.hold(resting, 0)
	}
	return chosen >= 0 && a.enter(c) != nil
}

// enter plays a command's input, and goes on until its move starts. It returns that move, or nil.
func (a *attempt) enter(c *roster.Command) *roster.Move {
	motion, buttons := c.Motion, c.Buttons
	if len(motion) == 0 {
		motion = []roster.Direction{neutral}
	}
	if !c.Chord {
		buttons &= -buttons
	}
	last := motion[len(motion)-1]
	for _, direction := range motion[:len(motion)-1] {
		a.hold(direction, 0)
	}
	if c.Release {
		a.hold(last, buttons)
		buttons = 0
	}
	fighter := &a.state.Fighters[0]
	for range longestWait {
		before := a.state
		a.hold(last, buttons)
		if move := a.started(&before, c); move != nil || fighter.Buffer == (roster.Set{}) {
			return move
		}
		last, buttons = neutral, 0
	}
	return nil
}

// started returns the move that the last step began, if the command is one of its inputs.
func (a *attempt) started(before *fight.State, c *roster.Command) *roster.Move {
	data, now := a.Match.Fighters[0], &a.state
	var begun []roster.MoveID
	// A move that hits on its first frame is still on that frame in the hitstop.
	if f, old := &now.Fighters[0], &before.Fighters[0]; f.Frame <= 1 && (f.Move != old.Move || old.Frame > 1) {
		begun = append(begun, f.Move)
	}
	for slot, e := range now.Entities[0] {
		if old := &before.Entities[0][slot]; e.Kind != 0 && e.Frame <= 1 && (e.Move != old.Move || old.Frame > 1) {
			begun = append(begun, e.Move)
		}
	}
	for i := range data.Commands {
		if own := &data.Commands[i]; slices.Contains(begun, own.Move) && covers(own, c) {
			return &data.Moves[own.Move]
		}
	}
	return nil
}

// covers reports whether a fighter's command, such as 236L/M, is what a combo means by one such as 236L.
func covers(own, meant *roster.Command) bool {
	sameMotion := slices.Equal(own.Motion, meant.Motion) || len(own.Motion)+len(meant.Motion) == 1
	return sameMotion && own.Air == meant.Air && own.Chord == meant.Chord && own.Buttons&meant.Buttons == meant.Buttons
}

// connects reports whether a move that has just begun lands before the combo drops.
func (a *attempt) connects(move *roster.Move) bool {
	for range longestStartup {
		for _, event := range a.state.Events() {
			landed := event.Kind == fight.EventHit || event.Kind == fight.EventCounterHit || event.Kind == fight.EventThrow
			if landed && event.Side == 1 && move == &a.Match.Fighters[0].Moves[event.Move] {
				return !a.dropped
			}
		}
		if a.dropped {
			break
		}
		a.state.Freeze = min(a.state.Freeze, 1)
		a.hold(neutral, 0)
	}
	return false
}
