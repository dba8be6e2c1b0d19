package controls

import (
	"cmp"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// Attack is what one of the attack actions does in a game.
type Attack struct {
	Action Action
	// Name is in lower case.
	Name    string
	Buttons roster.Buttons
}

// Scheme gives a game's buttons to the attack actions, in order. Up to two actions that are left over press
// several at once. So a binding belongs to a button's place, and holds for every game.
type Scheme []Attack

func attackActions() []Action {
	return []Action{Light, Medium, Heavy, Special, Throw, Super, Seventh, Eighth}
}

// DefaultScheme is that of a game which names no buttons of its own.
func DefaultScheme() Scheme {
	buttons := [...]roster.Buttons{
		roster.ButtonLight, roster.ButtonMedium, roster.ButtonHeavy, roster.ButtonSpecial,
		roster.ButtonLight | roster.ButtonMedium, roster.ButtonHeavy | roster.ButtonSpecial,
	}
	var scheme Scheme
	for i, action := range attackActions()[:len(buttons)] {
		scheme = append(scheme, Attack{action, action.String(), buttons[i]})
	}
	return scheme
}

// HasDefaultButtons reports whether a game's buttons are L, M, H and S.
func HasDefaultButtons(system *roster.System) bool {
	return slices.Equal(system.ButtonNames(), []string{"L", "M", "H", "S"})
}

// NewScheme returns the scheme for a match. The actions that are left over get the first chords without a
// direction that both fighters have, and the names of their moves.
func NewScheme(m *roster.Match) Scheme {
	if HasDefaultButtons(m.System) {
		return DefaultScheme()
	}
	var scheme Scheme
	actions := attackActions()
	for i, name := range m.System.ButtonNames() {
		scheme = append(scheme, Attack{actions[i], strings.ToLower(name), 1 << i})
	}
	const maxChords = 2
	most := min(len(scheme)+maxChords, len(actions))
	// The mechanics' moves come first, and are the same for everyone.
	byMove := func(a, b roster.Command) int { return cmp.Or(cmp.Compare(a.Move, b.Move), cmp.Compare(a.Text, b.Text)) }
	for _, command := range slices.SortedFunc(slices.Values(m.Fighters[0].Commands), byMove) {
		same := func(other roster.Command) bool { return other.Chord && other.Buttons == command.Buttons }
		taken := slices.ContainsFunc(scheme, func(a Attack) bool { return a.Buttons == command.Buttons })
		if len(scheme) < most && command.Chord && len(command.Motion) == 0 && !taken && slices.ContainsFunc(m.Fighters[1].Commands, same) {
			name := strings.ReplaceAll(m.Fighters[0].Moves[command.Move].Name, "_", " ")
			scheme = append(scheme, Attack{actions[len(scheme)], name, command.Buttons})
		}
	}
	return scheme
}

// Uses reports whether an action does anything in the game.
func (s Scheme) Uses(action Action) bool { return action == Pause || s.input(action) != 0 }

func (s Scheme) input(action Action) fight.Input {
	if action <= Right {
		return fight.Up << action
	}
	for _, attack := range s {
		if attack.Action == action {
			return fight.Input(attack.Buttons) * fight.Light
		}
	}
	return 0
}
