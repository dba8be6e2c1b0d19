// Package tomltree parses TOML into a tree whose values know their lines, so that a mistake in a file
// can be reported where it is.
package tomltree

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

// maxDepth bounds the nesting of tables and arrays. Real files reach five.
const maxDepth = 16

// Node is a TOML value. Keys and strings are in lower case.
type Node struct {
	Kind   unstable.Kind // Table for every kind of table, Array for every kind of array
	Line   int
	Text   string
	Items  []*Node
	Fields map[string]*Node
	// Written is a string's Text in the letter case that it was written in.
	Written   string
	hasHeader bool // a [header] has named this table
	// before is the part of a string's line that precedes it, and raw the string as written.
	before, raw string
}

// Locate returns the line and column, from 1, of a byte of a string's Text. An escape earlier in
// the string makes the column a little too low.
func (n *Node) Locate(offset int) (line, column int) {
	quotes := min(len(n.raw), 1)
	if strings.HasPrefix(n.raw, `"""`) || strings.HasPrefix(n.raw, "'''") {
		quotes = 3
	}
	start := len(n.raw) - len(strings.TrimLeftFunc(n.raw[quotes:], unicode.IsSpace))
	text := n.before + n.raw[:min(start+offset, len(n.raw))]
	return n.Line + strings.Count(text, "\n"), 1 + utf8.RuneCountInString(text[strings.LastIndexByte(text, '\n')+1:])
}

// Find follows a dotted path, in which a list's items count from 1. If the path leads nowhere, it
// returns the last value on the way.
func (n *Node) Find(path string) (found *Node, exact bool) {
	// A quoted key may itself hold dots, so try the path's prefixes from the longest.
	for end := len(path); end >= 0; end = strings.LastIndexByte(path[:end], '.') {
		next := n.Fields[path[:end]]
		if number, err := strconv.Atoi(path[:end]); err == nil && number >= 1 && number <= len(n.Items) {
			next = n.Items[number-1]
		}
		if next != nil && end == len(path) {
			return next, true
		} else if next != nil {
			return next.Find(path[end+1:])
		}
	}
	return n, false
}

// Reporter is told of a mistake in a file.
type Reporter func(line int, message string)

// NewTable returns an empty table.
func NewTable(line int) *Node {
	return &Node{Kind: unstable.Table, Line: line, Fields: map[string]*Node{}}
}

type parser struct {
	toml     unstable.Parser
	text     string
	report   Reporter
	newlines []int
	failed   bool
}

// Parse returns the top table. If the text is not TOML, it reports why and returns nil. A key that is
// set twice is reported too, and keeps its first value.
func Parse(text string, report Reporter) *Node {
	data := []byte(text)
	p := parser{text: text, report: report}
	for offset, b := range data {
		if b == '\n' {
			p.newlines = append(p.newlines, offset)
		}
	}
	root := NewTable(1)
	current := root
	line := 1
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
		if errors.As(err, &syntax) && cap(syntax.Highlight) > 0 { //detcheck:ignore only finds an error's line
			line = p.lineAt(cap(data) - cap(syntax.Highlight)) //detcheck:ignore the difference is an offset in data
		}
		if wrong, _, _ := strings.Cut(text[p.lineStart(line):], "\n"); strings.ContainsAny(wrong, "“”‘’„") {
			p.report(line, `not valid TOML: this line has curly quotes, as a word processor makes; type straight ones (")`)
		} else {
			p.report(line, fmt.Sprintf("not valid TOML: %v; check the quotes, commas and brackets here", err))
		}
		return nil
	}
	if p.failed {
		return nil
	}
	return root
}

func (p *parser) lineAt(offset int) int {
	before, _ := slices.BinarySearch(p.newlines, offset)
	return before + 1
}

func (p *parser) lineStart(line int) int {
	if line < 2 {
		return 0
	}
	return p.newlines[line-2] + 1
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
func (p *parser) descend(table *Node, keys []string, line int) *Node {
	if len(keys) > maxDepth {
		return p.tooDeep(line)
	}
	for _, key := range keys {
		next := table.Fields[key]
		if next == nil {
			next = NewTable(line)
			table.Fields[key] = next
		}
		if len(next.Items) > 0 {
			next = next.Items[len(next.Items)-1]
		}
		if next.Kind != unstable.Table {
			return p.duplicate(key, next, line)
		}
		table = next
	}
	return table
}

func (p *parser) tooDeep(line int) *Node {
	p.failed = true
	p.report(line, fmt.Sprintf("values are nested more than %d deep; remove the extra brackets or dots", maxDepth))
	return NewTable(line)
}

func (p *parser) duplicate(key string, first *Node, line int) *Node {
	p.report(line, fmt.Sprintf("%.40q is already set on line %d; remove or rename one", key, first.Line))
	return NewTable(line)
}

// open handles a [table] or [[array]] header and returns the table that it begins.
func (p *parser) open(root *Node, header *unstable.Node) *Node {
	keys, line := p.path(header)
	parent := p.descend(root, keys[:len(keys)-1], line)
	key := keys[len(keys)-1]
	found := parent.Fields[key]
	table := NewTable(line)
	switch {
	case found == nil && header.Kind == unstable.ArrayTable:
		parent.Fields[key] = &Node{Kind: unstable.Array, Line: line, Items: []*Node{table}}
	case found == nil:
		parent.Fields[key] = table
	case header.Kind == unstable.ArrayTable && found.Kind == unstable.Array:
		found.Items = append(found.Items, table)
	case header.Kind == unstable.Table && found.Kind == unstable.Table && !found.hasHeader:
		table = found
	default:
		return p.duplicate(key, found, line)
	}
	table.hasHeader = true
	return table
}

func (p *parser) assign(table *Node, pair *unstable.Node, depth int) {
	keys, line := p.path(pair)
	parent := p.descend(table, keys[:len(keys)-1], line)
	key := keys[len(keys)-1]
	if found := parent.Fields[key]; found != nil {
		p.duplicate(key, found, line)
		return
	}
	parent.Fields[key] = p.value(pair.Value(), line, depth)
}

func (p *parser) value(value *unstable.Node, line, depth int) *Node {
	if depth > maxDepth {
		return p.tooDeep(line)
	}
	if value.Raw.Length > 0 {
		line = p.lineAt(int(value.Raw.Offset))
	}
	switch value.Kind {
	case unstable.InlineTable:
		table := NewTable(line)
		for pairs := value.Children(); pairs.Next(); {
			p.assign(table, pairs.Node(), depth+1)
		}
		return table
	case unstable.Array:
		array := &Node{Kind: unstable.Array, Line: line}
		for items := value.Children(); items.Next(); {
			array.Items = append(array.Items, p.value(items.Node(), line, depth+1))
		}
		return array
	default:
		n := &Node{Kind: value.Kind, Line: line, Text: strings.ToLower(strings.TrimSpace(string(value.Data)))}
		if value.Kind == unstable.String && value.Raw.Length > 0 {
			n.Written = string(value.Data)
			n.before, n.raw = p.text[p.lineStart(line):value.Raw.Offset], p.text[value.Raw.Offset:][:value.Raw.Length]
		}
		return n
	}
}
