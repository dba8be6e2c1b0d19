package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/tools/internal/cli"
	"github.com/backstep/backstep/tools/internal/seat"
)

type playCommand struct {
	Listen  string `placeholder:"ADDR" xor:"meet" help:"Wait for an opponent on this UDP address, as side 1."`
	Connect string `placeholder:"ADDR" xor:"meet" help:"Join an opponent who listens there, as side 2."`
	Relay   string `placeholder:"ADDR" xor:"meet" help:"Meet at this relay, with --room or --queue. A match of yours that is still running there is rejoined."`
	relayFlags
	Net linkFlag `placeholder:"LINK" help:"Make what this process sends over UDP worse, with half of rtt. Give both players the same."`
	matchFlags
}

func (*playCommand) Help() string {
	return `A relay needs no open port; a listener's UDP port must be reachable. The replay goes in the
profile unless --record is given.

` + linkHelp + `

Example:

  backstep play --relay example.org:7777 --room dojo
  backstep play --listen :7000
  backstep play --connect example.org:7000 --delay auto`
}

var errNoDisplay = errors.New("there is no display for a window; add --headless")

func (c *playCommand) Run(env *cli.Env) error {
	config, err := c.player(env)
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
	options := c.options(c.Name)
	options.Key, options.ListenPacket = opened.Key, shapedSocket(c.Net, config.Side)
	if c.Relay != "" {
		if config.Relay, err = c.viaRelay(dir, config, options); err != nil {
			return cli.Usage(err)
		}
	}

	config.Desyncs = dir.Desyncs()
	if c.Record != "" {
		config.Recording, err = seat.OpenRecording(c.Record)
	} else {
		config.Recording, err = seat.NewRecording(dir, time.Now())
	}
	if err != nil {
		return cli.Usage(err)
	}
	listenErr := c.meetDirectly(env, &config, options)
	return runSeat(env, seat.Take(env.Context, config), c.Headless || listenErr != nil, windowOptions("Backstep", c.source(), c.Profile))
}

// attendee is a player or a spectator.
type attendee interface {
	client.Source
	RunHeadless(context.Context)
	Finish() (seat.Result, error)
}

func runSeat(env *cli.Env, who attendee, headless bool, window client.Options) error {
	var windowErr error
	if headless {
		who.RunHeadless(env.Context)
	} else {
		windowErr = client.Run(env.Context, window, who)
	}
	result, err := who.Finish()
	switch {
	case windowErr != nil:
		return windowErr
	case errors.Is(err, netplay.ErrAddress):
		return cli.Usage(err)
	}
	return errors.Join(cli.Report(env, result, result.String()), err)
}

// player checks the flags that need no profile.
func (c *playCommand) player(env *cli.Env) (config seat.Config, err error) {
	side, address := 0, c.Listen+c.Connect+c.Relay
	switch {
	case c.Relay == "" && c.given():
		return config, errors.New("--room, --queue and their options go with --relay ADDR")
	case address == "":
		return config, errors.New("say how to meet the opponent: --relay HOST:7777 --room CODE, --listen :7000 or --connect HOST:7000")
	case c.Listen != "":
		side = 1
	case c.Connect != "":
		side = 2
	}
	if err := netplay.CheckAddress(address); err != nil && !isURL(c.Relay) {
		return config, err
	}
	if config, err = c.seat(env, side); err != nil {
		return config, err
	}
	if !c.Headless && !client.HasDisplay() {
		return config, errNoDisplay
	}
	if c.Headless && config.Pilot == nil {
		config.Pilot = botPilot(c.botSeed())
	}
	config.Waiting = "Connecting to " + address
	return config, nil
}

func (c *playCommand) viaRelay(dir profile.Dir, config seat.Config, options netplay.Options) (via seat.ViaRelay, err error) {
	if _, err := os.Stat(dir.Journal()); err != nil && c.Room == "" && !c.Queue {
		return via, errors.New("--relay needs --room CODE or --queue")
	}
	if via.Place, err = c.place(config); err != nil {
		return via, err
	}
	dial, err := pinnedDialer(dir, c.Relay)
	via.Dial = func(ctx context.Context) (*netplay.Relay, error) {
		return dial(ctx, options, netplay.RelayConfig{RelayOnly: c.RelayOnly, Journal: dir.Journal()})
	}
	return via, err
}

// meetDirectly sets how the seat finds its opponent without a relay. A port that cannot be opened
// fails the seat too, but is known at once and so needs no window.
func (c *playCommand) meetDirectly(env *cli.Env, config *seat.Config, options netplay.Options) error {
	if c.Listen == "" {
		config.Connect = func(ctx context.Context) (*netplay.Conn, error) { return netplay.Dial(ctx, c.Connect, options) }
		return nil
	}
	listener, err := netplay.Listen(c.Listen, options)
	if err != nil {
		config.Connect = func(context.Context) (*netplay.Conn, error) { return nil, err }
		return err
	}
	config.Waiting, config.Connect = "Waiting for an opponent on "+listener.Addr().String(), listener.Accept
	env.Logf("listening on %v", listener.Addr())
	return nil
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
