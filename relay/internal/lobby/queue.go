package lobby

import (
	"cmp"
	"hash/maphash"
	"math"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	searchSpacing = 250 * time.Millisecond
	// neighbours is how many players on either side in rating each one is compared with.
	neighbours = 32
	// maxFailures is how many players one search tries in vain. Packets wait while it runs, so a
	// crowd that cannot be paired must not make it long.
	maxFailures = 32

	// What the one who has waited longer will put up with, at first and for each second of waiting.
	ratingReach  = 100
	ratingGrowth = 20
	pingReach    = 120 * time.Millisecond
	pingGrowth   = 20 * time.Millisecond

	// A player this long silent is not paired, and one that has been paired loses its place.
	queuedSilence = 1500 * time.Millisecond
	pairedSilence = 5 * time.Second
	readyTime     = 30 * time.Second
)

// ticket is a wish to play. It outlives a pairing that comes to nothing, and so does its waiting time.
type ticket struct {
	has     map[uint64]struct{} // by contentID
	needs   []need
	blocked map[[32]byte]struct{}
	maxPing time.Duration
	rating  float64
	since   time.Time
	triedAt time.Time
}

type need struct {
	id   uint64
	name string
}

func (l *Lobby) contentID(content wire.Content) uint64 {
	return maphash.Comparable(l.seed, [2]string{content.Name, string(content.Hash)})
}

func (l *Lobby) enqueue(now time.Time, m *member, wish *wire.Queue) {
	if !l.ask(now, m, wish.Request) {
		return
	}
	t := &ticket{
		has: map[uint64]struct{}{}, blocked: map[[32]byte]struct{}{},
		maxPing: wish.MaxPing, rating: l.config.Rating(m.client.Key), since: now,
	}
	for _, content := range wish.Has {
		t.has[l.contentID(content)] = struct{}{}
	}
	for _, content := range wish.Needs {
		t.needs = append(t.needs, need{l.contentID(content), content.Name})
	}
	for _, key := range wish.Blocked {
		if len(key) == len(m.client.Key) {
			t.blocked[[32]byte(key)] = struct{}{}
		}
	}
	m.ticket, l.queue = t, append(l.queue, m)
	m.report()
}

// requeue takes a member whose pairing came to nothing out of its seat.
func (l *Lobby) requeue(m *member, why string) {
	m.room.seats[m.side], m.room, m.side = nil, nil, spectating
	m.notice, m.stale = why+", so you are back in the queue.", true
	l.queue = append(l.queue, m)
	m.tell()
}

// search pairs whom it can, starting with those who have waited longest for a turn.
func (l *Lobby) search(now time.Time) {
	slices.SortStableFunc(l.queue, func(a, b *member) int {
		return cmp.Or(cmp.Compare(a.client.Hello.Game, b.client.Hello.Game), cmp.Compare(a.ticket.rating, b.ticket.rating))
	})
	order := make([]int, len(l.queue))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int {
		first, second := l.queue[a].ticket, l.queue[b].ticket
		return cmp.Or(first.triedAt.Compare(second.triedAt), first.since.Compare(second.since))
	})

	failures := 0
	for _, index := range order {
		m := l.queue[index]
		if !m.available(now) || len(l.rooms) >= l.config.Rooms || failures == maxFailures {
			continue
		}
		if partner := m.choose(now, l.queue[max(index-neighbours, 0):min(index+neighbours+1, len(l.queue))]); partner != nil {
			r := l.newRoom("", m)
			l.seat(now, r, m)
			l.seat(now, r, partner)
		} else {
			m.ticket.triedAt, failures = now, failures+1
		}
	}
	l.queue = slices.DeleteFunc(l.queue, func(m *member) bool { return m.room != nil })
}

func (m *member) available(now time.Time) bool {
	return m.room == nil && m.client.RoundTrip > 0 && m.client.Silence(now) < queuedSilence && !m.client.Closing()
}

// choose returns the nearest acceptable partner. Failing that, it says who could not be one.
func (m *member) choose(now time.Time, others []*member) (best *member) {
	lowest := math.Inf(1)
	for _, other := range others {
		if other == m || !other.available(now) || other.client.Hello.Game != m.client.Hello.Game {
			continue
		}
		cost, near := distance(now, m, other)
		if !near || cost >= lowest || m.blocks(other) || other.blocks(m) {
			continue
		}
		if difference := m.difference(other); difference == "" {
			best, lowest = other, cost
		} else if m.notice == "" {
			m.notice, m.stale = "Another player is waiting, but "+difference+".", true
		}
	}
	return best
}

// distance estimates the latency as that through the relay, which is all that is known beforehand.
func distance(now time.Time, a, b *member) (cost float64, near bool) {
	waited := max(now.Sub(a.ticket.since), now.Sub(b.ticket.since)).Seconds()
	ping := a.client.RoundTrip + b.client.RoundTrip
	ratingCost := math.Abs(a.ticket.rating-b.ticket.rating) / (ratingReach + ratingGrowth*waited)
	pingCost := ping.Seconds() / (pingReach.Seconds() + pingGrowth.Seconds()*waited)
	bearable := func(m *member) bool { return m.ticket.maxPing <= 0 || ping <= m.ticket.maxPing }
	return ratingCost + pingCost, ratingCost <= 1 && pingCost <= 1 && bearable(a) && bearable(b)
}

func (m *member) blocks(other *member) bool {
	_, blocked := m.ticket.blocked[other.client.Key]
	return blocked
}

// difference says why two players' games cannot meet, or is empty.
func (m *member) difference(other *member) string {
	if difference := m.client.Hello.Difference(other.client.Hello, "theirs"); difference != "" {
		return difference
	}
	for _, pair := range [][2]*ticket{{m.ticket, other.ticket}, {other.ticket, m.ticket}} {
		for _, needed := range pair[0].needs {
			if _, has := pair[1].has[needed.id]; !has {
				return "you and they do not have the same " + needed.name
			}
		}
	}
	return ""
}
