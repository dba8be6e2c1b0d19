package rollback

import (
	"errors"
	"fmt"

	"github.com/backstep/backstep/rollback/internal/codec"
	"github.com/backstep/backstep/rollback/internal/paged"
)

// Sparse makes a session save a game only after every so many frames, from 1 to 60. It suits a game whose
// Save costs more than several steps: a rollback loads the last state saved before the wrong prediction,
// and so simulates up to saveEvery-1 more frames. Each machine may choose its own number.
//
// States are compared after every 60th frame and after the last, so a desync is found up to a second
// later; see [HasChecksum]. Either every machine of a match uses Sparse or none does. Snapshots, checksums and the
// [Fingerprint] stay the game's own, so replays, spectators and a referee work with or without it.
func Sparse(game Game, saveEvery int) (Game, error) {
	switch {
	case game == nil:
		return nil, errors.New("rollback: Sparse needs a game")
	case saveEvery < 1 || saveEvery > sparseCheckFrames:
		return nil, fmt.Errorf("rollback: Sparse can save every 1 to %d frames, not every %d", sparseCheckFrames, saveEvery)
	case memoryOf(game) != nil:
		return nil, errors.New("rollback: a Tracked game saves only what changes, and cannot be Sparse too")
	}
	return &wrappedGame{Game: unwrap(game), step: game.Step, saveEvery: Frame(saveEvery)}, nil
}

// WithStep returns the game with another Step, which must call the game's own once and leave the state
// to it. Use it to log, time or record steps. Unlike a type that embeds the game, the result keeps the
// way in which the state is held, its field names and its [Fingerprint]. It panics if either argument is nil.
func WithStep(game Game, step func(tick *Tick)) Game {
	if game == nil || step == nil {
		panic("rollback: WithStep needs a game and a step function")
	}
	return &wrappedGame{Game: unwrap(game), step: step, saveEvery: saveEveryOf(game)}
}

// wrappedGame is what any number of calls of Sparse and WithStep have added to a game.
type wrappedGame struct {
	Game
	step      func(*Tick)
	saveEvery Frame // 0 unless sparse
}

func (g *wrappedGame) Step(tick *Tick) { g.step(tick) }

func (g *wrappedGame) Fingerprint() uint64 { return Fingerprint(g.Game) }

func (g *wrappedGame) CheckSnapshot(snapshot []byte) error {
	if flat, ok := g.Game.(*flatGame); ok {
		return checkSize(snapshot, flat.layout.packedBytes)
	}
	return checkSnapshot(g.Game, snapshot)
}

// TrackedMemory is for package synctest.
func (g *wrappedGame) TrackedMemory() *paged.Memory { return memoryOf(g.Game) }

// ReflectedState is for package synctest.
func (g *wrappedGame) ReflectedState() *codec.State {
	if reflected, ok := g.Game.(*reflectedGame); ok {
		return reflected.state
	}
	return nil
}

func unwrap(game Game) Game {
	if wrapped, ok := game.(*wrappedGame); ok {
		return wrapped.Game
	}
	return game
}

func saveEveryOf(game Game) Frame {
	if wrapped, ok := game.(*wrappedGame); ok {
		return wrapped.saveEvery
	}
	return 0
}

func checkSnapshot(game Game, snapshot []byte) error {
	if checker, ok := game.(interface{ CheckSnapshot([]byte) error }); ok {
		return checker.CheckSnapshot(snapshot)
	}
	return nil
}
