package controls

import (
	"maps"
	"slices"
	"strings"
)

// AnyStandardPad is the model under which a player's bindings for every standard pad are kept.
const AnyStandardPad Model = "standard"

// PlayerBindings are those that go with a person from one pad to the next.
type PlayerBindings struct {
	Name string
	// Pads has AnyStandardPad, and the sticks whose buttons are known only by number.
	Pads map[Model]Layout
}

func (m Model) forPlayer() Model {
	if m.Standard() {
		return AnyStandardPad
	}
	return m
}

// player returns the place in Players of a name in any letter case, or -1.
func (b *Bindings) player(name string) int {
	return slices.IndexFunc(b.Players, func(p PlayerBindings) bool { return strings.EqualFold(p.Name, name) })
}

func (b *Bindings) playerLayout(d *Device) (layout Layout, rebound bool) {
	if at := b.player(d.Player); at >= 0 {
		layout, rebound = b.Players[at].Pads[d.model.forPlayer()]
	}
	return layout, rebound
}

// editPlayer changes a copy of a player's layouts. A player who is left with none is forgotten.
func (b *Bindings) editPlayer(name string, edit func(pads map[Model]Layout)) {
	players := slices.Clone(b.Players)
	at := b.player(name)
	if at < 0 {
		at = len(players)
		players = append(players, PlayerBindings{Name: name, Pads: map[Model]Layout{}})
	}
	players[at].Pads = maps.Clone(players[at].Pads)
	edit(players[at].Pads)
	b.Players = slices.DeleteFunc(players, func(p PlayerBindings) bool { return len(p.Pads) == 0 })
}
