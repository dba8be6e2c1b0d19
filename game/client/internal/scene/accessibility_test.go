package scene

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
)

func TestLessShakeKeepsTheCameraStill(t *testing.T) {
	for _, less := range []bool{false, true} {
		b := newFixture(t, "ash")
		b.Accessibility.LessShake = less
		b.Play(b.live.Frame, fight.Event{Kind: fight.EventSlam, Side: 1})
		b.step(0, 1)
		assert.Equal(t, less, b.camera.shake.Len() == 0)
	}
}

func TestTheSettingsTurnOffASupersZoomAndWhatFillsTheView(t *testing.T) {
	for _, less := range []bool{false, true} {
		b, c := newFixture(t, "ash"), paint.NewCanvas(nil)
		b.Accessibility = Accessibility{LessShake: less, LessFlashing: less}
		b.live.Fighters[0].Meter = b.match.System.Combat.MaxMeter
		b.step(fight.Heavy|fight.Special, 20)
		require.True(t, b.state.Fighters[0].Flashing)
		b.zoomIn()
		b.drawViewEffects(c, true)
		assert.Equal(t, less, b.camera.zoom == 0)
		assert.Equal(t, less, len(c.Batches()) == 0)
	}
}

func TestLessFlashingOnlyDimsTheStageBehindASuper(t *testing.T) {
	for _, less := range []bool{false, true} {
		b, c := newFixture(t, "ash"), paint.NewCanvas(nil)
		b.Accessibility.LessFlashing, b.state.Fighters[0].Flashing, b.state.Freeze = less, true, 20
		b.drawFreezeAndKORays(c)
		require.Len(t, c.Batches(), 1)
		brightest := float32(0)
		for _, v := range c.Batches()[0].Vertices {
			brightest = max(brightest, v.R, v.G, v.B)
		}
		assert.Equal(t, less, brightest < 0.1)
	}
}
