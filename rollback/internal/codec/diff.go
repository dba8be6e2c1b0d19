package codec

import (
	"bytes"
	"reflect"
	"strconv"
)

// Difference is rollback.Difference.
type Difference struct{ Path, A, B string }

// Diff lists up to limit places where two snapshots differ. CheckSnapshot must have passed both.
func (s *State) Diff(a, b []byte, limit int) []Difference {
	d := differ{a: a, b: b, limit: limit}
	d.diff(s.root)
	return d.found
}

// differ reads two snapshots side by side.
type differ struct {
	a, b  reader
	path  path
	found []Difference
	limit int
}

func (d *differ) report(a, b string) {
	if len(d.found) < d.limit {
		d.found = append(d.found, Difference{d.path.String(), a, b})
	}
}

func (d *differ) diff(n *node) {
	if len(d.found) == d.limit || n.verbatim && bytes.Equal(d.a[:n.size], d.b[:n.size]) {
		d.a.skip(n)
		d.b.skip(n)
		return
	}
	switch n.kind {
	case reflect.Array:
		d.diffElements(n.element, n.length, n.length)
	case reflect.Struct:
		for _, f := range n.fields {
			d.diffAt(step{name: f.name}, f.node)
		}
	case reflect.Pointer:
		d.diffPointers(n)
	case reflect.Slice:
		inA, inB := d.diffLengths()
		d.diffElements(n.element, inA, inB)
	case reflect.Map:
		inA, inB := d.diffLengths()
		d.diffEntries(n, inA, inB)
	default:
		a, b := d.a, d.b
		if order, _ := compareKeys(n, a, b); order != 0 {
			d.report(a.format(n), b.format(n))
		}
		d.a.skip(n)
		d.b.skip(n)
	}
}

func (d *differ) diffAt(s step, n *node) {
	d.path.push(s)
	d.diff(n)
	d.path.pop()
}

func (d *differ) diffPointers(n *node) {
	switch inA, inB := d.a.length() == 0, d.b.length() == 0; {
	case inA && inB:
		d.diff(n.element)
	case inA:
		d.report("set", "nil")
		d.a.skip(n.element)
	case inB:
		d.report("nil", "set")
		d.b.skip(n.element)
	}
}

func (d *differ) diffLengths() (inA, inB int) {
	inA, inB = d.a.length(), d.b.length()
	if inA != inB {
		d.report(formatLength(inA), formatLength(inB))
	}
	return max(inA, 0), max(inB, 0)
}

func formatLength(length int) string {
	if length < 0 {
		return "nil"
	}
	return "length " + strconv.Itoa(length)
}

func (d *differ) diffElements(element *node, inA, inB int) {
	for i := range max(inA, inB) {
		switch {
		case i >= inA:
			d.b.skip(element)
		case i >= inB:
			d.a.skip(element)
		default:
			d.diffAt(step{index: i}, element)
		}
	}
}

// diffEntries merges two lists that are in the order of their keys.
func (d *differ) diffEntries(n *node, inA, inB int) {
	for inA > 0 || inB > 0 {
		order := inB - inA // enough if one list has ended
		if inA > 0 && inB > 0 {
			order, _ = compareKeys(n.key, d.a, d.b)
		}
		switch {
		case order < 0:
			d.skipEntry(n, &d.a, "present", "missing")
			inA--
		case order > 0:
			d.skipEntry(n, &d.b, "missing", "present")
			inB--
		default:
			key := step{key: n.key, encoded: d.a}
			d.a.skip(n.key)
			d.b.skip(n.key)
			d.diffAt(key, n.element)
			inA, inB = inA-1, inB-1
		}
	}
}

// skipEntry reports an entry that only one side has.
func (d *differ) skipEntry(n *node, side *reader, a, b string) {
	d.path.push(step{key: n.key, encoded: *side})
	d.report(a, b)
	d.path.pop()
	side.skip(n.key)
	side.skip(n.element)
}
