package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/tools/internal/cli"
	"github.com/backstep/backstep/tools/internal/seat"
)

// roomTries is how many seconds a room that does not exist is waited for, as a listener is.
const roomTries = 5

type watchCommand struct {
	Relay    string   `required:"" placeholder:"ADDR" help:"The relay's host and port."`
	Room     string   `required:"" placeholder:"CODE" help:"The room."`
	Headless bool     `help:"Open no window."`
	Net      linkFlag `placeholder:"LINK" help:"Make what this process sends worse, with half of rtt."`
	Name     string   `placeholder:"NAME" help:"Your name, as the room sees it."`
	Profile  string   `placeholder:"DIR" help:"The folder in which relays' keys are kept. Default: in your config folder."`
	contentFlags
	Record string `placeholder:"FILE" help:"Write the replay here."`
}

func (*watchCommand) Help() string {
	return `Joins the room's running match, or waits for its next. The gameplay data comes with the match.

Example:

  backstep watch --relay example.org:7777 --room dojo`
}

func (c *watchCommand) Run(env *cli.Env) error {
	config, err := c.prepare(env)
	if err != nil {
		return cli.Usage(err)
	}
	return runSeat(env, seat.Watch(env.Context, config), c.Headless, windowOptions("Backstep", c.source(), c.Profile))
}

func (c *watchCommand) prepare(env *cli.Env) (config seat.WatchConfig, err error) {
	if err := netplay.CheckAddress(c.Relay); err != nil && !isURL(c.Relay) {
		return config, err
	}
	if err := netplay.CheckCode(c.Room); err != nil {
		return config, fmt.Errorf("--room: %w", err)
	}
	if err := netplay.CheckName(c.Name); err != nil {
		return config, fmt.Errorf("--name: %w", err)
	}
	if !c.Headless && !client.HasDisplay() {
		return config, errNoDisplay
	}
	dir, err := profile.Locate(c.Profile)
	if err != nil {
		return config, err
	}
	dial, err := pinnedDialer(dir, c.Relay)
	if err != nil {
		return config, err
	}
	// The key is a throwaway one: the profile's own would push its player off the relay.
	options := duel.Options()
	options.Version, options.Name, options.ListenPacket = cli.Version(), c.Name, shapedSocket(c.Net, 1)
	config.Log = func(line string) { env.Logf("%s", line) }
	config.Relay = seat.ViaRelay{
		Dial:  func(ctx context.Context) (*netplay.Relay, error) { return dial(ctx, options, netplay.RelayConfig{}) },
		Place: c.spectate,
	}
	if c.Record != "" {
		config.Recording, err = seat.OpenRecording(c.Record)
	}
	return config, err
}

func (c *watchCommand) spectate(ctx context.Context, relay *netplay.Relay) error {
	for try := 1; ; try++ {
		if err := relay.Spectate(ctx, c.Room); !errors.Is(err, netplay.ErrNoRoom) || try == roomTries {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}
