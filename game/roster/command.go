package roster

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// Buttons is a set of buttons.
type Buttons uint8

// The buttons, in the order of buttonLetters.
const (
	ButtonLight Buttons = 1 << iota
	ButtonMedium
	ButtonHeavy
	ButtonSpecial
)

const buttonLetters = "lmhs"

// Direction is a stick position in numpad notation for a fighter who faces right: 5 is neutral,
// 6 is forward and 2 is down.
type Direction uint8

// Command is one way to start a move.
type Command struct {
	// Text is the notation, such as "236L/M".
	Text string
	Move MoveID
	Air  bool
	// Motion is the directions in order. With Charge, the first must be held.
	Motion []Direction
	Charge bool
	// Buttons must be pressed together if Chord is set; otherwise any one of them will do.
	Buttons Buttons
	Chord   bool
}

// parseCommand reads lower-case notation: [j.] directions buttons.
func parseCommand(text string) (Command, error) {
	rest, air := strings.CutPrefix(text, "j.")
	c := Command{Text: text[:len(text)-len(rest)] + strings.ToUpper(rest), Air: air}
	if len(rest) > 2 && rest[0] == '[' && rest[2] == ']' {
		if !strings.ContainsAny(rest[1:2], "2468") {
			return c, errors.New("only 2, 4, 6 or 8 can be charged")
		}
		c.Charge = true
		rest = rest[1:2] + rest[3:]
	}
	for ; rest != "" && '1' <= rest[0] && rest[0] <= '9'; rest = rest[1:] {
		direction := Direction(rest[0] - '0')
		// The stick can only enter a direction twice by leaving it.
		if n := len(c.Motion); n > 0 && c.Motion[n-1] == direction {
			if direction == 5 {
				return c, errors.New("5 cannot follow 5")
			}
			c.Motion = append(c.Motion, 5)
		}
		c.Motion = append(c.Motion, direction)
	}
	letters := strings.Split(rest, "/")
	if len(letters) == 1 {
		letters = strings.Split(rest, "")
		c.Chord = len(letters) > 1
	}
	for _, letter := range letters {
		index := strings.Index(buttonLetters, letter)
		if len(letter) != 1 || index < 0 || c.Buttons&(1<<index) != 0 {
			return c, errors.New("the directions 1 to 9 come first, then the buttons L, M, H or S, each once")
		}
		c.Buttons |= 1 << index
	}
	return c, c.validate()
}

func (c *Command) validate() error {
	switch {
	case len(c.Motion) > MaxMotion:
		return fmt.Errorf("it has more than %d directions", MaxMotion)
	case c.Charge && (len(c.Motion) < 2 || c.Buttons == 0):
		return errors.New("a charge needs a direction and a button after it")
	case c.Buttons == 0 && len(c.Motion) == 0:
		return errors.New("it has no direction and no button")
	}
	return nil
}

// Shortcut reports whether the command uses the Special button, which costs damage.
func (c *Command) Shortcut() bool { return c.Buttons&ButtonSpecial != 0 }

// Presses is how many buttons the command needs at once.
func (c *Command) Presses() int {
	if c.Chord {
		return bits.OnesCount8(uint8(c.Buttons))
	}
	return min(int(c.Buttons), 1)
}

// difficulty ranks motions so that one wins over any that is done by accident on its way.
func (c *Command) difficulty() int {
	if len(c.Motion) == 0 {
		return 0
	}
	rank := 3 * len(c.Motion)
	switch last := c.Motion[len(c.Motion)-1]; {
	case last == 5:
	case last%2 == 0:
		rank++
	default:
		// 623 often overshoots into 6236, and must still beat 236.
		rank += 2
	}
	return rank
}

// sortCommands puts first the command that wins when several match.
func sortCommands(commands []Command, moves []Move, priorities []int32) {
	ranks := func(c *Command) []int {
		move := &moves[c.Move]
		return []int{
			int(priorities[c.Move]), boolToInt(move.Kind == Super), boolToInt(move.FollowUp),
			boolToInt(len(c.Motion) > 1 && c.Buttons != 0), c.Presses(), c.difficulty(),
			int(move.Cost), -bits.OnesCount16(move.Stances), int(c.Buttons),
		}
	}
	slices.SortStableFunc(commands, func(a, b Command) int {
		return cmp.Or(slices.Compare(ranks(&b), ranks(&a)), cmp.Compare(a.Move, b.Move))
	})
}

// clashes reports whether one press can only ever mean both commands at once.
func (c *Command) clashes(other *Command) bool {
	sameButtons := c.Buttons == other.Buttons || !c.Chord && c.Buttons&other.Buttons != 0
	return sameButtons && c.Air == other.Air && c.Charge == other.Charge && c.Chord == other.Chord &&
		slices.Equal(c.Motion, other.Motion)
}

func boolToInt(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
