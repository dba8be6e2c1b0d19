package referee

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/job"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// recentFrames is how far back a checksum can be checked. An honest one is at most 128 frames and
	// a delay behind its sender's inputs.
	recentFrames = 512
	healthFrames = 30
	// noChecksum stands for the checksums that a sparse game lacks.
	noChecksum = 0
)

// unfitError is a failure of the referee's that players may be told of. Any other may hold the relay's secrets.
type unfitError string

func (e unfitError) Error() string { return string(e) }

const (
	errOtherState        unfitError = "the relay's build of the game starts from another state than the players'"
	errTooLarge          unfitError = "the game's state is over 64 MiB"
	errTooLargeForPlayer unfitError = "the game's state is over 1.5 MiB, which a player's older version cannot receive"
)

// Simulation is a game in the first state of a match. See relay.Simulation.
type Simulation struct {
	Game       rollback.Game
	Modded     bool
	Characters [2]string
	Health     func() [2]float64
	Decided    func() (winner rollback.Player, decided bool)
	Rounds     func() [2]int
}

// Opener makes a game from a match's header.
type Opener func(replay.Header) (Simulation, error)

// simRunner runs a plugged-in game, a batch of frames at a time, each on a goroutine of its own. While
// it is busy, the match's goroutine may touch only the atomic fields.
type simRunner struct {
	job.Runner
	steps atomic.Int64
	// spent is the time that all its batches have taken, in nanoseconds.
	spent       atomic.Int64
	compressing atomic.Bool

	simulation Simulation
	period     time.Duration // 0 until the opening has been read
	batch      [2][]rollback.Input
	tick       rollback.Tick
	inputs     [2]rollback.Input

	frames int32
	ended  bool
	// certainFrames is 0 until the match is decided or has ended. Only then is there a winner.
	certainFrames int32
	winner        rollback.Player
	first         []byte
	// large is set if the first state is over wire.MaxStateBytes. Neither the players nor the referee then keep
	// later ones as the base of a ruling, so state and kept are empty.
	large     bool
	state     []byte
	snapshots []*Snapshot // of the present state
	recent    [recentFrames]uint64
	sums      []uint64  // after each multiple of wire.SumFrames
	kept      [2][]byte // after the last two multiples of wire.AgreedFrames

	health        [][2]uint8
	healthSpacing int32
	rounds        [2]uint8
}

func (s *simRunner) open(opening []byte, terms Terms, open Opener) error {
	file, err := replay.Read(bytes.NewReader(opening))
	if err != nil {
		return err
	}
	s.period = max(cmp.Or(file.Period, rollback.DefaultPeriod), time.Millisecond)
	if open == nil {
		return nil
	}
	if file.Game != terms.Game || file.Rules != terms.Rules || len(file.Players) != 2 || file.Group {
		return errors.New("the opening is not of the players' game")
	}
	if s.simulation, err = open(file.Header); err != nil {
		return err
	}
	s.first, s.healthSpacing = s.simulation.Game.Save(nil), healthFrames
	s.recent[0], s.large = rollback.SnapshotChecksum(s.simulation.Game, s.first), len(s.first) > wire.MaxStateBytes
	switch {
	case rollback.Fingerprint(s.simulation.Game) != file.Layout || s.recent[0] != terms.State:
		return errOtherState
	case len(s.first) > wire.MaxSnapshotBytes:
		return errTooLarge
	case !s.large:
		s.state = bytes.Clone(s.first)
	}
	s.sampleHealth()
	return nil
}

func (s *simRunner) run(limit int32) error {
	game, started := s.simulation.Game, time.Now()
	defer func() { s.spent.Add(int64(time.Since(started))) }()
	s.snapshots = nil
	for i := 0; i < len(s.batch[0]) && !s.ended; i++ {
		s.inputs = [2]rollback.Input{s.batch[0][i], s.batch[1][i]}
		s.tick = rollback.Tick{Frame: rollback.Frame(s.frames), Inputs: s.inputs[:], Confirmed: true}
		game.Step(&s.tick)
		s.frames++
		s.noteResult(limit)
		if s.winner < rollback.NoPlayer || s.winner > 1 {
			return fmt.Errorf("the game says that player %d has won", s.winner)
		}

		s.noteState(s.ended || i == len(s.batch[0])-1)
		if s.frames%wire.SumFrames == 0 {
			s.sums = append(s.sums, s.recent[s.frames%recentFrames])
		}
		if s.frames%wire.AgreedFrames == 0 && !s.large {
			s.kept[s.frames/wire.AgreedFrames%2] = bytes.Clone(s.state)
		}
		if s.frames%s.healthSpacing == 0 || s.ended {
			s.sampleHealth()
		}
		s.steps.Add(1)
	}
	s.noteRounds()
	return nil
}

func (s *simRunner) noteRounds() {
	if s.simulation.Rounds == nil {
		return
	}
	for player, won := range s.simulation.Rounds() {
		s.rounds[player] = uint8(min(max(won, 0), math.MaxUint8))
	}
}

// noteState saves no more than is needed, since a large state is slow to save. A ruling or a verdict may
// be of the last state of any batch, so that always has a checksum.
func (s *simRunner) noteState(lastOfBatch bool) {
	game := s.simulation.Game
	if !s.large && (lastOfBatch || s.frames%wire.AgreedFrames == 0) {
		s.state = game.Save(s.state[:0])
	}
	s.recent[s.frames%recentFrames] = noChecksum
	if lastOfBatch || rollback.HasChecksum(game, rollback.Frame(s.frames)) {
		s.recent[s.frames%recentFrames] = rollback.StateChecksum(game)
	}
}

func (s *simRunner) noteResult(limit int32) {
	winner, certain := s.tick.Ended()
	s.ended = certain || s.frames == limit
	certain = s.ended
	if !certain && s.certainFrames == 0 && s.simulation.Decided != nil {
		winner, certain = s.simulation.Decided()
	}
	if certain {
		s.winner, s.certainFrames = winner, cmp.Or(s.certainFrames, s.frames)
	}
}

// sampleHealth keeps every other sample whenever there are too many.
func (s *simRunner) sampleHealth() {
	if s.simulation.Health == nil {
		return
	}
	if len(s.health) == store.MaxHealthSamples {
		for i := range len(s.health) / 2 {
			s.health[i] = s.health[2*i]
		}
		s.health, s.healthSpacing = s.health[:len(s.health)/2], 2*s.healthSpacing
	}
	var sample [2]uint8
	for side, share := range s.simulation.Health() {
		sample[side] = uint8(min(max(share, 0), 1)*255 + 0.5)
	}
	s.health = append(s.health, sample)
}

func (s *simRunner) checksum(frames int32) (uint64, bool) {
	return s.recent[frames%recentFrames], frames <= s.frames && s.frames-frames < recentFrames
}

// stateAfter is nil unless frames is one of the last two multiples of wire.AgreedFrames.
func (s *simRunner) stateAfter(frames int32) []byte {
	if s.frames-frames >= 2*wire.AgreedFrames {
		return nil
	}
	return s.kept[frames/wire.AgreedFrames%2]
}

func (s *simRunner) end(outcome rollback.Outcome, winner rollback.Player) wire.End {
	return wire.End{Outcome: outcome, Winner: wire.SideOf(winner), Frames: s.frames, Checksum: s.recent[s.frames%recentFrames]}
}
