package datafile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/backstep/backstep/game/internal/tomltree"
)

// MaxProblems is the most problems that a Report keeps.
const MaxProblems = 500

// Problem is one mistake in a file.
type Problem struct {
	File string
	// Line is 0 when the mistake is with the file as a whole.
	Line int
	// Column counts characters from 1. It is 0 unless the mistake is inside a string.
	Column int
	// Subject is the top-level table that holds the mistake, if any.
	Subject string
	Message string
}

// Report collects the problems of several files.
type Report struct {
	problems []Problem
	// Warnings, unless nil, collects what is allowed but does nothing.
	Warnings *Report
}

// Add records a problem.
func (r *Report) Add(p Problem) { r.add(p, false) }

// add records a message once for each line. Of the tables that share a mistake, it names the original rather
// than one that inherits from it.
func (r *Report) add(p Problem, inherits bool) {
	if r.Full() {
		return
	}
	for i, old := range r.problems {
		if old.Line == p.Line && old.Column == p.Column && old.File == p.File && old.Message == p.Message {
			if !inherits {
				r.problems[i] = p
			}
			return
		}
	}
	r.problems = append(r.problems, p)
}

// Full reports whether further problems are being dropped.
func (r *Report) Full() bool { return len(r.problems) >= MaxProblems }

// Problems returns the problems by file and line.
func (r *Report) Problems() []Problem {
	slices.SortStableFunc(r.problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line))
	})
	return r.problems
}

type file struct {
	name     string
	problems *Report
	format   int
	// inherited counts the values that tables have copied from others.
	inherited int
}

// maxInherited keeps a small file from unfolding into a huge one.
const maxInherited = 50000

// countInherited counts the values in n as inherited, and reports whether that is within the limit.
func (f *file) countInherited(n *tomltree.Node) bool {
	f.inherited++
	if f.inherited > maxInherited {
		return false
	}
	for _, item := range n.Items {
		f.countInherited(item)
	}
	for _, field := range n.Fields { //detcheck:ignore the count passes the limit in every order or in none
		f.countInherited(field)
	}
	return f.inherited <= maxInherited
}

// subject is the top-level table that a value is read for.
type subject struct {
	name string
	// inherits is set if the table starts from another's values.
	inherits bool
}

func (f *file) reportf(line int, of subject, format string, args ...any) {
	if !f.problems.Full() {
		f.problems.add(Problem{File: f.name, Line: line, Subject: of.name, Message: fmt.Sprintf(format, args...)}, of.inherits)
	}
}

const maxQuoted = 40

// Quote makes a user's text short and harmless enough for a message.
func Quote(text string) string {
	if len(text) > maxQuoted {
		text = text[:maxQuoted] + "..."
	}
	return strconv.Quote(text)
}

// Suggest words the fix for an unknown word: the known one nearest to it, or else all of them.
func Suggest(word string, known []string) string {
	if near := nearest(word, known); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	const maxListed = 40
	if len(known) > maxListed {
		known = append(known[:maxListed:maxListed], "...")
	}
	return "use one of: " + strings.Join(known, ", ")
}

// nearest returns the known word that word is most likely a misspelling of, or "".
func nearest(word string, known []string) string {
	if len(word) > maxQuoted {
		return ""
	}
	best := ""
	limit := min(len(word)/4+2, len(word)) // a word of one letter is no nearer to any other
	for _, candidate := range known {
		if d := editDistance(word, candidate); d < limit {
			best = candidate
			limit = d
		}
	}
	return best
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b string) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range len(b) {
			row[j+1] = min(old[j+1], row[j], old[j]) + 1
			if a[i] == b[j] {
				row[j+1] = old[j]
			} else if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
