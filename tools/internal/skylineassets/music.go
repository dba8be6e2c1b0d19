package main

import (
	"math"
	"strconv"
	"strings"
)

const (
	stepsInBar = 16
	// loudness is the root mean square of a finished song, about 18 decibels below the most that a file holds.
	loudness = 0.125
)

// chord is a bass note and four above it, as MIDI notes.
type chord [5]int

// song is an introduction, and bars that repeat. The file goes on for a bar and a half into the repeat, and loops
// from one bar after the introduction, so that notes which ring across the seam are there on both sides of it.
type song struct {
	beatsPerMinute float64
	introBars      int
	// chords and melody have an entry for each bar. A melody has eight steps: a note, - to hold it, or a dot.
	chords []chord
	melody []string
	// The rest have a character for each step of a bar. A digit is a loudness, but in bass and arpeggio a chord's note.
	kick, snare, fill, hat, bass, arpeggio string
}

func songs() map[string]song {
	g, a, fSharpMinor, bMinor := chord{31, 59, 62, 66, 69}, chord{33, 57, 61, 64, 71}, chord{30, 57, 61, 64, 69}, chord{35, 57, 62, 66, 73}
	eMinor, d := chord{28, 55, 59, 62, 66}, chord{38, 57, 62, 64, 66}
	return map[string]song{
		"stages/skybridge/music.mp3": {
			beatsPerMinute: 160, introBars: 2,
			chords: []chord{bMinor, bMinor, g, g, eMinor, eMinor, fSharpMinor, a, g, a, fSharpMinor, bMinor, eMinor, fSharpMinor, g, a},
			melody: []string{
				"71 - . 74 . 76 78 -", "- - 76 74 76 - 74 .", "71 - . 74 . 76 78 -", "81 - 78 - 76 - - .",
				"79 - . 78 . 76 74 -", "76 - - 71 - - . .", "73 - . 76 . 78 81 -", "- - 76 - 78 - 81 -",
				"83 - - 81 - - 78 -", "81 - - 76 - - 73 76", "81 - - 78 - - 76 -", "78 - - - 74 - 76 78",
				"79 - - 78 - - 74 -", "76 - - 78 - - 81 -", "83 - - 86 - - 83 -", "85 - - - 81 - - .",
			},
			kick: "9.........9..5..", snare: "....9..2.2..9..2", fill: "....9..3.5.57799", hat: "5.7.5.735.7.5373",
			bass: "0..0..1.0.0..01.", arpeggio: "1234324312343243",
		},
		"music/title.mp3": {
			beatsPerMinute: 100,
			chords:         []chord{g, a, fSharpMinor, bMinor, eMinor, a, d, d},
			melody: []string{
				"71 - - 69 - - 66 -", "69 - - 64 - - . .", "69 - - 66 - - 64 -", "66 - - - - - . .",
				"67 - - 66 - - 62 -", "64 - - 66 - - 69 -", "74 - - - - - - -", ". . . . . . . .",
			},
			kick: "6.....3...5.....", snare: "....3.......3...", fill: "....3.......3.22", hat: "2.4.2.4.2.4.2.42",
			bass: "0.....0...0...1.", arpeggio: "1.3.2.4.3.4.2.3.",
		},
	}
}

// saws plays detuned saw waves through a filter that closes from one cutoff to another.
func saws(seconds float64, note int, detune, attack, from, to float64) signal {
	voices, f := [3]oscillator{{0.1}, {0.45}, {0.8}}, filter{}
	const release = 0.06
	return generate(seconds+release, func(t float64) float64 {
		pitch, sum := hertz(note)*(1+0.004*ramp(t, 0.2, 0.5)*math.Sin(36*t)), 0.0
		for i := range voices {
			sum += voices[i].saw(pitch*(1+detune*float64(i-1))) / 2
		}
		return f.low(sum, to+(from-to)*decay(t, 0.09), 1) * ramp(t, 0, attack) * ramp(t, seconds+release, seconds)
	})
}

func bassNote(seconds float64, note int) signal {
	var sub oscillator
	return generate(seconds, func(t float64) float64 {
		return sub.sine(hertz(note)) * ramp(t, 0, 0.004) * ramp(t, seconds, 0.6*seconds)
	}).
		add(saws(seconds-0.06, note+12, 0.006, 0.003, 1900, 420), 0, 0.9)
}

// mixdown is a song that is being played into two channels. What is sent to echo is repeated from side to side.
type mixdown struct {
	song
	step              float64
	left, right, echo signal
}

func (m *mixdown) play(s signal, start, gain, pan, echo float64) {
	m.left.add(s, start, gain*(1-pan))
	m.right.add(s, start, gain*(1+pan))
	m.echo.add(s, start, gain*echo)
}

// each calls play with the second, the digit and the length in seconds of each note in a bar's pattern.
func (m *mixdown) each(pattern string, start float64, play func(at float64, digit int, seconds float64)) {
	for i, char := range pattern {
		if char != '.' {
			rest := pattern[i+1:]
			play(start+m.step*float64(i), int(char-'0'), m.step*float64(1+len(rest)-len(strings.TrimLeft(rest, "."))))
		}
	}
}

func (m *mixdown) harmony(notes chord, start float64) {
	for i, note := range notes[1:] {
		m.play(saws(stepsInBar*m.step, note, 0.007, 0.25, 1500, 1900), start, 0.085, 0.8*float64(i%2*2-1), 0)
	}
	m.each(m.arpeggio, start, func(at float64, digit int, _ float64) {
		m.play(chime(0.3, hertz(notes[digit]+12), 2), at, 0.11, 0.2*float64(digit)-0.5, 0.6)
	})
}

func (m *mixdown) rhythm(bar int, start float64) {
	snare := m.snare
	if bar%8 == 7 {
		snare = m.fill
	}
	if bar%8 == 0 {
		m.play(noise(1.3, 9000, 6000, 0), start, 0.22, 0, 0)
	}
	m.each(m.kick, start, func(at float64, digit int, _ float64) { m.play(drum(0.2, 190, 50), at, 0.085*float64(digit), 0, 0) })
	m.each(snare, start, func(at float64, digit int, _ float64) {
		m.play(noise(0.17, 3600, 2200, 0).add(drum(0.09, 330, 185), 0, 0.7), at, 0.065*float64(digit), 0, 0.08)
	})
	m.each(m.hat, start, func(at float64, digit int, _ float64) {
		m.play(noise(0.06, 9500, 9000, 0), at, 0.04*float64(digit), 0.3, 0)
	})
	m.each(m.bass, start, func(at float64, digit int, seconds float64) {
		m.play(bassNote(seconds, m.chords[bar][0]+12*digit), at, 0.27, 0, 0)
	})
}

func (m *mixdown) lead(bar string, start float64) {
	steps := strings.Fields(bar)
	for i, word := range steps {
		note, err := strconv.Atoi(word)
		if err != nil {
			continue
		}
		length := 1
		for i+length < len(steps) && steps[i+length] == "-" {
			length++
		}
		m.play(saws(2*m.step*float64(length)-0.03, note, 0.004, 0.008, 7*hertz(note), 4*hertz(note)), start+2*m.step*float64(i), 0.22, 0, 0.45)
	}
}

func (s song) render() recording {
	step := 60 / s.beatsPerMinute / 4
	bars := s.introBars + len(s.chords) + 2
	length := int((float64(bars) - 0.5) * stepsInBar * step * sampleRate)
	m := mixdown{s, step, make(signal, length), make(signal, length), make(signal, length)}
	for i := range bars {
		start, bar := float64(i)*stepsInBar*step, (i-s.introBars+len(s.chords))%len(s.chords)
		m.harmony(s.chords[bar], start)
		if i >= s.introBars {
			m.rhythm(bar, start)
			m.lead(s.melody[bar], start)
		}
	}
	if intro := float64(s.introBars) * stepsInBar * step; intro > 0 {
		m.play(noise(intro+0.2, 300, 7000, intro), 0, 0.3, 0, 0)
	}
	out := recording{m.left, m.right}
	for repeat := range 4 {
		out[repeat%2].add(m.echo, 3*step*float64(repeat+1), math.Pow(0.55, float64(repeat)))
	}
	return out.mastered()
}

// mastered sets the loudness, and rounds off the few peaks that would clip.
func (r recording) mastered() recording {
	const ceiling = 0.8
	power := 0.0
	for _, channel := range r {
		for _, sample := range channel {
			power += sample * sample / float64(len(r)*len(channel))
		}
	}
	for _, channel := range r {
		for i := range channel {
			channel[i] = ceiling * math.Tanh(channel[i]*loudness/math.Sqrt(power)/ceiling)
		}
	}
	return r
}
