package menu

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const relayHost = "192.0.2.1"

// testNetwork is a relay and its players, all in memory and in virtual time.
type testNetwork struct {
	t       *testing.T
	network netsim.Network
	tcp     atomic.Pointer[pipeListener]
	server  *relay.Server
	players []*player
	// link is the round trip between two players who arrive from now on.
	link string
}

// player is a testGame on the testNetwork. Whenever one has a frame, so have all that are not frozen.
type player struct {
	testDevice
	host   string
	frozen bool
	// hidden has it updated as a window is that is not being drawn.
	hidden bool
	// offline stops all that it sends, and deaf all that it receives.
	offline, deaf atomic.Bool
}

// testSocket is a player's socket.
type testSocket struct {
	net.PacketConn
	offline, deaf *atomic.Bool
}

func (c testSocket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	for {
		size, from, err := c.PacketConn.ReadFrom(buffer)
		if err != nil || !c.deaf.Load() {
			return size, from, err
		}
	}
}

func (c testSocket) WriteTo(packet []byte, to net.Addr) (int, error) {
	if c.offline.Load() {
		return len(packet), nil
	}
	return c.PacketConn.WriteTo(packet, to)
}

func onTestNetwork(t *testing.T, test func(*testing.T, *testNetwork)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := &testNetwork{t: t, link: "rtt=80ms,jitter=5ms,loss=2%"}
		w.startRelay(relay.Config{Key: netplay.Key{1}})
		t.Cleanup(w.stopRelay)
		test(t, w)
	})
}

func (w *testNetwork) startRelay(config relay.Config) {
	udp, err := w.network.ListenPacket(relayHost + ":7777")
	require.NoError(w.t, err)
	w.tcp.Store(&pipeListener{conns: make(chan net.Conn), closed: make(chan struct{})})
	config.Games = []relay.Game{{Name: fight.GameID, Rules: fight.RulesVersion, NewestRules: roster.NewestRules(), Open: func(header replay.Header) (relay.Simulation, error) {
		d, err := duel.FromHeader(header)
		if err != nil {
			return relay.Simulation{}, err
		}
		return relay.Simulation{Game: d.Game, Decided: func() (rollback.Player, bool) {
			side, decided := d.State.Decided(d.Data)
			return rollback.Player(side - 1), decided
		}}, nil
	}}}
	w.server, err = relay.Start(config, udp, w.tcp.Load())
	require.NoError(w.t, err)
}

// withArchive replaces the relay with one that rates, and that with an address is part of a service.
func (w *testNetwork) withArchive(address string) {
	archive, err := relay.OpenArchive(w.t.Context(), filepath.Join(w.t.TempDir(), "relay.db"))
	require.NoError(w.t, err)
	w.stopRelay()
	w.startRelay(relay.Config{Key: netplay.Key{1}, Archive: archive, Address: address})
	w.t.Cleanup(func() {
		w.stopRelay()
		require.NoError(w.t, archive.Close())
	})
}

func (w *testNetwork) stopRelay() {
	over, cancel := context.WithCancel(context.Background())
	cancel()
	_ = w.server.Shutdown(over) // whatever is still running is meant to be cut off
}

// briefRoster has matches of one five-second round, and whatever edits are made to Ash.
func briefRoster(t *testing.T, ashEdits ...string) *roster.Roster {
	t.Helper()
	folder := fstest.MapFS{}
	require.NoError(t, fs.WalkDir(assets.Classic(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			folder[path] = &fstest.MapFile{}
			folder[path].Data, err = fs.ReadFile(assets.Classic(), path)
		}
		return err
	}))
	for path, lines := range map[string][]string{"system.toml": {"wins = 1", "seconds = 5", "intro = 20", "outro = 20", "slow_ko = 5"}, "fighters/ash/fighter.toml": ashEdits} {
		for _, line := range lines {
			folder[path].Data = regexp.MustCompile(`(?m)^`+strings.Fields(line)[0]+` = \d+`).ReplaceAll(folder[path].Data, []byte(line))
		}
	}
	content, err := roster.Load(folder)
	require.NoError(t, err)
	return content
}

// addPlayer starts a game with a new profile.
func (w *testNetwork) addPlayer(changes ...func(*Config)) *player {
	return w.addPlayerWith(profile.Dir(w.t.TempDir()), changes...)
}

func (w *testNetwork) addPlayerWith(dir profile.Dir, changes ...func(*Config)) *player {
	p := &player{host: fmt.Sprintf("198.51.100.%d", len(w.players)+1)}
	link, err := netsim.ParseLink(w.link)
	require.NoError(w.t, err)
	seed := uint64(len(w.players))
	wired := func(config *Config) {
		config.Roster = briefRoster(w.t)
		config.Online.Options.ListenPacket = func(address string) (net.PacketConn, error) {
			socket, err := w.network.ListenPacket(p.host + address)
			if err != nil {
				return nil, err
			}
			return netsim.Shape(testSocket{socket, &p.offline, &p.deaf}, netsim.NewPipe(link, 0, seed)), nil
		}
		config.Online.Relay.DialTCP = func(_ context.Context, address string) (net.Conn, error) {
			if p.offline.Load() || p.deaf.Load() || address != relayHost+":7777" {
				return nil, net.ErrClosed
			}
			return w.tcp.Load().dial(p.host)
		}
	}
	p.testDevice = testGameAt(w.t, dir, append([]func(*Config){wired}, changes...)...).keyboardDevice()
	w.players = append(w.players, p)
	p.between = func() {
		for _, other := range w.players {
			if other.hidden {
				other.UpdateUndrawn(rollback.DefaultPeriod, true)
			} else if other != p && !other.frozen {
				other.Update(controls.Snapshot{Pads: slices.Clone(other.pads)}, rollback.DefaultPeriod)
			}
		}
		time.Sleep(rollback.DefaultPeriod)
	}
	return p
}

// named starts a game at its online menu, with a name and the relay already chosen.
func (w *testNetwork) named(name string, changes ...func(*Config)) *player {
	p := w.addPlayer(changes...)
	p.settings.Online.Name, p.settings.Online.Relay = name, relayHost+":7777"
	p.choose("Online")
	return p
}

// inRoom seats two players in the room DOJO.
func (w *testNetwork) inRoom(changes ...func(*Config)) (one, two *player) {
	one, two = w.named("Ann"), w.named("Bo", changes...)
	one.enter("Enter a room", "dojo")
	two.enter("Enter a room", "dojo")
	return one, two
}

func (p *player) write(text string) {
	p.typed = []rune(text)
	p.keys("enter")
}

func (p *player) enter(label, text string) {
	p.t.Helper()
	p.choose(label)
	p.write(text)
	p.await("lobby")
}

// spell writes with a pad alone.
func (p *player) spell(text string) {
	p.t.Helper()
	e := p.top().(*textEntry)
	for _, character := range text {
		label := strings.ReplaceAll(string(character), " ", keySpace)
		row := slices.IndexFunc(e.keys(), func(keys []scene.Key) bool {
			return slices.ContainsFunc(keys, func(key scene.Key) bool { return key.Label == label })
		})
		require.GreaterOrEqual(p.t, row, 0, label)
		for e.row != row {
			p.down()
		}
		for key, _ := e.chosen(); key.Label != label; key, _ = e.chosen() {
			p.right()
		}
		p.confirm()
	}
	p.pause()
}

// until lets up to two minutes pass.
func (p *player) until(what string, done func() bool) {
	p.t.Helper()
	for range 7200 {
		if done() {
			return
		}
		p.wait(1)
	}
	require.FailNow(p.t, "it never happened", "%s; the screen is %s, %v", what, p.top().name(), p.alerts)
}

func (p *player) awaitStatus(status string) {
	p.t.Helper()
	p.until(status, func() bool { return strings.Contains(p.lobby.Status(), status) })
}

func (p *player) awaitBanner(text string) {
	p.t.Helper()
	p.until(text, func() bool {
		return p.lobby.matchScreen != nil && strings.Contains(p.lobby.matchScreen.labels.Message, text)
	})
}

func (p *player) awaitAlert(text string) {
	p.t.Helper()
	p.until("an alert", func() bool { return len(p.alerts) > 0 })
	require.Contains(p.t, p.alerts[0], text)
	p.confirm()
}

// fightFirst takes two players who have just met into a match.
func fightFirst(players ...*player) {
	for _, p := range players {
		p.choose("Ready")
	}
	accept(players...)
}

func accept(players ...*player) {
	for _, p := range players {
		p.await("offer")
		p.choose("Accept")
	}
	for _, p := range players {
		p.await("online fight")
	}
}

// beat has the player walk up and strike, against an opponent who stands still.
func (p *player) beat(toward controls.Control) {
	for p.lobby.matchScreen != nil {
		for range 20 {
			p.frame([]controls.Control{toward}, nil)
		}
		if p.lobby.matchScreen != nil {
			p.keys("c")
		}
	}
}

// pipeListener is the relay's TCP port.
type pipeListener struct {
	conns  chan net.Conn
	closed chan struct{}
}

type pipeEnd struct {
	net.Conn
	host string
}

func (p pipeEnd) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort(p.host + ":1"))
}

func (l *pipeListener) Close() error { close(l.closed); return nil }
func (*pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func (l *pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.conns:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *pipeListener) dial(from string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.conns <- pipeEnd{far, from}:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}
