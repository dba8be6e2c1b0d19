package main

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"testing"
	bubble "testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/rollback/synctest"
)

const badLink = "rtt=100ms,jitter=15ms,loss=5%"

func TestRandomPlayersFindNoDesync(t *testing.T) {
	require.NoError(t, run(t.Context(), []string{"synctest"}))
}

func TestWholeMatchOfBotsWithALeaverFindsNoDesync(t *testing.T) {
	g := newGame()
	report, err := synctest.Run(g.flat, 20000, func(frame rollback.Frame, player rollback.Player) rollback.Input {
		if player == 2 && frame > 300 {
			return rollback.Absent
		}
		return g.world.Bot(player)
	}, synctest.Config{Twin: newGame().flat, Header: replay.Header{Players: make([]string, 4)}})
	require.NoError(t, err)
	assert.True(t, report.Ended)
}

// machine is one of four players, each with a world, a session and a replay of their own.
type machine struct {
	*game
	session *rollback.Session
	inbox   [4]*netsim.Pipe // by sender
	file    bytes.Buffer
	writer  *replay.Writer
}

func TestFourPlayOnWhenOneLeaves(t *testing.T) {
	link, err := netsim.ParseLink(badLink)
	require.NoError(t, err)
	var machines [4]machine
	var now time.Duration
	for i := range machines {
		m := &machines[i]
		m.game = newGame()
		for from := range m.inbox {
			m.inbox[from] = netsim.NewPipe(link, netsim.Up, uint64(4*i+from))
		}
		m.writer, err = replay.NewWriter(&m.file, replay.Header{Game: name, Rules: rules, Players: make([]string, 4), Layout: rollback.Fingerprint(m.flat)})
		require.NoError(t, err)
		seats := []rollback.Peer{1, 2, 3, 4}
		seats[i] = rollback.Local
		m.session, err = rollback.NewSession(m.flat, rollback.Config{
			Seats: seats, Delay: 2, Window: 8, Record: m.writer.Record,
			Send: func(to rollback.Peer, packet []byte) { machines[to-1].inbox[i].Send(now, packet) },
		})
		require.NoError(t, err)
	}

	const pullsTheCable = 5 * time.Second
	for ; now < 5*time.Minute; now += rollback.DefaultPeriod {
		for i := range machines {
			m := &machines[i]
			if i == 3 && now > pullsTheCable {
				continue
			}
			for from, pipe := range m.inbox {
				for packet, at, ok := pipe.Receive(now); ok; packet, at, ok = pipe.Receive(now) {
					require.NoError(t, m.session.Receive(time.Unix(0, int64(at)), rollback.Peer(from+1), packet))
				}
			}
			m.session.Update(time.Unix(0, int64(now)), m.world.Bot)
		}
	}

	first := &machines[0]
	result := first.session.Result()
	require.Equal(t, rollback.OutcomeFinished, result.Outcome)
	assert.Contains(t, []rollback.Player{0, 1, 2}, result.Winner)
	for i := range 3 {
		m := &machines[i]
		require.NoError(t, m.writer.Finish(m.session.Result()))
		assert.Equal(t, first.file.Bytes(), m.file.Bytes())
		assert.Greater(t, m.session.Stats().Rollbacks, 100)
	}

	recording, err := replay.Read(&first.file)
	require.NoError(t, err)
	_, err = recording.Verify(newGame().flat)
	require.NoError(t, err)
	offline := newGame()
	playback := recording.Play(offline.flat)
	playback.Seek(60)
	for offline.world.Pucks[3].Afloat {
		require.True(t, playback.Step())
	}
	assert.InDelta(t, 300, int(playback.Frame()), 5, "the leaver sinks when their inputs end")
	assert.Equal(t, rollback.Absent, recording.Input(playback.Frame()-1, 3))
}

// noCallers is a TCP port that nobody dials.
type noCallers chan struct{}

func (l noCallers) Accept() (net.Conn, error) { <-l; return nil, net.ErrClosed }
func (l noCallers) Addr() net.Addr            { return &net.TCPAddr{} }
func (l noCallers) Close() error {
	select {
	case <-l:
	default:
		close(l)
	}
	return nil
}

func TestTwoBotsPlayThroughTheRelayThatRefereesThem(t *testing.T) {
	t.Chdir(t.TempDir())
	var log bytes.Buffer
	bubble.Test(t, func(t *testing.T) {
		const address = "192.0.2.1:7777" // in memory
		var network netsim.Network
		link, err := netsim.ParseLink(badLink)
		require.NoError(t, err)
		udp, err := network.ListenPacket(address)
		require.NoError(t, err)
		ctx, stop := context.WithCancel(t.Context())
		var server, players sync.WaitGroup
		server.Go(func() { assert.NoError(t, serve(ctx, udp, make(noCallers), &log)) })
		for i, host := range []string{"192.0.2.2:0", "192.0.2.3:0"} {
			options := netplay.Options{Game: name, Rules: rules, ListenPacket: func(string) (net.PacketConn, error) {
				socket, err := network.ListenPacket(host)
				return netsim.Shape(socket, netsim.NewPipe(link, netsim.Up, uint64(i))), err
			}}
			players.Go(func() { assert.NoError(t, play(ctx, options, address, "floe", true)) })
		}
		players.Wait()
		bubble.Wait()
		stop()
		server.Wait()
	})

	paths, err := filepath.Glob("*.bsr")
	require.NoError(t, err)
	require.Len(t, paths, 2)
	one, err := os.ReadFile(paths[0])
	require.NoError(t, err)
	two, err := os.ReadFile(paths[1])
	require.NoError(t, err)
	assert.Equal(t, one, two)
	recording, err := replay.Read(bytes.NewReader(one))
	require.NoError(t, err)
	assert.Equal(t, rollback.OutcomeFinished, recording.Result.Outcome)
	_, err = recording.Verify(newGame().flat)
	require.NoError(t, err)
	assert.Contains(t, log.String(), fmt.Sprintf("verdict=valid winner=%d", recording.Result.Winner+1))
}

func TestBadArgumentsAndFilesSayWhatIsWrong(t *testing.T) {
	require.ErrorContains(t, run(t.Context(), []string{"play"}), "usage:")
	require.ErrorIs(t, run(t.Context(), []string{"replay", "main.go"}), replay.ErrForeign)
	require.ErrorContains(t, run(t.Context(), []string{"replay", "../../rollback/replay/testdata/v1.bsr"}), "another game")
}
