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
//	           8 that its game is Tracked, and 16 that it is Sparse; 32 that its machine is slow;
//	           64 that its period is not the default, and it has not been told the receiver's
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
// A notice is a packet whose first byte is too large for a count. Two have only that byte. The period notice adds a
// uvarint of nanoseconds, and goes only to a peer that has asked for it or sent one.
//
// The first release ignores the flags from 8 up. Between two machines it drops any notice as malformed.

import (
	"encoding/binary"
	"errors"
	"math"
	"time"
)

const (
	flagCheck      = 0x80
	flagSatisfied  = 0x04
	flagSlow       = 0x20
	flagAsksPeriod = 0x40
	desyncsMask    = 0x03
	methodMask     = 0x18
	methodShift    = 3

	noticePeriod  = 0x7d // the sender's Config.Period follows
	noticeLeaving = 0x7e // the sender has left
	noticeDropped = 0x7f // the match has gone on without the receiver

	heldLong = 255
	eighths  = 8
	unknown  = -1024

	// shortHeadBytes is what comes before the check, if each varint has one byte, as on all but the slowest links.
	shortHeadBytes = 7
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
	known        Frame // how many of the sender's inputs we had; decoded only
	heldMillis   uint8
	aheadEighths int32
	leadEighths  int32

	hasCheck   bool
	satisfied  bool
	slow       bool
	asksPeriod bool
	desyncs    int
	method     checkMethod
	check      check

	leavers playerSet

	inputs [MaxPlayers]runList // by the sender's players, in order; decoded only
	tails  [MaxPlayers]tail    // by player
}

// tail is the end of a leaver's inputs.
type tail struct {
	known        Frame
	start, count Frame
	inputs       runList // decoded only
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
			if i == 0 || *t.inputs[player].at(start + i) != *t.inputs[player].at(start + i - 1) {
				room--
			}
		}
		if room < 0 {
			return i
		}
	}
	return count
}

// appendHead encodes what comes before the runs.
func (p *packet) appendHead(out []byte) []byte {
	first := byte(p.count)
	if p.hasCheck {
		first |= flagCheck
	}
	ack, ahead, lead := zigzag(int32(p.ack-p.start)), zigzag(p.aheadEighths), zigzag(p.leadEighths)
	if ack|ahead|lead < 0x80 {
		out = append(out, first, byte(p.start), byte(p.start>>8), byte(ack), p.heldMillis, byte(ahead), byte(lead))
	} else {
		out = binary.AppendUvarint(append(out, first, byte(p.start), byte(p.start>>8)), ack)
		out = binary.AppendUvarint(binary.AppendUvarint(append(out, p.heldMillis), ahead), lead)
	}
	if p.hasCheck {
		flags := byte(p.desyncs) | byte(p.method)<<methodShift
		if p.satisfied {
			flags |= flagSatisfied
		}
		if p.slow {
			flags |= flagSlow
		}
		if p.asksPeriod {
			flags |= flagAsksPeriod
		}
		out = binary.AppendVarint(append(out, flags), int64(p.check.frames-p.start))
		out = binary.LittleEndian.AppendUint32(out, p.check.chain)
	}
	return out
}

// appendLeavers encodes the end of a packet in a match that has any.
func (p *packet) appendLeavers(out []byte, t *timeline) []byte {
	out = append(out, byte(p.leavers))
	for player := range Player(MaxPlayers) {
		tail := &p.tails[player]
		if p.leavers.has(player) {
			out = append(binary.AppendUvarint(out, uint64(tail.known)), byte(tail.count))
			if tail.count > 0 {
				out = appendRuns(binary.AppendUvarint(out, uint64(tail.start)), &t.inputs[player], tail.start, tail.count)
			}
		}
	}
	return out
}

func appendPeriodNotice(out []byte, period time.Duration) []byte {
	return binary.AppendUvarint(append(out, noticePeriod), uint64(period))
}

func decodePeriodNotice(data []byte) (period time.Duration, ok bool) {
	if len(data) == 0 || data[0] != noticePeriod {
		return 0, false
	}
	value, size := binary.Uvarint(data[1:])
	return time.Duration(value), size == len(data)-1 && value >= uint64(minPeriod) && value <= uint64(maxPeriod)
}

// zigzag gives the uvarint that has the same bytes as a varint.
func zigzag(value int32) uint64 { return uint64(uint32(value<<1 ^ value>>31)) }

func unzigzag(value uint64) int32 { return int32(value>>1) ^ -int32(value&1) }

// appendRuns takes at least one frame. It finds the last run first, as that is what the ring knows.
func appendRuns(out []byte, inputs *inputRing, start, count Frame) []byte {
	from, previous := max(inputs.heldSince(start+count-1), start), Input(0)
	if from > start {
		out, previous = appendRuns(out, inputs, start, from-start), *inputs.at(from - 1)
	}
	length, change := byte(start+count-from), uint64(*inputs.at(from)^previous)
	switch {
	case change < 1<<7:
		return append(out, length, byte(change))
	case change < 1<<14:
		return append(out, length, byte(change)|0x80, byte(change>>7))
	case change < 1<<21:
		return append(out, length, byte(change)|0x80, byte(change>>7)|0x80, byte(change>>14))
	}
	return binary.AppendUvarint(append(out, length), change)
}

// decode reads a packet from a peer with that many players, of whose inputs we have known frames.
func (p *packet) decode(data []byte, players int, known Frame) (ok bool) {
	if len(data) < shortHeadBytes || len(data) > MaxPacketBytes {
		return false
	}
	p.known = known
	p.count = Frame(data[0] &^ flagCheck)
	p.hasCheck = data[0]&flagCheck != 0
	p.start = known + Frame(int16(binary.LittleEndian.Uint16(data[1:])-uint16(known)))
	in := reader{data: data, at: 3}
	if ack, ahead, lead := uint64(data[3]), uint64(data[5]), uint64(data[6]); ack|ahead|lead < 0x80 {
		p.ack = p.start + Frame(unzigzag(ack))
		p.heldMillis = data[4]
		p.aheadEighths, p.leadEighths = unzigzag(ahead), unzigzag(lead)
		in.at = shortHeadBytes
	} else {
		p.ack = p.start + Frame(in.small())
		p.heldMillis = in.byte()
		p.aheadEighths, p.leadEighths = in.small(), in.small()
	}
	if p.hasCheck {
		flags := in.byte()
		p.desyncs = int(flags & desyncsMask)
		p.method = checkMethod(flags & methodMask >> methodShift)
		p.satisfied = flags&flagSatisfied != 0
		p.slow = flags&flagSlow != 0
		p.asksPeriod = flags&flagAsksPeriod != 0
		p.check.frames = p.start + Frame(in.small())
		p.check.chain = uint32(in.uint16()) | uint32(in.uint16())<<16
	}
	for player := range players {
		in.runs(&p.inputs[player], p.start, p.count)
	}
	p.leavers = 0
	if in.at < len(data) {
		p.decodeLeavers(&in)
	}
	return !in.failed && in.at == len(data)
}

func (p *packet) decodeLeavers(in *reader) {
	p.leavers = playerSet(in.byte())
	in.failed = in.failed || p.leavers == 0
	for player := range Player(MaxPlayers) {
		tail := &p.tails[player]
		if p.leavers.has(player) {
			tail.known = in.frame()
			tail.start, tail.inputs.count = 0, 0
			tail.count = Frame(in.byte())
			if tail.count > 0 {
				tail.start = in.frame()
				in.runs(&tail.inputs, tail.start, tail.count)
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

// runs reads that many inputs, from the frame start.
func (r *reader) runs(list *runList, start, count Frame) {
	list.count = 0
	if count > maxAheadFrames {
		r.failed = true
		return
	}
	data, at := r.data, r.at
	last := run{end: start}
	for count > 0 && at+1 < len(data) {
		length, change := Frame(data[at]), uint64(data[at+1])
		if length == 0 || length > count {
			break
		}
		// Inputs of up to 21 bits are most of what a session decodes, so they take no loop.
		switch {
		case change < 0x80:
			at += 2
		case at+2 < len(data) && data[at+2] < 0x80:
			change = change&0x7f | uint64(data[at+2])<<7
			at += 3
		case at+3 < len(data) && data[at+3] < 0x80:
			change = change&0x7f | uint64(data[at+2]&0x7f)<<7 | uint64(data[at+3])<<14
			at += 4
		default:
			r.at = at + 1
			change = r.uvarint()
			at = r.at
		}
		last = run{last.input ^ Input(change), last.end + length}
		list.runs[list.count] = last
		list.count++
		count -= length
	}
	r.at = at
	if count > 0 {
		r.failed = true
	}
}

// small reads a signed varint that fits in 16 bits.
func (r *reader) small() int32 {
	value := r.uvarint()
	if value > math.MaxUint16 {
		r.failed = true
		return 0
	}
	return unzigzag(value)
}
