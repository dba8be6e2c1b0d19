package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/relay/cli"
)

type bakeCommand struct {
	Fighter string `arg:"" help:"The fighter's name; backstep check lists them."`
	Out     string `required:"" placeholder:"DIR" help:"The folder to write to. No file in it is replaced."`
	Height  int    `default:"224" placeholder:"PIXELS" help:"How tall the fighter stands. Default: 224."`
	contentFlags
}

func (*bakeCommand) Help() string {
	return `Writes sprites.json, sprites.png and alternate.png, with every tag that the game asks for. In a
fighter's folder they are drawn in place of the skeleton. It needs no display.

Example:

  backstep bake FIGHTER --out my-assets/fighters/FIGHTER`
}

type bakeResult struct {
	Fighter string   `json:"fighter"`
	Files   []string `json:"files"`
}

func (c *bakeCommand) Run(env *cli.Env) error {
	match, err := readMatch(c.source(), c.Fighter, c.Fighter, "")
	if err != nil {
		return cli.Usage(err)
	}
	files, err := client.Bake(c.source().Files(), match.Fighters[0], c.Height)
	if err != nil {
		return cli.Usage(err)
	}
	if err := os.MkdirAll(c.Out, 0o755); err != nil {
		return cli.Usage(fmt.Errorf("cannot make the folder: %w", err))
	}
	result := bakeResult{Fighter: match.Fighters[0].Name}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(c.Out, name)
		if err := writeNew(path, files[name]); err != nil {
			for _, written := range result.Files { // a part of a sheet would spoil the one that is there
				err = errors.Join(err, os.Remove(written))
			}
			return cli.Usage(fmt.Errorf("cannot write the sheet: %w; choose another --out", err))
		}
		result.Files = append(result.Files, path)
	}
	return cli.Report(env, result, "Wrote "+strings.Join(result.Files, ", "))
}

// writeNew never replaces a file, which may have been painted over.
func writeNew(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
