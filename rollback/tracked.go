package rollback

import (
	"fmt"
	"reflect"
	"strings"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/backstep/backstep/rollback/internal/paged"
)

// Tracked is [Flat] for a large state of which little changes in a frame. The step must pass whatever it
// writes to [Mark] or [MarkSlice], and only the pages of 256 bytes that it marks are saved and hashed.
// Package synctest finds a write that was not marked. Setting up the first state needs no marks.
//
// Snapshots are the same as Flat's, but checksums and the [Fingerprint] are not, so every machine of a
// match must use Tracked. Pass on the result itself: a type that embeds it is saved whole on every frame.
func Tracked[S any](state *S, step func(state *S, tick *Tick)) (Game, error) {
	if err := checkArguments("Tracked", state, step); err != nil {
		return nil, err
	}
	root := reflect.TypeFor[S]()
	var description strings.Builder
	description.WriteString("tracked ")
	if err := describe(&description, root, rootName(root)); err != nil {
		return nil, err
	}
	return &trackedGame{
		memory:      paged.New(unsafe.Pointer(state), root),
		root:        root,
		fingerprint: xxhash.Sum64String(description.String()),
		step:        func(tick *Tick) { step(state, tick) },
	}, nil
}

// Mark tells a [Tracked] game that this step writes to a part of its state, and returns that part:
//
//	rollback.Mark(tick, &world.Units[i]).Health -= damage
//
// The mark may come before or after the write, and marking too much costs only time. Mark does nothing
// in any other game, with a nil tick, or for a place outside the state.
func Mark[T any](tick *Tick, place *T) *T {
	tick.mark(uintptr(unsafe.Pointer(place)), unsafe.Sizeof(*place))
	return place
}

// MarkSlice is [Mark] for the elements of a slice of one of the state's arrays:
//
//	copy(rollback.MarkSlice(tick, machine.RAM[to:to+length]), data)
func MarkSlice[T any](tick *Tick, elements []T) []T {
	tick.mark(uintptr(unsafe.Pointer(unsafe.SliceData(elements))), uintptr(len(elements))*unsafe.Sizeof(elements[0]))
	return elements
}

func (t *Tick) mark(address, size uintptr) {
	if t != nil && t.memory != nil {
		t.memory.Mark(address, size)
	}
}

type trackedGame struct {
	memory      *paged.Memory
	root        reflect.Type
	fingerprint uint64
	step        func(*Tick)
}

func (g *trackedGame) Step(tick *Tick) {
	outer := tick.memory // this game may be a part of another
	tick.memory = g.memory
	g.step(tick)
	tick.memory = outer
}

func (g *trackedGame) Save(buffer []byte) []byte { return g.memory.Save(buffer) }

func (g *trackedGame) Load(snapshot []byte) { g.memory.Load(snapshot) }

func (g *trackedGame) Fingerprint() uint64 { return g.fingerprint }

func (g *trackedGame) CheckSnapshot(snapshot []byte) error {
	return checkSize(snapshot, g.memory.Size())
}

// TrackedMemory is for package synctest.
func (g *trackedGame) TrackedMemory() *paged.Memory { return g.memory }

// memoryOf is nil unless the game is tracked.
func memoryOf(game Game) *paged.Memory {
	if tracked, ok := unwrap(game).(*trackedGame); ok {
		return tracked.memory
	}
	return nil
}

func checkSize(snapshot []byte, size int) error {
	if len(snapshot) != size {
		return fmt.Errorf("rollback: the snapshot has %d bytes, but the state has %d", len(snapshot), size)
	}
	return nil
}
