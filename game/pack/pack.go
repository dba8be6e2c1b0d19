// Package pack reads packs, which are folders or zips of content, and lays them over each other.
// docs/packs.md describes them. Its Go names are not promised to later releases.
//
// A Pack and a Stack never change, and any number of goroutines may share them. A Library belongs to one.
package pack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backstep/backstep/assets"
)

// Extension ends the name of a pack that is a zip.
const Extension = ".zip"

const defaultName = "backstep"

// maxWrappers is how many folders may be around a pack's content.
const maxWrappers = 3

// Pack is some content: a fighter, a stage, a few files, or a whole game.
type Pack struct {
	// Name is that of its folder or zip.
	Name string
	// origin is the folder or zip as the user would open it, or empty for what is built in.
	origin string
	layers layers
	// hash is the SHA-256 of a zip, and zero for a folder.
	hash [32]byte
}

// Default returns the built-in content.
func Default() *Pack { return &Pack{Name: defaultName, layers: layers{{files: assets.FS()}}} }

// Builtin returns the built-in pack of that name in any letter case, or nil.
func Builtin(name string) *Pack {
	name = strings.ToLower(name)
	if files := assets.Pack(name); files != nil {
		return &Pack{Name: name, layers: layers{{files: files}}}
	}
	return nil
}

// Assets returns an assets folder as a pack, whatever is in it.
func Assets(dir string) *Pack {
	return &Pack{Name: filepath.Base(dir), origin: dir, layers: layers{{files: os.DirFS(dir)}}}
}

// Open reads a zip, or a folder. A folder's files are read anew each time, so edits show.
func Open(name string) (*Pack, error) {
	p, err := open(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, cause(err))
	}
	p.origin = name
	return p, nil
}

func open(name string) (*Pack, error) {
	whole, err := filepath.Abs(name) // which gives "." a name
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return readFolder(filepath.Base(whole), os.DirFS(name))
	}
	return Read(os.DirFS(filepath.Dir(name)), filepath.Base(name))
}

// Read is Open for a zip or folder at the top of fsys. Its errors do not begin with the name.
func Read(fsys fs.FS, name string) (*Pack, error) {
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
		return nil, cause(err)
	case info.IsDir():
		folder, err := fs.Sub(fsys, name)
		if err != nil {
			return nil, err
		}
		return readFolder(name, folder)
	case !info.Mode().IsRegular():
		return nil, errNotZip
	case info.Size() > MaxZipBytes:
		return nil, ErrTooLarge
	}
	data, err := fs.ReadFile(fsys, name)
	if err != nil {
		return nil, cause(err)
	}
	return ReadZip(name, data)
}

func readFolder(name string, files fs.FS) (*Pack, error) {
	found, err := findContent(files, name)
	if err != nil {
		return nil, err
	}
	return &Pack{Name: name, origin: name, layers: found}, nil
}

// cause drops the path from an error, for a message that begins with it.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// isClutter tells what systems and tools leave among files, such as .git, .DS_Store and __MACOSX.
func isClutter(name string) bool { return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") }

// isContent tells the names at the top of an assets folder.
func isContent(entry fs.DirEntry) bool {
	name := strings.ToLower(entry.Name())
	if entry.IsDir() {
		return slices.Contains([]string{"fighters", "stages", "art", "mechanics", "sounds", "music", "fonts"}, name)
	}
	return slices.Contains([]string{"system.toml", "theme.toml", "lessons.toml", "arcade.toml", "versus.toml"}, name)
}

// findContent looks through the folders that zip programs and downloads put around content.
func findContent(files fs.FS, name string) (layers, error) {
	dir := "."
	for range maxWrappers + 1 {
		if single, ok := asSingle(files, dir, name); ok {
			return layers{single}, nil
		}
		entries, err := fs.ReadDir(files, dir)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(entries, isContent) {
			return layers{{files: files, from: dir}}, nil
		}
		folders := slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() || isClutter(entry.Name()) })
		var singles layers
		for _, folder := range folders {
			if single, ok := asSingle(files, path.Join(dir, folder.Name()), folder.Name()); ok {
				singles = append(singles, single)
			}
		}
		if len(singles) > maxSingles {
			return nil, fmt.Errorf("it has more than %d fighters and stages at its top; put them in folders called fighters and stages", maxSingles)
		}
		if len(singles) > 0 {
			return singles, nil
		}
		if len(folders) != 1 {
			break
		}
		name = folders[0].Name()
		dir = path.Join(dir, name)
	}
	return nil, errors.New("there is no content in it; a pack has a fighter.toml, a stage.toml, or parts of an assets folder such as fighters, stages and system.toml")
}

// asSingle puts a folder that is one fighter or one stage where an assets folder has those.
func asSingle(files fs.FS, dir, name string) (layer, bool) {
	for _, kind := range [...]string{"fighter", "stage"} {
		if _, found := resolve(files, path.Join(dir, kind+".toml")); found {
			return layer{files: files, from: dir, at: kind + "s/" + name}, true
		}
	}
	return layer{}, false
}

// Has reports whether the pack has a file or folder, named as in an assets folder.
func (p *Pack) Has(name string) bool {
	_, err := p.layers.Stat(name)
	return err == nil
}

// IsGame reports that the pack is a whole game, which replaces all that is under it.
func (p *Pack) IsGame() bool { return p.Has("system.toml") && p.Has("fighters") && p.Has("stages") }

// IsDefault reports that the pack is the built-in content.
func (p *Pack) IsDefault() bool { return p.origin == "" && p.Name == defaultName }

// Summary says what is in the pack.
func (p *Pack) Summary() string {
	if p.IsGame() {
		return "a whole game"
	}
	var parts []string
	for _, kind := range [...]string{"fighter", "stage"} {
		entries, _ := p.layers.ReadDir(kind + "s") // a pack need not have both
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return !entry.IsDir() || isClutter(entry.Name()) })
		if len(entries) == 1 {
			parts = append(parts, "the "+kind+" "+strings.ToLower(entries[0].Name()))
		} else if len(entries) > 1 {
			parts = append(parts, fmt.Sprintf("%d %ss", len(entries), kind))
		}
	}
	if len(parts) == 0 {
		return "changes to the game"
	}
	return strings.Join(parts, " and ")
}
