package session

import "github.com/backstep/backstep/netplay/wire"

// chunks counts the parts of packs that are on their way from and to a client.
type chunks struct {
	asked int
	// sent has the stream's count of packets at the end of each that may be unacknowledged.
	sent []int
}

func (s *Session) countSent(message wire.Message) {
	if message.Fetch != nil {
		s.chunks.asked++
	} else if message.Chunk != nil {
		s.chunks.sent = append(s.chunks.sent, s.stream.Packets())
	}
}

// takeAsked reports that the message is a chunk which the relay asked for. The opponent is the cause of those, so
// they do not count against the client's limit.
func (s *Session) takeAsked(message wire.Message) bool {
	if message.Chunk == nil || s.chunks.asked == 0 {
		return false
	}
	s.chunks.asked--
	return true
}

// Chunks returns how many the client has been asked for and has not sent, and how many it has been sent and has
// not acknowledged.
func (s *Session) Chunks() (asked, unacknowledged int) {
	for len(s.chunks.sent) > 0 && s.chunks.sent[0] <= s.stream.Packets()-s.stream.Backlog() {
		s.chunks.sent = s.chunks.sent[1:]
	}
	return s.chunks.asked, len(s.chunks.sent)
}
