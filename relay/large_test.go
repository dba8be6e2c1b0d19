package relay_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// continent is a large state. Its first step fills Noise, which does not compress.
type continent[Rest any] struct {
	Noise [2 << 20]byte
	Rest  Rest
	Gold  uint32
}

// largeGame describes a match that side 2 wins.
type largeGame struct {
	frames   rollback.Frame
	stepTime time.Duration
	make     func(step func(noise []byte, gold *uint32, tick *rollback.Tick)) (rollback.Game, error)
}

func sized[Rest any](frames rollback.Frame, stepTime time.Duration) largeGame {
	return largeGame{frames, stepTime, func(step func([]byte, *uint32, *rollback.Tick)) (rollback.Game, error) {
		return rollback.Tracked(&continent[Rest]{}, func(c *continent[Rest], tick *rollback.Tick) {
			if tick.Frame == 0 {
				_, _ = rand.NewChaCha8([32]byte{}).Read(rollback.Mark(tick, &c.Noise)[:])
			}
			step(c.Noise[:], &c.Gold, tick)
		})
	}}
}

func eightMiB(frames rollback.Frame, stepTime time.Duration) largeGame {
	return sized[[6 << 20]byte](frames, stepTime)
}

// game calls watch on each step, which may damage the state by returning true.
func (g largeGame) game(watch func(*rollback.Tick) (damage bool)) rollback.Game {
	game, err := g.make(func(noise []byte, gold *uint32, tick *rollback.Tick) {
		time.Sleep(g.stepTime)
		*rollback.Mark(tick, &noise[int(tick.Frame)*4099%len(noise)]) += byte(tick.Inputs[0] + 3*tick.Inputs[1] + 1)
		if watch != nil && watch(tick) {
			*rollback.Mark(tick, gold)++
		}
		if tick.Frame == g.frames-1 {
			tick.End(1)
		}
	})
	if err != nil {
		panic(err)
	}
	return game
}

func (g largeGame) referee() relay.Config {
	return relay.Config{Games: []relay.Game{{Name: "test", Rules: 1, Open: func(replay.Header) (relay.Simulation, error) {
		return relay.Simulation{Game: g.game(nil)}, nil
	}}}}
}

func (p *player) playingLarge(g largeGame, damaged func(*rollback.Tick) bool) *player {
	p.match.Frames = 0
	p.game = func() rollback.Game {
		return g.game(func(tick *rollback.Tick) bool {
			p.noteFrame(tick.Pass)
			return damaged != nil && damaged(tick)
		})
	}
	return p
}

// throttle starts the relay again, with a round trip of 100 ms to each player and one link of that rate to all of them.
func (w *internet) throttle(kilobits int, loss float64) {
	const slots = 10_000
	var trace strings.Builder
	for slot := range slots {
		fmt.Fprintln(&trace, max((slot+1)*1500*8/kilobits, 1))
	}
	path := filepath.Join(w.t.TempDir(), "trace")
	require.NoError(w.t, os.WriteFile(path, []byte(trace.String()), 0o600))
	capacity, err := netsim.ReadTrace(path)
	require.NoError(w.t, err)
	link := netsim.Link{RoundTrip: 100 * ms, Loss: loss, Traces: [2]*netsim.Trace{capacity, capacity}}
	w.wrapSocket = func(socket net.PacketConn) net.PacketConn {
		return netsim.Shape(socket, netsim.NewPipe(link, netsim.Down, 1))
	}
	w.kill(relayAddress)
	w.start(relayAddress)
	w.server = w.node(relayAddress).server
}

// catchingUp is what was seen of a player or a spectator on its way to the present.
type catchingUp struct {
	took, longestCall time.Duration
	progress          []float64
}

func (c *catchingUp) time(call func()) {
	started := time.Now()
	call()
	c.longestCall = max(c.longestCall, time.Since(started))
}

func (c *catchingUp) note(progress float64, catchingUp bool) {
	if catchingUp {
		c.progress = append(c.progress, progress)
	}
}

func (c *catchingUp) require(t *testing.T, who string, within time.Duration) {
	t.Helper()
	t.Logf("%s after %v; the longest call took %v", who, c.took, c.longestCall)
	assert.Less(t, c.took, within, who)
	assert.Less(t, c.longestCall, 60*ms, who)
	require.Greater(t, len(c.progress), 10, who)
	assert.IsNonDecreasing(t, c.progress, who)
	assert.Greater(t, c.progress[len(c.progress)-1], 0.9, who)
}

// watchLate enters as a spectator, and watches to the end.
func (p *player) watchLate(g largeGame) (*netplay.Broadcast, *catchingUp) {
	seen, started := &catchingUp{}, time.Now()
	require.NoError(p.w.t, p.dial().relay.Spectate(p.w.t.Context(), "dojo"))
	broadcast, err := p.relay.Watch(p.w.t.Context())
	require.NoError(p.w.t, err)
	game := g.game(func(tick *rollback.Tick) bool {
		if tick.Pass == rollback.PassNew && seen.took == 0 {
			seen.took = time.Since(started)
		}
		return false
	})
	for refresh := time.NewTicker(rollback.DefaultPeriod); !broadcast.Done(); <-refresh.C {
		seen.time(func() { broadcast.Update(game) })
		seen.note(broadcast.CatchingUp())
	}
	return broadcast, seen
}

// rejoinTimed counts a player as playing once it reads its controller again.
func (p *player) rejoinTimed() *catchingUp {
	seen, started := &catchingUp{}, time.Now()
	p.match.Replay = &p.replay
	p.conn, p.playing, p.err = p.dial().relay.Rejoin(p.w.t.Context(), p.newGame(), p.match)
	require.NoError(p.w.t, p.err)
	for refresh := time.NewTicker(rollback.DefaultPeriod); seen.took == 0 && !p.playing.Done(); <-refresh.C {
		seen.time(func() {
			p.playing.Update(func() rollback.Input {
				seen.took = time.Since(started)
				return 0
			})
		})
		seen.note(p.playing.CatchingUp())
	}
	p.loop()
	return seen
}

// crashAndWatch has a spectator come, and then a player crash and come back, at about that frame of a game
// with 8 MiB of state and a step of 3 ms.
func crashAndWatch(t *testing.T, frame rollback.Frame) {
	t.Helper()
	g := eightMiB(frame+900, 3*ms)
	inBubble(t, g.referee(), func(t *testing.T, w *internet) {
		w.throttle(20_000, 0)
		victim, survivor := w.player(public).playingLarge(g, nil).withJournal(), w.player(public).playingLarge(g, nil)
		next, spectator := victim.successor(public).playingLarge(g, nil), w.player(public)
		victim.killAt(frame + 420)
		late := make(chan struct{})
		survivor.atFrames(map[rollback.Frame]func(){frame: func() { close(late) }})
		for _, p := range []*player{survivor, next} {
			earlier := p.between
			p.between = func() {
				if earlier != nil {
					earlier()
				}
				assert.NotContains(t, p.playing.Notice(), "repair", "nothing was wrong with the match")
			}
		}
		var broadcast *netplay.Broadcast
		var watched, rejoined *catchingUp
		each(append(enter("dojo", []*player{victim, survivor}), spectator), func(p *player) {
			if p == spectator {
				<-late
				broadcast, watched = p.watchLate(g)
			} else if p.play(); p == victim {
				rejoined = next.rejoinTimed()
			}
		})
		watched.require(t, "the spectator is live", 5*second)
		rejoined.require(t, "the player is playing", 5*second)
		assert.Equal(t, "valid", next.verdict().Kind)
		assert.Equal(t, survivor.playing.Result(), next.playing.Result())
		assert.Equal(t, survivor.playing.Result(), broadcast.Result())
		assert.True(t, bytes.Equal(w.recording(next.playing.ID()), next.replay.Bytes()), "the replay is whole")
		assert.Zero(t, w.server.Stats().Dropped["rate"])
	})
}

func TestAPlayerAndASpectatorStartFromASnapshotAfterThreeMinutesOfASlowGame(t *testing.T) {
	crashAndWatch(t, 3*60*60)
}

func TestASpectatorWhoseSnapshotIsCutShortByARestartStillEndsInAgreement(t *testing.T) {
	g := eightMiB(1200, ms)
	withRelays(t, g.referee(), 1, func(t *testing.T, w *internet) {
		w.throttle(5000, 0.02)
		players, spectator := []*player{w.player(public).playingLarge(g, nil), w.player(public).playingLarge(g, nil)}, w.player(public)
		var broadcast *netplay.Broadcast
		during(enter("dojo", players), 10*second, func() {
			time.AfterFunc(2*second, func() {
				w.kill(relayAddress)
				w.start(relayAddress)
			})
			var watched *catchingUp
			broadcast, watched = spectator.watchLate(g)
			assert.NotEmpty(t, watched.progress)
		})
		assert.Equal(t, rollback.OutcomeFinished, broadcast.Result().Outcome)
		assert.Equal(t, players[0].playing.Result(), broadcast.Result())
	})
}

func TestWithNoRefereeThePastIsSimulatedASliceAtATime(t *testing.T) {
	g := eightMiB(1500, 3*ms)
	inBubble(t, relay.Config{Games: []relay.Game{}}, func(t *testing.T, w *internet) {
		victim, survivor := w.player(public).playingLarge(g, nil).withJournal(), w.player(public).playingLarge(g, nil)
		next, spectator := victim.successor(public).playingLarge(g, nil), w.player(public)
		victim.killAt(1200)
		var notice string
		survivor.atFrames(map[rollback.Frame]func(){1: func() { notice = survivor.playing.Notice() }})
		each(append(enter("dojo", []*player{victim, survivor}), spectator), func(p *player) {
			if p == spectator {
				time.Sleep(12 * second)
				broadcast, watched := p.watchLate(g)
				watched.require(t, "the spectator is live", 10*second)
				assert.NoError(t, broadcast.Err())
			} else if p.play(); p == victim {
				next.rejoinTimed().require(t, "the player is playing", 10*second)
			}
		})
		assert.Equal(t, rollback.OutcomeFinished, next.playing.Result().Outcome)
		assert.Equal(t, survivor.playing.Result(), next.playing.Result())
		assert.Equal(t, "This match is unrated: the relay does not have this game, or not this version", notice)
	})
}

func TestAStateOf64MiBIsReportedOnAndRepairedByTheReferee(t *testing.T) {
	g := sized[[wire.MaxSnapshotBytes - 2<<20 - 4]byte](600, 0)
	inBubble(t, g.referee(), func(t *testing.T, w *internet) {
		damaged := func(tick *rollback.Tick) bool { return tick.Frame == 100 } // which rebuilding does not mend
		players := []*player{w.player(public).playingLarge(g, damaged), w.player(public).playingLarge(g, nil)}
		var reports []netplay.DesyncReport
		players[1].match.OnDesync = func(report netplay.DesyncReport) { reports = append(reports, report) }
		each(enter("dojo", players), (*player).play)
		for _, p := range players {
			assert.Equal(t, "valid", p.verdict().Kind)
			assert.Empty(t, p.playing.Unrefereed())
		}
		assert.Equal(t, players[0].playing.Result(), players[1].playing.Result())
		require.NotEmpty(t, reports)
		assert.Contains(t, reports[0].String(), "Gold: 0 != 1")
	})
}

func TestARepairThatTakesLongerThanTheForfeitClockBlamesNoOne(t *testing.T) {
	g := eightMiB(600, 0)
	inBubble(t, g.referee(), func(t *testing.T, w *internet) {
		w.throttle(800, 0.01) // two rulings of 2 MiB share it
		damaged := func(tick *rollback.Tick) bool { return tick.Frame == 100 }
		players, started := []*player{w.player(public).playingLarge(g, damaged), w.player(public).playingLarge(g, nil)}, time.Now()
		each(enter("dojo", players), (*player).play)
		t.Log(time.Since(started))
		assert.Greater(t, time.Since(started), 45*second)
		for _, p := range players {
			assert.Equal(t, "valid", p.verdict().Kind)
		}
	})
}

func TestAMatchWhoseStateIsTooLargeToRefereeSaysSoAtItsStart(t *testing.T) {
	g := sized[[wire.MaxSnapshotBytes]byte](120, 0)
	inBubble(t, g.referee(), func(t *testing.T, w *internet) {
		players := []*player{w.player(public).playingLarge(g, nil), w.player(public).playingLarge(g, nil)}
		var notice string
		players[0].atFrames(map[rollback.Frame]func(){30: func() { notice = players[0].playing.Notice() }})
		each(enter("dojo", players), (*player).play)
		assert.Equal(t, "This match goes on unrated: the game's state is over 64 MiB", notice)
		assert.Equal(t, rollback.OutcomeFinished, players[0].playing.Result().Outcome)
	})
}
