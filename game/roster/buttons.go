package roster

import (
	"slices"
	"strings"

	"github.com/backstep/backstep/game/internal/datafile"
)

// Buttons is a set of buttons, with a bit for each of System.Buttons.
type Buttons uint8

// The buttons of a game that names none of its own.
const (
	ButtonLight Buttons = 1 << iota
	ButtonMedium
	ButtonHeavy
	ButtonSpecial
)

// Button is one of a game's buttons.
type Button struct {
	// Name is in upper case, as inputs and pad files write it.
	Name string
	// Strength is the default for the normals on this button.
	Strength Strength
	// Shortcut makes the moves that it starts do the system's ShortcutPercent of their damage.
	Shortcut bool
}

// DefaultButtons returns those of a game that names none of its own: L, M, H and S.
func DefaultButtons() []Button {
	return []Button{{"L", StrengthLight, false}, {"M", StrengthMedium, false}, {"H", StrengthHeavy, false}, {"S", StrengthSpecial, true}}
}

func readButtons(t *datafile.Table) []Button {
	if !t.Since(2, "buttons") {
		return DefaultButtons()
	}
	var buttons []Button
	for _, entry := range t.Tables("buttons", MaxButtons) {
		entry.Require("name")
		button := Button{Strength: Strength(entry.Choice("strength", int(StrengthMedium), strengthNames())), Shortcut: entry.Bool("shortcut")}
		for _, name := range entry.Words("name", 1) {
			button.Name = strings.ToUpper(name)
			switch {
			case name == "" || len(name) > maxButtonLetters || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") != "":
				entry.Failf("name", "%s cannot be a button's name; use 1 to %d letters, such as LP", datafile.Quote(name), maxButtonLetters)
			case slices.ContainsFunc(buttons, func(other Button) bool { return other.Name == button.Name }):
				entry.Failf("name", "two buttons are called %s; rename one", button.Name)
			default:
				buttons = append(buttons, button)
			}
		}
	}
	if len(buttons) == 0 {
		return DefaultButtons()
	}
	return buttons
}

// ButtonNames returns the names of the game's buttons, in the order of their bits.
func (s *System) ButtonNames() []string {
	names := make([]string, len(s.Buttons))
	for i, button := range s.Buttons {
		names[i] = button.Name
	}
	return names
}

// ParseButtons reads buttons that are held together, such as "LM" or "lp+lk". It reports false if
// the text has anything else.
func (s *System) ParseButtons(text string) (buttons Buttons, ok bool) {
	buttons, _, ok = s.countButtons(text)
	return buttons, ok
}

// countButtons is ParseButtons that also counts the names, repeats included.
func (s *System) countButtons(text string) (buttons Buttons, count int, ok bool) {
	if text == "" {
		return 0, 0, true
	}
	for part := range strings.SplitSeq(text, "+") {
		for first := true; first || part != ""; first = false {
			index := s.longestButton(part)
			if index < 0 {
				return 0, 0, false
			}
			buttons |= 1 << index
			count++
			part = part[len(s.Buttons[index].Name):]
		}
	}
	return buttons, count, true
}

// longestButton returns the index of the longest name that text begins with, or -1.
func (s *System) longestButton(text string) int {
	found, size := -1, 0
	for i, button := range s.Buttons {
		if n := len(button.Name); n > size && n <= len(text) && strings.EqualFold(text[:n], button.Name) {
			found, size = i, n
		}
	}
	return found
}

// FormatButtons writes buttons for ParseButtons: "LM" if every name is one letter, and otherwise "LP+LK".
func (s *System) FormatButtons(buttons Buttons) string {
	var names []string
	separator := ""
	for i, button := range s.Buttons {
		if buttons&(1<<i) != 0 {
			names = append(names, button.Name)
		}
		if len(button.Name) > 1 {
			separator = "+"
		}
	}
	return strings.Join(names, separator)
}
