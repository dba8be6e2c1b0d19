// Package sound plays a game's sounds and music, or stays silent if it cannot. It synthesizes the sounds that a game
// has no files for.
package sound

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

const (
	maxVoices = 24
	volume    = 0.6
	// A withdrawn sound fades over this many samples, since cutting it off would click.
	releaseSamples = sampleRate / 100
	// frameBytes is the size of one sample for both ears.
	frameBytes = 8
)

// Mixer adds up the sounds that are playing. It is safe for concurrent use.
type Mixer struct {
	bank   *bank
	mutex  sync.Mutex
	own    *Set
	voices []voice
	music  musicPlayer
	gain   float32
	// call is the cue of the part of a round's intro that is being played.
	call string
}

type voice struct {
	// samples are those still to play.
	samples     []float32
	left, right float32
	event       fight.Event
	released    bool
}

// NewMixer returns a silent mixer.
func NewMixer() *Mixer {
	return &Mixer{bank: newBank(), own: new(Set), gain: 1, music: musicPlayer{gain: 1}}
}

// SetSounds chooses the game's own sounds. Call it from the goroutine that calls Play and Cue.
func (m *Mixer) SetSounds(own *Set) { m.own = own }

// gainOf squares a percentage, so that the steps sound about even.
func gainOf(percent int) float32 { return float32(percent*percent) / (100 * 100) }

// SetVolume takes a percentage.
func (m *Mixer) SetVolume(percent int) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.gain = gainOf(percent)
}

// Announce makes the calls that open a round, which have no events. No input can change them, so
// none is withdrawn. Call it from one goroutine, with each state that is shown.
func (m *Mixer) Announce(state *fight.State, callsFight bool) {
	call := ""
	if state.Phase == fight.Intro {
		call = CueRound
		if callsFight {
			call = CueFight
		}
	}
	if call != m.call && call != "" {
		m.Cue(call)
	}
	m.call = call
}

// Play starts an event's sound, from the side of the view on which it happened. A sound that a
// rollback turned up is played whole: a blow with its crack cut off is not recognised.
func (m *Mixer) Play(match *roster.Match, state *fight.State, event fight.Event) {
	pan := float32(min(max((float64(event.X)-state.Camera.Float())/match.System.Arena.View.Float(), -0.5), 0.5))
	m.start(voice{samples: m.own.forEvent(m.bank, match, event), left: 1 - max(pan, 0), right: 1 + min(pan, 0), event: event})
}

// Cue starts one of the Cue sounds.
func (m *Mixer) Cue(name string) {
	samples, own := m.own.Shared[name]
	if !own {
		samples = m.bank.cues[name]
	}
	m.start(voice{samples: samples, left: 1, right: 1})
}

func (m *Mixer) start(v voice) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if len(m.voices) == maxVoices {
		m.voices = slices.Delete(m.voices, 0, 1)
	}
	m.voices = append(m.voices, v)
}

// Withdraw fades out the latest sound of an event that did not happen after all.
func (m *Mixer) Withdraw(event fight.Event) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for i := range slices.Backward(m.voices) {
		if v := &m.voices[i]; v.event == event && !v.released {
			v.samples = v.samples[:min(len(v.samples), releaseSamples)]
			v.released = true
			return
		}
	}
}

// Read fills out with stereo samples, as little-endian 32-bit floats. It never runs dry.
func (m *Mixer) Read(out []byte) (int, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	count := len(out) / frameBytes
	for at := range count {
		music := m.music.next()
		left, right := music[0], music[1]
		for i := range m.voices {
			sample := m.voices[i].next()
			left, right = left+sample*m.voices[i].left, right+sample*m.voices[i].right
		}
		binary.LittleEndian.PutUint32(out[at*frameBytes:], m.limit(left))
		binary.LittleEndian.PutUint32(out[at*frameBytes+4:], m.limit(right))
	}
	m.voices = slices.DeleteFunc(m.voices, func(v voice) bool { return len(v.samples) == 0 })
	return count * frameBytes, nil
}

func (v *voice) next() (sample float32) {
	if len(v.samples) == 0 {
		return 0
	}
	sample = v.samples[0]
	v.samples = v.samples[1:]
	if v.released {
		sample *= float32(len(v.samples)) / releaseSamples
	}
	return sample
}

// limit keeps many sounds at once from clipping.
func (m *Mixer) limit(sample float32) uint32 {
	return math.Float32bits(m.gain * float32(math.Tanh(volume*float64(sample))))
}
