// Package content turns the commands' --assets and --pack flags into gameplay data and art.
package content

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/roster"
)

// Pack is one value of --pack. So far every pack is built in, and is a whole game.
type Pack struct{ files fs.FS }

// UnmarshalText finds a pack by its name, in any letter case.
func (p *Pack) UnmarshalText(name []byte) error {
	if !strings.EqualFold(strings.TrimSpace(string(name)), "classic") {
		return fmt.Errorf("there is no pack called %q; the built-in one is classic, and a folder goes with --assets", name)
	}
	p.files = assets.Classic()
	return nil
}

// Source is where a command's content comes from. The zero value is the built-in content.
type Source struct {
	// Dir is an assets folder to use instead of the built-in one.
	Dir string
	// Packs are laid over that in order. A pack that is a whole game replaces all that is under it.
	Packs []Pack
}

// Given reports whether the user asked for anything but the built-in content.
func (s Source) Given() bool { return s.Dir != "" || len(s.Packs) > 0 }

// Files returns the assets folder, or nil for the built-in one.
func (s Source) Files() fs.FS {
	switch {
	case len(s.Packs) > 0:
		return s.Packs[len(s.Packs)-1].files
	case s.Dir != "":
		return os.DirFS(s.Dir)
	}
	return nil
}

// Roster loads the gameplay data. Problems name their files by paths that the user can open. A folder
// is checked even if a pack replaces it, so that a mistyped path is never passed over.
func (s Source) Roster() (*roster.Roster, error) {
	loaded, err := loadFolder(s.Dir)
	if err != nil || len(s.Packs) == 0 {
		return loaded, err
	}
	return roster.Load(s.Files())
}

func loadFolder(dir string) (*roster.Roster, error) {
	if dir == "" {
		return roster.Builtin()
	}
	if _, err := os.Stat(filepath.Join(dir, "fighter.toml")); err == nil {
		return nil, fmt.Errorf("%s is one fighter's folder; name the folder that holds system.toml and fighters", dir)
	}
	loaded, err := roster.Load(os.DirFS(dir))
	if invalid, ok := errors.AsType[*roster.InvalidError](err); ok {
		for i, problem := range invalid.Problems {
			invalid.Problems[i].File = filepath.Join(dir, filepath.FromSlash(problem.File))
		}
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w; name the folder that holds system.toml", dir, err)
	}
	return loaded, err
}
