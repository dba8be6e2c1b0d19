// Package audiofile reads WAV and MP3 files, and gives their sound at the mixer's rate. The files need not be trusted.
package audiofile

import (
	"bytes"
	"errors"
	"fmt"
)

// SampleRate is that of all that this package gives, in hertz.
const SampleRate = 48000

const minRate, maxRate = 8000, 192000

// Frame is a sample for the left ear and one for the right, from -1 to 1.
type Frame [2]float32

// decoder reads a file's frames at the file's own rate.
type decoder interface {
	// next reports false at the end, or where the file is damaged.
	next() (Frame, bool)
	seek(frame int)
}

// Track is a file that can be played. It does not change, so any number of streams may share it.
type Track struct {
	rate, frames int
	open         func() decoder
}

// Open reads the headers of a WAV or MP3 file, whatever its name says. It keeps data.
func Open(data []byte) (track *Track, err error) {
	switch {
	case bytes.HasPrefix(data, []byte("RIFF")):
		track, err = openWAV(data)
	case bytes.HasPrefix(data, []byte("ID3")) || bytes.HasPrefix(data, []byte{0xff}):
		track, err = openMP3(data)
	default:
		err = errors.New("it is neither a WAV nor an MP3 file; export it as one")
	}
	switch {
	case err != nil:
		return nil, err
	case track.rate < minRate || track.rate > maxRate:
		return nil, fmt.Errorf("it has %d samples a second; export it with %d to %d", track.rate, minRate, maxRate)
	case track.frames <= 0:
		return nil, errors.New("it is empty; export it again")
	}
	return track, nil
}

// Seconds is the track's length.
func (t *Track) Seconds() float64 { return float64(t.frames) / float64(t.rate) }

// Mono returns the whole track, with both ears mixed. Look at Seconds first.
func (t *Track) Mono() []float32 {
	samples := make([]float32, int(t.Seconds()*SampleRate))
	stream := t.Loop(0, 0)
	for i := range samples {
		frame := stream.Next()
		samples[i] = (frame[0] + frame[1]) / 2
	}
	return samples
}

// Stream plays a track.
type Stream struct {
	decoder decoder
	// at is the file's next frame. On reaching to, it goes back to from, if that is earlier.
	at, from, to int
	// The next frame to give lies a share of the way from recent[1] to recent[2].
	recent      [4]Frame
	share, step float64
}

// Loop plays the track from its start to the second to, and then repeats the part between the two seconds.
// If there is no such part, it plays the track once.
func (t *Track) Loop(from, to float64) *Stream {
	frame := func(seconds float64) int { return min(int(seconds*float64(t.rate)+0.5), t.frames) }
	s := &Stream{decoder: t.open(), from: frame(from), to: frame(to), share: 3, step: float64(t.rate) / SampleRate}
	if s.from >= s.to {
		s.from, s.to = t.frames, t.frames
	}
	return s
}

func (s *Stream) read() Frame {
	if s.at == s.to {
		if s.from == s.to {
			return Frame{}
		}
		s.at = s.from
		s.decoder.seek(s.at)
	}
	frame, ok := s.decoder.next()
	s.at++
	if !ok { // a damaged file falls silent
		s.from, s.to = s.at, s.at
	}
	return frame
}

// Next returns the next frame at SampleRate, from a Catmull-Rom curve through the file's. After the end it is silent.
func (s *Stream) Next() (frame Frame) {
	for ; s.share >= 1; s.share-- {
		s.recent = [...]Frame{s.recent[1], s.recent[2], s.recent[3], s.read()}
	}
	t := float32(s.share)
	for ear := range frame {
		a, b, c, d := s.recent[0][ear], s.recent[1][ear], s.recent[2][ear], s.recent[3][ear]
		frame[ear] = b + t/2*(c-a+t*(2*a-5*b+4*c-d+t*(3*(b-c)+d-a)))
	}
	s.share += s.step
	return frame
}
