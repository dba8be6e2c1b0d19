// Package synth plays songs that are written as notes. It makes their sound as it plays, so a song takes no memory
// beyond its notes, and those that ring at the end of the loop go on into its start.
package synth

// TicksPerBar divides evenly into sixteenths, triplets and thirty-seconds. A bar has four beats.
const TicksPerBar = 192

const beatsPerBar = 4

// Song does not change once it is made, so any number of players may share it.
type Song struct {
	BeatsPerMinute float64
	// Swing delays every second sixteenth note by this share of one.
	Swing       float64
	Instruments []Instrument
	// The sections of Intro are played once, and then those of Loop for ever. Loop is not empty.
	Intro, Loop []*Section
}

// Section is some bars, with their notes in the order in which they start.
type Section struct {
	Bars  int
	Notes []Note
}

// Note is one pitch on one instrument.
type Note struct {
	StartTick, Ticks uint16
	Instrument       uint8
	// Pitch is in semitones, as in MIDI: middle C is 60.
	Pitch uint8
	Soft  bool
}

// Wave is the shape of an instrument's tone.
type Wave uint8

// The waves, in the order of WaveNames.
const (
	Sine Wave = iota
	Triangle
	Square
	Saw
	Noise
)

// WaveNames returns what a song's file calls each Wave.
func WaveNames() []string { return []string{"sine", "triangle", "square", "saw", "noise"} }

// Instrument is how a note sounds. Times are in seconds.
type Instrument struct {
	Wave Wave
	// DetuneCents, unless 0, doubles the wave with one that is this much higher.
	DetuneCents float64
	// Noise is the share of the sound that is noise instead of the wave.
	Noise    float64
	Envelope Envelope
	// LowPass is a filter's cutoff in hertz, and HighPassHertz another's. Either is off at 0.
	LowPass       Sweep
	Resonance     float64
	HighPassHertz float64
	// Bend is added to the pitch, in semitones.
	Bend Sweep
	// FMDepth is how far, in radians, a sine wave at FMRatio times the pitch modulates a sine's phase.
	FMRatio float64
	FMDepth Sweep
	// VibratoCents sets in as a note is held.
	VibratoCents float64
	// Pan is from -1 for the left to 1. Echo and Reverb are the shares that are sent to those effects.
	Volume, Pan, Echo, Reverb float64
}

// Envelope is a note's loudness over time. Sustain is a share of the peak.
type Envelope struct{ Attack, Decay, Sustain, Release float64 }

// Sweep is a value that moves from one level to another, quickly at first, and is nearly there after Seconds.
type Sweep struct{ From, To, Seconds float64 }

// Seconds returns the lengths of the intro and of one pass of the loop.
func (s *Song) Seconds() (intro, loop float64) {
	length := func(sections []*Section) (seconds float64) {
		for _, section := range sections {
			seconds += s.seconds(section.Bars * TicksPerBar)
		}
		return seconds
	}
	return length(s.Intro), length(s.Loop)
}

// seconds is the time from the start of a section to one of its ticks.
func (s *Song) seconds(tick int) float64 {
	const sixteenth = TicksPerBar / 16
	inPair := tick % (2 * sixteenth)
	swung := float64(tick) + s.Swing*float64(min(inPair, 2*sixteenth-inPair))
	return swung / TicksPerBar * beatsPerBar * 60 / s.BeatsPerMinute
}
