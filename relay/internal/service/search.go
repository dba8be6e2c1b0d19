package service

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/backstep/backstep/relay/internal/queue"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	// SearchSpacing is how often the queue is searched for pairs.
	SearchSpacing = 250 * time.Millisecond
	// searchTickets is how many of the oldest one search looks at.
	searchTickets = 2048
)

// Invitation brings two players whom the queue has paired to the same room.
type Invitation struct {
	ID    string `json:"id"`
	Place string `json:"place"`
	Side  int    `json:"side"`
}

// search takes a turn at pairing the whole service's queue, and collects what anyone's turn has found
// for our players. A relay with no one waiting leaves the database alone.
func (s *Service) search() {
	var places []string
	waiting := false
	if s.locked(func() { places, waiting = s.Places(), s.lobby.Waiting() }); !waiting || len(places) == 0 {
		return
	}
	var notices []store.Notice
	stored := map[*queue.Ticket]store.Ticket{}
	err := s.query(func(ctx context.Context, db *store.Store) error {
		err := db.Pair(ctx, searchTickets, func(rows []store.Ticket) []store.Pairing { return pair(rows, places, stored) })
		if err == nil {
			notices, err = db.Notices(ctx, s.Name())
		}
		return err
	})
	s.locked(func() {
		if err != nil {
			s.fail(err)
		}
		for ticket, row := range stored {
			if ticket.Notice != "" && row.Relay == s.Name() {
				s.lobby.Noted(row.ID, ticket.Notice)
			}
		}
		for _, notice := range notices {
			invitation := Invitation{}
			if json.Unmarshal(notice.Data, &invitation) == nil {
				invitation.Side = notice.Side
				s.lobby.Paired(notice.TicketID, invitation)
			}
		}
	})
}

func pair(rows []store.Ticket, places []string, stored map[*queue.Ticket]store.Ticket) (pairings []store.Pairing) {
	var tickets []*queue.Ticket
	for _, row := range rows {
		if ticket := new(queue.Ticket); json.Unmarshal(row.Data, ticket) == nil {
			tickets, stored[ticket] = append(tickets, ticket), row
		}
	}
	for _, found := range queue.Search(time.Now(), tickets, places, len(tickets), len(tickets)) {
		data, _ := json.Marshal(Invitation{ID: rand.Text(), Place: found.Place}) // strings always encode
		pairings = append(pairings, store.Pairing{Tickets: [2]store.Ticket{stored[found.Tickets[0]], stored[found.Tickets[1]]}, Data: data})
	}
	return pairings
}
