// Command example is Sumo, a whole online game on the public API. docs/tutorial.md walks through it.
package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/rollback/synctest"
	"github.com/backstep/backstep/tools/example/internal/sumo"
)

const usage = `usage:
  example                   play against three bots
  example relay ADDRESS     run a relay that referees, such as at :7777
  example play RELAY ROOM   play online, and save a replay in this folder
  example bot RELAY ROOM    the same, by a bot with no window
  example replay FILE       verify a replay, then show it
  example synctest          look for what would desync`

const name, rules = "sumo", 1

// game is a world, with what the library makes of it.
type game struct {
	flat     rollback.Game
	world    sumo.World
	splashes rollback.Effects[sumo.Splash]
}

func newGame() *game {
	g := &game{}
	flat, err := rollback.Flat(&g.world, func(w *sumo.World, tick *rollback.Tick) { w.Step(tick, &g.splashes) })
	g.flat = flat
	if err != nil {
		panic(err) // World has a field that cannot be saved
	}
	return g
}

func practise(ctx context.Context) error {
	g := newGame()
	session, err := rollback.NewSession(g.flat, rollback.Config{Seats: make([]rollback.Peer, rollback.MaxPlayers)}) // all Local
	if err != nil {
		return err
	}
	return g.show(ctx, 0, func(pad func() rollback.Input) (rollback.Frame, bool) {
		session.Update(time.Now(), func(player rollback.Player) rollback.Input {
			if player == 0 {
				return pad()
			}
			return g.world.Bot(player)
		})
		return session.Frame(), session.Done()
	})
}

func play(ctx context.Context, options netplay.Options, address, room string, bot bool) error {
	lobby, err := netplay.DialRelay(ctx, address, options, netplay.RelayConfig{})
	if err != nil {
		return err
	}
	defer lobby.Close() //nolint:errcheck // the match is over
	if err := cmp.Or(lobby.Enter(ctx, room), lobby.Choose(nil, true)); err != nil {
		return err
	}
	fmt.Println("waiting for an opponent")
	conn, _, err := lobby.Await(ctx)
	if err != nil {
		return err
	}
	g, recording := newGame(), &bytes.Buffer{}
	match, err := conn.Play(ctx, g.flat, netplay.MatchConfig{Delay: netplay.AutoDelay, Window: 8, Replay: recording})
	if err != nil {
		return err
	}
	for ; bot && !match.Done() && ctx.Err() == nil; time.Sleep(time.Until(match.Next())) {
		match.Update(func() rollback.Input { return g.world.Bot(conn.Player()) })
	}
	if !bot {
		err = g.show(ctx, conn.Player(), func(pad func() rollback.Input) (rollback.Frame, bool) {
			match.Update(pad)
			return match.Frame(), match.Done()
		})
	}
	match.Leave() // in case the window was closed
	path := fmt.Sprintf("sumo-%.8s-%d.bsr", match.ID(), conn.Player())
	fmt.Printf("you are player %d\nresult: %+v\nreplay: %s\n", conn.Player(), match.Result(), path)
	if verdict, ok := match.Verdict(); ok {
		fmt.Printf("verdict: %+v\n", verdict)
	}
	return errors.Join(err, match.Err(), match.ReplayErr(), os.WriteFile(path, recording.Bytes(), 0o644))
}

func watch(ctx context.Context, path string) error {
	file, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	recording, err := replay.Read(bytes.NewReader(file))
	if err != nil || recording.Game != name || recording.Rules != rules {
		return cmp.Or(err, errors.New("the replay is of another game, or of other rules"))
	}
	if _, err := recording.Verify(newGame().flat); err != nil {
		return err
	}
	g := newGame()
	playback := recording.Play(g.flat)
	return g.show(ctx, rollback.NoPlayer, func(func() rollback.Input) (rollback.Frame, bool) {
		more := playback.Update(time.Now())
		return playback.Frame(), !more
	})
}

func serve(ctx context.Context, udp net.PacketConn, tcp net.Listener, log io.Writer) error {
	refereed := relay.Game{Name: name, Rules: rules, Open: func(replay.Header) (relay.Simulation, error) {
		return relay.Simulation{Game: newGame().flat}, nil
	}}
	config := relay.Config{Key: netplay.NewKey(), Games: []relay.Game{refereed}, Log: slog.New(slog.NewTextHandler(log, nil))}
	server, err := relay.Start(config, udp, tcp)
	if err != nil {
		return err
	}
	fmt.Fprintln(log, "listening at", udp.LocalAddr())
	<-ctx.Done()
	return server.Shutdown(ctx)
}

func run(ctx context.Context, args []string) error {
	switch {
	case len(args) == 0:
		return practise(ctx)
	case len(args) == 2 && args[0] == "relay":
		udp, tcp, err := relay.Listen(args[1])
		if err != nil {
			return err
		}
		return serve(ctx, udp, tcp, os.Stderr)
	case len(args) == 3 && (args[0] == "play" || args[0] == "bot"):
		return play(ctx, netplay.Options{Game: name, Rules: rules}, args[1], args[2], args[0] == "bot")
	case len(args) == 2 && args[0] == "replay":
		return watch(ctx, args[1])
	case len(args) == 1 && args[0] == "synctest":
		report, err := synctest.Run(newGame().flat, 3600, synctest.Random(1, 2*sumo.Dash-1), synctest.Config{Header: replay.Header{Players: make([]string, 4)}})
		fmt.Printf("%+v\n", report)
		return err
	case args[0] == "--help" || args[0] == "-h":
		fmt.Println(usage)
		return nil
	}
	return errors.New(usage)
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
