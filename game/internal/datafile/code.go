package datafile

import (
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"
)

// Mistake is what is wrong at a byte of a string.
type Mistake struct {
	Offset  int
	Message string
}

// Code passes each string under key, in order, to compile, which gives its canonical text or a
// mistake. The mistake is reported with its column.
func (t *Table) Code(key string, limit int, compile func(text string) (string, *Mistake)) {
	var texts []string
	for _, n := range t.list(key, limit) {
		if n.Kind != unstable.String {
			t.failAt(n, "%s must be text in quotes", key)
			continue
		}
		text, mistake := compile(n.Text)
		if mistake != nil && !t.placeholder {
			line, column := n.Locate(mistake.Offset)
			t.file.problems.add(Problem{
				File: t.file.name, Line: line, Column: column, Subject: t.subject.name, Message: key + ": " + mistake.Message,
			}, t.subject.inherits)
		}
		texts = append(texts, strconv.Quote(text))
	}
	if len(texts) == 1 {
		t.canonical[key] = texts[0]
	} else {
		t.setCanonical(key, bracket(texts), len(texts) > 0)
	}
}

// IsText reports whether key is set to a string.
func (t *Table) IsText(key string) bool { return t.Has(key) && t.get(key).Kind == unstable.String }

// IsTable reports whether key is set to a table.
func (t *Table) IsTable(key string) bool { return t.Has(key) && t.get(key).Kind == unstable.Table }
