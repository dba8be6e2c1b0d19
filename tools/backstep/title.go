package main

import (
	"errors"
	"fmt"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/relay/cli"
)

type titleCommand struct {
	Link    string `arg:"" optional:"" help:"An invitation, or a link to a match, to open at once."`
	Profile string `placeholder:"DIR" help:"The folder for your settings and replays. Default: in your config folder."`
	passwordFlag
	contentFlags
}

func (*titleCommand) Help() string {
	return "This is what backstep does with no command.\n\nExample:\n\n  backstep title --assets my-game\n  backstep 'http://example.org:7777/play/#room=DOJO'"
}

func (c *titleCommand) Run(env *cli.Env) error {
	if c.Link != "" {
		if !online.IsLink(c.Link) {
			return cli.Usage(fmt.Errorf("%q is neither a command nor a link (see --help)", c.Link))
		}
		if _, err := online.ParseLink(c.Link); err != nil {
			return cli.Usage(err)
		}
	}
	content, err := c.source().Roster()
	if err != nil {
		return cli.Usage(err)
	}
	options := windowOptions("Backstep", c.source(), c.Profile)
	if err := client.CheckArt(options.Assets); err != nil {
		return cli.Usage(err)
	}
	if !client.HasDisplay() {
		return cli.Usage(errors.New("there is no display to open the game on; --help lists the commands that need none"))
	}
	if options.Profile, err = profile.Locate(c.Profile); err != nil {
		return cli.Usage(fmt.Errorf("%w; name one with --profile", err))
	}
	options.Log = func(line string) { env.Logf("%s", line) }
	options.Version = cli.Version()
	options.Link = c.Link
	options.Password = c.Password
	options.Packs = c.library
	if err := client.Play(env.Context, options, content); err != nil {
		return err
	}
	return cli.Report(env, struct {
		Profile profile.Dir `json:"profile"`
	}{options.Profile}, "")
}
