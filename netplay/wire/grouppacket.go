package wire

import (
	"encoding/binary"
	"time"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// MaxPacketFrames is the most frames in a packet of either direction.
	MaxPacketFrames = 60
	// RepairFrames is how far back a relay sends lost frames again in packets. Older ones are asked for in blocks.
	RepairFrames = 4 * BlockFrames

	// timeUnit is that of the times in a GroupFrames.
	timeUnit = 100 * time.Microsecond
	// maxTimeUnits is over three years.
	maxTimeUnits = 1 << 40
	activeFlag   = 1
)

// Hold is why a group's clock stands still.
type Hold byte

// The holds. A client takes any other for HoldIdle.
const (
	HoldNone Hold = iota
	// HoldWaiting lasts until the match starts.
	HoldWaiting
	HoldPause
	HoldLoad
	// HoldIdle is for when no player is sending inputs, and HoldReturn gives the players time to come back to a resumed match.
	HoldIdle
	HoldReturn
	// HoldStopped is a clock that closes no more frames.
	HoldStopped
)

// GroupInputs is the payload of a KindGroup packet to a relay.
//
//	tag | flags (1: active) | sequence | missing, each a byte | have, a uvarint | first less have, a varint | frames
type GroupInputs struct {
	Tag byte
	// Active says that the sender's game is running, and has caught up with the match.
	Active   bool
	Sequence byte
	// Have is how many closed frames the sender has. It lacks the Missing that follow, but has seen a later one.
	Have    rollback.Frame
	Missing byte
	// Frames start at First, and have an input for each of the sender's players.
	First  rollback.Frame
	Frames []rollback.GroupFrame
}

// Append encodes the payload.
func (p *GroupInputs) Append(out []byte) []byte {
	var flags byte
	if p.Active {
		flags = activeFlag
	}
	out = binary.AppendUvarint(append(out, p.Tag, flags, p.Sequence, p.Missing), uint64(p.Have))
	return framecodec.Append(binary.AppendVarint(out, int64(p.First-p.Have)), p.Frames)
}

// ParseGroupInputs decodes the payload from a sender with that many players.
func ParseGroupInputs(payload []byte, players int) (p GroupInputs, err error) {
	r := packetReader{rest: payload}
	p.Tag, p.Active, p.Sequence, p.Missing = r.byte(), r.byte()&activeFlag != 0, r.byte(), r.byte()
	p.Have = r.frame(r.uvarint())
	p.First = r.frame(int64(p.Have) + r.varint())
	p.Frames, err = r.frames(players)
	return p, err
}

// GroupFrames is the payload of a KindGroup packet from a relay. Its times are on the relay's clock, in tenths of a millisecond.
//
//	tag | hold | sequence | loss, each a byte | arrival, a uvarint | origin, a varint | first, a uvarint | inputs less first, a varint | frames
type GroupFrames struct {
	Tag  byte
	Hold Hold
	// The receiver's latest packet had that Sequence, and came at Arrival, which is 0 until one has.
	Sequence byte
	Arrival  time.Duration
	// Loss is the share of the receiver's packets that did not come, in 256ths.
	Loss byte
	// Origin is the time from which deadlines count: frame n closes n periods later, unless there is a Hold.
	Origin time.Duration
	// Inputs is the frame after the receiver's last input that has come.
	Inputs rollback.Frame
	// Frames are closed, and start at First. With none, First is the next to be closed.
	First  rollback.Frame
	Frames []rollback.GroupFrame
}

// MaxFramesBytes is the room that a GroupFrames has for its frames.
const MaxFramesBytes = MaxPayloadBytes - 4 - 4*binary.MaxVarintLen64

// AppendHead encodes all but the frames, which follow as package framecodec encodes them.
func (p *GroupFrames) AppendHead(out []byte) []byte {
	out = binary.AppendUvarint(append(out, p.Tag, byte(p.Hold), p.Sequence, p.Loss), uint64(p.Arrival/timeUnit))
	out = binary.AppendUvarint(binary.AppendVarint(out, int64(p.Origin/timeUnit)), uint64(p.First))
	return binary.AppendVarint(out, int64(p.Inputs-p.First))
}

// ParseGroupFrames decodes the payload for a group with that many seats.
func ParseGroupFrames(payload []byte, seats int) (p GroupFrames, err error) {
	r := packetReader{rest: payload}
	p.Tag, p.Hold, p.Sequence, p.Loss = r.byte(), Hold(r.byte()), r.byte(), r.byte()
	p.Arrival, p.Origin = time.Duration(r.uvarint())*timeUnit, time.Duration(r.varint())*timeUnit
	p.First = r.frame(r.uvarint())
	p.Inputs = r.frame(int64(p.First) + r.varint())
	p.Frames, err = r.frames(seats)
	return p, err
}

// packetReader gives zeros once it has failed. No number that it gives is beyond maxTimeUnits.
type packetReader struct {
	rest   []byte
	failed bool
}

func (r *packetReader) take(value int64, size int) int64 {
	if size <= 0 || value > maxTimeUnits || value < -maxTimeUnits {
		r.rest, r.failed = nil, true
		return 0
	}
	r.rest = r.rest[size:]
	return value
}

func (r *packetReader) byte() byte {
	if len(r.rest) == 0 {
		r.failed = true
		return 0
	}
	return byte(r.take(int64(r.rest[0]), 1))
}

func (r *packetReader) uvarint() int64 {
	value, size := binary.Uvarint(r.rest)
	return r.take(int64(min(value, maxTimeUnits+1)), size)
}

func (r *packetReader) varint() int64 { return r.take(binary.Varint(r.rest)) }

func (r *packetReader) frame(number int64) rollback.Frame {
	if number < 0 || number > replay.MaxFrames+RepairFrames { // a client's inputs run a little beyond the last frame
		r.failed = true
		return 0
	}
	return rollback.Frame(number)
}

func (r *packetReader) frames(seats int) ([]rollback.GroupFrame, error) {
	frames, err := framecodec.Parse(r.rest, seats, MaxPacketFrames)
	if r.failed || err != nil {
		return nil, ErrDamaged
	}
	return frames, nil
}
