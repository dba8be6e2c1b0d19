package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/profile"
	"github.com/backstep/backstep/relay/lanhost"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/tools/arena/internal/sim"
)

// client is this machine's part in a run.
type client struct {
	flags
	options netplay.Options
	config  netplay.GroupConfig
	bots    []*sim.Bot // by local player; nil for a person
	game    *sim.Game
	group   *netplay.Group
	relay   *netplay.Relay // nil on one machine
	address string         // where friends find the relay
}

func newClient(f flags) *client {
	c := &client{flags: f, options: netplay.Options{Game: sim.Name, Rules: sim.Rules, Name: f.Name}}
	c.config = netplay.GroupConfig{
		Open: c.open, Seats: sim.Seats, Buttons: sim.Pad.ButtonMask(), MaxPause: 2 * time.Minute, Frames: rollback.Frame(f.Frames),
		OnDesync: func(report netplay.DesyncReport) { fmt.Fprintln(os.Stderr, report) },
	}
	if f.Frames > 0 {
		c.config.Setup = []byte(sim.Endless)
	}
	seed := rand.Uint64()
	if f.Bot != nil {
		seed = uint64(*f.Bot)
	}
	c.config.Players, c.bots = make([]netplay.GroupPlayer, f.Players+f.Allies), make([]*sim.Bot, f.Players+f.Allies)
	for local := range c.bots {
		if local >= f.Players {
			c.config.Players[local].Name = fmt.Sprint("Bot ", local-f.Players+1)
		}
		if local >= f.Players || f.Bot != nil {
			c.bots[local] = &sim.Bot{Random: fixed.NewRand(4*seed + uint64(local))}
		}
	}
	return c
}

func (c *client) open(header replay.Header) (rollback.Game, error) {
	game, err := sim.New(header)
	if err != nil {
		return nil, err
	}
	c.game = game
	return game.Flat, nil
}

func (c *client) playOnline(ctx context.Context, command playCommand, known netplay.RelayConfig) error {
	player, err := profile.Open(sim.Name, command.Profile)
	if err != nil {
		return err
	}
	defer player.Close() //nolint:errcheck // nothing is left to write
	known.Password = command.Password
	if command.Net != "" {
		simulateLink(command.link, &c.options, &known)
	}
	if c.relay, err = player.Dial(ctx, command.Relay, c.options, known); err != nil {
		return err
	}
	defer c.relay.Close() //nolint:errcheck // the run is over
	c.address = cmp.Or(c.address, command.Relay)
	return c.play(ctx, func() (*netplay.Group, error) {
		if command.Watch {
			return c.relay.WatchGroup(ctx, command.Room, c.config)
		}
		group, err := c.relay.JoinGroup(ctx, command.Room, c.config)
		if err == nil {
			command.Room = group.Room().Code // the next run keeps a code that the relay made up
			fmt.Fprintln(os.Stderr, "In room", command.Room)
		}
		return group, err
	})
}

// simulateLink also forbids the fallback to a WebSocket, which would go around the link.
func simulateLink(link netsim.Link, options *netplay.Options, config *netplay.RelayConfig) {
	options.ListenPacket = func(address string) (net.PacketConn, error) {
		socket, err := net.ListenPacket("udp", address)
		if err != nil {
			return nil, err
		}
		return netsim.ShapeBoth(socket, netsim.NewPipe(link, netsim.Up, rand.Uint64()), netsim.NewPipe(link, netsim.Down, rand.Uint64())), nil
	}
	config.DialTCP = func(context.Context, string) (net.Conn, error) { return nil, errors.New("--net allows only UDP") }
}

func (c *client) host(ctx context.Context, command hostCommand) error {
	player, err := profile.Open(sim.Name, command.Profile)
	if err != nil {
		return err
	}
	host, err := lanhost.Start(lanhost.Config{Dir: player.Dir(), Game: refereed, Listen: command.Listen, Password: command.Password, Hidden: true})
	if err := errors.Join(err, player.Close()); err != nil {
		return err
	}
	defer host.Close() //nolint:errcheck // the run is over
	c.address = cmp.Or(strings.Join(host.FriendAddresses(), " or "), host.Address())
	fmt.Fprintln(os.Stderr, "Hosting at", c.address)
	return c.playOnline(ctx, playCommand{Relay: host.Address(), roomFlags: command.roomFlags}, netplay.RelayConfig{Key: host.Key()})
}

// play is the same for a group on this machine and one at a relay.
func (c *client) play(ctx context.Context, join func() (*netplay.Group, error)) (err error) {
	if !c.Headless {
		return c.playInWindow(ctx, join)
	}
	if c.group, err = join(); err != nil {
		return err
	}
	for ; !c.group.Done() && ctx.Err() == nil; time.Sleep(time.Until(c.group.Next())) {
		c.update(func(int) rollback.Input { return 0 })
	}
	c.group.Leave()
	return c.group.Err()
}

// update brings the game up to now. It asks person for the input of each local player who is not a bot.
func (c *client) update(person func(local int) rollback.Input) {
	c.group.Update(func(local int) rollback.Input {
		bot := c.bots[local]
		if bot == nil {
			return person(local)
		}
		seat := c.group.Players()[local]
		if offer, picks := bot.Pick(&c.game.World, seat); picks {
			c.pick(local, offer)
		}
		return bot.Input(&c.game.World, seat)
	})
}

func (c *client) pick(local, offer int) {
	if c.game.Phase == sim.Picking {
		_ = c.group.Command(local, c.game.PickCommand(offer)) // refused only for a spectator, or after many picks in a row
	}
}

// result is what --json prints.
type result struct {
	Outcome        string         `json:"outcome"`
	MatchID        string         `json:"match_id,omitempty"`
	Frames         rollback.Frame `json:"frames"`
	Checksum       string         `json:"checksum"`
	Verdict        string         `json:"verdict"`
	Wave           int32          `json:"wave"`
	JoinedFrame    rollback.Frame `json:"joined_frame"`
	StalledFrames  int            `json:"stalled_frames"`
	LongestHitchMS int64          `json:"longest_hitch_ms"`
	LateInputs     int            `json:"late_inputs"`
	Desyncs        int            `json:"desyncs"`
	Error          string         `json:"error,omitempty"`
}

func (c *client) result(err error) result {
	r := result{Outcome: "refused", JoinedFrame: -1}
	if c.group != nil {
		end, stats := c.group.Result(), c.group.Stats()
		r = result{
			Outcome: end.Outcome.String(), MatchID: c.group.Header().MatchID, Frames: end.Frames, Checksum: fmt.Sprintf("%016x", end.Checksum),
			Verdict: end.Verdict, Wave: min(c.game.Wave, sim.Waves), JoinedFrame: stats.JoinedFrame, StalledFrames: stats.StalledFrames,
			LongestHitchMS: stats.LongestHitch.Milliseconds(), LateInputs: stats.LateInputs, Desyncs: stats.Desyncs,
		}
	}
	if err != nil {
		r.Error = err.Error()
	}
	return r
}
