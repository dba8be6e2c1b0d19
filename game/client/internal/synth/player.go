package synth

import (
	"math"
	"slices"

	"github.com/backstep/backstep/game/client/internal/audiofile"
)

// maxVoices bounds the work for each sample. With one more note, the oldest ends.
const maxVoices = 40

// Player plays a song for ever.
type Player struct {
	song *Song
	// position counts the sections that have been played, and nextNote the notes of the present one.
	position, nextNote int
	// seconds is the time since the present section began.
	seconds float64
	voices  []voice
	started uint32

	echo        echo
	reverb      reverb
	left, right block
	nextFrame   int
}

// Play starts the song from its beginning.
func (s *Song) Play() *Player {
	dottedEighth := 0.75 * 60 / s.BeatsPerMinute
	return &Player{
		song: s, voices: make([]voice, 0, maxVoices), nextFrame: blockFrames,
		echo: echo{newDelay(dottedEighth), newDelay(dottedEighth)}, reverb: newReverb(),
	}
}

// Next returns the next frame, at audiofile.SampleRate.
func (p *Player) Next() audiofile.Frame {
	if p.nextFrame == blockFrames {
		p.startNotes()
		p.render()
		p.nextFrame = 0
	}
	frame := audiofile.Frame{limited(p.left[p.nextFrame]), limited(p.right[p.nextFrame])}
	p.nextFrame++
	return frame
}

func (p *Player) section() *Section {
	if p.position < len(p.song.Intro) {
		return p.song.Intro[p.position]
	}
	return p.song.Loop[(p.position-len(p.song.Intro))%len(p.song.Loop)]
}

// startNotes starts those that are due in the next block.
func (p *Player) startNotes() {
	p.seconds += blockSeconds
	for {
		section := p.section()
		for ; p.nextNote < len(section.Notes) && p.song.seconds(int(section.Notes[p.nextNote].StartTick)) < p.seconds; p.nextNote++ {
			p.start(section.Notes[p.nextNote])
		}
		length := p.song.seconds(section.Bars * TicksPerBar)
		if p.seconds <= length {
			return
		}
		p.seconds -= length
		p.position, p.nextNote = p.position+1, 0
	}
}

func (p *Player) start(note Note) {
	const concertPitch, concertHertz = 69, 440
	if len(p.voices) == maxVoices {
		p.voices = slices.Delete(p.voices, 0, 1)
	}
	p.started++
	instrument := &p.song.Instruments[note.Instrument]
	v := voice{
		instrument: instrument,
		hertz:      concertHertz * math.Exp2((float64(note.Pitch)-concertPitch)/12),
		gain:       float32(instrument.Volume),
		held:       p.song.seconds(int(note.StartTick+note.Ticks)) - p.song.seconds(int(note.StartTick)),
		phases:     [2]float32{0, 0.25},
		random:     p.started * 2654435761,
	}
	if note.Soft {
		v.gain *= softGain
	}
	p.voices = append(p.voices, v)
}

func (p *Player) render() {
	var samples, toEcho, toReverb block
	p.left, p.right = block{}, block{}
	for i := range p.voices {
		v := &p.voices[i]
		v.render(&samples)
		pan := float32(v.instrument.Pan)
		send(&p.left, &samples, 1-max(pan, 0))
		send(&p.right, &samples, 1+min(pan, 0))
		send(&toEcho, &samples, float32(v.instrument.Echo))
		send(&toReverb, &samples, float32(v.instrument.Reverb))
	}
	p.voices = slices.DeleteFunc(p.voices, func(v voice) bool { return v.ended() })
	p.echo.add(&toEcho, &p.left, &p.right)
	p.reverb.add(&toReverb, &p.left, &p.right)
}

func send(to, samples *block, gain float32) {
	if gain == 0 {
		return
	}
	for i, sample := range samples {
		to[i] += gain * sample
	}
}
