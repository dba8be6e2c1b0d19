package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/profile"
)

func contents(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

func holding(t *testing.T, text string) profile.Dir {
	t.Helper()
	dir := profile.Dir(t.TempDir())
	require.NoError(t, os.WriteFile(dir.Settings(), []byte(text), 0o600))
	return dir
}

func load(t *testing.T, text string) Settings {
	t.Helper()
	s, err := Load(holding(t, text))
	require.NoError(t, err)
	return s
}

func TestVersion1OpensWholeAndIsWrittenAlike(t *testing.T) {
	golden := contents(t, "testdata/v1.toml")
	s := load(t, golden)
	assert.Equal(t, Switches{Volume: 70, MusicVolume: MaxVolume, FullScreen: true, LessShake: true, LessFlashing: true}, s.Switches)
	assert.Equal(t, []controls.Control{"digit1"}, s.Bindings.Keys[0][controls.Light])
	assert.Equal(t, []controls.Control{"axis 3+"}, s.Bindings.Pads["03000000790000000600000010010000-unmapped"][controls.Super])

	dir := profile.Dir(filepath.Join(t.TempDir(), "new"))
	require.NoError(t, s.Save(dir))
	assert.Equal(t, golden, contents(t, dir.Settings()))
}

func TestVersion1OnlineTableOpensWholeAndKeepsItsCapitals(t *testing.T) {
	golden := contents(t, "testdata/v1-online.toml")
	s := load(t, golden)
	want := Online{Name: `Zoë "Z" O'Neil`, Fighter: "wren", Relay: "example.org:7777", Room: "DOJO", Host: "[::1]:7000", Port: 7001, Delay: 3, RelayOnly: true}
	assert.Equal(t, want, s.Online)
	assert.Equal(t, want, load(t, strings.NewReplacer("[online]", "[ONLINE]", "name =", "NAME =", "\n", "\r\n").Replace(golden)).Online)
	dir := profile.Dir(t.TempDir())
	require.NoError(t, s.Save(dir))
	assert.Equal(t, golden, contents(t, dir.Settings()))
}

func TestAFileReadsAlikeHoweverItWasSaved(t *testing.T) {
	golden := contents(t, "testdata/v1.toml")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(golden)
	require.NoError(t, err)
	for _, text := range []string{"\ufeff" + golden, strings.ReplaceAll(golden, "\n", "\r\n\r\n"), strings.ToUpper(golden), wide} {
		assert.Equal(t, load(t, golden), load(t, text))
	}
}

func TestWhatAFileLeavesOutIsTheDefaultLessTheKeysThatItTook(t *testing.T) {
	want := Default()
	want.Bindings.Keys[1][controls.Light], want.Bindings.Keys[0][controls.Up] = []controls.Control{"space"}, []controls.Control{"w"}
	assert.Equal(t, want, load(t, "version = 1\n[keyboard.right]\nlight = ['space']"))
}

func TestABrokenFileIsReportedAndNeverOverwritten(t *testing.T) {
	const head = "version = 1\n"
	for text, want := range map[string]string{
		"":                                       "needs the line version = 1",
		"version = 2\nvolume = [1]":              "from a newer release",
		head + "volume = ":                       "settings.toml:2:",
		head + "volume = 'loud'":                 "settings.toml:2: this is the wrong kind of value",
		head + "online.delay = auto":             "settings.toml:2: this is no value; a word needs straight quotes",
		head + "online.name = “Ann”":             "a word needs straight quotes",
		head + "volume = 101":                    "101 is outside 0 to 100",
		head + "online.port = 0":                 "online.port: 0 is outside",
		head + "online.delay = 'soon'":           `online.delay: "soon" is not a number of frames, or "auto"`,
		head + "online.delay = 16":               "online.delay: 16 is not",
		head + `online.name = "a\tb"`:            "online.name: a name is at most",
		head + "volum = 1":                       `settings.toml:2: unknown key "volum"`,
		head + "[keyboard.middle]":               `unknown key "keyboard.middle"`,
		head + "keyboard.left.jump = []":         `"jump" is not an action`,
		head + "keyboard.left.up = ['ww']":       `keyboard.left.up: "ww" is not a key`,
		head + "keyboard.left.up = ['escape']":   "has a meaning of its own",
		head + "keyboard.left.up = ['shift']":    "write shiftleft or shiftright",
		head + "pads.abc.up = ['button 1']":      "is not on this pad",
		head + "pads.'a b'.up = []":              "is not a pad's identifier",
		head + strings.Repeat("#", maxFileBytes): "larger than 256 KiB",

		head + "keyboard.left.up = ['q']\nkeyboard.right.up = ['q']": "also in keyboard.left.up",
	} {
		dir := holding(t, text)
		s, err := Load(dir)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, dir.Settings())
		assert.Equal(t, Default(), s)
		require.Error(t, s.Save(dir))
		assert.Equal(t, text, contents(t, dir.Settings()))
	}
}

func TestSavingKeepsALinkedFileLinked(t *testing.T) {
	target, dir, s := holding(t, "version = 1"), profile.Dir(t.TempDir()), Default()
	if err := os.Symlink(target.Settings(), dir.Settings()); err != nil {
		t.Skip("no links here:", err)
	}
	require.NoError(t, s.Save(dir))
	assert.Contains(t, contents(t, target.Settings()), "volume = 100")
}

func TestValuesAreTakenAsPeopleWriteThem(t *testing.T) {
	const head = "version = 1\n"
	for typed, plain := range map[string]string{
		`online.delay = "auto"`:            "online.delay = -1",
		`online.delay = " Auto"`:           "online.delay = -1",
		`online.delay = 0x3`:               "online.delay = 3",
		`online.delay = "3"`:               "online.delay = 3",
		`keyboard.left.light = "q"`:        `keyboard.left.light = ["q"]`,
		`keyboard.left.light = 1`:          `keyboard.left.light = ["digit1"]`,
		`keyboard.left.light = [1, "Q"]`:   `keyboard.left.light = ["digit1", "q"]`,
		`pads.abc.super = "left  trigger"`: `pads.abc.super = ["left trigger"]`,
	} {
		assert.Equal(t, load(t, head+plain), load(t, head+typed), typed)
	}
	assert.Equal(t, 3, load(t, head+`online.delay = "3"`).Online.Delay)
	assert.Equal(t, []controls.Control{"q"}, load(t, head+`keyboard.left.light = "q"`).Bindings.Keys[0][controls.Light])
}

func TestAnActionThatLosesItsOnlyKeySwapsOrIsWarnedOf(t *testing.T) {
	swapped := load(t, "version = 1\nkeyboard.left.light = ['x']\nkeyboard.right.heavy = ['v']")
	assert.Equal(t, []controls.Control{"z"}, swapped.Bindings.Keys[0][controls.Medium])
	assert.Equal(t, []controls.Control{"l"}, swapped.Bindings.Keys[0][controls.Special], "across the halves too")
	assert.Empty(t, swapped.Warnings)

	for typed, action := range map[string]string{"['z', 'x']": "medium", "['x', 'c']": "heavy"} {
		warnings := load(t, "version = 1\nkeyboard.left.light = "+typed).Warnings
		require.Len(t, warnings, 1)
		assert.Contains(t, warnings[0], "settings.toml: keyboard.left."+action+" is left with nothing to press, since keyboard.left.light has")
	}
	assert.Empty(t, load(t, "version = 1\nkeyboard.left.light = ['x']\nkeyboard.left.medium = []").Warnings, "that is on purpose")
}

func TestAWindowSavesOnlyWhatItHasChanged(t *testing.T) {
	dir := profile.Dir(t.TempDir())
	older, newer := Default(), Default()
	olderFile, newerFile := Share(dir, older), Share(dir, newer)

	newer.Online.Name, newer.FullScreen = "Ann", true
	newer.Bindings.Pads["abc"] = controls.Layout{{"south"}}
	require.NoError(t, newerFile.Save(&newer))
	for _, volume := range []int{20, 30} {
		older.Volume = volume
		require.NoError(t, olderFile.Save(&older))
	}

	want := newer
	want.Volume = 30
	assert.Equal(t, want, load(t, contents(t, dir.Settings())))
	assert.Equal(t, "Ann", older.Online.Name)
	assert.False(t, older.FullScreen)
	require.NoError(t, newerFile.Refresh(&newer))
	assert.Equal(t, want, newer)
}

func TestTheMusicVolumeAndTheLastTwoButtonsAreKept(t *testing.T) {
	golden := contents(t, "testdata/v1-music.toml")
	s := load(t, golden)
	assert.Equal(t, 40, s.MusicVolume)
	assert.Equal(t, []controls.Control{"y"}, s.Bindings.Keys[0][controls.Seventh])
	assert.Empty(t, s.Bindings.Keys[0][controls.Eighth])
	dir := profile.Dir(t.TempDir())
	require.NoError(t, s.Save(dir))
	assert.Equal(t, golden, contents(t, dir.Settings()))
}

func TestAReleasedFileKeepsAKeyThatIsNowADefault(t *testing.T) {
	released := strings.Replace(contents(t, "testdata/v1.toml"), `"digit1"`, `"r"`, 1)
	s := load(t, released)
	assert.Equal(t, []controls.Control{"r"}, s.Bindings.Keys[0][controls.Light])
	assert.Empty(t, s.Bindings.Keys[0][controls.Seventh])
	assert.Empty(t, s.Warnings)
	assert.Equal(t, released, string(s.encode()))
}
