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
//	  byte     desyncs so far (low 2 bits); 4 says that the sender needs nothing more;
//	           8 that its game is Tracked, and 16 that it is Sparse
//	  varint   how many frames the sender has confirmed, less start
//	  uint32   the top half of the checksum chain after those frames
//	for each of the sender's players, runs that add up to count:
//	  byte     the run's length
//	  uvarint  its input XOR the previous run's (0 before the first)
//	leavers, once a match of three or more machines has any:
//	  byte     a bit for each player who has left; then for each of them:
//	  uvarint  how many of their inputs the sender has
//	  byte     count of those passed on; unless that is 0:
//	  uvarint  the first frame passed on, then runs as above
//
// Such a match also has two notices, each a packet of one byte.

import (
	"encoding/binary"
	"errors"
	"math"
)

const (
	flagCheck     = 0x80
	flagSatisfied = 0x04
	desyncsMask   = 0x03
	methodMask    = 0x18
	methodShift   = 3

	noticeLeaving = 0x7e // the sender has left
	noticeDropped = 0x7f // the match has gone on without the receiver

	heldLong = 255
	eighths  = 8
	unknown  = -1024

	maxHeaderBytes = 32
	maxRunSize     = 1 + binary.MaxVarintLen64
	maxRuns        = (MaxPacketBytes - maxHeaderBytes) / maxRunSize
	// tailRuns bounds what is passed on of one leaver. There are two at most, as two machines remain.
	tailRuns = 16
	// leaversRuns is the room that they take, with their numbers.
	leaversRuns = 2*tailRuns + 3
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
	method    checkMethod
	check     check

	inputs [MaxPlayers][maxAheadFrames]Input // by the sender's players, in order; decoded only

	leavers playerSet
	tails   [MaxPlayers]tail // by player
}

// tail is the end of a leaver's inputs.
type tail struct {
	known        Frame
	start, count Frame
	inputs       [maxAheadFrames]Input // decoded only
}

// check is a claim about every state up to a frame.
type check struct {
	frames Frame
	chain  uint32
}

// framesThatFit returns how many frames of these players' inputs, from start, make no more than room runs.
func framesThatFit(t *timeline, players []Player, start, count Frame, room int) Frame {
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
		flags := byte(p.desyncs) | byte(p.method)<<methodShift
		if p.satisfied {
			flags |= flagSatisfied
		}
		out = binary.AppendVarint(append(out, flags), int64(p.check.frames-p.start))
		out = binary.LittleEndian.AppendUint32(out, p.check.chain)
	}
	for _, player := range players {
		out = appendRuns(out, t, player, p.start, p.count)
	}
	if p.leavers == 0 {
		return out
	}
	out = append(out, byte(p.leavers))
	for player := range Player(MaxPlayers) {
		tail := &p.tails[player]
		if p.leavers.has(player) {
			out = append(binary.AppendUvarint(out, uint64(tail.known)), byte(tail.count))
			if tail.count > 0 {
				out = appendRuns(binary.AppendUvarint(out, uint64(tail.start)), t, player, tail.start, tail.count)
			}
		}
	}
	return out
}

func appendRuns(out []byte, t *timeline, player Player, start, count Frame) []byte {
	previous := Input(0)
	for frame, end := start, start+count; frame < end; {
		input := t.at(frame).inputs[player]
		from := frame
		for frame++; frame < end && t.at(frame).inputs[player] == input; {
			frame++
		}
		out = binary.AppendUvarint(append(out, byte(frame-from)), uint64(input^previous))
		previous = input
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
	p.count = Frame(first &^ flagCheck)
	p.hasCheck = first&flagCheck != 0
	p.start = known + Frame(int16(in.uint16()-uint16(known)))
	p.ack = p.start + Frame(in.small())
	p.heldMillis = in.byte()
	p.aheadEighths, p.leadEighths = in.small(), in.small()
	if p.hasCheck {
		flags := in.byte()
		p.desyncs = int(flags & desyncsMask)
		p.method = checkMethod(flags & methodMask >> methodShift)
		p.satisfied = flags&flagSatisfied != 0
		p.check.frames = p.start + Frame(in.small())
		p.check.chain = uint32(in.uint16()) | uint32(in.uint16())<<16
	}
	for player := range players {
		in.runs(&p.inputs[player], p.count)
	}
	p.leavers = 0
	if in.at < len(data) {
		p.decodeLeavers(&in)
	}
	if in.failed || in.at != len(data) {
		return errMalformed
	}
	return nil
}

func (p *packet) decodeLeavers(in *reader) {
	p.leavers = playerSet(in.byte())
	in.failed = in.failed || p.leavers == 0
	for player := range Player(MaxPlayers) {
		tail := &p.tails[player]
		if p.leavers.has(player) {
			tail.known = in.frame()
			tail.start = 0
			tail.count = Frame(in.byte())
			if tail.count > 0 {
				tail.start = in.frame()
				in.runs(&tail.inputs, tail.count)
			}
			in.failed = in.failed || tail.count > tail.known-tail.start
		}
	}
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

func (r *reader) frame() Frame {
	value := r.uvarint()
	if value > uint64(never) {
		r.failed = true
		return 0
	}
	return Frame(value)
}

// runs reads that many inputs.
func (r *reader) runs(inputs *[maxAheadFrames]Input, count Frame) {
	if count > maxAheadFrames {
		r.failed = true
		return
	}
	input := Input(0)
	for rest := inputs[:count]; len(rest) > 0; {
		length := int(r.byte())
		if length == 0 || length > len(rest) {
			r.failed = true
			return
		}
		input ^= Input(r.uvarint())
		for i := range length {
			rest[i] = input
		}
		rest = rest[length:]
	}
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
