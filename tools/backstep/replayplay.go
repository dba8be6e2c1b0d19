package main

import (
	"errors"
	"fmt"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/rollback"
)

type replayPlayCommand struct {
	replayFile
	From int32 `placeholder:"FRAME" help:"Start at this frame."`
	contentFlags
	Profile string `placeholder:"DIR" help:"The folder for your settings. Default: in your config folder."`
}

func (*replayPlayCommand) Help() string {
	return "Left and right seek, up and down change the speed, Enter pauses, and Tab has a menu from\nwhich you can take over either side.\n\nExample:\n\n  backstep replay play match.bsr --from 600"
}

func (c *replayPlayCommand) Run(env *cli.Env) error {
	r, d, err := c.readDuel(env)
	if err != nil {
		return err
	}
	if !client.HasDisplay() {
		return cli.Usage(errors.New("there is no display for a window; backstep replay verify needs none"))
	}
	options := windowOptions("Backstep replay", c.source(), c.Profile)
	if options.Profile, err = profile.Locate(c.Profile); err != nil {
		return cli.Usage(fmt.Errorf("%w; name one with --profile", err))
	}
	reached, err := client.Replay(env.Context, options, r, d, rollback.Frame(c.From))
	if err != nil {
		return err
	}
	return cli.Report(env, struct {
		Frames rollback.Frame `json:"frames"`
	}{reached}, "")
}
