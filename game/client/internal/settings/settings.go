// Package settings reads and writes a player's settings. docs/controls.md describes the file.
package settings

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/profile"
)

const (
	version      = 1
	maxFileBytes = 256 << 10
	// MaxVolume is the volume in percent at its loudest.
	MaxVolume = 100
)

// Settings are all that a player can change.
type Settings struct {
	Switches
	Bindings controls.Bindings
	Online   Online
	// Warnings are about what the file leaves unusable. They are never saved.
	Warnings []string
}

// Switches are the settings besides the bindings.
type Switches struct {
	Volume       int  `toml:"volume"`
	MusicVolume  int  `toml:"music_volume"`
	FullScreen   bool `toml:"full_screen"`
	Vsync        bool `toml:"vsync"`
	LessShake    bool `toml:"less_shake"`
	LessFlashing bool `toml:"less_flashing"`
}

// Default returns the settings of a new player.
func Default() Settings {
	return Settings{Switches: Switches{Volume: MaxVolume, MusicVolume: MaxVolume, Vsync: true}, Bindings: controls.DefaultBindings(), Online: defaultOnline()}
}

// Load reads a profile's settings. With no file, and along with an error, it returns the defaults.
func Load(dir profile.Dir) (Settings, error) {
	data, err := read(dir.Settings())
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	}
	if err != nil {
		return Default(), err
	}
	s, err := parse(dir.Settings(), data)
	if err != nil {
		return Default(), err
	}
	return s, nil
}

func read(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: it is not a regular file", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(data) > maxFileBytes {
		err = fmt.Errorf("%s: the file is larger than %d KiB", path, maxFileBytes>>10)
	}
	return data, errors.Join(err, file.Close())
}

// Save never replaces a file that it cannot read, which may be one slip away from someone's work.
func (s *Settings) Save(dir profile.Dir) error {
	if _, err := Load(dir); err != nil {
		return err
	}
	data := s.encode()
	if len(data) > maxFileBytes {
		return fmt.Errorf("%s: it would be larger than %d KiB; remove some of its players", dir.Settings(), maxFileBytes>>10)
	}
	return dir.WriteSettings(data)
}

func (s *Settings) encode() []byte {
	text := fmt.Appendf(nil, "# Backstep's settings. The game writes this file anew when you change one.\nversion = %d\n\n", version)
	text = fmt.Appendf(text, "volume = %d\nfull_screen = %t\nvsync = %t\nless_shake = %t\nless_flashing = %t\n",
		s.Volume, s.FullScreen, s.Vsync, s.LessShake, s.LessFlashing)
	if s.MusicVolume != MaxVolume {
		text = fmt.Appendf(text, "music_volume = %d\n", s.MusicVolume)
	}
	text = s.Online.append(text)
	for half, name := range halves() {
		text = appendLayout(text, "keyboard."+name, s.Bindings.Keys[half], controls.DefaultBindings().Keys[half], s.Bindings.Keys[:]...)
	}
	return appendPlayers(appendPads(text, "pads", s.Bindings.Pads), s.Bindings.Players)
}

func halves() []string { return []string{"left", "right"} }

// isImplied reports whether one of the last two actions would be read back as it is, were it left out. The first
// release can then still read the file. The layouts are all those of the hardware.
func isImplied(action controls.Action, bound, defaults []controls.Control, layouts []controls.Layout) bool {
	taken := slices.ContainsFunc(layouts, func(l controls.Layout) bool { return slices.Contains(slices.Concat(l[:]...), defaults[0]) })
	return action > controls.Pause && (slices.Equal(bound, defaults) || len(bound) == 0 && taken)
}

func appendLayout(text []byte, table string, layout, defaults controls.Layout, sharing ...controls.Layout) []byte {
	text = fmt.Appendf(text, "\n[%s]\n", table)
	for action := range controls.Actions {
		if isImplied(action, layout[action], defaults[action], sharing) {
			continue
		}
		var names []string
		for _, control := range layout[action] {
			names = append(names, strconv.Quote(string(control)))
		}
		text = fmt.Appendf(text, "%v = [%s]\n", action, strings.Join(names, ", "))
	}
	return text
}
