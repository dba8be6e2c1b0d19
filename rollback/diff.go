package rollback

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

const (
	maxDifferences = 100
	maxRunBytes    = 16
)

// Difference is one place where two snapshots differ.
type Difference struct {
	// Path is a field such as "Fighters[1].Health" or `Bags["ash"][2]` or, for a game with its own Save,
	// a range such as "bytes 12-15".
	Path string
	// A and B are the two values.
	A, B string
}

// String gives the difference as "Fighters[1].Health: 940 != 1000".
func (d Difference) String() string { return d.Path + ": " + d.A + " != " + d.B }

// Diff lists the first 100 places where two snapshots of a game differ. The snapshots may hold any
// bytes at all: neither is loaded.
func Diff(game Game, a, b []byte) []Difference {
	switch game := unwrap(game).(type) {
	case *flatGame:
		if len(a) == game.layout.packedBytes && len(b) == len(a) {
			return diffFields(nil, game.layout.root, "", a, b)
		}
	case *trackedGame:
		if len(a) == game.memory.Size() && len(b) == len(a) {
			return diffFields(nil, game.root, "", a, b)
		}
	case *reflectedGame:
		if found := game.diff(a, b); found != nil {
			return found
		}
	}
	return diffBytes(a, b)
}

func diffFields(found []Difference, t reflect.Type, path string, a, b []byte) []Difference {
	if len(found) == maxDifferences || bytes.Equal(a, b) {
		return found
	}
	switch t.Kind() {
	case reflect.Array:
		size := len(a) / t.Len()
		for i := 0; i < t.Len() && len(found) < maxDifferences; i++ {
			if x, y := a[i*size:][:size], b[i*size:][:size]; !bytes.Equal(x, y) {
				found = diffFields(found, t.Elem(), fmt.Sprintf("%s[%d]", path, i), x, y)
			}
		}
	case reflect.Struct:
		for _, field := range fieldsOf(t) {
			size := packedSize(field.Type)
			found = diffFields(found, field.Type, path+"."+field.Name, a[:size], b[:size])
			a, b = a[size:], b[size:]
		}
	default:
		if path == "" {
			path = "state"
		}
		found = append(found, Difference{strings.TrimPrefix(path, "."), formatValue(t, a), formatValue(t, b)})
	}
	return found
}

// formatValue prints the number itself. A String method is not asked, since it might index a table with a
// value that a desync has put out of range.
func formatValue(t reflect.Type, packed []byte) string {
	var wide [8]byte
	copy(wide[:], packed)
	value := binary.LittleEndian.Uint64(wide[:])
	switch t.Kind() {
	case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		spare := 64 - 8*len(packed)
		return strconv.FormatInt(int64(value<<spare)>>spare, 10)
	case reflect.Bool:
		if value <= 1 {
			return strconv.FormatBool(value == 1)
		}
	}
	return strconv.FormatUint(value, 10)
}

func diffBytes(a, b []byte) []Difference {
	var found []Difference
	if len(a) != len(b) {
		found = append(found, Difference{"length", strconv.Itoa(len(a)), strconv.Itoa(len(b))})
	}
	shared := min(len(a), len(b))
	for start := 0; start < shared && len(found) < maxDifferences; start++ {
		if a[start] == b[start] {
			continue
		}
		end := start + 1
		for end < shared && end-start < maxRunBytes && a[end] != b[end] {
			end++
		}
		path := fmt.Sprintf("bytes %d-%d", start, end-1)
		if end == start+1 {
			path = fmt.Sprintf("byte %d", start)
		}
		found = append(found, Difference{path, fmt.Sprintf("%#x", a[start:end]), fmt.Sprintf("%#x", b[start:end])})
		start = end - 1
	}
	return found
}
