package pack

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/backstep/backstep/game/roster"
)

// Stack is packs that are laid over each other, the lowest first.
type Stack []*Pack

// With returns the stack with more packs on top.
func (s Stack) With(packs ...*Pack) Stack { return slices.Concat(s, packs) }

// Visible leaves out what a whole game has replaced.
func (s Stack) Visible() Stack {
	for i, p := range slices.Backward(s) {
		if p.IsGame() {
			return s[i:]
		}
	}
	return s
}

// Needed returns the packs that a fighter and a stage get gameplay data from, beyond the built-in content. It
// returns none for the pack classic alone, which every release has.
func (s Stack) Needed(fighter, stage string) (needed Stack) {
	files := []string{"system.toml", "mechanics", "fighters/" + fighter + "/fighter.toml", "fighters/" + fighter + "/moves.toml", "stages/" + stage + "/stage.toml"}
	for _, p := range s.Visible() {
		if !p.IsDefault() && slices.ContainsFunc(files, p.Has) {
			needed = append(needed, p)
		}
	}
	if len(needed) == 1 && needed[0].origin == "" && needed[0].Name == "classic" {
		return nil
	}
	return needed
}

// FS returns the assets folder that the packs make together. Each file comes from the highest pack that has it,
// in any letter case.
func (s Stack) FS() fs.FS {
	all := s.layers()
	if len(all) == 1 && all[0].at == "" && all[0].root() == "." {
		return all[0].files
	}
	return all
}

func (s Stack) layers() (all layers) {
	for _, p := range s.Visible() {
		all = append(all, p.layers...)
	}
	return all
}

// Locate turns a path in FS into one that the user can open. A missing file is located by its folder.
func (s Stack) Locate(name string) string {
	_, located := s.locate(name)
	return located
}

// OnDisk is Locate for a file that is to be written. It returns "" for one that is built in or in a zip.
func (s Stack) OnDisk(name string) string {
	origin, located := s.locate(name)
	if info, err := os.Stat(origin); err != nil || !info.IsDir() {
		return ""
	}
	return located
}

func (s Stack) locate(name string) (origin, located string) {
	visible := s.Visible()
	for _, wanted := range [...]string{name, filepath.ToSlash(filepath.Dir(name)), "."} {
		for _, p := range slices.Backward(visible) {
			for _, l := range slices.Backward(p.layers) {
				inner, under := l.inner(name)
				if _, found := l.find(wanted); found && under {
					return p.origin, filepath.Join(p.origin, filepath.FromSlash(inner))
				}
			}
		}
	}
	return "", name
}

// Roster loads the gameplay data. Problems name their files as Locate does.
func (s Stack) Roster() (*roster.Roster, error) {
	loaded, err := roster.Load(s.FS())
	if invalid, ok := errors.AsType[*roster.InvalidError](err); ok {
		for i, problem := range invalid.Problems {
			invalid.Problems[i].File = s.Locate(problem.File)
		}
	}
	return loaded, err
}
