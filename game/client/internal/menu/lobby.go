package menu

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	chatShown = 6 * time.Second
	// predictionWindow is the most frames that an online match predicts.
	predictionWindow = 8
)

// hall is a visit online as the player sees it. It runs under whichever screen is on top.
type hall struct {
	*online.Flow
	// shown is the phase that the screens were last chosen for.
	shown online.Phase
	// lobby is the screen that all others of the visit lie on.
	lobby *list
	// contest is the match that is being played or watched.
	contest *contest
	results screen

	room netplay.Room
	// heard is the newest line of chat, and sinceHeard its age.
	heard      netplay.ChatLine
	sinceHeard time.Duration
	chatScroll int
}

// visit leaves any visit, and starts another above the online menu.
func (g *Game) visit(mode online.Mode, address, code string) {
	g.leaveHall()
	chosen, content, network := &g.settings.Online, g.config.Roster, g.config.Online
	game := duel.Options()
	network.Options.Game, network.Options.Rules, network.Options.NewestRules = game.Game, game.Rules, game.NewestRules
	network.Options.Name = g.playerName()
	network.Relay.RelayOnly = chosen.RelayOnly
	fighter := content.Fighters()[max(slices.Index(content.Fighters(), strings.ToLower(chosen.Fighter)), 0)]
	h := &hall{Flow: online.Start(online.Config{
		Mode: mode, Address: address, Code: code, Roster: content, Profile: g.config.Profile,
		Options: network.Options, Relay: network.Relay, Choice: duel.Choice{Fighter: fighter, Stage: content.Stages()[0]},
		OpenProfile: true, MatchConfig: netplay.MatchConfig{Window: predictionWindow}, After: g.left, Now: g.config.Now, Log: g.config.Log,
	})}
	h.lobby = &list{title: "lobby", leave: controls.Back, back: func() { h.back(g) }, items: h.items, paint: h.paint}
	g.hall, g.unfinished = h, false
	g.save()
	g.show(onlineDepth, &connecting{})
}

// leaveHall closes the flow in the background, since saying goodbye takes a round trip.
func (g *Game) leaveHall() {
	if g.hall == nil {
		return
	}
	flow := g.hall.Flow
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		if err := flow.Close(); err != nil {
			g.config.Log(err.Error())
		}
	}()
	g.hall = nil
	g.left = closed
	g.showRoom("")
}

func (g *Game) exitHall() {
	g.leaveHall()
	g.show(onlineDepth)
}

func (g *Game) showRoom(code string) {
	if page := g.config.Online.Page; page != nil {
		page.ShowRoom(code)
	}
}

func (h *hall) update(g *Game) {
	if h.contest != nil {
		h.contest.advance(g)
	}
	h.MatchConfig.Delay = g.settings.Online.Delay
	h.Update()
	h.notice(g)
	if h.Phase == h.shown {
		return
	}
	// The results stay up though the opponent has gone.
	if g.top() == h.results && h.Phase == online.Ended {
		return
	}
	before := h.shown
	if h.shown = h.Phase; before == online.Connecting && h.Guest && h.Phase != online.Ended {
		g.alert("Another window is using your profile, so here you play as a guest, without your rating.")
	}
	switch {
	case h.Phase == online.Ended:
		h.explainEnd(g)
	case h.Phase == online.Playing:
		h.contest = newContest(g, h)
		g.show(onlineDepth, h.lobby, h.contest)
	case before == online.Playing:
		h.results, h.contest = h.contest.results(g), nil
		g.show(onlineDepth, h.lobby, h.results)
	case h.Phase == online.Offered:
		g.cue(sound.CueConfirm)
		g.show(onlineDepth, h.lobby, h.offer())
	case before != online.Offered || h.Phase != online.Starting:
		g.show(onlineDepth, h.lobby)
	}
}

// notice sounds and remembers what has changed in the room.
func (h *hall) notice(g *Game) {
	before, room := h.room, h.Room()
	if h.room = room; room.Code != before.Code && room.Code != "" {
		g.settings.Online.Room = room.Code
		g.save()
		if h.Mode != online.Spectate {
			g.showRoom(room.Code)
		}
	}
	if h.sinceHeard += g.elapsed; len(room.Chat) > 0 && !slices.Equal(room.Chat, before.Chat) {
		h.heard, h.sinceHeard, h.chatScroll = room.Chat[len(room.Chat)-1], 0, 0
		g.config.Log(fmt.Sprintf("chat: %s: %s", h.heard.From, h.heard.Text))
		if h.contest == nil {
			g.cue(sound.CueMove)
		}
	}
	if h.HasOpponent() && (!before.Seats[0].Taken || !before.Seats[1].Taken) {
		g.config.Log(fmt.Sprintf("seated: %s and %s", room.Seats[0].Name, room.Seats[1].Name))
		g.cue(sound.CueConfirm)
	}
}

// lately is the newest line of chat while it is fresh, for screens that have no room for more.
func (h *hall) lately() string {
	if h.heard.Text == "" || h.sinceHeard > chatShown {
		return ""
	}
	return h.heard.From + ": " + h.heard.Text
}

func (h *hall) explainEnd(g *Game) {
	config, err := h.Config, h.Err // the flow is not ours to read once it is closing
	g.exitHall()
	switch {
	case errors.Is(err, netplay.ErrKeyChanged):
		g.askToTrust(config)
	case errors.Is(err, netplay.ErrFull) && config.Mode == online.Room && config.Code != "":
		watch := item{label: "Watch", choose: func() { g.visit(online.Spectate, config.Address, config.Code) }}
		g.question("full", online.Sentence(err), watch, item{label: "Go back", choose: g.pop})
	default:
		g.alert(online.Sentence(err))
	}
}

// back takes back being ready, and after that asks before it leaves anyone.
func (h *hall) back(g *Game) {
	switch {
	case h.Phase == online.Starting:
		h.Decline()
	case h.Ready:
		h.SetReady(false)
	case h.HasOpponent() && h.Mode != online.Spectate:
		g.question("leaving", "Leave your opponent?", item{label: "Stay", choose: g.pop}, item{label: "Leave", choose: g.exitHall})
	default:
		g.exitHall()
	}
}

func (h *hall) chatItem(g *Game) item {
	return item{label: "Chat", hint: "Say something. Left and right scroll.", choose: func() {
		g.ask(&entry{title: "chat", limit: wire.MaxChatRunes, done: func(text string) error {
			if text == "" {
				return nil
			}
			return h.Say(text)
		}})
	}, turn: func(step int) { h.chatScroll = max(min(h.chatScroll-step, len(h.room.Chat)-1), 0) }}
}

func (h *hall) items(g *Game) []item {
	leave := item{label: "Leave", choose: g.exitHall}
	if h.Mode == online.Spectate {
		return []item{h.chatItem(g), leave}
	}
	toggle := func() { h.SetReady(!h.Ready) }
	first := item{label: "Ready", hint: "The match starts when you are both ready.", choose: toggle}
	switch alone := h.Mode == online.Queue && !h.HasOpponent(); {
	case alone && h.Ready:
		first = item{label: "Stop searching", hint: "The search widens as you wait.", choose: toggle}
	case alone:
		first = item{label: "Search", hint: "You see the connection before you accept an opponent.", choose: toggle}
	case h.Mode == online.Host && !h.HasOpponent():
		first.hint, first.choose = "Once your friend is here, you see the connection and can get ready.", func() {}
	case h.Ready || h.Phase == online.Starting:
		first = item{label: "Not ready after all", choose: func() { h.back(g) }}
	}
	turned := func(names []string, name string, step int) string {
		return names[wrap(slices.Index(names, name)+step, len(names))]
	}
	rows := []item{first}
	if h.OffersClassic() {
		rows = []item{{label: "Switch to classic", hint: "Use the first release's fighters until you leave this lobby.", choose: h.SwitchToClassic}, first}
	}
	return append(rows, []item{
		{label: "Fighter", value: scene.Display(h.Choice.Fighter), hint: "Left and right change it.", turn: func(step int) {
			h.Choose(duel.Choice{Fighter: turned(h.Roster.Fighters(), h.Choice.Fighter, step), Stage: h.Choice.Stage})
			g.settings.Online.Fighter = h.Choice.Fighter
			g.save()
		}},
		h.stageItem(func(step int) {
			h.Choose(duel.Choice{Fighter: h.Choice.Fighter, Stage: turned(h.Roster.Stages(), h.Choice.Stage, step)})
		}),
		h.delayItem(g), h.chatItem(g), leave,
	}...)
}

func choiceOf(seat netplay.Seat) (choice duel.Choice) {
	_ = json.Unmarshal(seat.Choice, &choice) // one that cannot be read is shown as unknown
	return choice
}

func (h *hall) stageItem(turn func(int)) item {
	if h.room.Player == 1 && h.HasOpponent() {
		return item{label: "Stage", value: scene.Display(choiceOf(h.room.Seats[0]).Stage), hint: "The player on the left chooses it.", choose: func() {}}
	}
	return item{label: "Stage", value: scene.Display(h.Choice.Stage), hint: "Left and right change it.", turn: turn}
}

func frameCount(frames int) string {
	if frames == 1 {
		return "1 frame"
	}
	return fmt.Sprintf("%d frames", frames)
}

func (h *hall) delayItem(g *Game) item {
	delay, value := &g.settings.Online.Delay, "auto"
	if *delay != netplay.AutoDelay {
		value = frameCount(*delay)
	}
	return item{label: "Input delay", value: value, hint: "More delay means shorter rollbacks. Auto takes what is suggested.", turn: func(step int) {
		*delay = wrap(*delay+1+step, rollback.MaxDelay+2) - 1
		g.save()
	}}
}

// offer is the screen on which a new opponent is accepted.
func (h *hall) offer() screen {
	return &list{title: "offer", leave: controls.Back, back: h.Decline, deaf: mashFrames, paint: h.paint, items: func(g *Game) []item {
		accept := item{label: "Accept", choose: h.Accept}
		if left, limited := h.TimeToAccept(); limited {
			accept.value = fmt.Sprintf("%.0f s", math.Ceil(left.Seconds()))
		} else if h.Phase == online.Starting {
			accept.label = "Accepted"
		}
		return []item{accept, h.delayItem(g), {label: "Decline", choose: h.Decline}}
	}}
}

func (h *hall) title() string {
	switch h.Mode {
	case online.Queue:
		return "Ranked"
	case online.Host, online.Join:
		return "Direct match"
	}
	return "Room " + cmp.Or(h.room.Code, h.Code)
}

func (h *hall) paint(g *Game, c *paint.Canvas, rows *scene.List) {
	l := scene.Lobby{Title: h.title(), Status: h.Status(), Troubled: h.Notice != "" || h.Reconnecting(), Link: h.readings(), Invitation: h.Invitation(), ChatScroll: h.chatScroll}
	for side, seat := range h.room.Seats {
		l.Seats[side] = scene.Seat{Taken: seat.Taken, Local: rollback.Player(side) == h.room.Player, Ready: seat.Ready, Name: cmp.Or(seat.Name, "No name"), Wins: seat.Wins}
		fighter := choiceOf(seat).Fighter
		if m, err := h.Roster.Match(fighter, fighter, h.Roster.Stages()[0]); err == nil {
			l.Seats[side].Fighter = m.Fighters[0]
		}
	}
	for _, line := range h.room.Chat {
		l.Chat = append(l.Chat, scene.Remark{From: cmp.Or(line.From, "No name"), Text: line.Text, Side: int(line.Player) + 1})
	}
	g.gallery.DrawLobby(c, &l, rows)
}

func (h *hall) readings() (readings []scene.Reading) {
	if link, delay, met := h.OpponentLink(); met {
		readings = append(linkReadings(link.RoundTrip, link.Jitter, link.Path), scene.Reading{Name: "Suggested delay", Value: frameCount(delay)})
	} else if link, connected := h.RelayLink(); connected && !link.Reconnecting {
		ping := linkReadings(link.RoundTrip, 0, link.Path)[0]
		ping.Name = "Ping to the relay"
		readings = append(readings, ping)
	}
	if h.room.Spectators > 0 {
		readings = append(readings, scene.Reading{Name: "Watching", Value: fmt.Sprint(h.room.Spectators)})
	}
	return readings
}

func grade(value, good, fair float64) int {
	switch {
	case value <= good:
		return 1
	case value <= fair:
		return 2
	}
	return 3
}

func linkReadings(ping, jitter time.Duration, path netplay.Path) []scene.Reading {
	span := func(name string, value time.Duration, good, fair float64) scene.Reading {
		ms := math.Round(1000 * value.Seconds())
		return scene.Reading{Name: name, Value: fmt.Sprintf("%.0f ms", ms), Grade: grade(ms, good, fair)}
	}
	return []scene.Reading{span("Ping", ping, 140, 220), span("Jitter", jitter, 15, 35), {Name: "Path", Value: string(path)}}
}

// connecting is the screen before there is a lobby.
type connecting struct{ scene.Waiting }

func (*connecting) name() string { return "connecting" }

func (s *connecting) update(g *Game) {
	if s.Update(g.elapsed); g.command.Has(controls.Back) {
		g.cue(sound.CueBack)
		g.exitHall()
	}
}

func (s *connecting) draw(g *Game, c *paint.Canvas) {
	s.Draw(c, &scene.Labels{Message: g.hall.Status()})
	scene.DrawFooter(c, "", g.prompts("", "Cancel"))
}
