package referee_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func sparseRace() rollback.Game {
	game, _ := rollback.Sparse(race(), 10)
	return game
}

func TestAForfeitAfterASparseGamesEndingStopsTheReplayAtItsLastChecksum(t *testing.T) {
	withGame(t, sparseRace, func(t *testing.T, m *table) {
		m.upload(0, 160, 1)
		m.upload(1, 160, 2)
		m.say(0, wire.Message{Appeal: &wire.Appeal{}})
		m.pass(time.Second)
		signed := &wire.SignedInputs{Frames: 60, Digest: new(wire.Digester).Digest(m.inputs[0][:60])}
		signed.Sign(m.identities[1], "id", 2)
		m.say(0, wire.Message{Appeal: &wire.Appeal{Ruling: 1, Signed: signed}})
		m.pass(time.Second)
		m.requireVerdict(wire.VerdictForfeit, 1, 2)

		file, err := m.Replay()
		require.NoError(t, err)
		recording, err := replay.Read(bytes.NewReader(file))
		require.NoError(t, err)
		verified, err := recording.Verify(sparseRace())
		require.NoError(t, err)
		assert.EqualValues(t, 120, verified.Frames)
	})
}

func TestASparseRefereeDoesNotBlameRepairsOnFramesThatItCannotCheck(t *testing.T) {
	withGame(t, sparseRace, func(t *testing.T, m *table) {
		m.upload(0, 200, 0)
		m.upload(1, 200, 0)
		for _, frames := range []int32{50, 100, 150} {
			seen := new(wire.Digester).Digest(m.inputs[1][:frames])[:wire.SeenBytes]
			m.say(0, wire.Message{Sum: &wire.Sum{Frames: frames, Checksum: 1, Seen: seen, Repaired: true, Since: frames - 10}})
		}
		m.pass(2 * time.Second)
		assert.Nil(t, m.Verdict)
	})
}
