package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/internal/textfile"
	"github.com/backstep/backstep/game/internal/tomltree"
)

// table has the names of each action's controls.
type table map[string][]string

type file struct {
	Version int `toml:"version"`
	Switches
	Online   Online                      `toml:"online"`
	Keyboard struct{ Left, Right table } `toml:"keyboard"`
	Pads     map[string]table            `toml:"pads"`
}

func parse(path string, data []byte) (Settings, error) {
	typed := textfile.Decode(data)
	text := strings.ToLower(typed)
	f := file{Switches: Default().Switches, Online: defaultOnline()}
	// The version is read by itself, since a newer file may have keys of any shape.
	var head struct{ Version int }
	if err := toml.Unmarshal([]byte(text), &head); err != nil {
		return Settings{}, locate(path, err)
	}
	if head.Version > version {
		return Settings{}, fmt.Errorf("%s: it has version %d, from a newer release; update this program", path, head.Version)
	}
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&f); err != nil {
		return Settings{}, locate(path, err)
	}
	// A name and a URL keep their capitals.
	if cased := (struct{ Online Online }{f.Online}); toml.Unmarshal([]byte(typed), &cased) == nil {
		f.Online = cased.Online
	}
	s, err := f.settings()
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// locate returns the first of a decoder's complaints, with its line.
func locate(path string, decodeErr error) (err error) {
	tomltree.ReportDecodeError(decodeErr, func(line int, message string) {
		err = cmp.Or(err, fmt.Errorf("%s:%d: %s", path, line, message))
	})
	return err
}

func (f *file) settings() (Settings, error) {
	s := Settings{f.Switches, controls.DefaultBindings(), f.Online}
	if f.Version < 1 {
		return s, fmt.Errorf("it needs the line version = %d at its top", version)
	}
	if f.Volume < 0 || f.Volume > MaxVolume {
		return s, fmt.Errorf("volume: %d is outside 0 to %d", f.Volume, MaxVolume)
	}
	if err := f.Online.check(); err != nil {
		return s, err
	}
	keys := binder{controls.ParseKey, []*controls.Layout{&s.Bindings.Keys[0], &s.Bindings.Keys[1]}, map[controls.Control]string{}}
	for half, names := range [...]table{f.Keyboard.Left, f.Keyboard.Right} {
		if err := keys.bind(&s.Bindings.Keys[half], "keyboard."+halves()[half], names); err != nil {
			return s, err
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.Pads)) {
		if name == "" || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return s, fmt.Errorf("pads: %.60q is not a pad's identifier, which has only letters, digits and hyphens", name)
		}
		model := controls.Model(name)
		layout := model.DefaultLayout()
		buttons := binder{model.Parse, []*controls.Layout{&layout}, map[controls.Control]string{}}
		if err := buttons.bind(&layout, "pads."+name, f.Pads[name]); err != nil {
			return s, err
		}
		s.Bindings.Pads[model] = layout
	}
	return s, nil
}

// binder lays tables over the default layouts of one piece of hardware.
type binder struct {
	parse   func(name string) (controls.Control, error)
	layouts []*controls.Layout
	// taken has the key under which the file named each control.
	taken map[controls.Control]string
}

func (b *binder) bind(layout *controls.Layout, where string, names table) error {
	var actions []string
	for action := range controls.Actions {
		actions = append(actions, action.String())
	}
	for _, key := range slices.Sorted(maps.Keys(names)) {
		action := slices.Index(actions, key)
		if action < 0 {
			return fmt.Errorf("%s: %.40q is not an action; choose from %s", where, key, strings.Join(actions, ", "))
		}
		var bound []controls.Control
		for _, name := range names[key] {
			control, err := b.parse(strings.Join(strings.Fields(name), " "))
			if err != nil {
				return fmt.Errorf("%s.%s: %w", where, key, err)
			}
			if other := b.taken[control]; other != "" {
				return fmt.Errorf("%s.%s: %q is also in %s; remove one", where, key, control, other)
			}
			b.taken[control] = where + "." + key
			bound = append(bound, control)
			for _, shared := range b.layouts {
				shared.Release(control, nil)
			}
		}
		layout[action] = bound
	}
	return nil
}
