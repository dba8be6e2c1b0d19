package lobby

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
)

// ticketLife outlasts the longest match.
const ticketLife = 7 * time.Hour

// sealed is what a relay gives a client to bring back. Its purpose is signed with it, so that neither
// kind passes for the other.
type sealed interface{ referee.Terms | summons }

const (
	forMatch = "match "
	forQueue = "queue "
)

func (l *Lobby) mac(purpose string, text []byte) []byte {
	mac := hmac.New(sha256.New, l.config.Secret[:])
	mac.Write(append([]byte(purpose), text...))
	return mac.Sum(nil)
}

func seal[T sealed](l *Lobby, purpose string, value T) []byte {
	text, _ := json.Marshal(value) // both types always encode
	return append(l.mac(purpose, text), text...)
}

func unseal[T sealed](l *Lobby, purpose string, data []byte) (value T, ok bool) {
	if len(data) < sha256.Size || !hmac.Equal(data[:sha256.Size], l.mac(purpose, data[sha256.Size:])) {
		return value, false
	}
	err := json.Unmarshal(data[sha256.Size:], &value)
	return value, err == nil
}

// claim is a player's wish to be back in a match.
type claim struct {
	*wire.Return
	terms referee.Terms
	side  int
	since time.Time
}

// comeBack seats a player in its match again. If the match is not here, its ticket holds all that is
// needed to take it up: the players upload their inputs again, and the referee catches up.
func (l *Lobby) comeBack(now time.Time, m *member, back *wire.Return) {
	if m.returned {
		return
	}
	l.exit(m)
	m.request, m.returned = back.Request, true
	terms, ok := unseal[referee.Terms](l, forMatch, back.Ticket)
	side := slices.IndexFunc(terms.Parties[:], func(party referee.Party) bool { return bytes.Equal(party.Key, m.client.Key[:]) })
	if digest := sha256.Sum256(back.Opening); !ok || side < 0 || !bytes.Equal(digest[:], terms.Opening) || now.Sub(time.Unix(terms.Date, 0)) > ticketLife {
		m.deny(wire.CauseNoRoom, "this relay knows of no such match")
		return
	}
	l.findMatch(m, claim{back, terms, side, now})
}

// answer reports whether the match is known here, and if so deals with the claim.
func (l *Lobby) answer(m *member, c claim) bool {
	r, e := l.byMatch[c.terms.ID], l.ended[c.terms.ID]
	switch {
	case r != nil && r.moving:
		m.retry = func(time.Time) { l.findMatch(m, c) }
	case r != nil && !r.match.Resigned(c.side) && (r.match.Refereed() || !r.match.Closing()):
		r.take(c.side, m)
		l.attach(m, *c.Return)
		m.report()
		m.pump()
	case e != nil:
		m.client.Send(e.message(c.side))
		fallthrough
	case r != nil:
		m.deny(wire.CauseNoRoom, "the match is over")
	}
	return r != nil || e != nil
}

func (l *Lobby) findMatch(m *member, c claim) {
	switch {
	case l.answer(m, c):
		return
	case l.draining:
		l.sendAway(m)
		return
	case l.service == nil:
		l.takeUp(m, c)
		return
	}
	var owner string
	var stored *ending
	moves := m.moves
	l.service.Do(c.terms.ID, func(ctx context.Context, db *store.Store) (err error) {
		owner, stored, err = l.claimMatch(ctx, db, c.terms)
		return err
	}, func(err error) {
		address, alive := l.service.Find(owner)
		switch {
		case m.moves != moves || l.answer(m, c):
		case stored != nil:
			l.ended[c.terms.ID] = stored
			l.answer(m, c)
		case err != nil || owner == l.service.Name() || !l.service.Shared(): // no match waits for the database
			l.takeUp(m, c)
		case alive:
			l.move(m, wire.Move{Address: address})
		case !l.later(m, c.since, func(time.Time) { l.findMatch(m, c) }):
			l.takeUp(m, c)
		}
	})
}

// claimMatch runs without the lock. It takes the room's code along with the match.
func (l *Lobby) claimMatch(ctx context.Context, db *store.Store, terms referee.Terms) (owner string, stored *ending, err error) {
	self := l.service.Name()
	if owner, err = db.ClaimMatch(ctx, terms.ID, self); errors.Is(err, store.ErrNotFound) {
		// Its relay has died before it could say so, or is about to say so: the lease tells which.
		match := (&referee.Case{Terms: terms, Facts: &referee.Facts{}}).Match(time.Time{})
		match.Relay = cmp.Or(terms.Relay, self)
		if err = db.Begin(ctx, match); err == nil {
			owner, err = db.ClaimMatch(ctx, terms.ID, self)
		}
	}
	if errors.Is(err, store.ErrFinished) {
		match, outcome, err := db.Result(ctx, terms.ID)
		if err != nil {
			return "", nil, err
		}
		return "", storedEnding(match, outcome), nil
	}
	if err == nil && owner == self && terms.Code != "" && l.service.Shared() {
		var holder string
		if holder, err = db.ClaimRoom(ctx, terms.Code, self); err == nil && holder != self {
			err = db.GiveRoom(ctx, terms.Code, holder, self)
		}
	}
	return owner, nil, err
}

func storedEnding(match store.Match, outcome store.Outcome) *ending {
	end := wire.End{Outcome: rollback.OutcomeDisconnected, Winner: match.Winner, Frames: match.Frames, Checksum: match.Checksum}
	switch match.Verdict {
	case store.Valid:
		end.Outcome = rollback.OutcomeFinished
	case store.Desync:
		end.Outcome = rollback.OutcomeDesync
	}
	return &ending{
		verdict: wire.Verdict{ID: match.ID, Kind: string(match.Verdict), End: end, Blame: match.Blame, Reason: match.Reason},
		outcome: outcome, at: time.Now(),
	}
}

func (l *Lobby) takeUp(m *member, c claim) {
	if r := l.held[m.client.Key]; r != nil && r.match.Arrived(r.sideOf(m)) {
		m.deny(wire.CauseNoRoom, "you are in another match")
		return
	}
	r := l.byCode[c.terms.Code] // its spectators may have come first
	if r == nil || r.running() || r.moving || r.seats != [2]*member{} {
		r = l.newRoom(c.terms.Code, m)
	}
	r.pairing, r.wins = c.terms.Pairing, [2]int{c.terms.Parties[0].Wins, c.terms.Parties[1].Wins}
	l.open(r, c.terms, c.Opening)
	l.config.Log.Info("match taken up", "match", c.terms.ID, "game", c.terms.Game)
	l.answer(m, c)
}
