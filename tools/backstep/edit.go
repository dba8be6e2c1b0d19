package main

import (
	"errors"
	"fmt"
	"os/signal"
	"syscall"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/relay/cli"
)

type editCommand struct {
	Fighter string `arg:"" help:"The fighter's name; backstep check lists them."`
	Move    string `placeholder:"MOVE" help:"The move to begin with."`
	Profile string `placeholder:"DIR" help:"The folder to take your controls from. Default: in your config folder."`
	contentFlags
}

func (*editCommand) Help() string {
	return `Drag a move's boxes, timing and joints, watch its frame data, and try it against the dummy. Saving
changes only those values in the TOML files, which must be in a folder that --assets or --pack names.

Examples:

  backstep edit FIGHTER --assets my-assets
  backstep edit FIGHTER --pack my-pack --move MOVE`
}

func (c *editCommand) Run(env *cli.Env) error {
	source := c.source()
	match, err := readMatch(source, c.Fighter, c.Fighter, "")
	if err != nil {
		return cli.Usage(err)
	}
	editor, err := client.NewEditor(source.Stack(), c.Fighter, c.Move)
	if err != nil {
		return cli.Usage(err)
	}
	if !client.HasDisplay() {
		return cli.Usage(errors.New("there is no display to open the editor on; backstep sheet and backstep frames need none"))
	}
	name := match.Fighters[0].Name
	options := windowOptions("Backstep editor: "+name, source, c.Profile)
	if options.Profile, err = profile.Locate(c.Profile); err != nil {
		return cli.Usage(fmt.Errorf("%w; name one with --profile", err))
	}
	options.Log = func(line string) { env.Logf("%s", line) }
	ctx, stop := signal.NotifyContext(env.Context, syscall.SIGHUP) // closing the terminal must not lose unsaved changes
	defer stop()
	if err := editor.Run(ctx, options); err != nil {
		return err
	}
	return cli.Report(env, struct {
		Fighter string `json:"fighter"`
	}{name}, "")
}
