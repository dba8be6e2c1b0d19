package codec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"unsafe"
)

// CheckTree reports two parts of the state that share memory, which after a Load would have a copy each,
// and a state that is nested beyond MaxDepth. It is too slow for every Save.
func (s *State) CheckTree() error {
	t := treeChecker{encoder: &s.encoder, started: map[uintptr]*trail{}}
	t.claim(s.value, s.root.size, nil)
	t.walk(s.root, s.value, nil, 0)
	if t.err != nil {
		return t.err
	}
	slices.SortFunc(t.claims, func(a, b claim) int { return cmp.Compare(a.start, b.start) })
	for i := 1; i < len(t.claims); i++ {
		if outer, inner := t.claims[i-1], t.claims[i]; inner.start < outer.end {
			return sharingError(inner.by, outer.by)
		}
	}
	return nil
}

// trail is a path that shares its start with others. Nil is the top of the state.
type trail struct {
	before *trail
	step   step
}

func (t *trail) String() string {
	var steps path
	for ; t != nil; t = t.before {
		steps.push(t.step)
	}
	slices.Reverse(steps)
	return steps.String()
}

// claim is the memory that a pointer, slice or map refers to.
type claim struct {
	start, end uintptr
	by         *trail
}

type treeChecker struct {
	encoder *encoder
	claims  []claim
	started map[uintptr]*trail // the claims by their start, which finds a cycle as soon as it closes
	err     error
}

func sharingError(one, other *trail) error {
	return fmt.Errorf("%v shares memory with %v, but a snapshot holds only a tree; copy it, or refer to it by an index", one, other)
}

func (t *treeChecker) claim(start unsafe.Pointer, size uintptr, by *trail) {
	if size == 0 {
		return
	}
	if other, taken := t.started[uintptr(start)]; taken {
		t.err = sharingError(by, other)
		return
	}
	t.started[uintptr(start)] = by
	t.claims = append(t.claims, claim{uintptr(start), uintptr(start) + size, by})
}

func (t *treeChecker) walk(n *node, at unsafe.Pointer, here *trail, depth int) {
	if t.err != nil || !n.refers() {
		return
	}
	switch n.kind {
	case reflect.Array:
		t.walkElements(n.element, at, n.length, here, depth)
	case reflect.Struct:
		for _, f := range n.fields {
			if f.refers() {
				t.walk(f.node, unsafe.Add(at, f.offset), &trail{here, step{name: f.name}}, depth)
			}
		}
	default:
		t.walkReference(n, at, here, depth+1)
	}
}

func (t *treeChecker) walkReference(n *node, at unsafe.Pointer, here *trail, depth int) {
	switch target := *(*unsafe.Pointer)(at); {
	case target == nil:
	case depth > MaxDepth:
		t.err = fmt.Errorf("%v lies within more than %d pointers, slices and maps; use a slice in place of a long list", here, MaxDepth)
	case n.kind == reflect.Pointer:
		t.claim(target, n.element.size, here)
		t.walk(n.element, target, here, depth)
	case n.kind == reflect.Slice:
		length := (*sliceHeader)(at).length
		t.claim(target, uintptr(length)*n.element.size, here)
		t.walkElements(n.element, target, length, here, depth)
	default:
		t.claim(target, 1, here)
		t.walkEntries(n, valueAt(n, at), here, depth)
	}
}

func (t *treeChecker) walkElements(element *node, first unsafe.Pointer, count int, here *trail, depth int) {
	if !element.refers() {
		return
	}
	for i := range count {
		t.walk(element, elementAt(first, element, i), &trail{here, step{index: i}}, depth)
	}
}

func (t *treeChecker) walkEntries(n *node, m reflect.Value, here *trail, depth int) {
	if !n.element.refers() {
		return
	}
	holder := newEntryHolder(n)
	for iterator := m.MapRange(); iterator.Next(); {
		holder.key.SetIterKey(iterator)
		holder.value.SetIterValue(iterator)
		key := step{key: n.key, encoded: t.encoder.encode(nil, n.key, holder.keyAt)}
		t.walk(n.element, holder.valueAt, &trail{here, key}, depth)
	}
}

// refers reports whether the type has a pointer, slice or map in it.
func (n *node) refers() bool {
	switch n.kind {
	case reflect.Pointer, reflect.Slice, reflect.Map:
		return true
	case reflect.Array:
		return n.element.refers()
	}
	return slices.ContainsFunc(n.fields, func(f field) bool { return f.refers() })
}
