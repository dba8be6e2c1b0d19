// Package forward knows who may send to whom: a player to its opponent, and nobody to anyone else.
//
// Each client has a Port. The lobby sets its route whenever a seat changes hands, and the socket's readers look
// at it for every packet. They take no lock to do so. A Live packet also takes the lock of its own match's
// inputlog, which the lobby holds only to append one message, and a Group packet that of its group's clock.
package forward

import (
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/inputlog"
	"github.com/backstep/backstep/rollback"
)

// Route is where the packets of a client go. C is the type of a client.
type Route[C any] struct {
	Opponent *C
	// Log is nil unless the client is playing a match, which has that id, as that player.
	Log     *inputlog.Log
	MatchID string
	Player  rollback.Player
	// Group is nil unless the client is in a group. It takes a packet for the group's clock, and reports whether it was one.
	Group func(now time.Time, payload []byte) bool
}

// Port holds one client's route. The zero value has none.
type Port[C any] struct {
	route atomic.Pointer[Route[C]]
}

// Set replaces the route. The zero Route leads nowhere.
func (p *Port[C]) Set(route Route[C]) { p.route.Store(&route) }

// Opponent returns the client that a Forward packet goes to, or nil.
func (p *Port[C]) Opponent() *C {
	if route := p.route.Load(); route != nil {
		return route.Opponent
	}
	return nil
}

// Live adds the inputs of a Live packet to the sender's match, and reports whether they were of that match.
// If any were new and there is an opponent, it returns a payload for them. That has the log's inputs rather
// than the packet's, so that a player cannot show the opponent and the referee different ones.
func (p *Port[C]) Live(now time.Time, payload []byte) (to *C, newest []byte, ok bool) {
	route := p.route.Load()
	if route == nil || route.Log == nil {
		return nil, nil, false
	}
	had := route.Log.Snapshot()[route.Player].Frames()
	uploaded, err := wire.ParseLive(payload, route.MatchID)
	if err != nil || route.Log.Append(now, route.Player, uploaded) != nil {
		return nil, nil, false
	}
	inputs := route.Log.Snapshot()[route.Player]
	if inputs.Frames() == had || route.Opponent == nil {
		return nil, nil, true
	}
	message, _ := inputs.Message(max(inputs.Frames()-wire.LiveFrames, 0), inputs.Frames())
	return route.Opponent, message.AppendLive(nil, route.MatchID), true
}

// Group gives a packet to the clock of the sender's group, and reports whether that took it.
func (p *Port[C]) Group(now time.Time, payload []byte) bool {
	route := p.route.Load()
	return route != nil && route.Group != nil && route.Group(now, payload)
}
