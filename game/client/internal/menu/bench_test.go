package menu

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/dojo"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
)

// busiest is the game at its most costly: training with every overlay, against a hard bot across a
// long link, so that both machines' sessions run in each update. The player mashes.
type busiest struct {
	*Game
	frames int
}

func newBusiest(b *testing.B, stage int) *busiest {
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
	g.train(nil)
	t := g.top().(*training)
	t.boxes, t.dojo.Conduct, t.dojo.Block, t.dojo.Link.On, t.dojo.Link.Path = true, dojo.HardBot, dojo.AtRandom, true, presetLink("overseas")
	require.NoError(b, t.dojo.Restart())
	return &busiest{Game: g}
}

func (g *busiest) step() {
	keys := [...]controls.Control{"d", "j", "s", "k", "d", "l", "w", "i", "a", "o"}
	g.frames++
	g.Update(controls.Snapshot{Keys: []controls.Control{keys[int(paint.Noise(0, g.frames/6)*float64(len(keys)))]}}, rollback.DefaultPeriod)
}

// BenchmarkTrainingFrame updates the game and makes its triangles at 1280 by 720.
func BenchmarkTrainingFrame(b *testing.B) {
	for stage, name := range []string{"harbour", "rooftop"} {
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
