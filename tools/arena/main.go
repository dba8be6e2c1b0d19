// Command arena is a twin-stick co-op game for 1 to 8 players, on the public API alone. docs/arena.md walks through it.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/profile"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/relaycmd"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/tools/arena/internal/sim"
)

const description = `A twin-stick co-op game for 1 to 8 players.

Examples:

  arena --allies 2
  arena relay --listen :7777 --data arena-data
  arena play --relay example.org --room nebula --name Ada`

// refereed is the game as a relay sees it.
var refereed = relay.Game{Name: sim.Name, Rules: sim.Rules, Open: func(header replay.Header) (relay.Simulation, error) {
	game, err := sim.New(header)
	if err != nil {
		return relay.Simulation{}, err
	}
	return relay.Simulation{Game: game.Flat}, nil
}}

// flags are those of every command that plays.
type flags struct {
	Name     string `help:"Your name, as the others see it."`
	Players  int    `default:"1" help:"People on this machine. The first has the keys and mouse, and each other a gamepad."`
	Allies   int    `placeholder:"N" help:"Bots that play beside you. With the people, a machine has at most 4."`
	Bot      *int64 `placeholder:"SEED" help:"Let a bot play for you."`
	Frames   int32  `placeholder:"N" help:"End a run that you start on this frame, and no sooner."`
	Headless bool   `help:"Open no window."`
	JSON     bool   `help:"Print the result as one line of JSON."`
}

// Validate is called by kong.
func (f *flags) Validate() error {
	if f.Players < 1 || f.Players > 4 || f.Allies < 0 || f.Allies > 4-f.Players {
		return errors.New("--players must be at least 1, and with --allies at most 4")
	}
	if f.Frames < 0 || f.Frames > replay.MaxFrames {
		return fmt.Errorf("--frames must be from 1 to %d", replay.MaxFrames)
	}
	return netplay.CheckName(f.Name)
}

type roomFlags struct {
	Room     string `placeholder:"CODE" help:"The room to make or enter. Without it, the relay makes up a code."`
	Profile  string `placeholder:"DIR" help:"The folder with your key and the relays' keys."`
	Password string `placeholder:"TEXT" help:"A private relay's password. With host, your friends then need it."`
}

type playCommand struct {
	Relay string `required:"" placeholder:"ADDR" help:"The relay's host, with or without a port."`
	roomFlags
	Watch bool   `help:"Watch the room's run."`
	Net   string `placeholder:"LINK" help:"Simulate this link to the relay, both ways, such as rtt=150ms,jitter=20ms,loss=5%."`

	link netsim.Link
}

// Validate is called by kong.
func (c *playCommand) Validate() (err error) {
	if c.Relay == "" {
		return errors.New("--relay is required; to play alone, give no command")
	}
	_, linked, badAddress := profile.ParseAddress(c.Relay)
	if c.Room == "" {
		c.Room = linked
	}
	if c.link, err = netsim.ParseLink(c.Net); err == nil && (c.Room != "" || c.Watch) {
		err = netplay.CheckCode(c.Room)
	}
	return errors.Join(badAddress, err)
}

// Help is called by kong.
func (*playCommand) Help() string {
	return "Example:\n\n  arena play --relay example.org --room nebula --headless --bot 1 --frames 600 --json"
}

type hostCommand struct {
	roomFlags
	Listen string `placeholder:"ADDR" help:"Where friends reach you; by default port 7777."`
}

type commands struct {
	flags
	Local struct{}    `cmd:"" default:"1" help:"Play on this machine alone. This is the default."`
	Play  playCommand `cmd:"" help:"Start a run at a relay, or drop into the one under way."`
	Host  hostCommand `cmd:"" help:"Play with a relay inside the game, for friends on your network."`
	Relay struct{}    `cmd:"" help:"Run a relay that referees. See arena relay --help."`
}

func main() {
	if len(os.Args) > 1 && os.Args[1] == "relay" {
		relaycmd.Program{Name: "arena relay", Games: []relay.Game{refereed}}.Main(os.Args[2:])
	}
	var line commands
	parsed, err := kong.Must(&line, kong.Name("arena"), kong.Description(description)).Parse(os.Args[1:])
	if err != nil {
		exit(2, slices.Contains(os.Args, "--json"), new(client), err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second interrupt ends the process

	c := newClient(line.flags)
	switch parsed.Command() {
	case "play":
		err = c.playOnline(ctx, line.Play, netplay.RelayConfig{})
	case "host":
		err = c.host(ctx, line.Host)
	case "local":
		err = c.play(ctx, func() (*netplay.Group, error) { return netplay.NewLocalGroup(c.options, c.config) })
	default:
		exit(2, line.JSON, c, errors.New("relay must come first, as in: arena relay --listen :7777"))
	}
	exit(1, line.JSON, c, err)
}

// exit prints the client's result, and ends the process: with that status if there is an error.
func exit(status int, asJSON bool, c *client, err error) {
	if r := c.result(err); asJSON {
		err = errors.Join(err, json.NewEncoder(os.Stdout).Encode(r))
	} else if c.group != nil {
		fmt.Printf("The run reached wave %d in %d frames: %s.\n", r.Wave, r.Frames, r.Outcome)
	}
	if err == nil {
		os.Exit(0)
	}
	fmt.Fprintln(os.Stderr, "arena:", err)
	os.Exit(status)
}
