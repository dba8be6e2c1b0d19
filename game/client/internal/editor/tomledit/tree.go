package tomledit

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Path leads to a value by keys in lower case, and in a list by indexes from 0.
type Path []string

// Key returns the path to a key of the table at p.
func (p Path) Key(keys ...string) Path { return slices.Concat(p, keys) }

// Item returns the path to an item of the list at p.
func (p Path) Item(index int) Path { return p.Key(strconv.Itoa(index)) }

// Node is a value. Its methods take nil for one that is missing.
type Node struct {
	kind unstable.Kind // Table for every kind of table, Array for every kind of list
	// literal is a scalar as it is written at offset, and text what it says.
	literal, text string
	offset        int
	items         []*Node
	keys          []string
	fields        map[string]*Node
	// A new key of a table goes in section, after prefix. A table that is only named by the header of another has no section.
	section *section
	prefix  Path
}

// section is the pairs under a header, before the first header, or between braces.
type section struct {
	inline, empty bool
	// last is the offset of its last pair or its header, and end that of the byte after it.
	last, end int
}

func newTable(in *section, prefix Path) *Node {
	return &Node{kind: unstable.Table, fields: map[string]*Node{}, section: in, prefix: prefix}
}

func (n *Node) put(key string, value *Node) *Node {
	if n.fields[key] == nil {
		n.keys = append(n.keys, key)
	}
	n.fields[key] = value
	return value
}

// IsTable reports whether n is a table, in any spelling.
func (n *Node) IsTable() bool { return n != nil && n.kind == unstable.Table }

// IsList reports whether n is an array, of tables or of anything else.
func (n *Node) IsList() bool { return n != nil && n.kind == unstable.Array }

// Keys returns a table's, in the order of the file.
func (n *Node) Keys() []string { return cmp.Or(n, &Node{}).keys }

// Items returns a list's.
func (n *Node) Items() []*Node { return cmp.Or(n, &Node{}).items }

// Text returns what a scalar says, in lower case.
func (n *Node) Text() string { return cmp.Or(n, &Node{}).text }

// Number returns the value of an integer or a float.
func (n *Node) Number() (float64, bool) {
	if n == nil || n.kind != unstable.Integer && n.kind != unstable.Float {
		return 0, false
	}
	if whole, err := strconv.ParseInt(n.text, 0, 64); err == nil {
		return float64(whole), true
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(n.text, "_", ""), 64)
	return value, err == nil
}

// Find returns the value at a path, or nil.
func (n *Node) Find(path ...string) *Node {
	if n == nil || len(path) == 0 {
		return n
	}
	if index, err := strconv.Atoi(path[0]); err == nil && index >= 0 && index < len(n.items) {
		return n.items[index].Find(path[1:]...)
	}
	return n.fields[path[0]].Find(path[1:]...)
}

// Over returns n laid over base as the key "like" does it: tables merge, and all else is replaced.
func (n *Node) Over(base *Node) *Node {
	if !n.IsTable() || !base.IsTable() {
		return cmp.Or(n, base)
	}
	merged := newTable(nil, nil)
	for _, key := range slices.Concat(base.keys, n.keys) {
		merged.put(key, n.fields[key].Over(base.fields[key]))
	}
	return merged
}

// Inline writes the value on one line, with its scalars spelt as they are in the file.
func (n *Node) Inline() string {
	var parts []string
	for _, item := range n.Items() {
		parts = append(parts, item.Inline())
	}
	for _, key := range n.Keys() {
		parts = append(parts, dotted(Path{key})+" = "+n.fields[key].Inline())
	}
	switch {
	case n == nil:
		return ""
	case n.IsList():
		return "[" + strings.Join(parts, ", ") + "]"
	case n.IsTable():
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	return n.literal
}

var bareKey = regexp.MustCompile(`^[\w-]+$`)

func dotted(path Path) string {
	keys := slices.Clone(path)
	for i, key := range keys {
		if !bareKey.MatchString(key) {
			keys[i] = strconv.Quote(key)
		}
	}
	return strings.Join(keys, ".")
}

// parse takes text that tomltree has accepted, so no key is set twice and the depth is bounded.
func parse(text []byte) *Node {
	var parser unstable.Parser
	root := newTable(&section{empty: true}, nil)
	current := root
	for parser.Reset(text); parser.NextExpression(); {
		if expression := parser.Expression(); expression.Kind == unstable.KeyValue {
			current.assign(text, expression)
		} else {
			current = root.open(expression)
		}
	}
	return root
}

func keysOf(expression *unstable.Node) (path Path, last unstable.Range) {
	for keys := expression.Key(); keys.Next(); {
		path, last = append(path, strings.ToLower(string(keys.Node().Data))), keys.Node().Raw
	}
	return path, last
}

// descend follows keys, making the tables that are missing. In a list of tables it takes the last.
func (n *Node) descend(keys Path, in *section) *Node {
	for i, key := range keys {
		next := n.fields[key]
		if next == nil {
			next = n.put(key, newTable(in, keys[:i+1]))
		}
		if n = next; len(next.items) > 0 {
			n = next.items[len(next.items)-1]
		}
	}
	return n
}

func (n *Node) open(header *unstable.Node) *Node {
	keys, last := keysOf(header)
	parent, key := n.descend(keys[:len(keys)-1], nil), keys[len(keys)-1]
	if header.Kind == unstable.ArrayTable {
		list := parent.put(key, cmp.Or(parent.fields[key], &Node{kind: unstable.Array}))
		list.items = append(list.items, newTable(nil, nil))
	}
	table := parent.descend(Path{key}, nil)
	table.section, table.prefix = &section{last: int(last.Offset), end: int(last.Offset + last.Length)}, nil
	return table
}

func (n *Node) assign(text []byte, pair *unstable.Node) {
	keys, _ := keysOf(pair)
	n.descend(keys[:len(keys)-1], n.section).put(keys[len(keys)-1], readValue(text, pair.Value()))
	written := bytes.TrimRight(text[pair.Raw.Offset:][:pair.Raw.Length], " \t")
	n.section.empty, n.section.last, n.section.end = false, int(pair.Raw.Offset), int(pair.Raw.Offset)+len(written)
}

func readValue(text []byte, value *unstable.Node) *Node {
	offset := int(value.Raw.Offset)
	switch value.Kind {
	case unstable.InlineTable:
		table := newTable(&section{inline: true, empty: true, end: offset + 1}, nil)
		for pairs := value.Children(); pairs.Next(); {
			table.assign(text, pairs.Node())
		}
		return table
	case unstable.Array:
		list := &Node{kind: unstable.Array}
		for items := value.Children(); items.Next(); {
			list.items = append(list.items, readValue(text, items.Node()))
		}
		return list
	default:
		literal := string(text[offset:][:value.Raw.Length])
		return &Node{kind: value.Kind, literal: literal, offset: offset, text: strings.ToLower(strings.TrimSpace(string(value.Data)))}
	}
}
