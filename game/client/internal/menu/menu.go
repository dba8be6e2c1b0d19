// Package menu is the game as a player meets it: the screens from the title to the results, and the
// matches between them. Devices and time are passed in, so all of it runs with no display.
package menu

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/settings"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/client/internal/textfield"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
)

// Config is what the game needs from outside. Every field before Online, but Assets, must be set.
type Config struct {
	Roster *roster.Roster
	Art    *art.Library
	// Assets is the folder that Roster and Art came from, which training reads again when it is
	// edited. It is nil for the built-in one.
	Assets  fs.FS
	Profile profile.Dir
	Mixer   *sound.Mixer
	// Text is the system's text input and clipboard. A game that only watches a replay needs none.
	Text textfield.System
	// SetMode changes how the window is shown.
	SetMode func(fullScreen, vsync bool)
	// Now dates replays and seeds bots. It paces nothing.
	Now func() time.Time
	// Log is called from several goroutines.
	Log    func(line string)
	Online Online
	// Link, if it has a relay, is opened at the start. A browser's is in its Page and its Browser.
	Link online.Place
	// Packs is the library that Roster and Art were composed from. It is nil for an assets folder.
	Packs *pack.Library
	// Browser is nil on a desktop.
	Browser *Browser
	// GivenReplays is asked in each Update for the files that the player has dropped or opened.
	GivenReplays func() []GivenReplay
}

// screen is one of the game's screens. Only the top one is updated and drawn.
type screen interface {
	name() string
	update(g *Game)
	draw(g *Game, c *paint.Canvas)
}

// Game is a stack of screens, and what they share.
type Game struct {
	config       Config
	settings     settings.Settings
	settingsFile *settings.Shared
	browser      browserState
	packs        packsState
	progress     progressState
	// settingsUnreadable is set if the file could not be read. Were it corrected meanwhile, saving would undo that.
	settingsUnreadable bool
	// saveFailed is set once the player has been told that the settings cannot be saved.
	saveFailed bool
	hub        *controls.Hub
	// schemeFighters are those that the hub's scheme was made for, and system has their buttons.
	schemeFighters [2]*roster.Fighter
	system         *roster.System
	renderer       *scene.Renderer
	screens        []screen
	// alerts are shown over the screen, one at a time, until each is dismissed.
	alerts []string
	setup  setup
	// localMatch is the match that is being played, or was last.
	localMatch *localMatchScreen
	// lobby is nil unless the player is online. flowClosed is closed once the last flow has freed the profile
	// and its port.
	lobby      *lobbyScreen
	flowClosed <-chan struct{}
	presence   presence
	friends    friendsState

	announcement relayAnnouncement
	// unfinished is set while there may be a match to rejoin, and showNetGraph while the network graph is on.
	unfinished, showNetGraph bool

	// These are the present update's: globalCommand comes from Enter and Escape, and command from any device.
	input                  controls.Snapshot
	elapsed                time.Duration
	globalCommand, command controls.Command
	// undrawn is set within UpdateUndrawn, and controlsStale once the devices count as released.
	undrawn, controlsStale bool
	// undrawnTime has passed offline since the last Update, and is added to the next.
	undrawnTime time.Duration
	// warnsInTitle is set while the page's title says that a match is running.
	warnsInTitle bool
	// lastDevice is the device that was last used, whose buttons the prompts name.
	lastDevice *controls.Device
	pointer    pointer
	background background
	// editing is the entry that has the system's text input, and lanSearch the search that is running. Either may be nil.
	editing   *textEntry
	lanSearch LANSearch
}

// New returns the game at its title screen.
func New(config Config) *Game {
	g := &Game{config: config, renderer: scene.NewRenderer(config.Art)}
	var err error
	if g.settings, err = settings.Load(config.Profile); err != nil {
		g.settingsUnreadable = true
		g.alert(fmt.Sprintf("%v\nThe file is kept as it is. The default settings are used, and no change is saved, until you correct or delete it and start again.", err))
	}
	if config.Browser != nil {
		g.settings.FullScreen = false // a page goes full screen only when it is asked to
	}
	g.settingsFile = settings.Share(config.Profile, g.settings)
	g.hub = controls.NewHub(&g.settings.Bindings)
	g.lastDevice = g.hub.Devices[1]
	g.setup = setup{level: bot.Normal, fighters: [2]int{0, 1 % len(config.Roster.Fighters())}}
	g.apply()
	g.followContent()
	return g
}

// Update takes in the devices and lets time pass. It returns false once the player has quit.
func (g *Game) Update(now controls.Snapshot, elapsed time.Duration) bool {
	if g.screens == nil {
		g.open()
		if now.TouchScreen {
			g.pointer.style = byTouch
		}
	}
	g.followBrowser()
	g.takeGivenReplays()
	g.followPacks()
	g.setControlsStale(false)
	elapsed += g.undrawnTime
	g.undrawnTime = 0
	g.readDevices(now, elapsed)
	shown := g.top()
	g.background.update()
	g.pointer.update(now.Pointers)
	g.renderer.Update(elapsed)
	if slices.Contains(now.JustPressed, controls.FullScreen) {
		g.settings.FullScreen = !g.settings.FullScreen
		g.save()
	}
	if g.lobby != nil {
		g.lobby.update(g)
	}
	g.followPresence()
	g.followFriends()
	g.followAnnouncement()
	switch {
	case len(g.screens) == 0 || g.top() != shown: // what was pressed was not meant for this screen
	case len(g.alerts) == 0:
		g.top().update(g)
	case g.command.Has(controls.Confirm | controls.Back):
		g.alerts = g.alerts[1:]
		g.pointer.forget()
		g.cue(sound.CueBack)
	}
	g.followTextEntry()
	g.followContent()
	g.followMeeting()
	return len(g.screens) > 0
}

// UpdateUndrawn lets time pass while the window is not being drawn. Only online play goes on. Other screens
// get the time with the next Update if the display was merely slow, and stand still if the window was hidden.
func (g *Game) UpdateUndrawn(elapsed time.Duration, controlsStale bool) {
	if g.lobby == nil {
		g.undrawnTime += elapsed
		if controlsStale {
			g.undrawnTime = 0
		}
		return
	}
	g.elapsed = elapsed
	g.undrawn = true
	g.setControlsStale(controlsStale)
	if rows, ok := g.top().(*list); ok { // on a slow display most of the time passes here
		rows.ignoreFrames -= g.frames()
	}
	g.lobby.update(g)
	g.followContent()
	g.undrawn = false
}

// setControlsStale also warns in the title of a hidden tab, which is all of it that can be seen.
func (g *Game) setControlsStale(stale bool) {
	g.controlsStale = stale
	page := g.config.Online.Page
	warn := stale && g.lobby.Phase == online.Playing && g.lobby.Mode != online.Spectate
	if page != nil && warn != g.warnsInTitle {
		g.warnsInTitle = warn
		page.WarnOfMatch(warn)
	}
}

func (g *Game) readDevices(now controls.Snapshot, elapsed time.Duration) {
	g.hub.Update(now, elapsed)
	g.input = now
	g.elapsed = elapsed
	g.globalCommand = now.Command()
	g.command = g.globalCommand
	if g.globalCommand != 0 && !g.lastDevice.Keyboard() {
		g.lastDevice = g.hub.Devices[1]
	}
	for _, d := range g.hub.Devices {
		if d.Command != 0 {
			g.command |= d.Command
			g.lastDevice = d
		}
	}
	if g.command != 0 {
		g.pointer.style = byButtons
	}
}

// Draw draws the top screen, and keeps its targets for the next Update.
func (g *Game) Draw(c *paint.Canvas) {
	if len(g.screens) == 0 {
		return
	}
	c.SetTheme(&g.config.Art.Theme.Theme)
	c.Touch = g.touching()
	g.pointer.padShown = false
	g.top().draw(g, c)
	g.announcement.draw(c)
	if len(g.alerts) > 0 {
		scene.DrawAlert(c, g.alerts[0])
		scene.DrawFooter(c, "", g.prompts("Continue", ""))
	}
	if c.Touch && g.input.Upright {
		scene.DrawTurnSideways(c)
	}
	g.pointer.space = c.Space
	g.pointer.targets = append(g.pointer.targets[:0], c.Targets()...)
}

// Close leaves any match that is still being played, and finishes its replay.
func (g *Game) Close() error {
	if g.lanSearch != nil {
		g.lanSearch.Stop()
	}
	g.closeLobby()
	if g.flowClosed != nil {
		<-g.flowClosed
	}
	if g.localMatch == nil {
		return nil
	}
	return g.localMatch.finish(g)
}

func (g *Game) top() screen { return g.screens[len(g.screens)-1] }

// show replaces all but the first kept screens with next.
func (g *Game) show(kept int, next ...screen) {
	g.screens = append(g.screens[:kept], next...)
	g.pointer.forget()
	g.followNearbyScreen()
	if len(g.screens) > 0 {
		g.config.Log("screen: " + g.top().name())
	}
}

func (g *Game) push(next screen) { g.show(len(g.screens), next) }
func (g *Game) pop()             { g.show(len(g.screens) - 1) }
func (g *Game) cue(name string)  { g.config.Mixer.Cue(name) }

// frames is the length of the present update in frames.
func (g *Game) frames() float64 { return g.elapsed.Seconds() * fight.FramesPerSecond }

func (g *Game) alert(message string) {
	g.config.Log(message)
	g.alerts = append(g.alerts, message)
	g.pointer.forget()
}

func (g *Game) apply() {
	g.config.Mixer.SetVolume(g.settings.Volume)
	g.config.Mixer.SetMusicVolume(g.settings.MusicVolume)
	g.config.SetMode(g.settings.FullScreen, g.settings.Vsync)
}

func (g *Game) accessibility() scene.Accessibility {
	return scene.Accessibility{LessShake: g.settings.LessShake, LessFlashing: g.settings.LessFlashing}
}

// refreshSettings takes in what another window has changed, such as the player's name.
func (g *Game) refreshSettings() {
	if !g.settingsUnreadable && g.settingsFile.Refresh(&g.settings) == nil { // saving reports a broken file
		g.apply()
	}
}

// warnOfSettings names what the settings file asks for in vain.
func (g *Game) warnOfSettings() {
	warnings := g.settings.Warnings
	fighters := g.config.Roster.Fighters()
	if name := g.settings.Online.Fighter; name != "" && !slices.Contains(fighters, strings.ToLower(name)) {
		warnings = append(warnings, fmt.Sprintf("%s: online.fighter: there is no fighter %.40q, so %s is used; choose one in a lobby, or write one of %.200s",
			g.config.Profile.Settings(), name, fighters[0], strings.Join(fighters, ", ")))
	}
	if len(warnings) > 0 {
		g.alert(strings.Join(warnings, "\n"))
	}
}

// save puts changed settings into effect, and into the profile.
func (g *Game) save() {
	defer g.apply()
	if g.settingsUnreadable {
		return
	}
	err := g.settingsFile.Save(&g.settings)
	if err != nil && !g.saveFailed {
		g.alert(fmt.Sprintf("The settings cannot be saved, so changes last only until you quit.\n%v", err))
	}
	g.saveFailed = err != nil
}

// prompts names the buttons that confirm and go back. One that does nothing is left out.
func (g *Game) prompts(confirm, back string) []scene.Prompt {
	yes := scene.Prompt{Control: "ENTER", Does: confirm, Press: g.asks(controls.Confirm)}
	no := scene.Prompt{Control: "ESC", Does: back, Press: g.asks(controls.Back)}
	layout := g.settings.Bindings.Layout(g.lastDevice)
	if g.lastDevice.Standard() {
		yes.Control = "SOUTH"
		yes.Place = paint.V(0, 1)
		no.Control = "EAST"
		no.Place = paint.V(1, 0)
	} else if !g.lastDevice.Keyboard() {
		yes.Control, no.Control = labels(layout[controls.Light]), labels(layout[controls.Medium])
	}
	return slices.DeleteFunc([]scene.Prompt{yes, no}, func(p scene.Prompt) bool { return p.Does == "" })
}

// handleBack goes to the screen below if that was asked for.
func (g *Game) handleBack() bool {
	if !g.command.Has(controls.Back) {
		return false
	}
	g.cue(sound.CueBack)
	g.pop()
	return true
}
