// Command apicheck fails if a program written against the Go API of a release would no longer build.
// It compares each release's source with the working tree, using apidiff.
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/internal/releases"
)

type command struct {
	cli.Flags

	Check checkCommand `cmd:"" default:"withargs" help:"Compare with every release. This is the default."`
}

type checkCommand struct {
	Source string `default:"." type:"existingdir" help:"The git checkout to check."`
}

const description = `Compares the promised Go API with that of every release in releases.txt.

Example:

  go run ./tools/internal/apicheck`

func (c *checkCommand) Run(env *cli.Env) error {
	all, err := releases.List(c.Source)
	if err != nil {
		return err
	}
	tool, err := newComparer(env.Context, c.Source)
	if err != nil {
		return err
	}
	var breaks []string
	for i, release := range all {
		changes, err := changesSince(tool, release, c.Source)
		if err != nil {
			return fmt.Errorf("compare with release %s: %w", release.Commit, err)
		}
		for _, change := range changes {
			if i == 0 || isPromisedAfterFirstRelease(change) {
				breaks = append(breaks, fmt.Sprintf("  since %s, %s", release.Commit, change))
			}
		}
	}
	if len(breaks) > 0 {
		return fmt.Errorf("these changes break programs written against a release; keep the old API and add a new name beside it:\n%s",
			strings.Join(breaks, "\n"))
	}
	return nil
}

func changesSince(tool comparer, release releases.Release, source string) ([]string, error) {
	dir, err := os.MkdirTemp("", "backstep-release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // it is only a temporary folder
	if err := release.Extract(tool.ctx, dir); err != nil {
		return nil, err
	}
	return tool.incompatibleChanges(dir, source)
}

func main() {
	os.Exit(cli.Run(cli.Interruptible(), "apicheck", description, &command{}, os.Args[1:], cli.Streams{Out: os.Stdout, Err: os.Stderr}))
}
