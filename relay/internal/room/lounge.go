package room

import (
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/lounge"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/rollback"
)

// This file makes a room a lounge. Its members are spectators, but for the two whom package lounge seats.

const (
	// awaySilence is how long a member of a lounge may be silent before others are seated in their place.
	awaySilence = 5 * time.Second
	// Each action is sent on to every member.
	actionsPerSecond = 1
	actionBurst      = 8

	removedText   = "the host has removed you from the lounge"
	idleNotice    = "You were not ready in time, so you are sitting out."
	tooFastNotice = "You are making changes too fast; one was left out."
	watcherNotice = "Only the lounge's members can chat."
)

// Lounge is nil unless the room is one. It is only to be read.
func (r *Room) Lounge() *lounge.Lounge { return r.lounge }

// MakeLounge makes a lounge of a room that has neither a player nor a match, and does nothing to any other.
func (r *Room) MakeLounge(rules wire.LoungeRules) {
	if r.lounge == nil && r.vacant() {
		r.lounge = lounge.New(r.Code, rules)
	}
}

func (r *Room) vacant() bool { return r.match == nil && len(r.Players()) == 0 }

// RestoreLounge makes the room the lounge that it was at another relay, or before a restart. The room may already have
// resumed the lounge's match. It does nothing if the ticket is not genuine, or others have taken the room since.
func (r *Room) RestoreLounge(now time.Time, signed []byte) {
	ticket, ok := r.config.Signer.ReadLounge(now, signed, r.Code)
	if !ok {
		return
	}
	if r.lounge != nil {
		r.lounge.Correct(ticket)
		return
	}
	restored := lounge.Restore(now, ticket)
	if !r.vacant() && (r.match == nil || !isSetOf(restored, &r.match.Terms)) {
		return
	}
	r.lounge = restored
	for _, m := range r.Players() {
		r.rejoinLounge(m)
	}
}

func isSetOf(l *lounge.Lounge, terms *referee.Terms) bool {
	return l.SeatOf(lounge.Key(terms.Players[0].Key)) == 0 && l.SeatOf(lounge.Key(terms.Players[1].Key)) == 1
}

// MayResume reports whether the room can take that match from a ticket. A lounge takes only its present set's.
func (r *Room) MayResume(terms *referee.Terms) bool {
	return r.vacant() && !r.Moving && (r.lounge == nil || isSetOf(r.lounge, terms))
}

// rejoinLounge is for a player who has come back to their match.
func (r *Room) rejoinLounge(m *Member) {
	if r.lounge != nil && r.lounge.Has(m.Key) {
		r.lounge.Enter(m.Key, m.Hello.Name)
		m.inLounge = true
	}
}

// KeepsOut reports that a client may neither enter the room nor watch it, and if so tells it.
func (r *Room) KeepsOut(m *Member) bool {
	removed := r.lounge != nil && r.lounge.Removed(m.Key)
	if removed {
		m.Deny(wire.CauseLimit, removedText)
	}
	return removed
}

// EnterLounge adds a client to the lounge's order, or tells it why not.
func (r *Room) EnterLounge(now time.Time, m *Member) {
	host := r.loungeMember(r.lounge.Host())
	switch known := r.lounge.Has(m.Key); {
	case !known && r.lounge.Len() >= wire.MaxLoungeMembers:
		m.Deny(wire.CauseRoomFull, fmt.Sprintf("lounge %s is full: it takes %d players; you can watch it", r.Code, wire.MaxLoungeMembers))
	case !known && host != nil && host.Blocks(m.Key):
		m.Deny(wire.CauseLimit, fmt.Sprintf("you cannot enter lounge %s: its host has blocked you", r.Code))
	default:
		r.lounge.Enter(m.Key, m.Hello.Name)
		m.room, m.inLounge = r, true
		r.spectators = append(r.spectators, m)
		r.sweepLounge(now)
		m.Update()
	}
}

// InLounge reports whether the member has a place in its room's order.
func (m *Member) InLounge() bool { return m.inLounge }

// QuitLounge gives up any such place, which Leave alone would keep for a while.
func (m *Member) QuitLounge() {
	if m.inLounge {
		m.room.lounge.Leave(m.Key)
	}
}

func (r *Room) loungeMember(key lounge.Key) *Member {
	members := r.members()
	if at := slices.IndexFunc(members, func(m *Member) bool { return m.Key == key && m.inLounge }); at >= 0 {
		return members[at]
	}
	return nil
}

func (r *Room) takeLoungeAction(now time.Time, m *Member, action *wire.LoungeAction) {
	switch {
	case !m.inLounge:
	case !m.actions.AllowN(now, 1):
		m.notice, m.outdated = tooFastNotice, true
	case action.SitOut != nil:
		m.notice = ""
		r.lounge.SitOut(m.Key, *action.SitOut)
	case action.Remove != nil:
		r.lounge.Remove(m.Key, lounge.Key(action.Remove))
	case action.MakeHost != nil:
		r.lounge.MakeHost(m.Key, lounge.Key(action.MakeHost))
	}
}

func (r *Room) sweepLounge(now time.Time) {
	if r.lounge == nil {
		return
	}
	members := map[lounge.Key]*Member{}
	for _, m := range r.members() {
		if r.lounge.Removed(m.Key) && (r.match == nil || !m.Seated()) {
			r.expel(m, wire.CauseLimit, removedText)
		} else if m.inLounge {
			members[m.Key] = m
			r.lounge.SetName(m.Key, m.Hello.Name)
		}
	}
	idle := r.lounge.Advance(now, lounge.Situation{
		Playing: r.match != nil, Starting: r.phase == Starting, Frozen: r.Moving || r.config.Draining,
		Present: func(key lounge.Key) bool { return members[key] != nil && members[key].present(now) },
		Ready:   func(key lounge.Key) bool { return members[key].pick.Ready },
		Blocks:  func(key, other lounge.Key) bool { return members[key].Blocks(other) },
	})
	for _, key := range idle {
		members[key].notice = idleNotice
	}
	if r.match == nil {
		r.seatSet(now)
	}
	if version := r.lounge.Version(); version != r.described.version {
		r.described.version = version
		r.SendState()
	}
	r.startIfReady(now)
}

func (m *Member) present(now time.Time) bool {
	return !m.conn.Closing() && m.conn.Silence(now) < awaySilence
}

// seatSet gives the seats to the players of the lounge's set, once both are here.
func (r *Room) seatSet(now time.Time) {
	for _, m := range r.Players() {
		if r.lounge.SeatOf(m.Key) != m.seat {
			r.unseat(m)
		}
	}
	called := slices.DeleteFunc(slices.Clone(r.spectators), func(m *Member) bool {
		return !m.inLounge || r.lounge.SeatOf(m.Key) == rollback.NoPlayer
	})
	if len(called) > 0 && len(called)+len(r.Players()) == seatCount {
		for _, m := range called {
			r.detach(m)
			m.inLounge = true
			r.Sit(m, r.lounge.SeatOf(m.Key))
			r.events = append(r.events, Reseated{m})
		}
		r.newPairing(now)
		r.described.version = 0
		for _, m := range r.Players() {
			m.notice = ""
		}
	}
	for i, wins := range r.lounge.Score() {
		r.seats[i].wins = wins
	}
}

func (r *Room) unseat(m *Member) {
	inLounge := m.inLounge
	r.detach(m)
	m.room, m.inLounge = r, inLounge
	r.spectators = append(r.spectators, m)
	r.events = append(r.events, Reseated{m})
	r.phase, r.pairing = Open, 0
	r.dropProposals()
}

// describedLounge keeps the lounge's ticket from being signed again for each member.
type describedLounge struct {
	// version is the one that the members were last marked as outdated for.
	version       int
	ticket        []byte
	ticketVersion int
}

// sendLounge comes before each Room, and sends nothing unless the lounge has changed.
func (m *Member) sendLounge() {
	if !m.inLounge || m.loungeVersion == m.room.lounge.Version() {
		return
	}
	r, now := m.room, time.Now()
	m.loungeVersion = r.lounge.Version()
	if r.described.ticketVersion != m.loungeVersion {
		r.described.ticket, r.described.ticketVersion = r.config.Signer.SignLounge(r.lounge.Ticket(now)), m.loungeVersion
	}
	described := r.lounge.Describe(now)
	described.Request, described.Ticket = m.request, r.described.ticket
	m.conn.Send(wire.Message{Lounge: &described})
}

// blind reports that the players' choices are kept from everyone else.
func (r *Room) blind() bool { return r.lounge != nil && r.lounge.Rules().Blind }

func (r *Room) hideChoices(from *Member, state *wire.Room) {
	for i := range state.Seats {
		if r.blind() && rollback.Player(i) != from.seat {
			state.Seats[i].Choice = nil
		}
	}
}
