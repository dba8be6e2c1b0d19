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
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	formatVersion = 1
	maxFileBytes  = 256 << 10
	maxNumber     = 10000
	maxKeyBytes   = 200
	maxMistakes   = 20
)

// file is an art file being read. It knows the line of each key, and collects mistakes.
type file struct {
	name     string
	text     []byte
	lines    map[string]int
	mistakes []error
	// newlines is how many there are in the first counted bytes.
	newlines, counted int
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
	if data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(strings.ToLower(string(data)))
	return &file{name: name, text: []byte(text), lines: map[string]int{}}, nil
}

// decode reads a file into a T. The version comes first, since a newer file has unknown keys.
func decode[T fighterFile | stageFile](f *file) (value T, ok bool) {
	var head struct{ Format int }
	if err := toml.Unmarshal(f.text, &head); err != nil {
		f.failTOML(err)
		return value, false
	}
	f.index()
	if head.Format != formatVersion {
		f.fail("format", "this release reads format %d only; set format = %[1]d, or update Backstep", formatVersion)
	} else if err := toml.NewDecoder(bytes.NewReader(f.text)).DisallowUnknownFields().Decode(&value); err != nil {
		f.failTOML(err)
	}
	return value, len(f.mistakes) == 0
}

func (f *file) failTOML(err error) {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, key := range unknown.Errors {
			line, _ := key.Position()
			f.failLine(line, fmt.Sprintf("unknown key %.40q; check its spelling", key.Key()[len(key.Key())-1]))
		}
		return
	}
	line, message := 1, strings.TrimPrefix(err.Error(), "toml: ")
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = syntax.Position()
	}
	// The rest of such a message names Go types, which mean nothing to an artist.
	if strings.HasPrefix(message, "cannot ") {
		message = "this is the wrong kind of value for its key; check the quotes and brackets"
	}
	f.failLine(line, message)
}

// fail notes a mistake at a dotted key, or at the nearest key above it that the file has.
func (f *file) fail(key, format string, args ...any) {
	at := key
	for f.lines[at] == 0 && strings.Contains(at, ".") {
		at = at[:strings.LastIndexByte(at, '.')]
	}
	f.failLine(max(f.lines[at], 1), fmt.Sprintf("%.80s: ", key)+fmt.Sprintf(format, args...))
}

func (f *file) failLine(line int, message string) {
	if len(f.mistakes) < maxMistakes {
		f.mistakes = append(f.mistakes, fmt.Errorf("%s:%d: %s", f.name, line, message))
	}
}

func (f *file) err() error { return errors.Join(f.mistakes...) }

// nth is the key of a list's item. People count them from 1.
func nth(key string, index int) string { return key + "." + strconv.Itoa(index+1) }

// index finds the line of every key, and checks the size of every number on the way.
func (f *file) index() {
	var parser unstable.Parser
	table, counts := "", map[string]int{}
	// A header inside a list of tables belongs to the list's latest item.
	header := func(node *unstable.Node) string {
		key := f.indexKey("", node)
		if list, rest, nested := strings.Cut(key, "."); nested && counts[list] > 0 {
			inner := nth(list, counts[list]-1) + "." + rest
			key, f.lines[inner] = inner, f.lines[key]
		}
		return key
	}
	for parser.Reset(f.text); parser.NextExpression(); {
		switch node := parser.Expression(); node.Kind {
		case unstable.KeyValue:
			f.indexValue(f.indexKey(table, node), node.Value())
		case unstable.ArrayTable:
			list := header(node)
			table = nth(list, counts[list])
			f.lines[table] = f.lines[list]
			counts[list]++
		default:
			table = header(node)
		}
	}
}

func (f *file) indexKey(key string, node *unstable.Node) string {
	for parts := node.Key(); parts.Next(); {
		if len(key) > maxKeyBytes {
			break
		}
		parent := key
		key = strings.TrimPrefix(key+"."+string(parts.Node().Data), ".")
		f.lines[key] = f.lineAt(int(parts.Node().Raw.Offset))
		if f.lines[parent] == 0 {
			f.lines[parent] = f.lines[key]
		}
	}
	return key
}

// lineAt counts on from the last offset, since keys come in the order of the file.
func (f *file) lineAt(offset int) int {
	if offset > f.counted {
		f.newlines, f.counted = f.newlines+bytes.Count(f.text[f.counted:offset], []byte("\n")), offset
	}
	return f.newlines + 1
}

func (f *file) indexValue(key string, value *unstable.Node) {
	if len(key) > maxKeyBytes {
		f.fail(key, "this is named or nested in more than %d characters; shorten it", maxKeyBytes)
		return
	}
	switch children := value.Children(); value.Kind {
	case unstable.InlineTable:
		for children.Next() {
			f.indexValue(f.indexKey(key, children.Node()), children.Node().Value())
		}
	case unstable.Array:
		for i := 0; children.Next(); i++ {
			f.indexValue(nth(key, i), children.Node())
		}
	case unstable.Integer, unstable.Float:
		if _, ok := parseNumber(string(value.Data)); !ok {
			f.fail(key, "use a decimal number from -%d to %[1]d", maxNumber)
		}
	}
}

func parseNumber(text string) (float64, bool) {
	n, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	return n, err == nil && math.Abs(n) <= maxNumber
}
