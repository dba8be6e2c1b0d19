package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/internal/runner"
)

type playCommand struct {
	Listen  string `placeholder:"ADDR" xor:"meet" help:"Wait for an opponent on this UDP address, as side 1."`
	Connect string `placeholder:"ADDR" xor:"meet" help:"Join an opponent who listens there, as side 2. The port is 7000 unless one is given."`
	Relay   string `placeholder:"ADDR" xor:"meet" help:"Meet at this relay, with --room or --queue: a host, a URL, or an invitation link, which gives the room too. A match of yours that is still running there is rejoined."`
	NoLAN   bool   `name:"no-lan" help:"With --listen, do not appear in the Online menu of games on the local network."`
	relayFlags
	loungeFlags
	AcceptPacks bool     `help:"In a room, get any pack of the opponent's that you lack. It is kept in your profile, switched off."`
	Net         linkFlag `placeholder:"LINK" help:"Make what this process sends over UDP worse, with half of rtt. Give both players the same."`
	matchFlags
}

func (*playCommand) Help() string {
	return `A relay needs no open port; a listener's UDP port must be reachable. The replay goes in the
profile unless --record is given.

` + linkHelp + `

Example:

  backstep play --relay example.org:7777 --room dojo
  backstep play --relay 'http://example.org:7777/play/#room=DOJO'
  backstep play --relay example.org --tournament 3fa9c2d1
  backstep play --relay example.org --room weekly --lounge --matches 3
  backstep play --listen :7000
  backstep play --connect example.org:7000 --delay auto`
}

var (
	errNoDisplay = errors.New("there is no display for a window; add --headless")
	errMatchLink = errors.New("that link is to a match, which has no seat to take; see it with backstep LINK")
)

func (c *playCommand) Run(env *cli.Env) error {
	config, err := c.checkFlags(env)
	if err != nil {
		return cli.Usage(err)
	}
	dir, err := profile.Locate(c.Profile)
	var opened *profile.Profile
	if err == nil {
		opened, err = dir.Open()
	}
	if err != nil {
		return cli.Usage(fmt.Errorf("%w; give this one a folder of its own with --profile DIR", err))
	}
	defer opened.Close() //nolint:errcheck // the lock goes with the process
	config.Profile = dir
	config.AcceptPacks = c.AcceptPacks
	config.Options.Key = opened.Key
	config.Options.ListenPacket = shapedSocket(c.Net, config.Side)
	if c.Relay != "" {
		if err := c.configureRelay(&config.Config); err != nil {
			return cli.Usage(err)
		}
	}
	if err := c.configureLounge(&config.Config); err != nil {
		return cli.Usage(err)
	}
	window := windowOptions("Backstep", c.source(), c.Profile)
	if c.Tournament != "" {
		return c.advise(runMatch(env, runner.Enter(config), c.Headless, window))
	}
	if c.Record != "" && config.Matches == online.UntilStopped {
		return cli.Usage(errors.New("--record takes the last match, so in a lounge it needs --matches N"))
	}
	if c.Record != "" {
		config.ReplayFile, err = openRecordFlag(c.Record)
	} else if config.ReplayFile, err = profile.NewReplayFile(dir, time.Now()); err != nil {
		err = fmt.Errorf("cannot record: %w", err)
	}
	if err != nil {
		return cli.Usage(err)
	}
	return c.advise(runMatch(env, runner.Play(config), c.Headless, window))
}

func runMatch(env *cli.Env, match runner.Runner, headless bool, window client.Options) error {
	var windowErr error
	if headless || match.Failed() { // a port that cannot be opened is known at once, and needs no window
		match.RunHeadless(env.Context)
	} else {
		windowErr = client.Run(env.Context, window, match)
	}
	result, err := match.Finish()
	switch {
	case windowErr != nil:
		return windowErr
	case errors.Is(err, netplay.ErrAddress):
		return cli.Usage(err)
	}
	return errors.Join(cli.Report(env, result, result.String()), err)
}

// checkFlags does the checks that need no profile.
func (c *playCommand) checkFlags(env *cli.Env) (config runner.Config, err error) {
	if c.Listen+c.Connect == "" {
		c.Relay = relayOrLink(c.Relay, c.Room+c.Tournament) // at most one is given
	}
	switch {
	case c.Relay == "" && c.given():
		return config, errors.New("--room, --queue and their options go with --relay ADDR")
	case c.Tournament != "" && c.Record != "":
		return config, errors.New("--record holds one match; with --tournament, each has a replay in the profile")
	case c.Listen+c.Connect+c.Relay == "":
		return config, errors.New("say how to meet the opponent: --relay HOST:7777 --room CODE, --listen :7000 or --connect HOST:7000")
	}
	address, code, err := c.address()
	if err != nil {
		return config, err
	}
	if config, err = c.playerConfig(env); err != nil {
		return config, err
	}
	config.Address, config.Code = address, code
	if c.Listen != "" {
		config.Mode = online.Host
		config.NoLAN = c.NoLAN
		config.Side = 1
	} else if c.Connect != "" {
		config.Mode = online.Join
		config.Side = 2
	}
	if !c.Headless && !client.HasDisplay() {
		return config, errNoDisplay
	}
	if c.Headless && config.Autoplay == nil {
		config.Autoplay = botAutoplay(c.botSeed())
	}
	return config, nil
}

// address reads --listen, --connect or --relay. The code is that of an invitation.
func (c *playCommand) address() (address, code string, err error) {
	switch {
	case c.Listen != "":
		address = online.Plain(c.Listen)
		return address, "", netplay.CheckAddress(address)
	case c.Connect != "":
		address, err = online.ParseHost(c.Connect)
		return address, "", err
	}
	place, err := online.ParseRelay(c.Relay)
	if err == nil && place.MatchID != "" && c.Room == "" && !c.Queue {
		err = errMatchLink
	}
	return place.Relay, place.Code, err
}

// shapedSocket opens sockets that send through the link. For no link it is nil, the default.
func shapedSocket(flag linkFlag, side int) func(address string) (net.PacketConn, error) {
	if flag.text == "" {
		return nil
	}
	return func(address string) (net.PacketConn, error) {
		socket, err := net.ListenPacket("udp", address)
		if err != nil {
			return nil, err
		}
		return netsim.Shape(socket, netsim.NewPipe(flag.link, netsim.Direction(max(side-1, 0)), rand.Uint64())), nil
	}
}
