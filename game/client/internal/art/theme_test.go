package art

import (
	"fmt"
	"image"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/audiofile"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/roster"
)

// copyOf returns a folder's files, with some of them changed.
func copyOf(tb testing.TB, folder fs.FS, changes ...string) fstest.MapFS {
	tb.Helper()
	files := fstest.MapFS{}
	require.NoError(tb, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = new(fstest.MapFile)
			files[name].Data, err = fs.ReadFile(folder, name)
		}
		return err
	}))
	for change := range slices.Chunk(changes, 2) {
		files[change[0]] = &fstest.MapFile{Data: []byte(change[1])}
	}
	return files
}

func goldenLook(tb testing.TB, changes ...string) fstest.MapFS {
	tb.Helper()
	return copyOf(tb, os.DirFS("testdata/look-v1"), changes...)
}

func TestTheGoldenThemeOpensWhole(t *testing.T) {
	library, err := Load(goldenLook(t))
	require.NoError(t, err)
	theme, red, blue, white := library.Theme, paint.RGB(0xff0000), paint.RGB(0x0000ff), paint.White()
	assert.Equal(t, []string{"Yard Wars", "mind the fence", "OUT", "FIGHT!"}, []string{theme.Title, theme.Tagline, theme.Words["ko"], theme.Words["fight"]})
	assert.Equal(t, []paint.Colour{paint.RGB(0x00ff00), white, blue}, []paint.Colour{theme.Accent, theme.Cursor[0], theme.Cursor[1]})
	assert.Equal(t, []float64{0.5, 6}, []float64{theme.Lean, theme.Bevel})
	assert.NotContains(t, theme.Fonts, (*paint.Font)(nil))
	assert.Equal(t, Button{"jab", red}, theme.Buttons["l"])
	assert.Equal(t, Gauge{
		At: paint.V(10, 200), Size: paint.V(100, 12), FromMiddle: true,
		Colours: [2]paint.Colour{red, red}, Low: [2]paint.Colour{blue, blue}, Full: [2]paint.Colour{white, white},
	}, theme.Gauges["rage"])
	health := theme.Gauges[HealthGauge]
	assert.Equal(t, Gauge{Label: "LIFE", Segments: 5, At: paint.V(128, 36)}, Gauge{Label: health.Label, Segments: health.Segments, At: health.At})
	assert.Equal(t, HUD{theme.HUD.Drawing, paint.V(120, 90), paint.V(560, 90), paint.V(60, 60), 300, 40, 60}, theme.HUD)
	assert.Equal(t, Tint{paint.RGB(0x808080), "energy"}, theme.HUD.Drawing.Parts[0].Colour)
	assert.True(t, theme.LogoHasTitle)
	assert.InDelta(t, 120, theme.Background.Frames, 0)
	parts := theme.Sparks["hit_heavy"].Parts
	assert.Equal(t, 2, parts[0].Cells)
	assert.Equal(t, Part{
		Mark: parts[1].Mark, On: [2]float64{0.25, 0.75}, Grow: [2]float64{1, 2}, Fade: [2]float64{1, 0},
		Centre: paint.V(1, 2), Angle: 10, Fly: paint.V(5, 0), Turn: 20, Around: 3, Vary: 0.5, Outline: 1, Ease: true,
	}, parts[1])
	assert.Equal(t, &sound.Music{Track: theme.FightMusic.Track, LoopFrom: 0.25, LoopTo: 1.25, Volume: 0.5}, library.Music(nil))
	assert.Len(t, library.Sounds.Shared["hit_heavy"], audiofile.SampleRate/20)
}

func TestTheGoldenArtOfFormat2OpensWhole(t *testing.T) {
	library, err := Load(goldenLook(t))
	require.NoError(t, err)
	rene, yard := library.Fighter("rene"), library.Stage("yard")
	assert.Equal(t, []string{"RENÉ", "PICHENETTE", "STAND HEAVY", "L'ARRIÈRE-COUR"},
		[]string{library.FighterName("rene"), rene.MoveName("stand_light"), rene.MoveName("stand_heavy"), library.StageName("yard")})
	assert.InDelta(t, 8, rene.Projectiles["ember_shot"].Frames, 0)
	assert.Equal(t, Effect{rene.Effects["stand_heavy"].Drawing, Active, AtFeet, true}, *rene.Effects["stand_heavy"])
	assert.Same(t, rene, rene.Entities["friend"].Body)
	assert.Len(t, library.Sounds.Fighters["rene"]["shout"], audiofile.SampleRate/10)
	assert.Equal(t, &sound.Music{Track: yard.Music.Track, LoopFrom: 0.125, LoopTo: 1.25, Volume: 1}, library.Music(&roster.Match{Stage: &roster.Stage{Name: "yard"}}))
	assert.Same(t, library.Theme.FightMusic, library.Music(&roster.Match{Stage: &roster.Stage{Name: "other"}}))
	assert.Equal(t, image.Rect(0, 0, 4, 2), yard.Layers[0].Marks[0].Picture.Rect)
}

func TestAThemesMistakesNameTheirLineAndFix(t *testing.T) {
	const theme = "format = 1\n"
	for text, want := range map[string]string{
		`format = "1"`:                                               ":1: format: it is a number without quotes",
		theme + "title = “Hi”":                                       ":2: not valid TOML: this line has curly quotes",
		theme + "[colors]":                                           `:2: unknown key "colors"; did you mean "colours"?`,
		theme + `title = "a\u001b[2J"`:                               `:2: title: "a\x1b[2J" has a character that cannot be shown`,
		theme + "title = ' '":                                        ":2: title: it is empty",
		theme + "words.fihgt = 'Go'":                                 `:2: words.fihgt: "fihgt" does not exist; did you mean "fight"?`,
		theme + "font.body = 'tone.mp3'":                             ":2: font.body: tone.mp3 is not a TrueType or OpenType font",
		theme + "font.body = '../girder.ttf'":                        ":2: font.body: name a file in the folder of theme.toml",
		theme + "music.menu.file = 'tune.mp3'":                       `:2: music.menu.file: there is no file "tune.mp3"`,
		theme + "music.menu.file = 'spark.png'":                      ":2: music.menu.file: spark.png: it is neither a WAV nor an MP3",
		theme + "[music.menu]\nfile='tone.mp3'\nloop=[9]":            ":4: music.menu.loop: tone.mp3 lasts 1.50 seconds",
		theme + "[spark.hti]":                                        `:2: spark.hti: "hti" does not exist; did you mean "hit"?`,
		theme + "spark.hit.frames = 99":                              ":2: spark.hit.frames: 99 is out of range",
		theme + "[[spark.hit.draw]]\npicture='spark.png'":            ":2: spark.hit.draw.1: a picture needs box",
		theme + "[[spark.hit.draw]]\noval=[0,0,1,1]\ncolour='enrgy'": `:4: spark.hit.draw.1.colour: "enrgy" does not exist; did you mean "energy"?`,
		theme + "[[spark.hit.draw]]\noval=[0,0,1,1]\ncolour='ink'\naround=64\nacross=[200, 1]": ":2: spark.hit.draw.1: with every copy counted",
	} {
		_, err := Load(goldenLook(t, themeName, text))
		require.ErrorContains(t, err, themeName+want)
	}
	_, err := loadOne(fighterPath, "format = 1\nname = 'X'")
	assert.ErrorContains(t, err, ":2: name: it needs format = 2")
}

func TestALongSoundIsRefusedBeforeItIsDecoded(t *testing.T) {
	files := goldenLook(t)
	header := files["sounds/hit_heavy.wav"].Data[:40]
	files["sounds/ko.wav"] = &fstest.MapFile{Data: slices.Concat(header, []byte{0xff, 0xff, 0xff, 0xff}, make([]byte, 11*8000))}
	_, err := Load(files)
	assert.ErrorContains(t, err, "sounds/ko.wav: it lasts 11.0 seconds, and the most is 10")
}

func manyKeys(table string, count int) string {
	var text strings.Builder
	text.WriteString("format = 1\n" + table + "\n")
	for i := range count {
		fmt.Fprintf(&text, "k%d = 1\n", i)
	}
	return text.String()
}

func TestThousandsOfUnknownKeysAreCutOffAtTheLimit(t *testing.T) {
	_, err := loadOne(fighterPath, manyKeys("", 10_000))
	require.Error(t, err)
	assert.Len(t, strings.Split(err.Error(), "\n"), maxMistakes)
	_, err = loadOne(fighterPath, manyKeys("[palette]", 10_000))
	assert.EqualError(t, err, fighterPath+":2: palette: there are more than 512 entries; remove some")
}

func BenchmarkUnknownKeys(b *testing.B) {
	for _, count := range []int{1000, 10_000} {
		text := manyKeys("", count)
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			for b.Loop() {
				_, _ = loadOne(fighterPath, text)
			}
		})
	}
}

func TestMisspeltNamesAreWarnedOfWithTheNearOne(t *testing.T) {
	const ash = "fighters/ash/art.toml"
	review := func(files fs.FS) []string {
		content, err := roster.Load(files)
		require.NoError(t, err)
		library, err := Load(files)
		require.NoError(t, err)
		return library.Review(content)
	}
	assert.Empty(t, review(assets.FS()))
	assert.Empty(t, review(assets.Classic()))
	assert.Equal(t, []string{
		ash + `:2: move.stand_lihgt: the fighter has no such move; did you mean "stand_light"?`,
		ash + `:3: pose.victroy: no move or pose uses it; did you mean "victory"?`,
		ash + `:4: palette.enrgy: nothing has this colour; did you mean "energy"?`,
		`fighters/ash/moves.toml: taunt: there is no sounds/wnid.wav, so it sounds as dash; did you mean "wind"?`,
		`theme.toml:2: gauge.helth: no variable of this name has a gauge; did you mean "health"?`,
		`sounds/blok.wav: nothing plays this sound; did you mean "block"?`,
	}, review(copyOf(t, assets.FS(),
		ash, "format = 1\nmove.stand_lihgt.poses = ['stand', 'jab']\npose.victroy.lean = 1\npalette.enrgy = '#ffffff'",
		"fighters/ash/moves.toml", builtin(t, "fighters/ash/moves.toml")+"[taunt]\ninput = '222L'\nframes = 9\nsound = { on = 1, name = 'wnid' }",
		themeName, "format = 1\ngauge.helth.segments = 2",
		"sounds/blok.wav", string(goldenLook(t)["sounds/hit_heavy.wav"].Data),
	)))
}

func FuzzTheme(f *testing.F) {
	files := goldenLook(f)
	f.Add(files[themeName].Data)
	f.Fuzz(func(t *testing.T, text []byte) {
		changed := maps.Clone(files)
		changed[themeName] = &fstest.MapFile{Data: text}
		if _, err := Load(changed); err != nil {
			require.ErrorContains(t, err, themeName)
		}
	})
}

func FuzzFont(f *testing.F) {
	f.Add(goldenLook(f)["girder.ttf"].Data)
	atlas, err := paint.NewAtlas()
	require.NoError(f, err)
	f.Fuzz(func(_ *testing.T, file []byte) {
		if font, err := paint.ParseFont(file); err == nil {
			c := paint.NewCanvas(atlas)
			c.SetTheme(&paint.Theme{Fonts: [2]*paint.Font{font}})
			style := &paint.Style{Size: 30, Outline: 0.1}
			c.Text(style, paint.Vec{}, strings.Join(c.Wrap(style, "The quick brown fox, 123", 200, 3), ""))
		}
	})
}
