package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/internal/runner"
)

type watchCommand struct {
	Relay    string   `required:"" placeholder:"ADDR" help:"The relay: a host, a URL, or an invitation link, which gives the room too."`
	Room     string   `placeholder:"CODE" help:"The room."`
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
	config, err := c.checkFlags(env)
	if err != nil {
		return cli.Usage(err)
	}
	replayFile, err := openRecordFlag(c.Record)
	if err != nil {
		return cli.Usage(err)
	}
	return runMatch(env, runner.Watch(config, replayFile), c.Headless, windowOptions("Backstep", c.source(), c.Profile))
}

func (c *watchCommand) checkFlags(env *cli.Env) (config online.Config, err error) {
	place, err := online.ParseRelay(c.Relay)
	if err != nil {
		return config, err
	}
	if c.Room == "" && place.Code == "" {
		return config, errors.New("say which room to watch: --room CODE, or its link as --relay")
	}
	code, err := roomCode(cmp.Or(c.Room, place.Code))
	if err != nil {
		return config, err
	}
	if err := netplay.CheckName(c.Name); err != nil {
		return config, fmt.Errorf("--name: %w", err)
	}
	if !c.Headless && !client.HasDisplay() {
		return config, errNoDisplay
	}
	// The key is a throwaway one: the profile's own would push its player off the relay.
	config = online.Config{Address: place.Relay, Code: code, Options: netOptions(c.Name, 0), Log: func(line string) { env.Logf("%s", line) }}
	config.Options.ListenPacket = shapedSocket(c.Net, 1)
	if config.Profile, err = profile.Locate(c.Profile); err != nil {
		return config, err
	}
	return config, checkPinnedKeys(&config)
}
