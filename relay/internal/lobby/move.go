package lobby

import (
	"context"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/queue"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	// placeMargin keeps a room from moving for a gain that is only noise.
	placeMargin = 5 * time.Millisecond
	// A player this long silent may have taken its match to another relay.
	ownerSilence = 3 * time.Second
	ownerSweeps  = 30
)

// Status is what the other relays are told.
func (l *Lobby) Status() (free int, draining bool) {
	return max(l.config.Rooms-len(l.rooms), 0), l.draining
}

// Changed tells everyone of the service's relays.
func (l *Lobby) Changed() {
	for _, m := range l.members {
		m.client.Send(wire.Message{Service: l.service.List()})
	}
}

// Recovered tells the database again of what it drops with a lease.
func (l *Lobby) Recovered() {
	for code := range l.byCode {
		l.service.Do(code, func(ctx context.Context, db *store.Store) error {
			_, err := db.ClaimRoom(ctx, code, l.service.Name())
			return err
		}, func(error) { l.release(code) })
	}
	for _, m := range l.members {
		if m.ticketID != "" {
			l.wait(m)
		}
	}
}

// elsewhere returns the other relays that can take a match.
func (l *Lobby) elsewhere() []string {
	if !l.service.Shared() {
		return nil
	}
	return slices.DeleteFunc(l.service.Places(), func(address string) bool { return address == l.service.Address() })
}

func (l *Lobby) move(m *member, move wire.Move) {
	m.client.Move(move)
	l.Gone(m.client)
}

// sendAway is for a member with no room, that this relay will not serve.
func (l *Lobby) sendAway(m *member) {
	if places := l.elsewhere(); len(places) > 0 {
		place, _ := queue.Place(places, l.reach(m))
		l.move(m, wire.Move{Address: place})
		return
	}
	l.exit(m)
	m.deny(wire.CauseDraining, drainingText)
}

func (l *Lobby) reaches(r *room) (reaches []queue.Reach) {
	for _, m := range r.seats {
		if m != nil {
			reaches = append(reaches, l.reach(m))
		}
	}
	return reaches
}

// relocate starts to move a room whose second player has just come, if another relay is nearer to both.
func (l *Lobby) relocate(r *room) bool {
	places := l.elsewhere()
	if len(places) == 0 {
		return false
	}
	best, total := queue.Place(places, l.reaches(r)...)
	if _, here := queue.Place([]string{l.service.Address()}, l.reaches(r)...); total+placeMargin >= here {
		return false
	}
	l.handOver(r, best)
	return true
}

func (l *Lobby) handOver(r *room, address string) {
	r.moving = true
	code, name := r.code, l.service.NameOf(address)
	l.service.Do(code, func(ctx context.Context, db *store.Store) error {
		if code == "" {
			return nil
		}
		return db.GiveRoom(ctx, code, l.service.Name(), name)
	}, func(err error) {
		if r.moving = false; err == nil {
			l.evacuate(r, address)
		} else if r.pairing == 0 && !r.running() && !slices.Contains(r.seats[:], nil) {
			l.pair(r)
		}
	})
}

// evacuate sends everyone in a room to another relay. Any match goes with its players.
func (l *Lobby) evacuate(r *room, address string) {
	if r.running() {
		l.config.Log.Info("match handed over", "match", r.match.Terms.ID)
		l.forget(r)
	}
	for e := range l.telling {
		if slices.ContainsFunc(e.players[:], func(m *member) bool { return m != nil && m.room == r }) {
			l.tellVerdict(e)
		}
	}
	everyone := r.everyone()
	for _, m := range everyone {
		m.client.Move(wire.Move{Address: address, Side: m.side + 1})
		m.room = nil // so that no one hears of the others' leaving
	}
	r.seats, r.spectators = [2]*member{}, nil
	for _, m := range everyone {
		l.Gone(m.client)
	}
	l.tidy(r)
}

// checkOwner keeps a relay that was frozen or cut off from judging a match that has gone on elsewhere.
func (l *Lobby) checkOwner(now time.Time, r *room) {
	silent := slices.ContainsFunc(r.seats[:], func(m *member) bool { return m == nil || m.client.Silence(now) > ownerSilence })
	if !silent || l.sweeps%ownerSweeps != 0 || !l.service.Shared() || l.service.Err() != nil {
		return
	}
	var owner string
	var stored *ending
	match := r.match
	l.service.Do(match.Terms.ID, func(ctx context.Context, db *store.Store) (err error) {
		owner, stored, err = l.claimMatch(ctx, db, match.Terms)
		return err
	}, func(error) {
		address, alive := l.service.Find(owner)
		switch {
		case r.match != match:
		case stored != nil:
			l.evacuate(r, l.service.Address()) // where a Return gets the verdict
		case alive && owner != l.service.Name():
			l.evacuate(r, address)
		}
	})
}

// Drain starts no more matches. Those that are running finish here, or at another relay of the service.
func (l *Lobby) Drain() {
	l.draining = true
	l.clearOut()
}

func (l *Lobby) clearOut() {
	places := l.elsewhere()
	if len(places) > 0 && !l.service.Announced() {
		return // until then the others may not take our matches
	}
	for r := range l.rooms {
		// A match that is about to get its verdict, or that lacks a player, would lose its clocks by moving.
		settled := !r.running() || !r.match.Closing() && !slices.Contains(r.seats[:], nil)
		if len(places) > 0 && settled && !r.moving && (!r.starting || time.Since(r.pairedAt) > proposalLife) {
			place, _ := queue.Place(places, l.reaches(r)...)
			l.handOver(r, place)
		}
	}
	for _, m := range l.members {
		switch r := m.room; {
		case len(places) > 0:
			if r == nil && l.held[m.client.Key] == nil {
				l.sendAway(m)
			}
		case r == nil && m.ticket != nil, r != nil && !r.running() && m.feed.match == nil && len(l.telling) == 0:
			l.sendAway(m)
		}
	}
}
