package synth

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const (
	// MaxChordNotes is the most in a chord, whose notes are numbered with one digit, and in one step.
	MaxChordNotes = 9
	// middleC is the pitch of a drum's x, which its instrument transposes.
	middleC                   = 60
	lowestPitch, highestPitch = 12, 119 // c0 and b8
)

// Chord is some pitches, which a pattern refers to by number.
type Chord []int

// ParseChord reads the names of notes, such as "a2 c4 e4".
func ParseChord(text string) (chord Chord, err error) {
	words := strings.Fields(text)
	if len(words) == 0 || len(words) > MaxChordNotes {
		return nil, fmt.Errorf(`write from 1 to %d notes, such as "a2 c4 e4"`, MaxChordNotes)
	}
	for _, word := range words {
		pitch, ok := parsePitch(word)
		if !ok {
			return nil, fmt.Errorf("%.20q is not a note; write one such as c4, f#3 or bb5", word)
		}
		chord = append(chord, pitch)
	}
	return chord, nil
}

func parsePitch(word string) (pitch int, ok bool) {
	if len(word) < 2 || word[0] < 'a' || word[0] > 'g' {
		return 0, false
	}
	octave := word[len(word)-1]
	accidental, known := map[string]int{"": 0, "#": 1, "b": -1}[word[1:len(word)-1]]
	inOctave := strings.IndexByte("c d ef g a b", word[0])
	return 12*int(octave-'0'+1) + inOctave + accidental, known && octave >= '0' && octave <= '8'
}

// Part is what one instrument plays in a section.
type Part struct {
	// Pattern is bars with | between them, which repeat to fill the section. A bar's words share its time evenly.
	Pattern    string
	Instrument uint8
	// Transpose is in semitones.
	Transpose int
	Bars      int
	// Chords has one for each bar, and repeats. It may be empty.
	Chords []Chord
}

// Notes returns the part's notes in the order in which they start, or an error if there are more than limit.
func (p *Part) Notes(limit int) ([]Note, error) {
	bars := strings.Split(strings.Trim(p.Pattern, "| \t\n"), "|")
	if p.Bars%len(bars) != 0 {
		return nil, fmt.Errorf("its %d bars do not repeat evenly in the section's %d; add or remove some", len(bars), p.Bars)
	}
	reader := partReader{Part: p}
	for bar := range p.Bars {
		if err := reader.readBar(bar, strings.Fields(bars[bar%len(bars)])); err != nil {
			return nil, fmt.Errorf("bar %d: %w", bar%len(bars)+1, err)
		}
		if len(reader.notes) > limit {
			return nil, errors.New("with it the song has too many notes; use a section twice instead of writing it twice")
		}
	}
	return reader.notes, nil
}

type partReader struct {
	*Part
	notes []Note
	// held is how many of the last notes are still sounding.
	held int
}

func (r *partReader) readBar(bar int, steps []string) error {
	const maxSteps = 32
	if len(steps) == 0 || len(steps) > maxSteps || TicksPerBar%len(steps) != 0 {
		return fmt.Errorf("it has %d steps; use 1, 2, 3, 4, 6, 8, 12, 16, 24 or 32", len(steps))
	}
	ticks := TicksPerBar / len(steps)
	for i, step := range steps {
		switch step {
		case ".":
			r.held = 0
		case "-":
			for held := range r.held {
				r.notes[len(r.notes)-1-held].Ticks += uint16(ticks)
			}
		default:
			note := Note{StartTick: uint16(bar*TicksPerBar + i*ticks), Ticks: uint16(ticks), Instrument: r.Instrument}
			if err := r.readStep(bar, step, note); err != nil {
				return err
			}
		}
	}
	return nil
}

// readStep adds a copy of note for each pitch in a step, such as "c4+e4".
func (r *partReader) readStep(bar int, step string, note Note) error {
	words := strings.Split(step, "+")
	if len(words) > MaxChordNotes {
		return fmt.Errorf("a step has more than %d notes; remove some", MaxChordNotes)
	}
	for _, word := range words {
		pitch, err := r.pitch(bar, word)
		if err != nil {
			return err
		}
		pitch += r.Transpose
		if pitch < lowestPitch || pitch > highestPitch {
			return fmt.Errorf("%.20q, as this instrument transposes it, is outside c0 to b8", word)
		}
		note.Pitch, note.Soft = uint8(pitch), word == "o"
		r.notes = append(r.notes, note)
	}
	r.held = len(words)
	return nil
}

func (r *partReader) pitch(bar int, word string) (int, error) {
	if word == "x" || word == "o" {
		return middleC, nil
	}
	if pitch, ok := parsePitch(word); ok {
		return pitch, nil
	}
	digit := strings.TrimRight(word, "'")
	number, err := strconv.Atoi(digit)
	switch {
	case err != nil:
		return 0, fmt.Errorf("%.20q is not a step; write a note such as f#4, the number of a chord's note, x, o, - or a dot", word)
	case len(r.Chords) == 0:
		return 0, fmt.Errorf("%.20q is a note of a chord, but the section has no chords; add them", word)
	}
	chord := r.Chords[bar%len(r.Chords)]
	if number < 1 || number > len(chord) {
		return 0, fmt.Errorf("its chord has %d notes, and none numbered %d", len(chord), number)
	}
	return chord[number-1] + 12*(len(word)-len(digit)), nil
}
