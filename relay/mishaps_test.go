package relay_test

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

// ready waits for the opponent, and stops short of Play.
func (p *player) ready() {
	if p.err = p.relay.Choose(nil, true); p.err == nil {
		p.conn, _, p.err = p.relay.Await(p.w.t.Context())
	}
}

func TestOpponentWhoGetsReadyAndQuitsMakesWayForAnother(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("dojo", w.pair(public, public))
		time.AfterFunc(second, func() {
			_ = players[1].relay.Choose(nil, true)
			players[1].relay.Exit()
		})
		players[0].play()
		require.ErrorIs(t, players[0].err, netplay.ErrDisconnected)
		finish(append(players[:1:1], enter("dojo", []*player{w.player(public)})...))
	})
}

func TestQueuedOpponentWhoIsReadyButNeverPlaysCostsNoOneTheirPlace(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		honest, staller := queue(w.player(public), netplay.QueueConfig{}), queue(w.player(public), netplay.QueueConfig{})
		require.NoError(t, staller.relay.Choose(nil, true))
		honest.play()
		require.ErrorIs(t, honest.err, netplay.ErrDisconnected)
		time.Sleep(5 * second)
		assert.True(t, honest.relay.Room().Queued, "and not paired with the same player again")
		staller.relay.Exit()
		finish([]*player{honest, queue(w.player(public), netplay.QueueConfig{})})
	})
}

func TestOpponentWhoNeverShakesHandsIsGivenUpOn(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		honest, mute := enter("dojo", []*player{w.player(public)})[0], w.rawClient(wire.Hello{Game: "test", Rules: 1})
		mute.say(wire.Message{Enter: &wire.Enter{Request: 1, Code: "dojo"}}, wire.Message{Pick: &wire.Pick{Ready: true}})
		done := make(chan struct{})
		go func() { honest.ready(); close(done) }()
		for range 200 {
			mute.say(wire.Message{})
		}
		<-done
		assert.EqualError(t, honest.err, "disconnected: the opponent does not answer")
	})
}

func TestCrowdThatCannotBePairedHoldsUpNoOneElse(t *testing.T) {
	inBubble(t, relay.Config{}, func(_ *testing.T, w *internet) {
		for range 100 {
			w.player(public)
		}
		each(w.players, func(p *player) { queue(p, netplay.QueueConfig{Needs: []netplay.Content{{Name: "unheard of"}}}) })
		finish([]*player{queue(w.player(public), netplay.QueueConfig{}), queue(w.player(public), netplay.QueueConfig{})})
	})
}

func TestRoomIsStillOfUseAfterACancelledPlay(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := enter("dojo", w.pair(public, public))
		each(players, (*player).ready)
		ctx, cancel := context.WithTimeout(t.Context(), second)
		defer cancel()
		_, err := players[0].conn.Play(ctx, players[0].newGame(), players[0].match)
		require.ErrorIs(t, err, context.DeadlineExceeded)
		finish(players)
	})
}

func TestSeatLeftInMidMatchIsNoStrangersUntilTheMatchIsClosed(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		seated := []*rawClient{w.rawClient(wire.Hello{Game: "test", Rules: 1}), w.rawClient(wire.Hello{Game: "test", Rules: 1})}
		for _, message := range []wire.Message{
			{Enter: &wire.Enter{Request: 1, Code: "dojo"}}, {Pick: &wire.Pick{Ready: true}}, {Begin: &wire.Begin{ID: fmt.Sprintf("%032d", 1)}},
		} {
			seated[0].say(message)
			seated[1].say(message)
		}
		seated[1].say(wire.Message{Leave: &wire.Leave{}})
		stranger := w.player(public).dial()
		require.ErrorIs(t, stranger.relay.Enter(t.Context(), "dojo"), netplay.ErrFull)
		seated[0].say(wire.Message{End: &wire.End{Outcome: rollback.OutcomeDisconnected}})
		assert.NoError(t, stranger.relay.Enter(t.Context(), "dojo"))
	})
}

// blackHole is a TCP connection whose address has changed: nothing crosses, and nothing fails.
type blackHole struct {
	net.Conn
	dead *atomic.Bool
}

func (b blackHole) Write(data []byte) (int, error) {
	if b.dead.Load() {
		return len(data), nil
	}
	return b.Conn.Write(data)
}

func (b blackHole) Read(data []byte) (int, error) {
	for {
		if size, err := b.Conn.Read(data); err != nil || !b.dead.Load() {
			return size, err
		}
	}
}

func TestSilentWebSocketIsDialledAgain(t *testing.T) {
	inBubble(t, relay.Config{}, func(_ *testing.T, w *internet) {
		players := setFrames(w.pair(netsim.Blocked, public), 900)
		dial := players[0].config.DialTCP
		var latest atomic.Pointer[atomic.Bool]
		players[0].config.DialTCP = func(ctx context.Context, address string) (net.Conn, error) {
			conn, err := dial(ctx, address)
			latest.Store(new(atomic.Bool))
			return blackHole{conn, latest.Load()}, err
		}
		players[0].atFrames(map[rollback.Frame]func(){200: func() { latest.Load().Store(true) }})
		finish(enter("dojo", players))
	})
}

func TestRejoiningWorksEarlyAndLateWithAnyDelayAndWindow(t *testing.T) {
	for _, match := range []netplay.MatchConfig{{Delay: 2, Window: 8}, {Delay: 15, Window: 30}, {}} {
		for _, frame := range []rollback.Frame{1, 220} {
			for side := range 2 {
				inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
					players := w.pair(public, public)
					players[0].match, players[1].match = match, match
					victim, survivor := setFrames(players, 240)[side].withJournal(), players[1-side]
					victim.killAt(frame)
					next, spectator := victim.successor(public), w.player(public).dial()
					each(enter("crash", players), func(p *player) {
						if p.play(); p == victim && assert.NoError(t, next.tryDial()) {
							// The room changes while the player is asked whether to rejoin.
							next.err = spectator.relay.Spectate(t.Context(), "crash")
							time.Sleep(2 * second)
							next.resume()
						}
					})
					requireAgreement([]*player{survivor, next})
				})
			}
		}
	}
}

func TestCrashBetweenTheRelayHearingOfAMatchAndTheOpponentHangsNoOne(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players := w.pair(public, public)
		victim := players[0].withJournal()
		next := victim.successor(public)
		enter("crash", players)
		time.Sleep(2 * second) // so that the start goes by the direct path, and the relay is told by its own
		start := time.Now()
		each(players, func(p *player) {
			p.ready()
			if p == victim {
				time.Sleep(second)
				p.cutDirect.Store(true)
			}
			if p.start(); p == victim {
				p.silent.Store(true)
				next.rejoin()
			} else if p.err == nil {
				p.loop()
			}
		})
		requireAgreement([]*player{players[1], next})
		assert.Less(t, time.Since(start), 15*second)
	})
}

func TestRejoinEndsAtOnceIfTheOpponentHasStoppedWaiting(t *testing.T) {
	inBubble(t, relay.Config{Games: []relay.Game{}}, func(t *testing.T, w *internet) {
		players := setFrames(w.pair(public, public), 900)
		victim, survivor := players[0].withJournal(), players[1]
		victim.killAt(300)
		next := victim.successor(public)
		var quit atomic.Bool
		survivor.between = func() {
			if quit.Load() {
				survivor.playing.Leave()
			}
		}
		each(enter("crash", players), func(p *player) {
			if p.play(); p == victim && assert.NoError(t, next.tryDial()) {
				time.AfterFunc(80*ms, func() { quit.Store(true) })
				next.resume()
			}
		})
		require.ErrorContains(t, next.err, "no longer waiting")
		assert.WithinDuration(t, victim.newAt[299], time.Now(), 3*second)
	})
}
