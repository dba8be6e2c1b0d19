package main

import (
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/tools/internal/cli"
)

type checkCommand struct {
	Dir string `arg:"" optional:"" help:"The assets folder. Default: the built-in assets."`
}

func (*checkCommand) Help() string {
	return `Lists every mistake with its file, line and fix, or prints the content hashes.

Example:

  backstep check my-assets`
}

type checkResult struct {
	Valid       bool              `json:"valid"`
	ContentHash string            `json:"content_hash,omitempty"`
	Fighters    []string          `json:"fighters,omitempty"`
	Stages      []string          `json:"stages,omitempty"`
	Hashes      map[string]string `json:"hashes,omitempty"`
	Problems    []roster.Problem  `json:"problems,omitempty"`
}

func (c *checkCommand) Run(env *cli.Env) error {
	content, err := readAssets(c.Dir)
	if invalid, ok := errors.AsType[*roster.InvalidError](err); ok {
		return reportMistakes(env, invalid)
	}
	if err != nil {
		return cli.Usage(err)
	}
	hash := content.Hash()
	result := checkResult{
		Valid: true, ContentHash: hex.EncodeToString(hash[:]),
		Fighters: content.Fighters(), Stages: content.Stages(), Hashes: map[string]string{},
	}
	var text strings.Builder
	for _, part := range content.Parts() {
		result.Hashes[part.Name] = hex.EncodeToString(part.Hash[:])
		fmt.Fprintf(&text, "%x  %s\n", part.Hash[:8], part.Name)
	}
	fmt.Fprintf(&text, "No mistakes. Content hash %s", result.ContentHash)
	return cli.Report(env, result, text.String())
}

// reportMistakes lists them on standard error, as a compiler would, with or without --json.
func reportMistakes(env *cli.Env, invalid *roster.InvalidError) error {
	env.Logf("%v", invalid)
	if env.JSON {
		if err := cli.Report(env, checkResult{Problems: invalid.Problems}, ""); err != nil {
			return err
		}
	}
	if len(invalid.Problems) == 1 {
		return errors.New("found 1 mistake")
	}
	return fmt.Errorf("found %d mistakes", len(invalid.Problems))
}

// readAssets loads the gameplay data in dir, or the built-in data if dir is empty. Problems name
// their files by paths that the user can open.
func readAssets(dir string) (*roster.Roster, error) {
	if dir == "" {
		return roster.Builtin()
	}
	content, err := roster.Load(os.DirFS(dir))
	if invalid, ok := errors.AsType[*roster.InvalidError](err); ok {
		for i, problem := range invalid.Problems {
			invalid.Problems[i].File = filepath.Join(dir, filepath.FromSlash(problem.File))
		}
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w; name the folder that holds system.toml", dir, err)
	}
	return content, err
}
