package menu

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/textfield"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// back first undoes being ready. After that it leaves the lobby, but asks first if there is an opponent, or
// if the key or button is also an attack, which a newcomer may only be trying out.
func (l *lobbyScreen) back(g *Game) {
	switch {
	case l.Phase == online.Starting:
		l.Decline()
	case l.Ready:
		l.SetReady(false)
	case l.lounge.active:
		g.question("leaving", "Leave the lounge, and your place in it?", item{label: "Stay", choose: g.pop}, item{label: "Leave", choose: g.exitLobby})
	case l.HasOpponent() && l.Mode != online.Spectate:
		g.question("leaving", "Leave your opponent?", item{label: "Stay", choose: g.pop}, item{label: "Leave", choose: g.exitLobby})
	case !g.globalCommand.Has(controls.Back):
		g.question("leaving", "Leave the lobby?", item{label: "Stay", choose: g.pop}, item{label: "Leave", choose: g.exitLobby})
	default:
		g.exitLobby()
	}
}

func (l *lobbyScreen) chatItem(g *Game) item {
	return item{label: "Chat", hint: "Say something. Left and right scroll.", choose: func() {
		line := textfield.Line{MaxRunes: wire.MaxChatRunes}
		line.Insert(l.chatDraft)
		l.chatDraft = ""
		l.chatEntry = &textEntry{title: "chat", line: line, done: func(text string) error {
			if text == "" {
				return nil
			}
			return l.Say(text)
		}}
		g.openTextEntry(l.chatEntry)
	}, adjust: l.scrollChat}
}

func (l *lobbyScreen) scrollChat(steps int) {
	l.chatScroll = max(min(l.chatScroll-steps, len(l.room.Chat)-1), 0)
}

// nameItems has a row only in a room. A name is part of the handshake, so a new one takes a new connection, and
// only a room can be returned to.
func (l *lobbyScreen) nameItems(g *Game) []item {
	if l.room.Code == "" {
		return nil
	}
	row := g.nameItem(func() {
		// Copied first, since another goroutine owns the flow while it closes.
		config := l.Config
		g.openLobby(config.Mode, config.Address, l.room.Code)
		if config.Roster == g.config.Roster {
			g.lobby.Choice = config.Choice
		}
	})
	if l.Mode != online.Spectate && l.score != [2]int{} {
		row.hint += " A new name starts the score again."
	}
	return []item{row}
}

func (l *lobbyScreen) copyInvitation(g *Game) {
	g.copyText(l.Invitation(), func(err error) {
		note := "The invitation is copied. Paste it to a friend."
		if err != nil {
			note = online.Sentence(err)
		}
		l.showNote(g, note)
	})
}

// lastItems are left out on a touch screen, where they are buttons.
func (l *lobbyScreen) lastItems(g *Game) (items []item) {
	if g.touching() {
		return nil
	}
	if l.Invitation() != "" {
		items = append(items, item{label: "Copy invitation", hint: "Puts it on the clipboard, to paste to a friend.", choose: func() { l.copyInvitation(g) }})
	}
	return append(items, item{label: "Leave", choose: g.exitLobby})
}

func (l *lobbyScreen) items(g *Game) []item {
	if l.MatchID != "" {
		return []item{{label: "Leave", choose: g.exitLobby}}
	}
	if l.Mode == online.Spectate {
		return slices.Concat([]item{l.chatItem(g)}, l.nameItems(g), l.lastItems(g))
	}
	if l.lounge.active {
		return l.loungeItems(g)
	}
	toggle := func() { l.SetReady(!l.Ready) }
	first := item{label: "Ready", hint: "The match starts when you are both ready.", choose: toggle}
	switch alone := l.Mode == online.Queue && !l.HasOpponent(); {
	case alone && l.Ready:
		first = item{label: "Stop searching", hint: "The search widens as you wait.", choose: toggle}
	case alone:
		first = item{label: "Search", hint: "You see the connection before you accept an opponent.", choose: toggle}
	case l.Mode == online.Host && !l.HasOpponent():
		first.hint = "Once your friend is here, you see the connection and can get ready."
		first.choose = func() {}
	case l.Ready || l.Phase == online.Starting:
		first = item{label: "Not ready after all", choose: func() { l.back(g) }}
	}
	return slices.Concat(l.packItems(), l.classicItems(), []item{first}, l.trainingItems(g), l.nameItems(g), l.choiceItems(g),
		[]item{l.delayItem(g), l.chatItem(g)}, l.inviteItems(g), l.lastItems(g))
}

func (l *lobbyScreen) classicItems() []item {
	if !l.OffersClassic() {
		return nil
	}
	return []item{{label: "Switch to classic", hint: "Use the first release's fighters until you leave this lobby.", choose: l.SwitchToClassic}}
}

// choiceItems are the fighter and the stage.
func (l *lobbyScreen) choiceItems(g *Game) []item {
	return []item{
		l.fighterItem(g),
		l.stageItem(g, func(step int) {
			l.Choose(duel.Choice{Fighter: l.Choice.Fighter, Stage: turned(l.Roster.Stages(), l.Choice.Stage, step)})
		}),
	}
}

// turned returns the name that is that many steps on in a list.
func turned(names []string, name string, step int) string {
	return names[wrap(slices.Index(names, name)+step, len(names))]
}

// fighterItem also opens the fighter select, if there are too many to step through.
func (l *lobbyScreen) fighterItem(g *Game) item {
	choose := func(name string) {
		l.Choose(duel.Choice{Fighter: name, Stage: l.Choice.Stage})
		g.settings.Online.Fighter = l.Choice.Fighter
		g.save()
	}
	row := item{label: "Fighter", value: g.config.Art.FighterName(l.Choice.Fighter), hint: "Left and right change it.", adjust: func(step int) {
		choose(turned(l.Roster.Fighters(), l.Choice.Fighter, step))
	}}
	if scene.Columns(len(l.Roster.Fighters())) > 1 {
		row.hint = "Left and right change it. Choose it to see all the fighters."
		row.choose = func() { g.push(newSingleSelect(l.Roster, l.Choice.Fighter, choose)) }
	}
	return row
}

func choiceOf(seat netplay.Seat) (choice duel.Choice) {
	_ = json.Unmarshal(seat.Choice, &choice) // one that cannot be read is shown as unknown
	return choice
}

func (l *lobbyScreen) stageItem(g *Game, adjust func(int)) item {
	if l.room.Player == 1 && l.HasOpponent() {
		stage := "hidden"
		if !l.lounge.Rules.Blind {
			stage = g.config.Art.StageName(choiceOf(l.room.Seats[0]).Stage)
		}
		return item{label: "Stage", value: stage, hint: "The player on the left chooses it.", choose: func() {}}
	}
	return item{label: "Stage", value: g.config.Art.StageName(l.Choice.Stage), hint: "Left and right change it.", adjust: adjust}
}

func frameCount(frames int) string {
	if frames == 1 {
		return "1 frame"
	}
	return fmt.Sprintf("%d frames", frames)
}

func (l *lobbyScreen) delayItem(g *Game) item {
	delay := &g.settings.Online.Delay
	value := "auto"
	if *delay != netplay.AutoDelay {
		value = frameCount(*delay)
	}
	return item{label: "Input delay", value: value, hint: "More delay means shorter rollbacks. Auto takes what is suggested.", adjust: func(step int) {
		*delay = wrap(*delay+1+step, rollback.MaxDelay+2) - 1
		g.save()
	}}
}

// offer is the screen on which a new opponent is accepted.
func (l *lobbyScreen) offer() screen {
	return &list{title: "offer", leave: controls.Back, back: l.Decline, backLabel: "Decline", ignoreFrames: mashFrames, paint: l.paint, items: func(g *Game) []item {
		accept := item{label: "Accept", choose: l.Accept}
		if left, limited := l.TimeToAccept(); limited {
			accept.value = secondsLeft(left.Seconds())
		} else if l.Phase == online.Starting {
			accept.label = "Accepted"
		}
		return []item{accept, l.delayItem(g), {label: "Decline", choose: l.Decline}}
	}}
}
