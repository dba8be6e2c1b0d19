package menu

import (
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/online"
)

// LANSearch is a running search of the local network, as online.SearchLAN starts one.
type LANSearch interface {
	Found() []online.Nearby
	Err() error
	Stop()
}

const nearbyTitle = "local network"

// browseNearby lists the games and relays on the local network. That is a screen of its own, so that a player who
// never opens it sends no multicast and meets no firewall's question.
func (g *Game) browseNearby() {
	g.push(&list{title: nearbyTitle, leave: controls.Back, items: nearbyItems})
}

// followNearbyScreen runs a search for just as long as its screen is on top.
func (g *Game) followNearbyScreen() {
	open := len(g.screens) > 0 && g.top().name() == nearbyTitle
	switch {
	case open && g.lanSearch == nil:
		g.lanSearch = g.config.Online.SearchLAN()
	case !open && g.lanSearch != nil:
		g.lanSearch.Stop()
		g.lanSearch = nil
	}
}

func nearbyItems(g *Game) (items []item) {
	for _, found := range g.lanSearch.Found() {
		it := item{label: found.Name, value: "game", hint: "Join the direct match at " + found.Address, choose: func() {
			g.openLobby(online.Join, found.Address, "")
		}}
		if found.Relay {
			it = item{label: found.Name, value: "relay", hint: "Use the relay at " + found.Address, choose: func() { g.useRelay(found.Address) }}
		}
		items = append(items, it)
	}
	if len(items) > 0 {
		return items
	}
	waiting := item{label: "Looking…", hint: "A friend who hosts a direct match appears here, and so does a relay.", choose: func() {}}
	if err := g.lanSearch.Err(); err != nil {
		waiting.label = "Cannot look"
		waiting.hint = online.Sentence(err)
	}
	return []item{waiting}
}
