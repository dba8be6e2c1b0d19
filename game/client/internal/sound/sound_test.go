package sound

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

func testMatch(t *testing.T, fighter string) *roster.Match {
	t.Helper()
	content, err := roster.Builtin()
	require.NoError(t, err)
	match, err := content.Match(fighter, fighter, "harbour")
	require.NoError(t, err)
	return match
}

// listen returns each ear's peak over the next samples.
func listen(t *testing.T, m *Mixer, samples int) (peaks [2]float64) {
	t.Helper()
	out := make([]byte, samples*frameBytes)
	n, err := m.Read(out)
	require.NoError(t, err)
	require.Len(t, out, n)
	for i := range 2 * samples {
		peaks[i%2] = max(peaks[i%2], math.Abs(float64(math.Float32frombits(binary.LittleEndian.Uint32(out[4*i:])))))
	}
	return peaks
}

func TestEveryEventIsHeardAndDiesAway(t *testing.T) {
	match, m := testMatch(t, "ash"), NewMixer()
	for kind := fight.EventHit; kind <= fight.EventSound; kind++ {
		m.Play(match, &fight.State{}, fight.Event{Kind: kind, Side: 1, Sound: 200})
		assert.Greater(t, listen(t, m, 2*sampleRate)[0], 0.03, kind)
		assert.Zero(t, listen(t, m, 100), kind)
	}
}

func TestEveryBuiltInCueHasItsOwnSound(t *testing.T) {
	cues := newCues()
	for _, name := range []string{"ash", "brick", "wren"} {
		for _, move := range testMatch(t, name).Fighters[0].Moves {
			for _, cue := range move.Sounds {
				assert.NotEmpty(t, cues[cue.Name], cue.Name)
			}
		}
	}
}

func TestAWithdrawnSoundStops(t *testing.T) {
	m, ko := NewMixer(), fight.Event{Kind: fight.EventKO, Side: 1}
	m.Play(testMatch(t, "ash"), &fight.State{}, ko)
	m.Withdraw(fight.Event{Kind: fight.EventKO, Side: 2})
	listen(t, m, releaseSamples)
	require.NotZero(t, listen(t, m, 100))
	m.Withdraw(ko)
	listen(t, m, releaseSamples)
	assert.Zero(t, listen(t, m, 100))
}

func TestASoundComesFromItsSideOfTheView(t *testing.T) {
	m := NewMixer()
	m.Play(testMatch(t, "ash"), &fight.State{}, fight.Event{Kind: fight.EventHit, X: -300})
	peaks := listen(t, m, 2000)
	assert.Greater(t, peaks[0], peaks[1])
}

func TestWithNoDeviceSoundsDoNotPileUp(t *testing.T) {
	m := NewMixer()
	for range 1000 {
		m.Cue(CueFight)
	}
	assert.Len(t, m.voices, maxVoices)
	assert.LessOrEqual(t, listen(t, m, 2000)[0], 1.0)
}
