package relaycmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/store"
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
	settings := bracket.Settings{Name: c.Name, Format: tournament.Format(format), FirstTo: c.FirstTo, NoShow: c.NoShow, MaxEntrants: c.MaxEntrants}
	var err error
	settings.Game, settings.Rules, err = program.newestRules(c.Game)
	if err == nil {
		_, err = bracket.New("", settings)
	}
	if err != nil {
		return cli.Usage(err)
	}
	return c.withStore(env.Context, func(db *store.Store) error {
		t, err := db.CreateTournament(env.Context, store.FromCommand, settings)
		if err != nil {
			return err
		}
		return cli.Report(env, t.Report(), fmt.Sprintf("Tournament %s, %q, is open for entries. Start it with: %s tournament start %[1]s", t.ID, t.Name, program.Name))
	})
}

// newestRules returns the newest version that the program referees of the game with that name, or else of its first.
func (p *Program) newestRules(name string) (game string, rules int, err error) {
	var config relay.Config
	if err := p.complete(&config); err != nil {
		return "", 0, err
	}
	names := gameNames(config.Games)
	at := slices.IndexFunc(names, func(known string) bool { return name == "" || strings.EqualFold(known, strings.TrimSpace(name)) })
	if at < 0 {
		return "", 0, fmt.Errorf("a tournament needs a game that this relay referees; those are %q", names)
	}
	for _, entry := range config.Games {
		if entry.Name == names[at] {
			rules = max(rules, entry.Rules, entry.NewestRules)
		}
	}
	return names[at], rules, nil
}

// tournamentID is an id in its normal form.
type tournamentID string

func (id *tournamentID) UnmarshalText(text []byte) error {
	parsed, err := tournament.ParseID(string(text))
	*id = tournamentID(parsed)
	return err
}

// oneTournament is embedded by each command that names one.
type oneTournament struct {
	dataFlags

	ID tournamentID `arg:"" help:"The tournament's id."`
}

// report prints the tournament that a query gives.
func (o *oneTournament) report(env *cli.Env, query func(*store.Store) (store.Tournament, error), describe func(*bracket.Report) string) error {
	return o.withStore(env.Context, func(db *store.Store) error {
		t, err := query(db)
		if errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("there is no tournament %s; see tournament list", o.ID)
		}
		if err != nil {
			return err
		}
		report := t.Report()
		return cli.Report(env, report, describe(&report))
	})
}

// organise makes a change, logs it as the act with that command's name, and prints what the change says that it did.
func (o *oneTournament) organise(env *cli.Env, command string, change func(*bracket.Tournament, *store.Act) (string, error)) error {
	var done string
	return o.report(env, func(db *store.Store) (store.Tournament, error) {
		act := store.Act{Source: store.FromCommand, Kind: "tournament " + command}
		return db.Organise(env.Context, string(o.ID), act, func(t *bracket.Tournament, act *store.Act) (err error) {
			done, err = change(t, act)
			return err
		})
	}, func(*bracket.Report) string { return done })
}

type checkInCommand struct{ oneTournament }

func (*checkInCommand) Help() string {
	return `From now on, the start leaves out every entrant who has not checked in. Those who enter later are checked in at once.

Example:

  ${program} tournament check-in 3fa9c2d1`
}

func (c *checkInCommand) Run(env *cli.Env) error {
	return c.organise(env, "check-in", func(t *bracket.Tournament, _ *store.Act) (string, error) {
		return "Check-in is open.", t.OpenCheckIn()
	})
}

type startTournamentCommand struct{ oneTournament }

func (*startTournamentCommand) Help() string {
	return `The entrants are seeded by rating, and called to their first sets.

Example:

  ${program} tournament start 3fa9c2d1`
}

func (c *startTournamentCommand) Run(env *cli.Env) error {
	return c.report(env, func(db *store.Store) (store.Tournament, error) {
		return db.StartTournament(env.Context, store.FromCommand, string(c.ID))
	}, describeTournament)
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
	return c.organise(env, "correct", func(t *bracket.Tournament, act *store.Act) (done string, err error) {
		correction := bracket.Correction{Set: c.Set, LoserScore: c.LoserScore, UndoLater: c.UndoLater}
		done = fmt.Sprintf("Set %d is to be played again.", c.Set)
		if !c.Replay {
			if correction.Winner, err = t.Find(c.Winner); err != nil {
				return "", err
			}
			done = fmt.Sprintf("Set %d goes to seed %d, by %d to %d.", c.Set, correction.Winner, t.FirstTo, c.LoserScore)
		}
		undone, err := t.Correct(correction)
		if len(undone) > 0 {
			done += fmt.Sprintf(" The later sets %v are undone.", undone)
		}
		act.Detail = done
		return done, err
	})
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
	return c.organise(env, "disqualify", func(t *bracket.Tournament, act *store.Act) (string, error) {
		number, err := t.Find(c.Player)
		if err != nil {
			return "", err
		}
		entrant := t.Entrants[number-1]
		act.Player = entrant.Key
		return fmt.Sprintf("Disqualified %q (%.6s).", entrant.Name, entrant.Key), t.Disqualify(entrant.Key)
	})
}

type cancelTournamentCommand struct{ oneTournament }

func (*cancelTournamentCommand) Help() string {
	return `Its running matches are stopped. This cannot be undone.

Example:

  ${program} tournament cancel 3fa9c2d1`
}

func (c *cancelTournamentCommand) Run(env *cli.Env) error {
	return c.organise(env, "cancel", func(t *bracket.Tournament, _ *store.Act) (string, error) {
		return "The tournament is cancelled.", t.Cancel()
	})
}
