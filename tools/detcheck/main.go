// Command detcheck finds code that makes a simulation differ between machines or after a rollback.
// It takes package patterns, and also runs as go vet -vettool.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/detcheck/internal/determinism"
)

const description = `Finds what desyncs a simulation: map order, floats, the clock, unseeded random numbers, goroutines,
package-level variables that change, the platform, the environment and unstable sorts. Give it the
package of a game's step; it follows what that uses within the module. The comment
"//detcheck:ignore REASON" silences one line, and "//detcheck:skip REASON" a function.

Example:

  detcheck ./game/fight
  go vet -vettool=$(which detcheck) ./game/fight`

type command struct {
	cli.Flags

	Packages []string `arg:"" help:"Package patterns, as for go build."`
	Tags     string   `placeholder:"LIST" help:"Build tags, separated by commas."`
}

type result struct {
	Packages int                   `json:"packages"`
	Findings []determinism.Finding `json:"findings"`
}

func (c *command) Run(env *cli.Env) error {
	findings, packages, err := determinism.Check(env.Context, c.Tags, c.Packages)
	if err != nil {
		return cli.Usage(err)
	}
	var text strings.Builder
	for _, finding := range findings {
		fmt.Fprintln(&text, finding)
	}
	err = cli.Report(env, result{packages, findings}, text.String())
	switch len(findings) {
	case 0:
		return err
	case 1:
		return errors.Join(err, errors.New("1 finding"))
	}
	return errors.Join(err, fmt.Errorf("%d findings", len(findings)))
}

// calledByVet recognises go vet's three calls: for the version, for the flags, and with a package.
func calledByVet(args []string) bool {
	return slices.Equal(args, []string{"-V=full"}) || slices.Equal(args, []string{"-flags"}) ||
		len(args) > 0 && strings.HasSuffix(args[len(args)-1], "vet.cfg")
}

func main() {
	args := os.Args[1:]
	if calledByVet(args) {
		unitchecker.Main(determinism.NewAnalyzer())
	}
	os.Exit(cli.Run(context.Background(), "detcheck", description, &command{}, args, cli.Streams{Out: os.Stdout, Err: os.Stderr}))
}
