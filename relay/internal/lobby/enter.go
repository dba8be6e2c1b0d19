package lobby

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/room"
	"github.com/backstep/backstep/rollback"
)

// entering is a client's request for a room.
type entering struct {
	*request
	*wire.Enter
	lobby  *Lobby
	client *client
}

func (l *Lobby) enter(now time.Time, c *client, enter *wire.Enter) {
	request := l.newRequest(now, c, enter.Request, enter.RTTs)
	if request == nil {
		return
	}
	if enter.Match != "" {
		entering{request, enter, l, c}.findMatch(now)
		return
	}
	if isSetRoom(enter.Code) {
		entering{request, enter, l, c}.findSetRoom(now)
		return
	}
	if _, err := wire.NormalCode(enter.Code); err != nil && (enter.Code != "" || enter.Watch) {
		c.member.Deny(wire.CauseNoRoom, err.Error())
		return
	}
	entering{request, enter, l, c}.findRoom(now)
}

func (e entering) findRoom(now time.Time) {
	l := e.lobby
	code, _ := wire.NormalCode(e.Code)
	if isSetRoom(e.Code) {
		code = e.Code
	} else if code == "" {
		code = l.directory.NewCode()
	}
	switch r := l.directory.ByCode(code); {
	case r != nil && r.Moving:
		e.retry = e.findRoom
	case r != nil || !l.cluster.Shared():
		e.admit(now, code, !e.Watch)
	default:
		l.cluster.FindRoom(code, !e.Watch, func(owner cluster.Owner) {
			if e.client.request == e.request {
				e.followOwner(time.Now(), code, owner)
			}
			l.releaseCode(code)
		})
	}
}

func (e entering) followOwner(now time.Time, code string, owner cluster.Owner) {
	switch {
	case owner.Kind == cluster.Unknown:
		e.client.member.Deny(wire.CauseUnavailable, unavailableText)
	case owner.Kind == cluster.ThisRelay:
		e.admit(now, code, e.Again || !e.Watch)
	case owner.Kind == cluster.Nobody:
		e.admit(now, code, false)
	case owner.Kind == cluster.OtherRelay && e.Code != "": // a code that we made up is tried again with another
		e.lobby.move(e.client, wire.Move{Address: owner.Address})
	case !e.retryLater(now, e.findRoom):
		e.client.member.Deny(wire.CauseUnavailable, "the relay that has that room does not answer; try again shortly")
	}
}

// admit lets the client into a room of this relay.
func (e entering) admit(now time.Time, code string, mayMake bool) {
	l, m := e.lobby, e.client.member
	r := l.directory.ByCode(code)
	switch {
	case r != nil:
	case !mayMake:
		if !e.Again || !e.retryLater(now, e.findRoom) {
			m.Deny(wire.CauseNoRoom, fmt.Sprintf("there is no room %s on this relay; check the code", code))
		}
		return
	case l.freeRooms() == 0:
		e.refuseForSpace(code)
		return
	default:
		r = room.New(now, &l.roomConfig, code, m.Hello)
		l.directory.Add(r)
	}
	l.restoreLounge(now, e.client, r)
	switch mismatch := r.Mismatch(m, e.Watch); {
	case r.KeepsOut(m):
	case mismatch != "":
		m.Deny(wire.CauseMismatch, fmt.Sprintf("you cannot enter room %s: %s", code, mismatch))
	case e.Watch && r.Spectators() >= l.config.MaxSpectators:
		m.Deny(wire.CauseRoomFull, fmt.Sprintf("room %s is full: it takes %d spectators", code, l.config.MaxSpectators))
	case e.Watch:
		r.AddSpectator(m)
	case e.Lounge != nil:
		e.enterLounge(now, r)
	case r.Lounge() != nil:
		e.refuseSeatInLounge(code)
	case r.Blocks(m.Key) && !isSetRoom(code): // or blocking an opponent would make them a no-show
		m.Deny(wire.CauseLimit, fmt.Sprintf("you cannot take a seat in room %s: a player there has blocked you", code))
	default:
		e.takeSeat(now, r)
	}
	l.applyChanges(r)
}

func (e entering) takeSeat(now time.Time, r *room.Room) {
	m := e.client.member
	// A seat is its player's until the verdict, which is near if this client has just given that match up.
	if match := r.Match(); match != nil && match.Terms.PlayerWith(m.Key) != rollback.NoPlayer && e.retryLater(now, e.findRoom) {
		return
	}
	if r.Full() || r.Match() != nil {
		m.Deny(wire.CauseRoomFull, fmt.Sprintf("room %s is full: it has two players; you can watch it, or use another code", r.Code))
		return
	}
	r.Sit(m, r.FreeSeat(wire.PlayerOf(e.Side)))
	if !r.Full() {
		r.SendState()
	} else if nearer := e.lobby.nearerRelay(r); nearer != "" && !e.Again {
		r.SendState()
		e.lobby.handOver(r, nearer)
	} else {
		r.Pair(now)
	}
}

// refuseForSpace is for a room that this relay has no space for.
func (e entering) refuseForSpace(code string) {
	l := e.lobby
	if len(l.cluster.OthersAvailable()) == 0 {
		e.client.member.Deny(wire.CauseRelayFull, noSpaceText)
		return
	}
	l.cluster.ReleaseRoom(code, func() bool { return l.directory.ByCode(code) != nil }, func(error) {
		if e.client.request == e.request {
			l.sendAway(e.client)
		}
	})
}
