// Package datafile reads TOML files that designers write by hand.
//
// A caller asks a Table for each value with its type, range and default. A mistake is reported
// with its line and reading goes on with a value in range, so one pass finds every mistake. A key
// that nobody asked for is a mistake too.
//
// Each value that is read is also kept in one spelling, unless it equals its default. That gives
// a canonical text of the file, which holds exactly what the caller used and reads back the same.
package datafile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/backstep/backstep/game/internal/tomltree"
	"github.com/backstep/backstep/netplay/textfile"
)

// Table is a TOML table that is being read.
type Table struct {
	file    *file
	node    *tomltree.Node
	subject subject
	// placeholder marks a stand-in for a table that was already reported as missing or malformed.
	placeholder bool
	knownKeys   []string
	missing     []string
	canonical   map[string]string
	children    map[string]children
}

type children struct {
	tables []*Table
	list   bool
}

// Parse returns the top table of a file. If data is not TOML it reports that and returns nil.
func Parse(report *Report, name string, data []byte) *Table {
	f := &file{name: name, problems: report}
	root := tomltree.Parse(textfile.Decode(data), func(line int, message string) { f.reportf(line, subject{}, "%s", message) })
	if root == nil {
		return nil
	}
	return newReader(f, root, subject{})
}

func newReader(f *file, n *tomltree.Node, of subject) *Table {
	return &Table{file: f, node: n, subject: of, canonical: map[string]string{}, children: map[string]children{}}
}

// Failf reports a mistake on the line of key, or of the table if it has no such key.
func (t *Table) Failf(key, format string, args ...any) {
	t.failAt(cmp.Or(t.node.Fields[key], t.node), format, args...)
}

// Warnf is Failf for what is allowed but does nothing.
func (t *Table) Warnf(key, format string, args ...any) {
	if warnings := t.file.problems.Warnings; warnings != nil && !t.placeholder {
		at := cmp.Or(t.node.Fields[key], t.node)
		warnings.add(Problem{File: t.file.name, Line: at.Line, Subject: t.subject.name, Message: fmt.Sprintf(format, args...)}, t.subject.inherits)
	}
}

// Again returns the top table t as if nothing had been read from it, to be read for another report.
func (t *Table) Again(report *Report) *Table {
	return newReader(&file{name: t.file.name, problems: report, format: t.file.format}, t.node, subject{})
}

func (t *Table) failAt(n *tomltree.Node, format string, args ...any) {
	if !t.placeholder {
		t.file.reportf(n.Line, t.subject, format, args...)
	}
}

// Has reports whether key is set.
func (t *Table) Has(key string) bool { return t.get(key) != nil }

// Require reports each of keys that is not set, or is an empty list.
func (t *Table) Require(keys ...string) {
	for _, key := range keys {
		if n := t.get(key); n == nil || n.Kind == unstable.Array && len(n.Items) == 0 {
			t.missing = append(t.missing, key)
		}
	}
}

// Keys returns the table's keys in alphabetical order.
func (t *Table) Keys() []string { return slices.Sorted(maps.Keys(t.node.Fields)) }

// Skip accepts key without reading it.
func (t *Table) Skip(key string) { t.get(key) }

// Abandon gives up on a table that is past a limit: nothing more is said about it.
func (t *Table) Abandon() { t.placeholder = true }

func (t *Table) get(key string) *tomltree.Node {
	if !slices.Contains(t.knownKeys, key) {
		t.knownKeys = append(t.knownKeys, key)
	}
	return t.node.Fields[key]
}

// list returns the items of key. A lone value counts as a list of one.
func (t *Table) list(key string, limit int) []*tomltree.Node {
	n := t.get(key)
	switch {
	case n == nil:
		return nil
	case n.Kind != unstable.Array:
		return []*tomltree.Node{n}
	case len(n.Items) > limit:
		t.failAt(n, "%s has %d entries; the most is %d", key, len(n.Items), limit)
		return n.Items[:limit]
	}
	return n.Items
}

func (t *Table) child(key string, n *tomltree.Node) *Table {
	child := newReader(t.file, n, t.subject)
	if t.subject.name == "" {
		child.subject.name = key
	}
	if n == nil || n.Kind != unstable.Table {
		if n != nil {
			t.failAt(n, "%s must be a table, such as %[1]s = { ... }", key)
		}
		child.node = tomltree.NewTable(t.node.Line)
		child.placeholder = true
	}
	return child
}

// Table returns the table under key, or an empty one.
func (t *Table) Table(key string) *Table {
	child := t.child(key, t.get(key))
	t.children[key] = children{tables: []*Table{child}}
	return child
}

// Entry is Table for one of the named tables of a group such as [variable.NAME], which messages then name.
func (t *Table) Entry(name string) *Table {
	child := t.Table(name)
	child.subject.name = name
	return child
}

// Tables returns the list of tables under key.
func (t *Table) Tables(key string, limit int) []*Table {
	var tables []*Table
	for _, n := range t.list(key, limit) {
		tables = append(tables, t.child(key, n))
	}
	if len(tables) > 0 {
		t.children[key] = children{tables: tables, list: true}
	}
	return tables
}

// Inherit makes t start from the values of the table of parent that its key names, if it is set.
// The canonical text has the merged values and no trace of where they came from.
func (t *Table) Inherit(key string, parent *Table) {
	n := t.get(key)
	if n == nil {
		return
	}
	base := parent.node.Fields[n.Text]
	switch {
	case base == nil || base.Kind != unstable.Table:
		t.failAt(n, "%s names %s, which does not exist; %s", key, Quote(n.Text), Suggest(n.Text, parent.Keys()))
	case base.Fields[key] != nil:
		t.failAt(n, "%s names %s, which has a %[1]s of its own; name the original", key, Quote(n.Text))
	case !t.file.countInherited(base):
		t.failAt(n, "%s copies more than %d values in this file; use fewer or smaller originals", key, maxInherited)
		t.Abandon()
	default:
		t.node = overlay(base, t.node)
		t.subject.inherits = true
	}
}

// Finish reports unknown and missing keys, here and in every table read from here, and returns
// the canonical text.
func (t *Table) Finish() string {
	return strings.Join(t.finish(), "\n") + "\n"
}

func (t *Table) finish() (pairs []string) {
	t.checkKeys()
	for _, key := range slices.Sorted(maps.Keys(t.children)) {
		group := t.children[key]
		var texts []string
		for _, child := range group.tables {
			texts = append(texts, "{"+strings.Join(child.finish(), ",")+"}")
		}
		if group.list {
			t.canonical[key] = bracket(texts)
		} else if texts[0] != "{}" {
			t.canonical[key] = texts[0]
		}
	}
	for _, key := range slices.Sorted(maps.Keys(t.canonical)) {
		pairs = append(pairs, key+"="+t.canonical[key])
	}
	return pairs
}

func (t *Table) checkKeys() {
	for _, key := range t.Keys() {
		if t.placeholder || t.file.problems.Full() || slices.Contains(t.knownKeys, key) {
			continue
		}
		t.Failf(key, "unknown key %s; %s", Quote(key), Suggest(key, t.knownKeys))
		// A misspelt key is one mistake, not an unknown key and a missing one.
		meant := nearest(key, t.knownKeys)
		t.missing = slices.DeleteFunc(t.missing, func(key string) bool { return key == meant })
	}
	for _, key := range t.missing {
		t.Failf(key, "%s is missing; add it", key)
	}
}

func bracket(texts []string) string { return "[" + strings.Join(texts, ",") + "]" }

// overlay returns base with the values of top laid over it. Tables merge; all else is replaced.
func overlay(base, top *tomltree.Node) *tomltree.Node {
	if base == nil || base.Kind != unstable.Table || top.Kind != unstable.Table {
		return top
	}
	merged := tomltree.NewTable(top.Line)
	maps.Copy(merged.Fields, base.Fields)
	for key, value := range top.Fields { //detcheck:ignore each key is merged by itself
		merged.Fields[key] = overlay(base.Fields[key], value)
	}
	return merged
}
