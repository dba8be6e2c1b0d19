package referee_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func TestSixHoursOfAnAnalogStickEndWithoutBlame(t *testing.T) {
	endless := func() rollback.Game {
		game, _ := rollback.Flat(new(uint64), func(sum *uint64, tick *rollback.Tick) { *sum += uint64(tick.Inputs[0]) })
		return game
	}
	withGame(t, endless, func(t *testing.T, m *table) {
		inputs := make([]rollback.Input, replay.MaxFrames)
		for frame := range inputs {
			inputs[frame] = rollback.Input(frame % 251)
		}
		for first := 0; first < len(inputs); first += wire.MaxInputsFrames {
			require.Nil(t, m.Verdict)
			m.say(0, wire.Message{Inputs: wire.NewInputs(inputs, first)})
			m.say(1, wire.Message{Inputs: wire.NewInputs(inputs, first)})
			m.pass(time.Second / 2)
		}
		m.pass(time.Second)
		m.requireVerdict(wire.VerdictUnverified, 0, 0)
		assert.Contains(t, m.Verdict.Reason, "limit of 1295400 frames")
		file, err := m.Replay()
		require.NoError(t, err)
		_, err = replay.Read(bytes.NewReader(file))
		assert.NoError(t, err)
	})
}

// growing is a game whose state is too large for a message after its first step.
type growing struct{ state []byte }

func (g *growing) Step(*rollback.Tick)    { g.state = make([]byte, wire.MaxStateBytes+1) }
func (g *growing) Save(out []byte) []byte { return append(out, g.state...) }
func (g *growing) Load(state []byte)      { g.state = bytes.Clone(state) }

func TestAStateThatHasOutgrownAMessageIsSentToPlayersWhoTakePieces(t *testing.T) {
	withGame(t, func() rollback.Game { return &growing{} }, func(t *testing.T, m *table) {
		for _, player := range []rollback.Player{0, 1} {
			m.Seat(player, wire.Return{}, wire.KnownFeatures())
			m.upload(player, 5, 0)
		}
		m.pass(time.Second)
		m.say(0, wire.Message{Appeal: &wire.Appeal{}})
		m.pass(time.Second)
		require.Nil(t, m.Verdict)
		state, done, err := wire.NewUnpacker(nil, m.received[1][0].Ruling.Delta).Continue()
		require.NoError(t, err)
		assert.True(t, done)
		assert.Len(t, state, wire.MaxStateBytes+1)
	})
}

func TestALargeFirstStateIsNotRefereedForAPlayerOfTheFirstRelease(t *testing.T) {
	withGame(t, func() rollback.Game { return &growing{make([]byte, wire.MaxStateBytes+1)} }, func(t *testing.T, m *table) {
		m.Seat(1, wire.Return{}, wire.KnownFeatures())
		m.pass(time.Second)
		assert.Equal(t, &wire.Dismissed{}, m.received[0][0].Dismissed)
		assert.Contains(t, m.received[1][0].Dismissed.Reason, "older version")
	})
}

func TestAStateThatIsTooLargeToRepairBlamesNoOne(t *testing.T) {
	withGame(t, func() rollback.Game { return &growing{} }, func(t *testing.T, m *table) {
		m.upload(0, 5, 0)
		m.upload(1, 5, 0)
		m.pass(time.Second)
		m.say(0, wire.Message{Appeal: &wire.Appeal{}})
		m.pass(time.Second)
		m.requireVerdict(wire.VerdictUnverified, 0, 0)
		assert.Contains(t, m.Verdict.Reason, "too large")
	})
}

func TestUploadingNothingIsNoWayOutOfAMatchThatHasBegun(t *testing.T) {
	for name, show := range map[string]func(*table){
		"the opponent's inputs come a little later": func(m *table) { m.pass(time.Second); m.upload(1, 240, 0) },
		"the opponent has come from another relay":  func(m *table) { m.Seat(1, wire.Return{Agreed: wire.AgreedFrames}, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			withMatch(t, func(_ *testing.T, m *table) {
				m.Resign(0)
				show(m)
				m.pass(3 * time.Second)
				m.requireVerdict(wire.VerdictForfeit, 2, 1)
			})
		})
	}
}

func TestOnlyInputsThatWereSignedAreDelivered(t *testing.T) {
	for name, c := range map[string]struct {
		signer int
		sent   rollback.Input
		frames int32
	}{"genuine": {1, 1, 60}, "other inputs": {1, 0, 0}, "the deliverer's own signature": {0, 1, 0}} {
		withMatch(t, func(t *testing.T, m *table) {
			signed := wire.SignedInputs{Frames: 60, Digest: new(wire.Digester).Digest(slices.Repeat([]rollback.Input{1}, 60))}
			signed.Sign(m.identities[c.signer], "id", 2)
			evidence := &wire.Evidence{Signed: []wire.SignedInputs{signed}}
			evidence.SetInputs(slices.Repeat([]rollback.Input{c.sent}, 60), 0)
			m.say(0, wire.Message{Evidence: evidence})
			assert.Equal(t, c.frames, m.Log.Snapshot()[1].Frames(), name)
		})
	}
}
