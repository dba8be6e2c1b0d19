package grouproom

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/groupclock"
	"github.com/backstep/backstep/relay/internal/store"
)

// rowSpacing bounds the writes to the database that a match's joins and leaves cause.
const rowSpacing = 5 * time.Second

// roster is who is in which seat. The clock has the last word on that, and knows the players only as owners.
type roster struct {
	seats    []groupclock.Seat // as of the last update
	machines map[groupclock.Owner]machine
	// changed is set until the members have been marked as outdated.
	changed bool

	// stays lists those who have played at this relay. Their frames are right to within a sweep.
	stays       []store.GroupPlayer
	rowOutdated bool
	rowSentAt   time.Time
}

// machine is what is known of an owner, even while its client is away.
type machine struct {
	key     [32]byte
	names   []string
	choices [][]byte
}

func (o *roster) note(m *Member) {
	if o.machines == nil {
		o.machines = map[groupclock.Owner]machine{}
	}
	o.machines[m.owner], o.changed = machine{m.Session.Key, m.names, m.choices}, true
}

func (r *Room) machines() (count int) {
	for _, m := range r.members {
		if len(m.seats) > 0 {
			count++
		}
	}
	return count
}

func (r *Room) spectators() int { return len(r.members) - r.machines() }

func (r *Room) updateRoster(now time.Time) {
	o := &r.roster
	if seats := r.clock.Seats(now); r.phase != Ended && (o.changed || !slices.Equal(seats, o.seats)) {
		o.seats, o.changed = seats, true
		r.noteStays()
	}
	if o.changed {
		o.changed = false
		for _, m := range r.members {
			m.outdated = true
		}
	}
	if o.rowOutdated && r.phase == Running && now.Sub(o.rowSentAt) >= rowSpacing {
		o.rowOutdated, o.rowSentAt = false, now
		row := r.row()
		row.Players = slices.Clone(o.stays)
		r.config.Records.GroupRunning(row)
	}
}

func (r *Room) noteStays() {
	o, frames := &r.roster, int32(r.history.frames)
	seats := r.describeSeats()
	for i := range o.stays {
		if stay := &o.stays[i]; stay.Left == 0 && (!o.seats[stay.Seat-1].Playing || !slices.Equal(seats[stay.Seat-1].Key, stay.Key[:])) {
			stay.Left, o.rowOutdated = max(frames, stay.Joined+1), true
		}
	}
	for player, seat := range seats {
		listed := func(stay store.GroupPlayer) bool { return stay.Seat == player+1 && stay.Left == 0 }
		if o.seats[player].Playing && seat.Key != nil && !slices.ContainsFunc(o.stays, listed) {
			o.stays = keepLast(append(o.stays, store.GroupPlayer{Seat: player + 1, Key: [32]byte(seat.Key), Name: seat.Name, Joined: max(frames-1, 0)}))
			o.rowOutdated = true
		}
	}
	maps.DeleteFunc(o.machines, func(owner groupclock.Owner, _ machine) bool {
		return !slices.ContainsFunc(o.seats, func(seat groupclock.Seat) bool { return seat.Owner == owner })
	})
}

// keepLast makes space in a full list by dropping the first player who has left.
func keepLast(players []store.GroupPlayer) []store.GroupPlayer {
	if len(players) <= store.MaxGroupPlayers {
		return players
	}
	first := max(slices.IndexFunc(players, func(p store.GroupPlayer) bool { return p.Left != 0 }), 0)
	return slices.Delete(players, first, first+1)
}

func (r *Room) describeSeats() []wire.GroupSeat {
	seats := make([]wire.GroupSeat, len(r.roster.seats))
	locals := map[groupclock.Owner]int{}
	for player, seat := range r.roster.seats {
		if seat.Owner == (groupclock.Owner{}) {
			continue
		}
		seats[player] = wire.GroupSeat{Taken: true, Ready: seat.Ready, Away: seat.Playing && !seat.Active, Pausing: seat.Pausing}
		local := locals[seat.Owner]
		locals[seat.Owner]++
		if known := r.roster.machines[seat.Owner]; local < len(known.names) {
			seats[player].Key, seats[player].Name = known.key[:], known.names[local]
			if local < len(known.choices) {
				seats[player].Choice = known.choices[local]
			}
		}
	}
	return seats
}

func (m *Member) sendState(now time.Time) {
	r := m.room
	state := &wire.GroupRoom{
		Queued: r.ticket.Queued && r.phase == Waiting, Seats: r.describeSeats(), Spectators: r.spectators(),
		Notice: cmp.Or(m.notice, r.judge.notice), Unrefereed: r.judge.unrefereed,
	}
	if !m.public {
		state.Code = r.ticket.Code
	}
	m.outdated, m.stateSentAt = false, now
	m.send(wire.Group{Room: state})
}
