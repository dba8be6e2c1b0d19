package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"sync"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/tools/internal/official"
	"github.com/backstep/backstep/tools/internal/runner"
)

type demoCommand struct {
	Net       linkFlag `default:"rtt=120ms,jitter=15ms,loss=5%" placeholder:"LINK" help:"The link between the players (default rtt=120ms,jitter=15ms,loss=5%)."`
	RelayOnly bool     `help:"Stay on the relay rather than go direct."`
	matchFlags
}

func (*demoCommand) Help() string {
	return `Both players and a relay with its referee run in this process and talk over loopback UDP. You are
player 1: a bot plays until you touch a key. The flags that pick a fighter, name, pad or recording
are player 1's.

` + linkHelp + `

Example:

  backstep demo --net overseas --delay auto`
}

// sidesResult is the result of a command that plays both sides.
type sidesResult struct {
	Sides [2]runner.Result `json:"sides"`
}

func (r sidesResult) agree() bool {
	a, b := r.Sides[0], r.Sides[1]
	return a.Frames == b.Frames && a.Checksum == b.Checksum && a.Winner == b.Winner
}

func (r sidesResult) String() string { return r.Sides[0].String() + r.Sides[1].String() }

var errDisagree = errors.New("the two sides ended on different states")

func (c *demoCommand) Run(env *cli.Env) error {
	configs, err := c.playerConfigs(env)
	if err != nil {
		return cli.Usage(err)
	}
	if !c.Headless && !client.HasDisplay() {
		c.Headless = true
		env.Logf("there is no display, so the demo runs headless: two bots play one match in real time")
	}
	server, err := c.startRelay(&configs)
	if err != nil {
		return err
	}
	defer func() {
		over, cancel := context.WithCancel(env.Context)
		cancel()
		_ = server.Shutdown(over) // it has nothing to wait for or to lose
	}()
	players := [2]*runner.Player{runner.Play(configs[0]), runner.Play(configs[1])}
	var windowErr error
	if c.Headless {
		var second sync.WaitGroup
		second.Go(func() { players[1].RunHeadless(env.Context) })
		players[0].RunHeadless(env.Context)
		second.Wait()
	} else {
		windowErr = client.Run(env.Context, windowOptions("Backstep demo", c.source(), c.Profile), players[0], players[1])
	}

	var result sidesResult
	var errs [2]error
	for side, player := range players {
		result.Sides[side], errs[side] = player.Finish()
	}
	if windowErr != nil {
		return fmt.Errorf("%w; --headless runs the demo without a window", windowErr)
	}
	text := result.String()
	if err = cmp.Or(errs[0], errs[1]); err == nil && result.agree() {
		text += "Both sides agree on every frame."
	} else if err == nil {
		err = errDisagree
	} else if errors.Is(errs[0], runner.ErrStopped) && env.Context.Err() == nil {
		err = nil // closing the demo's window is no failure
	}
	return errors.Join(cli.Report(env, result, text), err)
}

// playerConfigs makes player 1 from the flags, and a bot with the next fighter for player 2.
func (c *demoCommand) playerConfigs(env *cli.Env) (configs [2]runner.Config, err error) {
	c.Name = cmp.Or(c.Name, "Player 1")
	first, err := c.playerConfig(env)
	if err != nil {
		return configs, err
	}
	dir, err := profile.Locate(c.Profile)
	if err != nil {
		dir = profile.Dir(os.TempDir()) // only a desync report would go there
	}
	first.Side = 1
	first.Profile = dir
	first.Caption = "Player 1's screen"

	fighters := first.Roster.Fighters()
	second := first
	second.Side = 2
	second.Options.Name = "Player 2"
	second.Caption = "Player 2's screen, across " + cmp.Or(c.Net.text, "loopback")
	second.Choice.Fighter = fighters[(slices.Index(fighters, first.Choice.Fighter)+1)%len(fighters)]
	second.Autoplay = botAutoplay(c.botSeed())
	second.Faults = duel.Faults{}
	second.Log = func(string) {}

	if first.Autoplay == nil {
		first.Autoplay = botAutoplay(c.botSeed())
		first.TakeoverCaption = first.Caption
		first.Caption += ": a bot plays until you press a key"
	}
	first.ReplayFile, err = openRecordFlag(c.Record)
	return [2]runner.Config{first, second}, err
}

// startRelay runs a relay on loopback, and has the players enter a room there in order, each with a
// throwaway key.
func (c *demoCommand) startRelay(configs *[2]runner.Config) (*relay.Server, error) {
	games, err := official.Games(configs[0].Roster)
	if err != nil {
		return nil, err
	}
	udp, tcp, err := relay.Listen("127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	// A WebSocket would get round the link that the demo is there to show.
	config := netplay.RelayConfig{
		RelayOnly: c.RelayOnly,
		DialTCP:   func(context.Context, string) (net.Conn, error) { return nil, errors.ErrUnsupported },
	}
	// Either player would wait for ever if the link kept the other out, so they succeed or fail together.
	var relays [2]*netplay.Relay
	var connecting sync.Once
	for side := range configs {
		configs[side].Address = udp.LocalAddr().String()
		configs[side].Entered = func(ctx context.Context) (*netplay.Relay, error) {
			connecting.Do(func() { relays, err = c.enterBoth(ctx, config, configs) })
			return relays[side], err
		}
	}
	return relay.Start(relay.Config{Key: netplay.NewKey(), Games: games}, udp, tcp)
}

func (c *demoCommand) enterBoth(ctx context.Context, config netplay.RelayConfig, players *[2]runner.Config) (relays [2]*netplay.Relay, err error) {
	for side := 0; side < len(relays) && err == nil; side++ {
		options := players[side].Options
		options.ListenPacket = shapedSocket(c.Net, side+1)
		if relays[side], err = netplay.DialRelay(ctx, players[side].Address, options, config); err == nil {
			err = relays[side].Enter(ctx, "demo")
		}
	}
	return relays, err
}
