package client

import (
	"context"
	"errors"
	"time"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/menu"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// maxGivenReplays is how many files are taken from one drop.
const maxGivenReplays = 32

// Replay opens the game's replay viewer at a frame, on the duel that duel.FromHeader made of r. It
// returns the frame that was reached when the player leaves or ctx ends, or three seconds after the
// end if nothing was pressed. Call it in place of Run, on the main goroutine.
func Replay(ctx context.Context, options Options, r *replay.Replay, d *duel.Duel, from rollback.Frame) (rollback.Frame, error) {
	if options.Profile == "" {
		return 0, errors.New("the viewer needs Options.Profile, a folder for its settings")
	}
	library, artErr := art.Load(options.Assets)
	content, err := roster.Builtin() // the menus want one, though a replay has its own data
	if err := errors.Join(artErr, err); err != nil {
		return 0, err
	}
	mode := new(windowMode)
	config := menu.Config{Roster: content, Art: library, Profile: options.Profile, Mixer: sound.NewMixer(), SetMode: mode.set, Now: time.Now, Log: options.log}
	game := menu.New(config)
	playback, err := game.Watch(r, d, from)
	if err != nil {
		return 0, err
	}
	mode.apply()
	err = options.open(ctx, 1, newMenus(ctx, game, mode), config.Mixer)
	return playback.Frame(), err
}
