package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/tools/internal/cli"
	"github.com/backstep/backstep/tools/internal/seat"
)

type playCommand struct {
	Listen  string   `placeholder:"ADDR" xor:"meet" help:"Wait for an opponent on this UDP address, as side 1."`
	Connect string   `placeholder:"ADDR" xor:"meet" help:"Join an opponent who listens there, as side 2."`
	Net     linkFlag `placeholder:"LINK" help:"Make what this process sends worse, with half of rtt. Give both players the same."`
	matchFlags
}

func (*playCommand) Help() string {
	return `The listener's UDP port must be reachable. The replay goes in the profile unless --record is given.

` + linkHelp + `

Example:

  backstep play --listen :7000
  backstep play --connect example.org:7000 --delay auto`
}

func (c *playCommand) Run(env *cli.Env) error {
	config, opened, err := c.prepare(env)
	if err != nil {
		return cli.Usage(err)
	}
	defer opened.Close() //nolint:errcheck // the lock goes with the process
	options := c.options(c.Name)
	options.Key, options.ListenPacket = opened.Key, shapedSocket(c.Net, config.Side)
	listenErr := c.meet(env, &config, options)

	player := seat.Take(env.Context, config)
	var windowErr error
	if c.Headless || listenErr != nil {
		player.RunHeadless(env.Context)
	} else {
		windowErr = client.Run(env.Context, windowOptions("Backstep", c.Assets), player)
	}
	result, err := player.Finish()
	switch {
	case windowErr != nil:
		return windowErr
	case errors.Is(err, netplay.ErrAddress):
		return cli.Usage(err)
	}
	return errors.Join(cli.Report(env, result, result.String()), err)
}

// prepare does all that can fail before a packet is sent.
func (c *playCommand) prepare(env *cli.Env) (config seat.Config, opened *profile.Profile, err error) {
	side := 1
	if c.Connect != "" {
		side = 2
	} else if c.Listen == "" {
		return config, nil, errors.New("say how to meet the opponent: --listen :7000 or --connect HOST:7000")
	}
	if err := netplay.CheckAddress(c.Listen + c.Connect); err != nil {
		return config, nil, err
	}
	if config, err = c.seat(env, side); err != nil {
		return config, nil, err
	}
	if !c.Headless && !client.HasDisplay() {
		return config, nil, errors.New("there is no display for a window; add --headless")
	}
	if c.Headless && config.Pilot == nil {
		config.Pilot = botPilot(c.botSeed())
	}

	dir, err := profile.Locate(c.Profile)
	if err == nil {
		opened, err = dir.Open()
	}
	if err != nil {
		return config, nil, fmt.Errorf("%w; give this one a folder of its own with --profile DIR", err)
	}
	config.Desyncs = dir.Desyncs()
	if c.Record != "" {
		config.Recording, err = seat.OpenRecording(c.Record)
	} else {
		config.Recording, err = seat.NewRecording(dir.Replays(), time.Now())
	}
	if err != nil {
		return config, nil, errors.Join(err, opened.Close())
	}
	return config, opened, nil
}

// meet sets how the seat finds its opponent. A port that cannot be opened fails the seat too, but
// is known at once and so needs no window.
func (c *playCommand) meet(env *cli.Env, config *seat.Config, options netplay.Options) error {
	if c.Connect != "" {
		config.Waiting = "Connecting to " + c.Connect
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
		return netsim.Shape(socket, netsim.NewPipe(flag.link, netsim.Direction(side-1), rand.Uint64())), nil
	}
}
