package netplay

import (
	"errors"
	"fmt"
	"slices"

	"github.com/backstep/backstep/netplay/wire"
)

// Contacts are the players whom we know, by public key. The game keeps them: a relay forgets them when we leave it.
type Contacts struct {
	// Friends, up to 100, may see that we are online, and what we are doing.
	Friends [][32]byte
	// Muted players' lines are left out of Room.Chat.
	Muted [][32]byte
	// Blocked players, up to 256, are muted, and are no friends. They cannot take a seat opposite us in a room or a
	// lounge, or enter a lounge of which we are the host. The queue keeps us apart until one of us has waited a minute.
	Blocked [][32]byte
}

// Friend is a player who is online, and who has us among their friends as we have them. Its text is safe to print.
type Friend struct {
	PublicKey [32]byte
	Name      string
	// Activity is "idle", "room", "lounge", "queue" or "playing". Later releases may add some.
	Activity string
	// Invitation is zero unless they are inviting us.
	Invitation Invitation
}

// Invitation asks us to a room or a lounge. It stands for two minutes, or until its sender leaves.
type Invitation struct {
	Code string
	// ID differs for each invitation from one friend.
	ID int64
}

// SetContacts replaces our lists. With a relay that is too old for friends, they only mute.
func (r *Relay) SetContacts(contacts Contacts) error {
	if len(contacts.Friends) > wire.MaxFriends || len(contacts.Blocked) > wire.MaxBlocked {
		return fmt.Errorf("netplay: a relay takes up to %d friends and %d blocked players", wire.MaxFriends, wire.MaxBlocked)
	}
	var lists wire.Contacts
	for _, key := range contacts.Friends {
		if !slices.Contains(contacts.Blocked, key) {
			lists.Friends = append(lists.Friends, key[:])
		}
	}
	for _, key := range contacts.Blocked {
		lists.Blocked = append(lists.Blocked, key[:])
	}
	muted := map[[32]byte]bool{}
	for _, key := range slices.Concat(contacts.Muted, contacts.Blocked) {
		muted[key] = true
	}
	r.client.SetContacts(lists, muted)
	return nil
}

// Friends returns, after [Relay.SetContacts], those who are online. Asking are the keys of players who have us among
// their friends, and whom we do not. Anyone can ask, so show only those whom the player knows.
func (r *Relay) Friends() (online []Friend, asking [][32]byte) {
	known := r.client.Friends()
	for _, friend := range known.Online {
		online = append(online, Friend{[32]byte(friend.Key), friend.Name, string(friend.Activity), Invitation{friend.Code, friend.Invitation}})
	}
	for _, key := range known.Asking {
		asking = append(asking, [32]byte(key))
	}
	return online, asking
}

// Invite asks one of our friends to the room or lounge that we are in.
func (r *Relay) Invite(publicKey [32]byte) error {
	if r.Room().Code == "" {
		return errors.New("an invitation is to a room or a lounge; enter one first")
	}
	if !r.client.Invite(publicKey[:]) {
		return errors.New("the relay does not answer, or is too old to pass invitations on; give your friend the room's code instead")
	}
	return nil
}
