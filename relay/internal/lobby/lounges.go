package lobby

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/room"
)

// enterLounge makes the room a lounge if nobody plays in it yet, and lets the client in.
func (e entering) enterLounge(now time.Time, r *room.Room) {
	m := e.client.member
	r.MakeLounge(*e.Lounge)
	switch {
	case r.Lounge() != nil:
		r.EnterLounge(now, m)
	case !e.Again || !e.retryLater(now, e.findRoom): // the players of its match may be about to bring a newer ticket
		m.Deny(wire.CauseMismatch, fmt.Sprintf("room %s is a room for two, not a lounge; use another code", r.Code))
	}
}

// refuseSeatInLounge is for a client that has asked for a seat in a room for two. A release without lounges offers to
// watch a room that is full.
func (e entering) refuseSeatInLounge(code string) {
	m := e.client.member
	if m.Hello.Features.Has(wire.FeatureLounges) {
		m.Deny(wire.CauseLounge, fmt.Sprintf("room %s is a lounge, in which many take turns; enter it as one, or watch it", code))
	} else {
		m.Deny(wire.CauseRoomFull, fmt.Sprintf("room %s is a lounge, which your game is too old to play in; update it, or watch the room", code))
	}
}

// restoreLounge uses the ticket that a client has brought, once it has come to a room, which may be nil.
func (l *Lobby) restoreLounge(now time.Time, c *client, r *room.Room) {
	if c.loungeTicket == nil || r == nil {
		return
	}
	if l.directory.ByCode(r.Code) == r {
		r.RestoreLounge(now, c.loungeTicket)
	}
	c.loungeTicket = nil
}
