package main

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/combo"
	"github.com/backstep/backstep/game/loopsearch"
	"github.com/backstep/backstep/game/modes"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/internal/content"
)

type checkCommand struct {
	Dir string `arg:"" optional:"" help:"The assets folder. Default: the built-in assets."`
	packFlag
	loopFlags
}

func (*checkCommand) Help() string {
	return `Lists every mistake with its file, line and fix, or prints the content hashes. It warns of data
that does nothing, and plays the lessons and the combos in each fighter's combos.toml.

Example:

  backstep check my-assets
  backstep check my-assets --loops`
}

type checkResult struct {
	Valid       bool              `json:"valid"`
	ContentHash string            `json:"content_hash,omitempty"`
	Fighters    []string          `json:"fighters,omitempty"`
	Stages      []string          `json:"stages,omitempty"`
	Hashes      map[string]string `json:"hashes,omitempty"`
	Rules       int               `json:"rules,omitempty"`
	Buttons     []string          `json:"buttons,omitempty"`
	// Combos counts the combo tests that passed.
	Combos int `json:"combos"`
	// Lessons counts the lessons that can be passed.
	Lessons  int              `json:"lessons"`
	Problems []roster.Problem `json:"problems,omitempty"`
	// Loops has what --loops found in each pairing.
	Loops []loopsearch.Result `json:"loops,omitempty"`
	// Warnings are of gameplay data that does nothing.
	Warnings []roster.Problem `json:"warnings"`
	// ArtProblems stop a window from opening, but not a headless match.
	ArtProblems []string `json:"art_problems,omitempty"`
	// ArtWarnings stop nothing.
	ArtWarnings []string `json:"art_warnings,omitempty"`
}

func (c *checkCommand) Run(env *cli.Env) error {
	if err := c.validate(); err != nil {
		return cli.Usage(err)
	}
	source := c.sourceOver(c.Dir)
	loaded, err := source.Roster()
	invalid, isInvalid := errors.AsType[*roster.InvalidError](err)
	if err != nil && !isInvalid {
		return cli.Usage(err)
	}
	result := checkResult{Warnings: []roster.Problem{}}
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
		result.warn(env, source.Locate(invalid.Warnings))
		env.Logf("%v", invalid)
		result.Problems = invalid.Problems
		return reportMistakes(env, result)
	}
	result.review(env, source, loaded)
	hash := loaded.Hash()
	result.ContentHash = hex.EncodeToString(hash[:])
	result.Hashes = map[string]string{}
	result.Fighters, result.Stages = loaded.Fighters(), loaded.Stages()
	var text strings.Builder
	for _, part := range loaded.Parts() {
		result.Hashes[part.Name] = hex.EncodeToString(part.Hash[:])
		fmt.Fprintf(&text, "%x  %s\n", part.Hash[:8], part.Name)
	}
	if c.Loops {
		found, err := c.search(env.Context, loaded)
		if err != nil {
			return err
		}
		text.WriteString(result.addLoops(env, source, found))
	}
	result.Valid = len(result.Problems)+len(result.ArtProblems) == 0
	if !result.Valid {
		return reportMistakes(env, result)
	}
	if result.Combos > 0 {
		fmt.Fprintf(&text, "Combos that play as written: %d\n", result.Combos)
	}
	fmt.Fprintf(&text, "No mistakes. Content hash %s", result.ContentHash)
	return cli.Report(env, result, text.String())
}

// review adds what is known only of gameplay data that loads: its warnings, and how its combos and lessons play.
func (r *checkResult) review(env *cli.Env, source content.Source, loaded *roster.Roster) {
	r.Rules, r.Buttons = loaded.Rules(), loaded.System().ButtonNames()
	r.warn(env, source.Locate(loaded.Warnings()))
	passed, problems := combo.Check(source.Stack().FS(), loaded)
	lessons, modeProblems := modes.Check(source.Stack().FS(), loaded)
	r.Combos, r.Lessons, r.Problems = len(passed), lessons, source.Locate(append(problems, modeProblems...))
	for _, problem := range r.Problems {
		env.Logf("%v", problem)
	}
}

// addLoops counts each infinite and loop as a mistake, and returns a summary of the search.
func (r *checkResult) addLoops(env *cli.Env, source content.Source, byAttacker [][]loopsearch.Result) string {
	var summary strings.Builder
	for _, results := range byAttacker {
		r.Loops = append(r.Loops, results...)
		summary.WriteString(loopSummary(results))
		for _, problem := range source.Locate(loopProblems(results)) {
			r.Problems = append(r.Problems, problem)
			env.Logf("%v", problem)
		}
	}
	return summary.String()
}

func (r *checkResult) warn(env *cli.Env, warnings []roster.Problem) {
	r.Warnings = append(r.Warnings, warnings...)
	for _, warning := range warnings {
		env.Logf("warning: %v", warning)
	}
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
