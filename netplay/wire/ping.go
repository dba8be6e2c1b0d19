package wire

import (
	"encoding/binary"
	"time"
)

const flagAway = 1

// Ping is the payload of KindPing and KindPong: a byte of flags, then Sent and, in a pong,
// Answered, each a uvarint of microseconds on its side's own clock. Further bytes are ignored.
type Ping struct {
	// Away says that the sender's game loop is not running, though its connection is.
	Away     bool
	Sent     time.Duration
	Answered time.Duration
}

// Append encodes the ping as the payload of a packet of that kind.
func (p Ping) Append(out []byte, kind Kind) []byte {
	flags := byte(0)
	if p.Away {
		flags = flagAway
	}
	out = binary.AppendUvarint(append(out, flags), uint64(p.Sent.Microseconds()))
	if kind == KindPong {
		out = binary.AppendUvarint(out, uint64(p.Answered.Microseconds()))
	}
	return out
}

// ParsePing decodes the payload of a packet of that kind.
func ParsePing(payload []byte, kind Kind) (Ping, error) {
	if len(payload) == 0 {
		return Ping{}, ErrDamaged
	}
	ping := Ping{Away: payload[0]&flagAway != 0}
	times := []*time.Duration{&ping.Sent}
	if kind == KindPong {
		times = append(times, &ping.Answered)
	}
	const maxMicros = 1 << 48 // nine years, and far from overflowing a Duration
	payload = payload[1:]
	for _, field := range times {
		micros, size := binary.Uvarint(payload)
		if size <= 0 || micros > maxMicros {
			return Ping{}, ErrDamaged
		}
		*field, payload = time.Duration(micros)*time.Microsecond, payload[size:]
	}
	return ping, nil
}
