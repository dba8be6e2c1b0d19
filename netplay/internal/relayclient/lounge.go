package relayclient

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

var errNoLounges = fmt.Errorf("%w: this relay is too old to have lounges; its operator must update it", neterr.ErrRefused)

// loungeState is what the relay has said of the lounge that we are in.
type loungeState struct {
	latest *wire.Lounge // nil outside a lounge
	at     time.Duration
}

func (member *membership) wantsLounge() bool {
	return member.lounge.latest != nil || member.enter != nil && member.enter.Lounge != nil
}

func (m *machine) hasFeature(feature wire.Feature) bool {
	return m.welcomed() && m.welcome.Features.Has(feature)
}

// requestNeedsFeatures reports that something must go before our request which not every relay may be sent.
func (m *machine) requestNeedsFeatures() bool {
	return m.membership.wantsLounge() || m.social.contacts != nil && len(m.social.contacts.Blocked) > 0
}

func (m *machine) handleLounge(lounge *wire.Lounge) {
	member := &m.membership
	if lounge.Request != member.request {
		return
	}
	member.lounge = loungeState{lounge, m.link.Now()}
	if lounge.SetOver && member.feed != nil && member.feed.interruptedAt > 0 { // it ended while we were away
		member.feed.abandon()
	}
}

// resumeLounge gives a new connection the lounge's ticket, and then any request that has waited for the welcome.
func (m *machine) resumeLounge() {
	member := &m.membership
	if known := member.lounge.latest; known != nil && member.denied == nil && m.hasFeature(wire.FeatureLounges) {
		m.link.Post(wire.Message{LoungeAction: &wire.LoungeAction{Ticket: known.Ticket}})
	}
	if member.deferred {
		member.deferred = false
		m.requestAgain(m.search.move)
	}
}

// followSeat ends what we were watching once a lounge has seated us, since no more of it will come.
func (member *membership) followSeat() {
	if wire.PlayerOf(member.room.Side) == rollback.NoPlayer {
		return
	}
	member.feed.abandon()
	member.feed, member.unwatched = nil, nil
}

// Lounge returns the one that we are in, or nil, and how long ago the relay described it. It may not be changed.
func (c *Client) Lounge() (lounge *wire.Lounge, age time.Duration) {
	c.loop.Do(func(m *machine) {
		if member := &m.membership; member.denied == nil {
			lounge, age = member.lounge.latest, m.link.Now()-member.lounge.at
		}
	})
	return lounge, age
}

// ActInLounge does nothing outside a lounge.
func (c *Client) ActInLounge(action wire.LoungeAction) {
	c.loop.Do(func(m *machine) {
		if m.membership.lounge.latest != nil && m.hasFeature(wire.FeatureLounges) {
			m.link.Post(wire.Message{LoungeAction: &action})
		}
	})
}

// TakeFeed is AwaitFeed without the wait, and for the newest match alone. It returns nil if there is none.
func (c *Client) TakeFeed() (feed *Feed) {
	c.loop.Do(func(m *machine) {
		if unwatched := m.membership.unwatched; len(unwatched) > 0 {
			feed, m.membership.unwatched = &Feed{c.loop, unwatched[len(unwatched)-1]}, nil
		}
	})
	return feed
}
