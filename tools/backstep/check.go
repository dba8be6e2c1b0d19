package main

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/internal/content"
)

type checkCommand struct {
	Dir string `arg:"" optional:"" help:"The assets folder. Default: the built-in assets."`
	packFlag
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
	// ArtProblems stop a window from opening, but not a headless match.
	ArtProblems []string `json:"art_problems,omitempty"`
	// ArtWarnings stop nothing.
	ArtWarnings []string `json:"art_warnings,omitempty"`
}

func (c *checkCommand) Run(env *cli.Env) error {
	source := c.sourceOver(c.Dir)
	loaded, err := source.Roster()
	invalid, isInvalid := errors.AsType[*roster.InvalidError](err)
	if err != nil && !isInvalid {
		return cli.Usage(err)
	}
	var result checkResult
	warnings, err := client.ReviewArt(source.Files(), loaded)
	if err != nil {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			result.ArtProblems = append(result.ArtProblems, source.LocateLine(line))
		}
	}
	for _, line := range warnings {
		result.ArtWarnings = append(result.ArtWarnings, source.LocateLine(line))
		env.Logf("warning: %s", source.LocateLine(line))
	}
	if isInvalid {
		env.Logf("%v", invalid)
		result.Problems = invalid.Problems
		return reportMistakes(env, result)
	}
	hash := loaded.Hash()
	result.ContentHash = hex.EncodeToString(hash[:])
	result.Hashes = map[string]string{}
	result.Fighters, result.Stages = loaded.Fighters(), loaded.Stages()
	var text strings.Builder
	for _, part := range loaded.Parts() {
		result.Hashes[part.Name] = hex.EncodeToString(part.Hash[:])
		fmt.Fprintf(&text, "%x  %s\n", part.Hash[:8], part.Name)
	}
	result.Valid = len(result.ArtProblems) == 0
	if !result.Valid {
		return reportMistakes(env, result)
	}
	fmt.Fprintf(&text, "No mistakes. Content hash %s", result.ContentHash)
	return cli.Report(env, result, text.String())
}

// reportMistakes goes with a list on standard error, as a compiler's would, with or without --json.
func reportMistakes(env *cli.Env, result checkResult) error {
	for _, problem := range result.ArtProblems {
		env.Logf("%s", problem)
	}
	if err := cli.Report(env, result, ""); err != nil {
		return err
	}
	if count := len(result.Problems) + len(result.ArtProblems); count > 1 {
		return fmt.Errorf("found %d mistakes", count)
	}
	return errors.New("found 1 mistake")
}

// readMatch loads the data for a match. An empty name stands for the first that there is.
func readMatch(source content.Source, fighter1, fighter2, stage string) (*roster.Match, error) {
	loaded, err := source.Roster()
	if err != nil {
		return nil, err
	}
	first := loaded.Fighters()[0]
	return loaded.Match(cmp.Or(fighter1, first), cmp.Or(fighter2, first), cmp.Or(stage, loaded.Stages()[0]))
}
