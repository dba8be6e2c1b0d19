package relay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Audit is what Archive.Verify found of one match.
type Audit struct {
	MatchID string
	// Skipped marks a match that is unverified, of another game, or without a replay.
	Skipped bool
	// LayoutChanged marks one whose checksums could not be compared: see replay.Verdict.
	LayoutChanged bool
	// Fault says how the simulation and the stored result differ, or why the replay is unusable.
	Fault error
	// Total is about how many audits there will be.
	Total int
}

// Verify simulates again each refereed match of a game, newest first, and compares it with the
// stored result. Start makes the game that a replay begins with, and report is called for every
// match that is over. The error is the database's.
func (a *Archive) Verify(ctx context.Context, game string, start func(replay.Header) (rollback.Game, error), report func(Audit)) error {
	const pageMatches = 200
	total, err := a.store.CountOver(ctx)
	if err != nil {
		return err
	}
	for filter := (store.Filter{Over: true}); ; {
		page, err := a.store.Matches(ctx, filter, pageMatches)
		if len(page) == 0 {
			return err
		}
		for _, record := range page {
			audit := Audit{MatchID: record.ID, Skipped: true, Total: total}
			if record.Game == game && record.Verdict != store.Unverified {
				if file, err := a.store.Replay(ctx, record.ID); err == nil {
					audit.Skipped = false
					audit.LayoutChanged, audit.Fault = resimulate(&record.Match, file, start)
				} else if !errors.Is(err, store.ErrNotFound) {
					return err
				}
			}
			report(audit)
			filter.Before, filter.BeforeID = record.Started, record.ID
		}
	}
}

func resimulate(match *store.Match, file []byte, start func(replay.Header) (rollback.Game, error)) (layoutChanged bool, fault error) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = fmt.Errorf("the game panicked: %v", cause)
		}
	}()
	recorded, err := replay.Read(bytes.NewReader(file))
	if err != nil {
		return false, err
	}
	game, err := start(recorded.Header)
	if err != nil {
		return false, err
	}
	simulated, err := recorded.Verify(game)
	if err == nil {
		err = compareResult(match, recorded, simulated)
	}
	return simulated.LayoutChanged, err
}

// compareResult takes a forfeit's winner on trust, since its replay has none.
func compareResult(match *store.Match, recorded *replay.Replay, simulated replay.Verdict) error {
	switch winner := int(simulated.Winner) + 1; {
	case recorded.MatchID != "" && !strings.EqualFold(recorded.MatchID, match.ID):
		return fmt.Errorf("the replay is of match %.40q", recorded.MatchID)
	case int32(simulated.Frames) != match.Frames:
		return fmt.Errorf("the replay has %d frames, but the result %d", simulated.Frames, match.Frames)
	case !simulated.LayoutChanged && match.Frames > 0 && simulated.Checksum != match.Checksum:
		return fmt.Errorf("the replay ends with checksum %016x, but the result with %016x", simulated.Checksum, match.Checksum)
	case match.Verdict != store.Valid:
		return nil
	case recorded.Result.Outcome != rollback.OutcomeFinished:
		return errors.New("the result is valid, but the replay stops before the end")
	case winner != match.Winner:
		return fmt.Errorf("the replay's winner is %d, but the result's is %d", winner, match.Winner)
	}
	return nil
}
