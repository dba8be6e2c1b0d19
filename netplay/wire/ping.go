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

const (
	flagWantRelay = 1
	probeBytes    = 10
)

// TrialPath marks a probe to a relay that only tries a path, and does not ask to move there.
const TrialPath = 1

// Probe is the payload of KindProbe and KindEcho: a byte of flags, Path, and Sent in 8 bytes of
// nanoseconds.
type Probe struct {
	// WantRelay asks the receiver to send through the relay as well as directly.
	WantRelay bool
	// Between players, Path and Sent mean something only to the sender.
	Path byte
	Sent time.Duration
}

// Append encodes the probe.
func (p Probe) Append(out []byte) []byte {
	flags := byte(0)
	if p.WantRelay {
		flags = flagWantRelay
	}
	return binary.LittleEndian.AppendUint64(append(out, flags, p.Path), uint64(p.Sent))
}

// ParseProbe decodes a probe or an echo.
func ParseProbe(payload []byte) (Probe, error) {
	if len(payload) < probeBytes {
		return Probe{}, ErrDamaged
	}
	return Probe{payload[0]&flagWantRelay != 0, payload[1], time.Duration(binary.LittleEndian.Uint64(payload[2:]))}, nil
}
