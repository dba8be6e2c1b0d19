package paged

import (
	"reflect"
	"sort"
)

// shape says where a flat type's fields lie in memory, and where in a snapshot, which has no padding.
// It is a tree like the type, so that an array of a million padded structs needs no million entries.
type shape struct {
	size, packed int
	element      *shape // of a padded array
	parts        []part // of a padded struct
}

// part is a field of a struct, or several with no padding among them.
type part struct {
	offset, packedOffset int
	shape
}

func (s *shape) dense() bool { return s.size == s.packed }

func shapeOf(t reflect.Type) shape {
	s := shape{size: int(t.Size())}
	switch t.Kind() {
	case reflect.Array:
		s.element = new(shapeOf(t.Elem()))
		s.packed = t.Len() * s.element.packed
	case reflect.Struct:
		for field := range t.Fields() {
			if field.Name != "_" {
				s.addField(int(field.Offset), shapeOf(field.Type))
			}
		}
	default:
		s.packed = s.size
	}
	return s
}

func (s *shape) addField(offset int, field shape) {
	if field.packed == 0 {
		return
	}
	last := len(s.parts) - 1
	if last >= 0 && field.dense() && s.parts[last].dense() && s.parts[last].offset+s.parts[last].size == offset {
		s.parts[last].size += field.size
		s.parts[last].packed += field.size
	} else {
		s.parts = append(s.parts, part{offset, s.packed, field})
	}
	s.packed += field.packed
}

// packedOffset counts the bytes of fields that lie before an offset in memory.
func (s *shape) packedOffset(offset int) int {
	switch {
	case s.dense() || offset >= s.size:
		return min(offset, s.packed)
	case s.element != nil:
		return offset/s.element.size*s.element.packed + s.element.packedOffset(offset%s.element.size)
	}
	after := sort.Search(len(s.parts), func(i int) bool { return s.parts[i].offset > offset })
	if after == 0 {
		return 0
	}
	p := &s.parts[after-1]
	return p.packedOffset + p.shape.packedOffset(offset-p.offset)
}

type direction bool

const (
	toSnapshot direction = false
	toMemory   direction = true
)

// transfer copies between memory and the piece of a snapshot that starts at from, until either ends.
// It returns how many bytes that was.
func (s *shape) transfer(way direction, memory, piece []byte, from int) (done int) {
	switch {
	case s.dense() && way == toMemory:
		return copy(memory[from:s.size], piece)
	case s.dense():
		return copy(piece, memory[from:s.size])
	case s.packed == 0:
	case s.element != nil:
		offset := from / s.element.packed * s.element.size
		for from %= s.element.packed; done < len(piece) && offset < s.size; offset += s.element.size {
			done += s.element.transfer(way, memory[offset:], piece[done:], from)
			from = 0
		}
	default:
		for i := 0; i < len(s.parts) && done < len(piece); i++ {
			if p := &s.parts[i]; from < p.packedOffset+p.packed {
				done += p.transfer(way, memory[p.offset:], piece[done:], max(from-p.packedOffset, 0))
			}
		}
	}
	return done
}
