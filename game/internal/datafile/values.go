package datafile

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/backstep/backstep/game/internal/tomltree"
	"github.com/backstep/backstep/rollback/fixed"
)

// Range is the values that a number may take, ends included.
type Range struct{ Min, Max int32 }

func (r Range) clamp(n int32) int32 { return min(max(n, r.Min), r.Max) }

func (t *Table) setCanonical(key, text string, differs bool) {
	if differs {
		t.canonical[key] = text
	}
}

//detcheck:skip parsing and comparing floats is the same on every processor
func (t *Table) number(key string, n *tomltree.Node, r Range) float64 {
	digits := strings.ReplaceAll(n.Text, "_", "")
	value, err := strconv.ParseFloat(digits, 64)
	if whole, wholeErr := strconv.ParseInt(digits, 0, 64); wholeErr == nil {
		value = float64(whole)
		err = nil
	}
	switch {
	case n.Kind != unstable.Integer && n.Kind != unstable.Float:
		t.failAt(n, "%s must be a number from %d to %d, without quotes", key, r.Min, r.Max)
	case err != nil || !(value >= float64(r.Min) && value <= float64(r.Max)):
		t.failAt(n, "%s is %.40s; use a value from %d to %d", key, n.Text, r.Min, r.Max)
	default:
		return value
	}
	// The top of the range sets off the fewest false alarms: a move that is long enough, say.
	return float64(r.Max)
}

//detcheck:skip truncating a float is exact
func (t *Table) whole(key string, n *tomltree.Node, r Range) int32 {
	value := t.number(key, n, r)
	if value != math.Trunc(value) {
		t.failAt(n, "%s is %.40s; use a whole number", key, n.Text)
	}
	return int32(value)
}

// fraction is exact on every processor: parsing rounds correctly, and the scale is a power of two.
//
//detcheck:skip exact, as explained above
func (t *Table) fraction(key string, n *tomltree.Node, r Range) fixed.Num {
	return fixed.Num(math.Round(t.number(key, n, r) * float64(fixed.One)))
}

// Int returns a whole number that must be set.
func (t *Table) Int(key string, r Range) int32 {
	t.Require(key)
	return t.Override(key, r.Max, r)
}

// IntOr returns a whole number, or fallback.
func (t *Table) IntOr(key string, fallback int32, r Range) int32 {
	value := t.Override(key, fallback, r)
	if value == fallback {
		delete(t.canonical, key)
	}
	return value
}

// Override is IntOr for a fallback from another file. The value is kept even if it equals the
// fallback, so that this file's canonical text does not depend on the other.
func (t *Table) Override(key string, fallback int32, r Range) int32 {
	n := t.get(key)
	if n == nil {
		return r.clamp(fallback)
	}
	value := t.whole(key, n, r)
	t.canonical[key] = strconv.Itoa(int(value))
	return value
}

// Ints returns a list of whole numbers.
func (t *Table) Ints(key string, limit int, r Range) []int32 {
	var values []int32
	var texts []string
	for _, n := range t.list(key, limit) {
		value := t.whole(key, n, r)
		values = append(values, value)
		texts = append(texts, strconv.Itoa(int(value)))
	}
	t.setCanonical(key, bracket(texts), len(values) > 0)
	return values
}

// Num returns a number that may have a fraction, and whether it is set.
func (t *Table) Num(key string, r Range) (fixed.Num, bool) {
	n := t.get(key)
	if n == nil {
		return 0, false
	}
	value := t.fraction(key, n, r)
	t.canonical[key] = value.String()
	return value, true
}

// Rows returns a list of rows of numbers, one for each of columns. A lone row needs no second
// pair of brackets. Malformed rows are left out.
func (t *Table) Rows(key string, limit int, r Range, columns ...string) [][]fixed.Num {
	n := t.get(key)
	if n == nil {
		return nil
	}
	items := []*tomltree.Node{n}
	if len(n.Items) > 0 && n.Items[0].Kind == unstable.Array {
		items = t.list(key, limit)
	}
	var rows [][]fixed.Num
	var texts []string
	for _, item := range items {
		if len(item.Items) != len(columns) {
			t.failAt(item, "%s must be %d numbers: [%s]", key, len(columns), strings.Join(columns, ", "))
			continue
		}
		row := make([]fixed.Num, len(columns))
		cells := make([]string, len(columns))
		for i, cell := range item.Items {
			row[i] = t.fraction(key, cell, r)
			cells[i] = row[i].String()
		}
		rows = append(rows, row)
		texts = append(texts, bracket(cells))
	}
	t.canonical[key] = bracket(texts)
	return rows
}

// Bool returns a switch, which is off unless set.
func (t *Table) Bool(key string) bool {
	n := t.get(key)
	if n == nil {
		return false
	}
	if n.Kind != unstable.Bool {
		t.failAt(n, "%s must be true or false, without quotes", key)
	}
	t.setCanonical(key, "true", n.Text == "true")
	return n.Text == "true"
}

// List returns a list of strings in its own order, without repeats. The caller must refuse any that is
// not printable ASCII.
func (t *Table) List(key string, limit int) []string {
	var words, texts []string
	for _, n := range t.list(key, limit) {
		switch {
		case n.Kind != unstable.String:
			t.failAt(n, "%s must be text in quotes", key)
		case slices.Contains(words, n.Text):
			t.failAt(n, "%s has %s twice; remove one", key, Quote(n.Text))
		default:
			words, texts = append(words, n.Text), append(texts, strconv.Quote(n.Text))
		}
	}
	t.setCanonical(key, bracket(texts), len(words) > 0)
	return words
}

// Words returns a set of strings, in alphabetical order. The caller must refuse any that is not
// printable ASCII.
func (t *Table) Words(key string, limit int) []string {
	return t.Respelled(key, limit, func(word string) string { return word })
}

// Respelled is Words for strings that have several spellings. It keeps the one that respell gives.
func (t *Table) Respelled(key string, limit int, respell func(string) string) []string {
	var words, texts []string
	for _, n := range t.list(key, limit) {
		if n.Kind != unstable.String {
			t.failAt(n, "%s must be text in quotes", key)
			continue
		}
		words = append(words, respell(n.Text))
	}
	slices.Sort(words)
	words = slices.Compact(words)
	for _, word := range words {
		texts = append(texts, strconv.Quote(word))
	}
	t.setCanonical(key, bracket(texts), len(words) > 0)
	return words
}

// Choices returns the indexes in known of a set of strings.
func (t *Table) Choices(key string, known []string) []int {
	var indexes []int
	for _, word := range t.Words(key, max(2*len(known), 1)) {
		if index := t.find(key, word, known); index >= 0 {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// Choice returns the index in known of a string, or fallback.
func (t *Table) Choice(key string, fallback int, known []string) int {
	index := fallback
	for _, word := range t.Words(key, 1) {
		if found := t.find(key, word, known); found >= 0 {
			index = found
		}
	}
	if index == fallback {
		delete(t.canonical, key)
	}
	return index
}

func (t *Table) find(key, word string, known []string) int {
	index := slices.Index(known, word)
	if len(known) == 0 {
		t.Failf(key, "%s names %s, but none is declared; declare it first", key, Quote(word))
	} else if index < 0 && !t.file.problems.Full() {
		t.Failf(key, "%s names %s, which does not exist; %s", key, Quote(word), Suggest(word, known))
	}
	return index
}

// Span returns a run of frames written as 7 or "7-9", and whether it is set and well formed.
func (t *Table) Span(key string) (span Range, ok bool) {
	n := t.get(key)
	if n == nil {
		return Range{}, false
	}
	if n.Kind == unstable.Array {
		run := "7-9"
		if len(n.Items) == 2 && n.Items[0].Kind == unstable.Integer && n.Items[1].Kind == unstable.Integer {
			run = n.Items[0].Text + "-" + n.Items[1].Text
		}
		t.failAt(n, "%s cannot be a list; write a run of frames as %[1]s = %s, or give each frame an entry of its own", key, Quote(run))
		return Range{}, false
	}
	from, to, isRun := strings.Cut(n.Text, "-")
	if !isRun {
		to = from
	}
	first, firstErr := strconv.ParseInt(strings.TrimSpace(from), 10, 32)
	last, lastErr := strconv.ParseInt(strings.TrimSpace(to), 10, 32)
	if firstErr != nil || lastErr != nil || first < 1 || last < first {
		t.failAt(n, `%s is %s; write a frame such as 7 or a rising run such as "7-9", counting from 1`, key, Quote(n.Text))
		return Range{}, false
	}
	t.canonical[key] = `"` + strconv.FormatInt(first, 10) + "-" + strconv.FormatInt(last, 10) + `"`
	return Range{int32(first), int32(last)}, true
}
