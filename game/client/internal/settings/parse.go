package settings

import (
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/internal/tomltree"
	"github.com/backstep/backstep/netplay/textfile"
)

// table has the names of each action's controls.
type table map[string]controlNames

// controlNames is a list, or one name with no brackets.
type controlNames []controlName

func (n *controlNames) UnmarshalText(text []byte) error {
	*n = controlNames{{string(text)}}
	return nil
}

// controlName may lack its quotes if it is a digit.
type controlName struct{ text string }

func (n *controlName) UnmarshalText(text []byte) error {
	n.text = string(text)
	return nil
}

type file struct {
	Version int `toml:"version"`
	Switches
	Online   typedOnline                 `toml:"online"`
	Keyboard struct{ Left, Right table } `toml:"keyboard"`
	Pads     map[string]table            `toml:"pads"`
	Players  []typedPlayer               `toml:"players"`
}

func parse(path string, data []byte) (Settings, error) {
	typed := textfile.Decode(data)
	text := strings.ToLower(typed)
	f := file{Switches: Default().Switches, Online: typedOnline{Online: defaultOnline()}}
	// The version is read by itself, since a newer file may have keys of any shape.
	var head struct{ Version int }
	if err := toml.Unmarshal([]byte(text), &head); err != nil {
		return Settings{}, tomltree.FirstDecodeError(path, err)
	}
	if head.Version > version {
		return Settings{}, fmt.Errorf("%s: it has version %d, from a newer release; update this program", path, head.Version)
	}
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&f); err != nil {
		return Settings{}, tomltree.FirstDecodeError(path, err)
	}
	// A name and a URL keep their capitals.
	cased := struct {
		Online  typedOnline
		Players []struct{ Name string }
	}{Online: f.Online}
	if toml.Unmarshal([]byte(typed), &cased) == nil {
		f.Online = cased.Online
		for i := range min(len(f.Players), len(cased.Players)) {
			f.Players[i].Name = cased.Players[i].Name
		}
	}
	s, err := f.settings()
	if err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	for i, warning := range s.Warnings {
		s.Warnings[i] = path + ": " + warning
	}
	return s, nil
}

func (f *file) settings() (s Settings, err error) {
	s = Settings{Switches: f.Switches, Bindings: controls.DefaultBindings()}
	if f.Version < 1 {
		return s, fmt.Errorf("it needs the line version = %d at its top", version)
	}
	if f.Volume < 0 || f.Volume > MaxVolume {
		return s, fmt.Errorf("volume: %d is outside 0 to %d", f.Volume, MaxVolume)
	}
	if f.MusicVolume < 0 || f.MusicVolume > MaxVolume {
		return s, fmt.Errorf("music_volume: %d is outside 0 to %d", f.MusicVolume, MaxVolume)
	}
	if s.Online, err = f.Online.online(); err != nil {
		return s, err
	}
	err = s.bind(controls.ParseKey,
		typedLayout{&s.Bindings.Keys[0], "keyboard." + halves()[0], f.Keyboard.Left},
		typedLayout{&s.Bindings.Keys[1], "keyboard." + halves()[1], f.Keyboard.Right})
	if err != nil {
		return s, err
	}
	if s.Bindings.Pads, err = s.bindPads("pads", f.Pads); err != nil {
		return s, err
	}
	err = s.bindPlayers(f.Players)
	return s, err
}
