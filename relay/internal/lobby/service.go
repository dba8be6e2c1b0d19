package lobby

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/grouproom"
	"github.com/backstep/backstep/relay/internal/matchmaker"
	"github.com/backstep/backstep/relay/internal/room"
)

const (
	// nearerMargin keeps a room from moving for a gain that is only noise.
	nearerMargin = 5 * time.Millisecond
	// A player this long silent may have taken its match to another relay.
	ownerSilence = 3 * time.Second
)

// Status is what the other relays are told.
func (l *Lobby) Status() (free int, draining bool) { return l.freeRooms(), l.Draining() }

// RelaysChanged tells every client of the service's relays.
func (l *Lobby) RelaysChanged() {
	l.tournaments.RestartClocks()
	for _, c := range l.clients {
		c.session.Send(wire.Message{Service: l.cluster.Service()})
	}
}

// Recovered tells the database again of the rooms and queue entries, which it drops when a lease runs out.
func (l *Lobby) Recovered() {
	l.presence.republish()
	for code := range l.directory.Codes() {
		l.claimCode(code)
	}
	for name := range l.groups.byName {
		l.claimCode(name)
	}
	for _, entry := range slices.Collect(l.queue.All()) {
		l.wait(l.clients[entry.Key])
	}
}

// move sends a client to another relay.
func (l *Lobby) move(c *client, move wire.Move) {
	c.session.Move(move)
	l.remove(c)
}

// sendAway is for a client that this relay will not serve.
func (l *Lobby) sendAway(c *client) {
	if others := l.cluster.OthersAvailable(); len(others) > 0 {
		nearest, _ := matchmaker.NearestRelay(others, l.latency(c))
		l.move(c, wire.Move{Address: nearest})
		return
	}
	l.leave(c)
	c.member.Deny(wire.CauseDraining, drainingText)
}

// nearestTo returns the one of those relays to which a room's players have the least round trips in all.
func (l *Lobby) nearestTo(r *room.Room, relays []string) (address string, total time.Duration) {
	var latencies []matchmaker.Latency
	for _, m := range r.Players() {
		latencies = append(latencies, l.latency(l.clients[m.Key]))
	}
	return matchmaker.NearestRelay(relays, latencies...)
}

// nearerRelay returns the address of a relay that is nearer to a room's players than this one, or is empty.
func (l *Lobby) nearerRelay(r *room.Room) string {
	others := l.cluster.OthersAvailable()
	if len(others) == 0 {
		return ""
	}
	nearest, there := l.nearestTo(r, others)
	if _, here := l.nearestTo(r, []string{l.cluster.Address()}); there+nearerMargin >= here {
		return ""
	}
	return nearest
}

// handOver gives a room's code to another relay, and then sends its members there.
func (l *Lobby) handOver(r *room.Room, address string) {
	r.Moving = true
	l.cluster.GiveRoom(r.Code, address, func(err error) {
		r.Moving = false
		if err == nil {
			l.evacuate(r, address)
		} else if r.Phase() == room.Open && r.Full() {
			r.Pair(time.Now())
			l.applyChanges(r)
		}
	})
}

// evacuate sends everyone in a room to another relay. Any match goes with its players.
func (l *Lobby) evacuate(r *room.Room, address string) {
	if match := r.Match(); match != nil {
		l.config.Log.Info("match handed over", "match", match.Terms.ID)
		l.directory.RemoveMatch(r, &match.Terms)
	}
	l.verdicts.sendWhere(func(unsent *result) bool { return unsent.awaitedIn(r) })
	for m, seat := range r.Evacuate() {
		l.move(l.clients[m.Key], wire.Move{Address: address, Side: wire.SideOf(seat)})
	}
	l.applyChanges(r)
}

// checkOwner keeps a relay that was frozen or cut off from judging a match that has gone on elsewhere.
func (l *Lobby) checkOwner(now time.Time, r *room.Room) {
	match := r.Match()
	if match == nil || !l.cluster.Shared() || !r.HasSilentPlayer(now, ownerSilence) {
		return
	}
	if l.cluster.Err() != nil {
		if l.sweeps%searchSweeps == 0 {
			l.searchForOpponent(now, r)
		}
		return
	}
	l.cluster.ClaimMatch(match.Terms, func(owner cluster.Owner, stored *cluster.Result) {
		switch {
		case r.Match() != match:
		case stored != nil:
			l.evacuate(r, l.cluster.Address()) // where a Return gets the verdict
		case owner.Kind == cluster.OtherRelay:
			l.evacuate(r, owner.Address)
		}
	})
}

// Drain starts no more matches. Those that are running finish here, or at another relay of the service.
func (l *Lobby) Drain(now time.Time) {
	l.roomConfig.Draining = true
	l.drain(now)
}

// Draining reports whether Drain has been called.
func (l *Lobby) Draining() bool { return l.roomConfig.Draining }

func (l *Lobby) drain(now time.Time) {
	others := l.cluster.OthersAvailable()
	if len(others) == 0 {
		l.drainAlone()
		return
	}
	if !l.cluster.DrainAnnounced() {
		return // until then the others may not take our matches
	}
	for r := range l.directory.Rooms() {
		if !r.Moving && r.CanMove(now) && !l.verdicts.awaitedIn(r) {
			nearest, _ := l.nearestTo(r, others)
			l.handOver(r, nearest)
		}
	}
	l.handOverGroups(now, others)
	for key, c := range l.clients {
		if c.member.Room() == nil && l.directory.ByPlayer(key) == nil && !inGroupMatch(c) && l.groups.holding(now, key) == nil {
			l.sendAway(c)
		}
	}
}

// drainAlone turns away those who are waiting for a match, and keeps those who have more to play or to hear.
func (l *Lobby) drainAlone() {
	for _, c := range l.clients {
		r := c.member.Room()
		queued := r == nil && c.entry != nil
		idle := r != nil && r.Match() == nil && !c.member.Watching() && len(l.verdicts.unsent) == 0
		waiting := c.group.Room() != nil && c.group.Room().Phase() == grouproom.Waiting
		if queued || idle || waiting {
			l.sendAway(c)
		}
	}
}
