package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/pad"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/tools/internal/content"
	"github.com/backstep/backstep/tools/internal/runner"
)

const linkHelp = `A LINK is a preset (lan, cable, wifi, lte, overseas), or a list such as
rtt=150ms,jitter=20ms,loss=5%. The other options are burst=3, dup=1%, corrupt=1%, outage=10s@5s
and trace=PREFIX.`

// delayFlag is a number of frames, or netplay.AutoDelay.
type delayFlag int

func (d *delayFlag) UnmarshalText(text []byte) error {
	frames, err := strconv.Atoi(string(text))
	if strings.EqualFold(string(text), "auto") {
		frames = netplay.AutoDelay
	} else if err != nil || frames < 0 || frames > rollback.MaxDelay {
		return fmt.Errorf("%q is not auto or a number of frames from 0 to %d", text, rollback.MaxDelay)
	}
	*d = delayFlag(frames)
	return nil
}

// linkFlag is a link, with the text that it was given as.
type linkFlag struct {
	link netsim.Link
	text string
}

func (l *linkFlag) UnmarshalText(text []byte) (err error) {
	l.text = string(text)
	l.link, err = netsim.ParseLink(l.text)
	return err
}

// sessionFlags are those of every command that runs a rollback session.
type sessionFlags struct {
	Delay  delayFlag `default:"2" placeholder:"N|auto" help:"Input delay in frames, 0 to 15 (default 2); auto suits it to the link."`
	Window int       `default:"8" placeholder:"N" help:"The most frames to predict, 0 to 30 (default 8); 0 is lockstep."`
	contentFlags
	Stage string `placeholder:"NAME" help:"The stage. Side 1's choice counts."`
}

func (f *sessionFlags) check(frames, fewest int) error {
	if f.Window < 0 || f.Window > rollback.MaxWindow {
		return fmt.Errorf("--window: %d is outside 0 to %d", f.Window, rollback.MaxWindow)
	}
	if frames < fewest || frames > replay.MaxFrames {
		return fmt.Errorf("--frames: %d is outside 1 to %d", frames, replay.MaxFrames)
	}
	return nil
}

// matchFlags are those that demo and play share.
type matchFlags struct {
	sessionFlags
	duel.Faults

	Headless bool          `help:"Open no window. A bot plays, unless --pad is given."`
	Bot      *uint64       `placeholder:"SEED" xor:"autoplay" help:"Let a bot with this seed play."`
	Pad      string        `placeholder:"FILE" xor:"autoplay" help:"Play the inputs in this pad file."`
	Frames   int           `placeholder:"N" help:"End after this many frames, unless decided earlier."`
	Record   string        `placeholder:"FILE" help:"Write the replay here."`
	Fighter  string        `placeholder:"NAME" help:"Your fighter; backstep check lists them."`
	Name     string        `placeholder:"NAME" help:"Your name, as the opponent sees it."`
	Profile  string        `placeholder:"DIR" help:"The folder for your key, replays and desync reports. Default: in your config folder."`
	Timeout  time.Duration `placeholder:"TIME" help:"How long to wait for a silent opponent (default 15s, or 33s through a relay)."`
}

// playerConfig turns the flags into a player.
func (f *matchFlags) playerConfig(env *cli.Env) (config runner.Config, err error) {
	if err := f.check(f.Frames, 0); err != nil {
		return config, err
	}
	if f.Timeout != 0 && f.Timeout < time.Second {
		return config, errors.New("--timeout: give at least 1s")
	}
	if err := netplay.CheckName(f.Name); err != nil {
		return config, fmt.Errorf("--name: %w", err)
	}
	config = runner.Config{Faults: f.Faults, Config: online.Config{
		Options: netOptions(f.Name, f.Timeout), Log: func(line string) { env.Logf("%s", line) },
		MatchConfig: netplay.MatchConfig{Delay: int(f.Delay), Window: f.Window, Frames: rollback.Frame(f.Frames)},
	}}
	if config.Roster, err = f.source().Roster(); err != nil {
		return config, err
	}
	if f.library != nil {
		config.Packs, config.Library = f.library.Stack(), f.library
	}
	fighter := cmp.Or(f.Fighter, config.Roster.Fighters()[0])
	data, err := config.Roster.Match(fighter, fighter, cmp.Or(f.Stage, config.Roster.Stages()[0]))
	if err != nil {
		return config, err
	}
	config.Choice = duel.Choice{Fighter: data.Fighters[0].Name, Stage: data.Stage.Name}
	if f.Pad != "" || f.Bot != nil {
		config.Autoplay, err = newAutoplay(f.Pad, f.botSeed(), config.Roster.System())
	}
	return config, err
}

func (f *matchFlags) botSeed() uint64 {
	if f.Bot == nil {
		return 1
	}
	return *f.Bot
}

func netOptions(name string, timeout time.Duration) netplay.Options {
	options := duel.Options()
	options.Version = cli.Version()
	options.Name = name
	options.Timeout = timeout
	return options
}

// openRecordFlag opens the file that --record names. With no name there is no file.
func openRecordFlag(path string) (*profile.ReplayFile, error) {
	if path == "" {
		return nil, nil
	}
	file, err := profile.OpenReplayFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot record: %w", err)
	}
	return file, nil
}

// windowOptions takes the profile's folder as its flag gives it: empty for the default.
func windowOptions(title string, source content.Source, profileDir string) client.Options {
	options := client.Options{Title: title, Assets: source.Files(), Log: func(line string) { fmt.Fprintln(os.Stderr, cli.Printable(line)) }}
	options.Profile, _ = profile.Locate(profileDir) // with no config folder, the default settings will do
	return options
}

// newAutoplay plays the pad file, or if there is none, as a bot.
func newAutoplay(padFile string, seed uint64, system *roster.System) (runner.Autoplay, error) {
	if padFile == "" {
		return botAutoplay(seed), nil
	}
	script, err := pad.Load(padFile, system)
	return func(*duel.Duel, int) func() fight.Input { return script.Reader() }, err
}

func botAutoplay(seed uint64) runner.Autoplay {
	return func(d *duel.Duel, side int) func() fight.Input {
		// The side goes into the seed, or two bots with one seed would mirror each other for ever.
		player := bot.New(d.Data, side, bot.Normal, seed<<1+uint64(side))
		return func() fight.Input { return player.Input(&d.State) }
	}
}
