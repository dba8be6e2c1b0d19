package referee_test

import (
	"bytes"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// race is won by the first player whose inputs add up to 300. An input of 99 makes it panic.
func race() rollback.Game {
	game, _ := rollback.Flat(new([2]uint64), func(totals *[2]uint64, tick *rollback.Tick) {
		for player, input := range tick.Inputs {
			totals[player] += uint64(input)
			if input == 99 {
				panic("a bug")
			} else if totals[player] >= 300 {
				tick.End(rollback.Player(player))
			}
		}
	})
	return game
}

// table is a match, and what its two players have uploaded and been sent.
type table struct {
	*referee.Match
	t          *testing.T
	identities [2]wire.Identity
	inputs     [2][]rollback.Input
	received   [2][]wire.Message
}

func withMatch(t *testing.T, test func(*testing.T, *table)) {
	t.Helper()
	withGame(t, race, test)
}

func withGame(t *testing.T, newGame func() rollback.Game, test func(*testing.T, *table)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		m := &table{t: t}
		var opening bytes.Buffer
		_, err := replay.NewWriter(&opening, replay.Header{Game: "race", Players: make([]string, 2), Layout: rollback.Fingerprint(newGame())})
		require.NoError(t, err)
		terms := referee.Terms{ID: "id", Game: "race", Date: time.Now().Add(-6 * time.Hour).Unix(), State: rollback.Checksum(newGame().Save(nil))}
		for player := range m.identities {
			m.identities[player], err = wire.NewIdentity([32]byte{byte(player)})
			require.NoError(t, err)
			terms.Players[player].SigningKey = m.identities[player].SigningKey()
		}
		m.Match = referee.New(terms, opening.Bytes(), func(replay.Header) (referee.Simulation, error) { return referee.Simulation{Game: newGame()}, nil })
		m.Seat(0, wire.Return{}, nil)
		m.Seat(1, wire.Return{}, nil)
		test(t, m)
	})
}

func (m *table) say(player rollback.Player, message wire.Message) {
	require.NoError(m.t, m.Message(time.Now(), player, message))
}

func (m *table) upload(player rollback.Player, frames int, input rollback.Input) {
	first := len(m.inputs[player])
	for range frames {
		m.inputs[player] = append(m.inputs[player], input)
	}
	m.say(player, wire.Message{Inputs: wire.NewInputs(m.inputs[player], first)})
}

func (m *table) pass(span time.Duration) {
	for range span / referee.SweepSpacing {
		synctest.Wait()
		m.Sweep([2]bool{true, true})
		for player := range m.received {
			m.received[player] = append(m.received[player], m.TakeMessages(rollback.Player(player))...)
		}
	}
}

func (m *table) requireVerdict(kind string, winner, blame int) {
	m.t.Helper()
	require.NotNil(m.t, m.Verdict)
	assert.Equal(m.t, kind, m.Verdict.Kind)
	assert.Equal(m.t, [2]int{winner, blame}, [2]int{m.Verdict.End.Winner, m.Verdict.Blame}, "winner and blame")
}

func TestTheSimulationNamesTheWinnerWhateverIsClaimedAndItsReplayVerifies(t *testing.T) {
	withMatch(t, func(t *testing.T, m *table) {
		m.upload(0, 200, 1)
		m.upload(1, 200, 2)
		m.say(0, wire.Message{End: &wire.End{Outcome: rollback.OutcomeFinished, Winner: 1, Frames: 150}})
		m.pass(7 * time.Second)
		m.requireVerdict(wire.VerdictValid, 2, 0)
		assert.True(t, m.received[0][0].Ruling.Final)

		file, err := m.Replay()
		require.NoError(t, err)
		recording, err := replay.Read(bytes.NewReader(file))
		require.NoError(t, err)
		verified, err := recording.Verify(race())
		require.NoError(t, err)
		assert.EqualValues(t, 150, verified.Frames)
	})
}

func TestTheClockRunsOnlyForThePlayerWhoIsBehind(t *testing.T) {
	withMatch(t, func(t *testing.T, m *table) {
		m.upload(0, 68, 0)
		m.upload(1, 60, 0)
		m.pass(30 * time.Second)
		require.Nil(t, m.Verdict)
		assert.Equal(t, [2]bool{false, true}, [2]bool{m.Supplied(0), m.Supplied(1)})
		m.pass(4 * time.Second)
		m.requireVerdict(wire.VerdictForfeit, 1, 2)
	})
}

func TestLeavingIsAForfeitUnlessNothingWasPlayed(t *testing.T) {
	for frames, kind := range map[int]string{0: wire.VerdictUnverified, 60: wire.VerdictForfeit} {
		withMatch(t, func(t *testing.T, m *table) {
			m.upload(0, frames, 0)
			m.upload(1, frames, 0)
			m.Resign(0)
			m.pass(3 * time.Second)
			require.NotNil(t, m.Verdict)
			assert.Equal(t, kind, m.Verdict.Kind)
		})
	}
}

func TestASignatureOnOtherInputsForfeitsAndOnlyIfItIsGenuine(t *testing.T) {
	for signer, forfeits := range []bool{false, true} {
		withMatch(t, func(t *testing.T, m *table) {
			m.upload(0, 60, 0)
			m.upload(1, 60, 1)
			m.say(0, wire.Message{Appeal: &wire.Appeal{}})
			m.pass(time.Second)
			signed := &wire.SignedInputs{Frames: 60, Digest: new(wire.Digester).Digest(m.inputs[0])}
			signed.Sign(m.identities[signer], "id", 2)
			m.say(0, wire.Message{Appeal: &wire.Appeal{Ruling: 1, Signed: signed}})
			m.pass(time.Second)
			if forfeits {
				m.requireVerdict(wire.VerdictForfeit, 1, 2)
			} else {
				assert.Nil(t, m.Verdict)
			}
		})
	}
}

func TestTheThirdWrongChecksumOnTheSameInputsLoses(t *testing.T) {
	withMatch(t, func(t *testing.T, m *table) {
		for rulings := range 3 {
			require.Nil(t, m.Verdict)
			m.upload(0, 60, 0)
			m.upload(1, 60, 0)
			seen := new(wire.Digester).Digest(m.inputs[1])[:wire.SeenBytes]
			m.say(0, wire.Message{Sum: &wire.Sum{Frames: int32(len(m.inputs[0])), Checksum: 1, Seen: seen, Ruling: rulings}})
			m.pass(time.Second)
		}
		m.requireVerdict(wire.VerdictDesync, 2, 1)
	})
}

func TestAGameThatPanicsLeavesTheResultToThePlayers(t *testing.T) {
	withMatch(t, func(t *testing.T, m *table) {
		m.upload(0, 60, 99)
		m.upload(1, 60, 0)
		m.pass(time.Second)
		require.ErrorContains(t, m.Failure, "a bug")
		assert.NotNil(t, m.received[1][0].Dismissed)
		for player := range rollback.Player(2) {
			m.say(player, wire.Message{End: &wire.End{Outcome: rollback.OutcomeFinished, Winner: 1, Frames: 60}})
		}
		m.pass(time.Second)
		m.requireVerdict(wire.VerdictUnverified, 1, 0)
	})
}
