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
	d := decoder{snapshot, s.encoder.holders}
	d.decode(s.root, s.value)
	return nil
}

type decoder struct {
	reader
	holders holders
}

func (d *decoder) decode(n *node, at unsafe.Pointer) {
	if n.verbatim {
		d.copyTo(at, n.size)
		return
	}
	switch n.kind {
	case reflect.Int:
		*(*int)(at) = int(d.integer(n))
	case reflect.Uint:
		*(*uint)(at) = uint(d.integer(n))
	case reflect.String:
		if text, old := d.text(), (*string)(at); *old != string(text) {
			*old = string(text)
		}
	case reflect.Array:
		d.decodeElements(n.element, at, n.length)
	case reflect.Struct:
		for _, part := range n.runs {
			if part.node == nil {
				d.copyTo(unsafe.Add(at, part.offset), part.size)
			} else {
				d.decode(part.node, unsafe.Add(at, part.offset))
			}
		}
	default:
		d.decodeReference(n, at)
	}
}

func (d *decoder) copyTo(at unsafe.Pointer, size uintptr) { copy(bytesAt(at, size), d.take(int(size))) }

func (d *decoder) decodeReference(n *node, at unsafe.Pointer) {
	switch length := d.length(); {
	case length < 0 && n.kind == reflect.Slice:
		*(*sliceHeader)(at) = sliceHeader{}
	case length < 0:
		*(*unsafe.Pointer)(at) = nil
	case n.kind == reflect.Pointer:
		target := reflect.New(n.element.typ).UnsafePointer()
		d.decode(n.element, target)
		*(*unsafe.Pointer)(at) = target
	case n.kind == reflect.Slice:
		d.decodeSlice(n, at, length)
	default:
		valueAt(n, at).Set(d.decodeMap(n, length))
	}
}

// decodeSlice grows a nil slice, which takes one allocation where reflect.MakeSlice takes two.
func (d *decoder) decodeSlice(n *node, at unsafe.Pointer, length int) {
	header := (*sliceHeader)(at)
	*header = sliceHeader{data: unsafe.Pointer(new(struct{}))} // empty, but not nil
	valueAt(n, at).Grow(length)
	header.length, header.capacity = length, length
	d.decodeElements(n.element, header.data, length)
}

func (d *decoder) decodeElements(element *node, first unsafe.Pointer, count int) {
	if element.verbatim {
		d.copyTo(first, uintptr(count)*element.size)
		return
	}
	for i := range count {
		d.decode(element, elementAt(first, element, i))
	}
}

func (d *decoder) decodeMap(n *node, length int) reflect.Value {
	m := reflect.MakeMapWithSize(n.typ, length)
	if length == 0 {
		return m
	}
	holder := d.holders.take(n)
	for range length {
		d.decode(n.key, holder.keyAt)
		d.decode(n.element, holder.valueAt)
		m.SetMapIndex(holder.key, holder.value)
	}
	d.holders.put(n, holder)
	return m
}
