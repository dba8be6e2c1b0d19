package audiofile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/hajimehoshi/go-mp3"
)

const (
	// mp3FrameBytes is the size of a Frame as the library gives it: two samples of 16 bits.
	mp3FrameBytes = 4
	// decoderDelay is how many frames late every MP3 decoder's output is.
	decoderDelay = 529
	// runUp is how many frames are decoded and dropped before a place that is sought, since a block borrows bytes
	// from those before it.
	runUp = 8 * 1152
)

// mp3Stream decodes as it plays, so that a long track takes no more memory than its file.
type mp3Stream struct {
	// library is nil once the file has proved to be damaged.
	library *mp3.Decoder
	// lead is how many frames the encoder put before the music.
	lead    int
	buffer  [1152 * mp3FrameBytes]byte
	pending []byte
}

// guarded returns a panic as an error. The library has some for damaged files.
func guarded(call func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errors.New("it is damaged")
		}
	}()
	return call()
}

// withoutTag drops an ID3 tag. The library would allocate whatever size it claims.
func withoutTag(file []byte) []byte {
	for len(file) >= 10 && bytes.HasPrefix(file, []byte("ID3")) {
		size := 0
		for _, b := range file[6:10] {
			size = size<<7 | int(b&0x7f)
		}
		file = file[min(10+size, len(file)):]
	}
	return file
}

// silence returns how many frames the encoder added at each end, from the header that LAME and FFmpeg write as a
// block of its own. They would be heard as a gap in a loop.
func silence(file []byte, rate int) (lead, tail int) {
	const delayOffset = 141
	head := file[:min(len(file), 48)]
	at := max(bytes.Index(head, []byte("Info")), bytes.Index(head, []byte("Xing")))
	if at < 0 || len(file) < at+delayOffset+4 {
		return 0, 0
	}
	block := 1152
	if rate < 32000 {
		block /= 2
	}
	both := int(binary.BigEndian.Uint32(file[at+delayOffset:]) >> 8)
	return block + both>>12 + decoderDelay, max(both&0xfff-decoderDelay, 0)
}

func newMP3(file []byte) (library *mp3.Decoder, err error) {
	err = guarded(func() error {
		library, err = mp3.NewDecoder(bytes.NewReader(file))
		return err
	})
	return library, err
}

func openMP3(file []byte) (*Track, error) {
	file = withoutTag(file)
	library, err := newMP3(file)
	if err != nil {
		return nil, fmt.Errorf("it is not an MP3 file that can be played (%w); export it again", err)
	}
	lead, tail := silence(file, library.SampleRate())
	open := func() decoder {
		library, _ := newMP3(file) // it has been read once
		m := &mp3Stream{library: library, lead: lead}
		m.skip(lead)
		return m
	}
	return &Track{library.SampleRate(), int(library.Length()/mp3FrameBytes) - lead - tail, open}, nil
}

func (m *mp3Stream) use(call func() error) {
	if m.library != nil && guarded(call) != nil {
		m.library = nil
	}
}

func (m *mp3Stream) skip(frames int) {
	for range frames {
		m.next()
	}
}

func (m *mp3Stream) seek(frame int) {
	from := max(m.lead+frame-runUp, 0)
	m.pending = nil
	m.use(func() error {
		_, err := m.library.Seek(int64(from)*mp3FrameBytes, io.SeekStart)
		return err
	})
	m.skip(m.lead + frame - from)
}

func (m *mp3Stream) next() (Frame, bool) {
	if len(m.pending) < mp3FrameBytes {
		m.use(func() error {
			count, err := m.library.Read(m.buffer[:])
			m.pending = m.buffer[:count]
			return err
		})
	}
	if len(m.pending) < mp3FrameBytes {
		return Frame{}, false
	}
	sample := func(at int) float32 { return float32(int16(binary.LittleEndian.Uint16(m.pending[at:]))) / (1 << 15) }
	frame := Frame{sample(0), sample(2)}
	m.pending = m.pending[mp3FrameBytes:]
	return frame, true
}
