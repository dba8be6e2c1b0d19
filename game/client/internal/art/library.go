// Package art reads how fighters and stages look. docs/art-format.md describes the files.
//
// Art never reaches the simulation or the content hash, and any of it may be missing: what a
// fighter's file leaves out comes from the shared one.
package art

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"path"
	"strings"

	"github.com/backstep/backstep/assets"
)

const maxFolders = 256

// Library is all the art of an assets folder. It does not change once it is loaded.
type Library struct {
	fighters      map[string]*Fighter
	stages        map[string]*Stage
	sharedFighter *Fighter
	sharedStage   *Stage
	images        map[digest]*image.RGBA
}

// Load reads the art in an assets folder, or the built-in art if fsys is nil. Each line of an error
// is one mistake, with its file and line.
func Load(fsys fs.FS) (*Library, error) { return new(Library).Reload(fsys) }

// Reload is Load, but shares the images that have not changed with l, since they are slow to decode.
func (l *Library) Reload(fsys fs.FS) (*Library, error) {
	if fsys == nil {
		fsys = assets.FS()
	}
	sharedFighter, fighterErr := loadShared(fsys, "fighter.toml", readFighter)
	sharedStage, stageErr := loadShared(fsys, "stage.toml", func(f *file, _ *Stage) *Stage { return readStage(f) })
	if err := errors.Join(fighterErr, stageErr); err != nil {
		return nil, err
	}
	fighters, fighterErr := loadFolders(fsys, "fighters", func(f *file) *Fighter { return readFighter(f, sharedFighter) })
	stages, stageErr := loadFolders(fsys, "stages", readStage)
	images := &imageCache{earlier: l.images, used: map[digest]*image.RGBA{}, pixelsLeft: maxLibraryPixels}
	sprites, spritesErr := loadSprites(fsys, images)
	if err := errors.Join(fighterErr, spritesErr, stageErr); err != nil {
		return nil, err
	}
	for name, own := range sprites {
		fighter := *cmp.Or(fighters[name], sharedFighter)
		fighter.Sprites = own
		fighters[name] = &fighter
	}
	return &Library{fighters, stages, sharedFighter, sharedStage, images.used}, nil
}

// Fighter returns a fighter's art, or the shared art if they have none.
func (l *Library) Fighter(name string) *Fighter {
	if fighter := l.fighters[name]; fighter != nil {
		return fighter
	}
	return l.sharedFighter
}

// Stage returns a stage's art, or the shared art if it has none.
func (l *Library) Stage(name string) *Stage {
	if stage := l.stages[name]; stage != nil {
		return stage
	}
	return l.sharedStage
}

// find follows names down from the top whatever their letter case, and returns "" if one is missing.
func find(fsys fs.FS, names ...string) string {
	found := "."
	for _, name := range names {
		entries, _ := fs.ReadDir(fsys, found) // the roster reports folders that cannot be read
		match := ""
		for _, entry := range entries {
			if entry.Name() == name || match == "" && strings.EqualFold(entry.Name(), name) {
				match = entry.Name()
			}
		}
		if match == "" {
			return ""
		}
		found = path.Join(found, match)
	}
	return found
}

func load[T Fighter | Stage](fsys fs.FS, name string, read func(*file) *T) (*T, error) {
	f, err := open(fsys, name, maxFileBytes)
	if err != nil {
		return nil, err
	}
	value := read(f)
	return value, f.err()
}

// loadShared lays a folder's shared file over the built-in one, so that nothing which is asked for
// by name can be missing.
func loadShared[T Fighter | Stage](fsys fs.FS, name string, read func(f *file, under *T) *T) (*T, error) {
	builtin, err := load(assets.FS(), path.Join("art", name), func(f *file) *T { return read(f, new(T)) })
	if own := find(fsys, "art", name); own != "" && err == nil {
		return load(fsys, own, func(f *file) *T { return read(f, builtin) })
	}
	return builtin, err
}

func loadFolders[T Fighter | Stage](fsys fs.FS, top string, read func(*file) *T) (map[string]*T, error) {
	entries, _ := fs.ReadDir(fsys, find(fsys, top)) // with no such folder, everything looks plain
	loaded := map[string]*T{}
	var mistakes []error
	for _, entry := range entries {
		name := find(fsys, top, entry.Name(), "art.toml")
		if name == "" || strings.ContainsAny(entry.Name()[:1], "._") {
			continue
		}
		if len(loaded) == maxFolders {
			return nil, fmt.Errorf("%s: there are more than %d folders; remove some", top, maxFolders)
		}
		value, err := load(fsys, name, read)
		loaded[strings.ToLower(entry.Name())] = value
		mistakes = append(mistakes, err)
	}
	return loaded, errors.Join(mistakes...)
}
