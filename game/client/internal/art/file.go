package art

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/backstep/backstep/game/internal/tomltree"
	"github.com/backstep/backstep/netplay/textfile"
)

const (
	formatVersion = 1
	maxFileBytes  = 256 << 10
	maxNumber     = 10000
	maxMistakes   = 20
)

// file is an art file being read. It collects mistakes.
type file struct {
	name     string
	text     []byte
	root     *tomltree.Node
	mistakes []error
}

func readBytes(fsys fs.FS, name string, limit int) ([]byte, error) {
	if info, err := fs.Stat(fsys, name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: it is not a regular file", name)
	}
	in, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(in, int64(limit)+1))
	if err = errors.Join(err, in.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%s: the file is larger than %d KiB; shorten it", name, limit>>10)
	}
	return data, nil
}

// open returns a file's text as lower-case UTF-8 with plain line ends.
func open(fsys fs.FS, name string, limit int) (*file, error) {
	data, err := readBytes(fsys, name, limit)
	if err != nil {
		return nil, err
	}
	return &file{name: name, root: tomltree.NewTable(1), text: []byte(strings.ToLower(textfile.Decode(data)))}, nil
}

// decode reads a file into a T. The version comes first, since a newer file has unknown keys.
func decode[T fighterFile | stageFile](f *file) (value T, ok bool) {
	var head struct{ Format int }
	if err := toml.Unmarshal(f.text, &head); err != nil {
		tomltree.ReportDecodeError(err, f.failLine)
		return value, false
	}
	f.root = tomltree.Parse(string(f.text), f.failLine)
	if f.root == nil {
		return value, false
	}
	f.checkNumbers("", f.root)
	if head.Format != formatVersion {
		f.fail("format", "this release reads format %d only; set format = %[1]d, or update Backstep", formatVersion)
	} else if err := toml.NewDecoder(bytes.NewReader(f.text)).DisallowUnknownFields().Decode(&value); err != nil {
		tomltree.ReportDecodeError(err, f.failLine)
	}
	return value, len(f.mistakes) == 0
}

// fail notes a mistake at a dotted key, or at the nearest key above it that the file has.
func (f *file) fail(key, format string, args ...any) {
	at, _ := f.root.Find(key)
	f.failLine(at.Line, fmt.Sprintf("%.80s: ", key)+fmt.Sprintf(format, args...))
}

// has reports whether a dotted key is set.
func (f *file) has(key string) bool {
	_, exact := f.root.Find(key)
	return exact
}

func (f *file) failLine(line int, message string) {
	if len(f.mistakes) < maxMistakes {
		f.mistakes = append(f.mistakes, fmt.Errorf("%s:%d: %s", f.name, line, message))
	}
}

func (f *file) err() error { return errors.Join(f.mistakes...) }

// nth is the key of a list's item. People count them from 1.
func nth(key string, index int) string { return key + "." + strconv.Itoa(index+1) }

// checkNumbers checks the size of every number at or under a key.
func (f *file) checkNumbers(key string, value *tomltree.Node) {
	for name, field := range sorted(value.Fields) {
		f.checkNumbers(strings.TrimPrefix(fmt.Sprintf("%.80s.%.80s", key, name), "."), field)
	}
	for i, item := range value.Items {
		f.checkNumbers(nth(key, i), item)
	}
	if value.Kind == unstable.Integer || value.Kind == unstable.Float {
		if _, ok := parseNumber(value.Text); !ok {
			f.failLine(value.Line, fmt.Sprintf("%.80s: use a decimal number from -%d to %[2]d", key, maxNumber))
		}
	}
}

func parseNumber(text string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	return n, err == nil && math.Abs(n) <= maxNumber
}
