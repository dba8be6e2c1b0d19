// Package session turns the packets of each client's reliable stream into messages, and back. It sees to
// what every connection needs: the hello and its password, the limit on messages, unknown messages, offers of
// WebRTC, timeouts and closing.
//
// A Table and its Sessions belong to the lobby's goroutine. They read no clock of their own but KCP's.
package session

import (
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/carrier"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/password"
)

const (
	helloTime = 10 * time.Second
	// lingerTime is how long a closed client gets to acknowledge the reason.
	lingerTime = 2 * time.Second
	// messageBurstSeconds covers what piles up at a client while its link is down for wire.RejoinTime.
	messageBurstSeconds = 15
)

// Handler is given the messages.
type Handler interface {
	// Message is first called with a client's Hello.
	Message(now time.Time, from *Session, message wire.Message)
	// Gone is called once for each client that said hello.
	Gone(now time.Time, session *Session)
}

// Limits bound what strangers can use. Messages is for each client, by the second.
type Limits struct {
	Clients, ClientsPerAddress, Messages int
	// PackBytes is told to clients. Unless it is above 0, they are told that no packs are passed on.
	PackBytes int
}

// Table has a session for each of a gate's clients.
type Table struct {
	// WebRTC, unless nil, gives browsers data channels. Set it before the first Receive.
	WebRTC *carrier.WebRTC
	// Password, unless nil, must be proved in each hello. Set it before the first Receive.
	Password *password.Checker

	gate    *gate.Gate
	worker  *gate.Worker
	limits  Limits
	handler Handler

	sessions map[*gate.Client]*Session
	busy     map[*Session]struct{} // those whose streams need ticks
	greeted  int                   // how many have said hello
	passing  *ChatLine             // the one that the handler is passing on, or nil
}

// NewTable returns a table that sends through the outbox when it is flushed.
func NewTable(port *gate.Gate, outbox *carrier.Outbox, limits Limits, handler Handler) *Table {
	return &Table{
		gate: port, worker: port.NewWorker(outbox), limits: limits, handler: handler,
		sessions: map[*gate.Client]*Session{}, busy: map[*Session]struct{}{},
	}
}

// Receive takes one of the gate's packets.
func (t *Table) Receive(now time.Time, packet gate.Packet) {
	if packet.Payload == nil {
		t.add(now, packet.From)
		return
	}
	s := t.sessions[packet.From]
	if s == nil {
		return
	}
	if err := s.stream.Receive(packet.Payload, func(data []byte) { t.takeMessage(now, s, data) }); err != nil {
		s.Close(wire.CauseProtocol, err.Error())
	}
}

func (t *Table) add(now time.Time, client *gate.Client) {
	t.sessions[client] = &Session{
		Client: client, table: t, openedAt: now, hangUpWebRTC: func() {},
		stream:   wire.NewStream(wire.MaxRelayMessageBytes, func(payload []byte) { t.worker.Send(client, wire.KindStream, payload) }),
		messages: rate.NewLimiter(rate.Limit(t.limits.Messages), messageBurstSeconds*t.limits.Messages),
	}
}

func (t *Table) takeMessage(now time.Time, s *Session, data []byte) {
	if s.Closing() {
		return
	}
	message, err := wire.ParseMessage(data)
	switch {
	case err != nil:
		s.Close(wire.CauseProtocol, "the relay could not read a message")
	case !s.takeAsked(message) && !s.messages.AllowN(now, 1):
		s.Close(wire.CauseLimit, fmt.Sprintf("the relay takes %d messages a second", t.limits.Messages))
	case message.Bye != nil:
		s.phase = leaving
	case s.phase == awaitingHello && message.Hello == nil:
		s.Close(wire.CauseProtocol, "the first message must be a hello")
	case s.phase == awaitingHello:
		t.takeHello(now, s, message)
	case message.WebRTCOffer != nil:
		s.answerOffer(now, message.WebRTCOffer)
	case message == wire.Message{}:
		if answer, ok := wire.AnswerUnknown(data, s.Hello.Features); ok {
			s.Send(answer)
		}
	case message.Chat != nil && message.Hello == nil:
		t.passChat(now, s, message)
	case message.Hello == nil:
		t.handler.Message(now, s, message)
	}
}

// takeHello keeps a client without the password from the Handler altogether.
func (t *Table) takeHello(now time.Time, s *Session, message wire.Message) {
	var refusal error
	if t.Password != nil {
		refusal = t.Password.CheckHello(now, s.Client, message.Hello.Password)
	}
	switch {
	case refusal == nil:
		s.Hello, s.phase = message.Hello, open
		t.greeted++
		t.handler.Message(now, s, message)
	case message.Hello.Features.Has(wire.FeaturePassword):
		s.Close(wire.CausePassword, refusal.Error())
	default:
		s.Close(wire.CauseMismatch, "this relay is private, and your version of the game cannot give a password; update the game")
	}
}

// OverLimit says which limit on connections the session is beyond, or is empty.
func (s *Session) OverLimit() string {
	switch limits := s.table.limits; {
	case s.table.greeted > limits.Clients:
		return "the relay is full; try again later, or use another"
	case s.ClientsAtAddress() > limits.ClientsPerAddress:
		return fmt.Sprintf("the relay is full for your address: it takes %d connections from each", limits.ClientsPerAddress)
	}
	return ""
}

// Tick lets the streams send what is due. Call it every wire.StreamTick.
func (t *Table) Tick(now time.Time) {
	for s := range t.busy {
		s.continueUpload(now)
		s.stream.Tick()
		if !s.stream.Busy() {
			delete(t.busy, s)
		}
	}
}

// Flush sends all that the sessions have been given to send.
func (t *Table) Flush() { t.worker.Flush() }

// Sweep measures round trips, and removes the sessions that are over. Call it about ten times a second.
func (t *Table) Sweep(now time.Time) {
	for _, s := range t.sessions {
		if s.Closing() && s.closedAt.IsZero() {
			s.closedAt = now
		}
		if s.over(now) {
			t.remove(now, s)
			continue
		}
		t.worker.MeasureRTT(now, s.Client)
		s.dropOldChat(now)
		if s.phase == open && s.Path() != s.welcomedOn {
			s.Welcome()
		}
	}
}

func (s *Session) over(now time.Time) bool {
	return s.Closing() && (!s.stream.Busy() || now.Sub(s.closedAt) > lingerTime) ||
		s.Silence(now) > wire.RejoinTime ||
		s.Hello == nil && now.Sub(s.openedAt) > helloTime
}

func (t *Table) remove(now time.Time, s *Session) {
	s.phase = max(s.phase, closing)
	delete(t.sessions, s.Client)
	delete(t.busy, s)
	s.hangUpWebRTC()
	if s.Hello != nil {
		t.greeted--
		t.handler.Gone(now, s)
	}
	t.gate.Remove(s.Client)
}

// CloseAll ends every session, and gives the reason.
func (t *Table) CloseAll(cause wire.Cause, text string) {
	for _, s := range t.sessions {
		s.Close(cause, text)
	}
}

// Len counts the sessions, those that are closing included.
func (t *Table) Len() int { return len(t.sessions) }
