package roster_test

import (
	"encoding/binary"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/roster"
)

func toUTF16(text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}

func TestHowAFileIsSavedDoesNotChangeTheHash(t *testing.T) {
	want := golden(t).load(t).Hash()
	for name, change := range map[string]func(string) string{
		"CRLF":        func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"pasted":      func(s string) string { return strings.ReplaceAll(s, " =", "\u00a0=") },
		"BOM":         func(s string) string { return "\ufeff" + s },
		"UTF-16":      toUTF16,
		"upper case":  func(s string) string { return strings.ReplaceAll(strings.ToUpper(s), "TRUE", "true") },
		"blank lines": func(s string) string { return strings.ReplaceAll(s, "\n", " \t\n\n") },
		"comments":    func(s string) string { return strings.ReplaceAll(s, "\n", " # caf\xe9\n") },
	} {
		files := golden(t)
		for path := range files {
			files.write(path, change(files.read(path)))
		}
		assert.Equal(t, want, files.load(t).Hash(), name)
	}
}

func TestHowAValueIsSpelledDoesNotChangeTheHash(t *testing.T) {
	want := golden(t).load(t).Hash()
	for _, edit := range [][2]string{
		{"input = \"5L\"\nframes = 13", "frames = 13\ninput = ['5l']"},
		{"frames = 13", "frames = 0xD\ncost = 0\nkind = 'normal'\nfollow_up = false"},
		{`["strong", "special", "super"]`, `["super", "strong", "special"]`},
		{"on = 3,", `on = "3 - 3",`},
		{"[0.5, 6]", "[5e-1, 6.0]"},
		{`cancel = { into = ["special", "super"] }`, "[[strong.cancel]]\ninto = ['special', 'super']"},
	} {
		assert.Equal(t, want, golden(t).replace(t, kitMoves, edit[0], edit[1]).load(t).Hash(), edit[1])
	}
}

func TestTheOrderOfMovesDoesNotChangeTheHash(t *testing.T) {
	files := golden(t)
	want := files.load(t).Hash()
	blocks := strings.Split(files.read(kitMoves), "\n\n")
	slices.Reverse(blocks[1:])
	assert.Equal(t, want, files.write(kitMoves, strings.Join(blocks, "\n")).load(t).Hash())
}

func TestArtAndStrayFilesDoNotChangeTheHash(t *testing.T) {
	files := golden(t)
	want := files.load(t).Hash()
	for _, name := range []string{
		"fighters/kit/art.toml", "fighters/kit/art/sheet.png", "stages/floor/art.toml", ".DS_Store", "fighters/.DS_Store",
		"fighters/Thumbs.db", "fighters/kit/._moves.toml", "fighters/kit/moves.toml~", "fighters/__MACOSX/x", "stages/.git/HEAD",
	} {
		files.write(name, "\x00 not TOML")
	}
	assert.Equal(t, want, files.load(t).Hash())
}

func TestTheCaseOfFileNamesDoesNotMatter(t *testing.T) {
	files, shouted := golden(t), folder{}
	for name := range files {
		shouted.write(strings.ToUpper(name), files.read(name))
	}
	assert.Equal(t, files.load(t).Hash(), shouted.load(t).Hash())
}

func TestEveryNumberChangesTheHashOfItsPartAlone(t *testing.T) {
	files := golden(t)
	before := files.load(t)
	for name, part := range map[string]int{"system.toml": 0, "stages/floor/stage.toml": 1, kitBody: 2, kitMoves: 2} {
		text, changed := regexp.MustCompile(`#.*`).ReplaceAllString(files.read(name), ""), 0
		places := regexp.MustCompile(`\d+`).FindAllStringIndex(text, -1)
		for _, index := range places {
			n, err := strconv.Atoi(text[index[0]:index[1]])
			require.NoError(t, err)
			after, err := roster.Load(fstest.MapFS(files.write(name, text[:index[0]]+strconv.Itoa(n+1)+text[index[1]:])))
			if err != nil {
				continue
			}
			changed++
			require.NotEqual(t, before.Hash(), after.Hash(), "%s: ...%s", name, text[max(index[0]-40, 0):index[1]])
			for i, old := range before.Parts() {
				require.Equal(t, i == part, old != after.Parts()[i], "%s, %s", name, old.Name)
			}
		}
		files.write(name, text)
		assert.Greater(t, changed, len(places)/2, name)
	}
}

func TestWordsChangeTheHash(t *testing.T) {
	before := golden(t).load(t).Hash()
	for _, edit := range [][2]string{
		{`guard = "low"`, `guard = "high"`}, {"tech = true", "tech = false"}, {`"2H"`, `"3H"`},
		{`next = "stomp"`, `on_land = "stomp"`}, {`against = "strike"`, `against = "air"`}, {`when = "whiff"`, `when = "hit"`},
	} {
		assert.NotEqual(t, before, golden(t).replace(t, kitMoves, edit[0], edit[1]).load(t).Hash(), edit[1])
	}
}

func TestAnExtraFighterLeavesAMatchsPartsAlone(t *testing.T) {
	files := golden(t)
	hash, parts := files.load(t).Hash(), files.match(t).Parts()
	files.write("fighters/abe/fighter.toml", files.read(kitBody)).write("fighters/abe/moves.toml", files.read(kitMoves))
	assert.Equal(t, parts, files.match(t).Parts())
	assert.NotEqual(t, hash, files.load(t).Hash())
}
