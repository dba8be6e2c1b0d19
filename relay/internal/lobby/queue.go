package lobby

import (
	"crypto/rand"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/matchmaker"
	"github.com/backstep/backstep/relay/internal/room"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/relay/internal/token"
	"github.com/backstep/backstep/rollback"
)

// queuedSilence is how long a player may have been silent and still be paired.
const queuedSilence = 1500 * time.Millisecond

func (l *Lobby) latency(c *client) matchmaker.Latency {
	return matchmaker.Latency{Home: l.cluster.Address(), RTT: c.session.RTT(), RTTs: c.rtts}
}

func (l *Lobby) enqueue(now time.Time, c *client, queue *wire.Queue) {
	request := l.newRequest(now, c, queue.Request, queue.RTTs)
	if request == nil {
		return
	}
	entry := matchmaker.NewEntry(now, c.session.Key, c.session.Hello, queue)
	entry.Avoid(c.member.Blocked())
	l.config.Records.Standing(entry.Game, entry.Key, func(standing store.Standing, err error) {
		if c.request != request {
			return
		}
		if err != nil {
			c.member.Deny(wire.CauseUnavailable, unavailableText)
			return
		}
		entry.Rating, entry.Conduct = standing.Rating, standing.Conduct
		c.entry = entry
		if invitation, ok := l.config.Signer.ReadInvitation(now, queue.Invitation, entry.Key); ok {
			l.followInvitation(time.Now(), c, invitation)
		} else {
			l.wait(c)
		}
	})
}

// wait puts a client's entry in the queue.
func (l *Lobby) wait(c *client) {
	entry := c.entry
	entry.Latency = l.latency(c)
	l.queue.Add(entry)
	c.member.SendState()
	if !l.cluster.Shared() {
		return
	}
	id := entry.ID
	l.cluster.Enqueue(entry, func(err error) {
		if err != nil && entry.ID == id {
			l.leave(c)
			c.member.Deny(wire.CauseUnavailable, unavailableText)
		}
	})
}

// requeue is for a client whose pairing came to nothing. It keeps the time that it has waited.
func (l *Lobby) requeue(c *client, avoid *room.Member) {
	c.session.Route.Set(route{})
	// The player may have crashed and queued again at another relay, whose entry this one would replace.
	if l.cluster.Shared() && c.session.Silence(time.Now()) >= queuedSilence {
		l.leave(c)
		c.member.Deny(wire.CauseLimit, "the match did not start, and you have left the queue because the relay could not hear you")
		return
	}
	if avoid != nil {
		c.entry.Block(avoid.Key)
	}
	l.wait(c)
}

// dequeue drops a client's entry, if it has one.
func (l *Lobby) dequeue(c *client) {
	if c.entry == nil {
		return
	}
	if c.entry.ID != "" && l.cluster.Shared() {
		l.cluster.Dequeue(c.entry)
	}
	l.queue.Remove(c.entry)
	c.entry = nil
}

// search pairs the queue of a relay on its own.
func (l *Lobby) search(now time.Time) {
	l.searchedAt = now
	pairs := l.queue.Search(now, l.freeRooms(), func(entry *matchmaker.Entry) time.Duration {
		s := l.clients[entry.Key].session
		if s.Silence(now) >= queuedSilence || s.Closing() {
			return 0
		}
		return s.RTT()
	})
	for _, pair := range pairs {
		id := rand.Text()
		for seat, entry := range pair.Entries {
			l.Paired(entry.ID, matchmaker.Invitation{ID: id, Seat: rollback.Player(seat)})
		}
	}
	for entry := range l.queue.All() {
		l.Notify(entry.ID, entry.Notice)
	}
}

// Waiting reports whether anyone is in the queue.
func (l *Lobby) Waiting() bool { return l.queue.Len() > 0 }

// Notify tells a waiting player why another would not do.
func (l *Lobby) Notify(entryID, notice string) {
	if entry := l.queue.Find(entryID); entry != nil {
		l.clients[entry.Key].member.Notify(notice)
	}
}

// Paired takes a player out of the queue, to wherever its opponent will be.
func (l *Lobby) Paired(entryID string, invitation matchmaker.Invitation) {
	entry := l.queue.Find(entryID)
	if entry == nil {
		return
	}
	l.queue.Remove(entry)
	now, c := time.Now(), l.clients[entry.Key]
	if invitation.Relay == l.cluster.Address() {
		l.meet(now, c, invitation)
	} else {
		l.moveInvited(c, token.Invitation{Invitation: invitation, Key: entry.Key[:], Since: entry.Since, Sent: now})
	}
}

func (l *Lobby) moveInvited(c *client, invitation token.Invitation) {
	l.move(c, wire.Move{Address: invitation.Relay, Invitation: l.config.Signer.SignInvitation(invitation)})
}

// followInvitation is for a client that another relay has paired. It may have come here instead of to the
// relay that the invitation names, because that one was slow or dead.
func (l *Lobby) followInvitation(now time.Time, c *client, invitation token.Invitation) {
	c.entry.Since = invitation.Since
	switch {
	case invitation.Relay == l.cluster.Address():
		l.meet(now, c, invitation.Invitation)
	case slices.Contains(l.cluster.OthersAvailable(), invitation.Relay) && now.Sub(invitation.Sent) < room.ArrivalTime:
		l.moveInvited(c, invitation)
	default:
		l.wait(c)
	}
}

// meet seats a paired player in the invitation's room, which the first of the two to come makes.
func (l *Lobby) meet(now time.Time, c *client, invitation matchmaker.Invitation) {
	r := l.directory.ByInvitation(invitation.ID)
	if r == nil && l.freeRooms() > 0 {
		r = room.New(now, &l.roomConfig, "", c.session.Hello)
		r.Invitation = invitation.ID
		l.directory.Add(r)
	}
	if r == nil || r.Full() || r.FreeSeat(invitation.Seat) != invitation.Seat || r.HasPlayed() {
		l.wait(c)
		l.applyChanges(r)
		return
	}
	r.Sit(c.member, invitation.Seat)
	if r.Full() {
		r.Pair(now)
	} else if l.cluster.Shared() {
		c.member.SendState()
	}
	l.applyChanges(r)
}
