package lobby

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
)

const noMatchText = "that match is not being played at this relay; it may have ended"

// findMatch is findRoom for a spectator who names a running match.
func (e entering) findMatch(now time.Time) {
	l, m := e.lobby, e.client.member
	switch r := l.directory.ByMatch(e.Match); {
	case r == nil && l.cluster.Shared():
		l.cluster.FindMatch(e.Match, func(owner cluster.Owner) {
			if e.client.request == e.request {
				e.followMatchOwner(time.Now(), owner)
			}
		})
	case r == nil:
		e.followMatchOwner(now, cluster.Owner{Kind: cluster.Nobody})
	case r.Mismatch(m, true) != "":
		m.Deny(wire.CauseMismatch, "you cannot watch that match: "+r.Mismatch(m, true))
	case r.Spectators() >= l.config.MaxSpectators:
		m.Deny(wire.CauseRoomFull, fmt.Sprintf("that match is full: it takes %d spectators", l.config.MaxSpectators))
	default:
		r.AddPublicSpectator(m)
		l.applyChanges(r)
	}
}

func (e entering) followMatchOwner(now time.Time, owner cluster.Owner) {
	// After a relay has restarted or died, the match is back only once one of its players is.
	mayReturn := e.Again || owner.Kind != cluster.Nobody
	switch {
	case owner.Kind == cluster.Unknown:
		e.client.member.Deny(wire.CauseUnavailable, unavailableText)
	case owner.Kind == cluster.OtherRelay:
		e.lobby.move(e.client, wire.Move{Address: owner.Address})
	case !mayReturn || !e.retryLater(now, e.findMatch):
		e.client.member.Deny(wire.CauseNoRoom, noMatchText)
	}
}
