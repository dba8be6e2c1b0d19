package rollback

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"unsafe"
)

// Flat makes a Game of a state and the function that advances it by one frame. Saving, loading
// and checksums come free, and a desync is reported by field name.
//
// The state may hold only booleans, sized integers, arrays and structs; anything else is an error
// that names the field. Snapshots hold the fields in order, little-endian and without padding, so
// they are the same on every platform. A state without padding is saved in a single copy. Every
// field is saved, even one with the tag that [Reflected] leaves out.
//
// Pass on the result itself: a type that embeds it loses the field names and the [Fingerprint].
func Flat[S any](state *S, step func(state *S, tick *Tick)) (Game, error) {
	return FlatAs[S](state, step)
}

// FlatAs is [Flat] for a state that has changed since an earlier release. Frozen is a copy of the
// state's type as it was in that release. The game's snapshots, checksums and [Fingerprint] are
// those of Frozen, so it can play against that release and verify its replays.
//
// Each field of Frozen is saved from the state's field of the same name, or from the one that its
// tag names, as in `rollback:"NewName"`. The state may have its fields in another order, more
// fields, and longer arrays. What Frozen lacks is not saved: Load gives it the value that it had
// when FlatAs was called, and the old rules must not depend on it.
func FlatAs[Frozen, S any](state *S, step func(state *S, tick *Tick)) (Game, error) {
	if err := checkArguments("Flat", state, step); err != nil {
		return nil, err
	}
	shape, err := cachedLayout(reflect.TypeFor[Frozen](), reflect.TypeFor[S]())
	if err != nil {
		return nil, err
	}
	game := &flatGame{
		memory: unsafe.Slice((*byte)(unsafe.Pointer(state)), unsafe.Sizeof(*state)),
		layout: shape,
		step:   func(tick *Tick) { step(state, tick) },
	}
	if shape.partial {
		game.first = bytes.Clone(game.memory)
	}
	return game, nil
}

func checkArguments[S any](function string, state *S, step func(*S, *Tick)) error {
	if state == nil || step == nil {
		return fmt.Errorf("rollback: %s needs a state and a step function", function)
	}
	if binary.NativeEndian.Uint16([]byte{1, 0}) != 1 {
		return fmt.Errorf("rollback: %s needs a little-endian processor; implement Game instead", function)
	}
	return nil
}

type flatGame struct {
	memory []byte // the user's state; free of pointers, so it may be copied as bytes
	layout layout
	step   func(*Tick)
	first  []byte // the memory at the start; nil if a snapshot holds every field
}

func (g *flatGame) Step(tick *Tick) { g.step(tick) }

func (g *flatGame) Save(buffer []byte) []byte {
	for _, span := range g.layout.spans {
		buffer = append(buffer, g.memory[span.start:span.end]...)
	}
	return buffer
}

// verbatim returns the state's memory if that is its snapshot, and otherwise nil.
func (g *flatGame) verbatim() []byte {
	if len(g.layout.spans) == 1 && g.layout.packedBytes == len(g.memory) {
		return g.memory
	}
	return nil
}

func (g *flatGame) Load(snapshot []byte) {
	copy(g.memory, g.first)
	for _, span := range g.layout.spans {
		snapshot = snapshot[copy(g.memory[span.start:span.end], snapshot):]
	}
}

func (g *flatGame) Fingerprint() uint64 { return g.layout.fingerprint }
