// Package art reads how a game looks and sounds. docs/art-format.md and docs/themes.md describe the files.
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
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/audiofile"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/roster"
)

const maxFolders = 256

// Library is all the art of an assets folder. It does not change once it is loaded.
type Library struct {
	Theme  *Theme
	Sounds *sound.Set

	fighters      map[string]*Fighter
	stages        map[string]*Stage
	sharedFighter *Fighter
	sharedStage   *Stage
	images        map[digest]*image.RGBA
	// files are those that were read, by their paths in lower case. Review finds lines in them.
	files      map[string]*file
	soundFiles []string
}

// folder is an assets folder that is being read, and how much has been taken from it.
type folder struct {
	files        fs.FS
	images       *imageCache
	tracks       map[string]*audiofile.Track
	found        map[string]string
	read         map[string]*file
	soundFiles   []string
	audioBytes   int
	soundSeconds float64
}

func newFolder(files fs.FS, earlier map[digest]*image.RGBA) *folder {
	images := &imageCache{earlier: earlier, used: map[digest]*image.RGBA{}, byName: map[string]readImage{}, pixelsLeft: maxLibraryPixels}
	return &folder{files: files, images: images, tracks: map[string]*audiofile.Track{}, found: map[string]string{}, read: map[string]*file{}}
}

// find remembers its answers, since marks can name one file thousands of times.
func (d *folder) find(names []string) string {
	key := path.Join(names...)
	if _, known := d.found[key]; !known {
		d.found[key] = find(d.files, names...)
	}
	return d.found[key]
}

// hidden reports what editors and version control leave beside the files.
func hidden(entry fs.DirEntry) bool { return strings.ContainsAny(entry.Name()[:1], "._") }

// Load reads the art in an assets folder, or the built-in art if fsys is nil. Each line of an error
// is one mistake, with its file and line.
func Load(fsys fs.FS) (*Library, error) { return new(Library).Reload(fsys) }

// Reload is Load, but shares the images that have not changed with l, since they are slow to decode.
func (l *Library) Reload(fsys fs.FS) (*Library, error) {
	if fsys == nil {
		fsys = assets.FS()
	}
	d := newFolder(fsys, l.images)
	theme, themeErr := loadShared(d, readTheme, themeName)
	sharedFighter, fighterErr := loadShared(d, readFighter, "art", "fighter.toml")
	sharedStage, stageErr := loadShared(d, func(f *file, _ *Stage) *Stage { return readStage(f) }, "art", "stage.toml")
	if fighterErr != nil || stageErr != nil {
		return nil, errors.Join(themeErr, fighterErr, stageErr)
	}
	sharedFighter.Name, sharedStage.Name = "", "" // or all would have the same
	fighters, fighterErr := loadFolders(d, "fighters", func(f *file) *Fighter { return readFighter(f, sharedFighter) })
	stages, stageErr := loadFolders(d, "stages", readStage)
	sprites, spritesErr := loadSprites(d)
	sounds, soundsErr := d.allSounds()
	if err := errors.Join(themeErr, fighterErr, spritesErr, stageErr, soundsErr); err != nil {
		return nil, err
	}
	for name, own := range sprites {
		fighter := *cmp.Or(fighters[name], sharedFighter)
		fighter.Sprites = own
		fighters[name] = &fighter
	}
	loaded := &Library{theme, sounds, fighters, stages, sharedFighter, sharedStage, d.images.used, d.read, d.soundFiles}
	for _, fighter := range append(slices.Collect(maps.Values(fighters)), sharedFighter) {
		loaded.findBodies(fighter)
	}
	for _, f := range d.read {
		f.folder = nil // which would keep the last library's images alive
	}
	return loaded, nil
}

func (l *Library) findBodies(fighter *Fighter) {
	for _, entity := range fighter.Entities {
		if entity.Fighter != "" {
			entity.Body = l.Fighter(entity.Fighter)
		}
	}
}

// ReloadFighter is a quick Reload for when only one fighter's art.toml, at a path, has changed. Other fighters'
// entities that have this one's body keep the old one.
func (l *Library) ReloadFighter(fsys fs.FS, name, path string) (*Library, error) {
	d := newFolder(fsys, l.images)
	fighter, err := load(d, path, func(f *file) *Fighter { return readFighter(f, l.sharedFighter) })
	if err != nil {
		return nil, err
	}
	fighter.Sprites = l.Fighter(name).Sprites
	loaded := *l
	loaded.fighters = maps.Clone(l.fighters)
	loaded.fighters[name] = fighter
	loaded.findBodies(fighter)
	return &loaded, nil
}

// Display returns a name from the data files as it is shown.
func Display(name string) string {
	return strings.ToUpper(strings.NewReplacer("_", " ", "-", " ").Replace(name))
}

func displayName(given, name string) string { return cmp.Or(strings.ToUpper(given), Display(name)) }

// DisplayName is what every screen calls the fighter whose folder has a name.
func (a *Fighter) DisplayName(name string) string { return displayName(a.Name, name) }

// MoveName is what every screen calls one of the fighter's moves.
func (a *Fighter) MoveName(move string) string { return displayName(a.MoveNames[move], move) }

// FighterName is what every screen calls a fighter.
func (l *Library) FighterName(name string) string { return l.Fighter(name).DisplayName(name) }

// StageName is what every screen calls a stage.
func (l *Library) StageName(name string) string { return displayName(l.Stage(name).Name, name) }

// Music returns the music of a match, or that of the menus if it is nil. There may be none.
func (l *Library) Music(m *roster.Match) *sound.Music {
	if m == nil {
		return l.Theme.MenuMusic
	}
	return cmp.Or(l.Stage(m.Stage.Name).Music, l.Theme.FightMusic)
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

func load[T Fighter | Stage | Theme](d *folder, name string, read func(*file) *T) (*T, error) {
	f, err := d.open(name, maxFileBytes)
	if err != nil {
		return nil, err
	}
	d.read[strings.ToLower(name)] = f
	value := read(f)
	return value, f.err()
}

// loadShared lays a folder's shared file over the built-in one, so that nothing which is asked for
// by name can be missing.
func loadShared[T Fighter | Stage | Theme](d *folder, read func(f *file, under *T) *T, names ...string) (*T, error) {
	builtin, err := load(newFolder(assets.FS(), nil), path.Join(names...), func(f *file) *T { return read(f, new(T)) })
	if own := d.find(names); own != "" && err == nil {
		return load(d, own, func(f *file) *T { return read(f, builtin) })
	}
	return builtin, err
}

func loadFolders[T Fighter | Stage](d *folder, top string, read func(*file) *T) (map[string]*T, error) {
	entries, _ := fs.ReadDir(d.files, find(d.files, top)) // with no such folder, everything looks plain
	loaded := map[string]*T{}
	var mistakes []error
	for _, entry := range entries {
		name := find(d.files, top, entry.Name(), "art.toml")
		if name == "" || hidden(entry) {
			continue
		}
		if len(loaded) == maxFolders {
			return nil, fmt.Errorf("%s: there are more than %d folders; remove some", top, maxFolders)
		}
		value, err := load(d, name, read)
		loaded[strings.ToLower(entry.Name())] = value
		mistakes = append(mistakes, err)
	}
	return loaded, errors.Join(mistakes...)
}

// HasMusic reports whether any screen or stage has music.
func (l *Library) HasMusic() bool {
	has := func(stage *Stage) bool { return stage.Music != nil }
	return l.Theme.MenuMusic != nil || l.Theme.FightMusic != nil || has(l.sharedStage) || slices.ContainsFunc(slices.Collect(maps.Values(l.stages)), has)
}
