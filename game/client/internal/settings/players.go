package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/netplay"
)

// typedPlayer is one of the file's [[players]].
type typedPlayer struct {
	Name string           `toml:"name"`
	Pads map[string]table `toml:"pads"`
}

func (s *Settings) bindPlayers(players []typedPlayer) error {
	for i, typed := range players {
		name := strings.TrimSpace(typed.Name)
		where := fmt.Sprintf("players: %.40q", name)
		if name == "" {
			return fmt.Errorf("players: number %d has no name; add one", i+1)
		}
		if err := netplay.CheckName(name); err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
		if slices.ContainsFunc(s.Bindings.Players, func(p controls.PlayerBindings) bool { return strings.EqualFold(p.Name, name) }) {
			return fmt.Errorf("%s is there twice; remove one", where)
		}
		pads, err := s.bindPads(where+": pads", typed.Pads)
		if err != nil {
			return err
		}
		for model := range pads {
			if model.Standard() && model != controls.AnyStandardPad {
				return fmt.Errorf("%s: pads.%s: a player has one layout for all standard pads; call it pads.%s", where, model, controls.AnyStandardPad)
			}
		}
		s.Bindings.Players = append(s.Bindings.Players, controls.PlayerBindings{Name: name, Pads: pads})
	}
	return nil
}

// bindPads reads a table that has a layout for each model.
func (s *Settings) bindPads(where string, typed map[string]table) (map[controls.Model]controls.Layout, error) {
	pads := map[controls.Model]controls.Layout{}
	for _, name := range slices.Sorted(maps.Keys(typed)) {
		if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return nil, fmt.Errorf("%s: %.60q is not a pad's identifier, which has only letters, digits and hyphens", where, name)
		}
		model := controls.Model(name)
		layout := model.DefaultLayout()
		if err := s.bind(model.Parse, typedLayout{&layout, where + "." + name, typed[name]}); err != nil {
			return nil, err
		}
		pads[model] = layout
	}
	return pads, nil
}

func appendPads(text []byte, table string, pads map[controls.Model]controls.Layout) []byte {
	for _, model := range slices.Sorted(maps.Keys(pads)) {
		text = appendLayout(text, table+"."+string(model), pads[model], model.DefaultLayout(), pads[model])
	}
	return text
}

func appendPlayers(text []byte, players []controls.PlayerBindings) []byte {
	for _, player := range players {
		name, _ := toml.Marshal(map[string]string{"name": player.Name}) // a string always encodes
		text = appendPads(fmt.Appendf(text, "\n[[players]]\n%s", name), "players.pads", player.Pads)
	}
	return text
}
