package art

import (
	"encoding/binary"
	"flag"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/audiofile"
	"github.com/backstep/backstep/game/client/internal/synth"
)

var songsOut = flag.String("songs.out", "", "a folder for each built-in song, as stereo 32-bit floats at 48 kHz")

func loadSong(text string) (*synth.Song, error) {
	library, err := Load(fstest.MapFS{
		"theme.toml": {Data: []byte("format = 1\nmusic.menu.file = 'music/a.toml'")}, "music/a.toml": {Data: []byte(text)},
	})
	if err != nil {
		return nil, err
	}
	return library.Music(nil).Song, nil
}

func goldenSong(tb testing.TB) string {
	tb.Helper()
	text, err := os.ReadFile("testdata/song-v1.toml")
	require.NoError(tb, err)
	return string(text)
}

func TestTheGoldenSongOpensWhole(t *testing.T) {
	start := &synth.Section{Bars: 1, Notes: []synth.Note{{Ticks: 96, Pitch: 72}, {StartTick: 96, Ticks: 96, Pitch: 72, Soft: true}}}
	verse := []synth.Note{
		{Ticks: 128, Instrument: 1, Pitch: 45}, {Ticks: 128, Instrument: 1, Pitch: 76},
		{StartTick: 192, Ticks: 96, Instrument: 1, Pitch: 66}, {StartTick: 288, Ticks: 96, Instrument: 1, Pitch: 46},
	}
	want := &synth.Song{
		BeatsPerMinute: 120, Swing: 0.25,
		Instruments: []synth.Instrument{
			{FMRatio: 2, FMDepth: synth.Sweep{From: 3, Seconds: 0.5}, Envelope: synth.Envelope{Sustain: 1, Release: 0.05}, Volume: 0.1},
			{
				Wave: synth.Saw, DetuneCents: 10, Noise: 0.1, Envelope: synth.Envelope{Attack: 0.01, Decay: 0.2, Sustain: 0.5, Release: 0.3},
				LowPass: synth.Sweep{From: 4000, To: 900, Seconds: 0.4}, Resonance: 0.3, HighPassHertz: 80, Bend: synth.Sweep{From: -2, Seconds: 0.1},
				VibratoCents: 20, Volume: 0.2, Pan: -0.5, Echo: 0.25, Reverb: 0.75,
			},
		},
		Intro: []*synth.Section{start},
		Loop: []*synth.Section{
			{Bars: 2, Notes: verse},
			{Bars: 2, Notes: append([]synth.Note{{Ticks: 384, Pitch: 72}}, verse...)},
		},
	}
	for _, text := range []string{goldenSong(t), "\ufeff" + strings.ToUpper(strings.ReplaceAll(goldenSong(t), "\n", "\r\n\r\n"))} {
		song, err := loadSong(text)
		require.NoError(t, err)
		assert.Equal(t, want, song)
	}
}

func TestASongsMistakesNameTheirLineAndFix(t *testing.T) {
	for _, c := range []struct{ old, mistake, want string }{
		{"tempo = 120", "", "tempo: 0 is out of range"},
		{`loop = ["verse", "chorus"]`, "", "loop: list the sections"},
		{`"chorus"]`, `"chorsu"]`, `:5: loop: "chorsu" does not exist; did you mean "chorus"?`},
		{`"a2 e4"`, `"a2 h4"`, `:6: chord.am: "h4" is not a note`},
		{"[4000, 900, 0.4]", "[4000]", "instrument.lead.low_pass: write 3 numbers"},
		{"[2, 3, 0.5]", "[2, 30, 0.5]", "instrument.bell.fm: 30 is out of range"},
		{"transpose = 12", "wave = 'saw'", "instrument.bell.fm: it is for a plain sine wave"},
		{`"x o"`, `"x o x o x"`, "section.start.play.bell: bar 1: it has 5 steps"},
		{`"x o"`, `"x | o"`, "its 2 bars do not repeat evenly in the section's 1"},
		{`"x o"`, `"1"`, "the section has no chords"},
		{`"x o"`, `"c8"`, "is outside c0 to b8"},
		{"f#4 1", "f#4 3", "bar 2: its chord has 2 notes, and none numbered 3"},
		{"f#4 1", "f# 1", `bar 2: "f#" is not a step`},
		{"play.lead", "play.laed", `did you mean "lead"?`},
		{`"am bb"`, `"am b"`, `section.verse.chords: "b" does not exist`},
		{`like = "verse"`, `like = "chorus"`, "is itself like another section"},
		{"bars = 1", "bars = 65", "a section has from 1 to 64 bars"},
		{"bars = 1\nplay.bell = \"x o\"", "bars = 64\nplay.bell = '" + strings.Repeat("x+x+x+x+x ", 32) + "'", "too many notes"},
	} {
		require.Contains(t, goldenSong(t), c.old)
		_, err := loadSong(strings.Replace(goldenSong(t), c.old, c.mistake, 1))
		require.ErrorContains(t, err, "music/a.toml:")
		require.ErrorContains(t, err, c.want)
	}
}

func TestAThemeKeepsTheBuiltInMusicUnlessItAsksForSilence(t *testing.T) {
	library, err := Load(fstest.MapFS{"theme.toml": {Data: []byte("format = 1\nmusic.fight = {}")}})
	require.NoError(t, err)
	assert.NotNil(t, library.Theme.MenuMusic)
	assert.Nil(t, library.Theme.FightMusic)
}

func builtinSongs(tb testing.TB) map[string]*synth.Song {
	tb.Helper()
	songs := map[string]*synth.Song{}
	for _, content := range []fs.FS{assets.Pack("skyline"), assets.FS()} {
		library, err := Load(content)
		require.NoError(tb, err)
		songs[library.Theme.Title], songs["fight"] = library.Theme.MenuMusic.Song, library.Theme.FightMusic.Song
		for name, stage := range library.stages {
			require.NotNil(tb, stage.Music, name)
			songs[name] = stage.Music.Song
		}
	}
	return songs
}

// measure returns the mean (RMS) level in decibels, the highest sample, and the largest step between two samples.
func measure(frames []audiofile.Frame) (decibels, peak, step float64) {
	power := 0.0
	for i := 1; i < len(frames); i++ {
		for ear, sample := range frames[i] {
			power += float64(sample * sample)
			peak = max(peak, math.Abs(float64(sample)))
			step = max(step, math.Abs(float64(sample-frames[i-1][ear])))
		}
	}
	return 10 * math.Log10(power/float64(2*len(frames))), peak, step
}

func TestBuiltInSongsAreEquallyLoudAndLoopWithNoGapOrClick(t *testing.T) {
	for name, song := range builtinSongs(t) {
		intro, loop := song.Seconds()
		seam := int((intro + loop) * audiofile.SampleRate)
		frames, player := make([]audiofile.Frame, seam+audiofile.SampleRate), song.Play()
		for i := range frames {
			frames[i] = player.Next()
		}
		level, peak, _ := measure(frames)
		assert.InDelta(t, -19, level, 1, name)
		assert.Less(t, peak, 0.9, name)

		const millisecond = audiofile.SampleRate / 1000
		around, _, _ := measure(frames[seam-100*millisecond : seam+100*millisecond])
		assert.InDelta(t, level, around, 6, name)
		_, _, stepAtSeam := measure(frames[seam-2*millisecond : seam+2*millisecond])
		_, _, stepBefore := measure(frames[:seam-2*millisecond])
		assert.Less(t, stepAtSeam, stepBefore, name)
		t.Logf("%s: %.0f s, %.1f dB, peak %.2f, %.1f dB at the seam", name, loop, level, peak, around)

		if *songsOut != "" {
			raw, err := binary.Append(nil, binary.LittleEndian, frames)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(filepath.Join(*songsOut, name+".raw"), raw, 0o644))
		}
	}
}

// BenchmarkSong's time is for one second of music.
func BenchmarkSong(b *testing.B) {
	for name, song := range sorted(builtinSongs(b)) {
		b.Run(name, func(b *testing.B) {
			player := song.Play()
			for b.Loop() {
				for range audiofile.SampleRate {
					player.Next()
				}
			}
		})
	}
}

func FuzzSong(f *testing.F) {
	f.Add(goldenSong(f))
	f.Fuzz(func(t *testing.T, text string) {
		song, err := loadSong(text)
		if err != nil {
			return
		}
		player := song.Play()
		for range audiofile.SampleRate {
			if frame := player.Next(); !(max(frame[0], -frame[0], frame[1], -frame[1]) < 1) {
				t.Fatal(frame)
			}
		}
	})
}
