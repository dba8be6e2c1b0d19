package room

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// seatCount is what the protocol's messages have room for.
const seatCount = 2

func opponentOf(player rollback.Player) rollback.Player { return 1 - player }

type seat struct {
	// member is nil while the player is away, even if a running match holds the seat.
	member *Member
	wins   int
	begin  *proposal
}

// FreeSeat returns the preferred seat if it has no member, or else the first such, or rollback.NoPlayer.
func (r *Room) FreeSeat(preferred rollback.Player) rollback.Player {
	if preferred >= 0 && int(preferred) < len(r.seats) && r.seats[preferred].member == nil {
		return preferred
	}
	return rollback.Player(slices.IndexFunc(r.seats, func(s seat) bool { return s.member == nil }))
}

// Sit puts a member in a free seat. Follow it with Pair or SendState.
func (r *Room) Sit(m *Member, player rollback.Player) {
	m.room, m.seat = r, player
	r.seats[player].member = m
}

// AddSpectator lets a member watch.
func (r *Room) AddSpectator(m *Member) {
	m.room = r
	r.spectators = append(r.spectators, m)
	r.SendState()
	m.Update()
}

// AddPublicSpectator lets a member watch who has come by a match's id. Anyone can find that, so it is not told the
// room's code, and has no part in the chat.
func (r *Room) AddPublicSpectator(m *Member) {
	m.public = true
	r.AddSpectator(m)
}

// Pair has the players of a full room connect to each other, with a new score.
func (r *Room) Pair(now time.Time) {
	r.newPairing(now)
	r.matches = 0
	for i := range r.seats {
		r.seats[i].wins = 0
		r.seats[i].member.notice = ""
	}
	r.SendState()
	r.startIfReady(now)
}

// newPairing draws the number at random, so that it differs from that of any relay which the players had before.
func (r *Room) newPairing(now time.Time) {
	r.phase, r.since = Paired, now
	r.pairing = 1 + rand.IntN(math.MaxInt32-1)
	r.resetAfterMatch = false
	r.dropProposals()
}

func (r *Room) remove(m *Member) {
	player := m.seat
	r.detach(m)
	if player != rollback.NoPlayer && (r.match == nil || r.match.Resigned(player)) {
		r.vacate(player)
	}
	r.SendState()
}

// detach takes a member out, and tells no one.
func (r *Room) detach(m *Member) {
	if m.Seated() {
		r.seats[m.seat].member = nil
	} else {
		r.spectators = slices.DeleteFunc(r.spectators, func(other *Member) bool { return other == m })
	}
	m.conn.SendPieces(nil)
	m.room, m.seat, m.match, m.outdated = nil, rollback.NoPlayer, nil, false
	m.public, m.inLounge, m.loungeVersion = false, false, 0
}

func (r *Room) expel(m *Member, cause wire.Cause, text string) {
	r.events = append(r.events, Expelled{m})
	r.remove(m)
	m.Deny(cause, text)
}

// vacate follows a player's leaving for good.
func (r *Room) vacate(player rollback.Player) {
	r.pairing = 0
	r.dropProposals()
	if r.phase != Playing {
		r.phase = Open
	}
	switch opponent := r.seats[opponentOf(player)].member; {
	case opponent == nil:
	case r.fromQueueAndUnplayed():
		r.unpair(opponent, nil, "Your opponent left before the match")
	default:
		opponent.notice = "Your opponent left."
	}
}

// Evacuate empties the room without a word to anyone, and returns who was in which seat. Any match is dropped
// without a verdict, since its players take it to another relay.
func (r *Room) Evacuate() map[*Member]rollback.Player {
	seats := map[*Member]rollback.Player{}
	for _, m := range r.members() {
		seats[m] = m.seat
		m.sendLounge() // for its latest ticket
		r.detach(m)
	}
	r.phase, r.match = Open, nil
	return seats
}
