package relay_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

// successor is another process of the same player.
func (p *player) successor(nat netsim.NAT) *player {
	next := p.w.player(nat)
	next.options.Key, next.options.Name, next.config.Journal, next.match, next.last = p.options.Key, p.options.Name, p.config.Journal, p.match, p.last
	next.relayedLink, next.directLink = p.relayedLink, p.directLink
	return next
}

func (p *player) killAt(frame rollback.Frame) {
	p.atFrames(map[rollback.Frame]func(){frame: func() { p.silent.Store(true) }})
}

func (p *player) rejoin() {
	if p.tryDial() == nil {
		p.resume()
	}
}

func (p *player) resume() {
	p.match.Replay = &p.replay
	if p.conn, p.playing, p.err = p.relay.Rejoin(p.w.t.Context(), p.newGame(), p.match); p.err == nil {
		p.loop()
	}
}

func TestKilledPlayerRejoinsWithinThreeSecondsAndTheMatchEndsInAgreement(t *testing.T) {
	for _, c := range []struct {
		victim int
		nat    netsim.NAT
		away   time.Duration
		link   string
	}{
		{0, netsim.PortRestricted, 0, "rtt=100ms"},
		{1, netsim.PortRestricted, 30 * second, "rtt=100ms"},
		{0, netsim.Symmetric, 5 * second, "rtt=100ms,jitter=20ms,loss=5%"},
	} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			players := setFrames(setLinks(w.pair(c.nat, c.nat), "rtt=60ms", c.link), 5600)
			victim, survivor := players[c.victim].withJournal(), players[1-c.victim]
			victim.killAt(5000)
			next, deadline := victim.successor(c.nat), time.Hour
			survivor.between = func() { deadline = min(deadline, survivor.conn.Stats().Patience) }
			var restart time.Time
			each(enter("crash", players), func(p *player) {
				if p.play(); p == victim {
					time.Sleep(c.away)
					restart = time.Now()
					next.rejoin()
				}
			})
			requireAgreement([]*player{survivor, next})
			t.Log("playing again after", next.newAt[0].Sub(restart))
			assert.WithinDuration(t, restart, next.newAt[0], 3*second)
			assert.InDelta(t, 600, len(next.newAt), 10)
			assert.Equal(t, survivor.paths[0] == netplay.PathDirect || c.nat != netsim.Symmetric, next.path() == netplay.PathDirect)
			assert.InDelta(t, 33*second-c.away, deadline, float64(1500*ms), "the countdown")
			assert.NoFileExists(t, next.config.Journal)

			finish(setFrames([]*player{survivor, next}, 60))
		})
	}
}

func TestBothPlayersCanCrashAndOneCanCrashTwice(t *testing.T) {
	inBubble(t, relay.Config{}, func(_ *testing.T, w *internet) {
		players := setFrames(w.pair(public, public), 900)
		var seconds []*player
		for _, p := range players {
			p.withJournal().killAt(300)
			seconds = append(seconds, p.successor(public))
		}
		seconds[0].killAt(600)
		third := seconds[0].successor(public)
		each(enter("crash", players), (*player).play)
		each(seconds, func(p *player) {
			if p.rejoin(); p == seconds[0] {
				third.rejoin()
			}
		})
		requireAgreement([]*player{third, seconds[1]})
	})
}

func TestPlayerWhoComesBackTooLateOrWithNoJournalHasNothingToRejoin(t *testing.T) {
	damaged := filepath.Join(t.TempDir(), "journal")
	require.NoError(t, os.WriteFile(damaged, []byte("{\"version\":1}\n\x80"), 0o600))
	for _, late := range []bool{true, false} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			players := setFrames(w.pair(public, public), 900)
			players[0].withJournal().killAt(300)
			next := players[0].successor(public)
			each(enter("crash", players), func(p *player) {
				if p.play(); p != players[0] {
					return
				}
				if late {
					time.Sleep(40 * second)
				} else {
					next.config.Journal = damaged
				}
				if assert.NoError(t, next.tryDial()) {
					_, ok := next.relay.Unfinished()
					assert.False(t, ok)
					assert.NoError(t, next.relay.Enter(t.Context(), "elsewhere"))
				}
			})
			require.ErrorIs(t, players[1].playing.Err(), netplay.ErrDisconnected)
			assert.NotEmpty(t, w.recording(players[1].playing.ID()), "the relay keeps what there was")
		})
	}
}

// audience is a spectator's view of one match.
type audience struct {
	broadcast *netplay.Broadcast
	newAt     []time.Time
	liveFrame rollback.Frame
	err       error
}

func (p *player) watch(code string) audience { return p.watchBy((*netplay.Relay).Spectate, code) }

func (p *player) watchBy(spectate func(*netplay.Relay, context.Context, string) error, name string) (a audience) {
	ctx := p.w.t.Context()
	if a.err = p.tryDial(); a.err == nil {
		a.err = spectate(p.relay, ctx, name)
	}
	if a.err == nil {
		a.broadcast, a.err = p.relay.Watch(ctx)
	}
	game := newGame(func() {
		if a.newAt = append(a.newAt, time.Now()); len(a.newAt) == 1 {
			a.liveFrame = a.broadcast.Frame()
		}
	}, p.last)
	if p.game != nil {
		game = p.game()
	}
	for a.err == nil && !a.broadcast.Done() && !p.silent.Load() {
		a.broadcast.Update(game)
		time.Sleep(time.Until(a.broadcast.Next()))
	}
	return a
}

func TestSpectatorWhoJoinsOnFrame5000IsLiveWithinTwoSecondsAndEndsOnTheChecksum(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players, spectator := setFrames(w.pair(public, public), 0), w.player(netsim.Symmetric)
		for _, p := range w.players {
			p.last, p.relayedLink = 6200, "rtt=100ms,jitter=10ms,loss=2%"
		}
		seen, joined := make(chan audience, 1), time.Time{}
		players[0].atFrames(map[rollback.Frame]func(){5000: func() {
			joined = time.Now()
			go func() { seen <- spectator.watch("show") }()
		}})
		finish(enter("show", players))
		a := <-seen
		require.NoError(t, a.err)
		assert.Equal(t, players[0].playing.Result(), a.broadcast.Result())
		t.Log("live after", a.newAt[0].Sub(joined), "and behind by", a.newAt[0].Sub(players[0].newAt[a.liveFrame]))
		assert.WithinDuration(t, joined, a.newAt[0], 2*second)
		assert.WithinDuration(t, players[0].newAt[a.liveFrame], a.newAt[0], second)
		assert.InEpsilon(t, time.Duration(len(a.newAt))*rollback.DefaultPeriod, a.newAt[len(a.newAt)-1].Sub(a.newAt[0]), 0.02, "it plays smoothly")
	})
}

func TestHundredSpectatorsAndOnesWhoDieChangeNothingForThePlayers(t *testing.T) {
	type experience struct {
		stalls, depth int
		hitch         time.Duration
		kilobytes     int64
	}
	var experiences []experience
	for _, count := range []int{0, 100} {
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			players := enter("show", setFrames(w.pair(netsim.Symmetric, netsim.Symmetric), 600))
			var spectators []*player
			for range count {
				spectators = append(spectators, w.player(public))
			}
			players[0].atFrames(map[rollback.Frame]func(){200: func() {
				for _, p := range spectators[:count/10] {
					p.silent.Store(true)
				}
			}})
			results := make(chan rollback.Result, count)
			each(slices.Concat(players, spectators), func(p *player) {
				if slices.Contains(players, p) {
					p.play()
				} else if a := p.watch("show"); assert.NoError(t, a.err) && !p.silent.Load() {
					results <- a.broadcast.Result()
				}
			})
			stats, sent := players[0].playing.Stats(), players[0].relay.Stats().BytesSent
			experiences = append(experiences, experience{stats.StalledFrames, stats.MaxRollback, stats.LongestHitch.Round(ms), sent / 1000})
			requireAgreement(players)
			require.Len(t, results, count*9/10)
			for range len(results) {
				assert.Equal(t, players[0].playing.Result(), <-results)
			}
		})
	}
	assert.InDelta(t, experiences[0].kilobytes, experiences[1].kilobytes, 1)
	experiences[1].kilobytes = experiences[0].kilobytes
	assert.Equal(t, experiences[0], experiences[1])
}

func TestSpectatorIsToldOfAPlayerLeaving(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players, spectator := enter("show", w.pair(public, public)), w.player(public)
		players[1].atFrames(map[rollback.Frame]func(){150: func() { players[1].playing.Leave() }})
		seen := make(chan audience, 1)
		go func() { seen <- spectator.watch("show") }()
		each(players, (*player).play)
		a := <-seen
		require.ErrorContains(t, a.broadcast.Err(), "a player left")
		assert.InDelta(t, 150, int(a.broadcast.Result().Frames), 10)
	})
}
