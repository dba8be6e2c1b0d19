package lobby

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	// codeAlphabet has no vowel, so a code spells nothing, and one of each group that looks or sounds
	// alike. Its 16 letters divide a byte evenly, and seven of them give 268 million codes.
	codeAlphabet = "BFHJKLMRWXYZ3479"
	codeLength   = 7
	// retryTime is how long a request waits for a relay to be found dead, or for a room to be made again.
	retryTime = 8 * time.Second
	// retrySweeps spaces out its questions to the database.
	retrySweeps = 2
)

func newCode() string {
	code := make([]byte, codeLength)
	_, _ = rand.Read(code) // never fails
	for i, random := range code {
		code[i] = codeAlphabet[int(random)%len(codeAlphabet)]
	}
	return string(code)
}

// later has a request tried again shortly, and reports whether it has that much patience left.
func (l *Lobby) later(m *member, since time.Time, again func(now time.Time)) bool {
	due := l.sweeps + retrySweeps
	var wait func(time.Time)
	wait = func(now time.Time) {
		if l.sweeps < due {
			m.retry = wait
		} else {
			again(now)
		}
	}
	if time.Since(since) < retryTime {
		m.retry = wait
	}
	return m.retry != nil
}

func (l *Lobby) enter(now time.Time, m *member, enter *wire.Enter) {
	if !l.ask(now, m, enter.Request, enter.Trips) {
		return
	}
	if _, err := wire.NormalCode(enter.Code); err != nil && (enter.Code != "" || enter.Watch) {
		m.deny(wire.CauseNoRoom, err.Error())
		return
	}
	l.findRoom(now, m, enter)
}

func (l *Lobby) findRoom(since time.Time, m *member, enter *wire.Enter) {
	code, _ := wire.NormalCode(enter.Code)
	for enter.Code == "" && (code == "" || l.byCode[code] != nil) {
		code = newCode()
	}
	again := func(time.Time) { l.findRoom(since, m, enter) }
	if r := l.byCode[code]; r != nil && r.moving {
		m.retry = again
		return
	} else if r != nil || !l.service.Shared() {
		l.admit(m, enter, code, !enter.Watch, func() bool { return l.later(m, since, again) })
		return
	}

	var owner string
	moves := m.moves
	l.service.Do(code, func(ctx context.Context, db *store.Store) (err error) {
		if enter.Watch {
			owner, err = db.FindRoom(ctx, code)
		} else {
			owner, err = db.ClaimRoom(ctx, code, l.service.Name())
		}
		return err
	}, func(err error) {
		defer l.release(code)
		address, alive := l.service.Find(owner)
		switch ours := owner == l.service.Name(); {
		case m.moves != moves:
		case err != nil:
			m.deny(wire.CauseUnavailable, unavailableText)
		case ours || owner == "":
			l.admit(m, enter, code, ours && (enter.Again || !enter.Watch), func() bool { return l.later(m, since, again) })
		case alive && enter.Code != "":
			l.move(m, wire.Move{Address: address})
		case !l.later(m, since, again):
			m.deny(wire.CauseUnavailable, "the relay that has that room does not answer; try again shortly")
		}
	})
}

// release frees a code in the database, unless it is in use here by then.
func (l *Lobby) release(code string) {
	if !l.service.Shared() || code == "" || l.byCode[code] != nil {
		return
	}
	l.service.Do(code, func(ctx context.Context, db *store.Store) error {
		if !l.service.Unless(func() bool { return l.byCode[code] != nil }) {
			return nil
		}
		return db.ReleaseRoom(ctx, code, l.service.Name())
	}, func(error) {}) // a code that stays ours is merely made here the next time
}

// admit gives a place in a room of this relay.
func (l *Lobby) admit(m *member, enter *wire.Enter, code string, mayMake bool, wait func() bool) {
	r := l.byCode[code]
	switch {
	case r == nil && !mayMake:
		if !enter.Again || !wait() {
			m.deny(wire.CauseNoRoom, fmt.Sprintf("there is no room %s on this relay; check the code", code))
		}
		return
	case r == nil && len(l.rooms) >= l.config.Rooms:
		l.overflow(m, code)
		return
	case r == nil:
		r = l.newRoom(code, m)
	}
	switch difference := r.difference(m, enter.Watch); {
	case difference != "":
		m.deny(wire.CauseMismatch, fmt.Sprintf("you cannot enter room %s: %s", code, difference))
	case enter.Watch && len(r.spectators) >= l.config.Spectators:
		m.deny(wire.CauseRoomFull, fmt.Sprintf("room %s is full: it takes %d spectators", code, l.config.Spectators))
	case enter.Watch:
		m.room, r.spectators = r, append(r.spectators, m)
		r.changed()
		m.tell()
		l.checkSpectator(m)
		m.pump()
	case r.running() && r.sideOf(m) != spectating && wait(): // it has just given that match up
	case !slices.Contains(r.seats[:], nil) || r.running(): // a seat is its player's until the match is closed
		m.deny(wire.CauseRoomFull, fmt.Sprintf("room %s is full: it has two players; you can watch it, or use another code", code))
	default:
		side := enter.Side - 1
		if side < 0 || r.seats[side] != nil {
			side = slices.Index(r.seats[:], nil)
		}
		r.take(side, m)
		if r.seats[1-side] != nil && (enter.Again || !l.relocate(r)) {
			l.pair(r)
		}
		r.changed()
	}
}

// overflow is for a room that there is no space for here.
func (l *Lobby) overflow(m *member, code string) {
	if places := l.elsewhere(); len(places) > 0 {
		l.service.Do(code, func(ctx context.Context, db *store.Store) error { return db.ReleaseRoom(ctx, code, l.service.Name()) },
			func(error) { l.sendAway(m) })
		return
	}
	m.deny(wire.CauseRelayFull, "the relay is full: it has no space for another room; try again later, or use another")
}
