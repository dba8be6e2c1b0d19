package relay_test

import (
	"bytes"
	"os"
	"testing"
	"time"

	"github.com/backstep/backstep/rollback/replay"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

// The cheats here do not merely lie: they steer the honest client, or the relays, into a wrong verdict.

// ventriloquist passes on nothing that the client says of its match, so that a test can say it instead.
func ventriloquist() *mouth {
	return &mouth{packet: func(kind wire.Kind) bool { return kind != wire.KindLive }, message: func(message wire.Message) []wire.Message {
		if message.Inputs != nil || message.Sum != nil || message.Appeal != nil || message.End != nil {
			return nil
		}
		return []wire.Message{message}
	}}
}

// upload says that the inputs go on like that, up to a frame.
func (m *mouth) upload(from, to int, input rollback.Input) {
	for ; from < to; from += wire.MaxInputsFrames {
		m.say(wire.Message{Inputs: &wire.Inputs{First: int32(from), Runs: [][2]uint64{{uint64(min(to-from, wire.MaxInputsFrames)), uint64(input)}}}})
	}
}

// trickle uploads idle inputs at a third of the game's pace, which runs no forfeit clock.
func (m *mouth) trickle(frames int) {
	for sent := 0; sent < frames; sent += 20 {
		m.upload(sent, sent+20, 0)
		time.Sleep(second)
	}
}

// against plays a match that the honest player wins after that many frames, unless it is stolen. The
// cheat shows them idle inputs, and tells the relay whatever the script does.
func against(w *internet, frames int, script func(*mouth)) (honest *player) {
	players, m := setFrames(w.pair(public, public), 0), ventriloquist()
	players[0].pad = func(int) rollback.Input { return 0 }
	players[0].speakThrough(m)
	players[0].last, players[1].last = rollback.Frame(frames-1), rollback.Frame(frames-1)
	during(enter("dojo", players), 2*second, func() { script(m) })
	return players[1]
}

func TestUploadsThatLagAndThenLeapRunNoClockOnTheOpponent(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		honest := against(w, 4200, func(m *mouth) {
			m.trickle(1200)
			m.say(wire.Message{Appeal: &wire.Appeal{}}) // which sets the opponent back by 40 s
			time.Sleep(second)
			m.upload(1200, 4200, 0)
		})
		assert.Equal(t, "valid", honest.verdict().Kind, honest.verdict().Reason)
	})
}

func TestUploadsThatLagForGoodDoNotOutlastTheWinnersPatience(t *testing.T) {
	for _, frames := range []int{4200, 5400} { // to the end, and past the lag at which a client appeals
		inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
			honest := against(w, frames, func(m *mouth) { m.trickle(frames) })
			assert.Equal(t, "valid", honest.verdict().Kind, honest.verdict().Reason)
		})
	}
}

func TestSignedInputsStandEvenIfTheyAreUploadedAfterARuling(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		honest := against(w, 900, func(m *mouth) {
			m.trickle(200)
			m.say(wire.Message{Appeal: &wire.Appeal{}})
			time.Sleep(second)
			m.upload(200, 400, 0)
			m.upload(400, 900, 1) // chosen with the opponent's in hand
		})
		assert.Equal(t, "valid", honest.verdict().Kind, honest.verdict().Reason)
		recording, err := replay.Read(bytes.NewReader(w.recording(honest.playing.ID())))
		require.NoError(t, err)
		assert.Zero(t, recording.Input(500, 0))
	})
}

func TestAnEndingShownOnlyToTheOpponentRunsNoClockOnThem(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		players, m := w.brawlers(public), ventriloquist()
		honest, cheat := players[0], players[1].brawler(0, nil)
		cheat.speakThrough(m)
		// It stops just short of saying that it has seen the end too.
		cheat.atFrames(map[rollback.Frame]func(){honestEnd - 1: func() { time.Sleep(time.Minute) }})
		during(enter("dojo", players), 4*second, func() {
			m.upload(0, 900, 0)
			m.upload(900, 950, block)
			time.Sleep(5 * second)
			m.upload(950, 1200, 0)
		})
		assert.Equal(t, "valid", honest.verdict().Kind, honest.verdict().Reason)
		assert.Equal(t, honest.conn.Player(), honest.verdict().Winner)
	})
}

func TestEndlessHandshakesCannotPushTheOpponentOverTheRelaysLimit(t *testing.T) {
	inBubble(t, relay.Config{Limits: relay.Limits{MessagesPerSecond: 10}}, func(t *testing.T, w *internet) {
		players := setFrames(setLinks(w.pair(netsim.Symmetric, netsim.Symmetric), "rtt=20ms", "rtt=20ms"), 900)
		identity, err := wire.NewIdentity(players[1].options.Key)
		require.NoError(t, err)
		m, dialer := &mouth{}, newDialer(t)
		m.forwarded = func(datagram []byte) {
			if _, finish, err := dialer.Complete(datagram); err == nil {
				m.send(1, wire.KindForward, finish)
			}
		}
		players[1].speakThrough(m)
		during(enter("dojo", players), 3*second, func() {
			for range 600 {
				m.mu.Lock()
				dialer, _ = wire.NewDialer(identity)
				m.send(1, wire.KindForward, dialer.Init())
				m.mu.Unlock()
				time.Sleep(21 * ms)
			}
		})
		require.NoError(t, players[0].relay.Err())
		assert.Equal(t, "valid", players[0].verdict().Kind)
	})
}

// orphanedMatch leaves a match that no relay has closed, and returns new processes of its players. The
// cheat's still has its ticket.
func orphanedMatch(w *internet) (cheat, victim *player) {
	players := w.pair(public, public)
	players[0].withJournal().killAt(100)
	players[1].killAt(100)
	each(queueUp(players), (*player).play)
	w.kill(relayAddress)
	w.start(relayAddress)
	return players[0].successor(public), players[1].successor(public)
}

func TestAnOldTicketGetsNoOneBlamedForPlayingOn(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		cheat, victim := orphanedMatch(w)
		cheat.dial()
		time.Sleep(10 * second)
		queueUp([]*player{victim})
		time.Sleep(time.Minute)
		assert.Zero(t, w.stored(relayAddress)[0].Blame)
	})
}

func TestAnOldTicketKeepsNoOneOutOfTheirNextMatch(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(_ *testing.T, w *internet) {
		cheat, victim := orphanedMatch(w)
		players := setFrames([]*player{victim, w.player(netsim.Symmetric)}, 600)
		during(enter("dojo", players), 3*second, func() {
			players[1].deaf.Store(true)
			w.kill(relayAddress)
			w.start(relayAddress)
			cheat.dial()
			time.Sleep(3 * second)
			players[1].deaf.Store(false)
		})
		requireAgreement(players)
	})
}

func TestATicketRushedToAnotherRelayDoesNotStealTheMatch(t *testing.T) {
	withRelays(t, relay.Config{}, 2, func(t *testing.T, w *internet) {
		players := setFrames([]*player{w.player(public).at(0, 1, 50), w.player(public).at(0, 1, 50).withJournal()}, 0)
		twin := players[1].successor(public).at(1, 1, 1)
		players[1].killAt(2200) // by when the other relay would have given up on the opponent
		time.Sleep(20 * ms)     // so that the match begins well before the sweep that stores it
		during(enter("dojo", players), 0, func() {
			for _, err := os.Stat(twin.config.Journal); err != nil; _, err = os.Stat(twin.config.Journal) {
				time.Sleep(ms)
			}
			twin.dial().silent.Store(true)
		})
		assert.Equal(t, "forfeit", players[0].verdict().Kind, players[0].verdict().Reason)
	})
}

func TestRejoiningALongMatchAtANewRelayStaysWithinItsLimit(t *testing.T) {
	withRelays(t, relay.Config{Limits: relay.Limits{MessagesPerSecond: 10}}, 1, func(_ *testing.T, w *internet) {
		players := setFrames(w.pair(public, public), 9700)
		players[0].withJournal().killAt(9600)
		next := players[0].successor(public)
		each(enter("dojo", players), func(p *player) {
			if p.play(); p == players[0] {
				w.kill(relayAddress)
				w.start(relayAddress)
				next.rejoin()
			}
		})
		requireAgreement([]*player{next, players[1]})
	})
}
