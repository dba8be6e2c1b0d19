package loopsearch

import (
	"slices"
	"strconv"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// noCommand stands where a place in a fighter's Commands names nothing.
const noCommand = -1

// action is to hold a direction, and from some frame on to enter a command until its move starts.
type action struct {
	stick       roster.Direction
	delayFrames int
	command     int
	// holdFrames is how long its buttons then stay down, for a move that charges.
	holdFrames int
}

// plan is what the attacker does between two contacts. An empty one waits for an attack that is under way.
type plan []action

// attacker draws plans for a fighter.
type attacker struct {
	data *roster.Fighter
	// commands has one way into each move on the ground and one in the air. setups are those that do not strike.
	commands, setups []int
}

func newAttacker(data *roster.Fighter) attacker {
	a := attacker{data: data, commands: distinctCommands(data)}
	for _, index := range a.commands {
		if move := &data.Moves[data.Commands[index].Move]; len(move.Hits) == 0 && move.Throw == nil || move.Entity != 0 {
			a.setups = append(a.setups, index)
		}
	}
	return a
}

// distinctCommands prefers a command that does full damage to a shortcut.
func distinctCommands(data *roster.Fighter) (commands []int) {
	for i := range data.Commands {
		c := &data.Commands[i]
		same := slices.IndexFunc(commands, func(j int) bool { return data.Commands[j].Move == c.Move && data.Commands[j].Air == c.Air })
		if same < 0 {
			commands = append(commands, i)
		} else if data.Commands[commands[same]].Shortcut() && !c.Shortcut() {
			commands[same] = i
		}
	}
	return commands
}

// randomPlan is up to two moves that set something up, and then one of the candidates.
func (a *attacker) randomPlan(random *fixed.Rand, f *fight.Fighter, candidates []int) (p plan) {
	const waitShare = 12
	if len(candidates) == 0 || random.IntN(waitShare) == 0 {
		return nil
	}
	for setups := [...]int{0, 0, 0, 0, 1, 1, 1, 2}[random.IntN(8)]; setups > 0 && len(a.setups) > 0; setups-- {
		p = append(p, a.randomAction(random, a.setups, f.Airborne()))
	}
	return append(p, a.randomAction(random, candidates, f.Airborne() || len(p) > 0))
}

// randomAction often has no delay, since a cancel or a link is at its best on its first frame.
func (a *attacker) randomAction(random *fixed.Rand, commands []int, mayBeAirborne bool) action {
	const longestHold = 60
	next := action{
		command:     commands[random.IntN(len(commands))],
		stick:       [...]roster.Direction{numpad.Neutral, numpad.Forward, numpad.Forward}[random.IntN(3)],
		delayFrames: random.IntN([...]int{1, 1, 25, 50, 110}[random.IntN(5)]),
	}
	c := &a.data.Commands[next.command]
	if c.Air && (!mayBeAirborne || random.IntN(2) == 0) {
		next.stick = [...]roster.Direction{numpad.Up, numpad.UpForward, numpad.UpForward}[random.IntN(3)]
	}
	if len(a.data.Moves[c.Move].Branches) > 0 {
		next.holdFrames = random.IntN(longestHold)
	}
	return next
}

// performer plays a plan as side 1.
type performer struct {
	data *roster.Fighter
	left plan
	// waited counts the frames of the present action.
	waited     int
	held       roster.Buttons
	holdFrames int
}

// input prepares a fighter for the next step, and returns what they hold.
func (p *performer) input(f *fight.Fighter) fight.Input {
	stick, command := numpad.Neutral, noCommand
	if len(p.left) > 0 {
		stick = p.left[0].stick
		if p.waited >= p.left[0].delayFrames {
			command = p.left[0].command
		}
	}
	p.holdFrames--
	if p.holdFrames < 0 {
		p.held = 0
	}
	enter(f, command)
	// The pad has these buttons down already, so that they are not read as a press.
	f.Pad.Runs[0].Buttons = p.held
	return fight.NewInput(stick, p.held, f.Toward)
}

// advance follows a step, and returns the input that took effect in it, if any.
func (p *performer) advance(f *fight.Fighter) string {
	if len(p.left) == 0 {
		return ""
	}
	now := p.left[0]
	p.waited++
	switch {
	case f.Action == fight.Prejump && f.Frame == 1:
		return strconv.Itoa(int(now.stick))
	case p.waited <= now.delayFrames || f.Buffer != (roster.Set{}):
		return ""
	}
	c := &p.data.Commands[now.command]
	p.left, p.waited, p.held, p.holdFrames = p.left[1:], 0, c.Buttons, now.holdFrames
	return c.Text
}

// enter puts just these commands in a fighter's buffer. So every motion takes no time, and every charge is ready.
func enter(f *fight.Fighter, commands ...int) {
	f.Buffer, f.BufferAge = roster.Set{}, 0
	for _, command := range commands {
		if command != noCommand {
			f.Buffer.Add(command)
		}
	}
}
