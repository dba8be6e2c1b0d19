package duel

import (
	"bytes"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func snapshotBytes(t *testing.T, game rollback.Game, err error) int {
	t.Helper()
	require.NoError(t, err)
	return len(game.Save(nil))
}

// A field that no version saves would be reset by every rollback.
func TestEveryRulesVersionHasALayoutAndTheNewestSavesTheWholeState(t *testing.T) {
	step := func(*fight.State, *rollback.Tick) {}
	saved := 0
	for rules := fight.RulesVersion; rules <= roster.NewestRules(); rules++ {
		game, err := gameForRules(rules, &fight.State{}, step)
		saved = snapshotBytes(t, game, err)
	}
	whole, err := rollback.Flat(&fight.State{}, step)
	assert.Equal(t, snapshotBytes(t, whole, err), saved, "a new field of fight.State needs a new rules version: see CONTRIBUTING.md")
}

// grownState is fight.State as a later release might have it.
type grownState struct {
	Stocks                           [2]uint8
	Fighters                         [2]fight.Fighter
	Frame, PhaseFrame, Timer, Freeze int32
	Camera                           int32
	Weather                          int64
	Round, Phase, Ending, EventCount uint8
	EventList                        [16]fight.Event
}

func TestAStateWithMoreFieldsKeepsTheFingerprintAndSnapshotsOfRules1(t *testing.T) {
	file, err := os.ReadFile("testdata/v1-mashing.bsr")
	require.NoError(t, err)
	recording, err := replay.Read(bytes.NewReader(file))
	require.NoError(t, err)
	d, err := FromHeader(recording.Header)
	require.NoError(t, err)
	recording.Play(d.Game).Seek(500)

	var grown grownState
	game, err := rollback.FlatAs[stateV1](&grown, func(*grownState, *rollback.Tick) {})
	require.NoError(t, err)
	game.Load(d.Game.Save(nil))
	grown.Weather = 3
	assert.Equal(t, d.State.Timer, grown.Timer)
	assert.Equal(t, d.Game.Save(nil), game.Save(nil))
	assert.Equal(t, recording.Layout, rollback.Fingerprint(game))
}

// A relay of the first release compares two players' openings byte for byte. If this fails after a new Go
// toolchain, its DEFLATE or JSON encoder has changed, and this build cannot play a released one there.
func TestTheOpeningOfAClassicMatchHasTheFirstReleasesBytes(t *testing.T) {
	classic, err := roster.Classic()
	require.NoError(t, err)
	assert.Equal(t, "329a1192aa93d8a7aacc067a792e3678dc5cc80a7e712eb6fec2e597eeadd6f5", fmt.Sprintf("%x", classic.Hash()))
	data, err := classic.Match("ash", "wren", "harbour")
	require.NoError(t, err)
	d, err := New(data, Setup{})
	require.NoError(t, err)
	header := d.Header([2]string{"Ann <&>", "René"})
	header.Period = rollback.DefaultPeriod
	var opening bytes.Buffer
	_, err = replay.NewWriter(&opening, header)
	require.NoError(t, err)
	released, err := os.ReadFile("testdata/v1-classic.opening")
	require.NoError(t, err)
	assert.Equal(t, released, opening.Bytes())
}
