// Command dist builds a release: an archive for each platform, one of the browser build, and their
// checksums. The same commit and Go release give the same bytes on any machine.
package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/backstep/backstep/relay/cli"
)

const (
	sumsFile = "SHA256SUMS"
	web      = "web"
	targets  = "linux-amd64,linux-arm64,windows-amd64,windows-arm64,darwin-amd64,darwin-arm64," + web
)

type command struct {
	cli.Flags

	Build buildCommand `cmd:"" default:"withargs" help:"Build the archives. This is the default."`
}

type buildCommand struct {
	Source string   `default:"." type:"existingdir" help:"The git checkout to build."`
	Out    string   `default:"dist" type:"path" help:"Where the archives go."`
	Only   []string `placeholder:"TARGET" help:"Build only these, such as linux-amd64 or web."`
}

const description = `Builds the release archives and their checksums. The version is the commit's tag.

Example:

  go run ./tools/internal/dist --only linux-amd64`

type report struct {
	Version  string   `json:"version"`
	Archives []string `json:"archives"`
}

func (c *buildCommand) Run(env *cli.Env) error {
	all := strings.Split(targets, ",")
	for _, target := range c.Only {
		if !slices.Contains(all, target) {
			return cli.Usage(fmt.Errorf("there is no target %q; choose from %s", target, strings.Join(all, ", ")))
		}
	}
	scratch, err := os.MkdirTemp("", "backstep-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is only a temporary folder

	// Nothing is written until all is built: a new file in the checkout would change the version.
	var archives []file
	source := &checkout{ctx: env.Context, root: c.Source}
	for _, target := range all {
		if len(c.Only) > 0 && !slices.Contains(c.Only, target) {
			continue
		}
		env.Logf("building %s", target)
		archive, err := source.archive(target, filepath.Join(scratch, target))
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		archives = append(archives, archive)
	}
	if strings.HasSuffix(source.version, "+dirty") {
		env.Logf("warning: the checkout has uncommitted changes, so nobody can reproduce these archives")
	}

	result := report{Version: source.version}
	sums := ""
	for _, archive := range archives {
		result.Archives = append(result.Archives, archive.name)
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(archive.data), archive.name)
	}
	if err := writeAll(c.Out, append(archives, file{name: sumsFile, data: []byte(sums)})); err != nil {
		return err
	}
	return cli.Report(env, result, sums)
}

func writeAll(folder string, files []file) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for _, f := range files {
		if err := os.WriteFile(filepath.Join(folder, f.name), f.data, f.mode()); err != nil {
			return err
		}
	}
	return nil
}

func main() {
	os.Exit(cli.Run(cli.Interruptible(), "dist", description, &command{}, os.Args[1:], cli.Streams{Out: os.Stdout, Err: os.Stderr}))
}
