package menu

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// loungeView is what a lobbyScreen has besides when its room is a lounge.
type loungeView struct {
	netplay.Lounge
	// active is set in a lounge, and seated while one of its seats is ours.
	active, seated bool
	// sets counts those that have given way to another, or to none.
	sets int
	// watch shows the others' running match, or is nil. opened is set once it has been put on the screen unasked.
	watch  *onlineMatchScreen
	opened bool
}

// followLounge brings the player to the others' matches, and back when it is their turn.
func (l *lobbyScreen) followLounge(g *Game) {
	v := &l.lounge
	before := *v
	v.Lounge, v.active = l.Lounge()
	v.seated = v.active && l.room.Player != rollback.NoPlayer
	l.rootScreen.steady = v.active
	if before.SetOver && !v.SetOver {
		v.sets++
	}
	if order := describeOrder(v.Members); order != describeOrder(before.Members) {
		g.config.Log("order: " + order)
	}
	if l.Phase != online.Waiting || l.shown != online.Waiting {
		v.watch = nil
		return
	}
	l.followWatching(g)
	if v.seated && !before.seated {
		g.cue(sound.CueConfirm)
		l.returnToRoot(g)
	}
}

func describeOrder(members []netplay.LoungeMember) string {
	var names []string
	for _, m := range members {
		names = append(names, m.Name)
	}
	return strings.Join(names, ", ")
}

func (l *lobbyScreen) followWatching(g *Game) {
	v := &l.lounge
	if v.watch != nil && (v.watch.broadcast != l.Watching || l.Watching.Done()) {
		l.stopWatching(g)
	}
	if b := l.Watching; v.watch == nil && b != nil && !b.Done() {
		v.watch, v.opened = newWatchingScreen(g, l, b), false
	}
	if v.watch == nil {
		return
	}
	if !v.opened && g.top() == screen(l.rootScreen) {
		v.opened = true
		g.push(v.watch)
	}
	if slices.Contains(g.screens, screen(v.watch)) {
		v.watch.advance(g)
		v.watch.labels.Caption = cmp.Or(l.recentChat(), l.Status())
		return
	}
	// Out of sight, the match is kept up with in silence.
	v.watch.broadcast.Update(v.watch.duel.Game)
	v.watch.duel.Effects.Flush(func(rollback.Frame, fight.Event) {}, nil)
}

func (l *lobbyScreen) stopWatching(g *Game) {
	watch := l.lounge.watch
	l.lounge.watch = nil
	if b := watch.broadcast; b.Done() && b.Result().Winner != rollback.NoPlayer {
		l.showNote(g, cmp.Or(b.Header.Players[b.Result().Winner], "No name")+" wins the match.")
	}
	if slices.Contains(g.screens, screen(watch)) {
		l.returnToRoot(g)
	}
}

// returnToRoot keeps any line that is being written.
func (l *lobbyScreen) returnToRoot(g *Game) {
	if g.top() == screen(l.rootScreen) {
		return
	}
	entry, writing := g.top().(*textEntry)
	g.show(onlineDepth, l.rootScreen)
	if writing {
		l.keepEntry(g, entry)
	}
}

func (l *lobbyScreen) loungeReadyItem() item {
	row := item{label: "Ready", hint: "Your match starts as soon as you are both seated and ready.", choose: func() { l.SetReady(!l.Ready) }}
	if l.Ready {
		row.label = "Not ready after all"
	}
	if l.lounge.seated && l.lounge.ReadyIn > 0 && !l.Ready {
		row.value = secondsLeft(l.lounge.ReadyIn.Seconds())
	}
	return row
}

func secondsLeft(seconds float64) string { return fmt.Sprintf("%.0f s", math.Ceil(seconds)) }

func (l *lobbyScreen) sitOutItem() item {
	out := l.LocalMember().SittingOut
	row := item{label: "Sit out", value: onOrOff(out), hint: "You are passed over, and keep your place.", adjust: func(int) { l.SitOut(!out) }}
	if l.lounge.seated {
		row.hint = "You give up your seat, and go to the back."
	}
	return row
}

func (l *lobbyScreen) loungeItems(g *Game) []item {
	rows := append(l.packItems(), l.classicItems()...)
	rows = append(rows, l.loungeReadyItem())
	if watch := l.lounge.watch; watch != nil {
		rows = append(rows, item{label: "Watch the match", choose: func() { g.push(watch) }})
	}
	members := item{label: "Players", value: fmt.Sprint(len(l.lounge.Members)), hint: "Add, mute, block or report one. The host can also remove them.", choose: func() {
		g.push(&list{title: "players", leave: controls.Back, items: l.memberItems, steady: true})
	}}
	return slices.Concat(rows, l.choiceItems(g), []item{l.sitOutItem(), l.chatItem(g), members, l.delayItem(g)}, l.inviteItems(g), l.lastItems(g))
}

// watchItems are the menu over the others' match.
func (l *lobbyScreen) watchItems(g *Game, resume item) []item {
	resume.hint = l.Status()
	return []item{
		resume, l.loungeReadyItem(), l.choiceItems(g)[0], l.sitOutItem(), l.chatItem(g),
		{label: "Lounge", hint: "The order, the chat and the players.", choose: func() { l.returnToRoot(g) }},
	}
}

// loungeResultItems follow a match of our own.
func (l *lobbyScreen) loungeResultItems(g *Game, hint string, opponent item) []item {
	ready := l.loungeReadyItem()
	ready.label, ready.hint, ready.choose = "Play on", l.Status(), func() {
		g.pop()
		l.SetReady(true)
	}
	return []item{ready, opponent, {label: "Lounge", hint: hint, choose: g.pop}, {label: "Leave", hint: hint, choose: g.exitLobby}}
}

func memberNote(m netplay.LoungeMember) string {
	switch {
	case m.Away:
		return "away"
	case m.SittingOut:
		return "sitting out"
	case m.Host:
		return "host"
	}
	return ""
}

func (l *lobbyScreen) memberItems(g *Game) (items []item) {
	for _, m := range l.lounge.Members {
		row := item{label: cmp.Or(m.Name, "No name"), value: memberNote(m), hint: fmt.Sprintf("Sets won here: %d.", m.Sets), choose: func() {
			g.openPlayer(otherPlayer{key: m.PublicKey, name: m.Name})
		}}
		if row.value == "" && m.Player != rollback.NoPlayer {
			row.value = "playing"
		}
		if m.Local {
			row.hint, row.choose = "That is you. "+row.hint, func() {}
		}
		items = append(items, row)
	}
	return append(items, item{label: "Back", choose: g.pop})
}

// hostItems are what the host can do about another member.
func (l *lobbyScreen) hostItems(g *Game, who otherPlayer) []item {
	isMember := slices.ContainsFunc(l.lounge.Members, func(m netplay.LoungeMember) bool { return m.PublicKey == who.key })
	if !isMember || !l.LocalMember().Host {
		return nil
	}
	return []item{
		{label: "Make host", hint: "They take the role from you.", choose: func() { l.MakeHost(who.key) }},
		{label: "Remove from the lounge", hint: "They cannot come back to it.", choose: func() {
			g.question("removing", "Remove "+who.shownName()+" from the lounge for good?", item{label: "Keep them", choose: g.pop}, item{label: "Remove", choose: func() {
				l.RemoveFromLounge(who.key)
				g.show(len(g.screens) - 2)
			}})
		}},
	}
}

// describeLounge adds the lounge to a lobby's picture.
func (l *lobbyScreen) describeLounge(view *scene.Lobby) {
	v := &l.lounge
	view.Title = online.LoungeTitle(v.Rules, l.room.Code)
	view.Lounge = &scene.Lounge{Rules: online.DescribeRules(v.Rules)}
	if !strings.HasPrefix(view.Invitation, "http") { // the whole sentence, which is what is copied, would be too small to read
		view.Invitation = l.room.Code + " at " + l.Address
	}
	if !view.Seats[0].Taken && !view.Seats[1].Taken {
		view.Seats[0] = l.describeSeat(netplay.Seat{Taken: true, Name: l.Options.Name, Ready: l.Ready}, l.Choice.Fighter, true)
	}
	if v.ReadyIn > 0 {
		view.Link = slices.Insert(view.Link, 0, scene.Metric{Name: "Time to get ready", Value: secondsLeft(v.ReadyIn.Seconds()), Grade: 2})
	}
	for _, m := range v.Members {
		if m.Player == rollback.NoPlayer {
			view.Lounge.Waiting = append(view.Lounge.Waiting, scene.Member{
				Name: cmp.Or(m.Name, "No name"), Note: memberNote(m), Local: m.Local, PassedOver: m.SittingOut || m.Away,
			})
		} else {
			view.Seats[m.Player].Host = m.Host
		}
	}
}
