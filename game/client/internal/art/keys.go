package art

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/internal/tomltree"
)

// checkKeys reports each key at or under a value that a type has no field for. The decoder can do that too, but it
// names no likely key, and takes time that grows with the square of their number.
func (f *file) checkKeys(key string, value *tomltree.Node, kind reflect.Type) {
	if len(f.mistakes) == maxMistakes {
		return
	}
	under := func(name string) string { return strings.TrimPrefix(fmt.Sprintf("%.80s.%.80s", key, name), ".") }
	switch kind.Kind() {
	case reflect.Pointer:
		f.checkKeys(key, value, kind.Elem())
	case reflect.Slice:
		for i, item := range value.Items {
			f.checkKeys(nth(key, i), item, kind.Elem())
		}
	case reflect.Map:
		if len(value.Fields) > maxNamed {
			f.fail(key, "there are more than %d entries; remove some", maxNamed)
			return
		}
		for name, field := range sorted(value.Fields) {
			f.checkKeys(under(name), field, kind.Elem())
		}
	case reflect.Struct:
		if f.fields[kind] == nil {
			f.fields[kind] = fieldTypes(kind)
		}
		fields := f.fields[kind]
		for name, field := range sorted(value.Fields) {
			if fields[name] != nil {
				f.checkKeys(under(name), field, fields[name])
			} else if len(f.mistakes) < maxMistakes {
				f.failLine(field.Line, fmt.Sprintf("unknown key %.80q; %s", under(name), datafile.Suggest(name, slices.Sorted(maps.Keys(fields)))))
			}
		}
		return
	}
	if len(value.Fields) > 0 && kind.Kind() != reflect.Map && kind.Kind() != reflect.Pointer {
		f.fail(key, "this is the wrong kind of value for its key; check the quotes and brackets")
	}
}

// fieldTypes returns a struct's fields by their keys.
func fieldTypes(kind reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(kind) {
		if !field.Anonymous {
			fields[cmp.Or(field.Tag.Get("toml"), strings.ToLower(field.Name))] = field.Type
		}
	}
	return fields
}

// readFormat reads the version, which comes first, since a newer file has unknown keys.
func (f *file) readFormat(newest int) bool {
	value, set := f.root.Find("format")
	f.format, _ = strconv.Atoi(value.Text)
	switch {
	case !set:
		f.fail("format", "it is missing; begin the file with format = %d", newest)
	case value.Kind != unstable.Integer || f.format < 1:
		f.fail("format", "it is a number without quotes, as in format = %d", newest)
	case f.format > newest:
		f.fail("format", "this release reads up to format %d; update Backstep, or set format = %[1]d", newest)
	}
	return len(f.mistakes) == 0
}

// needsFormat2 reports the keys that the first release does not know, unless the file's format tells it so.
func (f *file) needsFormat2(keys ...string) {
	for _, key := range keys {
		if f.format < 2 && f.has(key) {
			f.fail(key, "it needs format = 2 at the top of this file")
		}
	}
}

// needsFormat2Except is needsFormat2 for every key of a table but those that the first release knows.
func (f *file) needsFormat2Except(table string, known ...string) {
	if node, set := f.root.Find(table); set {
		for name := range sorted(node.Fields) {
			if !slices.Contains(known, name) {
				f.needsFormat2(table + "." + name)
			}
		}
	}
}
