package sound

import (
	"encoding/binary"
	"maps"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/audiofile"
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
	for kind := fight.EventHit; kind <= fight.EventEntityHurt; kind++ {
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

func TestAFightersSoundComesBeforeTheGamesAndAStrengthBeforeItsEvent(t *testing.T) {
	match, builtin := testMatch(t, "ash"), newBank()
	set := &Set{Shared: Clips{"hit": {1}, "hit_heavy": {2}, "block": {3}}, Fighters: map[string]Clips{"ash": {"block": {4}}}}
	heard := func(kind fight.EventKind, strength roster.Strength) []float32 {
		return set.forEvent(builtin, match, fight.Event{Kind: kind, Strength: strength, Side: 1})
	}
	assert.Equal(t, []float32{1}, heard(fight.EventHit, roster.StrengthLight))
	assert.Equal(t, []float32{2}, heard(fight.EventHit, roster.StrengthHeavy))
	assert.Equal(t, []float32{4}, heard(fight.EventBlock, roster.StrengthHeavy))
	assert.Equal(t, builtin.events[fight.EventKO][0], heard(fight.EventKO, 0))
	assert.ElementsMatch(t, append(MoveCues(), SceneCues()...), slices.Collect(maps.Keys(builtin.cues)))
}

func TestMusicLoopsAtItsOwnVolumeAndFadesOut(t *testing.T) {
	file, err := os.ReadFile("../audiofile/testdata/tone.mp3")
	require.NoError(t, err)
	track, err := audiofile.Open(file)
	require.NoError(t, err)
	m := NewMixer()
	m.SetMusic(&Music{Track: track, LoopTo: track.Seconds(), Volume: 1})
	listen(t, m, 2*sampleRate)
	full := listen(t, m, 1000)[0]
	assert.Greater(t, full, 0.2)
	m.SetMusicVolume(50)
	assert.InDelta(t, full/4, listen(t, m, 1000)[0], 0.01)
	m.SetMusic(nil)
	assert.Positive(t, listen(t, m, fadeSamples+1)[0])
	assert.Zero(t, listen(t, m, 100))
}
