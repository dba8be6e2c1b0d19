package relayclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/backstep/backstep/netplay/internal/groupclient"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
)

var errNoGroups = fmt.Errorf("%w: this relay is too old for groups; its operator must update it", neterr.ErrRefused)

// enterGroup waits for the welcome, which says whether the relay has groups.
func (m *machine) enterGroup() {
	switch member := &m.membership; {
	case member.group == nil || member.denied != nil:
	case !m.welcomed():
		member.group.Disconnect()
	case m.welcome.Features.Has(wire.FeatureGroups):
		member.group.Enter(member.request, m.rtts())
	default:
		member.denied = errNoGroups
	}
}

func (m *machine) handleGroup(message wire.Message) error {
	member := &m.membership
	switch g := message.Group; {
	case message.Piece != nil:
		member.group.AddPiece(message.Piece)
	case g == nil || g.Opening != nil && g.Opening.Request != member.request:
	case g.Opening != nil:
		m.sayLostLines()
		fallthrough
	default:
		return member.group.Handle(g)
	}
	return nil
}

// Group is a handle on our place in a group's room.
type Group struct {
	Clock  transport.Clock
	loop   *transport.Loop[*machine]
	member *groupclient.Member // only touched within the loop
}

// EnterGroup gives up any room or match, and asks for a group's room. It does not wait for the answer.
func (c *Client) EnterGroup(enter wire.GroupEnter) *Group {
	g := &Group{Clock: c.clock, loop: c.loop}
	c.loop.Do(func(m *machine) {
		g.member = groupclient.New(m.link, enter)
		m.replaceMembership(membership{group: g.member})
		m.enterGroup()
	})
	return g
}

// Do calls action with the lock held. Ended, unless nil, is why the relay will tell the member nothing more.
func (g *Group) Do(action func(member *groupclient.Member, ended error)) {
	g.loop.Do(func(m *machine) { action(g.member, g.ended(m)) })
}

func (g *Group) ended(m *machine) error {
	if m.membership.group != g.member {
		return neterr.ErrLeft
	}
	return cmp.Or(m.membership.denied, m.link.Err(), g.member.Status().Err)
}

// Await waits until ready, which it calls with the lock held, or until the relay will tell the member nothing more.
func (g *Group) Await(ctx context.Context, ready func(*groupclient.Member) bool) error {
	var ended error
	err := g.loop.Await(ctx, func(m *machine) bool {
		if ready(g.member) {
			return true
		}
		ended = g.ended(m)
		return ended != nil
	})
	return errors.Join(err, ended)
}

// Chat returns the room's, which may not be changed.
func (g *Group) Chat() (chat []wire.Chat) {
	g.loop.Do(func(m *machine) {
		if m.membership.group == g.member {
			chat = m.membership.chat
		}
	})
	return chat
}

// Leave gives up our seats, unless another request has done so.
func (g *Group) Leave() {
	g.loop.Do(func(m *machine) {
		if m.membership.group == g.member {
			m.exit()
		}
	})
}
