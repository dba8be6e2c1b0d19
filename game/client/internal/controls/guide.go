package controls

import (
	"cmp"
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// The words that join the names of controls in a Guide's answer.
const (
	Together = "+"
	Either   = "/"
	// Motion stands for the keys of a long motion.
	Motion = "the motion"
)

// Guide says what a player presses for an input.
type Guide struct {
	Scheme Scheme
	// Name returns the name of an action's control, or "" for a direction on a stick, which an arrow shows well enough.
	Name func(Action) string
}

// Guide names the controls of the one among a player's devices that they last used. Someone who has both halves of
// the keyboard may move on one and attack on the other, and is taken to until they are seen not to.
func (h *Hub) Guide(devices []*Device) Guide {
	latest := func(devices []*Device, at func(*Device) int) *Device {
		return slices.MaxFunc(devices, func(a, b *Device) int { return cmp.Compare(at(a), at(b)) })
	}
	if len(devices) == 0 {
		devices = h.Devices
	}
	moving := latest(devices, func(d *Device) int { return max(d.movedAt, d.attackedAt) })
	attacking := moving
	if moving.Keyboard() {
		halves := slices.DeleteFunc(slices.Clone(devices), func(d *Device) bool { return !d.Keyboard() })
		moving = latest(halves, func(d *Device) int { return d.movedAt })
		attacking = latest(halves, func(d *Device) int { return d.attackedAt })
		if attacking.attackedAt == 0 {
			attacking = halves[(slices.Index(halves, moving)+1)%len(halves)]
		}
	}
	return Guide{Scheme: h.Scheme, Name: func(action Action) string {
		d := attacking
		if action <= Right {
			d = moving
		}
		switch bound := h.bindings.Layout(d)[action]; {
		case action <= Right && !d.Keyboard():
			return ""
		case len(bound) == 0:
			return "NONE"
		default:
			return bound[0].Label()
		}
	}}
}

// Keys returns the names of the controls that enter a command for a fighter with a facing, in order, with Together
// or Either between those that belong to one press.
func (g Guide) Keys(c *roster.Command, facing int8) []string {
	keys := g.directions(c.Motion, facing)
	if len(keys) > 0 && c.Buttons != 0 {
		keys = append(keys, Together)
	}
	return append(keys, g.buttons(c)...)
}

// directions returns Motion in place of keys that would have to be drawn too small to read. Its arrows show it.
func (g Guide) directions(motion []roster.Direction, facing int8) (keys []string) {
	const alwaysNamed, mostLetters = 2, 7
	letters := 0
	for _, direction := range motion {
		in := fight.NewInput(direction, 0, facing)
		var held []string
		for action := Up; action <= Right; action++ {
			if in&g.Scheme.input(action) != 0 && g.Name(action) != "" {
				held = append(held, g.Name(action))
				letters += len(g.Name(action))
			}
		}
		keys = append(keys, joined(held, Together)...)
	}
	if len(motion) > alwaysNamed && letters > mostLetters {
		return []string{Motion}
	}
	return keys
}

func (g Guide) buttons(c *roster.Command) []string {
	var names []string
	for _, attack := range g.Scheme {
		single := attack.Buttons&(attack.Buttons-1) == 0
		switch {
		case c.Chord && attack.Buttons == c.Buttons:
			return []string{g.Name(attack.Action)}
		case single && attack.Buttons&c.Buttons != 0:
			names = append(names, g.Name(attack.Action))
		}
	}
	if c.Chord {
		return joined(names, Together)
	}
	return joined(names, Either)
}

func joined(names []string, word string) (all []string) {
	for _, name := range names {
		all = append(all, word, name)
	}
	return all[min(1, len(all)):]
}
