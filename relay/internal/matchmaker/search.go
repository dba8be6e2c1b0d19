package matchmaker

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
	ratingRange  = 100
	ratingGrowth = 20
	pingRange    = 120 * time.Millisecond
	pingGrowth   = 20 * time.Millisecond
	// Those who often quit or desync meet each other first, and wait up to a minute and a half for others.
	conductRange  = 0.15
	conductGrowth = 0.01
	// avoidTime is how long a player waits because another has blocked them. Were it for ever, a player could
	// block their way up the ladder.
	avoidTime = time.Minute
)

// Entry is one player's place in the queue. It outlives a pairing that comes to nothing, and so does its waiting time.
// The relays of a service pass it through their database, so later releases must read it.
type Entry struct {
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
	Avoided     []uint64      `json:"avoided,omitempty"`
	MaxPing     time.Duration `json:"max_ping_ns,omitempty"`
	Rating      float64       `json:"rating"`
	Conduct     float64       `json:"conduct,omitempty"`
	Since       time.Time     `json:"since"`
	Latency

	// ID is set while the entry waits in a Queue, and Key is its player's. Only their own relay has them.
	ID  string   `json:"-"`
	Key [32]byte `json:"-"`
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

// NewEntry has no rating or conduct yet.
func NewEntry(now time.Time, key [32]byte, hello *wire.Hello, request *wire.Queue) *Entry {
	e := &Entry{Key: key, Game: hello.Game, Rules: hello.Rules, Player: binary.LittleEndian.Uint64(key[:]), MaxPing: request.MaxPing, Since: now}
	e.NewestRules, e.Features = hello.NewestRules, hello.Features.Known()
	for _, content := range request.Has {
		e.Has = append(e.Has, contentID(content))
	}
	slices.Sort(e.Has)
	for _, content := range request.Needs {
		e.Needs = append(e.Needs, Need{contentID(content), content.Name})
	}
	for _, blocked := range request.Blocked {
		if len(blocked) == len(key) {
			e.Block([32]byte(blocked))
		}
	}
	return e
}

// Block keeps the entry from being paired with that player.
func (e *Entry) Block(key [32]byte) {
	e.Blocked = append(e.Blocked, binary.LittleEndian.Uint64(key[:]))
}

// Avoid keeps the entry from being paired with those players until either has waited for avoidTime.
func (e *Entry) Avoid(keys [][32]byte) {
	for _, key := range keys {
		e.Avoided = append(e.Avoided, binary.LittleEndian.Uint64(key[:]))
	}
}

func (e *Entry) refuses(now time.Time, other *Entry) bool {
	waited := max(now.Sub(e.Since), now.Sub(other.Since))
	return slices.Contains(e.Blocked, other.Player) || waited < avoidTime && slices.Contains(e.Avoided, other.Player)
}

// Pair is two entries that are to meet at a relay.
type Pair struct {
	Entries [2]*Entry
	Relay   string
}

// Search pairs whom it can, starting with those who have waited longest for a turn. It stops at
// maxPairs, or once it has tried maxFailures players in vain. It reorders the entries.
func Search(now time.Time, entries []*Entry, relays []string, maxPairs, maxFailures int) (pairs []Pair) {
	slices.SortStableFunc(entries, func(a, b *Entry) int { return cmp.Or(cmp.Compare(a.Game, b.Game), cmp.Compare(a.Rating, b.Rating)) })
	order := make([]int, len(entries))
	for i := range order {
		order[i], entries[i].paired = i, false
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(entries[a].triedAt.Compare(entries[b].triedAt), entries[a].Since.Compare(entries[b].Since))
	})
	for _, index := range order {
		e := entries[index]
		if e.paired || len(pairs) >= maxPairs || maxFailures == 0 || len(relays) == 0 {
			continue
		}
		if pair := e.choose(now, entries[max(index-neighbours, 0):min(index+neighbours+1, len(entries))], relays); pair.Entries[1] != nil {
			e.paired, pair.Entries[1].paired = true, true
			pairs = append(pairs, pair)
		} else {
			e.triedAt = now
			maxFailures--
		}
	}
	return pairs
}

// choose finds the nearest acceptable partner. Failing that, it notes who could not be one.
func (e *Entry) choose(now time.Time, others []*Entry, relays []string) (best Pair) {
	lowest := math.Inf(1)
	for _, other := range others {
		if other == e || other.paired || other.Game != e.Game {
			continue
		}
		relay, ping := NearestRelay(relays, e.Latency, other.Latency)
		cost, near := distance(now, e, other, ping)
		if !near || cost >= lowest || e.refuses(now, other) || other.refuses(now, e) {
			continue
		}
		if difference := e.difference(other); difference == "" {
			best, lowest = Pair{[2]*Entry{e, other}, relay}, cost
		} else {
			e.Notice = "Another player is waiting, but " + difference + "."
		}
	}
	return best
}

// distance takes the latency to be that through the relay, which is all that is known beforehand.
func distance(now time.Time, a, b *Entry, ping time.Duration) (cost float64, near bool) {
	waited := max(now.Sub(a.Since), now.Sub(b.Since), 0).Seconds()
	ratingCost := math.Abs(a.Rating-b.Rating) / (ratingRange + ratingGrowth*waited)
	pingCost := ping.Seconds() / (pingRange.Seconds() + pingGrowth.Seconds()*waited)
	conductCost := math.Abs(a.Conduct-b.Conduct) / (conductRange + conductGrowth*waited)
	bearable := func(e *Entry) bool { return e.MaxPing <= 0 || ping <= e.MaxPing }
	return ratingCost + pingCost + conductCost, max(ratingCost, pingCost, conductCost) <= 1 && bearable(a) && bearable(b)
}

func (e *Entry) hello() *wire.Hello {
	return &wire.Hello{Game: e.Game, Rules: e.Rules, NewestRules: e.NewestRules, Features: e.Features}
}

// difference says why two players' games cannot meet, or is empty.
func (e *Entry) difference(other *Entry) string {
	if difference := e.hello().Difference(other.hello(), "theirs"); difference != "" {
		return difference
	}
	for _, pair := range [][2]*Entry{{e, other}, {other, e}} {
		for _, needed := range pair[0].Needs {
			if _, has := slices.BinarySearch(pair[1].Has, needed.ID); !has {
				return "you and they do not have the same " + needed.Name
			}
		}
	}
	return ""
}
