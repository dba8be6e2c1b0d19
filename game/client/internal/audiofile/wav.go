package audiofile

import (
	"encoding/binary"
	"errors"
	"math"
)

// The encodings of a WAV file's samples. An extensible one names the real encoding further on.
const (
	wavInteger    = 1
	wavFloat      = 3
	wavExtensible = 0xfffe
)

// wav reads samples where they lie. Ebitengine's reader takes neither the 24-bit nor the floating-point files that
// audio editors export.
type wav struct {
	samples               []byte
	channels, sampleBytes int
	float                 bool
	at                    int
}

// chunk returns the body of the first chunk with a name, or as much of it as the file has. Recorders that cannot
// seek write a size that is too large.
func chunk(file []byte, name string) []byte {
	for rest := file[min(len(file), 12):]; len(rest) >= 8; {
		size := int(min(uint64(binary.LittleEndian.Uint32(rest[4:])), uint64(len(rest)-8)))
		if string(rest[:4]) == name {
			return rest[8 : 8+size]
		}
		rest = rest[min(8+size+size%2, len(rest)):]
	}
	return nil
}

func openWAV(file []byte) (*Track, error) {
	format := chunk(file, "fmt ")
	if len(format) < 16 {
		return nil, errors.New("it is not a whole WAV file; export it again")
	}
	field := func(offset int) int { return int(binary.LittleEndian.Uint16(format[offset:])) }
	encoding, bits := field(0), field(14)
	if encoding == wavExtensible && len(format) >= 26 {
		encoding = field(24)
	}
	w := wav{samples: chunk(file, "data"), channels: field(2), sampleBytes: bits / 8, float: encoding == wavFloat}
	if integer := encoding == wavInteger && bits%8 == 0 && bits >= 8 && bits <= 32; !integer && (!w.float || bits != 32) {
		return nil, errors.New("its encoding is not supported; export it as PCM of 8 to 32 bits, or as 32-bit float")
	}
	if w.channels != 1 && w.channels != 2 {
		return nil, errors.New("it is neither mono nor stereo; export it as one of those")
	}
	open := func() decoder { return new(w) }
	return &Track{int(binary.LittleEndian.Uint32(format[4:])), len(w.samples) / (w.channels * w.sampleBytes), open}, nil
}

func (w *wav) seek(frame int) { w.at = frame * w.channels * w.sampleBytes }

func (w *wav) next() (Frame, bool) {
	end := w.at + w.channels*w.sampleBytes
	if end > len(w.samples) {
		return Frame{}, false
	}
	frame := Frame{w.sample(w.at), w.sample(end - w.sampleBytes)}
	w.at = end
	return frame, true
}

func (w *wav) sample(at int) float32 {
	var word [4]byte
	copy(word[4-w.sampleBytes:], w.samples[at:])
	bits := binary.LittleEndian.Uint32(word[:])
	switch {
	case w.float && math.IsNaN(float64(math.Float32frombits(bits))):
		return 0
	case w.float:
		return min(max(math.Float32frombits(bits), -1), 1)
	case w.sampleBytes == 1: // only these have no sign
		bits ^= 1 << 31
	}
	return float32(int32(bits)) / (1 << 31)
}
