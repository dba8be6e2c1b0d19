package sound

import (
	"math"
	"math/rand/v2"

	"github.com/backstep/backstep/game/client/internal/audiofile"
)

const sampleRate = audiofile.SampleRate

// waveform is what a layer of a sound is made of.
type waveform uint8

const (
	tone waveform = iota
	// bell is a tone with partials that are not in tune with it, like struck metal.
	bell
	// hiss is noise in a band around the pitch.
	hiss
)

// layer is one part of a sound. Its pitch slides between two frequencies in hertz, and it swells
// for attack seconds and then dies away.
type layer struct {
	waveform              waveform
	from, to              float64
	start, attack, length float64
	gain                  float64
}

// synthesize mixes layers, and rounds off their peaks as an overdriven amplifier would.
func synthesize(layers ...layer) []float32 {
	seconds := 0.0
	for _, l := range layers {
		seconds = max(seconds, l.start+l.length)
	}
	samples := make([]float32, int(seconds*sampleRate)+1)
	for _, l := range layers {
		l.addTo(samples[int(l.start*sampleRate):][:int(l.length*sampleRate)])
	}
	for i, sample := range samples {
		samples[i] = float32(math.Tanh(float64(sample)))
	}
	return samples
}

func (l *layer) addTo(samples []float32) {
	const shortestAttack = 0.001 // any less would click
	noise := rand.New(rand.NewPCG(uint64(l.from), uint64(l.to)))
	pitch := l.from
	slide := math.Pow(l.to/l.from, 1/float64(len(samples)))
	var phase, low, band float64
	for i := range samples {
		step := 2 * math.Pi * pitch / sampleRate
		phase, pitch = phase+step, pitch*slide
		var value float64
		switch l.waveform {
		case tone:
			value = math.Sin(phase)
		case bell:
			value = 0.6*math.Sin(phase) + 0.3*math.Sin(2.76*phase) + 0.15*math.Sin(5.4*phase)
		case hiss: // a state-variable filter, made as loud at every pitch
			low += step * band
			band += step * (2*noise.Float64() - 1 - low - 0.7*band)
			value = band * 0.9 / math.Sqrt(step)
		}
		t := float64(i) / sampleRate
		fade := 1 - max(t-l.attack, 0)/(l.length-l.attack)
		samples[i] += float32(value * l.gain * min(t/max(l.attack, shortestAttack), 1) * fade * fade * fade)
	}
}
