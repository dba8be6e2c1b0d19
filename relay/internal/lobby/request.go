package lobby

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// retryTime is how long a request waits for a relay to be found dead, or for a room to be made again.
	retryTime = 8 * time.Second
	// retrySpacing spaces out its queries to the database.
	retrySpacing = 150 * time.Millisecond
)

// request is a client's Enter, Queue or Return while it waits for the database, or for a room to be ready.
// An answer from the database counts only if the client's request is still the one that asked.
type request struct {
	since   time.Time
	retryAt time.Time
	retry   func(now time.Time)
}

// newRequest gives up the client's room or queue entry for an Enter or a Queue. It returns nil if it has
// had to refuse.
func (l *Lobby) newRequest(now time.Time, c *client, number int, rtts wire.RTTs) *request {
	l.giveUp(c)
	c.member.NewRequest(number)
	c.rtts = rtts
	switch {
	case l.Draining():
		l.sendAway(c)
	case !c.session.MayEnter(now):
		c.member.Deny(wire.CauseLimit, tooManyTriesText)
	case l.cluster.Err() != nil:
		c.member.Deny(wire.CauseUnavailable, unavailableText)
	default:
		c.request = &request{since: now}
	}
	return c.request
}

// retryLater has the request tried again shortly. It reports false if it has waited too long for that.
func (r *request) retryLater(now time.Time, retry func(now time.Time)) bool {
	if now.Sub(r.since) >= retryTime {
		return false
	}
	r.retryAt, r.retry = now.Add(retrySpacing), retry
	return true
}

// retryIfDue does nothing on a nil request.
func (r *request) retryIfDue(now time.Time) {
	if r == nil || r.retry == nil || now.Before(r.retryAt) {
		return
	}
	retry := r.retry
	r.retry = nil
	retry(now)
}
