package roster

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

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
	// Release makes letting go of a button count in place of pressing it.
	Release bool

	// otherShortcuts is where the game's shortcut buttons differ from the default, ButtonSpecial.
	otherShortcuts Buttons
}

// respell gives the two spellings of a chord, L+M and LM, the one that the first release reads.
func (s *System) respell(text string) string {
	joined := strings.ReplaceAll(text, "+", "")
	if _, err := s.ParseCommand(text); err == nil && !slices.ContainsFunc(s.Buttons, func(b Button) bool { return len(b.Name) > 1 }) {
		return joined
	}
	return text
}

// ParseCommand reads notation such as "j.236L/M" for the game's buttons. The command's Move is not set.
func (s *System) ParseCommand(text string) (Command, error) {
	c, err := s.parseCommand(strings.ToLower(text))
	if err != nil {
		first, second := s.Buttons[0].Name, s.Buttons[min(1, len(s.Buttons)-1)].Name
		return c, fmt.Errorf(`%w; write it like "2%s", "j.%s", "236%[4]s/%[2]s", "[4]6%[3]s" or %[5]q`,
			err, second, s.Buttons[min(2, len(s.Buttons)-1)].Name, first, s.FormatButtons(3))
	}
	return c, nil
}

// parseCommand reads lower-case notation: [j.] directions buttons.
func (s *System) parseCommand(text string) (Command, error) {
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
	if len(rest) > 2 && rest[0] == ']' && rest[len(rest)-1] == '[' {
		c.Release, rest = true, rest[1:len(rest)-1]
	}
	if err := s.parseCommandButtons(&c, rest); err != nil {
		return c, err
	}
	return c, c.validate()
}

func (s *System) parseCommandButtons(c *Command, text string) error {
	alternatives := strings.Split(text, "/")
	for _, alternative := range alternatives {
		buttons, count, ok := s.countButtons(alternative)
		if !ok || count != bits.OnesCount8(uint8(buttons)) || c.Buttons&buttons != 0 || len(alternatives) > 1 && count != 1 {
			names := s.ButtonNames()
			list := strings.TrimPrefix(strings.Join(names[:len(names)-1], ", ")+" or "+names[len(names)-1], " or ")
			return fmt.Errorf("the directions 1 to 9 come first, then the buttons %s, each once", list)
		}
		c.Buttons |= buttons
		c.Chord = count > 1
	}
	c.otherShortcuts = ButtonSpecial
	for i, button := range s.Buttons {
		c.otherShortcuts ^= Buttons(boolToInt(button.Shortcut)) << i
	}
	return nil
}

func (c *Command) validate() error {
	switch {
	case len(c.Motion) > MaxMotion:
		return fmt.Errorf("it has more than %d directions", MaxMotion)
	case c.Charge && (len(c.Motion) < 2 || c.Buttons == 0):
		return errors.New("a charge needs a direction and a button after it")
	case c.Release && c.Chord:
		return errors.New("only one button can be released at a time")
	case c.Buttons == 0 && len(c.Motion) == 0:
		return errors.New("it has no direction and no button")
	}
	return nil
}

// Shortcut reports whether the command uses a shortcut button, such as Special, which costs damage.
func (c *Command) Shortcut() bool { return c.Buttons&(ButtonSpecial^c.otherShortcuts) != 0 }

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
			int(move.Cost), len(move.Costs), -bits.OnesCount16(move.Stances), boolToInt(move.If != nil), boolToInt(move.From != 0), int(c.Buttons),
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
		c.Release == other.Release && slices.Equal(c.Motion, other.Motion)
}

func boolToInt(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
