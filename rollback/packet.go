package rollback

// An input packet repeats every input that the receiver has not acknowledged, so a lost packet
// costs one frame of latency and nothing is ever retransmitted. Varints are those of
// encoding/binary, and fixed-size numbers are little-endian.
//
//	byte     count of frames (low 7 bits); the top bit says that a check follows
//	uint16   start, the first frame carried, modulo 65,536
//	varint   how many of the receiver's inputs the sender has, less start
//	byte     milliseconds that the sender has had the newest of them; 255 is "long"
//	varint   start+count less the sender's clock, in eighths of a frame; -1024 is "unknown"
//	varint   the sender's lead over the receiver, in the same way
//	check, if present:
//	  byte     desyncs so far (low 2 bits); 4 says that the sender needs nothing more
//	  varint   how many frames the sender has confirmed, less start
//	  uint32   the top half of the checksum chain after those frames
//	for each of the sender's players, runs that add up to count:
//	  byte     the run's length
//	  uvarint  its input XOR the previous run's (0 before the first)

import (
	"encoding/binary"
	"errors"
	"math"
)

const (
	flagCheck     = 0x80
	flagSatisfied = 0x04
	desyncsMask   = 0x03

	heldLong = 255
	eighths  = 8
	unknown  = -1024

	maxHeaderBytes = 32
	maxRunSize     = 1 + binary.MaxVarintLen64
)

var errMalformed = errors.New("rollback: malformed packet")

type packet struct {
	start, count Frame
	ack          Frame
	heldMillis   uint8
	aheadEighths int32
	leadEighths  int32

	hasCheck  bool
	satisfied bool
	desyncs   int
	check     check

	inputs [MaxPlayers][maxAheadFrames]Input // by the sender's players, in order; decoded only
}

// check is a claim about every state up to a frame.
type check struct {
	frames Frame
	chain  uint32
}

// fit returns how many frames of these players' inputs, from start, surely fit in a packet.
func fit(t *timeline, players []Player, start, count Frame) Frame {
	room := (MaxPacketBytes - maxHeaderBytes) / maxRunSize
	if int(count)*len(players) <= room {
		return count
	}
	for i := range count {
		for _, player := range players {
			if i == 0 || t.at(start + i).inputs[player] != t.at(start + i - 1).inputs[player] {
				room--
			}
		}
		if room < 0 {
			return i
		}
	}
	return count
}

// appendTo encodes the packet, with inputs from the timeline.
func (p *packet) appendTo(out []byte, t *timeline, players []Player) []byte {
	first := byte(p.count)
	if p.hasCheck {
		first |= flagCheck
	}
	out = binary.LittleEndian.AppendUint16(append(out, first), uint16(p.start))
	out = binary.AppendVarint(out, int64(p.ack-p.start))
	out = append(out, p.heldMillis)
	out = binary.AppendVarint(out, int64(p.aheadEighths))
	out = binary.AppendVarint(out, int64(p.leadEighths))
	if p.hasCheck {
		flags := byte(p.desyncs)
		if p.satisfied {
			flags |= flagSatisfied
		}
		out = binary.AppendVarint(append(out, flags), int64(p.check.frames-p.start))
		out = binary.LittleEndian.AppendUint32(out, p.check.chain)
	}
	for _, player := range players {
		previous := Input(0)
		for frame, end := p.start, p.start+p.count; frame < end; {
			input, from := t.at(frame).inputs[player], frame
			for frame++; frame < end && t.at(frame).inputs[player] == input; {
				frame++
			}
			out = binary.AppendUvarint(append(out, byte(frame-from)), uint64(input^previous))
			previous = input
		}
	}
	return out
}

// decode reads a packet from a peer with that many players, of whose inputs we have known frames.
func (p *packet) decode(data []byte, players int, known Frame) error {
	if len(data) > MaxPacketBytes {
		return errMalformed
	}
	in := reader{data: data}
	first := in.byte()
	p.count, p.hasCheck = Frame(first&^flagCheck), first&flagCheck != 0
	p.start = known + Frame(int16(in.uint16()-uint16(known)))
	p.ack = p.start + Frame(in.small())
	p.heldMillis = in.byte()
	p.aheadEighths, p.leadEighths = in.small(), in.small()
	if p.hasCheck {
		flags := in.byte()
		p.desyncs, p.satisfied = int(flags&desyncsMask), flags&flagSatisfied != 0
		p.check.frames = p.start + Frame(in.small())
		p.check.chain = uint32(in.uint16()) | uint32(in.uint16())<<16
	}
	if p.count > maxAheadFrames {
		return errMalformed
	}
	for player := range players {
		input := Input(0)
		for rest := p.inputs[player][:p.count]; len(rest) > 0; {
			length := int(in.byte())
			if length == 0 || length > len(rest) {
				return errMalformed
			}
			input ^= Input(in.uvarint())
			for i := range length {
				rest[i] = input
			}
			rest = rest[length:]
		}
	}
	if in.failed || in.at != len(data) {
		return errMalformed
	}
	return nil
}

// reader takes numbers from a packet. After a failure it gives zeros.
type reader struct {
	data   []byte
	at     int
	failed bool
}

func (r *reader) byte() byte {
	if r.at >= len(r.data) {
		r.failed = true
		return 0
	}
	r.at++
	return r.data[r.at-1]
}

func (r *reader) uint16() uint16 { return uint16(r.byte()) | uint16(r.byte())<<8 }

func (r *reader) uvarint() uint64 {
	value, size := binary.Uvarint(r.data[r.at:])
	if size <= 0 {
		r.failed = true
		return 0
	}
	r.at += size
	return value
}

// small reads a signed varint that fits in 16 bits.
func (r *reader) small() int32 {
	zigzag := r.uvarint()
	if zigzag > math.MaxUint16 {
		r.failed = true
		return 0
	}
	return int32(zigzag>>1) ^ -int32(zigzag&1)
}
