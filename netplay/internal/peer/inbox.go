package peer

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	// maxQueuedPackets is two seconds of input packets. Each repeats what the last one said, so when
	// the game loop is away for longer it is the oldest that give way.
	maxQueuedPackets = 128
	// maxQueuedMessages is more than an honest opponent sends without waiting for an answer.
	maxQueuedMessages   = 12
	maxQueuedSignatures = 8
)

// inbox holds what has come from the opponent until the game's goroutine takes it.
type inbox struct {
	hello   *wire.Hello
	choices [][]byte
	offer   wire.Offer
	start   wire.Start
	leave   wire.Leave // of the last match that the opponent left
	resume  wire.Resume

	// These are of the present match. See Received.
	packets    []Packet
	signatures []wire.SignedInputs
	evidence   []wire.Message
	rejoined   bool
}

// Packet is one of the opponent's input packets, for a rollback session.
type Packet struct {
	ArrivedAt time.Duration
	Data      []byte
}

// Received is what has come for a match since the last Poll.
type Received struct {
	Packets []Packet
	// LastPacket is the input packet that came with the opponent's Leave, if any.
	LastPacket []byte
	Signatures []wire.SignedInputs
	// Evidence is the opponent's Sums, Blocks and State messages about desyncs.
	Evidence []wire.Message
	// Rejoined reports that the opponent's program has started again.
	Rejoined bool
	// Ended is set once the opponent has left the match or the connection has failed.
	Ended error
}

// take moves what has come into received. The two swap their packet buffers, so nothing is allocated.
func (b *inbox) take(match int, received *Received) {
	spare := received.Packets[:0]
	*received = Received{Packets: b.packets, Signatures: b.signatures, Evidence: b.evidence, Rejoined: b.rejoined}
	b.packets = spare
	b.clearMatch()
	if b.leave.Match == match {
		received.LastPacket, b.leave.Last = b.leave.Last, nil
	}
	if b.leave.Match >= match {
		received.Ended = neterr.ErrOpponentLeft
	}
}

func (b *inbox) clearMatch() {
	b.packets, b.signatures, b.evidence, b.rejoined = b.packets[:0], nil, nil, false
}

// pushPacket copies the data into a buffer that an earlier packet has left behind.
func (b *inbox) pushPacket(now time.Duration, data []byte) (err error) {
	if len(b.packets) < maxQueuedPackets {
		b.packets = slices.Grow(b.packets, 1)[:len(b.packets)+1]
	} else {
		oldest := b.packets[0]
		b.packets = append(b.packets[:copy(b.packets, b.packets[1:])], oldest)
		err = transport.ErrOverflow
	}
	newest := &b.packets[len(b.packets)-1]
	newest.ArrivedAt, newest.Data = now, append(newest.Data[:0], data...)
	return err
}

func (m *machine) receiveInputs(kind wire.Kind, payload []byte) error {
	if m.match.phase == matchNone || kind != wire.InputsKind(m.match.number) {
		return transport.ErrStale
	}
	return m.inbox.pushPacket(m.link.Now(), payload)
}

func (m *machine) receiveSignature(payload []byte) error {
	signature, err := wire.ParseSignedInputs(payload)
	if err == nil && m.match.phase != matchNone && len(m.inbox.signatures) < maxQueuedSignatures {
		m.inbox.signatures = append(m.inbox.signatures, signature)
	}
	return err
}

// Handle implements transport.Protocol.
func (m *machine) Handle(message wire.Message) error {
	b := &m.inbox
	switch {
	case message.Hello != nil && b.hello == nil:
		b.hello = message.Hello
	case (message.Welcome != nil || message.Denied != nil) && b.hello == nil:
		m.link.Fail(fmt.Errorf("%w: that address is a relay, not a player; meet there in a room or the queue", neterr.ErrNoAnswer))
	case message.Choice != nil:
		b.choices = append(b.choices, message.Choice.Data)
	case message.Offer != nil:
		b.offer = *message.Offer
	case message.Start != nil:
		b.start = *message.Start
	case message.Resume != nil:
		b.resume = *message.Resume
	case message.Candidates != nil && m.relayed():
		m.paths.HandleCandidates(message.Candidates)
	case message.Leave != nil && message.Leave.Match > b.leave.Match:
		b.leave = *message.Leave
	case message.Sums != nil && message.Sums.Match == m.match.number, message.State != nil && message.State.Match == m.match.number,
		message.Blocks != nil && message.Blocks.Match == m.match.number:
		b.evidence = append(b.evidence, message)
	case message.Bye != nil && message.Bye.Refusal != "":
		m.link.Fail(fmt.Errorf("%w by the opponent: %s", neterr.ErrRefused, message.Bye.Refusal))
	case message.Bye != nil:
		m.link.Fail(neterr.ErrOpponentLeft)
	}
	if len(b.choices)+len(b.evidence) > maxQueuedMessages {
		return errors.New("too many messages")
	}
	return nil
}
