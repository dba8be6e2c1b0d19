//go:build system && !js

package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/tools/internal/processtest"
	"github.com/backstep/backstep/tools/internal/runner"
)

// zipOfSkylinesFighter makes a pack of a copy of one.
func zipOfSkylinesFighter(t *testing.T, name string) string {
	t.Helper()
	fighters, err := fs.Glob(assets.Pack("skyline"), "fighters/*")
	require.NoError(t, err)
	fighter, err := fs.Sub(assets.Pack("skyline"), fighters[0])
	require.NoError(t, err)
	dir := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.CopyFS(dir, fighter))
	p, err := pack.Open(dir)
	require.NoError(t, err)
	data, err := pack.Stack{p}.Zip()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(dir+pack.Extension, data, 0o644))
	return dir + pack.Extension
}

// The subtests share the programs and a page, which take longer to make than they do to run.
func TestAnExportedGameIsServedRefereedAndRatedByAStockRelay(t *testing.T) {
	bin := t.TempDir()
	require.NoError(t, processtest.Build(t.Context(), "../..", bin, "backstep", "backstep-relay"))
	files, err := builtFiles()
	require.NoError(t, err)
	web := filepath.Join(bin, "web")
	require.NoError(t, os.CopyFS(web, files))
	game := processtest.Result[struct{ Program, Pack, Web string }](
		processtest.Start(t, filepath.Join(bin, "backstep"), "export", "--json", "--pack", "skyline", "--out", filepath.Join(t.TempDir(), "game")))
	assert.FileExists(t, filepath.Join(game.Web, "game.zip"))
	relay := processtest.Serve(t, filepath.Join(bin, "backstep-relay"), "--pack", game.Pack, "--web", web, "--no-lan")
	desktop := func(args ...string) *processtest.Process {
		return processtest.Start(t, game.Program, append([]string{"play", "--headless", "--json", "--relay", relay.Address, "--profile", t.TempDir()}, args...)...)
	}
	queued := []*processtest.Process{desktop("--queue", "--frames", "60"), desktop("--queue", "--frames", "60")}
	opponent := desktop("--room", "dojo", "--frames", "300")
	page := newTab(newBrowser(t), t, "http://"+relay.Address+"/play/#room=dojo")

	t.Run("a browser plays a desktop", func(t *testing.T) {
		page.await("seated: ")
		page.do(chromedp.WaitNotVisible(chromedp.ID("cover")))
		assert.Equal(t, "skyline", page.evaluate(`document.title`))
		page.picture("skyline-lobby")
		page.press(kb.Enter)
		page.await("screen: offer")
		page.press(kb.Enter)
		page.await("screen: online fight")
		page.picture("skyline-fight")
		assert.Equal(t, "valid", page.await("verdict: "))
		result := processtest.Result[runner.Result](opponent)
		var stored struct {
			Verdict string
			Modded  *bool
		}
		require.NoError(t, json.Unmarshal(relay.Get("/api/matches/"+result.MatchID), &stored))
		assert.Equal(t, []string{"valid", "valid"}, []string{result.Verdict, stored.Verdict})
		assert.Equal(t, new(false), stored.Modded)
	})
	t.Run("the queue is rated", func(t *testing.T) {
		for _, player := range queued {
			assert.NotNil(t, processtest.Result[runner.Result](player).Rating)
		}
	})
	t.Run("a dropped pack outlasts a reload and can be removed", func(t *testing.T) {
		page.do(chromedp.Navigate("http://" + relay.Address + "/play/?again"))
		page.skipLessons()
		page.drop(zipOfSkylinesFighter(t, "kit"))
		assert.Contains(t, page.await("fighters: "), "kit")
		page.picture("packs")

		page.do(chromedp.Reload())
		page.awaitScreen("title")
		assert.Contains(t, string(page.file("/profile/progress.toml")), "lessons_offered = true")
		page.choose(kb.ArrowUp, "Settings")
		page.choose(kb.ArrowUp, "Packs")
		page.press(kb.Enter)
		page.awaitScreen("pack")
		page.choose(kb.ArrowDown, "Remove it")
		assert.NotContains(t, page.await("fighters: "), "kit")
		assert.Equal(t, "0", page.evaluate(`String(Object.keys(localStorage).filter((key) => key.includes(".zip")).length)`))
	})
}
