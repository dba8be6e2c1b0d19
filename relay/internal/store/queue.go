package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	maxTicketBytes = 64 << 10
	noticeChannel  = "backstep_notices"
	// listenCheck is how long a listener stays silent before it checks its connection.
	listenCheck = 15 * time.Second
	listenRetry = 500 * time.Millisecond
)

// Ticket is a player's place in the service's queue.
type Ticket struct {
	ID    string
	Key   [32]byte
	Relay string
	// Data is the relays' own, up to 64 KiB.
	Data []byte
}

// Pairing is two tickets that are to meet.
type Pairing struct {
	Tickets [2]Ticket
	// Data goes into both notices.
	Data []byte
}

// Notice tells a relay that one of its tickets was paired.
type Notice struct {
	TicketID string
	// Side is the ticket's index in the pairing, 0 or 1.
	Side int
	Data []byte
}

// Enqueue adds a ticket at the back, in place of any other of that key. A ticket that is there
// already, by its ID, keeps its place.
func (s *Store) Enqueue(ctx context.Context, ticket Ticket) error {
	if len(ticket.Data) > maxTicketBytes {
		return fmt.Errorf("a ticket of %d bytes %w: the limit is %d", len(ticket.Data), ErrInvalid, maxTicketBytes)
	}
	return s.writer(ctx).exec(`INSERT INTO tickets (player, id, relay, data, created, place)
		VALUES ($1, $2, $3, $4, {now}, (SELECT coalesce(max(place), 0) + 1 FROM tickets))
		ON CONFLICT (player) DO UPDATE SET id = excluded.id, relay = excluded.relay, data = excluded.data, created = excluded.created,
		place = CASE WHEN tickets.id = excluded.id THEN tickets.place ELSE excluded.place END`,
		ticket.Key[:], ticket.ID, ticket.Relay, ticket.Data)
}

// Dequeue removes a ticket. If it was paired first, its notice still comes.
func (s *Store) Dequeue(ctx context.Context, ticketID string) error {
	return s.writer(ctx).exec(`DELETE FROM tickets WHERE id = $1`, ticketID)
}

// Pair offers choose the oldest tickets of live relays that no other relay is looking at, if there
// are two or more, and turns those that it pairs into notices. Choose must not use the store.
func (s *Store) Pair(ctx context.Context, limit int, choose func([]Ticket) []Pairing) error {
	return s.transact(ctx, func(tx session) error {
		tickets, err := list(tx, func(row scanner) (t Ticket, err error) {
			err = row.Scan(&t.ID, (*keyColumn)(&t.Key), &t.Relay, &t.Data)
			return t, err
		}, `SELECT id, player, relay, data FROM tickets WHERE relay IN `+leased+` ORDER BY place LIMIT $1 {lock or skip}`, limit)
		if len(tickets) < 2 {
			return err
		}
		offered := map[string]string{}
		for _, ticket := range tickets {
			offered[ticket.ID] = ticket.Relay
		}
		pairings := choose(tickets)
		for _, pairing := range pairings {
			if err := tx.pair(pairing, offered); err != nil {
				return err
			}
		}
		if len(pairings) == 0 || !s.Shared() {
			return nil
		}
		return tx.exec(`NOTIFY ` + noticeChannel)
	})
}

// pair takes the two out of offered, which maps tickets to their relays.
func (s session) pair(pairing Pairing, offered map[string]string) error {
	var relays [2]string
	for side, ticket := range pairing.Tickets {
		var ok bool
		if relays[side], ok = offered[ticket.ID]; !ok {
			return fmt.Errorf("a pairing %w: ticket %q was not offered, or is used twice", ErrInvalid, ticket.ID)
		}
		delete(offered, ticket.ID)
	}
	one, two := pairing.Tickets[0].ID, pairing.Tickets[1].ID
	if err := s.exec(`DELETE FROM tickets WHERE id IN ($1, $2)`, one, two); err != nil {
		return err
	}
	return s.exec(`INSERT INTO notices (ticket, relay, side, created, data) VALUES ($1, $2, 0, {now}, $5), ($3, $4, 1, {now}, $5)`,
		one, relays[0], two, relays[1], pairing.Data)
}

// Notices returns a relay's notices, and deletes them.
func (s *Store) Notices(ctx context.Context, relay string) ([]Notice, error) {
	return list(s.writer(ctx), func(row scanner) (n Notice, err error) {
		err = row.Scan(&n.TicketID, &n.Side, &n.Data)
		return n, err
	}, `DELETE FROM notices WHERE relay = $1 RETURNING ticket, side, data`, relay)
}

// Listen calls wake whenever some relay may have notices, and returns when ctx ends. It reconnects
// by itself, and wakes then too, for what it may have missed. On SQLite it never wakes.
func (s *Store) Listen(ctx context.Context, wake func()) {
	for s.Shared() && ctx.Err() == nil {
		_ = s.listen(ctx, wake) // an outage is reported by every other call
		select {
		case <-ctx.Done():
		case <-time.After(listenRetry):
		}
	}
	<-ctx.Done()
}

func (s *Store) listen(ctx context.Context, wake func()) error {
	conn, err := pgx.ConnectConfig(ctx, s.postgres)
	if err != nil {
		return err
	}
	defer conn.Close(ctx) //nolint:errcheck // it has failed, or is no longer wanted
	for {
		// Saying it again after a silence finds a connection that died without a word.
		patience, cancel := context.WithTimeout(ctx, listenCheck)
		_, err := conn.Exec(patience, `LISTEN `+noticeChannel)
		for err == nil {
			wake()
			_, err = conn.WaitForNotification(patience)
		}
		cancel()
		if ctx.Err() != nil || conn.IsClosed() || !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
	}
}
