// Package progress keeps what a player has done alone: lessons, trials and arcade scores. docs/controls.md describes
// the file.
package progress

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/internal/tomltree"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay/textfile"
)

const (
	version      = 1
	maxFileBytes = 1 << 20
)

// Progress only ever grows, so what two windows have done can be joined.
type Progress struct {
	Version int `toml:"version"`
	// Games are by their titles.
	Games map[string]*Game `toml:"games,omitempty"`
}

// Game is the progress in one game.
type Game struct {
	// LessonsOffered is set once the player has answered the offer of the lessons.
	LessonsOffered bool                `toml:"lessons_offered"`
	Lessons        []string            `toml:"lessons,omitempty"`
	Fighters       map[string]*Fighter `toml:"fighters,omitempty"`
}

// Fighter is the progress with one fighter.
type Fighter struct {
	Trials        []string `toml:"trials,omitempty"`
	BestScore     int64    `toml:"best_score,omitempty"`
	ArcadeCleared bool     `toml:"arcade_cleared,omitempty"`
}

func entry[T any](entries *map[string]*T, name string) *T {
	if *entries == nil {
		*entries = map[string]*T{}
	}
	if (*entries)[name] == nil {
		(*entries)[name] = new(T)
	}
	return (*entries)[name]
}

// Game returns the progress in a game, to read or to add to.
func (p *Progress) Game(title string) *Game { return entry(&p.Games, title) }

// Fighter returns the progress with a fighter, to read or to add to.
func (g *Game) Fighter(name string) *Fighter { return entry(&g.Fighters, name) }

// Add returns a list of what was passed, with more names that it lacks.
func Add(passed []string, names ...string) []string {
	all := slices.Concat(passed, names)
	slices.Sort(all)
	return slices.Compact(all)
}

func (p *Progress) join(other *Progress) {
	for title, theirs := range other.Games {
		game := p.Game(title)
		game.LessonsOffered = game.LessonsOffered || theirs.LessonsOffered
		game.Lessons = Add(game.Lessons, theirs.Lessons...)
		for name, with := range theirs.Fighters {
			f := game.Fighter(name)
			f.Trials = Add(f.Trials, with.Trials...)
			f.BestScore = max(f.BestScore, with.BestScore)
			f.ArcadeCleared = f.ArcadeCleared || with.ArcadeCleared
		}
	}
}

// Load reads a profile's progress. With no file, and along with an error, there is none.
func Load(dir profile.Dir) (*Progress, error) {
	path := profile.Progress(dir)
	data, err := datafile.ReadFile(os.DirFS(filepath.Dir(path)), filepath.Base(path), maxFileBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &Progress{}, nil
	case err != nil:
		return &Progress{}, fmt.Errorf("%s: %w", path, err)
	case len(data) > maxFileBytes:
		return &Progress{}, fmt.Errorf("%s: the file is larger than %d MiB", path, maxFileBytes>>20)
	}
	p, err := parse(path, textfile.Decode(data))
	if err != nil {
		return &Progress{}, err
	}
	return p, nil
}

func parse(path, text string) (*Progress, error) {
	// The version is read by itself, since a newer file may have keys of any shape.
	var head struct{ Version int }
	if err := toml.Unmarshal([]byte(text), &head); err != nil {
		return nil, tomltree.FirstDecodeError(path, err)
	}
	switch {
	case head.Version > version:
		return nil, fmt.Errorf("%s: it has version %d, from a newer release; update this program", path, head.Version)
	case head.Version < 1 && strings.TrimSpace(text) != "":
		return nil, fmt.Errorf("%s: it needs the line version = %d at its top", path, version)
	}
	p := new(Progress)
	// An unknown key is refused, since saving would drop it.
	if err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(p); err != nil {
		return nil, tomltree.FirstDecodeError(path, err)
	}
	return p, nil
}

// Save first takes in what another window has saved. It never replaces a file that it cannot read.
func (p *Progress) Save(dir profile.Dir) error {
	stored, err := Load(dir)
	if err != nil {
		return err
	}
	p.join(stored)
	p.Version = version
	data, err := toml.Marshal(p)
	if err != nil {
		return err
	}
	if len(data) > maxFileBytes {
		return fmt.Errorf("%s: it would be larger than %d MiB; remove the games that you no longer play", profile.Progress(dir), maxFileBytes>>20)
	}
	return profile.WriteProgress(dir, data)
}
