package datafile

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"
)

const maxOptionalBytes = 256 << 10

// OpenOptional returns the top table of a file that content need not have. Its path is given in parts, which may be in
// any letter case. It returns nil if there is no such file, or after reporting why it is unusable.
func OpenOptional(report *Report, fsys fs.FS, newestFormat int, parts ...string) *Table {
	name := "."
	for _, part := range parts {
		name = Find(fsys, name, part)
	}
	data, err := ReadFile(fsys, name, maxOptionalBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		report.Add(Problem{File: name, Message: fmt.Sprintf("cannot read the file: %v", err)})
	case len(data) > maxOptionalBytes:
		report.Add(Problem{File: name, Message: fmt.Sprintf("the file is larger than %d KiB; shorten it", maxOptionalBytes>>10)})
	default:
		if t := Parse(report, name, data); t != nil && t.ReadFormat(newestFormat) != 0 {
			return t
		}
	}
	return nil
}

// Prose returns text that players read, in its own letter case and on one line. It is not in the canonical text.
func (t *Table) Prose(key string, maxCharacters int) string {
	n := t.get(key)
	if n == nil {
		return ""
	}
	text := strings.Join(strings.Fields(n.Written), " ")
	switch count := utf8.RuneCountInString(text); {
	case n.Kind != unstable.String:
		t.failAt(n, "%s must be text in quotes", key)
	case count > maxCharacters:
		t.failAt(n, "%s has %d characters; shorten it to %d", key, count, maxCharacters)
	case strings.ContainsFunc(text, unicode.IsControl):
		t.failAt(n, "%s has a control character; remove it", key)
	default:
		return text
	}
	return ""
}
