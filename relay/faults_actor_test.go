package relay_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/rollback"
)

const (
	faultRoom = "dojo"
	// A person keeps trying to reach a relay, or to start the match, for this long.
	tryingTime = time.Minute
)

// actor is a person at their machine, who starts the game again whenever it crashes.
type actor struct {
	person
	run     *run
	who     int
	options netplay.Options
	config  netplay.RelayConfig
	random  *rand.Rand
	dials   string
	settled func() // says that their match has begun, or never will

	mu        sync.Mutex
	struck    map[faultKind]int // how many of each are in force
	pipes     [][2]*netsim.Pipe // the last is in force
	addresses byte
	line      *line
	kill      context.CancelFunc
	// referee is the relay that had the match when cutReferee or cutOthers struck.
	referee string

	// These belong to the actor's goroutine until it ends.
	side      rollback.Player
	matchID   string                            // each plays one match, even if it is called off
	made      map[rollback.Frame]rollback.Input // by any of its processes
	relay     *netplay.Relay
	match     *netplay.Match // nil unless the last process played to the end
	lostRelay bool
	replay    bytes.Buffer
	broadcast *netplay.Broadcast
}

func (r *run) newActor(who int) *actor {
	a := &actor{
		person: r.people[who], run: r, who: who, random: rand.New(rand.NewPCG(r.seed, uint64(1+who))),
		struck: map[faultKind]int{}, made: map[rollback.Frame]rollback.Input{},
		dials: relayAt(r.people[who].home), settled: func() {},
	}
	a.pipes = append(a.pipes, a.newPipes(a.link))
	a.options = netplay.Options{Game: "test", Rules: 1, Name: fmt.Sprint("p", who), Key: netplay.Key{2, byte(who)}}
	a.config = netplay.RelayConfig{RelayOnly: a.relayOnly, Journal: filepath.Join(filepath.Dir(r.database), a.options.Name)}
	return a
}

func (a *actor) newPipes(link netsim.Link) [2]*netsim.Pipe {
	seed := a.run.seed<<2 + uint64(a.who)
	return [2]*netsim.Pipe{netsim.NewPipe(link, netsim.Up, seed), netsim.NewPipe(link, netsim.Down, seed)}
}

func (a *actor) suffers(kind faultKind) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.struck[kind] > 0
}

// outlast waits while a fault of that kind is in force, and reports whether ctx still lives.
func (a *actor) outlast(ctx context.Context, kind faultKind) bool {
	for ; ctx.Err() == nil; time.Sleep(50 * ms) {
		if !a.suffers(kind) {
			return true
		}
	}
	return false
}

// live runs one process after another, until one ends by itself.
func (a *actor) live(ctx context.Context) {
	defer a.settled()
	for crashed := true; crashed && a.outlast(ctx, crash); {
		process, kill := context.WithCancel(ctx)
		a.mu.Lock()
		a.kill = kill
		a.mu.Unlock()
		a.match, a.broadcast = nil, nil
		for a.dial(process) {
			a.act(process)
			a.run.note("person %d stops: the relay's error is %v", a.who, a.relay.Err())
			if a.lostRelay = a.relay.Err() != nil; !a.lostRelay || a.matchID != "" || a.who == watcher {
				break
			}
			a.hangUp()
		}
		a.mu.Lock()
		crashed, a.kill = process.Err() != nil, nil
		a.mu.Unlock()
		if kill(); crashed || !a.lingers {
			a.hangUp()
		}
	}
}

func (a *actor) hangUp() {
	if relay := a.relay; relay != nil {
		a.relay = nil
		a.run.stopping.Go(func() { _ = relay.Close() })
	}
}

func (a *actor) dial(ctx context.Context) bool {
	for since := time.Now(); ctx.Err() == nil && time.Since(since) < tryingTime; time.Sleep(second / 2) {
		l := &line{actor: a, arrivals: make(chan arrival, 256), closed: make(chan struct{})}
		a.mu.Lock()
		l.plugIn()
		a.line, l.PacketConn = l, l.socket
		a.mu.Unlock()
		a.options.ListenPacket, a.config.DialTCP = func(string) (net.PacketConn, error) { return l, nil }, l.dialTCP
		var err error
		if a.relay, err = netplay.DialRelay(ctx, a.dials, a.options, a.config); err == nil {
			if a.config.Key = a.relay.Key(); len(a.relay.Others()) > len(a.config.Others) {
				a.config.Others = a.relay.Others()
			}
			return true
		}
		a.run.note("person %d cannot dial: %v", a.who, err)
		_ = l.current().Close() // in case it was never asked for
	}
	return false
}

func (a *actor) act(ctx context.Context) {
	if a.who == watcher {
		a.watch(ctx)
		return
	}
	config := netplay.MatchConfig{Delay: a.delay, Window: a.window, Replay: &a.replay, Setup: fmt.Append(nil, a.run.lastFrame())}
	if a.replay.Reset(); a.run.limited {
		config.Frames = a.run.frames
	}
	game := watchedGame(a.noteInput, a.run.lastFrame())
	var match *netplay.Match
	var err error
	if header, ok := a.relay.Unfinished(); ok {
		a.matchID, a.side = header.MatchID, rollback.Player(slices.Index(header.Players, a.options.Name))
		_, match, err = a.relay.Rejoin(ctx, game, config)
		a.run.note("person %d rejoins: error %v", a.who, err)
	} else if a.matchID == "" {
		match = a.begin(ctx, game, config)
	}
	if match != nil {
		a.matchID = match.ID()
		a.settled()
		a.play(ctx, match)
	}
}

// begin tries again as Relay.Await says to.
func (a *actor) begin(ctx context.Context, game rollback.Game, config netplay.MatchConfig) (match *netplay.Match) {
	ctx, stop := context.WithTimeout(ctx, tryingTime)
	defer stop()
	for placed := false; ctx.Err() == nil && a.relay.Err() == nil; time.Sleep(second / 2) {
		var conn *netplay.Conn
		var err error
		if !placed && a.run.queued {
			err = a.relay.Queue(ctx, netplay.QueueConfig{})
		} else if !placed {
			err = a.relay.Enter(ctx, faultRoom)
		}
		if err == nil {
			err = a.relay.Choose(nil, true)
		}
		if err == nil {
			conn, _, err = a.relay.Await(ctx)
		}
		if err == nil {
			a.side = conn.Player()
			if match, err = conn.Play(ctx, game, config); err == nil {
				return match
			}
		}
		a.run.note("person %d cannot start: %v", a.who, err)
		placed = errors.Is(err, netplay.ErrDisconnected)
	}
	return nil
}

func (a *actor) play(ctx context.Context, match *netplay.Match) {
	var input rollback.Input
	playedAt := time.Now()
	for !match.Done() {
		if time.Sleep(time.Until(match.Next())); !a.outlast(ctx, freeze) {
			a.run.note("person %d dies on frame %d, with the notice %q", a.who, match.Frame(), match.Notice())
			return
		}
		match.Update(func() rollback.Input {
			if a.random.IntN(8) == 0 {
				input = rollback.Input(a.random.IntN(256))
			}
			return input
		})
		if match.Notice() != "Waiting for the referee's verdict" {
			playedAt = time.Now()
		}
		// Against a cheat it is safe to leave only with the last signature, which takes up to a second.
		if waited := time.Since(playedAt); a.suffers(quit) || a.hasty && (waited > second || waited > 0 && !a.run.withCheat) {
			match.Leave()
		}
	}
	verdict, _ := match.Verdict()
	a.match = match
	a.run.note("person %d, side %d, ends with %+v, error %v and verdict %+v", a.who, a.side+1, match.Result(), match.Err(), verdict)
}

func (a *actor) watch(ctx context.Context) {
	err := a.relay.Spectate(ctx, faultRoom)
	if err == nil {
		waiting, stop := context.WithTimeout(ctx, 5*second) // there may be no match to come
		defer stop()
		a.broadcast, err = a.relay.Watch(waiting)
	}
	if err != nil {
		a.run.note("the spectator sees no match: %v", err)
		return
	}
	for game := newGame(nil, a.run.lastFrame()); !a.broadcast.Done() && a.outlast(ctx, freeze); time.Sleep(50 * ms) {
		a.broadcast.Update(game)
	}
	a.run.note("the spectator ends with %+v and error %v", a.broadcast.Result(), a.broadcast.Err())
}

// noteInput keeps the player's own inputs as they see them played, which nothing may ever change.
func (a *actor) noteInput(tick *rollback.Tick) {
	if a.cheats() {
		return
	}
	input := tick.Inputs[a.side]
	if before, seen := a.made[tick.Frame]; seen && before != input {
		a.run.complain("person %d's own input has changed", a.who)
	}
	a.made[tick.Frame] = input
}
