// Command backstep-relay runs a relay for the fighter.
package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/pack"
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
			{Name: "assets", Placeholder: "DIR", Set: setText(&own.ranked.Dir), Help: "The content that ranked matches use, instead of the built-in one."},
			{Name: "pack", Placeholder: "NAME|DIR|FILE.zip", Set: own.addPacks, Help: "A pack to lay over that content. May be repeated. With --web, browsers play it too."},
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
	values := []string{names}
	if _, err := os.Stat(names); err != nil { // a list, as a variable of the environment gives several
		values = strings.FieldsFunc(names, func(r rune) bool { return r == ',' })
	}
	packs, err := content.OpenPacks(values, "")
	f.ranked.Packs = f.ranked.Packs.With(packs...)
	return err
}

func (f *serveFlags) configure(config *relay.Config) error {
	ranked, err := f.ranked.Roster()
	if err != nil {
		return fmt.Errorf("--assets or --pack: %w", err)
	}
	if stack := f.ranked.Stack(); len(stack.Visible()) < len(stack) { // a pack holds another game
		config.Games = official.GamesOf(ranked)
	} else if config.Games, err = official.Games(ranked); err != nil {
		return err
	}
	if f.web == "" {
		return nil
	}
	game, err := f.game()
	if err != nil {
		return fmt.Errorf("--pack cannot be served to browsers: %w", err)
	}
	if config.Play, err = webclient.Handler(os.DirFS(f.web), game); err != nil {
		return fmt.Errorf("--web %s: %w", f.web, err)
	}
	return nil
}

// game is what browsers play, or nil for what their build has.
func (f *serveFlags) game() (*webclient.Game, error) {
	packs := f.ranked.Packs
	if len(packs) == 0 {
		return nil, nil
	}
	game := &webclient.Game{Name: "Backstep"}
	if base := f.ranked.Stack().Visible()[0]; slices.Contains(packs, base) {
		game.Name = content.GameName(base.Name)
	}
	var err error
	if game.Zip, err = f.ranked.Stack().Zip(); err == nil {
		_, err = pack.ReadZip(webclient.GameFile, game.Zip)
	}
	return game, err
}
