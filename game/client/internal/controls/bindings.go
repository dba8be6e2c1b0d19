package controls

import (
	"slices"
	"strings"

	"github.com/backstep/backstep/game/fight"
)

// Action is what a key or button can be bound to.
type Action uint8

// The actions. The directions are in the order of fight.Input's bits. A Scheme says what the attacks do, which are
// named for the default one.
const (
	Up Action = iota
	Down
	Left
	Right
	Light
	Medium
	Heavy
	Special
	Throw
	Super
	Pause
	Seventh
	Eighth
	// Actions is how many there are.
	Actions
)

func (a Action) String() string {
	return [...]string{"up", "down", "left", "right", "light", "medium", "heavy", "special", "throw", "super", "pause", "button_7", "button_8"}[a]
}

// Layout has the controls of each action. Its slices are replaced and never changed, so a copy is safe.
type Layout [Actions][]Control

func (l *Layout) action(control Control) (Action, bool) {
	at := slices.IndexFunc(l[:], func(bound []Control) bool { return slices.Contains(bound, control) })
	return Action(at), at >= 0
}

func (l *Layout) input(scheme Scheme, controls []Control) (in fight.Input) {
	for _, control := range controls {
		if action, bound := l.action(control); bound {
			in |= scheme.input(action)
		}
	}
	return in
}

// Release takes a control from its action, which gets replacement instead if it would be left with none.
func (l *Layout) Release(control Control, replacement []Control) {
	if action, bound := l.action(control); bound {
		l[action] = without(l[action], control)
		if len(l[action]) == 0 {
			l[action] = replacement
		}
	}
}

func without(controls []Control, control Control) []Control {
	return slices.DeleteFunc(slices.Clone(controls), func(c Control) bool { return c == control })
}

// Model names a make of pad. All pads of a model share a layout, unless their players have their own.
type Model string

// unmapped ends the model of a pad whose buttons are known only by number. A pad that gains a
// mapping in a later release thus becomes a new model, and does not inherit names it no longer has.
const unmapped = "-unmapped"

// Standard reports whether the model's buttons are known by their places.
func (m Model) Standard() bool { return !strings.HasSuffix(string(m), unmapped) }

// DefaultLayout returns the layout that the model has until it is rebound.
func (m Model) DefaultLayout() Layout {
	if m.Standard() {
		return Layout{
			{"d-pad up"}, {"d-pad down"}, {"d-pad left"}, {"d-pad right"},
			{"west"}, {"north"}, {"east", "right bumper"}, {"south"}, {"left bumper"}, {"right trigger"}, {"start"},
			{"left trigger"}, {"right stick"},
		}
	}
	return Layout{
		{"hat up"}, {"hat down"}, {"hat left"}, {"hat right"},
		{"button 1"}, {"button 2"}, {"button 3"}, {"button 4"}, {"button 5"}, {"button 6"}, {"button 8", "button 10"},
		{"button 7"}, {"button 9"},
	}
}

// Bindings say what each key and button does.
type Bindings struct {
	// Keys are the keyboard's left and right halves. No key is in both.
	Keys [2]Layout
	// Pads has the models that were rebound.
	Pads map[Model]Layout
	// Players have layouts of their own, for a pad that is in their hands. The slice and its maps are replaced and never changed.
	Players []PlayerBindings
}

// DefaultBindings returns the bindings that docs/controls.md lists.
func DefaultBindings() Bindings {
	return Bindings{Pads: map[Model]Layout{}, Keys: [2]Layout{
		{{"w", "space"}, {"s"}, {"a"}, {"d"}, {"z"}, {"x"}, {"c"}, {"v"}, {"f"}, {"g"}, {"tab"}, {"r"}, {"t"}},
		{{"arrowup"}, {"arrowdown"}, {"arrowleft"}, {"arrowright"}, {"j"}, {"k"}, {"l"}, {"i"}, {"u"}, {"o"}, {"p"}, {"m"}, {"comma"}},
	}}
}

// Layout returns a device's layout.
func (b *Bindings) Layout(d *Device) Layout {
	if d.Keyboard() {
		return b.Keys[d.half]
	}
	if layout, rebound := b.playerLayout(d); rebound {
		return layout
	}
	if layout, rebound := b.Pads[d.model]; rebound {
		return layout
	}
	return d.model.DefaultLayout()
}

// Bind makes control the only one for an action. An action that loses its last control to this gets
// the old ones in exchange, so that nobody can lock themselves out of the menus.
func (b *Bindings) Bind(d *Device, action Action, control Control) {
	layout := b.Layout(d)
	replacement := without(layout[action], control)
	layout.Release(control, replacement)
	layout[action] = []Control{control}
	switch {
	case d.Keyboard():
		b.Keys[d.half] = layout
		b.Keys[1-d.half].Release(control, replacement)
	case d.Player != "":
		b.editPlayer(d.Player, func(pads map[Model]Layout) { pads[d.model.forPlayer()] = layout })
	default:
		b.Pads[d.model] = layout
	}
}

// Reset restores a device's defaults, which for a player's pad are its model's bindings. The keyboard's halves go together, since they trade keys.
func (b *Bindings) Reset(d *Device) {
	switch {
	case d.Keyboard():
		b.Keys = DefaultBindings().Keys
	case d.Player != "":
		b.editPlayer(d.Player, func(pads map[Model]Layout) { delete(pads, d.model.forPlayer()) })
	default:
		delete(b.Pads, d.model)
	}
}
