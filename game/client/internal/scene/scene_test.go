package scene

import (
	"image"
	"image/color"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

type fixture struct {
	*Fight
	live fight.State
}

func newFixture(t *testing.T, one string) *fixture {
	t.Helper()
	content, err := roster.Builtin()
	require.NoError(t, err)
	match, err := content.Match(one, "wren", "harbour")
	require.NoError(t, err)
	library, err := art.Load(nil)
	require.NoError(t, err)
	b := &fixture{live: fight.New(match)}
	for b.live.Phase == fight.Intro {
		b.live.Step(match, [2]fight.Input{})
	}
	b.Fight = NewFight(library, match, &b.live)
	return b
}

func (b *fixture) step(in fight.Input, frames int) {
	for range frames {
		b.live.Step(b.match, [2]fight.Input{in})
		b.Update(&b.live, time.Second/fight.FramesPerSecond)
	}
}

func (b *fixture) lag() float64 {
	return b.fighters[0].place.Sub(animator.Point(b.live.Fighters[0].Position)).Len()
}

func TestACorrectionIsEasedOverAFewFrames(t *testing.T) {
	b := newFixture(t, "ash")
	b.live.Fighters[0].Position.X += fixed.FromInt(40)
	b.step(0, 1)
	assert.Greater(t, b.lag(), 15.0)
	b.step(0, 9)
	assert.Less(t, b.lag(), 1.0)
}

func TestOrdinaryMovementIsShownWithNoLag(t *testing.T) {
	b := newFixture(t, "ash")
	for _, in := range []fight.Input{fight.Left, 0, fight.Right, 0, fight.Right, fight.Up | fight.Left} {
		for range 4 + 60*int(in&fight.Up) {
			b.step(in, 1)
			require.Zero(t, b.lag())
		}
	}
}

func TestOnlyAMirrorMatchUsesTheAlternateColours(t *testing.T) {
	mirror, mixed := newFixture(t, "wren"), newFixture(t, "ash")
	assert.NotEqual(t, mirror.fighters[0].Palette, mirror.fighters[1].Palette)
	assert.Equal(t, mirror.fighters[0].Palette, mixed.fighters[1].Palette)
}

func TestAWithdrawnEventLosesItsOwnSparkOnly(t *testing.T) {
	b := newFixture(t, "ash")
	hit, block, now := fight.Event{Kind: fight.EventHit, Side: 1}, fight.Event{Kind: fight.EventBlock, Side: 1}, b.live.Frame
	b.Play(now-12, hit)
	b.Play(now-2, hit)
	b.Withdraw(now-2, block)
	require.Len(t, b.sparks, 2)
	b.Withdraw(now-1, hit) // a rollback had moved it by a frame
	assert.Equal(t, []spark{{hit, now - 12, 12}}, b.sparks)
}

func TestTheDamageTrailWaitsForTheComboToEnd(t *testing.T) {
	b := newFixture(t, "ash")
	victim := &b.live.Fighters[1]
	full := float64(victim.Health)
	victim.Health, victim.Combo = victim.Health-200, 2
	b.Update(&b.live, time.Second)
	assert.InDelta(t, full, b.fighters[1].trail, 0)
	victim.Combo = 0
	b.Update(&b.live, time.Second)
	assert.InDelta(t, full-200, b.fighters[1].trail, 0)
}

func TestARoundIsAnnouncedFromStartToFinish(t *testing.T) {
	b := newFixture(t, "ash")
	match := b.match
	state, calls := fight.New(match), []string{""}
	for state.Phase != fight.MatchOver {
		if state.Phase == fight.Fighting && state.Round < 3 {
			state.Fighters[state.Round-1].Health = 0
		}
		b.Cut(&state)
		if text := b.announce().text; text != "" && text != calls[len(calls)-1] {
			calls = append(calls, text)
		}
		if state.Round == 2 {
			state.Fighters[0].Health = 1
		}
		state.Step(match, [2]fight.Input{})
	}
	assert.Equal(t, []string{
		"ROUND 1", "FIGHT!", "K.O.", "PERFECT", "ROUND 2", "FIGHT!", "K.O.", "ASH WINS", "FINAL ROUND", "FIGHT!", "TIME", "DRAW",
	}, calls[1:])
}

func TestAStagesPictureAndAThemesSparkAreDrawnWhereTheySay(t *testing.T) {
	library, err := art.Load(os.DirFS("../art/testdata/look-v1"))
	require.NoError(t, err)
	b := newFixture(t, "ash")
	match := *b.match
	match.Stage = new(*match.Stage)
	match.Stage.Name = "yard"
	fightScene := NewFight(library, &match, &b.live)
	pixel := func(at paint.Vec) color.RGBA {
		c, picture := paint.NewCanvas(nil), image.NewRGBA(image.Rect(0, 0, 1, 1))
		c.Space.Origin = at.Mul(-1)
		fightScene.DrawStill(c)
		c.Render(picture)
		return picture.RGBAAt(0, 0)
	}
	assert.Equal(t, color.RGBA{255, 0, 0, 255}, pixel(paint.V(20, 20)))
	assert.Equal(t, color.RGBA{0, 255, 0, 255}, pixel(paint.V(1260, 20)))

	// The spark's second cell is green light, which turns the red wall yellow.
	fightScene.Play(b.live.Frame-8, fight.Event{Kind: fight.EventHit, Strength: roster.StrengthHeavy, Side: 1, Facing: 1, X: -100, Y: 250})
	assert.Equal(t, color.RGBA{255, 255, 0, 255}, pixel(fightScene.camera.world().Place(paint.V(-110, 250))))
}
