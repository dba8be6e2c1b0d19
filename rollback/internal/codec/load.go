package codec

import (
	"reflect"
	"unsafe"
)

// Load restores a snapshot. If CheckSnapshot refuses that, it changes nothing and returns the error. So
// no length is believed until the bytes for it have been seen, and memory grows only with the snapshot.
//
// Every pointer, slice and map is made anew. Writing into the old ones would be wrong whenever two share
// memory, as a slice's last element does with the spare room behind it after a removal.
func (s *State) Load(snapshot []byte) error {
	if err := s.CheckSnapshot(snapshot); err != nil {
		return err
	}
	in := reader(snapshot)
	in.decode(s.root, s.value)
	return nil
}

func (r *reader) decode(n *node, at unsafe.Pointer) {
	if n.verbatim {
		r.copyTo(at, n.size)
		return
	}
	switch n.kind {
	case reflect.Int:
		*(*int)(at) = int(r.integer(n))
	case reflect.Uint:
		*(*uint)(at) = uint(r.integer(n))
	case reflect.String:
		if text, old := r.text(), (*string)(at); *old != string(text) {
			*old = string(text)
		}
	case reflect.Array:
		r.decodeElements(n.element, at, n.length)
	case reflect.Struct:
		for _, part := range n.runs {
			if part.node == nil {
				r.copyTo(unsafe.Add(at, part.offset), part.size)
			} else {
				r.decode(part.node, unsafe.Add(at, part.offset))
			}
		}
	default:
		r.decodeReference(n, at)
	}
}

func (r *reader) copyTo(at unsafe.Pointer, size uintptr) { copy(bytesAt(at, size), r.take(int(size))) }

func (r *reader) decodeReference(n *node, at unsafe.Pointer) {
	switch length := r.length(); {
	case length < 0 && n.kind == reflect.Slice:
		*(*sliceHeader)(at) = sliceHeader{}
	case length < 0:
		*(*unsafe.Pointer)(at) = nil
	case n.kind == reflect.Pointer:
		target := reflect.New(n.element.typ).UnsafePointer()
		r.decode(n.element, target)
		*(*unsafe.Pointer)(at) = target
	case n.kind == reflect.Slice:
		first := reflect.MakeSlice(n.typ, length, length).UnsafePointer()
		r.decodeElements(n.element, first, length)
		*(*sliceHeader)(at) = sliceHeader{first, length, length}
	default:
		valueAt(n, at).Set(r.decodeMap(n, length))
	}
}

func (r *reader) decodeElements(element *node, first unsafe.Pointer, count int) {
	if element.verbatim {
		r.copyTo(first, uintptr(count)*element.size)
		return
	}
	for i := range count {
		r.decode(element, elementAt(first, element, i))
	}
}

func (r *reader) decodeMap(n *node, length int) reflect.Value {
	m := reflect.MakeMapWithSize(n.typ, length)
	if length == 0 {
		return m
	}
	holder := newEntryHolder(n)
	for range length {
		r.decode(n.key, holder.keyAt)
		r.decode(n.element, holder.valueAt)
		m.SetMapIndex(holder.key, holder.value)
	}
	return m
}
