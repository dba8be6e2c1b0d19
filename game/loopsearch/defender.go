package loopsearch

import (
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
)

// stance is what the defender does when they are not guessing.
type stance uint8

const (
	standing stance = iota
	crouching
	// blocking is always at the right height.
	blocking
)

// guess is one thing for the defender to try at the first chance: a direction or a move, after a recovery or none.
type guess struct {
	stick             roster.Direction
	command, recovery int
}

// defender is what a fighter can do for free. A way out that costs meter runs out, so it does not excuse a loop.
type defender struct {
	// recoveries are the commands that work in a stun or a fall, such as an air recovery or a quick rise.
	recoveries []int
	tech       int
	// guesses begin with those that most often work.
	guesses []guess
}

func newDefender(data *roster.Fighter) defender {
	d := defender{tech: noCommand}
	tries := []guess{{stick: numpad.Up, command: noCommand}, {stick: numpad.DownBack, command: noCommand}, {stick: numpad.UpForward, command: noCommand}, {stick: numpad.UpBack, command: noCommand}}
	for _, index := range distinctCommands(data) {
		c := &data.Commands[index]
		switch move := &data.Moves[c.Move]; {
		case move.Cost > 0 || len(move.Costs) > 0 || move.FollowUp:
		case !move.StartsFreely():
			d.recoveries = append(d.recoveries, index)
		case !c.Air:
			tries = append(tries, guess{stick: numpad.DownBack, command: index})
			if move.Throw != nil && move.Throw.Techable {
				d.tech = index
			}
		}
	}
	for _, recovery := range slices.Concat([]int{noCommand}, d.recoveries) {
		for _, g := range tries {
			g.recovery = recovery
			d.guesses = append(d.guesses, g)
		}
	}
	return d
}

// input prepares a fighter who makes a guess for the next step, and returns what they hold.
func (d *defender) input(f *fight.Fighter, g guess) fight.Input {
	if f.Action == fight.Held {
		enter(f, d.tech)
	} else {
		enter(f, g.command, g.recovery)
	}
	return fight.NewInput(g.stick, 0, f.Toward)
}
