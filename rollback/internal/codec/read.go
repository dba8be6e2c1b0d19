package codec

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"reflect"
)

// CheckSnapshot reports why Save could not have written these bytes on this platform. It allocates nothing
// for them, and its time is linear in their length.
func (s *State) CheckSnapshot(snapshot []byte) error {
	c := checker{rest: snapshot}
	c.check(s.root)
	if len(c.rest) > 0 {
		c.fail("it goes on after the state's end")
	}
	if c.fault != "" {
		return fmt.Errorf("the snapshot is not of a %s: at byte %d %s", s.name, len(snapshot)-c.restAtFault, c.fault)
	}
	return nil
}

// checker reads bytes that are not trusted. After a fault it reads no more.
type checker struct {
	rest        []byte
	depth       int
	fault       string
	restAtFault int
}

func (c *checker) fail(fault string) {
	if c.fault == "" {
		c.fault, c.restAtFault = fault, len(c.rest)
	}
	c.rest = nil
}

// skip passes over count values of that size, and reports whether they were there.
func (c *checker) skip(count uint64, size uintptr) bool {
	if size > 0 && count > uint64(len(c.rest))/uint64(size) {
		c.fail("it ends too soon")
		return false
	}
	c.rest = c.rest[count*uint64(size):]
	return true
}

func (c *checker) uvarint() uint64 {
	value, size := binary.Uvarint(c.rest)
	if size <= 0 || size > 1 && c.rest[size-1] == 0 {
		c.fail("a length is missing or malformed")
		return 0
	}
	c.rest = c.rest[size:]
	return value
}

func (c *checker) check(n *node) {
	if n.anyBytes {
		c.skip(1, n.size)
		return
	}
	from := c.rest
	switch n.kind {
	case reflect.Bool:
		if c.skip(1, 1) && from[0] > 1 {
			c.fail("a bool is neither 0 nor 1")
		}
	case reflect.Int, reflect.Uint:
		if c.skip(1, wordBytes) && !fitsWord(n.kind, binary.LittleEndian.Uint64(from)) {
			c.fail("an int or uint is too large for this platform")
		}
	case reflect.String:
		c.skip(c.uvarint(), 1)
	case reflect.Array:
		c.checkElements(n.element, uint64(n.length))
	case reflect.Struct:
		for _, f := range n.fields {
			c.check(f.node)
		}
	default:
		c.checkReference(n)
	}
}

func fitsWord(kind reflect.Kind, value uint64) bool {
	if kind == reflect.Int {
		return uint64(int(value)) == value
	}
	return uint64(uint(value)) == value
}

func (c *checker) checkReference(n *node) {
	head := c.uvarint()
	c.depth++
	switch {
	case head == 0:
	case c.depth > MaxDepth:
		c.fail("it is nested too deeply")
	case n.kind == reflect.Slice:
		c.checkElements(n.element, head-1)
	case n.kind == reflect.Map:
		c.checkEntries(n, head-1)
	case head == 1:
		c.check(n.element)
	default:
		c.fail("a pointer is neither nil nor set")
	}
	c.depth--
}

// checkElements ends for any count, since each element of a slice takes at least a byte.
func (c *checker) checkElements(element *node, count uint64) {
	if element.anyBytes {
		c.skip(count, element.size)
		return
	}
	for ; count > 0 && c.fault == ""; count-- {
		c.check(element)
	}
}

func (c *checker) checkEntries(n *node, count uint64) {
	var previous []byte
	for i := uint64(0); i < count && c.fault == ""; i++ {
		key := c.rest
		c.check(n.key)
		if i > 0 && c.fault == "" {
			if order, _ := compareKeys(n.key, previous, key); order >= 0 {
				c.fail("a map's keys are out of order")
			}
		}
		previous = key
		c.check(n.element)
	}
}

// reader takes values from an encoding that is known to be valid.
type reader []byte

func (r *reader) take(size int) []byte {
	taken := (*r)[:size]
	*r = (*r)[size:]
	return taken
}

func (r *reader) uvarint() int {
	value, size := binary.Uvarint(*r)
	*r = (*r)[size:]
	return int(value)
}

// length reads the head of a slice or map, and is -1 for nil. For a pointer that is set it is 0.
func (r *reader) length() int { return r.uvarint() - 1 }

func (r *reader) text() []byte { return r.take(r.uvarint()) }

// integer reads a bool or an integer, and extends its sign if it has one.
func (r *reader) integer(n *node) uint64 {
	switch n.kind {
	case reflect.Bool, reflect.Uint8:
		return uint64(r.take(1)[0])
	case reflect.Int8:
		return uint64(int8(r.take(1)[0]))
	case reflect.Uint16:
		return uint64(binary.LittleEndian.Uint16(r.take(2)))
	case reflect.Int16:
		return uint64(int16(binary.LittleEndian.Uint16(r.take(2))))
	case reflect.Uint32:
		return uint64(binary.LittleEndian.Uint32(r.take(4)))
	case reflect.Int32:
		return uint64(int32(binary.LittleEndian.Uint32(r.take(4))))
	}
	return binary.LittleEndian.Uint64(r.take(8))
}

func (r *reader) skip(n *node) {
	c := checker{rest: *r}
	c.check(n)
	*r = c.rest
}

func (n *node) signed() bool { return n.kind >= reflect.Int && n.kind <= reflect.Int64 }

// compareKeys orders the keys that two valid encodings start with: numbers by value, strings by their
// bytes, arrays and structs by their first part that differs. Size is that of a key, if they are equal.
func compareKeys(n *node, a, b reader) (order, size int) {
	before := len(a)
	switch {
	case n.kind == reflect.String:
		order = bytes.Compare(a.text(), b.text())
	case n.kind == reflect.Array:
		for i := 0; i < n.length && order == 0; i++ {
			order, size = compareKeys(n.element, a, b)
			a, b = a[size:], b[size:]
		}
	case n.kind == reflect.Struct:
		for i := 0; i < len(n.fields) && order == 0; i++ {
			order, size = compareKeys(n.fields[i].node, a, b)
			a, b = a[size:], b[size:]
		}
	case n.signed():
		order = cmp.Compare(int64(a.integer(n)), int64(b.integer(n)))
	default:
		order = cmp.Compare(a.integer(n), b.integer(n))
	}
	if order != 0 {
		return order, 0
	}
	return 0, before - len(a)
}
