package art

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/synth"
)

const (
	songFormat     = 1
	maxInstruments = 32
	maxSectionBars = 64
	// maxSongSections is for the intro and for the loop, each.
	maxSongSections = 64
	// maxSongNotes counts a section once, however often it is played.
	maxSongNotes = 10000
)

type songFile struct {
	Format       int
	Tempo, Swing float64
	Intro, Loop  []string
	Chord        map[string]string
	Instrument   map[string]instrumentFile
	Section      map[string]sectionFile
}

type instrumentFile struct {
	Wave                              string
	Envelope, Bend, FM                []float64
	LowPass                           []float64 `toml:"low_pass"`
	HighPass                          float64   `toml:"high_pass"`
	Transpose                         int
	Detune, Noise, Resonance, Vibrato float64
	Volume                            *float64
	Pan, Echo, Reverb                 float64
}

type sectionFile struct {
	Like   string
	Bars   int
	Chords string
	Play   map[string]string
}

// songReader turns a song's file into notes.
type songReader struct {
	*file
	in          songFile
	instruments []string
	chords      map[string]synth.Chord
	notesLeft   int
}

func readSong(f *file) *synth.Song {
	in, ok := decode[songFile](f, songFormat)
	if !ok {
		return nil
	}
	if len(in.Instrument) > maxInstruments {
		f.fail("instrument", "there are more than %d; remove some", maxInstruments)
		return nil
	}
	r := songReader{f, in, slices.Sorted(maps.Keys(in.Instrument)), map[string]synth.Chord{}, maxSongNotes}
	song := &synth.Song{BeatsPerMinute: f.within("tempo", in.Tempo, 30, 300), Swing: f.within("swing", in.Swing, 0, 0.5)}
	for _, name := range r.instruments {
		song.Instruments = append(song.Instruments, f.instrument("instrument."+name, in.Instrument[name]))
	}
	r.readChords()
	sections := r.sections()
	song.Intro, song.Loop = r.order("intro", in.Intro, sections), r.order("loop", in.Loop, sections)
	if len(in.Loop) == 0 {
		f.fail("loop", `list the sections that repeat, as in loop = ["verse", "chorus"]`)
	}
	return song
}

func (f *file) instrument(key string, in instrumentFile) synth.Instrument {
	ranged := func(name string, n, low, high float64) float64 { return f.within(key+"."+name, n, low, high) }
	out := synth.Instrument{
		Wave:        synth.Wave(f.choice(key+".wave", cmp.Or(in.Wave, "sine"), synth.WaveNames())),
		DetuneCents: ranged("detune", in.Detune, 0, 1200), VibratoCents: ranged("vibrato", in.Vibrato, 0, 200),
		Noise: ranged("noise", in.Noise, 0, 1), Resonance: ranged("resonance", in.Resonance, 0, 1),
		HighPassHertz: ranged("high_pass", in.HighPass, 0, maxNumber),
		Pan:           ranged("pan", in.Pan, -1, 1), Echo: ranged("echo", in.Echo, 0, 1), Reverb: ranged("reverb", in.Reverb, 0, 1),
		Envelope: synth.Envelope{Sustain: 1, Release: 0.05}, Volume: 0.1,
	}
	ranged("transpose", float64(in.Transpose), -48, 48)
	override(&out.Volume, in.Volume)
	ranged("volume", out.Volume, 0, 1)

	// list reads a list into parts. Limits has the lowest and highest value of each.
	list := func(name string, given []float64, form string, limits [][2]float64, parts ...*float64) {
		f.numbers(key+"."+name, given, form, parts...)
		for i := range min(len(given), len(parts)) {
			ranged(name, given[i], limits[i][0], limits[i][1])
		}
	}
	seconds, hertz, e := [2]float64{0, 10}, [2]float64{20, maxNumber}, &out.Envelope
	list("envelope", in.Envelope, "attack, decay, sustain, release", [][2]float64{seconds, seconds, {0, 1}, seconds}, &e.Attack, &e.Decay, &e.Sustain, &e.Release)
	list("low_pass", in.LowPass, "from, to, seconds", [][2]float64{hertz, hertz, seconds}, &out.LowPass.From, &out.LowPass.To, &out.LowPass.Seconds)
	list("bend", in.Bend, "semitones, seconds", [][2]float64{{-60, 60}, seconds}, &out.Bend.From, &out.Bend.Seconds)
	list("fm", in.FM, "ratio, depth, seconds", [][2]float64{{0.25, 16}, {0, 12}, seconds}, &out.FMRatio, &out.FMDepth.From, &out.FMDepth.Seconds)
	if in.FM != nil && (out.Wave != synth.Sine || in.Detune > 0) {
		f.fail(key+".fm", "it is for a plain sine wave; remove wave and detune, or fm")
	}
	return out
}

func (r *songReader) readChords() {
	for name, text := range sorted(r.in.Chord) {
		chord, err := synth.ParseChord(text)
		if err != nil {
			r.fail("chord."+name, "%v", err)
		}
		r.chords[name] = chord
	}
}

// sections reads those that are like another last, and only if all is well, so that a mistake is reported where it was typed.
func (r *songReader) sections() map[string]*synth.Section {
	sections := map[string]*synth.Section{}
	for _, inherits := range []bool{false, true} {
		if len(r.mistakes) > 0 {
			break
		}
		for name, section := range sorted(r.in.Section) {
			if (section.Like != "") == inherits {
				sections[name] = r.section("section."+name, section)
			}
		}
	}
	return sections
}

// inherited fills in what a section leaves out from the one that it is like.
func (r *songReader) inherited(key string, in sectionFile) sectionFile {
	if in.Like == "" {
		return in
	}
	r.choice(key+".like", in.Like, slices.Sorted(maps.Keys(r.in.Section)))
	base := r.in.Section[strings.TrimSpace(in.Like)]
	if base.Like != "" {
		r.fail(key+".like", "%.40q is itself like another section; name that one", in.Like)
	}
	play := cloned(base.Play)
	maps.Copy(play, in.Play)
	return sectionFile{Bars: cmp.Or(in.Bars, base.Bars), Chords: cmp.Or(in.Chords, base.Chords), Play: play}
}

func (r *songReader) section(key string, in sectionFile) *synth.Section {
	in = r.inherited(key, in)
	var chords []synth.Chord
	for name := range strings.FieldsSeq(strings.ReplaceAll(in.Chords, "|", " ")) {
		chord, known := r.chords[name]
		if !known {
			r.choice(key+".chords", name, slices.Sorted(maps.Keys(r.chords)))
			return nil
		}
		chords = append(chords, chord)
	}
	bars := cmp.Or(in.Bars, len(chords))
	if bars < 1 || bars > maxSectionBars {
		r.fail(key+".bars", "a section has from 1 to %d bars; set bars, or give each bar a chord", maxSectionBars)
		return nil
	}
	section := &synth.Section{Bars: bars}
	for name, pattern := range sorted(in.Play) {
		index := r.choice(key+".play."+name, name, r.instruments)
		part := synth.Part{Pattern: pattern, Instrument: uint8(index), Transpose: r.in.Instrument[name].Transpose, Bars: bars, Chords: chords}
		notes, err := part.Notes(r.notesLeft)
		if err != nil {
			r.fail(key+".play."+name, "%v", err)
		}
		r.notesLeft -= len(notes)
		section.Notes = append(section.Notes, notes...)
	}
	slices.SortStableFunc(section.Notes, func(a, b synth.Note) int { return cmp.Compare(a.StartTick, b.StartTick) })
	return section
}

func (r *songReader) order(key string, names []string, sections map[string]*synth.Section) (order []*synth.Section) {
	if len(names) > maxSongSections {
		r.fail(key, "it lists more than %d sections; remove some", maxSongSections)
		return nil
	}
	for _, name := range names {
		r.choice(key, name, slices.Sorted(maps.Keys(r.in.Section)))
		order = append(order, sections[strings.TrimSpace(name)])
	}
	return order
}
