// Package client shows a fight in a window, plays its sounds and reads the player's controls.
//
// Play is the game with its menus. Run shows a match that is played elsewhere, and knows nothing
// of networks: a Source runs the match at its own pace and says what to
// show; the picture is a function of the fight's state, so it is right again straight after a
// rollback. docs/controls.md lists the controls and docs/art-format.md describes the art files.
//
// Importing the package needs no display, and neither does Sheet.
package client

import (
	"context"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/settings"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/client/internal/window"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
)

// Source is one player's match. Calls come one at a time, but not all from one goroutine.
type Source interface {
	// Update is called once for each drawn frame, at the display's rate. It calls read once for
	// each new simulation frame: zero, one or several times. While the window is not being drawn, as
	// when it is dragged or hidden, Update is still called, and read soon gives no input.
	Update(read func() fight.Input)
	// View is called once after each Update. What it points to must not change before the next.
	View() View
}

// View is what a Source has to show.
type View struct {
	// Match is nil while connecting, when Message is shown on a waiting screen.
	Match *roster.Match
	// State may jump after a rollback.
	State *fight.State
	// Side is the local player's side, 1 or 2.
	Side int
	// Names are the players' names. They may be empty, and need not be trusted.
	Names [2]string
	// Caption is a small label for this view.
	Caption string
	// Message is a banner, for when something is wrong or awaited and for the final result.
	Message string

	// Online shows the round trip, and the input delay and rollback depth in frames.
	Online          bool
	Ping            time.Duration
	Delay, Rollback int
	// Rollbacks and Stalls count the rollbacks and stalled frames so far, for the network graph.
	Rollbacks, Stalls int

	// Played are the effects to start, and Withdrawn those to stop, since the last Update.
	Played, Withdrawn []Effect
	// Done ends the match. Its last state and Message stay up for three seconds.
	Done bool
	// Packs, unless nil, take the place of Options.Assets, as when an opponent's pack has come.
	Packs pack.Stack
}

// Effect is a sound or spark, and the State.Frame that it happened on.
type Effect struct {
	Frame int32
	Event fight.Event
}

// Options are the settings of a window.
type Options struct {
	// Title is the window's. The title of a game's own theme takes the place of "Backstep" in it.
	Title string
	// Assets is the assets folder to take the art from. Nil means the built-in one.
	Assets fs.FS
	// Profile is the folder to take the player's settings from. Empty means the default settings.
	Profile profile.Dir
	// Log, if set, is told of mistakes in the settings, of a lack of sound and, by Play, of each screen and match.
	// It may be called from several goroutines at once.
	Log func(line string)
	// Version is the program's release, which Play gives to opponents and relays.
	Version string
	// Link, unless empty, is an invitation or a link to a match, which Play opens at the start.
	Link string
	// Password, unless empty, is the one that Play tries first at a private relay. The player is asked otherwise.
	Password string
	// Packs, unless nil, is what the content of Play was composed from. The player can then change it.
	Packs *pack.Library
}

const maxSources = 2

// Run opens a window with one source, or two side by side. The controls feed the first, and only
// the first is heard. It returns nil when all are done, the window is closed, Escape is pressed or
// ctx ends. Call it at most once, on the main goroutine.
func Run(ctx context.Context, options Options, sources ...Source) error {
	if len(sources) == 0 || len(sources) > maxSources {
		return fmt.Errorf("a window shows 1 or %d matches, not %d", maxSources, len(sources))
	}
	library, err := art.Load(options.Assets)
	if err != nil {
		return err
	}
	prefs := options.settings()
	mixer := sound.NewMixer()
	row := newPaneRow(ctx, library, sources)
	for i := range row.panes {
		row.panes[i].log = options.log
		row.panes[i].comfort = scene.Accessibility{LessShake: prefs.LessShake, LessFlashing: prefs.LessFlashing}
	}
	hub := controls.NewHub(&prefs.Bindings)
	player := new(controls.Player)
	row.panes[0].read = player.Read
	row.panes[0].mixer = mixer
	row.panes[0].hub = hub
	row.releaseControls = func() { player.Sample(nil) }
	row.poll = func(elapsed time.Duration) bool {
		now := controls.Poll()
		hub.Update(now, elapsed)
		player.Sample(hub.Devices)
		if slices.Contains(now.JustPressed, controls.FullScreen) {
			prefs.FullScreen = !prefs.FullScreen
			window.SetMode(prefs.FullScreen, prefs.Vsync)
		}
		row.showNetGraph = row.showNetGraph != slices.Contains(now.JustPressed, controls.Graph)
		return !slices.Contains(now.JustPressed, controls.Escape)
	}
	mixer.SetVolume(prefs.Volume)
	mixer.SetMusicVolume(prefs.MusicVolume)
	mixer.SetSounds(library.Sounds)
	window.SetMode(prefs.FullScreen, prefs.Vsync)
	return options.open(ctx, len(sources), row, mixer)
}

func (o *Options) settings() settings.Settings {
	if o.Profile == "" {
		return settings.Default()
	}
	prefs, err := settings.Load(o.Profile)
	if err != nil {
		o.log(fmt.Sprintf("using the default settings: %v", err))
	}
	for _, warning := range prefs.Warnings {
		o.log(warning)
	}
	return prefs
}

func (o *Options) log(line string) {
	if o.Log != nil {
		o.Log(line)
	}
}

func (o *Options) open(ctx context.Context, panes int, content themedContent, mixer *sound.Mixer) error {
	soundCtx, stopSound := context.WithCancel(ctx)
	defer stopSound()
	displayed := window.Available() // with no display, that is the error to report, not the lack of sound
	go func() {
		if err := mixer.PlayOnDevice(soundCtx); err != nil && displayed {
			o.log(fmt.Sprintf("playing in silence: %v", err))
		}
	}()
	return window.Run(o.title(content.theme()), panes, &titled{content, o, content.theme(), window.SetTitle})
}

// HasDisplay reports whether there is a display to open a window on.
func HasDisplay() bool { return window.Available() }
