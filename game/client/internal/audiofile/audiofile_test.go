package audiofile

import (
	"encoding/binary"
	"math"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// wavFile encodes samples, which are given as their bytes.
func wavFile(encoding, channels, rate, bits uint32, samples ...byte) []byte {
	file := []byte("RIFF\x00\x00\x00\x00WAVELIST\x03\x00\x00\x00odd\x00fmt ")
	for _, field := range []uint32{16, encoding | channels<<16, rate, 0, bits << 16} {
		file = binary.LittleEndian.AppendUint32(file, field)
	}
	return append(append(file, "data\xff\xff\xff\xff"...), samples...)
}

// tone is a second and a half of 200 Hz on the left and 300 on the right, at half of full scale.
func tone(tb testing.TB) []byte {
	tb.Helper()
	file, err := os.ReadFile("testdata/tone.mp3")
	require.NoError(tb, err)
	return file
}

func TestEveryDepthOfWAVReadsAlike(t *testing.T) {
	for _, file := range [][]byte{
		wavFile(wavInteger, 2, SampleRate, 8, 0xc0, 0x60),
		wavFile(wavInteger, 2, SampleRate, 16, 0, 0x40, 0, 0xe0),
		wavFile(wavInteger, 2, SampleRate, 24, 0, 0, 0x40, 0, 0, 0xe0),
		wavFile(wavInteger, 2, SampleRate, 32, 0, 0, 0, 0x40, 0, 0, 0, 0xe0),
		wavFile(wavFloat, 2, SampleRate, 32, 0, 0, 0, 0x3f, 0, 0, 0x80, 0xbe),
	} {
		track, err := Open(file)
		require.NoError(t, err)
		stream := track.Loop(0, 0)
		assert.Equal(t, []Frame{{0.5, -0.25}, {}}, []Frame{stream.Next(), stream.Next()})
	}
}

func TestAFileThatCannotBePlayedSaysWhy(t *testing.T) {
	for want, file := range map[string][]byte{
		"neither a WAV nor an MP3": []byte("OggS"),
		"not a whole WAV":          []byte("RIFF"),
		"encoding is not":          wavFile(2, 1, 8000, 4, 1),
		"neither mono nor stereo":  wavFile(wavInteger, 0, 8000, 8, 1),
		"1 samples a second":       wavFile(wavInteger, 1, 1, 8, 1),
		"it is empty":              wavFile(wavInteger, 1, 8000, 16, 1),
		"not an MP3":               []byte("ID3\x04\x00\x00\x7f\x7f\x7f\x7f"),
	} {
		_, err := Open(file)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnMP3LoopsWithNoGapOrClick(t *testing.T) {
	track, err := Open(tone(t))
	require.NoError(t, err)
	assert.InDelta(t, 1.5, track.Seconds(), 1e-9, "without the encoder's silence")
	stream, worst := track.Loop(0.4, 1.4), 0.0
	for i := range 3 * SampleRate {
		frame := stream.Next()
		for ear, pitch := range [...]float64{200, 300} {
			if i > SampleRate/10 {
				worst = max(worst, math.Abs(float64(frame[ear])-0.5*math.Sin(2*math.Pi*pitch*float64(i)/SampleRate)))
			}
		}
	}
	assert.Less(t, worst, 0.05)
}

func FuzzOpen(f *testing.F) {
	f.Add(tone(f)[:3000])
	f.Add(wavFile(wavFloat, 1, 8000, 32, 0xff, 0xff, 0xff, 0x7f, 0, 0, 0x80, 0x7f))
	f.Fuzz(func(t *testing.T, file []byte) {
		track, err := Open(file)
		if err != nil {
			return
		}
		stream := track.Loop(track.Seconds()/2, track.Seconds())
		for range 6000 {
			if frame := stream.Next(); !(max(frame[0], -frame[0], frame[1], -frame[1]) < 2) {
				t.Fatal(frame)
			}
		}
	})
}
