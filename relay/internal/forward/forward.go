// Package forward knows who may send to whom: a player to its opponent, and nobody to anyone else.
//
// The lobby writes a Table whenever a seat changes hands, and the socket's readers look at it for every
// packet. They take no lock to do so, so nothing that the lobby does can hold a packet up.
package forward

import (
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/inputlog"
	"github.com/backstep/backstep/rollback"
)

// Route is where one client's packets go. C is the type of a client, whose zero value is no client.
type Route[C comparable] struct {
	Opponent C
	// Log is nil unless the client is playing a match, which has that id, as that player.
	Log     *inputlog.Log
	MatchID string
	Player  rollback.Player
}

// Table has a route for each seated client. The zero value is empty.
type Table[C comparable] struct {
	routes sync.Map // from C to *Route[C]
}

// Set gives a client a route.
func (t *Table[C]) Set(from C, route Route[C]) {
	if t.route(from) != route {
		t.routes.Store(from, new(route))
	}
}

// Remove takes a client's route away.
func (t *Table[C]) Remove(from C) { t.routes.Delete(from) }

func (t *Table[C]) route(from C) Route[C] {
	if found, ok := t.routes.Load(from); ok {
		return *found.(*Route[C])
	}
	return Route[C]{}
}

// Opponent returns the client that a Forward packet goes to, or the zero value.
func (t *Table[C]) Opponent(from C) C { return t.route(from).Opponent }

// Live adds the inputs of a Live packet to the sender's match, and reports whether they were of that match.
// If any were new and the opponent is in the match too, it returns a payload for the opponent. That has the
// log's inputs rather than the packet's, so that a player cannot show the two different ones.
func (t *Table[C]) Live(now time.Time, from C, payload []byte) (to C, newest []byte, ok bool) {
	route := t.route(from)
	if route.Log == nil {
		return to, nil, false
	}
	had := route.Log.Snapshot()[route.Player].Frames()
	uploaded, err := wire.ParseLive(payload, route.MatchID)
	if err != nil || route.Log.Append(now, route.Player, uploaded) != nil {
		return to, nil, false
	}
	inputs := route.Log.Snapshot()[route.Player]
	if inputs.Frames() == had || t.route(route.Opponent).Log != route.Log {
		return to, nil, true
	}
	message, _ := inputs.Message(max(inputs.Frames()-wire.LiveFrames, 0), inputs.Frames())
	return route.Opponent, message.AppendLive(nil, route.MatchID), true
}
