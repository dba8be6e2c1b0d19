package relay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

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

// auditedMatch is a stored match of either kind.
type auditedMatch struct {
	id, game string
	started  time.Time
	verdict  store.Verdict
	replay   func(ctx context.Context, id string) ([]byte, error)
	compare  func(recorded *replay.Replay, simulated replay.Verdict) error
}

const auditPageMatches = 200

func (a *Archive) matchesToAudit(ctx context.Context, filter store.Filter) (page []auditedMatch, err error) {
	records, err := a.store.Matches(ctx, filter, auditPageMatches)
	for _, m := range records {
		page = append(page, auditedMatch{m.ID, m.Game, m.Started, m.Verdict, a.store.Replay, func(recorded *replay.Replay, simulated replay.Verdict) error {
			return compareResult(&m.Match, recorded, simulated)
		}})
	}
	return page, err
}

func (a *Archive) groupsToAudit(ctx context.Context, filter store.Filter) (page []auditedMatch, err error) {
	groups, err := a.store.Groups(ctx, filter, auditPageMatches)
	for _, g := range groups {
		page = append(page, auditedMatch{g.ID, g.Game, g.Started, g.Verdict, a.store.GroupReplay, func(recorded *replay.Replay, simulated replay.Verdict) error {
			return compareGroup(&g, recorded, simulated)
		}})
	}
	return page, err
}

// Verify simulates again each refereed match of a game, first the 1v1 matches and then the groups, each newest
// first, and compares it with the stored result. Start makes the game that a replay begins with, and report is
// called for every match that is over. The error is the database's, all of which is first checked for damage.
func (a *Archive) Verify(ctx context.Context, game string, start func(replay.Header) (rollback.Game, error), report func(Audit)) error {
	if err := a.store.Check(ctx); err != nil {
		return err
	}
	total, err := a.store.CountOver(ctx)
	if err != nil {
		return err
	}
	audit := func(match auditedMatch) error {
		found := Audit{MatchID: match.id, Skipped: true, Total: total}
		if match.game == game && match.verdict != store.Unverified {
			if file, err := match.replay(ctx, match.id); err == nil {
				found.Skipped = false
				found.LayoutChanged, found.Fault = resimulate(match, file, start)
			} else if !errors.Is(err, store.ErrNotFound) {
				return err
			}
		}
		report(found)
		return nil
	}
	if err := eachEnded(ctx, a.matchesToAudit, audit); err != nil {
		return err
	}
	return eachEnded(ctx, a.groupsToAudit, audit)
}

func eachEnded(ctx context.Context, read func(context.Context, store.Filter) ([]auditedMatch, error), visit func(auditedMatch) error) error {
	for filter := (store.Filter{Over: true}); ; {
		page, err := read(ctx, filter)
		if len(page) == 0 {
			return err
		}
		for _, match := range page {
			if err := visit(match); err != nil {
				return err
			}
			filter.Before, filter.BeforeID = match.started, match.id
		}
	}
}

func resimulate(match auditedMatch, file []byte, start func(replay.Header) (rollback.Game, error)) (layoutChanged bool, fault error) {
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
		err = match.compare(recorded, simulated)
	}
	return simulated.LayoutChanged, err
}

// compareEnd checks what results of both kinds have.
func compareEnd(id string, frames int32, checksum uint64, recorded *replay.Replay, simulated replay.Verdict) error {
	switch {
	case recorded.MatchID != "" && !strings.EqualFold(recorded.MatchID, id):
		return fmt.Errorf("the replay is of match %.40q", recorded.MatchID)
	case int32(simulated.Frames) != frames:
		return fmt.Errorf("the replay has %d frames, but the result %d", simulated.Frames, frames)
	case recorded.Group && checksum == 0: // it is not known, since a player has been renamed or forgotten
	case !simulated.LayoutChanged && frames > 0 && simulated.Checksum != checksum:
		return fmt.Errorf("the replay ends with checksum %016x, but the result with %016x", simulated.Checksum, checksum)
	}
	return nil
}

func compareWinner(stored int, simulated replay.Verdict) error {
	if winner := int(simulated.Winner) + 1; winner != stored {
		return fmt.Errorf("the replay's winner is %d, but the result's is %d", winner, stored)
	}
	return nil
}

// compareResult takes a forfeit's winner on trust, since its replay has none.
func compareResult(match *store.Match, recorded *replay.Replay, simulated replay.Verdict) error {
	switch err := compareEnd(match.ID, match.Frames, match.Checksum, recorded, simulated); {
	case err != nil || match.Verdict != store.Valid:
		return err
	case recorded.Result.Outcome != rollback.OutcomeFinished:
		return errors.New("the result is valid, but the replay stops before the end")
	}
	return compareWinner(match.Winner, simulated)
}

// compareGroup follows Replay.Verify, which has compared the replay's standings with the simulation's.
func compareGroup(group *store.Group, recorded *replay.Replay, simulated replay.Verdict) error {
	switch err := compareEnd(group.ID, group.Frames, group.Checksum, recorded, simulated); {
	case err != nil:
		return err
	case !recorded.Group || len(recorded.Players) != group.Seats:
		return fmt.Errorf("the replay is not that of a group with %d seats", group.Seats)
	case group.Finished && recorded.Result.Outcome != rollback.OutcomeFinished:
		return errors.New("the match is stored as finished, but the replay stops before the end")
	}
	unclaimed := make(map[int]rollback.Standing, group.Seats)
	for index, standing := range recorded.Standings {
		unclaimed[index+1] = standing
	}
	for _, player := range slices.Backward(group.Players) { // a seat's standing is its last player's
		if want := unclaimed[player.Seat]; want != (rollback.Standing{Place: player.Place, Score: player.Score}) {
			return fmt.Errorf("the replay gives seat %d place %d and score %d, but the result place %d and score %d",
				player.Seat, want.Place, want.Score, player.Place, player.Score)
		}
		delete(unclaimed, player.Seat)
	}
	return compareWinner(group.Winner, simulated)
}
