package client

import (
	"context"
	"errors"
	"time"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/menu"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/client/internal/textfield"
	"github.com/backstep/backstep/game/client/internal/window"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
)

// Play opens the game at its title screen, and keeps settings and replays in options.Profile. It
// returns when the player quits or ctx ends. Call it in place of Run, on the main goroutine.
//
// In a browser the relay is the server of the page, and an address that ends in #room=CODE starts
// the game in that room. #watch=CODE watches the room, and #match=ID a stored or running match.
func Play(ctx context.Context, options Options, content *roster.Roster) error {
	if options.Profile == "" {
		return errors.New("the game needs Options.Profile, a folder for its settings and replays")
	}
	var link online.Place
	if options.Link != "" {
		var err error
		if link, err = online.ParseLink(options.Link); err != nil {
			return err
		}
	}
	library, err := art.Load(options.Assets)
	if err != nil {
		return err
	}
	mixer := sound.NewMixer()
	mode := new(windowMode)
	game := menu.New(menu.Config{
		Roster: content, Art: library, Profile: options.Profile, Mixer: mixer, SetMode: mode.set, Now: time.Now, Log: options.log,
		Assets: options.Assets, Packs: options.Packs, Text: textfield.NewSystem(), Browser: browser(), GivenReplays: givenReplays(), Link: link,
		Online: menu.Online{
			Options: netplay.Options{Version: options.Version}, Relay: netplay.RelayConfig{Password: options.Password},
			Page: page(), SearchLAN: func() menu.LANSearch { return online.SearchLAN() }, OpenLink: openLink,
		},
	})
	mode.apply()
	err = options.open(ctx, 1, newMenus(ctx, game, mode), mixer)
	return errors.Join(err, game.Close())
}

// menus is the game as the content of a window.
type menus struct {
	ctx      context.Context
	game     *menu.Game
	mode     *windowMode
	pointers *controls.Pointers
}

func newMenus(ctx context.Context, game *menu.Game, mode *windowMode) menus {
	return menus{ctx, game, mode, controls.NewPointers()}
}

func (m menus) Update(elapsed time.Duration) bool {
	now := controls.Poll()
	m.pointers.Poll(&now)
	running := m.game.Update(now, elapsed)
	m.mode.apply()
	return running && m.ctx.Err() == nil
}

func (m menus) UpdateUndrawn(elapsed time.Duration, controlsStale bool) {
	m.game.UpdateUndrawn(elapsed, controlsStale)
}

func (m menus) theme() *art.Theme { return m.game.Theme() }

func (m menus) Draw(_ int, c *paint.Canvas) { m.game.Draw(c) }

// windowMode holds a change of mode until the next Update, since UpdateUndrawn may not touch the window.
type windowMode struct{ fullScreen, vsync, changed bool }

func (m *windowMode) set(fullScreen, vsync bool) { *m = windowMode{fullScreen, vsync, true} }

func (m *windowMode) apply() {
	if m.changed {
		m.changed = false
		window.SetMode(m.fullScreen, m.vsync)
	}
}
