// Package codec saves and loads ordinary Go data, by a plan that reflection makes once for each type.
//
// Replays store checksums of these bytes, so they must not change. Numbers are little-endian.
//
//	bool           1 byte, 0 or 1
//	integer        its own size; 8 bytes for int and uint
//	array, struct  the elements or fields in order, without padding
//	string         uvarint length, then the bytes
//	slice          uvarint 0 if nil, otherwise the length plus 1; then the elements
//	map            the same, with each key followed by its value, in rising order of the keys
//	pointer        a byte, 0 if nil; otherwise 1, then what it points to
//
// A uvarint has the fewest bytes that hold it, so a state has only one encoding.
//
// A [State] is not safe for concurrent use.
package codec

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/cespare/xxhash/v2"
)

// MaxDepth bounds the pointers, slices and maps that lie within each other. It keeps a cycle, or a snapshot
// from outside, from overflowing the stack.
const MaxDepth = 10_000

// State is a value that is saved and loaded.
type State struct {
	*plan
	value   unsafe.Pointer
	encoder encoder
}

// New returns the state at value, or an error that names what its type cannot hold.
func New(value unsafe.Pointer, t reflect.Type) (*State, error) {
	p, err := cachedPlan(t)
	if err != nil {
		return nil, err
	}
	return &State{plan: p, value: value, encoder: encoder{holders: make(holders, p.maps)}}, nil
}

// Fingerprint covers the fields' names, types and order. For a flat type it is that of rollback.Flat, as
// the snapshots are.
func (s *State) Fingerprint() uint64 { return s.fingerprint }

// plan is all that is known from a type. It is never changed once made.
type plan struct {
	root        *node
	name        string
	fingerprint uint64
	maps        int
}

// node is one type within a plan.
type node struct {
	typ  reflect.Type
	kind reflect.Kind
	size uintptr
	// verbatim says that the value's memory is its encoding, and anyBytes that no encoding is invalid too.
	verbatim, anyBytes bool

	key, element *node
	length       int     // of an array
	fields       []field // of a struct
	runs         []run   // the same fields, for saving and loading
	mapIndex     int
}

type field struct {
	name   string
	offset uintptr
	*node
}

// run is a field or, if node is nil, neighbouring verbatim fields that one copy serves.
type run struct {
	offset, size uintptr
	node         *node
}

// plans has a *plan for each reflect.Type, since a relay makes a game for every match.
var plans sync.Map

func cachedPlan(t reflect.Type) (*plan, error) {
	if known, ok := plans.Load(t); ok {
		return known.(*plan), nil
	}
	p := &plan{name: cmp.Or(t.Name(), "state")}
	var d describer
	if err := d.describe(t, p.name, place{}); err != nil {
		return nil, err
	}
	b := builder{nodes: map[reflect.Type]*node{}}
	p.root = b.build(t)
	p.maps, p.fingerprint = b.maps, xxhash.Sum64String(d.text.String())
	plans.Store(t, p)
	return p, nil
}

// place is where in the state a type is found.
type place struct {
	// allocated is set within a pointer, slice or map, which Load makes anew.
	allocated bool
	inKey     bool
}

// describer checks a type and writes the text that its fingerprint is the hash of, which must not change.
type describer struct {
	text      strings.Builder
	described []reflect.Type
}

func (d *describer) describe(t reflect.Type, path string, at place) error {
	if reason := refusal(t, at); reason != "" {
		return fmt.Errorf("%s has type %s: %s", path, t, reason)
	}
	// A named type is spelt out only once within pointers, slices and maps, since it may contain itself.
	if at.allocated && !at.inKey && t.Name() != "" && isComposite(t) {
		if number := slices.Index(d.described, t); number >= 0 {
			fmt.Fprintf(&d.text, "#%d", number)
			return nil
		}
		d.described = append(d.described, t)
	}
	switch t.Kind() {
	case reflect.Array:
		fmt.Fprintf(&d.text, "[%d]", t.Len())
		return d.describe(t.Elem(), path+"[]", at)
	case reflect.Struct:
		return d.describeStruct(t, path, at)
	case reflect.Pointer:
		d.text.WriteByte('*')
		return d.describe(t.Elem(), path, place{allocated: true})
	case reflect.Slice:
		d.text.WriteString("[]")
		return d.describe(t.Elem(), path+"[]", place{allocated: true})
	case reflect.Map:
		d.text.WriteString("map[")
		if err := d.describe(t.Key(), path+"[key]", place{allocated: true, inKey: true}); err != nil {
			return err
		}
		d.text.WriteByte(']')
		return d.describe(t.Elem(), path+"[]", place{allocated: true})
	}
	d.text.WriteString(t.Kind().String())
	return nil
}

func (d *describer) describeStruct(t reflect.Type, path string, at place) error {
	d.text.WriteByte('{')
	for f := range t.Fields() {
		if isLeftOut(f) && at.allocated {
			return fmt.Errorf("%s.%s is tagged `rollback:\"-\"` within a pointer, slice or map, where loading would lose it; "+
				"move it to the top of the state, and refer to it by an index", path, f.Name)
		}
		if !isSaved(f) {
			continue
		}
		d.text.WriteString(FingerprintName(f) + " ")
		if err := d.describe(f.Type, path+"."+f.Name, at); err != nil {
			return err
		}
		d.text.WriteByte(';')
	}
	d.text.WriteByte('}')
	return nil
}

// FingerprintName is the name under which a field counts in a fingerprint, however the state is held. The field
// of fixed.Rand was exported after fingerprints had been made from its first name.
func FingerprintName(f reflect.StructField) string { return cmp.Or(f.Tag.Get("rollbackname"), f.Name) }

func isComposite(t reflect.Type) bool {
	return slices.Contains([]reflect.Kind{reflect.Array, reflect.Struct, reflect.Pointer, reflect.Slice, reflect.Map}, t.Kind())
}

func isLeftOut(f reflect.StructField) bool { return f.Tag.Get("rollback") == "-" }

func isSaved(f reflect.StructField) bool { return f.Name != "_" && !isLeftOut(f) }

// refusal says why a type cannot be held, or is empty.
func refusal(t reflect.Type, at place) string {
	switch t.Kind() {
	case reflect.Float32, reflect.Float64, reflect.Complex64, reflect.Complex128:
		return "floats round differently between processors; use fixed.Num"
	case reflect.Interface:
		return "a snapshot could not say which type it holds; use a struct with a kind, or with a pointer for each type"
	case reflect.Func, reflect.Chan, reflect.Uintptr, reflect.UnsafePointer:
		return "it means nothing on another machine; keep it outside the state, or tag it `rollback:\"-\"`"
	case reflect.Pointer:
		if at.inKey {
			return "an address as a key has no order that machines share; use an id"
		}
	case reflect.Slice:
		if savesNothing(t.Elem()) {
			return "its elements hold nothing; use a count"
		}
	}
	return standardRefusal(t)
}

// standardRefusal is for the standard library's types whose fields could be saved, but would come back wrong or
// differ between machines.
func standardRefusal(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	switch t.PkgPath() + "." + name {
	case "time.Time", "time.Location":
		return "it holds this machine's time zone; count frames, or keep Unix seconds in an int64"
	case "math/big.Int", "math/big.Word":
		return "its words have another size on a 32-bit processor; keep its bytes"
	case "unique.Handle":
		return "it is compared by its address, which loading changes; keep the value itself"
	case "strings.Builder":
		return "it points to itself; use a string or a []byte"
	}
	return ""
}

func savesNothing(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return t.Len() == 0 || savesNothing(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if f.Name != "_" && !savesNothing(f.Type) {
				return false
			}
		}
		return true
	}
	return false
}

// builder makes the nodes of a type that the describer has passed.
type builder struct {
	nodes map[reflect.Type]*node
	maps  int
}

func (b *builder) build(t reflect.Type) *node {
	if known, ok := b.nodes[t]; ok {
		return known
	}
	n := &node{typ: t, kind: t.Kind(), size: t.Size()}
	n.verbatim, n.anyBytes = classify(t)
	b.nodes[t] = n
	switch n.kind {
	case reflect.Array:
		n.length, n.element = t.Len(), b.build(t.Elem())
	case reflect.Struct:
		for f := range t.Fields() {
			if isSaved(f) {
				n.addField(field{f.Name, f.Offset, b.build(f.Type)})
			}
		}
	case reflect.Pointer, reflect.Slice:
		n.element = b.build(t.Elem())
	case reflect.Map:
		n.mapIndex = b.maps
		b.maps++
		n.key, n.element = b.build(t.Key()), b.build(t.Elem())
	}
	return n
}

func (n *node) addField(f field) {
	n.fields = append(n.fields, f)
	last := len(n.runs) - 1
	switch {
	case !f.verbatim:
		n.runs = append(n.runs, run{offset: f.offset, node: f.node})
	case f.size == 0:
	case last >= 0 && n.runs[last].node == nil && n.runs[last].offset+n.runs[last].size == f.offset:
		n.runs[last].size += f.size
	default:
		n.runs = append(n.runs, run{offset: f.offset, size: f.size})
	}
}

// classify gives a node's verbatim and anyBytes.
func classify(t reflect.Type) (verbatim, anyBytes bool) {
	switch t.Kind() {
	case reflect.String, reflect.Slice, reflect.Map, reflect.Pointer:
		return false, false
	case reflect.Bool:
		return true, false
	case reflect.Int, reflect.Uint:
		return t.Size() == wordBytes, t.Size() == wordBytes
	case reflect.Array:
		return classify(t.Elem())
	case reflect.Struct:
		saved, anyBytes := uintptr(0), true
		for f := range t.Fields() {
			if !isSaved(f) {
				continue
			}
			fieldVerbatim, fieldAnyBytes := classify(f.Type)
			if !fieldVerbatim {
				return false, false
			}
			saved, anyBytes = saved+f.Type.Size(), anyBytes && fieldAnyBytes
		}
		return saved == t.Size(), saved == t.Size() && anyBytes
	}
	return true, true
}

// wordBytes is the size of an int or uint in a snapshot.
const wordBytes = 8

// sliceHeader is how Go lays out a slice of any type.
type sliceHeader struct {
	data             unsafe.Pointer
	length, capacity int
}

func bytesAt(at unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(at), size) }

func elementAt(first unsafe.Pointer, element *node, index int) unsafe.Pointer {
	return unsafe.Add(first, uintptr(index)*element.size)
}

// valueAt reaches unexported fields too.
func valueAt(n *node, at unsafe.Pointer) reflect.Value { return reflect.NewAt(n.typ, at).Elem() }
