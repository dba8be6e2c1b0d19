package relay_test

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	ms           = time.Millisecond
	second       = time.Second
	relayAddress = "192.0.2.1:7777"
	// public stands for no router at all.
	public netsim.NAT = -1
)

// world is a game in which every input changes every later state. Side 2 wins if it gets that far.
type world struct{ Mix uint64 }

const winningFrame = 99_999

func newGame(onNew func(), lastFrame rollback.Frame) rollback.Game {
	return watchedGame(func(tick *rollback.Tick) {
		if tick.Pass == rollback.PassNew && onNew != nil {
			onNew()
		}
	}, lastFrame)
}

func watchedGame(onStep func(*rollback.Tick), lastFrame rollback.Frame) rollback.Game {
	game, err := rollback.Flat(&world{}, func(w *world, tick *rollback.Tick) {
		if w.Mix = (w.Mix ^ uint64(tick.Inputs[0]) ^ uint64(tick.Inputs[1])<<16 + 1) * 0x100000001b3; tick.Frame == lastFrame {
			tick.End(1)
		}
		onStep(tick)
	})
	if err != nil {
		panic(err)
	}
	return game
}

func each(players []*player, do func(*player)) {
	var group sync.WaitGroup
	for _, p := range players {
		group.Go(func() { do(p) })
	}
	group.Wait()
}

// pipeListener is the relay's TCP port.
type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
	killed atomic.Bool

	mu   sync.Mutex
	open []net.Conn
}

type pipeEnd struct {
	net.Conn
	remote net.Addr
}

func (p pipeEnd) RemoteAddr() net.Addr { return p.remote }

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) kill() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.killed.Store(true)
	for _, conn := range l.open {
		_ = conn.Close()
	}
}

func (l *pipeListener) Close() error   { close(l.closed); return nil }
func (l *pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func (l *pipeListener) dial(from netip.Addr) (net.Conn, error) {
	near, far := net.Pipe()
	l.mu.Lock()
	l.open = append(l.open, far)
	l.mu.Unlock()
	select {
	case l.conns <- pipeEnd{far, &net.TCPAddr{IP: from.AsSlice(), Port: 40000}}:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// player is one client. The first group of fields is set before it dials.
type player struct {
	w       *internet
	options netplay.Options
	config  netplay.RelayConfig
	match   netplay.MatchConfig
	last    rollback.Frame // the frame on which side 2 wins
	// Each link is the round trip between two such players, by that way.
	relayedLink, directLink string
	between                 func()               // follows each Update
	home                    string               // the relay that it dials
	links                   map[string]string    // to some relays, instead of relayedLink
	game                    func() rollback.Game // instead of world
	pad                     func(read int) rollback.Input

	address                 netip.Addr
	router                  *netsim.Router
	cutDirect, silent, deaf atomic.Bool
	sentDirect              atomic.Int64
	id                      atomic.Pointer[string] // of the match that it plays

	relay   *netplay.Relay
	conn    *netplay.Conn
	playing *netplay.Match
	err     error
	replay  bytes.Buffer
	newAt   []time.Time
	paths   []netplay.Path // each change
}

func (w *internet) player(nat netsim.NAT) *player {
	number := len(w.players) + 1
	p := &player{
		w: w, home: relayAddress, last: winningFrame, relayedLink: "rtt=100ms", directLink: "rtt=60ms",
		match:   netplay.MatchConfig{Delay: 2, Window: 8, Frames: 240},
		address: netip.AddrFrom4([4]byte{198, 18, byte(number >> 8), byte(number)}),
	}
	if nat != public {
		p.router = w.network.AddRouter(p.address, nat)
	}
	p.options = netplay.Options{Game: "test", Rules: 1, Name: fmt.Sprint("p", number), Key: netplay.NewKey()}
	p.options.ListenPacket = func(string) (net.PacketConn, error) { return p.openSocket(number) }
	p.config.DialTCP = func(_ context.Context, address string) (net.Conn, error) {
		if p.silent.Load() || p.deaf.Load() {
			return nil, net.ErrClosed
		}
		return w.dialTCP(address, p.address)
	}
	w.players = append(w.players, p)
	return p
}

func (w *internet) pair(a, b netsim.NAT) []*player { return []*player{w.player(a), w.player(b)} }

// twoLinks sends by one link to the relay, and by another to anywhere else.
type twoLinks struct {
	net.PacketConn // the relayed one
	direct         net.PacketConn
	special        map[string]net.PacketConn
	player         *player
}

type keptOpen struct{ net.PacketConn }

func (keptOpen) Close() error { return nil }

func (s twoLinks) WriteTo(datagram []byte, to net.Addr) (int, error) {
	switch {
	case s.player.silent.Load():
	case s.special[to.String()] != nil:
		return s.special[to.String()].WriteTo(datagram, to)
	case strings.HasPrefix(to.String(), "192.0.2."):
		return s.PacketConn.WriteTo(datagram, to)
	case !s.player.cutDirect.Load():
		s.player.sentDirect.Add(1)
		return s.direct.WriteTo(datagram, to)
	}
	return len(datagram), nil
}

func (s twoLinks) ReadFrom(buffer []byte) (size int, from net.Addr, err error) {
	for {
		if size, from, err = s.PacketConn.ReadFrom(buffer); err != nil || !s.player.deaf.Load() {
			return size, from, err
		}
	}
}

func (s twoLinks) WriteToTTL(datagram []byte, to net.Addr, ttl int) error {
	return s.PacketConn.(interface {
		WriteToTTL([]byte, net.Addr, int) error
	}).WriteToTTL(datagram, to, ttl)
}

func (s twoLinks) Close() error {
	for _, socket := range s.special {
		_ = socket.Close()
	}
	_ = s.direct.Close()
	return s.PacketConn.Close()
}

func (p *player) openSocket(number int) (socket net.PacketConn, err error) {
	if p.router != nil {
		socket, err = p.router.ListenPacket(fmt.Sprintf("10.0.%d.%d:0", number>>8, number&255))
	} else {
		socket, err = p.w.network.ListenPacket(p.address.String() + ":0")
	}
	if err != nil {
		return nil, err
	}
	shape := func(socket net.PacketConn, text string, direction netsim.Direction) net.PacketConn {
		link, err := netsim.ParseLink(text)
		if err != nil {
			panic(err)
		}
		return netsim.Shape(socket, netsim.NewPipe(link, direction, uint64(number)))
	}
	special := map[string]net.PacketConn{}
	for address, link := range p.links {
		special[address] = shape(keptOpen{socket}, link, netsim.Up)
	}
	return twoLinks{shape(socket, p.relayedLink, netsim.Up), shape(keptOpen{socket}, p.directLink, netsim.Down), special, p}, nil
}

func (p *player) tryDial() error {
	p.relay, p.err = netplay.DialRelay(p.w.t.Context(), p.home, p.options, p.config)
	return p.err
}

func (p *player) dial() *player {
	require.NoError(p.w.t, p.tryDial())
	return p
}

func (p *player) close() {
	if p.relay != nil {
		_ = p.relay.Close()
	}
}

// enter has the players dial, and take their seats in order.
func enter(code string, players []*player) []*player {
	for _, p := range players {
		require.NoError(p.w.t, p.dial().relay.Enter(p.w.t.Context(), code))
	}
	return players
}

func (p *player) newGame() rollback.Game {
	if p.match.Setup = fmt.Append(nil, p.last); p.game != nil {
		return p.game()
	}
	return newGame(func() { p.noteFrame(rollback.PassNew) }, p.last)
}

func (p *player) noteFrame(pass rollback.Pass) {
	if pass == rollback.PassNew {
		p.newAt = append(p.newAt, time.Now())
	}
}

func (p *player) start() {
	game := p.newGame()
	p.replay.Reset()
	p.match.Replay = &p.replay
	p.playing, p.err = p.conn.Play(p.w.t.Context(), game, p.match)
}

// play gets ready, and runs one match to its end.
func (p *player) play() {
	ctx := p.w.t.Context()
	if p.err = p.relay.Choose([]byte(p.options.Name), true); p.err != nil {
		return
	}
	if p.conn, _, p.err = p.relay.Await(ctx); p.err != nil {
		return
	}
	if p.start(); p.err == nil {
		p.loop()
	}
}

// loop changes its input about eight times a second. It stops, as if killed, if the player goes silent.
func (p *player) loop() {
	random, input := fixed.NewRand(uint64(p.address.As4()[3])+uint64(p.playing.Frame())), rollback.Input(0)
	reads := 0
	for p.id.Store(new(p.playing.ID())); !p.playing.Done() && !p.silent.Load(); {
		time.Sleep(time.Until(p.playing.Next()))
		if path := p.conn.Stats().Path; len(p.paths) == 0 || path != p.path() {
			p.paths = append(p.paths, path)
		}
		p.playing.Update(func() rollback.Input {
			if reads++; p.pad != nil {
				return p.pad(reads - 1)
			}
			if random.IntN(15) < 2 {
				input = rollback.Input(random.IntN(256))
			}
			return input
		})
		if p.between != nil {
			p.between()
		}
	}
}

func (p *player) path() netplay.Path { return p.paths[len(p.paths)-1] }

// atFrames acts once as the match reaches each frame.
func (p *player) atFrames(acts map[rollback.Frame]func()) {
	p.between = func() {
		for frame, act := range acts {
			if p.playing.Frame() >= frame {
				delete(acts, frame)
				act()
			}
		}
	}
}

func (p *player) withJournal() *player {
	p.config.Journal = filepath.Join(p.w.t.TempDir(), "journal")
	return p
}

// finish plays a match, and requires agreement.
func finish(players []*player) {
	each(players, (*player).play)
	requireAgreement(players)
}

// requireAgreement also requires that the players and the relay have the same replay, and that it verifies.
func requireAgreement(players []*player) {
	first, t := players[0], players[0].w.t
	for _, p := range players {
		require.NoError(t, p.err)
		require.NoError(t, p.playing.Err())
		require.Equal(t, rollback.OutcomeFinished, p.playing.Result().Outcome)
		require.Equal(t, first.playing.Result(), p.playing.Result())
		require.Equal(t, first.replay.Bytes(), p.replay.Bytes())
	}
	require.Equal(t, first.replay.Bytes(), first.w.recording(first.playing.ID()), "the relay's recording")
	recording, err := replay.Read(bytes.NewReader(first.replay.Bytes()))
	require.NoError(t, err)
	verdict, err := recording.Verify(newGame(nil, first.last))
	require.NoError(t, err)
	require.Equal(t, first.playing.Result().Checksum, verdict.Checksum)
}

func setFrames(players []*player, frames rollback.Frame) []*player {
	for _, p := range players {
		p.match.Frames = frames
	}
	return players
}

func setLinks(players []*player, direct, relayed string) []*player {
	for _, p := range players {
		p.directLink, p.relayedLink = direct, relayed
	}
	return players
}
