package relayclient

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/backstep/backstep/netplay/internal/groupclient"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	keptChatLines = 100
	// maxSaidLines is about as many as a relay takes at once.
	maxSaidLines = 5
)

// saidLines are our chat lines that the relay may not have yet.
type saidLines struct {
	lines []string
	// lost is set from a new connection until we are in the room again, when they are sent once more.
	lost bool
}

// membership is our latest request for a room, the queue or a seat in an unfinished match, and what
// has come of it. A new request replaces it whole, and the relay's answers to earlier ones are ignored.
type membership struct {
	// What we asked for, kept to ask again on a new connection.
	request int // its number, from 1
	enter   *wire.Enter
	queue   *wire.Queue
	pick    *wire.Pick
	said    saidLines
	// deferred is set while the request waits for a new connection's welcome.
	deferred bool

	// What the relay has said.
	room   *wire.Room // nil until the request is granted
	denied error      // why it was refused or has ended
	start  *wire.Go   // until AwaitStart takes it
	chat   []wire.Chat
	lounge loungeState

	// A player's.
	match      *matchState // the latest that we played here
	unfinished bool        // an earlier process began it, and TakeUnfinished has yet to be called
	mustDial   bool        // the opponent has a connection to that process, and so will not dial us

	// A spectator's.
	feed      *feedState   // the latest match that the relay has begun to send
	unwatched []*feedState // those that AwaitFeed has yet to return

	// group is nil unless the request is for a group's room. Of the rest, only chat is then used.
	group *groupclient.Member
}

// inMatch reports that we are playing, or are in a group. Either way the relay must be found again quickly.
func (member *membership) inMatch() bool {
	return member.match.running() || member.group.Running() && member.denied == nil
}

// replaceMembership gives up the room, the match and the opponent, and numbers the next request.
func (m *machine) replaceMembership(next membership) {
	next.request = m.membership.request + 1
	m.membership.match.close()
	m.membership.group.Disconnect()
	m.membership = next
	m.unpair()
}

func (m *machine) handleRoom(room *wire.Room) {
	if known := m.membership.room; known == nil || known.Pairing != room.Pairing {
		m.pair(room)
	}
	member := &m.membership
	member.room = room
	member.followSeat()
	if member.enter == nil && room.Code != "" { // we came by rejoining its match
		member.enter = &wire.Enter{Code: room.Code}
	}
	m.sayLostLines()
}

func (m *machine) sayLostLines() {
	if said := &m.membership.said; said.lost {
		said.lost = false
		for _, line := range said.lines {
			m.link.Post(wire.Message{Chat: &wire.Chat{Text: line}})
		}
	}
}

func (m *machine) say(text string) {
	said := &m.membership.said
	said.lines = appendBounded(said.lines, text, maxSaidLines)
	if !said.lost {
		m.link.Post(wire.Message{Chat: &wire.Chat{Text: text}})
	}
}

// forgetDeliveredChat drops the lines that the relay has acknowledged.
func (m *machine) forgetDeliveredChat() {
	if said := &m.membership.said; !said.lost && m.link.Delivered() {
		said.lines = nil
	}
}

func (member *membership) handleGo(start *wire.Go) {
	member.start = start
	if member.pick != nil {
		member.pick = &wire.Pick{Choice: member.pick.Choice} // no longer ready
	}
}

func (m *machine) handleDenied(denied *wire.Denied) {
	switch member := &m.membership; {
	case denied.Cause == wire.CauseDraining && m.outlastsDrain(denied): // the silence that follows starts a search
	case denied.Request == 0:
		m.link.Fail(deniedError{denied})
	case denied.Request != member.request:
	case member.match.returning() && member.enter != nil:
		// The match ended while we were away, but the room may still be there.
		member.match.close()
		member.match = nil
		m.requestAgain(wire.Move{})
	default:
		member.denied = deniedError{denied}
		if cause, open := strings.CutPrefix(denied.Text, wire.ResultOpenText); open && member.match.running() {
			member.match.status.OpenBecause = cause
		}
		member.match.close()
		member.group.Disconnect()
		m.emit(OpponentLeft)
	}
}

// outlastsDrain reports whether the next relay may give what one that is shutting down will not. A
// match that this one has, it has ended.
func (m *machine) outlastsDrain(denied *wire.Denied) bool {
	if match := m.membership.match; match.running() {
		return match.returning()
	}
	if group := m.membership.group; group.Running() && group.Status().Newest > 0 {
		return true
	}
	return denied.Request == 0 && (len(m.service) > 1 || m.tournaments.view != nil)
}

// deniedError has the relay's own words, and is one of package neterr's errors.
type deniedError struct{ denied *wire.Denied }

func (e deniedError) Error() string { return e.denied.Text }

func (e deniedError) Unwrap() error {
	switch e.denied.Cause {
	case wire.CauseRelayFull, wire.CauseRoomFull:
		return neterr.ErrFull
	case wire.CauseLounge:
		return neterr.ErrLounge
	case wire.CauseUnavailable:
		return neterr.ErrUnavailable
	case wire.CausePassword:
		return neterr.ErrPassword
	case wire.CauseBanned:
		return neterr.ErrRemoved
	case wire.CauseNoRoom:
		return neterr.ErrNoRoom
	}
	return neterr.ErrRefused
}

// requestAgain gets our membership back on a new connection.
func (m *machine) requestAgain(move wire.Move) {
	member := &m.membership
	switch {
	case member.match.running():
		m.postReturn()
	case member.denied != nil || member.request == 0:
		return
	case member.group != nil:
		m.enterGroup()
	case !m.welcomed() && m.requestNeedsFeatures():
		member.deferred = true
		return
	case member.wantsLounge() && !m.hasFeature(wire.FeatureLounges):
		member.denied = errNoLounges
		m.link.Notify()
		return
	case member.enter != nil:
		m.postEnter(move)
	case member.queue != nil && member.match == nil:
		m.postQueue(move)
	default:
		member.denied = fmt.Errorf("%w: the room has closed, since the connection to the relay was made anew", neterr.ErrNoRoom)
		m.link.Notify()
		return
	}
	if member.pick != nil {
		m.link.Post(wire.Message{Pick: member.pick})
	}
}

func (m *machine) postEnter(move wire.Move) {
	member := &m.membership
	enter := *member.enter
	enter.Request, enter.RTTs = member.request, m.rtts()
	if member.room != nil {
		enter.Code, enter.Side, enter.Again = member.room.Code, member.room.Side, true
	}
	if known := member.lounge.latest; known != nil {
		enter.Lounge = &known.Rules
	}
	if move.Side != 0 {
		enter.Side, enter.Again = move.Side, true
	}
	m.link.Post(wire.Message{Enter: &enter})
	if member.feed != nil {
		member.feed.interruptedAt = m.link.Now()
	}
}

func (m *machine) postQueue(move wire.Move) {
	queue := *m.membership.queue
	queue.Request, queue.RTTs, queue.Invitation = m.membership.request, m.rtts(), move.Invitation
	m.link.Post(wire.Message{Queue: &queue})
}

// Enter asks for a seat in a room, or to spectate, and waits for the answer.
func (c *Client) Enter(ctx context.Context, enter wire.Enter) error {
	return c.request(ctx, membership{enter: &enter})
}

// WatchMatch is Enter for a spectator who names a running match.
func (c *Client) WatchMatch(ctx context.Context, id string) error {
	supported := false
	err := c.loop.Await(ctx, func(m *machine) bool {
		supported = m.welcomed() && m.welcome.Features.Has(wire.FeatureWatchMatch)
		return m.welcomed()
	})
	if err != nil {
		return err
	}
	if !supported {
		return fmt.Errorf("%w: this relay is too old to find a match by its id; watch it by its room's code", neterr.ErrNoRoom)
	}
	return c.Enter(ctx, wire.Enter{Match: id, Watch: true})
}

// Queue asks for an opponent, and waits until we are in the queue.
func (c *Client) Queue(ctx context.Context, queue wire.Queue) error {
	return c.request(ctx, membership{queue: &queue})
}

func (c *Client) request(ctx context.Context, next membership) error {
	c.loop.Do(func(m *machine) {
		m.replaceMembership(next)
		m.requestAgain(wire.Move{})
	})
	return c.awaitMember(ctx, func(m *machine) bool { return m.membership.room != nil })
}

// awaitMember is Loop.Await, but also ends if the relay ends our membership.
func (c *Client) awaitMember(ctx context.Context, ready func(*machine) bool) error {
	var denied error
	err := c.loop.Await(ctx, func(m *machine) bool {
		if ready(m) {
			return true
		}
		denied = m.membership.denied
		return denied != nil
	})
	return errors.Join(err, denied)
}

// Room returns our room, which is nil if we have none, and its chat. Neither may be changed.
func (c *Client) Room() (room *wire.Room, chat []wire.Chat) {
	c.loop.Do(func(m *machine) { room, chat = m.membership.room, m.social.withoutMuted(m.membership.chat) })
	return room, chat
}

// Pick shows the room our choice, and whether we are ready.
func (c *Client) Pick(pick wire.Pick) {
	c.loop.Do(func(m *machine) {
		m.membership.pick = &pick
		m.link.Post(wire.Message{Pick: &pick})
	})
}

// Say sends a line of chat.
func (c *Client) Say(text string) { c.loop.Do(func(m *machine) { m.say(text) }) }

// AwaitStart waits until both players are ready, and returns their choices. The pairing is nil if
// the opponent has gone since.
func (c *Client) AwaitStart(ctx context.Context) (pairing *Pairing, choices [2][]byte, err error) {
	err = c.awaitMember(ctx, func(m *machine) bool {
		start := m.membership.start
		m.membership.start = nil
		if start != nil && start.Pairing == m.membership.room.Pairing {
			pairing, choices = m.pairing, start.Choices
		}
		return start != nil
	})
	return pairing, choices, err
}

// Exit leaves the room or the queue.
func (c *Client) Exit() { c.loop.Do((*machine).exit) }

func (m *machine) exit() {
	m.replaceMembership(membership{denied: errors.New("netplay: not in a room")})
	m.link.Post(wire.Message{Leave: &wire.Leave{}})
	m.link.Notify()
}

// BeginClose ignores the room from now on, so that no new opponent comes. The present pairing is
// still forwarded, so that its connection can say goodbye before Close.
func (c *Client) BeginClose() {
	c.loop.Do(func(m *machine) {
		m.membership.match.close()
		m.membership.group.Disconnect()
		m.membership = membership{request: -1, denied: net.ErrClosed}
	})
}
