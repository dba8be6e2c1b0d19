package art

import (
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/backstep/backstep/assets"
)

const (
	fighterPath = "fighters/x/art.toml"
	stagePath   = "stages/x/art.toml"
)

func loadOne(name, text string) (*Library, error) {
	return Load(fstest.MapFS{name: {Data: []byte(text)}})
}

func builtin(tb testing.TB, name string) string {
	tb.Helper()
	data, err := fs.ReadFile(assets.FS(), name)
	require.NoError(tb, err)
	return string(data)
}

func TestMistakesNameTheirFileLineAndFix(t *testing.T) {
	const fighter, stage = "format = 1\n", "format = 1\nrim = '#ffffff'\nhorizon = 100\n[[layer]]\n[[layer]]\n"
	for _, c := range []struct{ name, text, want string }{
		{fighterPath, "", ":1: format: it is missing"},
		{fighterPath, "\nformat = 3\nnew = 1", ":2: format: this release reads up to format 2"},
		{fighterPath, fighter + "[build\n", ":2: "},
		{fighterPath, fighter + "[build]\ngrith = 1", `:3: unknown key "build.grith"; did you mean "girth"?`},
		{fighterPath, fighter + "[build]\ngirth = 'wide'", ":3: this is the wrong kind of value"},
		{fighterPath, fighter + "[build]\ngirth = 0", ":3: build.girth: 0 is out of range"},
		{fighterPath, fighter + "[pose]\na = { lean = nan }", ":3: pose.a.lean: use a decimal number"},
		{fighterPath, fighter + "[palette]\nskin = 'pink'", `:3: palette.skin: "pink" is not a colour`},
		{fighterPath, fighter + "[alternate]\nskim = '#000000'", `:3: alternate.skim: "skim" does not exist`},
		{fighterPath, fighter + "[piece]\ntail = []", `:3: piece.tail: "tail" does not exist; did you mean "hair"?`},
		{fighterPath, fighter + "[piece]\nhead = [\n{ colour = 'ink', stroke = '0,0 1,1' },\n{ colour = 'ink', shape = '0,0 1,1 2' }]", `:5: piece.head.2.shape: "2" is not a point`},
		{fighterPath, fighter + "[piece]\nhead = [{ colour = 'ink' }]", ":3: piece.head.1: set exactly one of"},
		{fighterPath, fighter + "[pose]\na = { like = 'b' }\nb = { like = 'a' }", ":4: pose.b.like"},
		{fighterPath, fighter + "[pose.a]\nhands = [[1, 2]]", ":3: pose.a.hands: write two entries"},
		{fighterPath, fighter + "[move]\njab = { poses = ['stand', 'jub'] }", `:3: move.jab.poses: "jub" does not exist`},
		{fighterPath, strings.Repeat("#", maxFileBytes+1), ": the file is larger than 256 KiB"},
		{stagePath, stage + "draw = [{ box = [1, 2], colour = '#000000' }]", ":6: layer.2.draw.1.box: write 4 numbers"},
		{stagePath, stage + "[[layer.draw]]\ncolour = '#000000'\nline = '1,1'", ":8: layer.2.draw.1.line: there are 1 points"},
		{stagePath, stage + "draw = [{ box = [0, 0, 1, 1], colour = '#000000', across = [200, 1], up = [200, 1] }]", ":6: layer.2.draw.1: with every copy counted"},
		{"art/fighter.toml", fighter + "shot = 'ice'", `:2: shot: "ice" does not exist`},
		{fighterPath, fighter + "a = " + strings.Repeat("[", 500) + strings.Repeat("]", 500), ":2: values are nested more than 16 deep"},
	} {
		_, err := loadOne(c.name, c.text)
		assert.ErrorContains(t, err, c.name+c.want)
	}
}

func TestFilesReadTheSameHoweverTheyWereSaved(t *testing.T) {
	text := builtin(t, "fighters/wren/art.toml")
	want, err := loadOne(fighterPath, text)
	require.NoError(t, err)
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	require.NoError(t, err)
	for _, saved := range []string{
		"\ufeff" + text, wide, strings.ToUpper(text), "# caf\xe9\n" + text,
		strings.ReplaceAll(text, "\n", "\r\n\r\n"), strings.ReplaceAll(text, "\n", "\r"), strings.ReplaceAll(text, " =", "\u00a0="),
	} {
		got, err := loadOne("Fighters/X/ART.toml", saved)
		require.NoError(t, err)
		if saved == strings.ToUpper(text) { // which changes the descriptions' own letters
			assert.True(t, maps.EqualFunc(want.Fighter("x").Descriptions, got.Fighter("x").Descriptions, strings.EqualFold))
			got.Fighter("x").Descriptions = want.Fighter("x").Descriptions
		}
		assert.Equal(t, want.Fighter("x"), got.Fighter("x"))
	}
}

func TestWhatAFileLeavesOutIsShared(t *testing.T) {
	library, err := loadOne(fighterPath, "format = 1\npalette.top = '#ff0000'\npose.crouch.lean = 1")
	require.NoError(t, err)
	own, shared := library.Fighter("x"), library.Fighter("nobody")
	assert.Equal(t, shared.Pieces, own.Pieces)
	assert.Equal(t, shared.Poses["crouch"].Hip, own.Poses["crouch"].Hip)
	assert.NotEqual(t, shared.Poses["crouch"].Lean, own.Poses["crouch"].Lean)
	assert.NotEqual(t, own.Palettes[0]["top"], own.Palettes[1]["top"], "a mirror match needs two colours")
}

func FuzzLoad(f *testing.F) {
	f.Add(builtin(f, "fighters/ash/art.toml"))
	f.Add(builtin(f, "art/stage.toml"))
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{fighterPath, stagePath} {
			if library, err := loadOne(name, text); err != nil {
				require.ErrorContains(t, err, name)
			} else {
				require.NotNil(t, library.Fighter("x"))
				require.NotNil(t, library.Stage("x"))
			}
		}
	})
}
