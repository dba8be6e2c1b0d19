package tomledit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/backstep/backstep/game/client/internal/editor/tomledit"
)

// spellings are the ways in which editors save the same text.
func spellings() map[string]func(string) string {
	replace := func(from, to string) func(string) string {
		return func(text string) string { return strings.ReplaceAll(text, from, to) }
	}
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(replace("\n", "\r\n")(text))
			return encoded
		}
	}
	return map[string]func(string) string{
		"plain": replace("", ""), "CRLF": replace("\n", "\r\n"), "CR": replace("\n", "\r"), "code page": replace("é", "\xe9"),
		"BOM": func(text string) string { return "\ufeff" + text }, "Ctrl-Z": func(text string) string { return text + "\x1a" },
		"no-break spaces": replace("# ", "\u00a0#\u00a0"), "UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
	}
}

func TestSetChangesNothingButItsValue(t *testing.T) {
	for _, c := range []struct{ name, before, path, literal, after string }{
		{"a number", "# é\n[Jab] # x\nFrames  =  13 # y\n", "jab.frames", "9", "# é\n[Jab] # x\nFrames  =  9 # y\n"},
		{"an item", "a = [\n  { b = [1.0, 2] }, # c\n  { b = [3,4] },\n]\n", "a.1.b.1", "-5", "a = [\n  { b = [1.0, 2] }, # c\n  { b = [3,-5] },\n]\n"},
		{"its quotes", "on = '4-6'\n", "on", `"5-7"`, "on = '5-7'\n"},
		{"a list of tables", "[[a.b]]\nc = 1\n[[a.b]]\nc = 2\n", "a.b.0.d", "3", "[[a.b]]\nc = 1\nd = 3\n[[a.b]]\nc = 2\n"},
		{"between braces", "a = { b = [1] } # c\n", "a.d.e", "2", "a = { b = [1], d = { e = 2 } } # c\n"},
		{"between empty braces", "a = {}\n", "a.b", "2", "a = { b = 2 }\n"},
		{"under a header", "[a]\n  b = [\n1] # c\n\n# d\n[e]\n", "a.f", "2", "[a]\n  b = [\n1] # c\n  f = 2\n\n# d\n[e]\n"},
		{"under a bare header", "[a] # b\n[c]\n", "a.d", "2", "[a] # b\nd = 2\n[c]\n"},
		{"with no last line end", "[a]\nb = 1", "a.c", "2", "[a]\nb = 1\nc = 2"},
		{"among dotted keys", "a.b.c = 1\nd = 2\n[e]\n", "a.b.f", "3", "a.b.c = 1\nd = 2\na.b.f = 3\n[e]\n"},
		{"a new table", "a = 1\n", "b.c d.e", "2", "a = 1\n\n[b]\n\"c d\" = { e = 2 }\n"},
		{"a table that has no header", "[a.b]\nc = 1 # d\n", "a.e", "2", "[a.b]\nc = 1 # d\n\n[a]\ne = 2\n"},
		{"above the first header", "[a]\n", "b", "2", "b = 2\n[a]\n"},
	} {
		for spelling, spell := range spellings() {
			changed, err := tomledit.Parse([]byte(spell(c.before))).Set(strings.Split(c.path, "."), c.literal)
			require.NoError(t, err, "%s, %s", c.name, spelling)
			assert.Equal(t, spell(c.after), string(changed.Bytes()), "%s, %s", c.name, spelling)
		}
	}
}

func TestSetRefusesWhatItCannotKeep(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\nb = [": "line 2: not valid TOML", "a = 1\nA = 2": "line 2", "a = 1": "a is not the kind", "a = { b = [1] }": "a.b is not the kind",
		"\xff\xfe\x00\xd8a\x00": "UTF-16 is damaged",
	} {
		_, err := tomledit.Parse([]byte(text)).Set(tomledit.Path{"a", "b"}, "1")
		assert.ErrorContains(t, err, want, text)
	}
}

func TestMergeKeepsBothSidesOrFails(t *testing.T) {
	const base = "[a]\nx = [1, 2]\ny = 3\n"
	for _, c := range []struct{ ours, theirs, want string }{
		{"[a]\nx = [1, 5]\ny = 3\nz = { k = 1 }\n", "# new\n[a]\ny = 4\nx = [1,2]\n", "# new\n[a]\ny = 4\nx = [1,5]\nz = { k = 1 }\n"},
		{"[a]\nx = [1, 2]\ny = 4\n", "[a]\nx = [7]\ny = 4\n", "[a]\nx = [7]\ny = 4\n"},
		{"[a]\nx = [1, 2]\ny = 4\n", "[a]\nx = [1, 2]\ny = 5\n", ""},
		{"[a]\nx = [1, 5]\ny = 3\n", "[a]\nx = [0, 2, 2]\ny = 3\n", ""},
		{"[a]\nx = [1, 2]\n", "[a]\nx = [9, 2]\ny = 3\n", ""},
		{"[a]\nx = [1, 2]\ny = 4\n", "[b]\nx = [1, 2]\ny = 3\n", ""},
		{"[a]\nx = [1, 2]\ny = 4\n", "[a", ""},
	} {
		merged, ok := tomledit.Merge(tomledit.Parse([]byte(base)), tomledit.Parse([]byte(c.ours)), tomledit.Parse([]byte(c.theirs)))
		if assert.Equal(t, c.want != "", ok, c.theirs) && ok {
			assert.Equal(t, c.want, string(merged.Bytes()))
		}
	}
}

func FuzzSet(f *testing.F) {
	f.Add("[a] # x\r\nb = { c = [1, 'x'] }\n[[d.e]]\nf.g = 2", "a.b.h")
	f.Add("\ufeff[a.b]\nc = 1", "a.d.e")
	f.Fuzz(func(t *testing.T, text, dotted string) {
		path := strings.Split(strings.ToLower(dotted), ".")
		if changed, err := tomledit.Parse([]byte(text)).Set(path, "12345"); err == nil {
			assert.Equal(t, "12345", changed.Root.Find(path...).Text())
		}
	})
}
