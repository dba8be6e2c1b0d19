package netplay

import (
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// maxQueuedInputs is two seconds of packets. Each repeats what the last one said, so when the
	// game loop is away for longer it is the oldest that give way.
	maxQueuedInputs = 128
	// maxQueuedMessages is more than an honest opponent sends without waiting for an answer.
	maxQueuedMessages = 8
)

var errOpponentLeft = fmt.Errorf("%w: the opponent left", ErrDisconnected)

// mailbox holds what has come from the opponent until the game's goroutine takes it.
type mailbox struct {
	hello   *wire.Hello
	choices [][]byte
	offer   wire.Offer
	start   wire.Start
	left    wire.Leave // the last match that the opponent left
	resume  wire.Resume

	match    int  // the latest that we offered, from 1
	playing  bool // we take its packets
	launched bool // it has a session, and so can take an opponent back
	running  bool // it has started and has frames to go
	startAt  time.Duration
	period   time.Duration
	inputs   inputQueue
	mail
}

// inputQueue is a ring whose buffers are used again.
type inputQueue struct {
	slots        [maxQueuedInputs]arrival
	first, count int
}

type arrival struct {
	at     time.Duration
	packet []byte
}

// pop returns the oldest arrival, which is valid until the connection is unlocked.
func (q *inputQueue) pop() arrival {
	oldest := q.slots[q.first]
	q.first, q.count = (q.first+1)%maxQueuedInputs, q.count-1
	return oldest
}

func (b *mailbox) takeInputs(kind wire.Kind, packet []byte, at time.Duration) (err error) {
	if !b.playing || kind != wire.InputsKind(b.match) {
		return errStale
	}
	q := &b.inputs
	if q.count == maxQueuedInputs {
		q.pop()
		err = errOverflow
	}
	slot := &q.slots[(q.first+q.count)%maxQueuedInputs]
	slot.at, slot.packet = at, append(slot.packet[:0], packet...)
	q.count++
	return err
}

func (b *mailbox) takeSeal(payload []byte) error {
	seal, err := wire.ParseSeal(payload)
	if err == nil && b.playing && len(b.seals) < maxWaitingSeals {
		b.seals = append(b.seals, seal)
	}
	return err
}

func (c *Conn) takeMessage(message wire.Message) error {
	b := &c.mailbox
	switch {
	case message.Hello != nil && b.hello == nil:
		b.hello = message.Hello
	case (message.Welcome != nil || message.Denied != nil) && b.hello == nil:
		c.fail(fmt.Errorf("%w: that address is a relay, not a player; meet there in a room or the queue", ErrNoAnswer))
	case message.Choice != nil:
		b.choices = append(b.choices, message.Choice.Data)
	case message.Offer != nil:
		b.offer = *message.Offer
	case message.Start != nil:
		b.start = *message.Start
	case message.Resume != nil:
		b.resume = *message.Resume
	case message.Candidates != nil && c.router != nil:
		c.router.takeCandidates(message.Candidates)
	case message.Leave != nil && message.Leave.Match > b.left.Match:
		b.left = *message.Leave
	case message.Sums != nil && message.Sums.Match == b.match, message.State != nil && message.State.Match == b.match:
		b.evidence = append(b.evidence, message)
	case message.Bye != nil && message.Bye.Refusal != "":
		c.fail(fmt.Errorf("%w by the opponent: %s", ErrRefused, message.Bye.Refusal))
	case message.Bye != nil:
		c.fail(errOpponentLeft)
	}
	if len(b.choices)+len(b.evidence) > maxQueuedMessages {
		return errors.New("too many messages")
	}
	return nil
}
