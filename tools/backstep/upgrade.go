package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay/keystore"
	"github.com/backstep/backstep/relay/cli"
)

type upgradeCommand struct {
	Dir string `arg:"" help:"An assets folder, or a pack's folder."`
}

func (*upgradeCommand) Help() string {
	return `The files keep their comments and layout, and play as before. Their hashes change, so those
you play against need the same files, and a release that knows the format.

Example:

  backstep upgrade my-assets`
}

type upgradeResult struct {
	Format int      `json:"format"`
	Files  []string `json:"files"`
}

func (c *upgradeCommand) Run(env *cli.Env) error {
	stack, err := c.open()
	if err != nil {
		return cli.Usage(fmt.Errorf("nothing was changed: %w", err))
	}
	files, err := roster.Upgrade(stack.FS())
	if err != nil {
		return err
	}
	result := upgradeResult{Format: roster.NewestRules(), Files: []string{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := stack.OnDisk(name)
		if path == "" { // it is built in
			continue
		}
		if err := replaceFile(path, files[name]); err != nil {
			return fmt.Errorf("%w; the folder still plays, so fix that and run this again", err)
		}
		result.Files = append(result.Files, path)
	}
	if len(result.Files) == 0 {
		return cli.Report(env, result, fmt.Sprintf("Every gameplay file already has format %d.", result.Format))
	}
	return cli.Report(env, result, fmt.Sprintf("Rewrote %d of the gameplay files as format %d.", len(result.Files), result.Format))
}

// open lays the folder over the built-in content, which a pack that is no whole game needs in order to load.
func (c *upgradeCommand) open() (pack.Stack, error) {
	if info, err := os.Stat(c.Dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a folder; unzip a pack first", c.Dir)
	}
	folder, err := pack.Open(filepath.Clean(c.Dir))
	if err != nil {
		return nil, err
	}
	stack := pack.Stack{pack.Default(), folder}
	_, err = stack.Roster()
	return stack, err
}

// replaceFile keeps the file's permissions, and any link to it.
func replaceFile(path string, data []byte) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if err := keystore.WriteAtomically(path, data); err != nil {
		return err
	}
	return os.Chmod(path, info.Mode())
}
