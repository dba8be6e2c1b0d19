package grouproom

import (
	"fmt"
	"sync/atomic"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/job"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
	"github.com/backstep/backstep/rollback/replay"
)

// simulation is the referee's game. It is given whole blocks, so between two runs its state is one that every
// client can go back to. While it is busy, the room may touch only steps.
type simulation struct {
	job.Runner
	steps atomic.Int64

	seats  int
	game   rollback.Game // nil until it is open
	modded bool
	first  []byte
	opened wire.GroupOpened

	tick   rollback.Tick
	frames rollback.Frame
	sums   []wire.GroupSum // those that the room has yet to take
	end    *wire.GroupEnd

	snapshot      wire.Snapshot
	snapshotDelta []byte // nil until one has been made
	stateBytes    int
}

func (s *simulation) blocks() int { return int(s.frames / wire.BlockFrames) }

func (s *simulation) open(open referee.Opener, header replay.Header) error {
	opened, err := open(header)
	if err != nil {
		return err
	}
	s.first, s.modded = opened.Game.Save(nil), opened.Modded
	if len(s.first) > wire.MaxSnapshotBytes {
		return errTooLarge
	}
	s.opened = wire.GroupOpened{Layout: rollback.Fingerprint(opened.Game), State: rollback.SnapshotChecksum(opened.Game, s.first)}
	s.game = opened.Game
	return nil
}

// run steps through blocks, of which the last need not be whole, until the game ends or has had limit frames.
func (s *simulation) run(blocks [][]byte, limit rollback.Frame) error {
	for _, block := range blocks {
		frames, err := framecodec.Parse(block, s.seats, wire.BlockFrames)
		if err != nil {
			return err
		}
		for _, closed := range frames {
			s.tick.SetGroupFrame(s.frames, closed, rollback.PassNew)
			s.game.Step(&s.tick)
			s.frames++
			s.steps.Add(1)
			if s.frames%wire.BlockFrames == 0 {
				s.sums = append(s.sums, wire.GroupSum{Blocks: s.blocks(), Checksum: rollback.StateChecksum(s.game)})
			}
			if _, ended := s.tick.Ended(); ended || s.frames == limit {
				return s.finish(rollback.OutcomeFinished)
			}
		}
	}
	return nil
}

func (s *simulation) finish(outcome rollback.Outcome) error {
	winner, _ := s.tick.Ended()
	if winner < rollback.NoPlayer || int(winner) >= s.seats {
		return fmt.Errorf("the game says that player %d has won", winner)
	}
	result := rollback.Result{Outcome: outcome, Winner: winner, Frames: s.frames, Checksum: rollback.StateChecksum(s.game)}
	s.end = wire.NewGroupEnd(result, s.tick.Standings())
	return nil
}

func (s *simulation) takeSnapshot() error {
	state := s.game.Save(make([]byte, 0, len(s.first)))
	if len(state) > wire.MaxSnapshotBytes {
		return errTooLarge
	}
	s.snapshotDelta, s.stateBytes = wire.Delta(s.first, state), len(state)
	s.snapshot = wire.Snapshot{Frames: int32(s.frames), Checksum: rollback.SnapshotChecksum(s.game, state), DeltaBytes: len(s.snapshotDelta)}
	return nil
}
