package directory

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	overviewVersion = 1
	// maxSharedGames bounds what a relay tells the others, since clients name their games as they like.
	maxSharedGames = 16
)

// Overviews has one for each game, by its name.
type Overviews map[string]wire.Overview

// sharedOverviews is how the relays of a service pass them through their database, so later releases must read it.
type sharedOverviews struct {
	Version int       `json:"version"`
	Games   Overviews `json:"games"`
}

// Overviews returns the public lounges. The caller counts the players.
func (d *Directory) Overviews() Overviews {
	games := Overviews{}
	for code, r := range d.byCode {
		if l := r.Lounge(); l != nil && l.Rules().Public && l.Len() > 0 {
			overview := games[r.Game()]
			overview.Lounges = append(overview.Lounges, wire.ListedLounge{Code: code, Rules: l.Rules(), Members: l.Len()})
			games[r.Game()] = overview
		}
	}
	for game, overview := range games {
		overview.Lounges = fullest(overview.Lounges)
		games[game] = overview
	}
	return games
}

// fullest sorts the lounges, and keeps as many as a message takes. One that is on its way between two relays is kept once.
func fullest(lounges []wire.ListedLounge) []wire.ListedLounge {
	slices.SortFunc(lounges, func(a, b wire.ListedLounge) int { return cmp.Compare(a.Code, b.Code) })
	lounges = slices.CompactFunc(lounges, func(a, b wire.ListedLounge) bool { return a.Code == b.Code })
	slices.SortStableFunc(lounges, func(a, b wire.ListedLounge) int { return cmp.Compare(b.Members, a.Members) })
	return lounges[:min(len(lounges), wire.MaxListedLounges)]
}

// Count adds a player.
func (o Overviews) Count(game string, activity wire.Activity) {
	overview := o[game]
	overview.Online++
	switch activity {
	case wire.ActivityPlaying:
		overview.Playing++
	case wire.ActivityQueue:
		overview.Queued++
	}
	o[game] = overview
}

// Add adds another relay's.
func (o Overviews) Add(other Overviews) {
	for game, theirs := range other {
		ours := o[game]
		o[game] = wire.Overview{
			Online: ours.Online + theirs.Online, Playing: ours.Playing + theirs.Playing, Queued: ours.Queued + theirs.Queued,
			Lounges: fullest(slices.Concat(ours.Lounges, theirs.Lounges)),
		}
	}
}

// Encode returns the overviews of the games with the most players, for the other relays.
func (o Overviews) Encode() []byte {
	games := slices.SortedFunc(maps.Keys(o), func(a, b string) int { return cmp.Or(cmp.Compare(o[b].Online, o[a].Online), cmp.Compare(a, b)) })
	shared := sharedOverviews{overviewVersion, Overviews{}}
	for _, game := range games[:min(len(games), maxSharedGames)] {
		shared.Games[game] = o[game]
	}
	data, _ := json.Marshal(shared) // strings and numbers always encode
	return data
}

// DecodeOverviews adds up what the other relays have encoded. It passes over any that it cannot read.
func DecodeOverviews(encoded [][]byte) Overviews {
	sum := Overviews{}
	for _, data := range encoded {
		var shared sharedOverviews
		if json.Unmarshal(data, &shared) == nil && shared.Version == overviewVersion {
			sum.Add(shared.Games)
		}
	}
	return sum
}
