package relayclient

import (
	"slices"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// social is what concerns other players, and holds whichever room we are in.
type social struct {
	// What we have asked for, kept to ask again on a new connection.
	contacts *wire.Contacts
	browsing bool
	// muted are the players whose chat is left out. The relay is not told of them.
	muted map[[32]byte]bool

	// What the relay has said. Either may be nil.
	friends  *wire.Friends
	overview *wire.Overview
}

// resumeSocial tells a new connection what the last one knew.
func (m *machine) resumeSocial() {
	m.social.friends = nil
	m.postContacts()
	m.postBrowse()
}

func (m *machine) postContacts() {
	if m.social.contacts != nil && m.hasFeature(wire.FeatureFriends) {
		m.link.Post(wire.Message{Contacts: m.social.contacts})
	}
}

func (m *machine) postBrowse() {
	if m.social.browsing && m.hasFeature(wire.FeatureLounges) {
		m.link.Post(wire.Message{Browse: &wire.Browse{}})
	}
}

// withSender fills in the key of a seated player, which a relay without FeatureFriends does not.
func (member *membership) withSender(line wire.Chat) wire.Chat {
	if player := wire.PlayerOf(line.Side); line.Key == nil && member.room != nil && player > rollback.NoPlayer && int(player) < len(member.room.Seats) {
		line.Key = member.room.Seats[player].Key
	}
	return line
}

func (s *social) withoutMuted(chat []wire.Chat) []wire.Chat {
	isMuted := func(line wire.Chat) bool { return len(line.Key) == len([32]byte{}) && s.muted[[32]byte(line.Key)] }
	if !slices.ContainsFunc(chat, isMuted) {
		return chat
	}
	return slices.DeleteFunc(slices.Clone(chat), isMuted)
}

// SetContacts replaces our lists, and takes them over.
func (c *Client) SetContacts(contacts wire.Contacts, muted map[[32]byte]bool) {
	c.loop.Do(func(m *machine) {
		m.social.contacts, m.social.muted = &contacts, muted
		m.postContacts()
	})
}

// Friends returns the relay's latest word on them, which may not be changed.
func (c *Client) Friends() (friends wire.Friends) {
	c.loop.Do(func(m *machine) {
		if m.social.friends != nil && m.link.Err() == nil {
			friends = *m.social.friends
		}
	})
	return friends
}

// Invite reports whether the relay could be sent the invitation.
func (c *Client) Invite(key []byte) (sent bool) {
	c.loop.Do(func(m *machine) {
		if sent = m.hasFeature(wire.FeatureFriends); sent {
			m.link.Post(wire.Message{Invite: &wire.Invite{Key: key}})
		}
	})
	return sent
}

// Overview returns the latest, which may not be changed, or nil. The first call asks the relay for them.
func (c *Client) Overview() (overview *wire.Overview) {
	c.loop.Do(func(m *machine) {
		if !m.social.browsing {
			m.social.browsing = true
			m.postBrowse()
		}
		overview = m.social.overview
	})
	return overview
}
