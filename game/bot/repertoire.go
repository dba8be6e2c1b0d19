package bot

import (
	"slices"

	"github.com/backstep/backstep/game/roster"
)

// repertoire is what the bot works out once from its fighter's data.
type repertoire struct {
	// twins has, for each command, another way into its move that differs in being a shortcut, or nil.
	twins []*roster.Command
	// versions has, for each move, how many share its motion, as the strengths of a special do.
	versions []int
	// escapes are the commands that work only in a stun, a fall or a knockdown.
	escapes []*roster.Command
	// airMovements counts the ways to move in the air. A fighter with more of them jumps more.
	airMovements int
	hasSuper     bool
}

func newRepertoire(data *roster.Fighter) repertoire {
	r := repertoire{twins: make([]*roster.Command, len(data.Commands)), versions: slices.Repeat([]int{1}, len(data.Moves))}
	var airMovements roster.Set
	for i := range data.Commands {
		c, move := &data.Commands[i], &data.Moves[data.Commands[i].Move]
		r.twins[i] = twin(data, c)
		r.versions[c.Move] = max(r.versions[c.Move], countVersions(data, c))
		r.hasSuper = r.hasSuper || move.Kind == roster.Super
		if move.From != 0 {
			r.escapes = append(r.escapes, c)
		}
		if c.Air && move.Kind == roster.Movement && move.StartsFreely() && !airMovements.Has(int(c.Move)) {
			airMovements.Add(int(c.Move))
			r.airMovements++
		}
	}
	return r
}

func twin(data *roster.Fighter, c *roster.Command) *roster.Command {
	for i := range data.Commands {
		if other := &data.Commands[i]; other.Move == c.Move && other.Air == c.Air && other.Shortcut() != c.Shortcut() {
			return other
		}
	}
	return nil
}

func countVersions(data *roster.Fighter, c *roster.Command) (count int) {
	for i := range data.Commands {
		other := &data.Commands[i]
		if len(c.Motion) > 1 && other.Air == c.Air && slices.Equal(other.Motion, c.Motion) && data.Moves[other.Move].Cost == 0 {
			count++
		}
	}
	return count
}
