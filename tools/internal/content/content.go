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
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/roster"
)

// OpenPacks reads the values of --pack. Each is a built-in pack's name, or else a path, or else the name of a pack
// in the folder installed, which may be empty for none.
func OpenPacks(values []string, installed string) (packs pack.Stack, err error) {
	for _, value := range values {
		p, err := openPack(value, installed)
		if err != nil {
			return nil, err
		}
		packs = append(packs, p)
	}
	return packs, nil
}

func openPack(value, installed string) (*pack.Pack, error) {
	name := strings.TrimSpace(value)
	if p := pack.Builtin(name); p != nil {
		return p, nil
	}
	if _, err := os.Stat(value); !errors.Is(err, fs.ErrNotExist) {
		return pack.Open(value)
	}
	known := "a built-in one (" + strings.Join(assets.Packs(), ", ") + ")"
	if installed != "" {
		if path := pack.Find(installed, name); path != "" {
			return pack.Open(path)
		}
		known += " or of one in " + installed
	}
	return nil, fmt.Errorf("there is no pack called %q; give a folder, a zip, or the name of %s", value, known)
}

// GameName makes a title of the name of a pack, which may be that of an exported game's.
func GameName(packName string) string {
	return strings.ReplaceAll(strings.TrimSuffix(packName, ".game"), "-", " ")
}

// Source is where a command's content comes from. The zero value is the built-in content.
type Source struct {
	// Dir is an assets folder to use instead of the built-in one.
	Dir string
	// Under are laid over that in order, and then Packs, which are those that the user has named.
	Under, Packs pack.Stack
}

// Given reports whether the user asked for other content.
func (s Source) Given() bool { return s.Dir != "" || len(s.Packs) > 0 }

// Stack is all of the content.
func (s Source) Stack() pack.Stack {
	base := pack.Default()
	if s.Dir != "" {
		base = pack.Assets(s.Dir)
	}
	return pack.Stack{base}.With(s.Under...).With(s.Packs...)
}

// Files returns the assets folder, or nil for the built-in one.
func (s Source) Files() fs.FS {
	if !s.Given() && len(s.Under) == 0 {
		return nil
	}
	return s.Stack().FS()
}

// Roster loads the gameplay data. Problems name their files by paths that the user can open. A folder
// is looked for even if a pack replaces it, so that a mistyped path is never passed over.
func (s Source) Roster() (*roster.Roster, error) {
	if s.Dir != "" {
		if _, err := os.Stat(filepath.Join(s.Dir, "fighter.toml")); err == nil {
			return nil, fmt.Errorf("%s is one fighter's folder; give it with --pack, or name the folder that holds system.toml and fighters", s.Dir)
		}
		if pack.IsZip(s.Dir) && !isFolder(s.Dir) {
			return nil, fmt.Errorf("%s is not a folder; give a zip with --pack", s.Dir)
		}
		if _, err := os.ReadDir(s.Dir); err != nil {
			return nil, fmt.Errorf("%s: cannot read the assets folder: %w; name the folder that holds system.toml", s.Dir, errors.Unwrap(err))
		}
	}
	return s.Stack().Roster()
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// Locate changes the problems' files to paths that the user can open, and returns the problems.
func (s Source) Locate(problems []roster.Problem) []roster.Problem {
	stack := s.Stack()
	for i, problem := range problems {
		problems[i].File = stack.Locate(problem.File)
	}
	return problems
}

// LocateLine is Locate for a message that begins with a file and a colon.
func (s Source) LocateLine(line string) string {
	file, rest, found := strings.Cut(line, ":")
	if !found {
		return line
	}
	return s.Stack().Locate(file) + ":" + rest
}
