package codec

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

const (
	// shownSteps is how much of each end of a long path is shown.
	shownSteps = 12
	// shownBytes is how much of a long string is shown.
	shownBytes = 64
)

// path leads from the top of a state to a value. It is made into text only when there is something to report.
type path []step

// step is a field if it has a name, a map's entry if it has a key, and otherwise an element.
type step struct {
	name    string
	index   int
	key     *node
	encoded reader // starts with the key
}

func (p *path) push(s step) { *p = append(*p, s) }

func (p *path) pop() { *p = (*p)[:len(*p)-1] }

// String gives text such as `Units[3].Bag["rope"]`.
func (p path) String() string {
	var text strings.Builder
	for i, s := range p {
		switch {
		case i >= shownSteps && i < len(p)-shownSteps:
			if i == shownSteps {
				text.WriteString("…")
			}
		case s.name != "":
			text.WriteString("." + s.name)
		case s.key != nil:
			text.WriteString("[" + s.encoded.format(s.key) + "]")
		default:
			fmt.Fprintf(&text, "[%d]", s.index)
		}
	}
	if name, ok := strings.CutPrefix(text.String(), "."); ok {
		return name
	}
	return "state" + text.String()
}

// format reads a number, a string or a map's key. A String method is not asked, since it might index a table
// with a value that a desync has put out of range.
func (r *reader) format(n *node) string {
	var parts []string
	switch {
	case n.kind == reflect.String:
		return quote(r.text())
	case n.kind == reflect.Bool:
		return strconv.FormatBool(r.integer(n) == 1)
	case n.signed():
		return strconv.FormatInt(int64(r.integer(n)), 10)
	case n.kind == reflect.Array:
		for range n.length {
			parts = append(parts, r.format(n.element))
		}
	case n.kind == reflect.Struct:
		for _, f := range n.fields {
			parts = append(parts, r.format(f.node))
		}
	default:
		return strconv.FormatUint(r.integer(n), 10)
	}
	return "{" + strings.Join(parts, ", ") + "}"
}

func quote(text []byte) string {
	if len(text) > shownBytes {
		return fmt.Sprintf("%q… (%d bytes)", text[:shownBytes], len(text))
	}
	return strconv.Quote(string(text))
}
