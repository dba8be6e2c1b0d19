package relay_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

// scripted is a plan of five seconds in a room, on good links, with a spectator.
func scripted(relays int, faults ...fault) plan {
	usual := person{nat: netsim.PortRestricted, link: netsim.Link{RoundTrip: 20 * ms}, delay: 2, window: 8, lingers: true}
	return plan{relays: relays, frames: 300, people: []person{usual, usual, usual}, faults: faults}
}

func TestTheSimulatorCatchesAJournalThatChangesAnInput(t *testing.T) {
	p := scripted(1, fault{kind: crash, at: 2 * second, length: second})
	assert.Equal(t, "valid", survive(t, p).row.Verdict)
	r := simulate(t, p, func(r *run, f fault) {
		path := r.actors[f.who].config.Journal
		journal, err := os.ReadFile(path)
		if assert.NoError(t, err) {
			journal[len(journal)-30] ^= 1
			assert.NoError(t, os.WriteFile(path, journal, 0o600))
		}
	})
	assert.Contains(t, strings.Join(r.complaints, "; "), "person 0's own input has changed")
}

// The rest are what the simulator has found.

func TestASpectatorWhoReconnectsAfterTheEndIsToldSo(t *testing.T) {
	r := survive(t, scripted(1, fault{kind: cutBoth, who: watcher, at: second, length: 10 * second}, fault{kind: relayCrash, at: 2 * second}))
	require.ErrorIs(t, r.actors[watcher].broadcast.Err(), netplay.ErrDisconnected)
}

func TestAPlayerWhoRestartsWaitsForTheRelayThatHasTheMatch(t *testing.T) {
	survive(t, scripted(3, fault{kind: relayCut, at: 2 * second, length: 20 * second}, fault{kind: crash, at: 2100 * ms, length: second}))
}

func TestARelayThatStopsAsItsPlayersReturnDoesNotTurnThemAwayForGood(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players, others := enter("dojo", w.pair(netsim.Symmetric, netsim.Symmetric)), w.pair(public, public)
		during(players, 2*second, func() {
			each(players, func(p *player) { p.deaf.Store(true) })
			w.kill(relayAddress)
			w.start(relayAddress)
			during(enter("other", others), second, func() { // their match keeps it draining
				stopped := w.drain(relayAddress, 25*second)
				each(players, func(p *player) { p.deaf.Store(false) })
				assert.NoError(t, <-stopped)
			})
			w.start(relayAddress)
		})
		requireAgreement(players)
	})
}

func TestAPlayerWhoNeverLearnsThatTheMatchBeganIsNotBlamed(t *testing.T) {
	withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
		players := w.pair(public, public)
		players[0].speakThrough(&mouth{message: func(message wire.Message) []wire.Message {
			if message.Begin != nil {
				players[0].deaf.Store(true)
				players[0].silent.Store(true)
			}
			return []wire.Message{message}
		}})
		each(queueUp(players), (*player).play)
		assert.Equal(t, "the match was called off at its start", players[1].verdict().Reason)
	})
}

func TestAPlayerWhoGivesUpOnARelayJustBeforeItIsBackIsNotBlamed(t *testing.T) {
	p := scripted(1, fault{kind: relayCut, at: 2 * second, length: 31700 * ms})
	p.people[0].relayOnly, p.people[1].drift = true, 0.05 // so that one's deadline ends first
	assert.Regexp(t, `^the relay was lost, and side . \(p.\) did not come back$`, survive(t, p).row.Reason)
}

func TestAMatchThatARulingHasEndedDoesNotRunOnWhenTheRelayIsLost(t *testing.T) {
	// The one who is cut off keeps the verdict back, and the other from hearing that the match is over.
	for _, loss := range []fault{{kind: relayDrain, at: 7 * second, deadline: second}, {kind: relayCrash, at: 8 * second, length: 40 * second}} {
		p := scripted(1, fault{kind: cutDown, who: 1, at: 4800 * ms, length: 10 * second}, loss)
		p.people[0].delay, p.people[1].delay, p.people[1].window = 15, 15, 30
		match := survive(t, p).actors[0].match
		assert.Equal(t, rollback.OutcomeFinished, match.Result().Outcome)
		_, told := match.Verdict()
		assert.Equal(t, loss.kind == relayDrain, told)
	}
}

func TestAPlayerWhoseOpponentLeftWhileItsGameWasDownRejoinsAndWins(t *testing.T) {
	p := scripted(1, fault{kind: crash, who: hero, at: 2 * second, length: 10 * second}, fault{kind: quit, who: rival, at: 5 * second, length: second})
	p.withCheat, p.queued, p.people = true, true, p.people[:2]
	p.people[hero].lingers, p.people[rival].lingers = false, false
	r := survive(t, p)
	assert.Contains(t, r.row.Reason, "(p0) left the match", r.story.String())
}

func TestPlayersFromTheQueueMeetAgainAfterACrashBeforeTheStart(t *testing.T) {
	for name, seed := range map[string]uint64{
		"the old process's relay would put it back in the queue": 3913,
		"the handshake is answered by the old connection":        4625,
	} {
		t.Run(name, func(t *testing.T) { survive(t, newPlan(seed)) })
	}
}
