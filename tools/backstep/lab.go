package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/tools/internal/lab"
	"github.com/backstep/backstep/tools/internal/runner"
)

const (
	maxLeadFrames   = 600
	maxDriftPercent = 10
)

type labCommand struct {
	Net    linkFlag  `default:"wifi" placeholder:"LINK" help:"The link between the sides (default wifi)."`
	Frames int       `default:"3600" placeholder:"N" help:"The length of the run (default 3600). A fight that ends sooner is followed by another."`
	Seed   uint64    `default:"1" placeholder:"N" help:"Decides the link's luck and the bots' play (default 1)."`
	Lead   float64   `placeholder:"FRAMES" help:"Start side 1 this much earlier."`
	Drift  driftFlag `placeholder:"PERCENT" help:"Run side 1's clock this much faster, such as 0.5%."`
	Plot   string    `placeholder:"FILE.svg" help:"Draw rollback depth, gap and stalls over time."`

	Pad1     string `name:"pad1" placeholder:"FILE" help:"Side 1's inputs. Default: a bot."`
	Pad2     string `name:"pad2" placeholder:"FILE" help:"Side 2's inputs. Default: a bot."`
	Fighter1 string `name:"fighter1" placeholder:"NAME" help:"Side 1's fighter."`
	Fighter2 string `name:"fighter2" placeholder:"NAME" help:"Side 2's fighter."`
	sessionFlags
}

func (*labCommand) Help() string {
	return `The same flags always give the same result.

` + linkHelp + `

Example:

  backstep lab --net rtt=100ms --lead 6 --drift 0.5% --plot sync.svg`
}

// driftFlag is a fraction, given as a percentage.
type driftFlag float64

func (d *driftFlag) UnmarshalText(text []byte) error {
	number, hasSign := strings.CutSuffix(string(text), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || math.IsNaN(percent) || math.Abs(percent) > maxDriftPercent || !hasSign && percent != 0 {
		return fmt.Errorf("%q is not a percentage from -%d%% to %[2]d%%, such as 0.5%%", text, maxDriftPercent)
	}
	*d = driftFlag(percent / 100)
	return nil
}

type labResult struct {
	sidesResult
	SettledSeconds float64 `json:"settled_seconds"`
	GapFrames      float64 `json:"gap_frames"`
}

func (c *labCommand) Run(env *cli.Env) error {
	config, err := c.config()
	if err != nil {
		return cli.Usage(err)
	}
	trial, err := lab.Run(config)
	if err != nil {
		return err
	}
	result := labResult{SettledSeconds: runner.Round(trial.Settled().Seconds()), GapFrames: runner.Round(trial.MeanGap())}
	for i, side := range trial {
		r := runner.NewResult(i+1, side.Result, side.Stats, side.Peer)
		r.MatchID = fmt.Sprint("lab-", c.Seed)
		r.Hits = side.Hits
		r.BytesSent, r.PacketsSent, r.PacketsDropped = side.BytesSent, side.PacketsSent, side.PacketsDropped
		result.Sides[i] = r
		if side.Result.Outcome != rollback.OutcomeFinished {
			err = fmt.Errorf("the match did not finish: side %d ended as %q after %d frames", r.Side, r.Outcome, r.Frames)
		}
	}
	if err == nil && !result.agree() {
		err = errDisagree
	}
	if c.Plot != "" {
		title := cli.Printable(fmt.Sprintf("%s, delay %d, window %d, seed %d", c.Net.text, result.Sides[0].Delay, c.Window, c.Seed))
		if plotErr := os.WriteFile(c.Plot, trial.Plot(title), 0o644); plotErr != nil {
			err = errors.Join(err, cli.Usage(fmt.Errorf("cannot write the plot: %w", plotErr)))
		}
	}
	text := result.String()
	if result.Sides[0].Frames > 0 {
		text += fmt.Sprintf("Within one frame of each other from %.2f s on; mean gap over the second half %.2f frames",
			result.SettledSeconds, result.GapFrames)
	}
	return errors.Join(cli.Report(env, result, text), err)
}

func (c *labCommand) config() (config lab.Config, err error) {
	if err := c.check(c.Frames, 1); err != nil {
		return config, err
	}
	if math.IsNaN(c.Lead) || math.Abs(c.Lead) > maxLeadFrames {
		return config, fmt.Errorf("--lead: %v is outside -%d to %[2]d", c.Lead, maxLeadFrames)
	}
	config = lab.Config{
		Link: c.Net.link, Seed: c.Seed, Frames: rollback.Frame(c.Frames), Delay: int(c.Delay), Window: c.Window,
		Lead: time.Duration(c.Lead * float64(rollback.DefaultPeriod)), Drift: float64(c.Drift),
	}
	if config.Data, err = readMatch(c.source(), c.Fighter1, c.Fighter2, c.Stage); err != nil {
		return config, err
	}
	for side, padFile := range []string{c.Pad1, c.Pad2} {
		if config.Autoplay[side], err = newAutoplay(padFile, c.Seed, config.Data.System); err != nil {
			return config, err
		}
	}
	return config, nil
}
