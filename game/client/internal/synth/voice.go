package synth

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/audiofile"
)

const (
	sampleRate = audiofile.SampleRate
	// blockFrames is how many samples are made at once. Pitch and cutoff change between blocks, and notes start there.
	blockFrames  = 48
	blockSeconds = float64(blockFrames) / sampleRate
	// silence is the level of an envelope at which its voice ends, 60 decibels down.
	silence  = 0.001
	softGain = 0.45
	// shortestFade, in seconds, keeps a note's start and end from clicking.
	shortestFade = 0.002
)

type block [blockFrames]float32

// voice is a note that is sounding.
type voice struct {
	instrument *Instrument
	hertz      float64
	gain       float32
	// age and held are in seconds: since the note began, and until it is let go.
	age, held float64
	// level is the envelope's at the end of the last block.
	level float64
	// Phases go from 0 to 1.
	phases         [2]float32
	modulatorPhase float32
	lowPass        filter
	highPass       filter
	random         uint32
}

// remaining is the share of a change that is left after some of its seconds: 5% after all of them.
func remaining(after, seconds float64) float64 {
	return math.Exp(-3 * after / max(seconds, shortestFade))
}

func (s Sweep) at(age float64) float64 {
	if s.From == s.To {
		return s.To
	}
	return s.To + (s.From-s.To)*remaining(age, s.Seconds)
}

func (v *voice) nextLevel() float64 {
	e := &v.instrument.Envelope
	attack := max(e.Attack, shortestFade)
	switch {
	case v.age > v.held:
		return v.level * remaining(blockSeconds, e.Release)
	case v.age < attack:
		return v.age / attack
	default:
		return Sweep{1, e.Sustain, e.Decay}.at(v.age - attack)
	}
}

func (v *voice) ended() bool {
	return v.level < silence && v.age > min(v.held, v.instrument.Envelope.Attack+shortestFade)
}

// render makes the voice's next block.
func (v *voice) render(out *block) {
	in := v.instrument
	*out = block{}
	if in.Wave != Noise {
		v.addTone(out)
	}
	if in.Wave == Noise {
		v.mixNoise(out, 1)
	} else if in.Noise > 0 {
		v.mixNoise(out, float32(in.Noise))
	}
	if in.LowPass.To > 0 {
		v.lowPass.apply(out, in.LowPass.at(v.age), in.Resonance, false)
	}
	if in.HighPassHertz > 0 {
		v.highPass.apply(out, in.HighPassHertz, 0, true)
	}
	gain := v.gain * float32(v.level)
	v.age += blockSeconds
	v.level = v.nextLevel()
	change := (v.gain*float32(v.level) - gain) / blockFrames
	for i := range out {
		gain += change
		out[i] *= gain
	}
}

func (v *voice) addTone(out *block) {
	const vibratoHertz, vibratoDelay, highestStep = 5.5, 0.5, 0.45
	in := v.instrument
	semitones := in.Bend.at(v.age)
	if in.VibratoCents > 0 {
		semitones += in.VibratoCents / 100 * min(v.age/vibratoDelay, 1) * math.Sin(2*math.Pi*vibratoHertz*v.age)
	}
	step := func(cents float64) float32 {
		return float32(min(v.hertz*math.Exp2((semitones+cents/100)/12)/sampleRate, highestStep))
	}
	switch {
	case in.FMRatio > 0:
		v.addModulated(out, step(0))
	case in.DetuneCents > 0:
		v.phases[0] = addWave(out, in.Wave, v.phases[0], step(-in.DetuneCents/2), 0.7)
		v.phases[1] = addWave(out, in.Wave, v.phases[1], step(in.DetuneCents/2), 0.7)
	default:
		v.phases[0] = addWave(out, in.Wave, v.phases[0], step(0), 1)
	}
}

// addWave adds a wave whose phase moves by step in each sample, and returns the phase after it.
func addWave(out *block, wave Wave, phase, step, gain float32) float32 {
	for i := range out {
		phase = wrapped(phase + step)
		switch wave {
		case Sine:
			out[i] += gain * sine(phase)
		case Triangle:
			out[i] += gain * (1 - 4*abs(wrapped(phase+0.25)-0.5))
		case Square:
			out[i] += gain * 0.7 * (saw(wrapped(phase+0.5), step) - saw(phase, step))
		default:
			out[i] += gain * saw(phase, step)
		}
	}
	return phase
}

func (v *voice) addModulated(out *block, step float32) {
	const keepPositive = 16 // whole turns, more than the deepest modulation
	turns := float32(v.instrument.FMDepth.at(v.age) / (2 * math.Pi))
	modulatorStep := step * float32(v.instrument.FMRatio)
	for i := range out {
		v.phases[0] = wrapped(v.phases[0] + step)
		v.modulatorPhase = wrapped(v.modulatorPhase + modulatorStep)
		out[i] += sine(wrapped(keepPositive + v.phases[0] + turns*sine(v.modulatorPhase)))
	}
}

func (v *voice) mixNoise(out *block, share float32) {
	for i := range out {
		v.random = v.random*1664525 + 1013904223
		out[i] += share * (float32(int32(v.random))/(1<<31) - out[i])
	}
}

// wrapped returns the fraction of a phase that is not negative.
func wrapped(phase float32) float32 { return phase - float32(int32(phase)) }

func abs(n float32) float32 { return math.Float32frombits(math.Float32bits(n) &^ (1 << 31)) }

// sine is within 0.1% of the sine of a phase, and several times quicker than math.Sin.
func sine(phase float32) float32 {
	x := 1 - 2*phase
	parabola := 4 * x * (1 - abs(x))
	return parabola * (0.775 + 0.225*abs(parabola))
}

// saw rounds off the wave's jump over one step on each side, since a sharp one would add tones that are out of tune.
func saw(phase, step float32) float32 {
	value := 2*phase - 1
	if phase < step {
		after := 1 - phase/step
		return value + after*after
	}
	if phase > 1-step {
		before := 1 - (1-phase)/step
		return value - before*before
	}
	return value
}

// filter is a state-variable filter of two poles, which is stable at any cutoff.
type filter struct{ first, second float32 }

// apply filters a block. Resonance is from 0 to 1.
func (f *filter) apply(samples *block, cutoffHertz, resonance float64, highPass bool) {
	g := float32(math.Tan(math.Pi * min(cutoffHertz/sampleRate, 0.45)))
	feedback := g + float32(math.Sqrt2*(1-0.85*resonance))
	scale := 1 / (1 + g*feedback)
	first, second := f.first, f.second
	for i, sample := range samples {
		high := (sample - feedback*first - second) * scale
		band := g*high + first
		low := g*band + second
		first, second = band+g*high, low+g*band
		samples[i] = low
		if highPass {
			samples[i] = high
		}
	}
	f.first, f.second = first, second
}
