package main

import (
	"fmt"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/tools/internal/cli"
)

// maxListedFailures bounds the JSON. Standard error gets them all.
const maxListedFailures = 1000

type verifyCommand struct{ dataFlags }

func (*verifyCommand) Help() string {
	return `Simulates each refereed match again from its replay, and compares the length, checksum and winner with the stored result. It changes nothing, and exits with 1 if any differs.

Example:

  backstep-relay verify --data /var/lib/backstep`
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

func (r *verifyResult) add(audit relay.Audit) {
	r.Matches++
	switch {
	case audit.Skipped:
		r.Skipped++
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

func duelOf(header replay.Header) (rollback.Game, error) {
	started, err := duel.FromHeader(header)
	if err != nil {
		return nil, err
	}
	return started.Game, nil
}

func (c *verifyCommand) Run(env *cli.Env) error {
	return c.withArchive(env.Context, func(archive *relay.Archive) error {
		result, bar := verifyResult{Failures: []verifyFailure{}}, progress{out: env.Err, job: "Verifying"}
		err := archive.Verify(env.Context, fight.GameID, duelOf, func(audit relay.Audit) {
			result.add(audit)
			if audit.Fault != nil {
				bar.clear()
				env.Logf("match %s: %v", audit.MatchID, audit.Fault)
			}
			bar.show(result.Matches, audit.Total)
		})
		bar.clear()
		if err != nil {
			return fmt.Errorf("stopped after %d matches: %w", result.Matches, err)
		}
		if err = cli.Report(env, result, result.String()); result.Failed > 0 {
			err = fmt.Errorf("%d of %d stored results do not follow from their replays", result.Failed, result.Matches)
		}
		return err
	})
}
