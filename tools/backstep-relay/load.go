package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/alecthomas/kong"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/internal/content"
	"github.com/backstep/backstep/tools/internal/load"
)

const loadHelp = "Measure a relay of your own under many matches."

func runLoad(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var line struct {
		cli.Flags

		Load loadCommand `cmd:"" help:"${summary}"`
	}
	return cli.Run(ctx, programName, "", &line, append([]string{"load"}, args...), cli.Streams{Out: stdout, Err: stderr}, kong.Vars{"summary": loadHelp})
}

type loadCommand struct {
	Relay    string        `required:"" placeholder:"ADDR" help:"The relay to load. It must be your own."`
	Password string        `placeholder:"TEXT" help:"Its password, if it is private."`
	Matches  int           `default:"50" placeholder:"N" help:"Matches at once (default 50)."`
	Duration time.Duration `default:"30s" placeholder:"TIME" help:"The most that each pair plays for (default 30s)."`
	Arrivals int           `placeholder:"N" help:"Further pairs that connect in each second, play for a second and leave."`
	Pack     []string      `sep:"none" placeholder:"NAME|DIR|FILE.zip" help:"A pack to lay over the built-in content: every relay referees classic."`
}

func (*loadCommand) Help() string {
	return `Plays matches of bots through a relay, all relayed, and reports loss and delay between the players. The
matches are stored like any others, unrated. From another machine, more than 128 need the relay's
--max-clients-per-address raised.

Example:

  backstep-relay load --relay 127.0.0.1:7777 --matches 200`
}

func (c *loadCommand) Run(env *cli.Env) error {
	if err := netplay.CheckAddress(c.Relay); err != nil {
		return cli.Usage(err)
	}
	if c.Matches < 1 || c.Matches > load.MaxMatches || c.Duration < time.Second || c.Duration > load.MaxDuration {
		return cli.Usage(fmt.Errorf("--matches is 1 to %d, and --duration 1s to %v", load.MaxMatches, load.MaxDuration))
	}
	if c.Arrivals < 0 || c.Arrivals > load.MaxArrivals {
		return cli.Usage(fmt.Errorf("--arrivals is 0 to %d", load.MaxArrivals))
	}
	password, err := wire.NewPasswordKey(c.Password)
	if err != nil {
		return cli.Usage(err)
	}
	packs, err := content.OpenPacks(c.Pack, "")
	if err != nil {
		return cli.Usage(err)
	}
	played, err := content.Source{Packs: packs}.Roster()
	if err != nil {
		return err
	}
	env.Logf("playing %d matches at once for up to %v", c.Matches, c.Duration)
	result, err := load.Run(env.Context, load.Config{Address: c.Relay, Password: password, Content: played, Matches: c.Matches, Duration: c.Duration, Arrivals: c.Arrivals})
	if result.Sent == 0 && err != nil {
		return err
	}
	if err == nil && result.Valid < result.Matches {
		err = fmt.Errorf("%d matches did not end valid: the relay is overloaded, or does not referee this game; for an older relay, add --pack classic", result.Matches-result.Valid)
	}
	text := fmt.Sprintf("%d of %d matches valid. %d packets sent, %.3f%% lost.\nFrom player to player: at least %.2f ms; %.2f ms more at the median, %.2f ms more at the 99th percentile.",
		result.Valid, result.Matches, result.Sent, 100*result.Loss, result.DelayMinMS, result.AddedMS, result.AddedP99MS)
	return errors.Join(cli.Report(env, result, text), err)
}
