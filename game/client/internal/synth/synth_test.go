package synth

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
)

// play returns the left ear's first seconds of a bar that lasts two.
func play(seconds, swing float64, instrument Instrument, notes ...Note) []float32 {
	song := Song{BeatsPerMinute: 120, Swing: swing, Instruments: []Instrument{instrument}, Loop: []*Section{{Bars: 1, Notes: notes}}}
	samples, player := make([]float32, int(seconds*sampleRate)), song.Play()
	for i := range samples {
		samples[i] = player.Next()[0]
	}
	return samples
}

func plain(wave Wave) Instrument {
	return Instrument{Wave: wave, Envelope: Envelope{Sustain: 1}, Volume: 0.3}
}

// strength is the amplitude of one frequency in some samples.
func strength(samples []float32, hertz float64) float64 {
	var x, y float64
	for i, sample := range samples {
		sin, cos := math.Sincos(2 * math.Pi * hertz * float64(i) / sampleRate)
		x, y = x+float64(sample)*cos, y+float64(sample)*sin
	}
	return 2 * math.Hypot(x, y) / float64(len(samples))
}

func TestEachWaveIsInTuneAndHasItsOvertones(t *testing.T) {
	for wave, want := range map[Wave][2]float64{Sine: {0, 0}, Triangle: {0, 1. / 9}, Square: {0, 1. / 3}, Saw: {1. / 2, 1. / 3}} {
		samples := play(0.5, 0, plain(wave), Note{Ticks: TicksPerBar, Pitch: 69})
		fundamental := strength(samples, 440)
		assert.Greater(t, fundamental, 0.18, wave)
		assert.InDelta(t, want[0], strength(samples, 880)/fundamental, 0.01, wave)
		assert.InDelta(t, want[1], strength(samples, 1320)/fundamental, 0.01, wave)
	}
}

func TestFiltersHalveThePowerAtTheirCutoff(t *testing.T) {
	low, high := plain(Sine), plain(Sine)
	low.LowPass, high.HighPassHertz = Sweep{From: 440, To: 440}, 440
	for _, instrument := range []Instrument{low, high} {
		assert.InDelta(t, 0.3/math.Sqrt2, strength(play(0.5, 0, instrument, Note{Ticks: TicksPerBar, Pitch: 69}), 440), 0.005)
	}
}

func TestNotesKeepTimeThroughSwingAndEveryPassOfTheLoop(t *testing.T) {
	const sixteenth = TicksPerBar / 16
	samples := play(6, 0.5, plain(Square), Note{Ticks: 2, Pitch: 69}, Note{StartTick: sixteenth, Ticks: 2, Pitch: 69})
	var starts []float64
	last := -sampleRate
	for i, sample := range samples {
		if abs(sample) > 0.01 {
			if i-last > sampleRate/20 {
				starts = append(starts, float64(i)/sampleRate)
			}
			last = i
		}
	}
	assert.InDeltaSlice(t, []float64{0, 0.1875, 2, 2.1875, 4, 4.1875}, starts[:6], 0.0015)
}

func TestANoteRingsOnAcrossTheEndOfTheLoop(t *testing.T) {
	ringing := plain(Sine)
	ringing.Envelope.Release = 1
	samples := play(2.1, 0, ringing, Note{StartTick: TicksPerBar / 2, Ticks: TicksPerBar / 2, Pitch: 69})
	assert.Greater(t, strength(samples[int(1.9*sampleRate):], 440), 0.25)
}

func TestTooManyLoudNotesNeverClip(t *testing.T) {
	loud := Instrument{Wave: Saw, Envelope: Envelope{Sustain: 1}, LowPass: Sweep{10000, 20, 0.1}, Resonance: 1, Volume: 1, Echo: 1, Reverb: 1}
	var notes []Note
	for pitch := range uint8(100) {
		notes = append(notes, Note{Ticks: TicksPerBar, Pitch: lowestPitch + pitch})
	}
	peak := float32(0)
	for _, sample := range play(0.5, 0, loud, notes...) {
		peak = max(peak, abs(sample))
	}
	assert.InDelta(t, 0.95, peak, 0.049)
}
