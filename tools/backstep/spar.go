package main

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/pad"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/game/spar"
	"github.com/backstep/backstep/relay/cli"
)

const maxSparMatches = 1_000_000

type sparCommand struct {
	Fighters []string    `placeholder:"A,B" help:"Side 1's fighter and side 2's. Three or more play a round robin. Default: all of them."`
	Level    []levelFlag `default:"hard" placeholder:"LEVEL" help:"easy, normal or hard (the default), or one for each side, as in easy,hard."`
	Matches  int         `default:"100" placeholder:"N" help:"Matches for each pairing (default 100)."`
	Seed     uint64      `default:"1" placeholder:"N" help:"Decides the bots' play (default 1)."`
	Stage    string      `placeholder:"NAME" help:"The stage. Default: each in turn."`
	Pad1     string      `name:"pad1" placeholder:"FILE" help:"Side 1 plays this pad file in a loop, with 6 as forward."`
	Pad2     string      `name:"pad2" placeholder:"FILE" help:"The same for side 2."`
	contentFlags
}

func (*sparCommand) Help() string {
	return `The same flags give the same result. It shows the balance between bots, which may not be that between people.

Example:

  backstep spar --matches 200
  backstep spar --fighters A,B --level hard --pad1 loop.pad`
}

// levelFlag is a bot's level, by its name.
type levelFlag bot.Level

func (l *levelFlag) UnmarshalText(text []byte) error {
	for level := range bot.Hard + 1 {
		if strings.EqualFold(strings.TrimSpace(string(text)), level.String()) {
			*l = levelFlag(level)
			return nil
		}
	}
	return fmt.Errorf("%q is not a level; choose easy, normal or hard", text)
}

func (c *sparCommand) Run(env *cli.Env) error {
	content, err := c.source().Roster()
	if err != nil {
		return cli.Usage(err)
	}
	all, err := c.series(content)
	if err != nil {
		return cli.Usage(err)
	}
	pairings := make([]spar.Result, len(all))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, series := range all {
		group.Go(func() (err error) {
			pairings[i], err = series.Play(env.Context, content)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("stopped before the last match: %w", err)
	}
	result := newSparResult(pairings, len(pairings) == 1 || c.unlikePlayers())
	text, err := result.tables()
	if err != nil {
		return err
	}
	return cli.Report(env, result, text)
}

// series turns the flags into a series for each pairing.
func (c *sparCommand) series(content *roster.Roster) (all []spar.Series, err error) {
	if c.Matches < 1 || c.Matches > maxSparMatches {
		return nil, fmt.Errorf("--matches: %d is outside 1 to %d", c.Matches, maxSparMatches)
	}
	series := spar.Series{Stages: content.Stages(), Matches: c.Matches, Seed: c.Seed}
	if c.Stage != "" {
		series.Stages = []string{c.Stage}
	}
	if series.Players, err = c.players(content.System()); err != nil {
		return nil, err
	}
	names, err := c.names(content, series.Stages[0])
	if err != nil {
		return nil, err
	}
	everyOrder := len(c.Fighters) != 2 && c.unlikePlayers()
	for i, one := range names {
		for j, two := range names {
			if i < j || everyOrder || len(names) == 1 {
				series.Fighters = [2]string{one, two}
				all = append(all, series)
			}
		}
	}
	return all, nil
}

// unlikePlayers reports whether it matters which side a fighter is on.
func (c *sparCommand) unlikePlayers() bool {
	return c.Pad1 != "" || c.Pad2 != "" || c.Level[0] != c.Level[len(c.Level)-1]
}

// names returns the fighters who take part, as the roster spells them.
func (c *sparCommand) names(content *roster.Roster, stage string) (names []string, err error) {
	if len(c.Fighters) == 1 {
		return nil, errors.New("--fighters: give two, as in A,B or A,A, or more for a round robin")
	}
	given := c.Fighters
	if len(given) == 0 {
		given = content.Fighters()
	}
	for _, name := range given {
		name = strings.TrimSpace(name)
		match, err := content.Match(name, name, stage)
		if err != nil {
			return nil, err
		}
		if name = match.Fighters[0].Name; len(given) > 2 && slices.Contains(names, name) {
			return nil, fmt.Errorf("--fighters: %s is in the round robin twice; name each fighter once", name)
		}
		names = append(names, name)
	}
	return names, nil
}

func (c *sparCommand) players(system *roster.System) (players [2]spar.Player, err error) {
	if len(c.Level) < 1 || len(c.Level) > len(players) {
		return players, errors.New("--level: give one level, or one for each side")
	}
	for side, path := range []string{c.Pad1, c.Pad2} {
		if path == "" {
			players[side] = spar.Bot(bot.Level(c.Level[side%len(c.Level)]))
			continue
		}
		script, err := pad.Load(path, system)
		if err != nil {
			return players, err
		}
		if len(script) == 0 {
			return players, fmt.Errorf(`%s has no inputs to loop; add a line such as "3 6"`, path)
		}
		players[side] = spar.Loop(script)
	}
	return players, nil
}
