package netplay_test

import (
	"bytes"
	"context"
	"net"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	ms          = time.Millisecond
	second      = time.Second
	hostAddress = "192.0.2.1:7000"
)

type world struct {
	Mix      uint64
	Fighters [2]struct{ Health int32 }
}

func stepWorld(w *world, tick *rollback.Tick) {
	w.Mix = (w.Mix ^ uint64(tick.Inputs[0]) ^ uint64(tick.Inputs[1])<<16 + 1) * 0x100000001b3
}

// player is one side. The first group of fields is set before connecting.
type player struct {
	options netplay.Options
	config  netplay.MatchConfig
	step    func(*world, *rollback.Tick)
	// tap sees each datagram before the link does, and says whether to send it.
	tap func(datagram []byte) bool
	// between follows each Update.
	between func()

	socket  net.PacketConn // under the link, for sending as if from this player
	conn    *netplay.Conn
	match   *netplay.Match
	err     error
	events  []rollback.EventKind
	reports []netplay.DesyncReport
	replay  bytes.Buffer
	newAt   []time.Time
}

type tapped struct {
	net.PacketConn
	player *player
}

func (t tapped) WriteTo(datagram []byte, to net.Addr) (int, error) {
	if t.player.tap != nil && !t.player.tap(slices.Clone(datagram)) {
		return len(datagram), nil
	}
	return t.PacketConn.WriteTo(datagram, to)
}

// pair is a host and a guest on a network in memory.
type pair struct {
	t           *testing.T
	network     netsim.Network
	host, guest *player
}

// inBubble runs a test in virtual time. A goroutine left behind fails it.
func inBubble(t *testing.T, linkText string, seed uint64, test func(*testing.T, *pair)) {
	t.Helper()
	link, err := netsim.ParseLink(linkText)
	require.NoError(t, err)
	synctest.Test(t, func(t *testing.T) {
		p := &pair{t: t}
		newPlayer := func(name, address string, direction netsim.Direction) *player {
			side := &player{step: stepWorld, config: netplay.MatchConfig{Delay: 2, Window: 8, Frames: 300}}
			side.options = netplay.Options{Game: "test", Rules: 1, Name: name, Version: "v-" + name}
			side.options.ListenPacket = func(string) (_ net.PacketConn, err error) {
				if side.socket, err = p.network.ListenPacket(address); err != nil {
					return nil, err
				}
				return tapped{netsim.Shape(side.socket, netsim.NewPipe(link, direction, seed)), side}, nil
			}
			return side
		}
		p.host, p.guest = newPlayer("host", hostAddress, netsim.Up), newPlayer("guest", "192.0.2.2:0", netsim.Down)
		defer p.both(func(side *player) {
			if side.conn != nil {
				_ = side.conn.Close()
			}
		})
		test(t, p)
	})
}

func (p *pair) sides() []*player { return []*player{p.host, p.guest} }

func (p *pair) both(do func(*player)) {
	var group sync.WaitGroup
	for _, side := range p.sides() {
		group.Go(func() { do(side) })
	}
	group.Wait()
}

// tryConnect leaves each side's error in its err.
func (p *pair) tryConnect() {
	listener, err := netplay.Listen(hostAddress, p.host.options)
	require.NoError(p.t, err)
	ctx, cancel := context.WithTimeout(p.t.Context(), 30*second)
	defer cancel()
	p.both(func(side *player) {
		if side == p.host {
			side.conn, side.err = listener.Accept(ctx)
		} else {
			side.conn, side.err = netplay.Dial(ctx, hostAddress, side.options)
		}
	})
}

func (p *pair) connect() {
	p.tryConnect()
	require.NoError(p.t, p.host.err)
	require.NoError(p.t, p.guest.err)
}

func (side *player) newGame() rollback.Game {
	game, err := rollback.Flat(&world{}, func(w *world, tick *rollback.Tick) {
		if tick.Pass == rollback.PassNew {
			side.newAt = append(side.newAt, time.Now())
		}
		side.step(w, tick)
	})
	if err != nil {
		panic(err)
	}
	return game
}

// play runs one match to its end, with inputs that change about eight times a second.
func (side *player) play(ctx context.Context, game rollback.Game) {
	side.replay.Reset()
	side.config.Replay = &side.replay
	side.config.OnDesync = func(report netplay.DesyncReport) { side.reports = append(side.reports, report) }
	if side.match, side.err = side.conn.Play(ctx, game, side.config); side.err != nil {
		return
	}
	random, input := fixed.NewRand(uint64(side.conn.Player())), rollback.Input(0)
	for !side.match.Done() {
		time.Sleep(time.Until(side.match.Next()))
		for _, event := range side.match.Update(func() rollback.Input {
			if random.IntN(15) < 2 {
				input = rollback.Input(random.IntN(256))
			}
			return input
		}) {
			side.events = append(side.events, event.Kind)
		}
		if side.between != nil {
			side.between()
		}
	}
}

func (p *pair) play() { p.both(func(side *player) { side.play(p.t.Context(), side.newGame()) }) }

// finish plays a match, and requires that it ends in agreement and that its replay verifies.
func (p *pair) finish() {
	p.play()
	for _, side := range p.sides() {
		require.NoError(p.t, side.err)
		require.NoError(p.t, side.match.Err())
		require.NoError(p.t, side.match.ReplayErr())
		require.Equal(p.t, rollback.OutcomeFinished, side.match.Result().Outcome)
	}
	require.Equal(p.t, p.host.match.Result(), p.guest.match.Result())
	require.Equal(p.t, p.host.replay.Bytes(), p.guest.replay.Bytes())

	recording, err := replay.Read(bytes.NewReader(p.host.replay.Bytes()))
	require.NoError(p.t, err)
	require.Equal(p.t, p.host.match.Result(), recording.Result)
	clean, err := rollback.Flat(&world{}, stepWorld)
	require.NoError(p.t, err)
	_, err = recording.Verify(clean)
	require.NoError(p.t, err)
}

// atFrame acts once, when the match reaches a frame.
func (side *player) atFrame(frame rollback.Frame, act func()) {
	done := false
	side.between = func() {
		if !done && side.match.Frame() >= frame {
			done = true
			act()
		}
	}
}

// stranger opens a third socket.
func (p *pair) stranger() net.PacketConn {
	socket, err := p.network.ListenPacket("198.51.100.9:0")
	require.NoError(p.t, err)
	p.t.Cleanup(func() { _ = socket.Close() })
	return socket
}
