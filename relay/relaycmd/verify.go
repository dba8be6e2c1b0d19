package relaycmd

import (
	"errors"
	"fmt"

	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// maxListedFailures bounds the JSON. Standard error gets them all.
const maxListedFailures = 1000

type verifyCommand struct{ dataFlags }

func (*verifyCommand) Help() string {
	return `Checks the database for damage. Then simulates each refereed match again from its replay, and compares the length, checksum, winner and a group's standings with the stored result. It changes nothing, and exits with 1 if any differs.

Example:

  ${program} verify --data /var/lib/${game}`
}

type verifyResult struct {
	Matches       int             `json:"matches"`
	Verified      int             `json:"verified"`
	Skipped       int             `json:"skipped"`
	Failed        int             `json:"failed"`
	LayoutChanged int             `json:"layout_changed"`
	Failures      []verifyFailure `json:"failures"`
}

type verifyFailure struct {
	ID    string `json:"id"`
	Error string `json:"error"`
}

// add counts a match that was simulated.
func (r *verifyResult) add(audit relay.Audit) {
	switch {
	case audit.Fault != nil:
		r.Failed++
		if r.Failed <= maxListedFailures {
			r.Failures = append(r.Failures, verifyFailure{audit.MatchID, audit.Fault.Error()})
		}
	case audit.LayoutChanged:
		r.LayoutChanged++
		fallthrough
	default:
		r.Verified++
	}
}

func (r *verifyResult) String() string {
	text := fmt.Sprintf("Matches verified: %d. Failed: %d.", r.Verified, r.Failed)
	if r.Skipped > 0 {
		text += fmt.Sprintf("\nSkipped, as never refereed, of another game or without a replay: %d.", r.Skipped)
	}
	if r.LayoutChanged > 0 {
		text += fmt.Sprintf("\nVerified by winner and length alone, since the game's state has changed shape: %d.", r.LayoutChanged)
	}
	return text
}

// starter makes the game that a replay begins with, as the referee does.
func starter(games []relay.Game, name string) func(replay.Header) (rollback.Game, error) {
	return func(header replay.Header) (rollback.Game, error) {
		if header.Game != name && header.Group {
			return nil, fmt.Errorf("it is a group's replay of another game, %.80q with %d seats", header.Game, len(header.Players))
		}
		if header.Game != name {
			return nil, fmt.Errorf("it is a replay of another game, %.80q with %d players", header.Game, len(header.Players))
		}
		newest := 0
		for _, game := range games {
			if game.Name != name {
				continue
			}
			last := max(game.Rules, game.NewestRules)
			if header.Rules >= game.Rules && header.Rules <= last {
				simulation, err := game.Open(header)
				return simulation.Game, err
			}
			newest = max(newest, last)
		}
		if header.Rules < newest {
			return nil, fmt.Errorf("it was played under rules version %d, which this program no longer has", header.Rules)
		}
		return nil, fmt.Errorf("it was played under rules version %d and this program knows up to %d, so update it", header.Rules, newest)
	}
}

// verifyGame adds one game's matches to the result. It goes through those of all games.
func verifyGame(env *cli.Env, archive *relay.Archive, games []relay.Game, name string, result *verifyResult) error {
	seen, bar := 0, progress{out: env.Err, job: "Verifying"}
	defer bar.clear()
	err := archive.Verify(env.Context, name, starter(games, name), func(audit relay.Audit) {
		seen++
		if !audit.Skipped {
			result.add(audit)
		}
		if audit.Fault != nil {
			bar.clear()
			env.Logf("match %s: %v", audit.MatchID, audit.Fault)
		}
		bar.show(seen, audit.Total)
	})
	if errors.Is(err, store.ErrDamaged) {
		return err
	}
	if err != nil {
		return fmt.Errorf("stopped after %d matches: %w", seen, err)
	}
	simulated := result.Verified + result.Failed
	result.Matches = max(seen, simulated) // a serving relay may have deleted old matches since the last game's turn
	result.Skipped = result.Matches - simulated
	return nil
}

func (c *verifyCommand) Run(env *cli.Env, program *Program) error {
	var config relay.Config
	if err := program.complete(&config); err != nil {
		return cli.Usage(err)
	}
	if len(config.Games) == 0 {
		return cli.Usage(errors.New("this relay referees no game, so it cannot simulate a match"))
	}
	return c.withAnyArchive(env, func(archive *relay.Archive) error {
		result := verifyResult{Failures: []verifyFailure{}}
		for _, name := range gameNames(config.Games) {
			if err := verifyGame(env, archive, config.Games, name, &result); err != nil {
				return err
			}
		}
		err := cli.Report(env, result, result.String())
		if result.Failed > 0 {
			err = fmt.Errorf("%d of %d stored results do not follow from their replays", result.Failed, result.Matches)
		}
		return err
	})
}
