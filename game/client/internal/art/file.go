package art

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"reflect"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/backstep/backstep/game/internal/tomltree"
	"github.com/backstep/backstep/netplay/textfile"
)

const (
	// artFormat is the newest format of an art.toml.
	artFormat    = 2
	maxFileBytes = 256 << 10
	maxNumber    = 10000
	maxMistakes  = 20
)

// file is an art file being read. It collects mistakes.
type file struct {
	name   string
	folder *folder
	// text is typed in lower case.
	text     []byte
	typed    string
	format   int
	root     *tomltree.Node
	mistakes []error
	// fields remembers fieldTypes, since a file has hundreds of tables of a few types.
	fields map[reflect.Type]map[string]reflect.Type
	// palette has the names that a mark may use for a colour.
	palette []string
	// These are the names that the file refers to.
	usedPoses, usedColours, usedMoves, usedEffects []string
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
func (d *folder) open(name string, limit int) (*file, error) {
	data, err := readBytes(d.files, name, limit)
	if err != nil {
		return nil, err
	}
	typed := textfile.Decode(data)
	return &file{name: name, folder: d, root: tomltree.NewTable(1), text: []byte(strings.ToLower(typed)), typed: typed}, nil
}

// decode reads a file into a T, if its format is no higher than newest.
func decode[T fighterFile | stageFile | themeFile | songFile](f *file, newest int) (value T, ok bool) {
	root := tomltree.Parse(string(f.text), f.failLine)
	if root == nil {
		return value, false
	}
	f.root = root
	if !f.readFormat(newest) {
		return value, false
	}
	f.checkNumbers("", root)
	f.fields = map[reflect.Type]map[string]reflect.Type{}
	f.checkKeys("", root, reflect.TypeFor[T]())
	if len(f.mistakes) > 0 {
		return value, false
	}
	if err := toml.Unmarshal(f.text, &value); err != nil {
		tomltree.ReportDecodeError(err, f.failLine)
	}
	return value, len(f.mistakes) == 0
}

// beside returns the path of a file that this one names, in its own folder or below, or "" after a mistake.
func (f *file) beside(key, name string) string {
	parts := strings.Split(path.Join(path.Dir(f.name), strings.ReplaceAll(strings.TrimSpace(name), `\`, "/")), "/")
	if strings.TrimSpace(name) == "" || strings.Contains(name, "..") {
		f.fail(key, "name a file in the folder of %s, or in a folder below", path.Base(f.name))
		return ""
	}
	found := f.folder.find(parts)
	if found == "" {
		f.fail(key, "there is no file %.100q; check its name", path.Join(parts...))
	}
	return found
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
