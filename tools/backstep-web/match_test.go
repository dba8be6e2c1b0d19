//go:build system && !js

package main

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/tools/internal/official"
	"github.com/backstep/backstep/tools/internal/runner"
	"github.com/backstep/backstep/tools/internal/webclient"
)

// matchFrames is past the intro by enough for blows to land.
const matchFrames = 360

// builtFiles is shared by all the tests, since building it takes longer than most of them.
var builtFiles = sync.OnceValues(func() (fstest.MapFS, error) {
	folder, err := os.MkdirTemp("", "backstep-web")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder) //nolint:errcheck // it is only scratch
	if _, err := build(context.Background(), folder); err != nil {
		return nil, err
	}
	files, err := webclient.Files(os.DirFS(folder), nil)
	kept := fstest.MapFS{}
	for name, data := range files {
		kept[name] = &fstest.MapFile{Data: data}
	}
	return kept, err
})

var builtGame = sync.OnceValues(func() (http.Handler, error) {
	files, err := builtFiles()
	if err != nil {
		return nil, err
	}
	return webclient.Handler(files, nil)
})

// startRelay serves the game from a relay with a referee.
func startRelay(t *testing.T, content *roster.Roster, changes ...func(*relay.Config)) (address string) {
	t.Helper()
	handler, err := builtGame()
	require.NoError(t, err)
	udp, tcp, err := relay.Listen("127.0.0.1:0")
	require.NoError(t, err)
	games, err := official.Games(content)
	require.NoError(t, err)
	config := relay.Config{Key: netplay.NewKey(), Games: games, Play: handler}
	for _, change := range changes {
		change(&config)
	}
	server, err := relay.Start(config, udp, tcp)
	require.NoError(t, err)
	t.Cleanup(func() { _ = server.Shutdown(t.Context()) }) // which has ended, so nothing is waited for
	return tcp.Addr().String()
}

// playNatively has a bot play one match in the room DOJO, over UDP.
func playNatively(t *testing.T, address string, content *roster.Roster) (result func() runner.Result) {
	t.Helper()
	options := netplay.Options{Game: fight.GameID, Rules: fight.RulesVersion, Name: "Desktop"}
	native := runner.Play(runner.Config{
		Config: online.Config{
			Mode: online.Room, Address: address, Code: "dojo", Options: options, Profile: profile.Dir(t.TempDir()),
			Roster: content, Choice: duel.Choice{Fighter: "wren", Stage: "rooftop"}, Log: func(string) {},
			MatchConfig: netplay.MatchConfig{Delay: 2, Window: 8, Frames: matchFrames},
		},
		Autoplay: func(d *duel.Duel, side int) func() fight.Input {
			player := bot.New(d.Data, side, bot.Hard, 1)
			return func() fight.Input { return player.Input(&d.State) }
		},
	})
	done := make(chan runner.Result, 1)
	go func() {
		native.RunHeadless(t.Context())
		end, _ := native.Finish() // the result has the error too
		done <- end
	}()
	return func() runner.Result { return <-done }
}

// file returns one of the page's, from local storage.
func (p *tab) file(path string) []byte {
	p.t.Helper()
	var data []byte
	for _, character := range p.evaluate(`localStorage["backstep:` + path + `"].replace(/^1 \d+ /, "")`) {
		data = append(data, byte(character))
	}
	return data
}

func TestARoomLinkLeadsABrowserToAValidMatchAgainstADesktop(t *testing.T) {
	content, err := roster.Builtin()
	require.NoError(t, err)
	address := startRelay(t, content)
	nativeResult := playNatively(t, address, content)
	page := newTab(newBrowser(t), t, "http://"+address+"/play/#room=do-jo")
	seated := page.await("seated: ")
	assert.Regexp(t, `^Desktop and Player \d{4}$`, seated)
	page.await("screen: lobby")
	page.do(chromedp.WaitNotVisible(chromedp.ID("cover")))
	assert.Equal(t, "#room=DOJO 1", page.evaluate(`location.hash + " " + document.getElementById("bar").position`))
	page.picture("lobby")

	page.press(kb.Enter)
	page.await("screen: offer")
	page.picture("offer")
	page.press(kb.Enter)
	page.await("screen: online fight")
	page.press("j", "k")
	path := page.await("replay: ")
	assert.Equal(t, "valid", page.await("verdict: "))
	page.picture("results")
	native := nativeResult()
	assert.Equal(t, []string{"finished", "valid", ""}, []string{native.Outcome, native.Verdict, native.Error})

	saved, err := replay.Read(bytes.NewReader(page.file(path)))
	require.NoError(t, err)
	assert.Equal(t, native.Checksum, runner.FormatChecksum(saved.Result.Checksum))
	var pressed fight.Input
	for frame := range saved.Result.Frames {
		pressed |= fight.Input(saved.Input(frame, 1))
	}
	assert.Equal(t, fight.Light|fight.Medium, pressed)

	key := page.file("/profile/key.toml")
	page.do(chromedp.Reload())
	page.await("room: DOJO")
	assert.Equal(t, key, page.file("/profile/key.toml"))
	assert.Contains(t, string(key), "secret = ")
	assert.Contains(t, string(page.file("/profile/relays.toml")), "ws://"+address)
	assert.Contains(t, string(page.file("/profile/settings.toml")), strings.TrimPrefix(seated, "Desktop and "))

	assert.Equal(t, "oldest false, newest true", page.evaluate(overfill))
	assert.Equal(t, key, page.file("/profile/key.toml"))
}

// overfill writes more replays than local storage holds, and says which are left.
const overfill = `{
	const call = (name, ...args) => {
		let result;
		fs[name](...args, (error, value) => { if (error) throw error; result = value; });
		return result;
	};
	const path = (number) => "/profile/replays/" + number + ".bsr", bytes = new Uint8Array(1 << 19);
	for (let number = 1000; number <= 1024; number++) {
		const fd = call("open", path(number), fs.constants.O_CREAT, 0);
		call("write", fd, bytes, 0, bytes.length, null);
		call("close", fd);
	}
	const kept = (number) => "backstep:" + path(number) in localStorage;
	"oldest " + kept(1000) + ", newest " + kept(1024);
}`
