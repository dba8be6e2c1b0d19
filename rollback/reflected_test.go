package rollback_test

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"math/big"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"unique"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
)

// town has every kind of value that a reflected state can.
type town struct {
	Name   string
	Day    int
	Open   bool
	People []person
	Prices map[string]uint
	Tiles  map[spot]struct{}
	Quests *quest
	Grid   [2][]int16
}

type person struct {
	Awake bool
	Gold  int64
	Bag   map[int8][]string
}

type spot struct{ X, Y int16 }

type quest struct {
	Reward uint8
	Next   *quest
}

func reflected[S any](t require.TestingT, state *S) rollback.Game {
	game, err := rollback.Reflected(state, func(*S, *rollback.Tick) {})
	require.NoError(t, err)
	return game
}

func reflectedErr[S any](state *S) error {
	_, err := rollback.Reflected(state, func(*S, *rollback.Tick) {})
	return err
}

func checkSnapshot(game rollback.Game, snapshot []byte) error {
	return game.(interface{ CheckSnapshot([]byte) error }).CheckSnapshot(snapshot)
}

func sampleTown() *town {
	return &town{
		Name: "Ay", Day: -2, Open: true,
		People: []person{{true, 3, map[int8][]string{1: {"x"}, -1: {}}}, {}},
		Prices: map[string]uint{"b": 1, "ab": 2},
		Tiles:  map[spot]struct{}{{256, 0}: {}, {1, 2}: {}, {1, -2}: {}},
		Quests: &quest{7, &quest{Reward: 8}},
		Grid:   [2][]int16{{-1}, nil},
	}
}

// Replays store checksums of these bytes, and the fingerprint. They are the same on every platform.
func TestReflectedBytesAndFingerprintArePinned(t *testing.T) {
	want := strings.Join(strings.Fields(`
		02 4179  feffffffffffffff  01
		03  01 0300000000000000 03 ff 01 01 02 01 78  00 0000000000000000 00
		03  02 6162 0200000000000000  01 62 0100000000000000
		04  0100 feff  0100 0200  0001 0000
		01 07 01 08 00
		02 ffff 00`), "")
	for range 20 { // a map's order varies
		game := reflected(t, sampleTown())
		require.Equal(t, want, hex.EncodeToString(game.Save(nil)))
		require.Equal(t, uint64(0x51b50df12880eea4), rollback.Fingerprint(game))
	}
}

func TestReflectedStateComesBackWhole(t *testing.T) {
	towns := rapid.Make[town]()
	rapid.Check(t, func(t *rapid.T) {
		saved, overwritten := towns.Draw(t, "saved"), towns.Draw(t, "overwritten")
		from, to := reflected(t, &saved), reflected(t, &overwritten)
		snapshot := from.Save([]byte{9})[1:]
		assert.Equal(t, slices.Equal(snapshot, to.Save(nil)), len(rollback.Diff(from, snapshot, to.Save(nil))) == 0)
		to.Load(snapshot)
		clear(snapshot)
		require.Equal(t, saved, overwritten)
	})
}

func TestReflectedFlatStateIsTheSameAsFlat(t *testing.T) {
	state := &realm{Turn: 1, Gold: -5}
	state.Units[3].At[1].Cell = 77
	flat, err := rollback.Flat(state, stepRealm)
	require.NoError(t, err)
	assert.Equal(t, flat.Save(nil), reflected(t, state).Save(nil))
	assert.Equal(t, rollback.Fingerprint(flat), rollback.Fingerprint(reflected(t, state)))
}

func TestAGeneratorHasOneFingerprintInFlatAndReflected(t *testing.T) {
	type dice struct{ Random fixed.Rand }
	flat, err := rollback.Flat(&dice{}, func(*dice, *rollback.Tick) {})
	require.NoError(t, err)
	assert.Equal(t, rollback.Fingerprint(flat), rollback.Fingerprint(reflected(t, &dice{})))
}

func refusalOfField[T any]() error {
	_, err := rollback.Reflected(&struct{ Field T }{}, func(*struct{ Field T }, *rollback.Tick) {})
	return err
}

func TestReflectedRefusesStandardTypesThatWouldComeBackWrong(t *testing.T) {
	require.ErrorContains(t, refusalOfField[[]time.Time](), "state.Field[] has type time.Time: it holds this machine's time zone")
	require.ErrorContains(t, refusalOfField[*big.Int](), "state.Field has type big.Int: its words have another size")
	require.ErrorContains(t, refusalOfField[big.Float](), "its words have another size")
	require.ErrorContains(t, refusalOfField[unique.Handle[string]](), "compared by its address")
	require.ErrorContains(t, refusalOfField[strings.Builder](), "use a string")
	require.NoError(t, refusalOfField[time.Duration]())
}

func TestWithStepNamesAMissingArgument(t *testing.T) {
	const want = "rollback: WithStep needs a game and a step function"
	assert.PanicsWithValue(t, want, func() { rollback.WithStep(nil, func(*rollback.Tick) {}) })
	assert.PanicsWithValue(t, want, func() { rollback.WithStep(reflected(t, new(int)), nil) })
}

func TestReflectedSavesUnexportedFieldsAndLeavesTaggedOnesAlone(t *testing.T) {
	type level struct {
		doors  map[uint8]*string
		before int32
		Art    func() float64 `rollback:"-"`
		cache  int32          `rollback:"-"`
		after  int32
	}
	saved := level{doors: map[uint8]*string{1: new("red"), 2: nil}, before: 1, cache: 2, after: 3}
	loaded := level{Art: func() float64 { return 1 }, cache: 9}
	reflected(t, &loaded).Load(reflected(t, &saved).Save(nil))
	require.NotNil(t, loaded.Art)
	loaded.Art, saved.cache = nil, 9
	assert.Equal(t, saved, loaded)
}

func TestReflectedLoadWritesToNothingThatTheStateReferredTo(t *testing.T) {
	state := &struct{ Paths [][]int32 }{[][]int32{{1}, {2}}}
	game := reflected(t, state)
	snapshot := game.Save(nil)
	shared := []int32{5}
	state.Paths[0], state.Paths[1] = shared, shared
	state.Paths = state.Paths[:1] // as after a removal
	game.Load(snapshot)
	assert.Equal(t, [][]int32{{1}, {2}}, state.Paths)
	assert.Equal(t, []int32{5}, shared)
}

func TestReflectedSaveAllocatesNothing(t *testing.T) {
	game := reflected(t, sampleTown())
	buffer := game.Save(nil)
	assert.Zero(t, testing.AllocsPerRun(10, func() { buffer = game.Save(buffer[:0]) }))
}

func TestReflectedNamesWhatItCannotHold(t *testing.T) {
	type skipping struct {
		Art *int32 `rollback:"-"`
	}
	type keyed struct{ Next *map[keyed]bool }
	type pair struct {
		A, B *quest
		S    [2][]byte
		M    map[string]map[int]int
	}
	one, buffer, inner, cycle := &quest{}, make([]byte, 9), map[int]int{}, &quest{}
	cycle.Next = &quest{Next: cycle}
	var list *quest
	for range 10_001 {
		list = &quest{Next: list}
	}
	for want, err := range map[string]error{
		"state.A[].V has type float32: floats":                      reflectedErr(&struct{ A []struct{ V float32 } }{}),
		"state.A[] has type fmt.Stringer: a snapshot could not say": reflectedErr(&struct{ A map[int]fmt.Stringer }{}),
		`state.A has type func\(\): it means nothing`:               reflectedErr(&struct{ A func() }{}),
		"state.A has type chan int":                                 reflectedErr(&struct{ A chan int }{}),
		"an address as a key":                                       reflectedErr(&struct{ A map[*quest]bool }{}),
		"keyed.Next[key].Next has type":                             reflectedErr(&keyed{}),
		"its elements hold nothing":                                 reflectedErr(&struct{ A []struct{} }{}),
		"state.A[].Art is tagged":                                   reflectedErr(&struct{ A []skipping }{}),
		"B shares memory with A,":                                   reflectedErr(&pair{A: one, B: one}),
		"S[1] shares memory with S[0],":                             reflectedErr(&pair{S: [2][]byte{buffer[:5], buffer[4:]}}),
		`M["."] shares memory with M["."]`:                          reflectedErr(&pair{M: map[string]map[int]int{"a": inner, "b": inner}}),
		"Next.Next shares memory with state,":                       reflectedErr(cycle),
		"lies within more than 10000 pointers":                      reflectedErr(&pair{A: list}),
		"Reflected needs a state":                                   reflectedErr[pair](nil),
	} {
		require.Error(t, err, want)
		assert.Regexp(t, strings.NewReplacer("[", `\[`, "]", `\]`).Replace(want), err.Error())
	}
	deepest := reflected(t, &pair{A: list.Next, S: [2][]byte{buffer[:5], buffer[5:]}})
	assert.NoError(t, checkSnapshot(deepest, deepest.Save(nil)))
}

func TestReflectedSaveNamesACycle(t *testing.T) {
	state := sampleTown()
	game := reflected(t, state)
	state.Quests.Next.Next = state.Quests
	assert.PanicsWithError(t, "rollback: Quests.Next.Next shares memory with Quests, but a snapshot holds only a tree; copy it, or refer to it by an index",
		func() { game.Save(nil) })
}

func TestReflectedDiffNamesFieldsElementsAndKeys(t *testing.T) {
	state := sampleTown()
	game := reflected(t, state)
	before := game.Save(nil)
	state.Name, state.Day = "\x1b"+strings.Repeat("y", 70), 5
	state.People[0].Bag[1][0], state.People[1].Bag = "z", map[int8][]string{}
	state.People = append(state.People, person{})
	state.Prices = map[string]uint{"b": 4, "c": 1}
	delete(state.Tiles, spot{1, -2})
	state.Quests.Next = nil
	state.Grid[0][0] = -300
	var lines []string
	for _, difference := range rollback.Diff(game, before, game.Save(nil)) {
		lines = append(lines, difference.String())
	}
	assert.Equal(t, []string{
		`Name: "Ay" != "\x1b` + strings.Repeat("y", 63) + `"… (71 bytes)`,
		"Day: -2 != 5",
		"People: length 2 != length 3",
		`People[0].Bag[1][0]: "x" != "z"`,
		"People[1].Bag: nil != length 0",
		`Prices["ab"]: present != missing`,
		`Prices["b"]: 1 != 4`,
		`Prices["c"]: missing != present`,
		"Tiles: length 3 != length 2",
		"Tiles[{1, -2}]: present != missing",
		"Quests.Next: set != nil",
		"Grid[0][0]: -1 != -300",
	}, lines)

	state.Grid[1] = make([]int16, 500)
	before = game.Save(nil)
	state.Grid[1] = slices.Repeat([]int16{1}, 500)
	assert.Len(t, rollback.Diff(game, before, game.Save(nil)), 100)
	assert.Equal(t, "length", rollback.Diff(game, before, before[:9])[0].Path)
}

func TestReflectedRefusesBytesThatSaveDidNotWriteWithoutAllocatingForThem(t *testing.T) {
	type tree struct {
		Set  map[bool]bool
		Kids []tree
	}
	huge := binary.AppendUvarint(nil, math.MaxUint64)
	state := &tree{Kids: []tree{{}}}
	game := reflected(t, state)
	refused := map[string][]byte{
		"at byte 0 a length is missing":      nil,
		"at byte 2 it goes on after":         {0, 0, 0},
		"a length is missing or malformed":   {0x80, 0, 0},
		"at byte 2 a bool is neither":        {2, 2, 0, 0},
		"keys are out of order":              {3, 1, 0, 1, 0, 0},
		"at byte 10 it ends too soon":        huge,
		"at byte 11 a length is missing":     append([]byte{0}, huge...),
		"nested too deeply":                  slices.Repeat([]byte{0, 2}, 1<<20),
		"at byte 16000 a length is missing ": slices.Repeat([]byte{0, 0xff, 0xff, 0x7f}, 4000),
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, snapshot := range refused {
		game.Load(snapshot)
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
	assert.Equal(t, &tree{Kids: []tree{{}}}, state)
	for want, snapshot := range refused {
		require.ErrorContains(t, checkSnapshot(game, snapshot), want)
	}
	require.ErrorContains(t, checkSnapshot(reflected(t, &quest{}), []byte{1, 2}), "a pointer is neither")
	assert.Equal(t, strconv.IntSize == 32, checkSnapshot(reflected(t, new(int)), []byte{0, 0, 0, 0, 1, 0, 0, 0}) != nil)
}

// FuzzReflectedLoad requires that a snapshot is either refused, or the only encoding of the state that it loads.
func FuzzReflectedLoad(f *testing.F) {
	valid := reflected(f, sampleTown()).Save(nil)
	for at := range valid {
		f.Add(valid[:at])
		f.Add(slices.Concat(valid[:at], []byte{valid[at] + 1}, valid[at+1:]))
	}
	f.Fuzz(func(t *testing.T, snapshot []byte) {
		game := reflected(t, sampleTown())
		assert.Equal(t, slices.Equal(valid, snapshot), len(rollback.Diff(game, valid, snapshot)) == 0)
		game.Load(snapshot)
		if checkSnapshot(game, snapshot) != nil {
			snapshot = valid
		}
		require.Equal(t, snapshot, game.Save(nil))
	})
}

// BenchmarkReflected saves and loads 1,000 people, each with a map of two slices of strings.
func BenchmarkReflected(b *testing.B) {
	state := &town{}
	for i := range 1000 {
		state.People = append(state.People, person{Gold: int64(i), Bag: map[int8][]string{1: {"rope"}, 2: {"axe", "pan"}}})
	}
	game := reflected(b, state)
	snapshot := game.Save(nil)
	b.Run("Save", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			snapshot = game.Save(snapshot[:0])
		}
		b.ReportMetric(float64(len(snapshot)), "bytes")
	})
	b.Run("Load", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			game.Load(snapshot)
		}
	})
}
