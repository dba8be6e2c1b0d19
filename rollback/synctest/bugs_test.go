package synctest_test

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/synctest"
)

// bugFrame is where each planted bug first touches the state.
const bugFrame = 40

type world struct {
	Frames int32
	Ships  [2]struct {
		X      int32
		Serial uint64
	}
}

// flatGame is a sound game, but for what bug does to it.
func flatGame(t *testing.T, bug func(*world, *rollback.Tick)) rollback.Game {
	t.Helper()
	game, err := rollback.Flat(&world{}, func(w *world, tick *rollback.Tick) {
		w.Frames++
		for player, input := range tick.Inputs {
			w.Ships[player%2].X += int32(input)
		}
		if bug != nil {
			bug(w, tick)
		}
	})
	require.NoError(t, err)
	return game
}

// serialFrom is a game that takes a ship's serial number from the source, from bugFrame on.
func serialFrom(t *testing.T, source func() uint64) rollback.Game {
	t.Helper()
	return flatGame(t, func(w *world, tick *rollback.Tick) {
		if tick.Frame >= bugFrame {
			w.Ships[1].Serial = source()
		}
	})
}

// board is a sound game with its own Save and Load: four bytes of score, then the cells.
type board struct {
	score uint32
	cells []byte
}

func newBoard() board { return board{cells: make([]byte, 4)} }

func (b *board) Step(tick *rollback.Tick) { b.cells[0] += byte(tick.Inputs[0]) }

func (b *board) Save(buffer []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(buffer, b.score), b.cells...)
}

func (b *board) Load(snapshot []byte) {
	b.score, b.cells = binary.LittleEndian.Uint32(snapshot), slices.Clone(snapshot[4:])
}

func failureOf(t *testing.T, game rollback.Game) *synctest.Error {
	t.Helper()
	_, err := synctest.Run(game, 200, synctest.Random(1, 0xf), synctest.Config{})
	var failure *synctest.Error
	require.ErrorAs(t, err, &failure)
	return failure
}

func assertPlace(t *testing.T, failure *synctest.Error, kind synctest.Kind, frame rollback.Frame, paths ...string) {
	t.Helper()
	var found []string
	for _, difference := range failure.Differences {
		found = append(found, difference.Path)
	}
	assert.Equal(t, kind, failure.Kind, failure)
	assert.Equal(t, frame, failure.Frame, failure)
	assert.Equal(t, paths, found, failure)
}

var nextSerial uint64

func TestGlobalCounterIsCaught(t *testing.T) {
	nextSerial = 0
	failure := failureOf(t, serialFrom(t, func() uint64 { nextSerial++; return nextSerial }))
	assertPlace(t, failure, synctest.StepDiffers, bugFrame, "Ships[1].Serial")
	assert.Contains(t, failure.Error(), "after frame 40, in a rollback of depth 1")
	assert.Contains(t, failure.Error(), "\n  Ships[1].Serial: 1 != 3\n")
	assert.Contains(t, failure.Error(), "package-level variable")
}

func TestMapOrderIsCaught(t *testing.T) {
	targets := map[uint64]bool{}
	for id := range uint64(50) {
		targets[id] = true
	}
	game := serialFrom(t, func() (order uint64) {
		for range 20 { // one pass could repeat its order by chance
			for id := range targets {
				order = order*31 + id
			}
		}
		return order
	})
	assertPlace(t, failureOf(t, game), synctest.StepDiffers, bugFrame, "Ships[1].Serial")
}

func TestClockIsCaught(t *testing.T) {
	start := time.Now()
	game := serialFrom(t, func() uint64 {
		for called := time.Now(); time.Since(called) == 0; { //nolint:revive // a coarse clock must tick between two steps
		}
		return uint64(time.Since(start))
	})
	assertPlace(t, failureOf(t, game), synctest.StepDiffers, bugFrame, "Ships[1].Serial")
}

func TestUnseededGeneratorIsCaught(t *testing.T) {
	assertPlace(t, failureOf(t, serialFrom(t, rand.Uint64)), synctest.StepDiffers, bugFrame, "Ships[1].Serial")
}

type unsavedCombo struct {
	board
	combo byte
}

func (b *unsavedCombo) Step(tick *rollback.Tick) {
	if b.board.Step(tick); tick.Frame >= bugFrame {
		b.combo++
		b.cells[2] += b.combo
	}
}

func TestFieldLeftOutOfSaveIsCaught(t *testing.T) {
	failure := failureOf(t, &unsavedCombo{board: newBoard()})
	assertPlace(t, failure, synctest.StepDiffers, bugFrame, "byte 6")
	assert.Contains(t, failure.Error(), "byte 6: 0x01 != 0x03")
}

// aliasedLevel starts a level by pointing at its template, and then plays on the template.
type aliasedLevel struct {
	board
	template []byte
}

func (b *aliasedLevel) Step(tick *rollback.Tick) {
	if tick.Frame == bugFrame {
		b.cells = b.template
	}
	b.cells[3]++
}

func TestAliasedSliceIsCaught(t *testing.T) {
	game := &aliasedLevel{board: newBoard(), template: make([]byte, 4)}
	assertPlace(t, failureOf(t, game), synctest.StepDiffers, bugFrame, "byte 7")
}

type keepingLoad struct{ board }

func (b *keepingLoad) Load(snapshot []byte) {
	b.board.Load(snapshot)
	b.cells = snapshot[4:]
}

type wipingLoad struct{ board }

func (b *wipingLoad) Load(snapshot []byte) {
	b.board.Load(snapshot)
	snapshot[5] = 0xee
}

type partialLoad struct{ board }

func (b *partialLoad) Step(tick *rollback.Tick) { b.score = uint32(tick.Frame / bugFrame) }
func (b *partialLoad) Load(snapshot []byte)     { copy(b.cells, snapshot[4:]) }

func TestBrokenLoadIsNamed(t *testing.T) {
	assertPlace(t, failureOf(t, &keepingLoad{newBoard()}), synctest.LoadKeeps, -1, "bytes 4-7")
	assertPlace(t, failureOf(t, &wipingLoad{newBoard()}), synctest.LoadChanges, -1, "byte 5")
	assertPlace(t, failureOf(t, &partialLoad{newBoard()}), synctest.LoadDiffers, bugFrame-1, "byte 0")
}

type scratchSave struct {
	board
	scratch []byte
}

func (b *scratchSave) Save([]byte) []byte {
	b.scratch = b.board.Save(b.scratch[:0])
	return b.scratch
}

// loggingSave appends as it should, but goes on writing to what it returned last but one.
type loggingSave struct {
	board
	last, older []byte
}

func (b *loggingSave) Save(buffer []byte) []byte {
	buffer = b.board.Save(buffer)
	if len(b.last) == 0 || &b.last[0] != &buffer[0] {
		b.last, b.older = buffer, b.last
	}
	return buffer
}

func (b *loggingSave) Step(tick *rollback.Tick) {
	if tick.Frame == bugFrame {
		b.older[1] = 0xee
	}
}

type unorderedSave struct {
	board
	items map[byte]bool
}

func (b *unorderedSave) Load(snapshot []byte) { b.board.Load(snapshot[:8]) }

func (b *unorderedSave) Save(buffer []byte) []byte {
	buffer = b.board.Save(buffer)
	for item := range b.items {
		buffer = append(buffer, item)
	}
	return buffer
}

func TestBrokenSaveIsNamed(t *testing.T) {
	assertPlace(t, failureOf(t, &scratchSave{board: newBoard()}), synctest.SaveShares, 0)
	assertPlace(t, failureOf(t, &loggingSave{board: newBoard()}), synctest.SaveShares, bugFrame, "byte 1")
}

func TestSaveInMapOrderIsBlamedWhicheverCheckTrips(t *testing.T) {
	for range 200 {
		failure := failureOf(t, &unorderedSave{newBoard(), map[byte]bool{1: true, 2: true}})
		require.Equal(t, synctest.SaveVaries, failure.Kind)
		require.Equal(t, "bytes 8-9", failure.Differences[0].Path)
	}
}

func TestDifferingEndIsCaught(t *testing.T) {
	announced := false
	failure := failureOf(t, flatGame(t, func(_ *world, tick *rollback.Tick) {
		if tick.Frame == bugFrame && !announced {
			announced = true
			tick.End(1)
		}
	}))
	assertPlace(t, failure, synctest.StepDiffers, bugFrame, "Tick.End")
	assert.Contains(t, failure.Error(), "Tick.End: End(1) != not called")
}

func TestStateThatDependsOnConfirmedIsCaught(t *testing.T) {
	game := flatGame(t, func(w *world, tick *rollback.Tick) {
		if tick.Frame == bugFrame && tick.Confirmed {
			w.Frames++
			w.Ships[0].Serial++
		}
	})
	assertPlace(t, failureOf(t, game), synctest.StepDiffers, bugFrame, "Frames", "Ships[0].Serial")
}

// cursed remembers outside its state that player 0 pressed anything since a frame, and shows it from
// bugFrame on. With nobody pressing, only a wrong prediction sets it.
func cursed(t *testing.T, from rollback.Frame) rollback.Game {
	t.Helper()
	curse := uint64(0)
	return flatGame(t, func(w *world, tick *rollback.Tick) {
		if tick.Frame >= from && tick.Inputs[0] != 0 {
			curse = 1
		}
		if tick.Frame >= bugFrame {
			w.Ships[0].Serial = curse
		}
	})
}

func idle(rollback.Frame, rollback.Player) rollback.Input { return 0 }

func TestLeakFromAWrongPredictionIsCaught(t *testing.T) {
	_, err := synctest.Run(cursed(t, bugFrame), 200, idle, synctest.Config{})
	var failure *synctest.Error
	require.ErrorAs(t, err, &failure)
	assertPlace(t, failure, synctest.StepDiffers, bugFrame, "Ships[0].Serial")
}

func TestOnlyATwinCatchesALeakThatShowsMuchLater(t *testing.T) {
	_, err := synctest.Run(cursed(t, 0), 200, idle, synctest.Config{})
	require.NoError(t, err)
	_, err = synctest.Run(cursed(t, 0), 200, idle, synctest.Config{Twin: cursed(t, 0)})
	var failure *synctest.Error
	require.ErrorAs(t, err, &failure)
	assertPlace(t, failure, synctest.TwinDiffers, bugFrame, "Ships[0].Serial")
}
