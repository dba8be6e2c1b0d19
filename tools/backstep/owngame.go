package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/profile"
)

// programFolder is empty if the system does not say.
func programFolder() string {
	program, err := os.Executable()
	if err != nil {
		return ""
	}
	if target, err := filepath.EvalSymlinks(program); err == nil {
		program = target
	}
	return filepath.Dir(program)
}

func programName() string { return strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") }

// commandName is what help and errors call this program.
func commandName() string {
	if ownGamePath() == "" {
		return "backstep"
	}
	return programName()
}

// renameInHelp puts an exported game's name in the examples and hints.
func renameInHelp(parser *kong.Kong) error {
	rename := strings.NewReplacer("backstep ", commandName()+" ").Replace
	return kong.Visit(parser.Model.Node, func(part kong.Visitable, next kong.Next) error {
		switch part := part.(type) {
		case *kong.Node:
			part.Help, part.Detail = rename(part.Help), rename(part.Detail)
		case *kong.Value:
			part.Help = rename(part.Help)
		}
		return next(nil)
	})
}

// ownGamePath returns the pack that export has put beside this program, or "". It has the program's name, or
// else is the only one there.
func ownGamePath() string {
	entries, _ := os.ReadDir(programFolder()) // a program in a folder that cannot be listed has no game of its own
	program := programName()
	var found []string
	for _, entry := range entries {
		path := filepath.Join(programFolder(), entry.Name())
		if strings.EqualFold(entry.Name(), program+ownGameSuffix) {
			return path
		}
		if strings.HasSuffix(entry.Name(), ownGameSuffix) && !strings.HasPrefix(entry.Name(), ".") {
			found = append(found, path)
		}
	}
	if len(found) != 1 || program == "backstep" { // which may only share a downloads folder with it
		return ""
	}
	return found[0]
}

// openOwnGame returns nothing unless this is an exported game.
func openOwnGame() (pack.Stack, error) {
	path := ownGamePath()
	if path == "" {
		return nil, nil
	}
	game, err := pack.Open(path)
	return pack.Stack{game}, err
}

// ownProfile gives an exported game a default profile of its own, since its controls, replays and packs would
// not suit another game.
func ownProfile(_ *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	if flag.Name != "profile" || ownGamePath() == "" {
		return nil, nil
	}
	shared, err := profile.Locate("")
	if err != nil {
		return nil, nil //nolint:nilerr // a command that needs a profile reports it
	}
	return filepath.Join(string(shared), "games", strings.TrimSuffix(filepath.Base(ownGamePath()), ownGameSuffix)), nil
}
