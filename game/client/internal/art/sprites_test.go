package art

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/paint"
)

func blank(tb testing.TB, width, height int) *fstest.MapFile {
	tb.Helper()
	var file bytes.Buffer
	require.NoError(tb, png.Encode(&file, image.NewGray(image.Rect(0, 0, width, height))))
	return &fstest.MapFile{Data: file.Bytes()}
}

func goldenSheet(tb testing.TB) string {
	tb.Helper()
	text, err := os.ReadFile("testdata/sprites-v1.json")
	require.NoError(tb, err)
	return string(text)
}

func sheetFolder(tb testing.TB, text string) fstest.MapFS {
	tb.Helper()
	return fstest.MapFS{"fighters/x/sprites.json": {Data: []byte(text)}, "fighters/x/kite.png": blank(tb, 48, 30)}
}

func loadSheet(t *testing.T, text string) *Sprites {
	t.Helper()
	library, err := Load(sheetFolder(t, text))
	require.NoError(t, err)
	require.Nil(t, library.Fighter("nobody").Sprites)
	return library.Fighter("x").Sprites
}

func TestASheetsTagsTrimsAndPivotsAreRead(t *testing.T) {
	one := &Sprite{image.Rect(0, 0, 10, 30), paint.V(-5, -30), 100}
	two := &Sprite{image.Rect(10, 0, 22, 28), paint.V(-6, -28), 300}
	three := &Sprite{image.Rect(22, 0, 48, 30), paint.V(-5, -30), 50}
	sprites := loadSheet(t, goldenSheet(t))
	assert.Equal(t, map[string]Clip{
		"stand": {one, two}, "walk": {one, two, three, two}, "walk_back": {three, two, one, two}, "jab.active": {three, two},
	}, sprites.Clips)
	assert.InDelta(t, 32, sprites.Height, 0)
	assert.False(t, sprites.Pictures[0].Smooth)
	stand := sprites.Clips["stand"]
	assert.Equal(t, Clip{one, one, two, two}, Clip{stand.At(-1), stand.At(0.24), stand.At(0.25), stand.At(2)})
}

func TestTheArrayFormAndOtherSavingsReadAsTheHashDoes(t *testing.T) {
	hash := goldenSheet(t)
	array := regexp.MustCompile(`("kite \d+.aseprite"): \{`).ReplaceAllString(hash, `{ "filename": $1,`)
	array = strings.NewReplacer(`"frames": {`, `"frames": [`, "\n },\n \"meta\"", "\n ],\n \"meta\"").Replace(array)
	for _, text := range []string{array, "\ufeff" + strings.ReplaceAll(hash, "\n", "\r\n")} {
		assert.Equal(t, loadSheet(t, hash), loadSheet(t, text))
	}
}

func TestWithNoBodySliceAnyPivotOrTheDrawingPlacesTheFeet(t *testing.T) {
	renamed := loadSheet(t, strings.Replace(goldenSheet(t), `"body"`, `"Slice 1"`, 1))
	assert.Equal(t, paint.V(-5, -30), renamed.Clips["stand"][0].Corner)
	assert.InDelta(t, 30, renamed.Height, 0)
	none := loadSheet(t, strings.Replace(goldenSheet(t), `"slices"`, `"others"`, 1))
	assert.Equal(t, paint.V(-9, -30), none.Clips["stand"][0].Corner)
}

func TestMistakesInASheetNameTheirFileAndFix(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{`"scale": "1",`, `"scale": "1"`, "sprites.json:34: this is not JSON"},
		{`"from": 1`, `"from": "1"`, `sprites.json:38: "meta.frameTags.from" cannot be this string`},
		{`"duration": 300`, `"duration": 1e99`, `sprites.json: frame 2: "duration" cannot be this number`},
		{`"frames": {`, `"frames": 3, "x": {`, `"frames" is neither a hash nor an array`},
		{`"frames": {`, `"x": {`, "there are no frames"},
		{`"frames": {`, `"frames": {` + strings.Repeat(`"": {},`, 4096), "more than 4096 frames"},
		{`"rotated": false`, `"rotated": true`, "frame 1 is rotated"},
		{`"x": 22`, `"x": 2147483647`, "frame 3 lies outside the image, which is 48 by 30"},
		{`"x": 15`, `"x": 99999`, "frame 1 is more than 8192 pixels from its pivot"},
		{`Kite.png`, `..`, `its image ".." is not in this folder`},
		{`"w": 48, "h": 30`, `"w": 64, "h": 30`, "kite.png: it is 48 by 30, but the JSON is for one of 64 by 30"},
		{`"Stand"`, `"idle"`, `no tag is called "stand"`},
		{`"walk_back"`, `"WALK"`, `two tags are called "walk"`},
		{`"to": 2`, `"to": 3`, `tag "walk" runs from frame 1 to 4, but there are 3`},
		{`"reverse"`, `"sideways"`, `has the direction "sideways"`},
		{`"w": 12, "h": 32`, `"w": 12, "h": 0`, "the standing fighter has no height"},
	} {
		require.Contains(t, goldenSheet(t), c.from)
		_, err := Load(sheetFolder(t, strings.Replace(goldenSheet(t), c.from, c.to, 1)))
		require.ErrorContains(t, err, c.want)
	}
	for _, c := range []struct {
		name string
		file *fstest.MapFile
		want string
	}{
		{"kite.png", blank(t, 4097, 1), "it is 4097 by 1, and the most is 4096"},
		{"kite.png", &fstest.MapFile{Data: blank(t, 48, 30).Data[:50]}, "it is not a whole PNG"},
		{"Alternate.png", blank(t, 48, 31), "it is not 48 by 30 as kite.png is"},
	} {
		files := sheetFolder(t, goldenSheet(t))
		files["fighters/x/"+c.name] = c.file
		_, err := Load(files)
		assert.ErrorContains(t, err, "fighters/x/"+c.name+": "+c.want)
	}
}

func TestReloadingDecodesOnlyTheImagesThatChanged(t *testing.T) {
	files := sheetFolder(t, goldenSheet(t))
	first, err := Load(files)
	require.NoError(t, err)
	second, err := first.Reload(files)
	require.NoError(t, err)
	assert.Same(t, first.Fighter("x").Sprites.Pictures[0].RGBA, second.Fighter("x").Sprites.Pictures[0].RGBA)
}

func FuzzSheet(f *testing.F) {
	f.Add(goldenSheet(f))
	f.Fuzz(func(t *testing.T, text string) {
		library, err := Load(sheetFolder(t, text))
		if err != nil {
			require.ErrorContains(t, err, "fighters/x/")
			return
		}
		sprites := library.Fighter("x").Sprites
		require.NotEmpty(t, sprites.Clips[StandTag])
		for _, clip := range sprites.Clips {
			require.True(t, clip.At(0.5).Part.In(sprites.Pictures[0].Rect))
		}
	})
}

// bars is a sheet of two frames of 16 pixels, with a bar from row 4 to row 9 in each. Frames and tags are JSON.
func bars(t *testing.T, frames, meta string) (*Library, error) {
	t.Helper()
	picture := image.NewRGBA(image.Rect(0, 0, 32, 16))
	for y := 4; y < 10; y++ {
		picture.Set(8, y, color.White)
		picture.Set(24, y, color.White)
	}
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, picture))
	return Load(fstest.MapFS{
		"fighters/x/sprites.json": {Data: []byte(`{"frames": ` + frames + `, "meta": {` + meta + `}}`)}, "fighters/x/sprites.png": {Data: file.Bytes()},
	})
}

const standTag = `"frameTags": [{"name": "stand", "from": 0, "to": 0}]`

func twoFrames(first, second string) string {
	return fmt.Sprintf(`{%q: {"frame": {"x": 0, "y": 0, "w": 16, "h": 16}}, %q: {"frame": {"x": 16, "y": 0, "w": 16, "h": 16}}}`, first, second)
}

func TestClearMarginsLeaveAFighterOnTheFloorAtFullHeight(t *testing.T) {
	library, err := bars(t, twoFrames("x 0.aseprite", "x 1.aseprite"), standTag)
	require.NoError(t, err)
	sprites := library.Fighter("x").Sprites
	assert.InDelta(t, 6, sprites.Height, 0)
	assert.Equal(t, paint.V(-8, -10), sprites.Clips[StandTag][0].Corner)
}

func TestInnerPaddingMovesNothing(t *testing.T) {
	const frames = `[{"frame": {"x": 0, "y": 0, "w": 16, "h": 16}, "spriteSourceSize": {"x": 0, "y": 0, "w": 12, "h": 12}, "sourceSize": {"w": 12, "h": 12}}]`
	library, err := bars(t, frames, standTag+`, "slices": [{"name": "body", "keys": [{"bounds": {"x": 0, "y": 0, "w": 12, "h": 8}}]}]`)
	require.NoError(t, err)
	assert.Equal(t, paint.V(-8, -10), library.Fighter("x").Sprites.Clips[StandTag][0].Corner)
}

func TestAnExportWhoseTagsWouldShowOtherFramesIsNamed(t *testing.T) {
	const bothTagged = `"frameTags": [{"name": "stand", "from": 0, "to": 1}]`
	for _, c := range []struct{ first, second, meta, want string }{
		{"kick 0.aseprite", "idle 0.aseprite", standTag, `both "kick" and "idle"`},
		{"x (Body) 0.ase", "x (Hair) 0.ase", standTag, "Split Layers off"},
		{"x 0.aseprite", "x 2.aseprite", bothTagged, "Ignore Empty off"},
		{"a.png", "b.png", `"app": "https://www.codeandweb.com/texturepacker"`, "TexturePacker's files are not supported"},
		{"x #stand 0.aseprite", "x #walk 0.aseprite", standTag, ""},
		{"stand 0", "walk 0", standTag, ""},
	} {
		if _, err := bars(t, twoFrames(c.first, c.second), c.meta); c.want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.want)
		}
	}
}
