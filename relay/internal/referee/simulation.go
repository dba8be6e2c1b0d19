package referee

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// recentFrames is how far back a checksum can be checked. An honest one is at most 128 frames and
	// a delay behind its sender's inputs.
	recentFrames = 512
	healthFrames = 30
)

// Simulation is a game in the first state of a match. See relay.Simulation.
type Simulation struct {
	Game       rollback.Game
	Modded     bool
	Characters [2]string
	Health     func() [2]float64
}

// Opener makes a game from a match's header.
type Opener func(replay.Header) (Simulation, error)

// bench runs a plugged-in game, a batch of frames at a time, each on a goroutine of its own. So a game
// that panics or hangs takes nothing with it. While busy, only the atomic fields may be touched.
type bench struct {
	busy  atomic.Bool
	steps atomic.Int64

	err        error
	simulation Simulation
	period     time.Duration // 0 until the opening has been read
	batch      [2][]rollback.Input
	tick       rollback.Tick
	inputs     [2]rollback.Input

	frames int32
	ended  bool
	winner rollback.Player
	first  []byte
	state  []byte
	recent [recentFrames]uint64
	sums   []uint64  // after each multiple of wire.SumFrames
	kept   [2][]byte // after the last two multiples of wire.AgreedFrames

	health        [][2]uint8
	healthSpacing int32
}

func (b *bench) start(work func() error) {
	b.busy.Store(true)
	go func() {
		b.err = errors.New("the game ended its goroutine")
		defer func() {
			if cause := recover(); cause != nil {
				b.err = fmt.Errorf("the game panicked: %v\n%s", cause, debug.Stack())
			}
			b.busy.Store(false)
		}()
		b.err = work()
	}()
}

func (b *bench) open(opening []byte, terms Terms, open Opener) error {
	file, err := replay.Read(bytes.NewReader(opening))
	if err != nil {
		return err
	}
	b.period = max(cmp.Or(file.Period, rollback.DefaultPeriod), time.Millisecond)
	if open == nil {
		return nil
	}
	if file.Game != terms.Game || file.Rules != terms.Rules || len(file.Players) != 2 {
		return errors.New("the opening is not of the players' game")
	}
	if b.simulation, err = open(file.Header); err != nil {
		return err
	}
	b.first, b.healthSpacing = b.simulation.Game.Save(nil), healthFrames
	b.state, b.recent[0] = bytes.Clone(b.first), rollback.Checksum(b.first)
	if rollback.Fingerprint(b.simulation.Game) != file.Layout || b.recent[0] != terms.State || len(b.first) > wire.MaxStateBytes {
		return errors.New("the players' first state is not the relay's, or is too large")
	}
	b.sampleHealth()
	return nil
}

func (b *bench) run(limit int32) error {
	game := b.simulation.Game
	for i := 0; i < len(b.batch[0]) && !b.ended; i++ {
		b.inputs = [2]rollback.Input{b.batch[0][i], b.batch[1][i]}
		b.tick = rollback.Tick{Frame: rollback.Frame(b.frames), Inputs: b.inputs[:], Confirmed: true}
		game.Step(&b.tick)
		b.frames++
		b.winner, b.ended = b.tick.Ended()
		if b.ended = b.ended || b.frames == limit; b.winner < rollback.NoPlayer || b.winner > 1 {
			return fmt.Errorf("the game says that player %d has won", b.winner)
		}

		b.state = game.Save(b.state[:0])
		b.recent[b.frames%recentFrames] = rollback.Checksum(b.state)
		if b.frames%wire.SumFrames == 0 {
			b.sums = append(b.sums, b.recent[b.frames%recentFrames])
		}
		if b.frames%wire.AgreedFrames == 0 {
			b.kept[b.frames/wire.AgreedFrames%2] = bytes.Clone(b.state)
		}
		if b.frames%b.healthSpacing == 0 || b.ended {
			b.sampleHealth()
		}
		b.steps.Add(1)
	}
	return nil
}

// sampleHealth keeps every other sample whenever there are too many.
func (b *bench) sampleHealth() {
	if b.simulation.Health == nil {
		return
	}
	if len(b.health) == store.MaxHealthSamples {
		for i := range len(b.health) / 2 {
			b.health[i] = b.health[2*i]
		}
		b.health, b.healthSpacing = b.health[:len(b.health)/2], 2*b.healthSpacing
	}
	var sample [2]uint8
	for side, share := range b.simulation.Health() {
		sample[side] = uint8(min(max(share, 0), 1)*255 + 0.5)
	}
	b.health = append(b.health, sample)
}

func (b *bench) checksum(frames int32) (uint64, bool) {
	return b.recent[frames%recentFrames], frames <= b.frames && b.frames-frames < recentFrames
}

// stateAfter is nil unless frames is one of the last two multiples of wire.AgreedFrames.
func (b *bench) stateAfter(frames int32) []byte {
	if b.frames-frames >= 2*wire.AgreedFrames {
		return nil
	}
	return b.kept[frames/wire.AgreedFrames%2]
}

func (b *bench) end(outcome rollback.Outcome, winner rollback.Player) wire.End {
	return wire.End{Outcome: outcome, Winner: int(winner) + 1, Frames: b.frames, Checksum: b.recent[b.frames%recentFrames]}
}
