package loopsearch_test

import (
	"context"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/loopsearch"
	"github.com/backstep/backstep/game/roster"
)

// plantedTries is enough to find each of the planted faults.
const plantedTries = 4000

// planted searches Ash of the pack classic with more moves, against a Brick who has no invincible attack. Edits are pairs
// of old and new text for the other files.
func planted(t *testing.T, moves string, edits ...string) loopsearch.Result {
	t.Helper()
	files := fstest.MapFS{}
	for _, name := range []string{
		"system.toml", "stages/harbour/stage.toml",
		"fighters/ash/fighter.toml", "fighters/ash/moves.toml", "fighters/brick/fighter.toml", "fighters/brick/moves.toml",
	} {
		data, err := fs.ReadFile(assets.Classic(), name)
		require.NoError(t, err)
		text := strings.NewReplacer(append(edits, "format = 1", "format = 2")...).Replace(string(data))
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	files["fighters/ash/moves.toml"].Data = append(files["fighters/ash/moves.toml"].Data, moves...)
	content, err := roster.Load(files)
	require.NoError(t, err)
	m, err := content.Match("ash", "brick", "harbour")
	require.NoError(t, err)
	result, err := loopsearch.Search(t.Context(), m, plantedTries, 1)
	require.NoError(t, err)
	return result
}

// move is a move for planted with this input, that hits on frame 6 of 20.
func move(input, hit, more string) string {
	return "\n[m" + input + "]\ninput = '" + input + "'\nframes = 20\nhit = { on = 6, box = [20, 0, 90, 200], damage = 10, " + hit + " }\n" + more
}

func TestPlantedInfinitesAreFound(t *testing.T) {
	for name, moves := range map[string]string{
		"a link with one frame to spare": move("4H", "hitstun = 20, pushback = 0", ""),
		"two moves that cancel each other": move("4H", "hitstun = 8, pushback = 0", "cancel.into = 'm3H'") +
			move("3H", "hitstun = 8, pushback = 0", "cancel.into = 'm4H'"),
		"a link that needs a dash": move("4H", "hitstun = 40, pushback = 105", ""),
	} {
		found := planted(t, moves).LongestCombo
		assert.True(t, found.Endless, name)
		assert.Contains(t, found.Inputs, "4H", name)
	}
}

func TestALinkThatIsOneFrameShortIsNoInfinite(t *testing.T) {
	assert.False(t, planted(t, move("4H", "hitstun = 17, pushback = 0", "")).LongestCombo.Endless)
}

func TestAComboThatSpendsMeterIsNoInfinite(t *testing.T) {
	found := planted(t, move("4H", "hitstun = 24, pushback = 0, gain = 0", "cost = 200")).LongestCombo
	assert.False(t, found.Endless)
	assert.GreaterOrEqual(t, found.Hits, int32(6))
}

func TestABlockStringIsALoopOnlyIfNoGuessFitsInItsGap(t *testing.T) {
	for blockstun, endless := range map[string]bool{"20": true, "17": true, "9": false} {
		found := planted(t, move("4H", "hitstun = 5, pushback = 0, blockstun = "+blockstun, ""))
		assert.Equal(t, endless, found.LongestPressure.Endless, "blockstun %s: %v", blockstun, found.LongestPressure)
		assert.False(t, found.LongestCombo.Endless)
	}
}

func TestAnUnblockableOnWakeUpIsALoopOnlyWithoutAReversal(t *testing.T) {
	const meaty = "\n[meaty]\ninput = '4H'\nframes = 50\nhit = { on = '10-45', box = [0, 0, 300, 300], damage = 10, guard = 'unblockable', launch = [1, 6], disjoint = 300 }"
	assert.True(t, planted(t, meaty).LongestPressure.Endless)
	reversal := "[reversal]\ninput = '4H'\nframes = 40\ninvincible.on = '1-9'\nhit = { on = 5, box = [0, 0, 600, 200], damage = 10 }\n[landslide]"
	assert.False(t, planted(t, meaty, "[landslide]", reversal).LongestPressure.Endless)
}

// Classic's throw leaves Ash beside the opponent with time to throw again, but a jump or a break gets out.
func TestClassicsThrowLoopIsAGuess(t *testing.T) {
	assert.False(t, planted(t, "").LongestPressure.Endless)
}

// A fighter cannot be thrown as they begin a jump, so the planted throw waits for them in the air too.
func TestAThrowThatNothingAvoidsIsALoop(t *testing.T) {
	const grab = "\n[grab]\ninput = '4H'\nframes = 40\n" +
		"throw = { on = '1-36', box = [0, 0, 400, 90], damage = 10, hold = 10, path = [[60, 0]], launch = [2, 5] }\n" +
		"invincible = { on = '1-36' }\nbranch = { if = 'opponent.airborne and opponent.combo == 0', to = 'air_grab' }\n" +
		"[air_grab]\nlike = 'grab'\ninput = '3H'\nbranch = []\nthrow = { box = [0, 0, 400, 400], catches = 'air' }"
	found := planted(t, grab).LongestPressure
	assert.True(t, found.Endless, found)
}

// This is a brief search. That of make soak is long, and has every pairing.
func TestTheBuiltInGameHasNoInfiniteAndNoLoop(t *testing.T) {
	content, err := roster.Builtin()
	require.NoError(t, err)
	for _, fighter := range content.Fighters() {
		m, err := content.Match(fighter, fighter, content.Stages()[0])
		require.NoError(t, err)
		found, err := loopsearch.Search(t.Context(), m, 1000, 1)
		require.NoError(t, err)
		assert.False(t, found.LongestCombo.Endless, found)
		assert.False(t, found.LongestPressure.Endless, found)
		assert.Greater(t, found.LongestCombo.Hits, int32(2), "the search gets somewhere with %s", fighter)
	}
}

func TestASearchStopsWhenItIsCancelled(t *testing.T) {
	content, err := roster.Classic()
	require.NoError(t, err)
	m, err := content.Match("ash", "ash", "harbour")
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = loopsearch.Search(ctx, m, 1<<30, 1)
	assert.ErrorIs(t, err, context.Canceled)
}
