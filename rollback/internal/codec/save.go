package codec

import (
	"encoding/binary"
	"reflect"
	"slices"
	"unsafe"
)

// Save appends a snapshot. It fails only for a state that is nested beyond MaxDepth, as one with a cycle is.
func (s *State) Save(buffer []byte) ([]byte, error) {
	e := &s.encoder
	e.tooDeep = false
	buffer = e.encode(buffer, s.root, s.value)
	if e.tooDeep {
		return nil, s.CheckTree()
	}
	return buffer, nil
}

// encoder keeps its scratch space from one Save to the next, so that saving allocates nothing.
type encoder struct {
	depth   int
	tooDeep bool

	holders  holders
	entries  []entry // a stack, of the maps being encoded
	unsorted []byte
}

// entryHolder is where a map's entry is copied to have an address.
type entryHolder struct {
	key, value     reflect.Value
	keyAt, valueAt unsafe.Pointer
}

func newEntryHolder(n *node) *entryHolder {
	key, value := reflect.New(n.key.typ), reflect.New(n.element.typ)
	return &entryHolder{key.Elem(), value.Elem(), key.UnsafePointer(), value.UnsafePointer()}
}

// holders has the spare ones by mapIndex. One each would not do, as a map may lie within another of its type.
type holders [][]*entryHolder

func (h holders) take(n *node) *entryHolder {
	spare := h[n.mapIndex]
	if len(spare) == 0 {
		return newEntryHolder(n)
	}
	h[n.mapIndex] = spare[:len(spare)-1]
	return spare[len(spare)-1]
}

func (h holders) put(n *node, holder *entryHolder) { h[n.mapIndex] = append(h[n.mapIndex], holder) }

// entry is where a key and its value were encoded.
type entry struct{ start, end int }

func (e *encoder) encode(out []byte, n *node, at unsafe.Pointer) []byte {
	if n.verbatim {
		return append(out, bytesAt(at, n.size)...)
	}
	switch n.kind {
	case reflect.Int:
		return binary.LittleEndian.AppendUint64(out, uint64(*(*int)(at)))
	case reflect.Uint:
		return binary.LittleEndian.AppendUint64(out, uint64(*(*uint)(at)))
	case reflect.String:
		text := *(*string)(at)
		return append(binary.AppendUvarint(out, uint64(len(text))), text...)
	case reflect.Array:
		return e.encodeElements(out, n.element, at, n.length)
	case reflect.Struct:
		for _, r := range n.runs {
			if r.node == nil {
				out = append(out, bytesAt(unsafe.Add(at, r.offset), r.size)...)
			} else {
				out = e.encode(out, r.node, unsafe.Add(at, r.offset))
			}
		}
		return out
	}
	return e.encodeReference(out, n, at)
}

// encodeReference takes a pointer, slice or map. Each starts with an address, which is nil only if it is.
func (e *encoder) encodeReference(out []byte, n *node, at unsafe.Pointer) []byte {
	target := *(*unsafe.Pointer)(at)
	e.tooDeep = e.tooDeep || target != nil && e.depth == MaxDepth
	if target == nil || e.tooDeep {
		return append(out, 0)
	}
	e.depth++
	switch n.kind {
	case reflect.Pointer:
		out = e.encode(append(out, 1), n.element, target)
	case reflect.Slice:
		length := (*sliceHeader)(at).length
		out = e.encodeElements(binary.AppendUvarint(out, uint64(length)+1), n.element, target, length)
	default:
		out = e.encodeMap(out, n, valueAt(n, at))
	}
	e.depth--
	return out
}

func (e *encoder) encodeElements(out []byte, element *node, first unsafe.Pointer, count int) []byte {
	if element.verbatim {
		return append(out, bytesAt(first, uintptr(count)*element.size)...)
	}
	for i := range count {
		out = e.encode(out, element, elementAt(first, element, i))
	}
	return out
}

// encodeMap encodes the entries in the order in which they come, and then sorts the bytes.
func (e *encoder) encodeMap(out []byte, n *node, m reflect.Value) []byte {
	out = binary.AppendUvarint(out, uint64(m.Len())+1)
	start, outer := len(out), len(e.entries)
	holder := e.holders.take(n)
	var iterator reflect.MapIter
	for iterator.Reset(m); iterator.Next(); {
		holder.key.SetIterKey(&iterator)
		holder.value.SetIterValue(&iterator)
		from := len(out)
		out = e.encode(e.encode(out, n.key, holder.keyAt), n.element, holder.valueAt)
		e.entries = append(e.entries, entry{from - start, len(out) - start})
	}
	e.holders.put(n, holder)

	entries := e.entries[outer:]
	e.entries = e.entries[:outer]
	if len(entries) < 2 {
		return out
	}
	e.unsorted = append(e.unsorted[:0], out[start:]...)
	slices.SortFunc(entries, func(a, b entry) int {
		order, _ := compareKeys(n.key, e.unsorted[a.start:], e.unsorted[b.start:])
		return order
	})
	out = out[:start]
	for _, sorted := range entries {
		out = append(out, e.unsorted[sorted.start:sorted.end]...)
	}
	return out
}
