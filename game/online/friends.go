package online

import (
	"cmp"
	"errors"
	"slices"

	"github.com/backstep/backstep/game/internal/contacts"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// social is a flow's part in friends and reports.
type social struct {
	// sentVersion is that of the Contacts which the relay was last given.
	sentVersion int
	// unwritable is set once the book could not be changed, so that the flow does not try on every frame.
	unwritable bool
	// reports gives the outcome of each Report.
	reports chan error
}

// openContacts lets a flow that was given no book honour the profile's blocks.
func (f *Flow) openContacts() {
	f.social.reports = make(chan error)
	if f.Contacts != nil || f.Profile == "" {
		return
	}
	var err error
	if f.Contacts, err = contacts.Open(f.Profile); err != nil {
		f.Log(err.Error())
	}
}

// updateContacts keeps the relay and the book up to date with each other.
func (f *Flow) updateContacts() {
	if f.relay == nil || f.Contacts == nil || f.ctx.Err() != nil { // a flow may be closed on another goroutine than the book's
		return
	}
	if !f.Unattended && f.Phase != Playing { // a match must not wait for the disk
		f.noteFriends()
	}
	if f.social.sentVersion == f.Contacts.Version() {
		return
	}
	f.social.sentVersion = f.Contacts.Version()
	lists := f.Contacts.Lists()
	if f.Unattended || f.Guest { // nobody would see an invitation, or friends do not know the key
		lists.Friends = nil
	}
	_ = f.relay.SetContacts(lists) // the book keeps within the same limits
}

// noteFriends writes down new names, and who has asked to be a friend.
func (f *Flow) noteFriends() {
	online, asking := f.relay.Friends()
	for _, friend := range online {
		if known, found := f.Contacts.Find(friend.PublicKey); found && known.Name != friend.Name {
			f.note(known, func(p *contacts.Player) { p.Name = friend.Name })
		}
	}
	for _, key := range asking {
		if known, found := f.Contacts.Find(key); found && !known.Asks && known.Standing == contacts.Recent {
			f.note(known, func(p *contacts.Player) { p.Asks = true })
		}
	}
}

func (f *Flow) note(player contacts.Player, change func(*contacts.Player)) {
	if !f.social.unwritable {
		f.checkWritten(f.Contacts.Change(player.Key, player.Name, change))
	}
}

func (f *Flow) checkWritten(err error) {
	if f.social.unwritable = err != nil; err != nil {
		f.Log(err.Error())
	}
}

func (f *Flow) noteOpponent(opponent netplay.Opponent) {
	if f.Contacts != nil && !f.Unattended {
		f.checkWritten(f.Contacts.Meet(opponent.PublicKey, opponent.Name))
	}
}

// muteDirectOpponent does for a direct match what netplay does at a relay.
func (f *Flow) muteDirectOpponent(room *netplay.Room) {
	if f.Contacts == nil || room.Player == rollback.NoPlayer {
		return
	}
	if opponent, _ := f.Contacts.Find(room.Seats[1-room.Player].PublicKey); opponent.Muted || opponent.Standing == contacts.Blocked {
		room.Chat = slices.DeleteFunc(room.Chat, func(line netplay.ChatLine) bool { return line.Player != room.Player })
	}
}

// Contact is a player whom we know, and what the relay says of them.
type Contact struct {
	contacts.Player
	// Activity is empty unless they are a friend who is online.
	Activity   string
	Invitation netplay.Invitation
}

// ListContacts returns a book's players, from those who invite us to those who are blocked. The flow may be nil.
func ListContacts(book *contacts.Book, f *Flow) (list []Contact) {
	var online []netplay.Friend
	if f != nil && f.relay != nil {
		online, _ = f.relay.Friends()
	}
	for _, player := range book.Players() {
		contact := Contact{Player: player}
		at := slices.IndexFunc(online, func(friend netplay.Friend) bool { return friend.PublicKey == player.Key })
		if at >= 0 && player.Standing == contacts.Friend { // the relay may not yet know of a block
			contact.Activity, contact.Invitation = online[at].Activity, online[at].Invitation
		}
		list = append(list, contact)
	}
	slices.SortStableFunc(list, func(a, b Contact) int { return cmp.Compare(a.rank(), b.rank()) })
	return list
}

func (c Contact) rank() int {
	return slices.Index([]bool{
		c.Invitation.Code != "", c.Activity != "", c.Standing == contacts.Recent && c.Asks,
		c.Standing == contacts.Friend, c.Standing == contacts.Recent, true,
	}, true)
}

// State says in a word or two how things stand with the player.
func (c Contact) State() string {
	activities := map[wire.Activity]string{
		wire.ActivityRoom: "in a room", wire.ActivityLounge: "in a lounge", wire.ActivityQueue: "queueing", wire.ActivityPlaying: "playing",
	}
	switch {
	case c.Invitation.Code != "":
		return "invites you"
	case c.Activity != "":
		return cmp.Or(activities[wire.Activity(c.Activity)], "online")
	case c.Standing == contacts.Friend:
		return "offline"
	case c.Standing == contacts.Blocked:
		return "blocked"
	case c.Asks:
		return "asks"
	case c.Muted:
		return "muted"
	}
	return "recent"
}

// Overview is the relay's, in the mode Browse.
func (f *Flow) Overview() (overview netplay.Overview, known bool) {
	if f.relay == nil || f.Phase == Ended {
		return overview, false
	}
	return f.relay.Overview()
}

// Invite asks a friend to our room or lounge.
func (f *Flow) Invite(key [32]byte) error {
	if f.relay == nil {
		return errors.New("an invitation is to a room or a lounge at a relay")
	}
	return f.relay.Invite(key)
}

// inviteFirstGuest sends the invitation that the room was made for.
func (f *Flow) inviteFirstGuest() {
	if f.FirstGuest == [32]byte{} {
		return
	}
	if err := f.Invite(f.FirstGuest); err != nil {
		f.Notice = Sentence(err)
	}
}

// CanReport reports whether there is a relay to take a Report.
func (f *Flow) CanReport() bool { return f.relay != nil && f.relay.Err() == nil }

// Report complains of a player to the relay's moderators. The match's id may be empty. ReportOutcome has the answer.
func (f *Flow) Report(key [32]byte, matchID, text string) {
	relay := f.relay
	f.goroutines.Go(func() {
		select {
		case f.social.reports <- relay.Report(f.ctx, key, matchID, text):
		case <-f.ctx.Done():
		}
	})
}

// ReportOutcome words the answer to a Report, once. It is empty while there is none.
func (f *Flow) ReportOutcome() string {
	select {
	case err := <-f.social.reports:
		if err != nil {
			return "The report was not stored. " + Sentence(err)
		}
		return "The relay's moderators have your report."
	default:
		return ""
	}
}
