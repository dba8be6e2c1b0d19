package rollback

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/backstep/backstep/rollback/internal/codec"
)

// Reflected is [Flat] for ordinary Go data. The state may also hold int, uint, strings, slices, maps and
// pointers, in exported fields or not. A float, interface, function or channel is an error that names
// the field, and so is a time.Time or a big.Int. Snapshots are the same on every platform, and keep nil apart
// from empty. They do not keep a slice's capacity, or what lies beyond its length.
//
// The state must be a tree, at most 10,000 deep: no two pointers, slices or maps may lead to the same
// memory, since loading gives each a copy of its own. Reflected checks the first state, and package
// synctest every later one. Save panics on a cycle. Loading makes every pointer, slice and map anew, so
// keep none of them outside the state from one Update to the next.
//
// A field tagged `rollback:"-"` is neither saved nor loaded, which suits data that never changes. It may have
// any type, but may not lie within a pointer, slice or map.
//
// Given bytes that Save did not write, Load changes nothing, and [Session.Adopt] returns an error.
func Reflected[S any](state *S, step func(state *S, tick *Tick)) (Game, error) {
	if err := checkArguments("Reflected", state, step); err != nil {
		return nil, err
	}
	encoded, err := codec.New(unsafe.Pointer(state), reflect.TypeFor[S]())
	if err == nil {
		err = encoded.CheckTree()
	}
	if err != nil {
		return nil, fmt.Errorf("rollback: %w", err)
	}
	return &reflectedGame{state: encoded, step: func(tick *Tick) { step(state, tick) }}, nil
}

type reflectedGame struct {
	state *codec.State
	step  func(*Tick)
}

func (g *reflectedGame) Step(tick *Tick) { g.step(tick) }

// Save can return no error, and no snapshot would let the match go on rightly.
func (g *reflectedGame) Save(buffer []byte) []byte {
	buffer, err := g.state.Save(buffer)
	if err != nil {
		panic(fmt.Errorf("rollback: %w", err))
	}
	return buffer
}

func (g *reflectedGame) Load(snapshot []byte) {
	_ = g.state.Load(snapshot) // whoever has bytes from outside asks CheckSnapshot first
}

func (g *reflectedGame) Fingerprint() uint64 { return g.state.Fingerprint() }

func (g *reflectedGame) CheckSnapshot(snapshot []byte) error {
	if err := g.state.CheckSnapshot(snapshot); err != nil {
		return fmt.Errorf("rollback: %w", err)
	}
	return nil
}

// ReflectedState is for package synctest.
func (g *reflectedGame) ReflectedState() *codec.State { return g.state }

// diff is nil unless both snapshots are valid.
func (g *reflectedGame) diff(a, b []byte) (found []Difference) {
	if g.state.CheckSnapshot(a) != nil || g.state.CheckSnapshot(b) != nil {
		return nil
	}
	for _, difference := range g.state.Diff(a, b, maxDifferences) {
		found = append(found, Difference(difference))
	}
	return found
}
