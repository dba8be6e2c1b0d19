package menu

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/settings"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/profile"
)

const toSettings = "w enter "

func TestSettingsTakeEffectAtOnceAndOutliveTheProcess(t *testing.T) {
	c := newTestGame(t)
	c.keys(toSettings + "s d a a s a f11 s s enter s d s a")
	assert.Equal(t, [2]bool{true, false}, c.mode)
	again := testGameAt(t, c.config.Profile)
	assert.Equal(t, settings.Switches{Volume: 80, MusicVolume: 90, FullScreen: true, LessShake: true, LessFlashing: true}, again.settings.Switches)
	assert.Equal(t, c.mode, again.mode)
}

func TestMenusSoundUnlessTheVolumeIsZero(t *testing.T) {
	c := newTestGame(t)
	heard := func(keys string) bool {
		c.keys(keys)
		samples := make([]byte, 1<<19)
		_, err := c.config.Mixer.Read(samples)
		require.NoError(t, err)
		return slices.ContainsFunc(samples, func(b byte) bool { return b&0x7f != 0 }) // -0 is silent too
	}
	assert.True(t, heard(""), "the title's music")
	c.config.Mixer.SetMusicVolume(0)
	assert.False(t, heard(""))
	for _, key := range []string{"w", "enter", "escape"} {
		assert.True(t, heard(key), key)
	}
	assert.False(t, heard("enter s a a a a a a a a a a s"))
}

func TestAStickWithNoMappingRebindsItselfToAnyButtonOrTrigger(t *testing.T) {
	c := newTestGame(t)
	c.plug(0, "abc-unmapped")
	c.buttons(0, "hat up", "button 1", "button 1")
	c.buttons(0, "hat up", "hat up", "hat up", "button 1", "axis 5+", "hat up", "button 1", "button 27")
	c.at("controls")

	c = testGameAt(t, c.config.Profile)
	c.plug(3, "abc-unmapped")
	c.keys("enter")
	c.fightOn()
	c.buttons(0, "axis 5+", "button 27", "button 5")
	assert.Equal(t, []fight.Input{fight.Heavy | fight.Special, fight.Light | fight.Medium}, c.presses()[0])
}

func TestRebindingAKeyCanBeCancelledAndReset(t *testing.T) {
	c := newTestGame(t)
	c.keys(toSettings + "enter s enter enter escape enter")
	c.at("rebinding")
	c.await("controls")
	assert.Equal(t, controls.DefaultBindings(), c.settings.Bindings)
	c.keys("enter q")
	assert.Equal(t, []controls.Control{"q"}, c.settings.Bindings.Keys[0][controls.Up])
	c.keys("q q enter")
	assert.Equal(t, controls.DefaultBindings(), c.settings.Bindings)
}

func TestBrokenSettingsAreReportedOnceAndKept(t *testing.T) {
	const broken = "version = 1\nvolume = = 3\n"
	dir := profile.Dir(t.TempDir())
	require.NoError(t, os.WriteFile(dir.Settings(), []byte(broken), 0o600))
	c := testGameAt(t, dir)
	require.Len(t, c.alerts, 1)
	assert.Contains(t, c.alerts[0], dir.Settings()+":2:")
	c.keys("enter " + toSettings + "s a")
	assert.Empty(t, c.alerts)
	assert.Equal(t, 90, c.settings.Volume)
	kept, err := os.ReadFile(dir.Settings())
	require.NoError(t, err)
	assert.Equal(t, broken, string(kept))

	require.NoError(t, dir.WriteSettings([]byte("version = 1\nvolume = 3\n")))
	c.keys("a")
	assert.Equal(t, 3, testGameAt(t, dir).settings.Volume, "a file that is corrected meanwhile is kept too")
}
