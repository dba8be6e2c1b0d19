package lobby

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/queue"
	"github.com/backstep/backstep/relay/internal/service"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	// maxFailures is how many players one search tries in vain. Packets wait while it runs, so a
	// crowd that cannot be paired must not make it long.
	maxFailures = 32

	// A player this long silent is not paired, and one that has been paired loses its place.
	queuedSilence = 1500 * time.Millisecond
	pairedSilence = 5 * time.Second
	// arrivalTime is how long a paired player has to come from another relay.
	arrivalTime = 10 * time.Second
	readyTime   = 30 * time.Second
)

// summons is what a player carries to the relay that it was paired for.
type summons struct {
	service.Invitation
	Key   []byte    `json:"key"`
	Since time.Time `json:"since"`
	Sent  time.Time `json:"sent"`
}

func (l *Lobby) reach(m *member) queue.Reach {
	return queue.Reach{Home: l.service.Address(), Trip: m.client.RoundTrip, Trips: m.trips}
}

func (l *Lobby) enqueue(now time.Time, m *member, wish *wire.Queue) {
	if !l.ask(now, m, wish.Request, wish.Trips) {
		return
	}
	ticket, moves := queue.NewTicket(now, m.client.Key, m.client.Hello, wish), m.moves
	l.config.Books.Standing(ticket.Game, m.client.Key, func(standing store.Standing, err error) {
		if m.moves != moves {
			return
		}
		if err != nil {
			m.deny(wire.CauseUnavailable, unavailableText)
			return
		}
		m.ticket, ticket.Rating, ticket.Conduct = ticket, standing.Rating, standing.Conduct
		if call, ok := unseal[summons](l, forQueue, wish.Invitation); ok && slices.Equal(call.Key, m.client.Key[:]) && now.Sub(call.Sent).Abs() < readyTime {
			ticket.Since = call.Since
			l.follow(m, call)
		} else {
			l.wait(m)
		}
	})
}

// wait puts a member with a ticket in the queue.
func (l *Lobby) wait(m *member) {
	delete(l.queue, m.ticketID)
	m.ticketID, m.ticket.Reach = rand.Text(), l.reach(m)
	l.queue[m.ticketID] = m
	if m.report(); !l.service.Shared() {
		return
	}
	row := store.Ticket{ID: m.ticketID, Key: m.client.Key, Relay: l.service.Name()}
	row.Data, _ = json.Marshal(m.ticket) // the store's ratings are finite
	l.service.Do(string(row.Key[:]), func(ctx context.Context, db *store.Store) error { return db.Enqueue(ctx, row) }, func(err error) {
		if err != nil && m.ticketID == row.ID {
			l.exit(m)
			m.deny(wire.CauseUnavailable, unavailableText)
		}
	})
}

func (l *Lobby) dequeue(m *member) {
	id := m.ticketID
	delete(l.queue, id)
	if m.ticketID = ""; id != "" && l.service.Shared() {
		l.service.Do(string(m.client.Key[:]), func(ctx context.Context, db *store.Store) error { return db.Dequeue(ctx, id) },
			func(error) {}) // whoever is paired with it goes back into the queue
	}
}

// requeue takes a member whose pairing came to nothing out of its seat.
func (l *Lobby) requeue(m *member, why string) {
	r := m.room
	r.seats[m.side], m.room, m.side = nil, nil, spectating
	m.notice = why + ", so you are back in the queue."
	l.wait(m)
	l.tidy(r)
}

// search is for a relay on its own.
func (l *Lobby) search(now time.Time) {
	var tickets []*queue.Ticket
	holders := map[*queue.Ticket]string{}
	for id, m := range l.queue {
		if m.client.RoundTrip > 0 && m.client.Silence(now) < queuedSilence && !m.client.Closing() {
			m.ticket.Reach, m.ticket.Notice = queue.Reach{Trip: m.client.RoundTrip}, ""
			tickets, holders[m.ticket] = append(tickets, m.ticket), id
		}
	}
	slices.SortFunc(tickets, func(a, b *queue.Ticket) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Player, b.Player)) })
	for _, pair := range queue.Search(now, tickets, []string{""}, l.config.Rooms-len(l.rooms), maxFailures) {
		id := rand.Text()
		for side, ticket := range pair.Tickets {
			l.Paired(holders[ticket], service.Invitation{ID: id, Side: side})
		}
	}
	for ticket, id := range holders {
		l.Noted(id, ticket.Notice)
	}
}

// Waiting reports whether anyone is in the queue.
func (l *Lobby) Waiting() bool { return len(l.queue) > 0 }

// Noted tells a waiting player why someone else would not do.
func (l *Lobby) Noted(ticketID, notice string) {
	if m := l.queue[ticketID]; m != nil && m.notice == "" && notice != "" {
		m.notice, m.stale = notice, true
	}
}

// Paired takes a player out of the queue, to wherever its opponent will be.
func (l *Lobby) Paired(ticketID string, invitation service.Invitation) {
	m := l.queue[ticketID]
	if m == nil {
		return
	}
	delete(l.queue, ticketID)
	if m.ticketID = ""; invitation.Place == l.service.Address() {
		l.meet(m, invitation)
	} else {
		l.move(m, wire.Move{Address: invitation.Place, Invitation: seal(l, forQueue, summons{invitation, m.client.Key[:], m.ticket.Since, time.Now()})})
	}
}

// follow takes a summons. Its bearer may have come here because the relay that it names was slow, or dead.
func (l *Lobby) follow(m *member, call summons) {
	switch {
	case call.Place == l.service.Address():
		l.meet(m, call.Invitation)
	case slices.Contains(l.elsewhere(), call.Place) && time.Since(call.Sent) < arrivalTime:
		l.move(m, wire.Move{Address: call.Place, Invitation: seal(l, forQueue, call)})
	default:
		l.wait(m)
	}
}

func (l *Lobby) meet(m *member, invitation service.Invitation) {
	r, side := l.invited[invitation.ID], invitation.Side&1
	if r == nil && len(l.rooms) < l.config.Rooms {
		r = l.newRoom("", m)
		r.invitation, l.invited[invitation.ID] = invitation.ID, r
	}
	if r == nil || r.seats[side] != nil || r.started {
		l.wait(m)
		return
	}
	if r.take(side, m); r.seats[1-side] != nil {
		l.pair(r)
	} else if l.service.Shared() {
		m.report()
	}
}

// sweepPairing has the queue's pairs get on with it, or whoever holds things up make way.
func (l *Lobby) sweepPairing(now time.Time, r *room) {
	if r.code != "" || r.started {
		return
	}
	waited := now.Sub(r.pairedAt)
	for _, m := range r.seats {
		switch {
		case m == nil || m.room != r:
		case m.client.Silence(now) > pairedSilence || waited > readyTime && !r.starting && !m.pick.Ready:
			l.exit(m)
			m.deny(wire.CauseLimit, "you did not start the match in time, and have left the queue")
		case r.pairing == 0 && waited > arrivalTime:
			l.requeue(m, "Your opponent did not arrive")
		}
	}
	// Once both have been ready there is no telling whose fault it is. They are not paired again.
	if seats := r.seats; waited > readyTime && r.starting {
		for side, m := range seats {
			m.ticket.Blocked = append(m.ticket.Blocked, seats[1-side].ticket.Player)
			l.requeue(m, "The match did not start")
		}
	}
}
