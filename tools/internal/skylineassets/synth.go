package main

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

const sampleRate = 32000

// signal is one channel of sound.
type signal []float64

// generate samples a function of time for some seconds. The last few milliseconds fade, so that the end never clicks.
func generate(seconds float64, at func(t float64) float64) signal {
	s := make(signal, int(seconds*sampleRate))
	for i := range s {
		t := float64(i) / sampleRate
		s[i] = at(t) * ramp(t, 0, 0.0007) * ramp(t, seconds, seconds-0.008)
	}
	return s
}

// add mixes in another signal from a second on, as far as there is room.
func (s signal) add(other signal, start, gain float64) signal {
	first := int(math.Round(start * sampleRate))
	for i := range min(len(other), len(s)-first) {
		s[first+i] += gain * other[i]
	}
	return s
}

func (s signal) peak() (peak float64) {
	for _, sample := range s {
		peak = max(peak, math.Abs(sample))
	}
	return peak
}

func decay(t, seconds float64) float64 { return math.Exp(-t / seconds) }

// hertz is the pitch of a MIDI note.
func hertz(note int) float64 { return 440 * math.Exp2(float64(note-69)/12) }

// oscillator keeps its phase, from 0 to 1, so that its pitch can slide.
type oscillator struct{ phase float64 }

func (o *oscillator) sine(pitch float64) float64 {
	o.phase = math.Mod(o.phase+pitch/sampleRate, 1)
	return math.Sin(2 * math.Pi * o.phase)
}

// saw rounds off its jump, which would otherwise alias.
func (o *oscillator) saw(pitch float64) float64 {
	step := pitch / sampleRate
	o.phase = math.Mod(o.phase+step, 1)
	after, before := max(1-o.phase/step, 0), max(1-(1-o.phase)/step, 0)
	return 2*o.phase - 1 + after*after - before*before
}

// filter is a state-variable one that is stable at any cutoff.
type filter struct{ first, second float64 }

func (f *filter) step(in, cutoff, resonance float64) (low, band float64) {
	g := math.Tan(math.Pi * min(cutoff/sampleRate, 0.45))
	high := (in - (g+1/resonance)*f.first - f.second) / (1 + g*(g+1/resonance))
	band = g*high + f.first
	low = g*band + f.second
	f.first, f.second = band+g*high, low+g*band
	return low, band
}

func (f *filter) low(in, cutoff, resonance float64) float64 {
	low, _ := f.step(in, cutoff, resonance)
	return low
}

// noise is a band of it that slides between two pitches, swells for attack seconds, and dies away.
func noise(seconds, from, to, attack float64) signal {
	random, f := rand.New(rand.NewPCG(uint64(from), uint64(to))), filter{}
	return generate(seconds, func(t float64) float64 {
		pitch := from * math.Pow(to/from, t/seconds)
		_, band := f.step(2*random.Float64()-1, pitch, 1.2)
		return band * math.Sqrt(3000/pitch) * ramp(t, -1e-9, attack) * decay(max(t-attack, 0), (seconds-attack)/4)
	})
}

// drum is a sine wave that drops quickly to a pitch.
func drum(seconds, from, to float64) signal {
	var o oscillator
	return generate(seconds, func(t float64) float64 { return o.sine(to+(from-to)*decay(t, seconds/9)) * decay(t, seconds/3.5) })
}

// chime is a pitch that is modulated by ratio times itself. A whole ratio sounds like glass, and any other like metal.
func chime(seconds, pitch, ratio float64) signal {
	return generate(seconds, func(t float64) float64 {
		return math.Sin(2*math.Pi*pitch*t+1.8*decay(t, seconds/6)*math.Sin(2*math.Pi*pitch*ratio*t)) * decay(t, seconds/4.5)
	})
}

// zap is a saw wave that slides between two pitches.
func zap(seconds, from, to float64) signal {
	o, f := oscillator{}, filter{}
	return generate(seconds, func(t float64) float64 {
		pitch := from * math.Pow(to/from, t/seconds)
		return 0.6 * f.low(o.saw(pitch), 5*pitch, 2) * (1 - t/seconds)
	})
}

func (s signal) wav() []byte {
	const channels, sampleBytes = 1, 2
	le := binary.LittleEndian
	size := uint32(sampleBytes * len(s))
	file := append(le.AppendUint32([]byte("RIFF"), 36+size), "WAVEfmt "...)
	for _, field := range [...]uint32{16, 1 | channels<<16, sampleRate, sampleRate * sampleBytes, sampleBytes | 16<<16} {
		file = le.AppendUint32(file, field)
	}
	file = le.AppendUint32(append(file, "data"...), size)
	for _, sample := range s {
		file = le.AppendUint16(file, uint16(int16(math.Round(sample*math.MaxInt16))))
	}
	return file
}
