package roster

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/internal/datafile"
)

const (
	systemFile  = "system.toml"
	stageFile   = "stage.toml"
	fighterFile = "fighter.toml"
	movesFile   = "moves.toml"
	// mechanicsFolder holds NAME.toml for each mechanic.
	mechanicsFolder = "mechanics"
)

// Builtin loads the assets that are compiled into the program.
func Builtin() (*Roster, error) { return Load(assets.FS()) }

// Classic loads the pack of that name, which has the first release's content.
func Classic() (*Roster, error) { return Load(assets.Classic()) }

// Load reads an assets folder. Mistakes in it come back together in an *InvalidError; any other
// error means that the folder cannot be read at all.
func Load(fsys fs.FS) (*Roster, error) {
	l := loader{fsys: fsys}
	return l.load()
}

func (l *loader) load() (*Roster, error) {
	if _, err := fs.ReadDir(l.fsys, "."); err != nil {
		return nil, fmt.Errorf("cannot read the assets folder: %w", cause(err))
	}
	l.report.Warnings = &datafile.Report{}
	l.buildSystem(l.file(".", systemFile), func(name string) file { return l.file(datafile.Find(l.fsys, ".", mechanicsFolder), name+".toml") })
	l.warnOfUnlistedMechanics()
	unlisted := problemsOf(l.report.Warnings)
	r := &Roster{system: l.system}
	for _, dir := range l.folders("stages") {
		r.stages = append(r.stages, l.buildStage(folderName(dir), l.file(dir, stageFile)))
	}
	for _, dir := range l.folders("fighters") {
		r.fighters = append(r.fighters, l.buildFighter(folderName(dir), l.file(dir, fighterFile), l.file(dir, movesFile)))
	}
	if problems := problemsOf(&l.report); len(problems) > 0 {
		return nil, &InvalidError{Problems: problems, Truncated: l.report.Full(), Warnings: unlisted}
	}
	r.warnings = problemsOf(l.report.Warnings)
	return r, nil
}

func (l *loader) warnOfUnlistedMechanics() {
	if l.namesLost {
		return
	}
	dir := datafile.Find(l.fsys, ".", mechanicsFolder)
	entries, _ := fs.ReadDir(l.fsys, dir) // a game need not have any
	for _, entry := range entries {
		name, isData := strings.CutSuffix(strings.ToLower(entry.Name()), ".toml")
		if isData && validName(name) && !slices.Contains(l.system.mechanics, name) {
			l.report.Warnings.Add(datafile.Problem{
				File: path.Join(dir, entry.Name()), Message: fmt.Sprintf("this mechanic is switched off; add %q to mechanics in %s", name, systemFile),
			})
		}
	}
}

type loader struct {
	builder
	fsys fs.FS
	// files are those that have been read.
	files []file
}

func folderName(dir string) string { return strings.ToLower(path.Base(dir)) }

// cause drops the path from an error, since every message begins with it.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

func (l *loader) file(dir, name string) file {
	name = datafile.Find(l.fsys, dir, name)
	data, err := datafile.ReadFile(l.fsys, name, maxFileBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		l.fail(name, "the file is missing; add it")
	case err != nil:
		l.fail(name, "cannot read the file: %v", cause(err))
	default:
		l.files = append(l.files, file{name, data})
		return file{name, data}
	}
	return file{}
}

// folders returns the paths of the folders in a top-level one, by name. Files, and folders that
// begin with a dot or an underscore (.git, __MACOSX), are passed over.
func (l *loader) folders(top string) []string {
	top = datafile.Find(l.fsys, ".", top)
	entries, err := fs.ReadDir(l.fsys, top)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.fail(top, "cannot read the folder: %v", cause(err))
		return nil
	}
	var dirs []string
	for _, entry := range entries {
		dir := path.Join(top, entry.Name())
		if strings.ContainsAny(entry.Name()[:1], "._") {
			continue
		}
		if info, err := fs.Stat(l.fsys, dir); err != nil || !info.IsDir() {
			continue
		}
		switch name := folderName(dir); {
		case !validName(name):
			l.fail(top, "%s cannot be a folder's name; %s, and give the name to show as name in its art.toml", datafile.Quote(entry.Name()), nameRule)
		case slices.ContainsFunc(dirs, func(other string) bool { return folderName(other) == name }):
			l.fail(dir, "another folder has this name in other letter case; rename one")
		case len(dirs) == maxFolders:
			l.fail(top, "there are more than %d folders; remove some", maxFolders)
			return nil
		default:
			dirs = append(dirs, dir)
		}
	}
	if len(dirs) == 0 {
		l.fail(top, "there is nothing here; add at least one folder, such as %s/NAME", top)
	}
	slices.SortFunc(dirs, func(a, b string) int { return strings.Compare(folderName(a), folderName(b)) })
	return dirs
}
