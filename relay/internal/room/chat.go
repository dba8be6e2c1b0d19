package room

import (
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	chatLinesPerSecond = 1
	chatBurstLines     = 5
)

// ChatTooFast is the notice for a line that is beyond the limit.
const ChatTooFast = "You are chatting too fast; a line was left out."

// NewChatLimiter returns the limit on one member's chat.
func NewChatLimiter() *rate.Limiter { return rate.NewLimiter(chatLinesPerSecond, chatBurstLines) }

func (r *Room) chat(now time.Time, from *Member, text string) {
	switch {
	case from.public:
	case r.lounge != nil && !from.inLounge: // the host could not remove a spectator, who is in no list
		from.notice, from.outdated = watcherNotice, true
	case !from.chat.AllowN(now, 1):
		from.notice, from.outdated = ChatTooFast, true
	default:
		for _, m := range r.members() {
			m.hear(from, text)
		}
	}
}

func (m *Member) hear(from *Member, text string) {
	if m.conn.Congested() || m.public {
		return
	}
	line := &wire.Chat{From: from.Hello.Name, Side: wire.SideOf(from.seat), Text: text}
	if m.Hello.Features.Has(wire.FeatureFriends) {
		line.Key = from.Key[:]
	}
	m.conn.Send(wire.Message{Chat: line})
}
