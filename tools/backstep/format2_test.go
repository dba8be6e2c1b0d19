package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/tools/internal/content"
)

func TestUpgradedAssetsPlayAsBefore(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, assets.Classic()))
	source := content.Source{Dir: dir}
	old, err := readMatch(source, "wren", "brick", "")
	require.NoError(t, err)
	assert.Len(t, lastLine[upgradeResult](t, 0, backstep(t, "upgrade", dir, "--json")).Files, 9)
	assert.Contains(t, backstep(t, "upgrade", dir).stdout, "already has format 2")
	upgraded, err := readMatch(source, "wren", "brick", "")
	require.NoError(t, err)
	require.Equal(t, [2]int{1, 2}, [2]int{old.Rules(), upgraded.Rules()})

	one, two := bot.New(old, 1, bot.Hard, 1), bot.New(old, 2, bot.Normal, 1)
	for before, after := fight.New(old), fight.New(upgraded); before.Phase != fight.MatchOver; {
		inputs := [2]fight.Input{one.Input(&before), two.Input(&before)}
		before.Step(old, inputs)
		after.Step(upgraded, inputs)
		for i := range after.Fighters {
			after.Fighters[i].Pad.Held = before.Fighters[i].Pad.Held // only rules 2 count it
		}
		if before != after {
			require.Equal(t, before, after)
		}
	}
}

func TestUpgradeChangesNothingInAFolderWithAMistake(t *testing.T) {
	dir := assetsWithKite(t, "[odd]\nframes = 0\n")
	before, err := os.ReadFile(filepath.Join(dir, "system.toml"))
	require.NoError(t, err)
	_, log := runOnContent(t, 2, "upgrade", dir)
	assert.Contains(t, log, "nothing was changed")
	assert.Contains(t, log, "odd: frames is 0")
	after, err := os.ReadFile(filepath.Join(dir, "system.toml"))
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestUpgradeTakesOneFightersFolder(t *testing.T) {
	kit := fighterPack(t, filepath.Join(t.TempDir(), "kit"))
	assert.Contains(t, backstep(t, "upgrade", zipPack(t, kit)).stderr, "unzip a pack first")
	want := []string{filepath.Join(kit, "fighter.toml"), filepath.Join(kit, "moves.toml")}
	assert.Equal(t, want, lastLine[upgradeResult](t, 0, backstep(t, "upgrade", kit, "--json")).Files)
	assert.Equal(t, 2, checkAsJSON(t, 0, "--pack", kit).Rules)
	assert.Contains(t, backstep(t, "upgrade", kit).stdout, "already has format 2")
}

func TestAMechanicThatIsSwitchedOffIsWarnedOfEvenBesideMistakes(t *testing.T) {
	dir := assetsWithKite(t, "")
	poison := filepath.Join(dir, "mechanics", "Poison.toml")
	require.NoError(t, os.WriteFile(poison, []byte("format = 2\nvariable.poison.max = 9"), 0o600))
	want := []roster.Problem{{File: poison, Message: `this mechanic is switched off; add "poison" to mechanics in system.toml`}}
	assert.Equal(t, want, checkAsJSON(t, 0, dir).Warnings)
	editFile(t, filepath.Join(dir, "fighters", "kite", "fighter.toml"), "format = 2", "format = 2\nrule.do = 'poison = 1'")
	assert.Equal(t, want, checkAsJSON(t, 1, dir).Warnings)
}

func TestCheckGivesRulesButtonsWarningsAndCombos(t *testing.T) {
	classic, skyline := checkAsJSON(t, 0, "--pack", "classic"), checkAsJSON(t, 0, "--pack", "skyline")
	assert.Equal(t, [2]int{1, 2}, [2]int{classic.Rules, skyline.Rules})
	assert.Equal(t, []string{"L", "M", "H", "S"}, classic.Buttons)
	assert.Equal(t, []string{"P", "K", "S", "H", "D", "G"}, skyline.Buttons)
	assert.Empty(t, append(classic.Warnings, skyline.Warnings...))
	assert.GreaterOrEqual(t, skyline.Combos, 7)

	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, assets.Pack("skyline")))
	body := filepath.Join(dir, "fighters", "kestrel", "fighter.toml")
	editFile(t, body, "format = 2", "format = 2\nstances = 'calm'")
	warned := checkAsJSON(t, 0, dir)
	require.Len(t, warned.Warnings, 1)
	assert.Equal(t, body, warned.Warnings[0].File)

	editFile(t, filepath.Join(dir, "system.toml"), "scaling = [100, 90", "scaling = [100, 80")
	broken := checkAsJSON(t, 1, dir)
	assert.False(t, broken.Valid)
	require.NotEmpty(t, broken.Problems)
	assert.Equal(t, filepath.Join(dir, "fighters", "kestrel", "combos.toml"), broken.Problems[0].File)
}

func TestPadFilesHaveTheGamesButtons(t *testing.T) {
	text, _ := runOnContent(t, 0, "replay", "pads", "../../game/duel/testdata/v2-skyline-kestrel-morrow.bsr", "--side", "2")
	assert.Regexp(t, `(?m)^\d+ \dDG$`, text, "a burst")
	padFile := filepath.Join(t.TempDir(), "two.pad")
	require.NoError(t, os.WriteFile(padFile, []byte(strings.ToLower(text)), 0o600))
	runOnContent(t, 0, "lab", "--pack", "skyline", "--pad2", padFile, "--frames", "200")
	_, log := runOnContent(t, 2, "lab", "--pack", "classic", "--pad2", padFile)
	assert.Contains(t, log, "is not a button; after the stick's one digit come any of L, M, H and S")
}
