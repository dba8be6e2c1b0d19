package menu

import (
	"cmp"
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
	"github.com/backstep/backstep/rollback"
)

const (
	chatShown = 6 * time.Second
	noteShown = 4 * time.Second
	// predictionWindow is the most frames that an online match predicts.
	predictionWindow = 8
)

// lobbyScreen shows an online.Flow: it picks the screens for the flow's phase. It is updated whichever screen
// is on top.
type lobbyScreen struct {
	*online.Flow
	// shown is the phase that the screens were last chosen for.
	shown online.Phase
	// rootScreen is the screen that all the flow's other screens are stacked on.
	rootScreen *list
	stage      tournamentStage
	// matchScreen is the match that is being played or watched.
	matchScreen *onlineMatchScreen
	// liveSet, unless nil, shows the flow's Spectator.
	liveSet *liveSetScreen
	// training, unless nil, is what the player does while the queue searches.
	training *trainingScreen
	// results follow the last match, and outcome is what they show.
	results screen
	outcome *scene.Outcome
	// missed is the last missed verdict that the player has been shown.
	missed *netplay.MissedVerdict

	room   netplay.Room
	lounge loungeView
	// lastChat is the newest line of chat, and lastChatAge is how old it is.
	lastChat    netplay.ChatLine
	lastChatAge time.Duration
	chatScroll  int
	// chatEntry is the last entry for chat, and chatDraft its line if a match cut it short.
	chatEntry *textEntry
	chatDraft string
	// score is the room's, as it last was with both players in it.
	score [2]int
	// note takes the status's place for noteLeft.
	note     string
	noteLeft time.Duration
}

// openLobby closes any online flow, and starts another above the online menu.
func (g *Game) openLobby(mode online.Mode, address, code string) {
	g.startLobby(online.Config{Mode: mode, Address: address, Code: code})
}

// startLobby is openLobby for any place that a flow can go to.
func (g *Game) startLobby(place online.Config) {
	g.closeLobby()
	l := &lobbyScreen{Flow: online.Start(g.flowConfig(place))}
	l.rootScreen = &list{title: "lobby", leave: controls.Back, back: func() { l.back(g) }, items: l.items, paint: l.paint}
	g.lobby = l
	g.unfinished = false
	g.save()
	g.show(onlineDepth, &connecting{})
}

// flowConfig adds the player and the game to a place.
func (g *Game) flowConfig(place online.Config) online.Config {
	chosen := &g.settings.Online
	content := g.config.Roster
	network := g.config.Online
	game := duel.Options()
	network.Options.Game, network.Options.Rules, network.Options.NewestRules = game.Game, game.Rules, game.NewestRules
	network.Options.Name = g.playerName()
	network.Relay.RelayOnly = chosen.RelayOnly
	network.Relay.Password = cmp.Or(place.Relay.Password, network.Relay.Password)
	fighter := content.Fighters()[max(slices.Index(content.Fighters(), strings.ToLower(chosen.Fighter)), 0)]
	return online.Config{
		Mode: place.Mode, Address: place.Address, Code: place.Code, MatchID: place.MatchID, Roster: content, Profile: g.config.Profile,
		Options: network.Options, Relay: network.Relay, Choice: duel.Choice{Fighter: fighter, Stage: content.Stages()[0]},
		Packs: g.packStack(), Library: g.config.Packs, Contacts: g.friends.book, LoungeRules: place.LoungeRules, FirstGuest: place.FirstGuest,
		OpenProfile: true, MatchConfig: netplay.MatchConfig{Window: predictionWindow}, After: g.flowClosed, Now: g.config.Now, Log: g.config.Log,
	}
}

// closeLobby closes any flow, so that another can be started.
func (g *Game) closeLobby() {
	g.closePresence()
	if g.lobby == nil {
		return
	}
	g.closeFlow(g.lobby.Flow)
	g.lobby = nil
	g.returnPacks()
	g.showRoom("")
}

// closeFlow works in the background, since saying goodbye takes a round trip.
func (g *Game) closeFlow(flow *online.Flow) {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		if err := flow.Close(); err != nil {
			g.config.Log(err.Error())
		}
	}()
	g.flowClosed = closed
}

func (g *Game) exitLobby() {
	g.closeLobby()
	g.show(onlineDepth)
}

func (g *Game) showRoom(code string) {
	if page := g.config.Online.Page; page != nil {
		page.ShowRoom(code)
	}
}

func (l *lobbyScreen) update(g *Game) {
	if l.matchScreen != nil {
		l.matchScreen.advance(g)
	}
	l.MatchConfig.Delay = g.settings.Online.Delay
	l.Update()
	l.trackRoom(g)
	l.followLounge(g)
	l.followPacks(g)
	l.showMissedVerdict(g)
	l.followTournament(g)
	l.followLiveSet(g)
	if l.Phase == l.shown {
		return
	}
	// The results stay up though the opponent has gone.
	if slices.Contains(g.screens, l.results) && l.Phase == online.Ended {
		return
	}
	entry, writing := g.top().(*textEntry)
	l.showPhase(g)
	l.followTraining(g)
	if writing && g.lobby == l {
		l.keepEntry(g, entry)
	}
}

// keepEntry puts a line that was being written back on top, so that its next letters are not taken as commands.
// Only a match of the player's own cannot wait.
func (l *lobbyScreen) keepEntry(g *Game, entry *textEntry) {
	if l.Phase == online.Playing && l.Mode != online.Spectate {
		if entry == l.chatEntry {
			l.chatDraft = entry.line.Text
		}
		return
	}
	entry.hint = ""
	if l.Phase == online.Offered {
		entry.hint = "Your opponent is ready. Finish your line, and then accept or decline."
	}
	if g.top() != screen(entry) {
		entry.under = g.top()
		g.push(entry)
	}
}

// showPhase picks the screens for a phase that has just begun.
func (l *lobbyScreen) showPhase(g *Game) {
	before := l.shown
	l.shown = l.Phase
	if before == online.Connecting && l.Guest && l.Mode != online.Spectate && l.Phase != online.Ended {
		g.alert("Another window is using your profile, so here you play as a guest, without your rating.")
	}
	switch {
	case l.Phase == online.Ended:
		l.explainEnd(g)
	case l.Phase == online.Playing:
		l.matchScreen = newOnlineMatchScreen(g, l)
		g.show(onlineDepth, l.rootScreen, l.matchScreen)
	case before == online.Playing:
		l.results = l.matchScreen.results(g)
		l.matchScreen = nil
		g.show(onlineDepth, l.rootScreen, l.results)
	case l.Phase == online.Offered:
		g.cue(sound.CueConfirm)
		g.show(onlineDepth, l.rootScreen, l.offer())
	case before != online.Offered || l.Phase != online.Starting:
		g.show(onlineDepth, l.rootScreen)
	}
}

// showMissedVerdict leaves a verdict to the results screen if that is up, since it then changes by itself.
func (l *lobbyScreen) showMissedVerdict(g *Game) {
	if l.Missed == l.missed {
		return
	}
	l.missed = l.Missed
	if g.top() != l.results {
		g.alerts = append(g.alerts, online.DescribeMissed(l.missed)) // the flow has logged it
	}
}

// trackRoom plays a sound for what has changed in the room, and remembers the room's code and chat.
func (l *lobbyScreen) trackRoom(g *Game) {
	before := l.room
	room := l.Room()
	l.room = room
	if room.Code != before.Code && room.Code != "" {
		g.settings.Online.Room = room.Code
		g.save()
		if l.Mode != online.Spectate {
			g.showRoom(room.Code)
		} else {
			g.showWatched(room.Code)
		}
	}
	if l.HasOpponent() {
		l.score = [2]int{room.Seats[0].Wins, room.Seats[1].Wins}
	}
	l.noteLeft -= g.elapsed
	l.lastChatAge += g.elapsed
	if len(room.Chat) < len(before.Chat) { // someone has been muted
		l.lastChat = netplay.ChatLine{}
	} else if !slices.Equal(room.Chat, before.Chat) {
		l.lastChat = room.Chat[len(room.Chat)-1]
		l.lastChatAge = 0
		l.chatScroll = 0
		g.config.Log(fmt.Sprintf("chat: %s: %s", l.lastChat.From, l.lastChat.Text))
		if l.matchScreen == nil {
			g.cue(sound.CueMove)
		}
	}
	if l.HasOpponent() && (!before.Seats[0].Taken || !before.Seats[1].Taken) {
		g.config.Log(fmt.Sprintf("seated: %s and %s", room.Seats[0].Name, room.Seats[1].Name))
		g.cue(sound.CueConfirm)
	}
}

func (l *lobbyScreen) showNote(g *Game, note string) {
	l.note, l.noteLeft = note, noteShown
	g.config.Log(note)
}

// recentChat is the newest line of chat while it is fresh, for screens that have no room for more.
func (l *lobbyScreen) recentChat() string {
	if l.lastChat.Text == "" || l.lastChatAge > chatShown {
		return ""
	}
	return l.lastChat.From + ": " + l.lastChat.Text
}

func (l *lobbyScreen) explainEnd(g *Game) {
	// Copied first, since another goroutine owns the flow while it closes.
	config := l.Config
	err := l.Err
	watched := l.Broadcast != nil
	g.exitLobby()
	switch {
	case errors.Is(err, online.ErrNoMatchToRejoin) && l.missed != nil: // its verdict is on the screen
	case errors.Is(err, netplay.ErrKeyChanged):
		g.askToTrust(config)
	case errors.Is(err, netplay.ErrPassword):
		g.askPasswordForLobby(err, config)
	case errors.Is(err, netplay.ErrNoRoom) && config.MatchID != "" && !watched:
		g.alert(online.Sentence(err) + "\nThe relay has no replay of it either. If it has only just ended, try the link again.")
	case errors.Is(err, netplay.ErrFull) && config.Mode == online.Room && config.Code != "":
		watch := item{label: "Watch", choose: func() { g.openLobby(online.Spectate, config.Address, config.Code) }}
		g.question("full", online.Sentence(err), watch, item{label: "Go back", choose: g.pop})
	default:
		g.alert(online.Sentence(err))
	}
}

func (l *lobbyScreen) title() string {
	switch l.Mode {
	case online.Queue:
		return "Ranked"
	case online.Host, online.Join:
		return "Direct match"
	case online.Tournament:
		return fmt.Sprintf("%s, first to %d", l.Entry.View.Set(l.Entry.View.Call.Set).RoundName, l.Entry.View.FirstTo)
	}
	if l.MatchID != "" {
		return "Watching"
	}
	return "Room " + cmp.Or(l.room.Code, l.Code)
}

func (l *lobbyScreen) paint(g *Game, c *paint.Canvas, rows *scene.List) {
	view := scene.Lobby{Title: l.title(), Status: l.Status(), Warning: l.Notice != "" || l.Reconnecting(), Link: l.metrics(), Invitation: l.Invitation(), ChatScroll: l.chatScroll}
	view.ScrollChat = l.scrollChat
	view.CopyInvitation = func() { l.copyInvitation(g) }
	if l.noteLeft > 0 {
		view.Status = l.note
	}
	if l.Mode != online.Spectate {
		view.Legend = g.legend()
	}
	for side, seat := range l.room.Seats {
		view.Seats[side] = l.describeSeat(seat, choiceOf(seat).Fighter, rollback.Player(side) == l.room.Player)
	}
	for _, line := range l.room.Chat {
		view.Chat = append(view.Chat, scene.ChatLine{From: cmp.Or(line.From, "No name"), Text: line.Text, Side: int(line.Player) + 1})
	}
	if l.lounge.active {
		l.describeLounge(&view)
	}
	g.renderer.DrawLobby(c, &view, rows)
}

func (l *lobbyScreen) describeSeat(seat netplay.Seat, fighter string, local bool) scene.Seat {
	view := scene.Seat{Taken: seat.Taken, Local: local, Ready: seat.Ready, Name: cmp.Or(seat.Name, "No name"), Wins: seat.Wins}
	if m, err := l.Roster.Match(fighter, fighter, l.Roster.Stages()[0]); err == nil {
		view.Fighter = m.Fighters[0]
	}
	return view
}

func (l *lobbyScreen) metrics() (metrics []scene.Metric) {
	if link, delay, met := l.OpponentLink(); met {
		metrics = append(linkMetrics(link.RoundTrip, link.Jitter, link.Path), scene.Metric{Name: "Suggested delay", Value: frameCount(delay)})
	} else if link, connected := l.RelayLink(); connected && !link.Reconnecting {
		ping := linkMetrics(link.RoundTrip, 0, link.Path)[0]
		ping.Name = "Ping to the relay"
		metrics = append(metrics, ping)
	}
	if limit := l.FrameLimit(); limit > 0 {
		metrics = append(metrics, scene.Metric{Name: "Match is cut at", Value: online.DescribeFrames(limit), Grade: 2})
	}
	if l.room.Spectators > 0 {
		metrics = append(metrics, scene.Metric{Name: "Watching", Value: fmt.Sprint(l.room.Spectators)})
	}
	return metrics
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

func linkMetrics(ping, jitter time.Duration, path netplay.Path) []scene.Metric {
	span := func(name string, value time.Duration, good, fair float64) scene.Metric {
		ms := math.Round(1000 * value.Seconds())
		return scene.Metric{Name: name, Value: fmt.Sprintf("%.0f ms", ms), Grade: grade(ms, good, fair)}
	}
	return []scene.Metric{span("Ping", ping, 140, 220), span("Jitter", jitter, 15, 35), {Name: "Path", Value: string(path)}}
}

// connecting is the screen before there is a lobby.
type connecting struct{ scene.Waiting }

func (*connecting) name() string { return "connecting" }

func (s *connecting) update(g *Game) {
	s.Update(g.elapsed)
	if g.command.Has(controls.Back) {
		g.cue(sound.CueBack)
		g.exitLobby()
	}
}

func (s *connecting) draw(g *Game, c *paint.Canvas) {
	s.Draw(c, g.config.Art.Theme, &scene.Labels{Message: g.lobby.Status()})
	scene.DrawFooter(c, "", g.prompts("", "Cancel"))
}
