package netplay

import (
	"fmt"
	"net"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

func (r *Relay) takeMessage(message wire.Message) error {
	p := &r.place
	switch {
	case message.Hello != nil:
		r.fail(fmt.Errorf("%w: a player is listening at that address, not a relay; connect to them directly", ErrNoAnswer))
	case message.Service != nil:
		r.takeService(message.Service)
	case message.Welcome != nil:
		r.welcomed, r.features, r.addresses = true, message.Welcome.Features, r.gatherAddresses(message.Welcome.Address)
	case message.Move != nil:
		if err := CheckAddress(message.Move.Address); err != nil || len(r.stations) > 2*wire.MaxRelays {
			return fmt.Errorf("it sent us to %q", message.Move.Address)
		}
		r.seek(r.station(message.Move.Address), r.options.Timeout, message.Move)
	case message.Denied != nil:
		r.takeDenial(message.Denied)
	case message.Room != nil && message.Room.Request == p.request && p.request > 0:
		if p.room == nil || p.room.Pairing != message.Room.Pairing {
			r.pair(message.Room)
		}
		p.room = message.Room
	case message.Go != nil && p.room != nil:
		if p.start = message.Go; p.pick != nil {
			p.pick = &wire.Pick{Choice: p.pick.Choice}
		}
	case message.Chat != nil && p.room != nil:
		line := ChatLine{From: message.Chat.From, Player: rollback.Player(min(max(message.Chat.Side, 0), 2) - 1), Text: message.Chat.Text}
		p.chat = append(p.chat[max(len(p.chat)-keptChatLines+1, 0):], line)
	case p.room != nil && p.room.Side == 0:
		return p.takeFeed(message)
	default:
		r.takeMatchMessage(message)
	}
	return nil
}

func (r *Relay) takeDenial(denied *wire.Denied) {
	switch p := &r.place; {
	case denied.Cause == wire.CauseDraining && r.outlastsDrain(denied): // the silence that follows starts a search
	case denied.Request == 0:
		r.fail(denial(denied))
	case denied.Request != p.request:
	case p.match != nil && p.match.began != nil && !p.match.attached && p.enter != nil:
		// The match ended while we were away, but the room may still be there.
		p.match.close()
		p.match = nil
		r.askAgain(&wire.Move{})
	default:
		p.denied = denial(denied)
		p.match.close()
		r.pair(&wire.Room{})
	}
}

// outlastsDrain reports whether the next relay may give what one that is shutting down will not. A
// match that this one has, it has ended.
func (r *Relay) outlastsDrain(denied *wire.Denied) bool {
	if d := r.place.match; d.running() {
		return !d.attached
	}
	return denied.Request == 0 && len(r.service) > 1
}

// deniedError has the relay's own words, and is one of the package's errors.
type deniedError struct {
	text string
	kind error
}

func (e deniedError) Error() string { return e.text }
func (e deniedError) Unwrap() error { return e.kind }

func denial(denied *wire.Denied) error {
	switch denied.Cause {
	case wire.CauseRelayFull, wire.CauseRoomFull:
		return deniedError{denied.Text, ErrFull}
	case wire.CauseUnavailable:
		return deniedError{denied.Text, ErrUnavailable}
	case wire.CauseNoRoom:
		return deniedError{denied.Text, ErrNoRoom}
	}
	return deniedError{denied.Text, ErrRefused}
}

// pair starts the connection to a room's opponent, if it has one, and retires the last. It connects
// before anyone is ready, so that a direct path is often there for the first frame.
func (r *Relay) pair(room *wire.Room) {
	if room != nil && (room.Pairing == 0 || room.Side == 0) {
		// The relay may merely have lost the opponent. If a match has gone direct, it plays on.
		if former := r.peer; former != nil {
			r.retiring.Go(func() { former.locked(former.deserted) })
		}
		return
	}
	if former := r.peer; former != nil {
		r.retiring.Go(func() { _ = former.Close() }) // nobody is left to tell of a failure
	}
	r.peer, r.peerSocket = nil, nil
	if room == nil {
		return
	}
	c := &Conn{side: room.Side, relay: r}
	if err := c.init("the opponent", r.options, c); err != nil {
		r.fail(err)
		return
	}
	c.drift = r.drift
	c.router, c.listening = &router{conn: c, opponentName: room.Seats[2-room.Side].Name, relayOnly: r.config.RelayOnly}, &listening{conn: c}
	copy(c.router.opponentKey[:], room.Seats[2-room.Side].Key)
	if room.Side == 2 || r.place.rejoining {
		c.dialing = newDialing(&c.endpoint, []net.Addr{viaRelay}, r.options.Timeout, c.connected)
		c.dialing.name, c.dialing.wantKey = "the opponent", c.router.opponentKey
		c.dialing.silence = errNoOpponent
	}
	r.place.rejoining = false
	r.peer, r.peerSocket = c, &peerSocket{relay: r, queue: make(chan datagram, peerQueuePackets), closed: make(chan struct{})}
	c.start(r.peerSocket)
}

// deserted ends a connection whose opponent has left the room, unless a match has a direct path.
func (c *Conn) deserted() {
	if !c.mailbox.playing || c.channel == nil || !c.router.hasDirect(c.now()) {
		c.fail(errOpponentLeft)
	}
}
