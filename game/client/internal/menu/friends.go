package menu

import (
	"cmp"
	"errors"
	"slices"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/client/internal/textfield"
	"github.com/backstep/backstep/game/internal/contacts"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay/wire"
)

// friendsState is what the game knows of other players.
type friendsState struct {
	// book is nil until the player first goes online.
	book *contacts.Book
	// asked has the ID of each friend's last invitation that the player has been asked about.
	asked map[[32]byte]int64
}

// otherPlayer is one whom a screen is about. The match's id is set if they have just been our opponent.
type otherPlayer struct {
	key           [32]byte
	name, matchID string
}

func (p otherPlayer) shownName() string { return cmp.Or(p.name, "No name") }

// readContacts takes in what another window or an editor has changed.
func (g *Game) readContacts() {
	book, err := contacts.Open(g.config.Profile)
	if err != nil {
		g.alert(err.Error())
	}
	g.friends = friendsState{book, map[[32]byte]int64{}}
}

func (g *Game) contacts() []online.Contact { return online.ListContacts(g.friends.book, g.flow()) }

func (g *Game) friendsItem() item {
	present := slices.DeleteFunc(g.contacts(), func(c online.Contact) bool { return c.Activity == "" })
	return item{label: "Friends", value: counted(len(present), "online"), hint: "See who is online and invite them, or add a recent opponent.", choose: func() {
		g.push(&list{title: "friends", leave: controls.Back, items: friendItems, steady: true})
	}}
}

func friendItems(g *Game) (items []item) {
	for _, contact := range g.contacts() {
		who := otherPlayer{key: contact.Key, name: contact.Name}
		hint := ""
		switch {
		case contact.Standing == contacts.Friend && contact.Activity == "":
			hint = cmp.Or(g.presenceProblem(), "You see a friend online only once they have added you too.")
		case contact.Standing == contacts.Recent && contact.Asks:
			hint = "They have added you as a friend. Add them too, and you see each other online."
		}
		items = append(items, item{label: who.shownName(), value: contact.State(), hint: hint, choose: func() { g.openPlayer(who) }})
	}
	if len(items) == 0 {
		return []item{{label: "Nobody yet", hint: "Those whom you play appear here, to be added as friends.", choose: g.pop}}
	}
	return items
}

// openPlayer shows all that can be done about one player.
func (g *Game) openPlayer(who otherPlayer) {
	g.push(&list{
		title: "player", leave: controls.Back, steady: true, items: func(g *Game) []item { return g.playerItems(who) },
		paint: func(g *Game, c *paint.Canvas, rows *scene.List) { g.renderer.DrawPage(c, who.shownName(), rows) },
	})
}

func (g *Game) playerItems(who otherPlayer) []item {
	var contact online.Contact
	all := g.contacts()
	if at := slices.IndexFunc(all, func(c online.Contact) bool { return c.Key == who.key }); at >= 0 {
		contact = all[at]
	}
	items := append(g.joinOrInviteItems(contact), g.standingItems(who, contact.Player)...)
	if f := g.flow(); f != nil && f.CanReport() {
		items = append(items, item{label: "Report", hint: "Tell the relay's moderators. They also get the match and its chat.", choose: func() { g.askReason(who) }})
	}
	if g.lobby != nil {
		items = append(items, g.lobby.hostItems(g, who)...)
	}
	return items
}

func (g *Game) joinOrInviteItems(friend online.Contact) (items []item) {
	if code := friend.Invitation.Code; code != "" && (g.lobby == nil || g.lobby.room.Code != code) {
		items = append(items, item{label: "Join them", hint: "They invite you to " + code + ".", choose: func() { g.acceptInvitation(code) }})
	}
	switch {
	case friend.Activity == "":
	case g.lobby == nil:
		items = append(items, item{label: "Invite", value: friend.State(), hint: "Make a room, and ask them to it.", choose: func() {
			g.startLobby(online.Config{Mode: online.Room, Address: g.relayAddress(), FirstGuest: friend.Key})
		}})
	case g.lobby.room.Code != "":
		items = append(items, item{label: "Invite", value: friend.State(), hint: "Ask them to this room.", choose: func() { g.lobby.invite(g, friend) }})
	}
	return items
}

func (g *Game) standingItems(who otherPlayer, known contacts.Player) []item {
	change := func(edit func(*contacts.Player)) {
		if err := g.friends.book.Change(who.key, who.name, edit); err != nil {
			g.alert(online.Sentence(err))
		}
	}
	toggle := func(standing contacts.Standing) {
		if known.Standing == standing {
			standing = contacts.Recent
		}
		change(func(p *contacts.Player) { p.Standing, p.Asks = standing, false })
	}
	friend := item{label: "Add as a friend", hint: "Once they add you too, you see each other online.", choose: func() { toggle(contacts.Friend) }}
	if known.Standing == contacts.Friend {
		friend.label, friend.hint = "Remove from friends", "They are not told. You just stay offline to them."
	} else if known.Asks {
		friend.hint = "They have added you already."
	}
	return []item{
		friend,
		{label: "Mute", value: onOrOff(known.Muted), hint: "Hides their chat.", adjust: func(int) { change(func(p *contacts.Player) { p.Muted = !known.Muted }) }},
		{
			label: "Block", value: onOrOff(known.Standing == contacts.Blocked), adjust: func(int) { toggle(contacts.Blocked) },
			hint: "No chat, invitations or matches. The ranked queue keeps you apart for a minute.",
		},
	}
}

func (g *Game) askReason(who otherPlayer) {
	send := func(reason string) {
		if f := g.flow(); f != nil && f.CanReport() {
			f.Report(who.key, who.matchID, reason)
		} else {
			g.alert("The report was not sent, since the connection to the relay has ended.")
		}
	}
	var reasons []item
	for _, reason := range []string{"Abusive chat", "Offensive name", "Cheating"} {
		reasons = append(reasons, item{label: reason, choose: func() {
			g.pop()
			send(reason)
		}})
	}
	other := item{label: "Something else", choose: func() {
		g.pop()
		line := textfield.Line{MaxRunes: wire.MaxReportRunes}
		g.openTextEntry(&textEntry{title: "report", hint: "What should the moderators know?", line: line, done: func(text string) error {
			if text == "" {
				return errors.New("write a few words, or cancel")
			}
			send(text)
			return nil
		}})
	}}
	g.question("reporting", "Why do you report "+who.shownName()+"?", append(reasons, other)...)
}

// inviteItems has a row only in a room with a code, for a player who has friends.
func (l *lobbyScreen) inviteItems(g *Game) []item {
	if l.room.Code == "" || len(g.friends.book.Lists().Friends) == 0 {
		return nil
	}
	items := func(g *Game) (items []item) {
		for _, friend := range g.contacts() {
			if friend.Standing == contacts.Friend {
				items = append(items, item{label: cmp.Or(friend.Name, "No name"), value: friend.State(),
					hint: "The invitation stands for two minutes.", choose: func() { l.invite(g, friend) }})
			}
		}
		return append(items, item{label: "Back", choose: g.pop})
	}
	return []item{{label: "Invite a friend", choose: func() { g.push(&list{title: "invite", leave: controls.Back, items: items, steady: true}) }}}
}

func (l *lobbyScreen) invite(g *Game, friend online.Contact) {
	if err := l.Invite(friend.Key); err != nil {
		g.alert(online.Sentence(err))
		return
	}
	l.returnToRoot(g)
	l.showNote(g, "You have invited "+cmp.Or(friend.Name, "your friend")+".")
}

func (g *Game) acceptInvitation(code string) {
	address := g.relayAddress()
	if g.lobby != nil {
		address = g.lobby.Address
	}
	g.openLobby(online.Room, address, code)
}

// followFriends shows invitations and the answers to reports, once the player is not busy with a match or with writing.
func (g *Game) followFriends() {
	f := g.flow()
	if f == nil || f.Phase != online.Waiting || len(g.alerts) > 0 || len(g.screens) == 0 {
		return
	}
	if _, atMenu := g.top().(*list); !atMenu || g.top().name() == "invitation" {
		return
	}
	if outcome := f.ReportOutcome(); outcome != "" {
		g.alert(outcome)
		return
	}
	for _, friend := range g.contacts() {
		if invitation := friend.Invitation; invitation.Code != "" && g.friends.asked[friend.Key] != invitation.ID {
			g.friends.asked[friend.Key] = invitation.ID
			g.askAboutInvitation(friend)
			return
		}
	}
}

// askAboutInvitation starts on the safe answer in a lobby, where the player may be about to press a button.
func (g *Game) askAboutInvitation(friend online.Contact) {
	code := friend.Invitation.Code
	if g.lobby != nil && g.lobby.room.Code == code {
		return
	}
	message := cmp.Or(friend.Name, "A friend") + " invites you to a room."
	if friend.Activity == string(wire.ActivityLounge) {
		message = cmp.Or(friend.Name, "A friend") + " invites you to a lounge."
	}
	answers := []item{{label: "Join", choose: func() { g.acceptInvitation(code) }}, {label: "Not now", choose: g.pop}}
	if g.lobby != nil {
		answers[0].label = "Leave here and join"
		slices.Reverse(answers)
	}
	g.cue(sound.CueConfirm)
	g.question("invitation", message, answers...)
}
