// Command backstep-relay runs a relay for the fighter.
package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/relaycmd"
	"github.com/backstep/backstep/tools/internal/content"
	"github.com/backstep/backstep/tools/internal/official"
	"github.com/backstep/backstep/tools/internal/webclient"
)

const programName = "backstep-relay"

func main() { program().Main(os.Args[1:]) }

func program() relaycmd.Program {
	var own serveFlags
	return relaycmd.Program{
		Name: programName, Admin: "127.0.0.1:7778", Configure: own.configure,
		Flags: []relaycmd.Flag{
			{Name: "assets", Placeholder: "DIR", Set: setText(&own.ranked.Dir), Help: "The content that ranked matches use, instead of the built-in one. The pack classic always counts too."},
			{Name: "pack", Placeholder: "NAME", Set: own.addPacks, Help: "A built-in pack to use in place of that content."},
			{Name: "web", Placeholder: "DIR", Set: setText(&own.web), Help: "The game's browser build, to serve at /play/."},
		},
		Commands: []relaycmd.Command{{Name: "load", Help: loadHelp, Run: runLoad}},
	}
}

// serveFlags are those that the fighter adds.
type serveFlags struct {
	ranked content.Source
	web    string
}

func setText(target *string) func(string) error {
	return func(value string) error {
		*target = value
		return nil
	}
}

func (f *serveFlags) addPacks(names string) error {
	for name := range strings.FieldsFuncSeq(names, func(r rune) bool { return r == ',' }) {
		var pack content.Pack
		if err := pack.UnmarshalText([]byte(name)); err != nil {
			return err
		}
		f.ranked.Packs = append(f.ranked.Packs, pack)
	}
	return nil
}

func (f *serveFlags) configure(config *relay.Config) error {
	ranked, err := f.ranked.Roster()
	if err != nil {
		return fmt.Errorf("--assets: %w", err)
	}
	if config.Games, err = official.Games(ranked); err != nil {
		return err
	}
	if f.web != "" {
		if config.Play, err = webclient.Handler(os.DirFS(f.web)); err != nil {
			return fmt.Errorf("--web %s: %w", f.web, err)
		}
	}
	return nil
}
