package wire

import "slices"

// MaxFriends is how many a player may list.
const MaxFriends = 100

// Contacts replaces the sender's lists of keys, which hold for the connection.
type Contacts struct {
	Friends [][]byte `json:"friends,omitempty"`
	Blocked [][]byte `json:"blocked,omitempty"`
}

// Invite asks a friend to the sender's room or lounge.
type Invite struct {
	Key []byte `json:"key"`
}

// Friends is sent to a client that has sent Contacts, whenever any of it changes.
type Friends struct {
	// Online are those who are in the receiver's Contacts, and have the receiver in theirs.
	Online []Friend `json:"online,omitempty"`
	// Asking are the keys of players who have the receiver in their Contacts, and are not in the receiver's.
	Asking [][]byte `json:"asking,omitempty"`
}

// Activity is what a player is doing at a relay.
type Activity string

// The activities. Later releases may add some.
const (
	ActivityIdle    Activity = "idle"
	ActivityRoom    Activity = "room"
	ActivityLounge  Activity = "lounge"
	ActivityQueue   Activity = "queue"
	ActivityPlaying Activity = "playing"
)

// Friend is one who is online.
type Friend struct {
	Key      []byte   `json:"key"`
	Name     string   `json:"name,omitempty"`
	Activity Activity `json:"activity"`
	// Code is set while they invite the receiver to that room or lounge. Invitation differs for each time that they do.
	Code       string `json:"code,omitempty"`
	Invitation int64  `json:"invitation,omitempty"`
}

func areKeys(keys [][]byte, limit int) bool {
	return len(keys) <= limit && !slices.ContainsFunc(keys, func(key []byte) bool { return !isKey(key) })
}

func (f *Friends) withinLimits() bool {
	return f == nil || areKeys(f.Asking, MaxFriends) &&
		len(f.Online) <= MaxFriends && !slices.ContainsFunc(f.Online, func(friend Friend) bool { return !isKey(friend.Key) })
}

func (m *Message) friendsWithinLimits() bool {
	return m.Friends.withinLimits() && (m.Invite == nil || isKey(m.Invite.Key)) &&
		(m.Contacts == nil || areKeys(m.Contacts.Friends, MaxFriends) && areKeys(m.Contacts.Blocked, MaxBlocked)) &&
		(m.Chat == nil || m.Chat.Key == nil || isKey(m.Chat.Key))
}

func (f *Friends) clean() {
	if f == nil {
		return
	}
	for i := range f.Online {
		friend := &f.Online[i]
		friend.Name = CleanText(friend.Name, MaxNameRunes)
		friend.Code = CleanText(friend.Code, MaxCodeRunes)
		friend.Activity = Activity(CleanText(string(friend.Activity), MaxLabelRunes))
	}
}
