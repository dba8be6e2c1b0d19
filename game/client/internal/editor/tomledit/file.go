// Package tomledit changes values in a TOML file and leaves every other byte as it is: comments, layout, letter
// case, line endings and encoding. It reads all that textfile does.
package tomledit

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/backstep/backstep/game/internal/tomltree"
)

// File is one version of a file. It never changes.
type File struct {
	// Root is the top table. It is nil if Err says why the file cannot be edited.
	Root *Node
	Err  error

	data     []byte
	encoding encoding.Encoding
	// text is data with UTF-16 decoded, and plain is the same length with nothing that TOML forbids.
	text, plain []byte
}

// Parse reads a file.
func Parse(data []byte) *File {
	f := &File{data: data, encoding: encoding.Nop}
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		f.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		f.encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	f.text, _ = f.encoding.NewDecoder().Bytes(data) // it replaces bad input, which the next line finds
	if again, err := f.encoding.NewEncoder().Bytes(f.text); err != nil || !bytes.Equal(again, data) {
		f.Err = errors.New("its UTF-16 is damaged; save it as UTF-8")
		return f
	}
	f.plain = plain(f.text)
	tomltree.Parse(string(f.plain), func(line int, message string) {
		if f.Err == nil {
			f.Err = fmt.Errorf("line %d: %s", line, message)
		}
	})
	if f.Err == nil {
		f.Root = parse(f.plain)
	}
	return f
}

// plain is textfile.Decode with every offset kept.
func plain(text []byte) []byte {
	out := []byte(strings.NewReplacer("\r\n", "\r\n", "\r", "\n", "\u00a0", "  ", "\ufeff", "   ", "\x1a", " ").Replace(string(text)))
	for i := 0; i < len(out); {
		char, size := utf8.DecodeRune(out[i:])
		if char == utf8.RuneError && size == 1 {
			out[i] = '?'
		}
		i += size
	}
	return out
}

// Bytes returns the file's content.
func (f *File) Bytes() []byte { return f.data }

// Equal reports whether two versions have the same bytes.
func (f *File) Equal(other *File) bool { return bytes.Equal(f.data, other.data) }

// Set returns the file with a scalar replaced by a literal, or with a missing key added.
func (f *File) Set(path Path, literal string) (*File, error) {
	if f.Err != nil {
		return nil, f.Err
	}
	known := len(path)
	for f.Root.Find(path[:known]...) == nil {
		known--
	}
	switch n := f.Root.Find(path[:known]...); {
	case known == len(path) && !n.IsTable() && !n.IsList():
		if strings.HasPrefix(n.literal, "'") {
			literal = strings.ReplaceAll(literal, `"`, "'")
		}
		return f.splice(n.offset, len(n.literal), literal)
	case known < len(path) && n.IsTable():
		return f.add(n, path, known, literal)
	}
	return nil, fmt.Errorf("%s is not the kind of value that was expected", dotted(path[:known]))
}

var (
	lineEnd     = regexp.MustCompile(`\r\n|\r|\n`)
	restOfLine  = regexp.MustCompile(`^[^\r\n\x1a]*`)
	indentation = regexp.MustCompile(`^[ \t]*`)
)

// add writes a new key in the table at path[:known].
func (f *File) add(table *Node, path Path, known int, literal string) (*File, error) {
	newline := "\n"
	if found := lineEnd.Find(f.text); found != nil {
		newline = string(found)
	}
	in, header := table.section, known
	if known == 0 && len(path) > 1 { // a new table at the top gets a header, as people write it
		in, header, known = nil, 1, 1
	}
	for _, key := range slices.Backward(path[known+1:]) {
		literal = "{ " + dotted(Path{key}) + " = " + literal + " }"
	}
	if in == nil {
		end := len(bytes.TrimRight(f.text, " \t\r\n\x1a"))
		end += len(restOfLine.Find(f.text[end:]))
		return f.splice(end, 0, newline+newline+"["+dotted(path[:header])+"]"+newline+dotted(path[known:known+1])+" = "+literal)
	}
	pair := dotted(table.prefix.Key(path[known])) + " = " + literal
	switch {
	case in.inline && in.empty:
		return f.splice(in.end, 0, " "+pair+" ")
	case in.inline:
		return f.splice(in.end, 0, ", "+pair)
	case in.empty: // the top of a file that begins with a header
		return f.splice(len(f.text)-len(bytes.TrimPrefix(f.text, []byte("\ufeff"))), 0, pair+newline)
	}
	indent := indentation.Find(f.text[bytes.LastIndexByte(f.plain[:in.last], '\n')+1:])
	return f.splice(in.end+len(restOfLine.Find(f.text[in.end:])), 0, newline+string(indent)+pair)
}

func (f *File) splice(offset, length int, with string) (*File, error) {
	data, err := f.encoding.NewEncoder().Bytes(slices.Concat(f.text[:offset], []byte(with), f.text[offset+length:]))
	if err != nil {
		return nil, err
	}
	changed := Parse(data)
	return changed, changed.Err
}

// Merge returns theirs with the changes that Set has made from base to ours. It fails if theirs has changed
// one of the same values, or a list that holds one.
func Merge(base, ours, theirs *File) (merged *File, ok bool) {
	if ours.Equal(base) || ours.Equal(theirs) {
		return theirs, true
	}
	m := merger{theirs}
	ok = base.Err == nil && ours.Err == nil && theirs.Err == nil && m.merge(nil, base.Root, ours.Root, theirs.Root)
	return m.file, ok
}

type merger struct{ file *File }

func (m *merger) merge(path Path, base, ours, theirs *Node) bool {
	switch {
	case ours.Inline() == base.Inline() || ours.Inline() == theirs.Inline():
		return true
	case ours.IsTable() && (theirs.IsTable() || base == nil && theirs == nil):
		return !slices.ContainsFunc(slices.Concat(ours.keys, missing(base.Keys(), ours)), func(key string) bool {
			return !m.merge(path.Key(key), base.Find(key), ours.Find(key), theirs.Find(key))
		})
	case ours == nil || theirs.Inline() != base.Inline(): // a list whose items have moved cannot be followed by index
		return false
	case ours.IsList() && len(ours.items) == len(base.Items()):
		for i, item := range ours.items {
			if !m.merge(path.Item(i), base.Find(Path{}.Item(i)...), item, theirs.Find(Path{}.Item(i)...)) {
				return false
			}
		}
		return true
	}
	changed, err := m.file.Set(path, ours.Inline())
	if err == nil {
		m.file = changed
	}
	return err == nil
}

// missing returns the keys that a table lacks.
func missing(keys []string, table *Node) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return table.Find(key) != nil })
}
