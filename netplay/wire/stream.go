package wire

import (
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/xtaci/kcp-go/v5"
)

const (
	// MaxMessageBytes is the size of the largest message on a stream.
	MaxMessageBytes = 2 << 20
	// StreamTick is how often a busy stream wants Tick.
	StreamTick = 10 * time.Millisecond

	// streamBytes leaves room for the encrypted packet to be encrypted again for a relay.
	streamBytes       = MaxPayloadBytes - headerBytes - tagBytes
	segmentBytes      = streamBytes - kcp.IKCP_OVERHEAD
	windowSegments    = 128
	maxQueuedSegments = 4 * MaxMessageBytes / segmentBytes
	fastResendAcks    = 2
)

// Errors of a Stream.
var (
	ErrMessageSize = errors.New("wire: message is too large")
	ErrBacklog     = errors.New("wire: the other side is not taking messages")
)

// Stream delivers messages whole, once and in order, over KCP. Each message is led by its length
// as a uvarint. KCP trusts whatever it is fed, so feed a stream only what a Channel decrypted.
//
// KCP reads the clock itself, so a stream runs in virtual time only under testing/synctest. It is
// not safe for concurrent use.
type Stream struct {
	kcp      *kcp.KCP
	incoming []byte
	maxBytes int
	packets  int
	// delaysAcks is set by DelayAcks. Any that are delayed have been sent by acksSentAt.
	delaysAcks bool
	acksSentAt time.Time
}

// NewStream returns a stream that calls send with the payload of each KindStream packet, and
// accepts messages of up to maxBytes.
func NewStream(maxBytes int, send func(payload []byte)) *Stream {
	control := kcp.NewKCP(0, func(buffer []byte, size int) { send(buffer[:size]) })
	control.SetMtu(streamBytes)
	control.WndSize(windowSegments, windowSegments)
	control.NoDelay(1, int(StreamTick/time.Millisecond), fastResendAcks, 1)
	return &Stream{kcp: control, maxBytes: maxBytes}
}

// Send queues a message.
func (s *Stream) Send(message []byte) error {
	if len(message) > MaxMessageBytes {
		return ErrMessageSize
	}
	if s.kcp.WaitSnd()+len(message)/segmentBytes > maxQueuedSegments {
		return ErrBacklog
	}
	framed := append(binary.AppendUvarint(nil, uint64(len(message))), message...)
	for segment := range slices.Chunk(framed, segmentBytes) {
		s.kcp.Send(segment)
		s.packets++
	}
	s.Tick()
	return nil
}

// DelayAcks has full packets acknowledged together, by a Tick. One acknowledgement for each packet of a large
// download would pass a relay's limit on packets.
func (s *Stream) DelayAcks() { s.delaysAcks = true }

// Busy reports that something is yet to be acknowledged, by either side. An idle stream needs no ticks.
func (s *Stream) Busy() bool {
	return s.kcp.WaitSnd() > 0 || s.delaysAcks && time.Now().Before(s.acksSentAt)
}

// Packets is the number of packets' worth that Send has been given.
func (s *Stream) Packets() int { return s.packets }

// Backlog is the number of packets' worth that has not been acknowledged.
func (s *Stream) Backlog() int { return s.kcp.WaitSnd() }

// Tick sends what is due.
func (s *Stream) Tick() { s.kcp.Update() }

// Receive takes the payload of a KindStream packet, and calls deliver with each message that it
// completes. The message is valid until deliver returns. After an error the stream is of no use.
func (s *Stream) Receive(payload []byte, deliver func(message []byte)) error {
	ackAtOnce := !s.delaysAcks || len(payload) < streamBytes // which spares an idle stream its ticks
	if !ackAtOnce {
		s.acksSentAt = time.Now().Add(4 * StreamTick)
	}
	if !wellFormed(payload) || s.kcp.Input(payload, kcp.IKCP_PACKET_REGULAR, ackAtOnce) < 0 {
		return ErrDamaged
	}
	for size := s.kcp.PeekSize(); size >= 0; size = s.kcp.PeekSize() {
		held := len(s.incoming)
		s.incoming = slices.Grow(s.incoming, size)[:held+size]
		s.kcp.Recv(s.incoming[held:])
	}
	for {
		size, prefix := binary.Uvarint(s.incoming)
		if prefix < 0 || size > uint64(s.maxBytes) {
			return ErrMessageSize
		}
		end := prefix + int(size)
		if prefix == 0 || len(s.incoming) < end {
			return nil
		}
		deliver(s.incoming[prefix:end])
		s.incoming = s.incoming[end:]
		if len(s.incoming) == 0 && end > segmentBytes {
			s.incoming = nil // or what is left of a large buffer would keep all of it alive
		}
	}
}

// wellFormed checks what KCP does not: lengths that overflow a 32-bit int or its buffers, and
// fragments, which we never send and which could block the stream for good.
func wellFormed(payload []byte) bool {
	const fragmentAt, lengthAt = 5, 20
	for len(payload) >= kcp.IKCP_OVERHEAD {
		size := binary.LittleEndian.Uint32(payload[lengthAt:])
		if payload[fragmentAt] != 0 || size > segmentBytes || int(size) > len(payload)-kcp.IKCP_OVERHEAD {
			return false
		}
		payload = payload[kcp.IKCP_OVERHEAD+int(size):]
	}
	return len(payload) == 0
}
