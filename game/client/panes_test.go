package client

import (
	"context"
	"image"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/roster"
)

const frameTime = time.Second / fight.FramesPerSecond

// botMatch is a Source in which two bots fight, a frame for each update.
type botMatch struct {
	view View
	bots [2]*bot.Bot
	read []fight.Input
}

func newBotMatch(tb testing.TB, fsys fs.FS, one, two, stage string) *botMatch {
	tb.Helper()
	content, err := roster.Load(fsys)
	require.NoError(tb, err)
	match, err := content.Match(one, two, stage)
	require.NoError(tb, err)
	state := fight.New(match)
	return &botMatch{
		view: View{Match: match, State: &state, Side: 1, Names: [2]string{"One", "Two"}, Online: true},
		bots: [2]*bot.Bot{bot.New(match, 1, bot.Hard, 1), bot.New(match, 2, bot.Hard, 2)},
	}
}

func (b *botMatch) Update(read func() fight.Input) {
	state := b.view.State
	b.read, b.view.Played = append(b.read, read()), b.view.Played[:0]
	state.Step(b.view.Match, [2]fight.Input{b.bots[0].Input(state), b.bots[1].Input(state)})
	for _, event := range state.Events() {
		b.view.Played = append(b.view.Played, Effect{state.Frame, event})
	}
	_, b.view.Done = state.Result()
}

func (b *botMatch) View() View { return b.view }

// still is a Source that shows whatever it is given.
type still struct{ view View }

func (*still) Update(func() fight.Input) {}
func (s *still) View() View              { return s.view }

func testPaneRow(ctx context.Context, tb testing.TB, fsys fs.FS, sources ...Source) (*paneRow, *paint.Canvas) {
	tb.Helper()
	library, err := art.Load(fsys)
	require.NoError(tb, err)
	atlas, err := paint.NewAtlas()
	require.NoError(tb, err)
	return newPaneRow(ctx, library, sources), paint.NewCanvas(atlas)
}

// snapshot draws the first pane, a quarter of its usual width, over a colour that no art uses.
func snapshot(s *paneRow, c *paint.Canvas) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, 320, 180))
	c.Clear()
	c.Fill(paint.RGB(0x00ff00), paint.Box(-1, -1, 322, 182)...)
	c.Space = paint.Scaled(paint.Vec{}, 0.25, 0.25)
	s.Draw(0, c)
	c.Render(picture)
	return picture
}

func requireCovered(t *testing.T, picture *image.RGBA) {
	t.Helper()
	for i := 0; i < len(picture.Pix); i += 4 {
		if p := picture.Pix[i:]; p[0] < 20 && p[1] > 200 && p[2] < 20 {
			require.Failf(t, "the last frame shows through", "at pixel %d, %d", i/4%320, i/4/320)
		}
	}
}

// withoutArt is the built-in assets with no art files at all.
func withoutArt(t *testing.T) fstest.MapFS {
	t.Helper()
	files := fstest.MapFS{}
	require.NoError(t, fs.WalkDir(assets.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(name, "art/") && entry.Name() != "art.toml" {
			files[name] = &fstest.MapFile{}
			files[name].Data, err = fs.ReadFile(assets.FS(), name)
		}
		return err
	}))
	return files
}

// The window is not cleared between frames, so a gap in a stage would show as a smear.
func TestStagesFillTheViewWhereverTheFightersGo(t *testing.T) {
	for _, fsys := range []fs.FS{assets.FS(), withoutArt(t)} {
		for _, stage := range []string{"harbour", "rooftop"} {
			view := newBotMatch(t, fsys, "ash", "wren", stage).view
			wall, ceiling := view.Match.Stage.Width/2, view.Match.System.Arena.Ceiling
			for _, at := range []roster.Vec{{}, {X: wall}, {X: -wall}, {X: wall, Y: ceiling / 3}, {X: -wall, Y: ceiling}} {
				view.State.Fighters[0].Position, view.State.Fighters[1].Position = at, at
				s, c := testPaneRow(t.Context(), t, fsys, &still{view})
				s.Update(frameTime)
				requireCovered(t, snapshot(s, c))
			}
		}
	}
}

func TestAWholeMatchIsDrawnWithOrWithoutArt(t *testing.T) {
	for _, fsys := range []fs.FS{assets.FS(), withoutArt(t)} {
		source := newBotMatch(t, fsys, "wren", "brick", "rooftop")
		s, c := testPaneRow(t.Context(), t, fsys, source)
		for frame := 0; s.Update(frameTime); frame++ {
			if frame%7 != 0 {
				continue
			}
			c.Clear()
			s.Draw(0, c)
			for _, batch := range c.Batches() {
				for _, v := range batch.Vertices {
					if !(v.X > -1e5 && v.X < 1e5 && v.Y > -1e5 && v.Y < 1e5) {
						require.Failf(t, "a corner is nowhere", "%v on frame %d", v, frame)
					}
				}
			}
		}
		assert.Equal(t, fight.MatchOver, source.view.State.Phase)
	}
}

func TestOnlyTheFirstSourceGetsTheControls(t *testing.T) {
	one, two := newBotMatch(t, assets.FS(), "ash", "ash", "harbour"), newBotMatch(t, assets.FS(), "ash", "ash", "harbour")
	s, _ := testPaneRow(t.Context(), t, nil, one, two)
	s.panes[0].read = func() fight.Input { return fight.Heavy }
	s.Update(frameTime)
	assert.Equal(t, []fight.Input{fight.Heavy}, one.read)
	assert.Equal(t, []fight.Input{0}, two.read)
}

func TestTheWindowLingersOnceEverySourceIsDone(t *testing.T) {
	one, two := &still{View{Done: true}}, &still{}
	s, _ := testPaneRow(t.Context(), t, nil, one, two)
	assert.True(t, s.Update(time.Minute))
	two.view.Done = true
	assert.True(t, s.Update(2*time.Second))
	assert.False(t, s.Update(time.Second))
}

func TestTheWindowClosesWhenTheContextEnds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s, _ := testPaneRow(ctx, t, nil, &still{})
	assert.True(t, s.Update(frameTime))
	cancel()
	assert.False(t, s.Update(frameTime))
}

func TestAPressShowsOnTheNextFrameDrawn(t *testing.T) {
	after := func(in fight.Input) []byte {
		view := newBotMatch(t, assets.FS(), "ash", "brick", "harbour").view
		for view.State.Phase != fight.Fighting {
			view.State.Step(view.Match, [2]fight.Input{})
		}
		s, c := testPaneRow(t.Context(), t, nil, &still{view})
		s.Update(frameTime)
		view.State.Step(view.Match, [2]fight.Input{in})
		s.Update(frameTime)
		return snapshot(s, c).Pix
	}
	idle := after(0)
	assert.Equal(t, idle, after(0), "the same frames give the same picture")
	assert.NotEqual(t, idle, after(fight.Heavy))
}

func TestNamesCannotSpillOutOfTheirPlace(t *testing.T) {
	with := func(name string) *image.RGBA {
		view := newBotMatch(t, assets.FS(), "ash", "brick", "harbour").view
		view.Names[0] = name
		s, c := testPaneRow(t.Context(), t, nil, &still{view})
		s.Update(frameTime)
		return snapshot(s, c)
	}
	empty, hostile, place := with(""), with("\u202e\x00\xff名\n"+strings.Repeat("W", 1<<20)), image.Rect(60, 18, 128, 27)
	assert.NotEqual(t, empty.Pix, hostile.Pix)
	for y := range 180 {
		for x := range 320 {
			if !image.Pt(x, y).In(place) {
				require.Equal(t, empty.RGBAAt(x, y), hostile.RGBAAt(x, y), "at %d, %d", x, y)
			}
		}
	}
}

func TestAPackThatComesLaterGivesTheArtAndTheWindowsTitle(t *testing.T) {
	skyline := pack.Stack{pack.Builtin("skyline")}
	view := newBotMatch(t, skyline.FS(), "kestrel", "morrow", "skybridge").view
	installed, c := testPaneRow(t.Context(), t, skyline.FS(), &still{view})
	installed.Update(frameTime)

	source := &still{}
	received, _ := testPaneRow(t.Context(), t, nil, source)
	var titles []string
	window := titled{received, &Options{Title: "Backstep demo"}, received.theme(), func(title string) { titles = append(titles, title) }}
	window.Update(frameTime)
	source.view = view
	source.view.Packs = skyline
	window.Update(frameTime)
	assert.Equal(t, snapshot(installed, c).Pix, snapshot(received, c).Pix)
	window.Update(frameTime)
	assert.Equal(t, []string{"Skyline demo"}, titles)
}

func TestRunRefusesBadArtBeforeItOpensAWindow(t *testing.T) {
	broken := fstest.MapFS{"fighters/x/art.toml": {Data: []byte("format = 1\nshot = \"laser\"")}}
	require.ErrorContains(t, Run(t.Context(), Options{Assets: broken}, &still{}), "fighters/x/art.toml:2: shot")
	require.ErrorContains(t, CheckArt(broken), "fighters/x/art.toml:2: shot")
	require.ErrorContains(t, Run(t.Context(), Options{}), "not 0")
}

// BenchmarkFrame is the processor's share of a frame at 1280 by 720: stepping two bots' fight,
// updating the scene and making its triangles.
func BenchmarkFrame(b *testing.B) {
	source := newBotMatch(b, assets.FS(), "ash", "brick", "harbour")
	s, c := testPaneRow(b.Context(), b, nil, source)
	b.ReportAllocs()
	for b.Loop() {
		if source.view.Done {
			*source.view.State = fight.New(source.view.Match)
		}
		s.Update(frameTime)
		c.Clear()
		s.Draw(0, c)
	}
}
