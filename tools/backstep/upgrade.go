package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay/keystore"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/internal/content"
)

type upgradeCommand struct {
	Dir string `arg:"" help:"The assets folder."`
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
	if _, err := (content.Source{Dir: filepath.Clean(c.Dir)}).Roster(); err != nil {
		return cli.Usage(fmt.Errorf("nothing was changed: %w", err))
	}
	files, err := roster.Upgrade(os.DirFS(filepath.Clean(c.Dir)))
	if err != nil {
		return err
	}
	result := upgradeResult{Format: roster.NewestRules(), Files: []string{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(c.Dir, filepath.FromSlash(name))
		if err := replaceFile(path, files[name]); err != nil {
			return fmt.Errorf("%w; the folder still plays, so fix that and run this again", err)
		}
		result.Files = append(result.Files, path)
	}
	if len(files) == 0 {
		return cli.Report(env, result, fmt.Sprintf("Every gameplay file already has format %d.", result.Format))
	}
	return cli.Report(env, result, fmt.Sprintf("Rewrote %d of the gameplay files as format %d.", len(files), result.Format))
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
