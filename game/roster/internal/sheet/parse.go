package sheet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/pelletier/go-toml/v2/unstable"
)

// maxDepth bounds the nesting of tables and arrays. Real files reach five.
const maxDepth = 16

// node is a TOML value that remembers its line. Keys and strings are in lower case.
type node struct {
	kind   unstable.Kind // Table for every kind of table, Array for every kind of array
	line   int
	text   string
	items  []*node
	fields map[string]*node
	headed bool // a [header] has named this table
}

func newTable(line int) *node {
	return &node{kind: unstable.Table, line: line, fields: map[string]*node{}}
}

// overlay returns base with the values of top laid over it. Tables merge; all else is replaced.
func overlay(base, top *node) *node {
	if base == nil || base.kind != unstable.Table || top.kind != unstable.Table {
		return top
	}
	merged := newTable(top.line)
	for key, value := range base.fields {
		merged.fields[key] = value
	}
	for key, value := range top.fields {
		merged.fields[key] = overlay(base.fields[key], value)
	}
	return merged
}

type parser struct {
	toml     unstable.Parser
	file     *file
	newlines []int
	failed   bool
}

// parse returns the file's top table, or nil if the file is not TOML.
func parse(f *file, data []byte) *node {
	data = plainUTF8(data)
	p := parser{file: f}
	for offset, b := range data {
		if b == '\n' {
			p.newlines = append(p.newlines, offset)
		}
	}
	root := newTable(1)
	current, line := root, 1
	for p.toml.Reset(data); p.toml.NextExpression(); {
		expression := p.toml.Expression()
		_, line = p.path(expression)
		if expression.Kind == unstable.KeyValue {
			p.assign(current, expression, 0)
		} else {
			current = p.open(root, expression)
		}
	}
	if err := p.toml.Error(); err != nil {
		var syntax *unstable.ParserError
		if errors.As(err, &syntax) && cap(syntax.Highlight) > 0 {
			line = p.lineAt(cap(data) - cap(syntax.Highlight))
		}
		f.reportf(line, subject{}, "not valid TOML: %v; check the quotes, commas and brackets here", err)
		return nil
	}
	if p.failed {
		return nil
	}
	return root
}

// plainUTF8 undoes what editors do to a text file: byte order marks, UTF-16, line endings, and
// the no-break spaces of text pasted from a web page.
func plainUTF8(data []byte) []byte {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) >= 2 && order.Uint16(data) == 0xfeff {
			units := make([]uint16, len(data)/2)
			for i := range units {
				units[i] = order.Uint16(data[2*i:])
			}
			data = []byte(string(utf16.Decode(units)))
		}
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	data = bytes.ReplaceAll(data, []byte("\u00a0"), []byte(" "))
	// Only comments can hold anything but ASCII, so their code page does not matter.
	return bytes.ToValidUTF8(data, []byte("?"))
}

func (p *parser) lineAt(offset int) int {
	before, _ := slices.BinarySearch(p.newlines, offset)
	return before + 1
}

// path returns the parts of an expression's dotted key, and its line.
func (p *parser) path(expression *unstable.Node) (keys []string, line int) {
	for parts := expression.Key(); parts.Next(); {
		keys = append(keys, strings.ToLower(string(parts.Node().Data)))
		line = p.lineAt(int(parts.Node().Raw.Offset))
	}
	return keys, line
}

// descend follows keys down from table, making the tables that are missing. After a mistake it
// returns a table that belongs to nothing, so that the rest of the file is still read.
func (p *parser) descend(table *node, keys []string, line int) *node {
	if len(keys) > maxDepth {
		return p.tooDeep(line)
	}
	for _, key := range keys {
		next := table.fields[key]
		if next == nil {
			next = newTable(line)
			table.fields[key] = next
		}
		if len(next.items) > 0 {
			next = next.items[len(next.items)-1]
		}
		if next.kind != unstable.Table {
			return p.twice(key, next, line)
		}
		table = next
	}
	return table
}

func (p *parser) tooDeep(line int) *node {
	p.failed = true
	p.file.reportf(line, subject{}, "values are nested more than %d deep; remove the extra brackets or dots", maxDepth)
	return newTable(line)
}

func (p *parser) twice(key string, first *node, line int) *node {
	p.file.reportf(line, subject{}, "%s is already set on line %d; remove or rename one", Quote(key), first.line)
	return newTable(line)
}

// open handles a [table] or [[array]] header and returns the table that it begins.
func (p *parser) open(root *node, header *unstable.Node) *node {
	keys, line := p.path(header)
	parent, key := p.descend(root, keys[:len(keys)-1], line), keys[len(keys)-1]
	found, table := parent.fields[key], newTable(line)
	switch {
	case found == nil && header.Kind == unstable.ArrayTable:
		parent.fields[key] = &node{kind: unstable.Array, line: line, items: []*node{table}}
	case found == nil:
		parent.fields[key] = table
	case header.Kind == unstable.ArrayTable && found.kind == unstable.Array:
		found.items = append(found.items, table)
	case header.Kind == unstable.Table && found.kind == unstable.Table && !found.headed:
		table = found
	default:
		return p.twice(key, found, line)
	}
	table.headed = true
	return table
}

func (p *parser) assign(table *node, pair *unstable.Node, depth int) {
	keys, line := p.path(pair)
	parent, key := p.descend(table, keys[:len(keys)-1], line), keys[len(keys)-1]
	if found := parent.fields[key]; found != nil {
		p.twice(key, found, line)
		return
	}
	parent.fields[key] = p.value(pair.Value(), line, depth)
}

func (p *parser) value(value *unstable.Node, line, depth int) *node {
	if depth > maxDepth {
		return p.tooDeep(line)
	}
	if value.Raw.Length > 0 {
		line = p.lineAt(int(value.Raw.Offset))
	}
	switch value.Kind {
	case unstable.InlineTable:
		table := newTable(line)
		for pairs := value.Children(); pairs.Next(); {
			p.assign(table, pairs.Node(), depth+1)
		}
		return table
	case unstable.Array:
		array := &node{kind: unstable.Array, line: line}
		for items := value.Children(); items.Next(); {
			array.items = append(array.items, p.value(items.Node(), line, depth+1))
		}
		return array
	default:
		return &node{kind: value.Kind, line: line, text: strings.ToLower(strings.TrimSpace(string(value.Data)))}
	}
}
