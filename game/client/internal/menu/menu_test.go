package menu

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
)

func TestAPadAloneGoesFromTheTitleToARematchAndQuits(t *testing.T) {
	c := classicGame(t)
	c.plug(0, "abc")
	c.buttons(0, "south", "d-pad up", "south", "south")
	c.await("stage select")
	c.buttons(0, "d-pad right", "d-pad down", "d-pad right", "south")
	c.await("results")
	first, data := c.lastReplay(), c.localMatch.duel.Data
	assert.Equal(t, []string{"wren", "brick", "rooftop"}, []string{data.Fighters[0].Name, data.Fighters[1].Name, data.Stage.Name})
	assert.Equal(t, []string{"Player 1", "Bot, hard"}, first.Players)
	assert.Equal(t, rollback.OutcomeFinished, first.Result.Outcome)
	assert.Equal(t, "BRICK WINS", c.localMatch.outcome().Headline)

	c.wait(mashFrames)
	c.buttons(0, "south")
	c.at("fight")
	assert.Equal(t, data, c.localMatch.duel.Data)
	c.buttons(0, "start")
	c.wait(mashFrames)
	c.buttons(0, "d-pad up", "south")
	c.at("title")
	names, err := replayNames(c.config.Profile.Replays())
	require.NoError(t, err)
	assert.Len(t, names, 2, "two matches that start in one second are both kept")
	assert.Equal(t, rollback.OutcomeDisconnected, c.lastReplay().Result.Outcome)

	c.buttons(0, "east")
	c.keys("enter")
	assert.False(t, c.running)
}

func TestTwoPlayersShareAKeyboard(t *testing.T) {
	c := classicGame(t)
	c.keys("s enter enter")
	c.keys("arrowdown j w z")
	c.await("stage select")
	c.keys("enter x k c arrowleft")
	assert.Equal(t, [2]int{2, 2}, c.setup.fighters)
	assert.Equal(t, [2][]fight.Input{{fight.Medium, fight.Heavy}, {fight.Medium, fight.Left}}, c.presses())
}

func TestAgainstAPadOnePlayerHasTheWholeKeyboard(t *testing.T) {
	c := newTestGame(t)
	c.plug(0, "abc")
	c.keys("s enter enter")
	c.fightOn()
	c.keys("a j")
	c.buttons(0, "north")
	assert.Equal(t, [2][]fight.Input{{fight.Medium}, {fight.Left, fight.Light}}, c.presses())
}

func TestVersusNeedsADeviceOnEachSide(t *testing.T) {
	c := newTestGame(t)
	c.keys("s enter arrowleft enter")
	c.at("sides")
	c.keys("arrowright enter")
	c.at("fighter select")
}

func TestAStickThatIsUnpluggedPausesTheMatchAndKeepsItsSide(t *testing.T) {
	c := newTestGame(t)
	c.plug(0, "abc-unmapped")
	c.plug(1, "abc-unmapped")
	c.buttons(0, "hat down", "button 1", "button 1")
	c.fightOn()
	c.pads = c.pads[1:]
	c.wait(mashFrames + 1)
	c.at("pause")
	c.plug(7, "abc-unmapped")
	c.buttons(1, "button 1", "button 3")
	c.buttons(0, "button 4")
	assert.Equal(t, [2][]fight.Input{{fight.Heavy}, {fight.Special}}, c.presses())
}

func TestPausingStopsTimeAndTheResumingPressIsNoAttack(t *testing.T) {
	c := newTestGame(t)
	c.keys("enter")
	c.fightOn()
	before := c.localMatch.session.Frame()
	c.keys("escape j")
	c.at("pause") // that press was still meant for the fight
	c.wait(100)
	held := []controls.Control{"j"}
	c.frame(held, held)
	for range 10 {
		c.frame(held, nil)
	}
	assert.Equal(t, before+10, c.localMatch.session.Frame())
	assert.Empty(t, c.presses()[0])
}

func TestAPressIsInTheVeryNextFrame(t *testing.T) {
	c := newTestGame(t)
	c.keys("s enter enter")
	c.fightOn()
	c.frame(nil, []controls.Control{"z"})
	assert.Equal(t, fight.Perform, c.localMatch.duel.State.Fighters[0].Action)
}

func TestBackUndoesTheChoicesOneByOne(t *testing.T) {
	c := classicGame(t)
	c.keys("enter enter escape s")
	assert.Equal(t, [2]int{1, 1}, c.setup.fighters, "side 1 is choosing again")
	c.keys("escape")
	c.at("title")
	c.keys("escape escape")
	c.at("title")
	assert.True(t, c.running)
}

func TestAMatchIsPlayedThoughItsReplayCannotBeSaved(t *testing.T) {
	c := newTestGame(t)
	require.NoError(t, os.WriteFile(c.config.Profile.Replays(), nil, 0o600))
	c.keys("enter")
	c.fightOn()
	require.Len(t, c.alerts, 1)
	assert.Contains(t, c.alerts[0], c.config.Profile.Replays())
	c.keys("enter")
	c.await("results")
}

func TestAReplayPausesStepsSeeksAndEndsAsItsMatchDid(t *testing.T) {
	c := newTestGame(t)
	c.keys("enter")
	c.fightOn()
	c.await("results")
	c.keys("enter")
	c.wait(600)
	c.keys("escape")
	c.wait(mashFrames)
	c.keys("w enter w w enter enter enter enter")
	v := c.top().(*viewer)
	moved := func(keys string, frames int) int {
		before := v.playback.Frame()
		c.keys(keys)
		c.wait(frames)
		return int(v.playback.Frame() - before)
	}
	assert.Equal(t, 2, moved("d d d a", 30))
	assert.Equal(t, seekFrames+4, moved("enter d", 0), "a tap lasts two frames")
	c.keys("w")
	assert.Equal(t, 20, moved("", 10))
	c.wait(600)
	assert.True(t, v.paused)
	assert.Equal(t, c.localMatch.duel.State, v.duel.State)
}

func TestADamagedReplayIsListedAndSaysWhy(t *testing.T) {
	c := newTestGame(t)
	c.keys("w w enter")
	require.Len(t, c.alerts, 1)
	assert.Contains(t, c.alerts[0], "no replays yet")
	require.NoError(t, os.MkdirAll(c.config.Profile.Replays(), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(c.config.Profile.Replays(), "X.BSR"), []byte("something else entirely"), 0o600))
	c.keys("enter enter enter enter")
	c.at("replays")
	require.Len(t, c.alerts, 1)
	assert.Contains(t, c.alerts[0], "X.BSR: not a Backstep replay")
}
