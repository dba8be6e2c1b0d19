//go:build system && !js

package main

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/tools/internal/runner"
)

// standIdle has a player stand still in the room DOJO, so that its match lasts for minutes unless it leaves.
func standIdle(t *testing.T, address, name string, content *roster.Roster, log func(string)) (leave func()) {
	t.Helper()
	player := runner.Play(runner.Config{
		Config: online.Config{
			Mode: online.Room, Address: address, Code: "dojo", Options: netplay.Options{Game: fight.GameID, Rules: fight.RulesVersion, Name: name},
			Profile: profile.Dir(t.TempDir()), Roster: content, Choice: duel.Choice{Fighter: "ash", Stage: "rooftop"}, Log: log,
			MatchConfig: netplay.MatchConfig{Delay: 2, Window: 8},
		},
		Autoplay: func(*duel.Duel, int) func() fight.Input { return func() fight.Input { return 0 } },
	})
	ctx, leave := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		player.RunHeadless(ctx)
		_, _ = player.Finish() // leaving is an error
	}()
	t.Cleanup(func() { <-done })
	return leave
}

// followLink reloads one of the relay's pages until it has a link with the text, and goes there.
func (p *tab) followLink(address, text string) (target string) {
	p.t.Helper()
	for target == "" {
		p.do(chromedp.Navigate(address))
		target = p.evaluate(`[...document.links].find((link) => link.textContent.includes("` + text + `"))?.href ?? ""`)
	}
	p.do(chromedp.Navigate(target))
	return target
}

func TestLinksWatchARoomALiveMatchAndAStoredOne(t *testing.T) {
	content, err := roster.Builtin()
	require.NoError(t, err)
	archive, err := relay.OpenArchive(t.Context(), filepath.Join(t.TempDir(), "relay.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, archive.Close()) })
	address := startRelay(t, content, func(config *relay.Config) { config.Archive = archive })
	seated := make(chan struct{}, 1)
	standIdle(t, address, "やすい", content, func(line string) {
		if strings.HasPrefix(line, "room: ") {
			seated <- struct{}{}
		}
	})
	<-seated

	p := newTab(newBrowser(t), t, "http://"+address+"/play/#watch=dojo")
	p.awaitScreen("lobby")
	p.until(`location.hash === "#watch=DOJO"`)
	p.do(chromedp.Reload())
	p.await("room: DOJO")

	leave := standIdle(t, address, "محمد 🥊", content, func(string) {})
	matchPage := p.followLink("http://"+address+"/live", "やすい")
	p.picture("site-live")
	link := p.followLink(matchPage, "Watch live")
	p.awaitScreen("watching")
	p.picture("names-live")
	assert.Equal(t, link, p.evaluate(`location.href`), "the room's code stays secret")

	leave()
	assert.Equal(t, link, p.followLink(matchPage, "Watch replay"))
	p.awaitScreen("replay")
	p.press(kb.Escape)
	p.awaitScreen("title")
	p.until(`location.hash === ""`)
}

func TestTwoTabsDoNotHarmEachOther(t *testing.T) {
	const guestAlert = "you play as a guest"
	content, err := roster.Builtin()
	require.NoError(t, err)
	address, browser := startRelay(t, content), newBrowser(t)
	older := newTab(browser, t, "http://"+address+"/play/")
	tiny := chromedp.EmulateViewport(128, 72) // two tabs share the software driver
	older.do(tiny)
	older.skipLessons()
	newer := newTab(browser, t, "http://"+address+"/play/#room=other")
	newer.do(tiny)
	newer.awaitScreen("lobby")
	assert.NotContains(t, newer.seen.String(), guestAlert, "a tab that is not online does not hold the profile")
	key := newer.file("/profile/key.toml")

	older.show()
	older.press(kb.ArrowUp, kb.Enter, kb.ArrowDown, kb.ArrowLeft)
	older.until(`localStorage["backstep:/profile/settings.toml"].includes("volume = 90")`)
	assert.Regexp(t, `(?s)name = 'Player \d+'.*room = 'OTHER'`, string(older.file("/profile/settings.toml")))

	nativeResult := playNatively(t, address, content)
	older.evaluate(`location.hash = "#room=dojo"`)
	older.await(guestAlert)
	older.until(`document.getElementById("cover").hidden`)
	if !strings.Contains(older.seen.String(), "seated: ") {
		older.await("seated: ")
	}
	older.press(kb.Enter, kb.Enter)
	older.awaitScreen("offer")
	newer.close() // which frees the profile, but the seat is the guest's
	older.press(kb.Enter)
	older.awaitScreen("online fight")
	older.do(chromedp.Reload())
	older.await("rejoined at frame ")
	assert.Equal(t, "valid", older.await("verdict: "))
	assert.Equal(t, "valid", nativeResult().Verdict)
	assert.Equal(t, key, older.file("/profile/key.toml"))
}
