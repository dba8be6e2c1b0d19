package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/controls"
)

// typedLayout is a default layout, and the table of the file that is to be laid over it.
type typedLayout struct {
	layout *controls.Layout
	where  string
	names  table
}

// claim is the file's naming of a control.
type claim struct {
	// key is where the file names it, and replaced are the default controls of that action.
	key      string
	replaced []controls.Control
}

// binder lays tables over the default layouts of one piece of hardware.
type binder struct {
	parse  func(name string) (controls.Control, error)
	claims map[controls.Control]claim
}

func (s *Settings) bind(parse func(name string) (controls.Control, error), layouts ...typedLayout) error {
	b := binder{parse, map[controls.Control]claim{}}
	for _, typed := range layouts {
		if err := b.bindNamed(typed); err != nil {
			return err
		}
	}
	for _, typed := range layouts {
		s.Warnings = append(s.Warnings, b.bindRest(typed)...)
	}
	return nil
}

func (b *binder) bindNamed(typed typedLayout) error {
	var actions []string
	for action := range controls.Actions {
		actions = append(actions, action.String())
	}
	for _, name := range slices.Sorted(maps.Keys(typed.names)) {
		action := slices.Index(actions, name)
		if action < 0 {
			return fmt.Errorf("%s: %.40q is not an action; choose from %s", typed.where, name, strings.Join(actions, ", "))
		}
		key := typed.where + "." + name
		var bound []controls.Control
		for _, named := range typed.names[name] {
			control, err := b.parse(strings.Join(strings.Fields(named.text), " "))
			if err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
			if other, claimed := b.claims[control]; claimed {
				return fmt.Errorf("%s: %q is also in %s; remove one", key, control, other.key)
			}
			b.claims[control] = claim{key, typed.layout[action]}
			bound = append(bound, control)
		}
		typed.layout[action] = bound
	}
	return nil
}

// bindRest leaves the actions that the file does not name with the defaults that it has not claimed. An action
// that loses them all swaps with the one that took its first, as it does in the menu.
func (b *binder) bindRest(typed typedLayout) (warnings []string) {
	for action := range controls.Actions {
		defaults := typed.layout[action]
		if _, named := typed.names[action.String()]; named || len(defaults) == 0 {
			continue
		}
		key, taker := typed.where+"."+action.String(), b.claims[defaults[0]]
		bound := b.unclaimed(defaults)
		// Few games use the last two actions, and files from before they existed may have given their keys away.
		if action > controls.Pause {
			typed.layout[action] = bound
			continue
		}
		if len(bound) == 0 {
			bound = b.unclaimed(taker.replaced)
			for _, control := range bound {
				b.claims[control] = claim{key: key}
			}
		}
		if len(bound) == 0 {
			warnings = append(warnings, fmt.Sprintf("%s is left with nothing to press, since %s has %q; give it another", key, taker.key, defaults[0]))
		}
		typed.layout[action] = bound
	}
	return warnings
}

func (b *binder) unclaimed(all []controls.Control) (free []controls.Control) {
	for _, control := range all {
		if _, claimed := b.claims[control]; !claimed {
			free = append(free, control)
		}
	}
	return free
}
