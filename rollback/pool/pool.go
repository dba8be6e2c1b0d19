// Package pool holds things that come and go, such as enemies and bullets, inside a flat state.
//
// A [Pool] has no pointers, so a rollback restores it with the rest of the state. One thing refers
// to another by a [Handle], which never comes to mean a later thing in the same slot.
package pool

import "iter"

// Handle names one value in a pool of T. The zero Handle names none. Compare handles with ==, and
// keep them in the state; the fields are exported only for encoders.
type Handle[T any] struct{ Index, Generation uint32 }

// Slot is the room for one value. Its fields are exported only for encoders.
type Slot[T any] struct {
	// Generation rises with each Add and each Remove, so it is odd while the slot is in use.
	Generation uint32
	Value      T
}

func (s *Slot[T]) used() bool { return s.Generation%2 == 1 }

// Array lists the capacities that a pool can have, which are the powers of two from 4 to 65,536.
type Array[T any] interface {
	[4]Slot[T] | [8]Slot[T] | [16]Slot[T] | [32]Slot[T] | [64]Slot[T] | [128]Slot[T] | [256]Slot[T] |
		[512]Slot[T] | [1024]Slot[T] | [2048]Slot[T] | [4096]Slot[T] | [8192]Slot[T] | [16384]Slot[T] |
		[32768]Slot[T] | [65536]Slot[T]
}

// Pool holds up to a fixed number of values. The zero value is empty, and this one has room for 512:
//
//	Enemies pool.Pool[Enemy, [512]pool.Slot[Enemy]]
//
// Its fields are exported only for encoders.
type Pool[T any, A Array[T]] struct {
	Count uint32
	// Filled is a number of slots at the start that are all in use, which Add need not search.
	Filled uint32
	Slots  A
}

// Len returns the number of values.
func (p *Pool[T, A]) Len() int { return int(p.Count) }

// Add puts a value in the first free slot. If the pool is full, it returns the zero Handle and false.
func (p *Pool[T, A]) Add(value T) (Handle[T], bool) {
	for ; p.Filled < uint32(len(p.Slots)); p.Filled++ {
		if slot := &p.Slots[p.Filled]; !slot.used() {
			*slot = Slot[T]{slot.Generation + 1, value}
			p.Count++
			return Handle[T]{p.Filled, slot.Generation}, true
		}
	}
	return Handle[T]{}, false
}

// Get returns the value that a handle names, or nil and false if that has been removed. Do not keep
// the pointer beyond the step, or beyond the value's removal.
func (p *Pool[T, A]) Get(handle Handle[T]) (*T, bool) {
	if handle.Index >= uint32(len(p.Slots)) {
		return nil, false
	}
	slot := &p.Slots[handle.Index]
	if !slot.used() || slot.Generation != handle.Generation {
		return nil, false
	}
	return &slot.Value, true
}

// Remove removes the value that a handle names, and reports whether it was still there. The slot
// is zeroed, so read what you need from the value first.
func (p *Pool[T, A]) Remove(handle Handle[T]) bool {
	if _, ok := p.Get(handle); !ok {
		return false
	}
	p.Slots[handle.Index] = Slot[T]{Generation: handle.Generation + 1}
	p.Count--
	p.Filled = min(p.Filled, handle.Index)
	return true
}

// Clear removes every value. Unlike assigning a zero Pool, it keeps old handles from naming new values.
func (p *Pool[T, A]) Clear() {
	for handle := range p.All() {
		p.Remove(handle)
	}
}

// All yields the values in the order of their slots. The loop may add and remove values: a removed
// one is not yielded later, and an added one is yielded if its slot is after the current one.
func (p *Pool[T, A]) All() iter.Seq2[Handle[T], *T] {
	return func(yield func(Handle[T], *T) bool) {
		for i := range uint32(len(p.Slots)) {
			if slot := &p.Slots[i]; slot.used() && !yield(Handle[T]{i, slot.Generation}, &slot.Value) {
				return
			}
		}
	}
}
