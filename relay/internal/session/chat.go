package session

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

// How much of the chat that a client was sent is kept for its reports. It is kept only in memory.
const (
	keptChatLines = 50
	keptChatTime  = 30 * time.Minute
)

// ChatLine is one that the relay has passed on.
type ChatLine struct {
	Said       time.Time
	Key        [32]byte
	Name, Text string
}

// sentLine shares its line with the sessions of all who were in the room.
type sentLine struct {
	*ChatLine
	// request is the one that had brought the client to that room.
	request int
}

// passChat gives the handler a line, and has each session that it is sent to remember it. Doing that here covers
// every kind of room.
func (t *Table) passChat(now time.Time, from *Session, message wire.Message) {
	t.passing = &ChatLine{now, from.Key, from.Hello.Name, message.Chat.Text}
	t.handler.Message(now, from, message)
	t.passing = nil
}

func (s *Session) noteChat(message wire.Message) {
	switch {
	case message.Room != nil:
		s.granted = message.Room.Request
	case message.Group != nil && message.Group.Opening != nil:
		s.granted = message.Group.Opening.Request
	case message.Chat != nil && message.Chat.From != wire.RelayName && s.table.passing != nil:
		s.chat = append(s.chat[max(len(s.chat)+1-keptChatLines, 0):], sentLine{s.table.passing, s.granted})
	}
}

func (s *Session) dropOldChat(now time.Time) {
	for len(s.chat) > 0 && now.Sub(s.chat[0].Said) > keptChatTime {
		s.chat[0], s.chat = sentLine{}, s.chat[1:]
	}
}

// Granted is the number of the client's latest request that has brought it to a room or the queue, or 0.
func (s *Session) Granted() int { return s.granted }

// ChatWith returns what the client was sent in each room in which that player spoke. Its other rooms are no
// business of a report's.
func (s *Session) ChatWith(player [32]byte) (lines []ChatLine) {
	for _, line := range s.chat {
		if slices.ContainsFunc(s.chat, func(other sentLine) bool { return other.Key == player && other.request == line.request }) {
			lines = append(lines, *line.ChatLine)
		}
	}
	return lines
}

// Tell sends the client a line of chat from the relay itself, which every release shows.
func (s *Session) Tell(text string) {
	s.Send(wire.Message{Chat: &wire.Chat{From: wire.RelayName, Text: wire.CleanText(text, wire.MaxChatRunes)}})
}

// OpenedAt is when the client connected.
func (s *Session) OpenedAt() time.Time { return s.openedAt }
