// Package queue decides who plays whom, and at which relay. It holds no state.
package queue

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// neighbours is how many players on either side in rating each one is compared with.
	neighbours = 32

	// What the one who has waited longer will put up with, at first and for each second of waiting.
	ratingReach  = 100
	ratingGrowth = 20
	pingReach    = 120 * time.Millisecond
	pingGrowth   = 20 * time.Millisecond
	// Those who often quit or desync meet each other first, and wait up to a minute and a half for others.
	conductReach  = 0.15
	conductGrowth = 0.01

	// A client's own figure for its relay gives way to the relay's only if it is this much worse. Otherwise
	// like is compared with like.
	homeMargin = 50 * time.Millisecond
	// unmeasured is the guess at how much further than its own relay any other is for a client.
	unmeasured = 150 * time.Millisecond
)

// Reach is how far a client is from the relays. A relay on its own has the empty address.
type Reach struct {
	// Trip is the round trip to Home, as that relay measured it.
	Home  string        `json:"home"`
	Trip  time.Duration `json:"trip_ns"`
	Trips wire.Trips    `json:"trips,omitempty"`
}

// To is the round trip to a relay.
func (r Reach) To(address string) time.Duration {
	trip := min(r.Trips[address], time.Minute)
	if address == r.Home && r.Trip > 0 && (trip <= 0 || r.Trip+homeMargin < trip) {
		return r.Trip
	}
	if trip > 0 {
		return trip
	}
	if address == r.Home {
		return 0
	}
	return r.Trip + unmeasured
}

// Place returns the relay, of at least one, to which the round trips add up to the least.
func Place(places []string, reaches ...Reach) (best string, lowest time.Duration) {
	lowest = math.MaxInt64
	for _, place := range places {
		var total time.Duration
		for _, reach := range reaches {
			total += reach.To(place)
		}
		if total < lowest {
			best, lowest = place, total
		}
	}
	return best, lowest
}

// Ticket is a wish to play. It outlives a pairing that comes to nothing, and so does its waiting time.
// The relays of a service pass it through their database, so later releases must read it.
type Ticket struct {
	Game  string `json:"game"`
	Rules int    `json:"rules"`
	// NewestRules and Features are as in the player's hello. A relay that does not know them pairs only
	// players with the same Rules, who can always meet.
	NewestRules int           `json:"newest_rules,omitempty"`
	Features    wire.Features `json:"features,omitempty"`
	Player      uint64        `json:"player"`
	Has         []uint64      `json:"has"` // in order
	Needs       []Need        `json:"needs"`
	Blocked     []uint64      `json:"blocked,omitempty"`
	MaxPing     time.Duration `json:"max_ping_ns,omitempty"`
	Rating      float64       `json:"rating"`
	Conduct     float64       `json:"conduct,omitempty"`
	Since       time.Time     `json:"since"`
	Reach

	// Notice is set by Search, if someone could have been a partner but for their game or data.
	Notice  string `json:"-"`
	triedAt time.Time
	paired  bool
}

// Need is a part of the data that an opponent must have.
type Need struct {
	ID   uint64 `json:"id"`
	Name string `json:"name"`
}

func contentID(content wire.Content) uint64 {
	return xxhash.Sum64(append([]byte(content.Name+"\x00"), content.Hash...))
}

// NewTicket has no rating or conduct yet.
func NewTicket(now time.Time, key [32]byte, hello *wire.Hello, wish *wire.Queue) *Ticket {
	t := &Ticket{Game: hello.Game, Rules: hello.Rules, Player: binary.LittleEndian.Uint64(key[:]), MaxPing: wish.MaxPing, Since: now}
	t.NewestRules, t.Features = hello.NewestRules, hello.Features.Known()
	for _, content := range wish.Has {
		t.Has = append(t.Has, contentID(content))
	}
	slices.Sort(t.Has)
	for _, content := range wish.Needs {
		t.Needs = append(t.Needs, Need{contentID(content), content.Name})
	}
	for _, blocked := range wish.Blocked {
		if len(blocked) == len(key) {
			t.Blocked = append(t.Blocked, binary.LittleEndian.Uint64(blocked))
		}
	}
	return t
}

// Pair is two tickets that are to meet at a relay.
type Pair struct {
	Tickets [2]*Ticket
	Place   string
}

// Search pairs whom it can, starting with those who have waited longest for a turn. It stops at
// maxPairs, or once it has tried maxFailures players in vain. It reorders the tickets.
func Search(now time.Time, tickets []*Ticket, places []string, maxPairs, maxFailures int) (pairs []Pair) {
	slices.SortStableFunc(tickets, func(a, b *Ticket) int { return cmp.Or(cmp.Compare(a.Game, b.Game), cmp.Compare(a.Rating, b.Rating)) })
	order := make([]int, len(tickets))
	for i := range order {
		order[i], tickets[i].paired = i, false
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(tickets[a].triedAt.Compare(tickets[b].triedAt), tickets[a].Since.Compare(tickets[b].Since))
	})
	for _, index := range order {
		t := tickets[index]
		if t.paired || len(pairs) >= maxPairs || maxFailures == 0 || len(places) == 0 {
			continue
		}
		if pair := t.choose(now, tickets[max(index-neighbours, 0):min(index+neighbours+1, len(tickets))], places); pair.Tickets[1] != nil {
			t.paired, pair.Tickets[1].paired, pairs = true, true, append(pairs, pair)
		} else {
			t.triedAt, maxFailures = now, maxFailures-1
		}
	}
	return pairs
}

// choose finds the nearest acceptable partner. Failing that, it notes who could not be one.
func (t *Ticket) choose(now time.Time, others []*Ticket, places []string) (best Pair) {
	lowest := math.Inf(1)
	for _, other := range others {
		if other == t || other.paired || other.Game != t.Game {
			continue
		}
		place, ping := Place(places, t.Reach, other.Reach)
		cost, near := distance(now, t, other, ping)
		if !near || cost >= lowest || slices.Contains(t.Blocked, other.Player) || slices.Contains(other.Blocked, t.Player) {
			continue
		}
		if difference := t.difference(other); difference == "" {
			best, lowest = Pair{[2]*Ticket{t, other}, place}, cost
		} else {
			t.Notice = "Another player is waiting, but " + difference + "."
		}
	}
	return best
}

// distance takes the latency to be that through the relay, which is all that is known beforehand.
func distance(now time.Time, a, b *Ticket, ping time.Duration) (cost float64, near bool) {
	waited := max(now.Sub(a.Since), now.Sub(b.Since), 0).Seconds()
	ratingCost := math.Abs(a.Rating-b.Rating) / (ratingReach + ratingGrowth*waited)
	pingCost := ping.Seconds() / (pingReach.Seconds() + pingGrowth.Seconds()*waited)
	conductCost := math.Abs(a.Conduct-b.Conduct) / (conductReach + conductGrowth*waited)
	bearable := func(t *Ticket) bool { return t.MaxPing <= 0 || ping <= t.MaxPing }
	return ratingCost + pingCost + conductCost, max(ratingCost, pingCost, conductCost) <= 1 && bearable(a) && bearable(b)
}

func (t *Ticket) hello() *wire.Hello {
	return &wire.Hello{Game: t.Game, Rules: t.Rules, NewestRules: t.NewestRules, Features: t.Features}
}

// difference says why two players' games cannot meet, or is empty.
func (t *Ticket) difference(other *Ticket) string {
	if difference := t.hello().Difference(other.hello(), "theirs"); difference != "" {
		return difference
	}
	for _, pair := range [][2]*Ticket{{t, other}, {other, t}} {
		for _, needed := range pair[0].Needs {
			if _, has := slices.BinarySearch(pair[1].Has, needed.ID); !has {
				return "you and they do not have the same " + needed.Name
			}
		}
	}
	return ""
}
