package main

import (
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
	Relay    string   `placeholder:"ADDR" help:"The relay: a host, a URL, or a link, which gives the room or the running match too."`
	Room     string   `placeholder:"CODE" help:"The room."`
	Headless bool     `help:"Open no window."`
	Net      linkFlag `placeholder:"LINK" help:"Make what this process sends worse, with half of rtt."`
	Name     string   `placeholder:"NAME" help:"Your name, as the room sees it."`
	Profile  string   `placeholder:"DIR" help:"The folder in which relays' keys are kept. Default: in your config folder."`
	passwordFlag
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
	err = runMatch(env, runner.Watch(config, replayFile), c.Headless, windowOptions("Backstep", c.source(), c.Profile))
	if config.MatchID != "" && errors.Is(err, netplay.ErrNoRoom) {
		return fmt.Errorf("%w; backstep LINK plays a finished match's replay", err)
	}
	return c.advise(err)
}

// place reads --relay and --room, which overrides the room or match of a link in --relay.
func (c *watchCommand) place() (online.Place, error) {
	address := relayOrLink(c.Relay, c.Room)
	if address == "" {
		return online.Place{}, errors.New("say where to watch: --relay ADDR --room CODE, or a link as --relay")
	}
	place, err := online.ParseRelay(address)
	switch {
	case err != nil:
		return place, err
	case c.Room != "":
		room, err := online.ParseRoom(c.Room)
		if err != nil {
			return place, fmt.Errorf("--room: %w", err)
		}
		place.Code, place.MatchID = room.Code, room.MatchID
	case place.Code == "" && place.MatchID == "":
		return place, errors.New("say which room to watch: --room CODE, or its link as --relay")
	}
	return place, nil
}

func (c *watchCommand) checkFlags(env *cli.Env) (config online.Config, err error) {
	place, err := c.place()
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
	config = online.Config{Address: place.Relay, Code: place.Code, MatchID: place.MatchID, Options: netOptions(c.Name, 0), Log: func(line string) { env.Logf("%s", line) }}
	config.Relay.Password = c.Password
	config.Options.ListenPacket = shapedSocket(c.Net, 1)
	if config.Profile, err = profile.Locate(c.Profile); err != nil {
		return config, err
	}
	return config, checkPinnedKeys(&config)
}
