package relaycmd

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/moderation"
)

type tournamentCommands struct {
	Create     createTournamentCommand `cmd:"" help:"Open a tournament for entries."`
	CheckIn    checkInCommand          `cmd:"" help:"Have the entrants say that they are here."`
	Start      startTournamentCommand  `cmd:"" help:"Close the entries and draw the bracket."`
	List       listTournamentsCommand  `cmd:"" help:"List the current tournaments."`
	Show       showTournamentCommand   `cmd:"" help:"Print a tournament's entrants and sets."`
	Correct    correctCommand          `cmd:"" help:"Give a set to one entrant, or have it played again."`
	Disqualify disqualifyCommand       `cmd:"" help:"Take an entrant out."`
	Cancel     cancelTournamentCommand `cmd:"" help:"End a tournament with no places."`
}

func (*tournamentCommands) Help() string {
	return `These work while relays serve, and players see each change at once.

Example:

  ${program} tournament create --name "Friday night" --format double --first-to 2
  ${program} tournament start 3fa9c2d1`
}

type createTournamentCommand struct {
	dataFlags

	Name        string        `required:"" placeholder:"TEXT" help:"Its name, of up to 60 characters."`
	Format      string        `default:"double" placeholder:"single|double|round-robin" help:"Single or double elimination, or everyone against everyone (default double)."`
	FirstTo     int           `default:"2" placeholder:"N" help:"The matches that win a set, 1 to 10 (default 2)."`
	NoShow      time.Duration `default:"2m" placeholder:"TIME" help:"How long a player who is called has to be ready, 10s to 1h (default 2m)."`
	MaxEntrants int           `placeholder:"N" help:"The most entrants (default and limit: 256, or 32 in a round robin)."`
	Game        string        `placeholder:"NAME" help:"Its game, if the relay referees several (default: the first)."`
}

func (*createTournamentCommand) Help() string {
	return `Players enter from the game's Online menu, or with the id that this prints.

Example:

  ${program} tournament create --name "Friday night" --format double --first-to 2`
}

func (c *createTournamentCommand) Run(env *cli.Env, program *Program) error {
	format := strings.ToLower(joinWords(c.Format, "-"))
	settings := bracket.Settings{Name: c.Name, Game: c.Game, Format: tournament.Format(format), FirstTo: c.FirstTo, NoShow: c.NoShow, MaxEntrants: c.MaxEntrants}
	var config relay.Config
	if err := program.complete(&config); err != nil {
		return cli.Usage(err)
	}
	var games []moderation.Game
	for _, game := range config.Games {
		games = append(games, moderation.Game{Name: game.Name, Rules: max(game.Rules, game.NewestRules)})
	}
	settings, err := moderation.CheckTournament(settings, games)
	if err != nil {
		return cli.Usage(err)
	}
	create := func(tools *moderation.Tools) (moderation.Organised, error) {
		return tools.CreateTournament(env.Context, settings)
	}
	return moderate(env, &c.dataFlags, create, func(t moderation.Organised) string {
		return fmt.Sprintf("Tournament %s, %q, is open for entries. Start it with: %s tournament start %[1]s", t.ID, t.Name, program.Name)
	})
}

// tournamentID is an id in its normal form.
type tournamentID string

func (id *tournamentID) UnmarshalText(text []byte) error {
	parsed, err := wire.ParseTournamentID(string(text))
	*id = tournamentID(parsed)
	return err
}

// oneTournament is embedded by each command that names one.
type oneTournament struct {
	dataFlags

	ID tournamentID `arg:"" help:"The tournament's id."`
}

// tournamentJob is a method of moderation.Tools, or works like one.
type tournamentJob func(tools *moderation.Tools, ctx context.Context, id string) (moderation.Organised, error)

func (o *oneTournament) report(env *cli.Env, job tournamentJob, describe func(moderation.Organised) string) error {
	return moderate(env, &o.dataFlags, func(tools *moderation.Tools) (moderation.Organised, error) {
		return job(tools, env.Context, string(o.ID))
	}, describe)
}

func describeAct(t moderation.Organised) string { return t.Message }

type checkInCommand struct{ oneTournament }

func (*checkInCommand) Help() string {
	return `From now on, the start leaves out every entrant who has not checked in. Those who enter later are checked in at once.

Example:

  ${program} tournament check-in 3fa9c2d1`
}

func (c *checkInCommand) Run(env *cli.Env) error {
	return c.report(env, (*moderation.Tools).OpenCheckIn, describeAct)
}

type startTournamentCommand struct{ oneTournament }

func (*startTournamentCommand) Help() string {
	return `The entrants are seeded by rating, and called to their first sets.

Example:

  ${program} tournament start 3fa9c2d1`
}

func (c *startTournamentCommand) Run(env *cli.Env) error {
	return c.report(env, (*moderation.Tools).StartTournament, describeTournament)
}

type correctCommand struct {
	oneTournament

	Set        int    `arg:"" help:"The set's number, as in tournament show and on the bracket."`
	Winner     string `xor:"ruling" required:"" placeholder:"PLAYER" help:"The entrant who wins it: a name, a key, or a key's first six digits."`
	Replay     bool   `xor:"ruling" required:"" help:"Have it played again from the start."`
	LoserScore int    `placeholder:"N" help:"With --winner, the matches that the other entrant won (default 0)."`
	UndoLater  bool   `help:"Go ahead even if that undoes later sets which have begun."`
}

func (*correctCommand) Help() string {
	return `Each later set whose entrants change is played again. This works on a finished tournament too, which may then run again.

Example:

  ${program} tournament correct 3fa9c2d1 7 --winner Mika --loser-score 1`
}

func (c *correctCommand) Run(env *cli.Env) error {
	correction := bracket.Correction{Set: c.Set, LoserScore: c.LoserScore, UndoLater: c.UndoLater}
	return c.report(env, func(tools *moderation.Tools, ctx context.Context, id string) (moderation.Organised, error) {
		if c.Replay {
			return tools.ReplaySet(ctx, id, correction)
		}
		return tools.AwardSet(ctx, id, c.Winner, correction)
	}, describeAct)
}

type disqualifyCommand struct {
	oneTournament

	Player string `arg:"" help:"The entrant's name, key, or key's first six digits."`
}

func (*disqualifyCommand) Help() string {
	return `The entrant's results so far stand, and its other sets are walkovers. Before the start, it is removed and cannot enter again.

Example:

  ${program} tournament disqualify 3fa9c2d1 Mika`
}

func (c *disqualifyCommand) Run(env *cli.Env) error {
	return c.report(env, func(tools *moderation.Tools, ctx context.Context, id string) (moderation.Organised, error) {
		return tools.Disqualify(ctx, id, c.Player)
	}, describeAct)
}

type cancelTournamentCommand struct{ oneTournament }

func (*cancelTournamentCommand) Help() string {
	return `Its running matches are stopped. This cannot be undone.

Example:

  ${program} tournament cancel 3fa9c2d1`
}

func (c *cancelTournamentCommand) Run(env *cli.Env) error {
	return c.report(env, (*moderation.Tools).CancelTournament, describeAct)
}
