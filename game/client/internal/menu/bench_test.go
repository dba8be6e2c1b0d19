package menu

import (
	"flag"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/client/internal/training"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
)

var superOf = flag.String("super", "", "in the frame benchmarks, play this fighter and make one super after another")

// busiestScreen is the game at its most costly: training with every overlay, against a hard bot across a
// long link, so that both machines' sessions run in each update. The player mashes.
type busiestScreen struct {
	*Game
	frames int
}

func newBusiest(b *testing.B, stage int) *busiestScreen {
	b.Helper()
	content, err := roster.Builtin()
	require.NoError(b, err)
	library, err := art.Load(nil)
	require.NoError(b, err)
	g := New(Config{
		Roster: content, Art: library, Profile: profile.Dir(b.TempDir()), Mixer: sound.NewMixer(),
		SetMode: func(_, _ bool) {}, Now: func() time.Time { return time.Time{} }, Log: func(string) {},
	})
	g.Update(controls.Snapshot{}, 0)
	g.setup.fighters, g.setup.stage = [2]int{2, 1}, stage
	if *superOf != "" {
		require.Contains(b, content.Fighters(), *superOf)
		g.setup.fighters[0] = slices.Index(content.Fighters(), *superOf)
	}
	g.startTraining(nil)
	t := g.top().(*trainingScreen)
	t.boxes, t.session.Behaviour, t.session.Block, t.session.Link.On, t.session.Link.Path = true, training.HardBot, training.AtRandom, true, presetLink("overseas")
	require.NoError(b, t.session.Restart())
	return &busiestScreen{Game: g}
}

func (g *busiestScreen) step() {
	keys := [...]controls.Control{"d", "j", "s", "k", "d", "l", "w", "i", "a", "o"}
	g.frames++
	pressed := []controls.Control{keys[int(paint.Noise(0, g.frames/6)*float64(len(keys)))]}
	if *superOf != "" {
		pressed = []controls.Control{"l", "i"}[:2*(g.frames/2%2)]
	}
	g.Update(controls.Snapshot{Keys: pressed}, rollback.DefaultPeriod)
}

// BenchmarkTrainingFrame updates the game and makes its triangles at 1280 by 720.
func BenchmarkTrainingFrame(b *testing.B) {
	content, err := roster.Builtin()
	require.NoError(b, err)
	for stage, name := range content.Stages() {
		b.Run(name, func(b *testing.B) {
			atlas, err := paint.NewAtlas()
			require.NoError(b, err)
			g, c := newBusiest(b, stage), paint.NewCanvas(atlas)
			b.ReportAllocs()
			for b.Loop() {
				g.step()
				atlas.Recycle()
				c.Clear()
				g.Draw(c)
			}
		})
	}
}
