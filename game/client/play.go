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
	"github.com/backstep/backstep/game/client/internal/window"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
)

// Play opens the game at its title screen, and keeps settings and replays in options.Profile. It
// returns when the player quits or ctx ends. Call it in place of Run, on the main goroutine.
//
// In a browser the relay is the server of the page, and an address that ends in #room=CODE starts
// the game in that room.
func Play(ctx context.Context, options Options, content *roster.Roster) error {
	if options.Profile == "" {
		return errors.New("the game needs Options.Profile, a folder for its settings and replays")
	}
	library, err := art.Load(options.Assets)
	if err != nil {
		return err
	}
	mixer := sound.NewMixer()
	game := menu.New(menu.Config{
		Roster: content, Art: library, Profile: options.Profile, Mixer: mixer, SetMode: window.SetMode, Now: time.Now, Log: options.log,
		Assets: options.Assets, Online: menu.Online{Options: netplay.Options{Version: options.Version}, Page: page()},
	})
	err = options.open(ctx, 1, menus{ctx, game}, mixer)
	return errors.Join(err, game.Close())
}

// menus is the game as the content of a window.
type menus struct {
	ctx  context.Context
	game *menu.Game
}

func (m menus) Update(elapsed time.Duration) bool {
	return m.game.Update(controls.Poll(), elapsed) && m.ctx.Err() == nil
}

func (m menus) Draw(_ int, c *paint.Canvas) { m.game.Draw(c) }
