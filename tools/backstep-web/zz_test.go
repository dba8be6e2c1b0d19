//go:build system && !js

package main

import (
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
)

func TestZZPictures(t *testing.T) {
	content, _ := roster.Builtin()
	address := startRelay(t, content)
	dial := func(name string) *netplay.Relay {
		o := duel.Options(); o.Name = name
		r, err := netplay.DialRelay(t.Context(), address, o, netplay.RelayConfig{})
		require.NoError(t, err)
		t.Cleanup(func() { r.Close() })
		return r
	}
	a, b := dial("やすい 김철수"), dial("محمد 🥊 Việt")
	for _, r := range []*netplay.Relay{a, b} {
		require.NoError(t, r.Enter(t.Context(), "dojo"))
		r.Choose(duel.Choice{Fighter: "wren", Stage: "rooftop"}.Encode(), false)
	}
	home := t.TempDir()
	os.WriteFile(home+"/settings.toml", []byte("version = 1\n[online]\nname='Ann'\nroom='DOJO'\nrelay='"+address+"'"), 0o600)
	screen := startProgram(t, nil, "Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-fbdir", home)
	env := []string{"DISPLAY=:" + screen.await("")}
	game := startProgram(t, env, "sh", "-c", "exec /tmp/web-backstep --profile "+home+" 2>&1")
	key := func(k string) {
		c := exec.Command("xdotool", "key", k); c.Env = append(os.Environ(), env...); c.Run(); time.Sleep(500*time.Millisecond)
	}
	game.await("screen: title"); time.Sleep(2*time.Second)
	for _, k := range []string{"Down", "Down", "Return", "Down", "Down", "Down", "Return", "Return"} { key(k) }
	game.await("screen: lobby")
	p := newTab(newBrowser(t), t, "http://"+address+"/play/#watch=dojo")
	p.awaitScreen("lobby")
	for _, l := range [][2]string{{"やすい", "よろしくお願いします"}, {"김철수", "안녕하세요, 한 판 더?"}, {"张伟", "你好，再来一局"}, {"محمد", "مرحبا Ash، هل نلعب 3 جولات؟"}, {"Việt", "Chơi hay lắm, đấu lại nhé"}, {"🥊🔥", "gg 👍🏽 👨‍👩‍👧 🇯🇵 ❤️"}} {
		r := dial(l[0])
		require.NoError(t, r.Spectate(t.Context(), "dojo"))
		r.Say(l[1]); time.Sleep(200*time.Millisecond)
	}
	p.await("gg ")
	p.do(chromedp.EmulateViewport(1280, 720), twoFrames(), twoFrames())
	p.picture("names-lobby")
	time.Sleep(time.Second)
	d, _ := os.ReadFile(home + "/Xvfb_screen0")
	os.WriteFile("/tmp/web-pics/desktop.raw", d[len(d)-1280*720*4:], 0o600)
}
