//go:build system && !js

package main

import (
	"bytes"
	"context"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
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
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const phoneWidth, phoneHeight = 844, 390

// spot is a place in the game's picture of 1280 by 720.
type spot struct{ x, y float64 }

// inPage returns where the spot lies in a page of that size, which has the picture in its middle.
func (s spot) inPage(width, height float64) (x, y float64) {
	scale := height / 720
	return width/2 + (s.x-640)*scale, s.y * scale
}

// touch has fingers on just these spots, which may be none.
func (p *tab) touch(spots ...spot) {
	p.t.Helper()
	event := input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}}
	for finger, s := range spots {
		x, y := s.inPage(phoneWidth, phoneHeight)
		event.Type = "touchStart"
		event.TouchPoints = append(event.TouchPoints, &input.TouchPoint{X: x, Y: y, ID: new(float64(finger + 1))})
	}
	_, err := chromedp.Call(p.ctx, input.DispatchTouchEvent, event)
	require.NoError(p.t, err)
}

// settle outlasts the moment for which a screen that follows a fight ignores presses.
func (p *tab) settle() {
	p.t.Helper()
	p.do(twoFrames(), chromedp.Evaluate[chromedp.Void](`new Promise((done) => setTimeout(done, 450))`, chromedp.EvalAwaitPromise), twoFrames())
}

func (p *tab) tap(s spot) {
	p.t.Helper()
	p.do(twoFrames())
	p.touch(s)
	p.touch()
}

func (p *tab) click(s spot) {
	p.t.Helper()
	size, err := chromedp.Run(p.ctx, chromedp.Evaluate[[2]float64](`[innerWidth, innerHeight]`))
	require.NoError(p.t, err)
	x, y := s.inPage(size[0], size[1])
	p.do(twoFrames(), chromedp.MouseClickXY(x, y))
}

// compose types as an input method does: it shows a reading, and then commits other text in its place.
func (p *tab) compose(reading, text string) {
	p.t.Helper()
	p.until(`document.activeElement.id === "text"`)
	_, err := chromedp.Call(p.ctx, input.ImeSetComposition, input.ImeSetCompositionParams{Text: reading, SelectionStart: 1, SelectionEnd: 1})
	require.NoError(p.t, err)
	p.do(twoFrames())
	_, err = chromedp.Call(p.ctx, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(p.t, err)
	p.do(twoFrames())
}

// hostRoom has a desktop player, who stands still, accept every match in the room DOJO. It returns once they are seated.
func hostRoom(t *testing.T, address string, content *roster.Roster) {
	t.Helper()
	options := duel.Options()
	options.Name = "Desktop"
	flow := online.Start(online.Config{
		Mode: online.Room, Address: address, Code: "dojo", Options: options, Profile: profile.Dir(t.TempDir()), Roster: content,
		Choice: duel.Choice{Fighter: "wren", Stage: "rooftop"}, Log: func(string) {}, MatchConfig: netplay.MatchConfig{Delay: 2, Window: 8, Frames: 2 * matchFrames},
	})
	step := func(ctx context.Context) {
		flow.Wait(ctx, rollback.DefaultPeriod/2)
		if flow.Phase == online.Playing {
			flow.Match.Update(func() fight.Input { return 0 })
		}
		flow.Update()
		if !flow.Ready {
			flow.SetReady(true)
		}
		flow.Accept()
	}
	for flow.Phase == online.Connecting {
		step(t.Context())
	}
	require.NoError(t, flow.Err)
	var playing sync.WaitGroup
	playing.Go(func() {
		for t.Context().Err() == nil {
			step(t.Context())
		}
	})
	t.Cleanup(func() {
		playing.Wait()
		assert.NoError(t, flow.Close())
	})
}

func TestANewcomerOnAPhoneGoesFromALinkThroughANameAndAMatchToARematch(t *testing.T) {
	firstRow, name, chat, done := spot{199, 462}, spot{573, 462}, spot{573, 626}, spot{982, 97}
	stickRight, light, heavy, menu := spot{240, 520}, spot{966, 588}, spot{1206, 548}, spot{68, 152}
	content, err := roster.Builtin()
	require.NoError(t, err)
	address := startRelay(t, content)
	hostRoom(t, address, content)
	page := newTab(newBrowser(t), t, "about:blank")
	_, err = chromedp.Call(page.ctx, emulation.SetDeviceMetricsOverride, emulation.SetDeviceMetricsOverrideParams{
		Width: phoneWidth, Height: phoneHeight, DeviceScaleFactor: phoneScale(), Mobile: true,
	})
	require.NoError(t, err)
	_, err = chromedp.Call(page.ctx, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true, MaxTouchPoints: 5})
	require.NoError(t, err)
	page.do(chromedp.Navigate("http://" + address + "/play/#room=dojo"))
	page.awaitScreen("lobby")
	page.do(chromedp.WaitNotVisible(chromedp.ID("cover")))
	page.picture("phone-1-lobby")

	page.tap(name)
	page.awaitScreen("writing your name")
	page.compose("やすい", "安井")
	page.picture("phone-2-name")
	page.tap(done)
	assert.Equal(t, "Desktop and 安井", page.await("seated: "))
	page.awaitScreen("lobby")
	assert.Equal(t, "CANVAS", page.evaluate(`document.activeElement.tagName`), "the phone's keyboard is put away")

	page.tap(chat)
	page.awaitScreen("writing chat")
	page.until(`document.activeElement.id === "text"`)
	page.tap(spot{590, 465}) // h and i, on the game's own keyboard
	page.tap(spot{795, 370})
	page.tap(done)
	assert.Equal(t, "安井: hi", page.await("chat: "))
	page.tap(spot{1035, 461})
	page.await("The invitation is copied")
	page.picture("phone-3-named")

	page.tap(firstRow)
	page.awaitScreen("offer")
	page.settle()
	page.picture("phone-4-offer")
	page.tap(firstRow)
	page.awaitScreen("online fight")
	page.do(twoFrames())
	page.touch(stickRight, light, heavy)
	page.picture("phone-5-fight")
	path := page.await("replay: ")
	page.touch()
	assert.Equal(t, "valid", page.await("verdict: "))
	saved, err := replay.Read(bytes.NewReader(page.file(path)))
	require.NoError(t, err)
	inputs := map[fight.Input]bool{}
	for frame := range saved.Result.Frames {
		inputs[fight.Input(saved.Input(frame, 1))] = true
	}
	assert.Contains(t, inputs, fight.Right|fight.Light|fight.Heavy, "three fingers count at once")

	assert.Contains(t, page.await("result: "), "by a player's limit of 720 frames")
	page.awaitScreen("online results")
	page.settle()
	page.picture("phone-6-results")
	page.tap(spot{276, 456})
	page.awaitScreen("online fight")
	page.tap(menu)
	page.awaitScreen("match menu")
	page.picture("phone-7-rematch-menu")
}

// phoneScale is below 1 unless pictures are kept. That shows any mix-up of the page's pixels and the screen's, and
// a software driver draws a small picture much faster.
func phoneScale() float64 {
	if *pictures != "" {
		return 1
	}
	return 0.5
}

func TestABrowserTakesClicksAndPastesWithCtrlV(t *testing.T) {
	content, err := roster.Builtin()
	require.NoError(t, err)
	page := newTab(newBrowser(t), t, "http://"+startRelay(t, content)+"/play/#room=dojo")
	page.awaitScreen("lobby")
	page.do(chromedp.WaitNotVisible(chromedp.ID("cover")))
	// As on a relay that serves plain HTTP, where a page has no clipboard object.
	page.evaluate(`delete Navigator.prototype.clipboard; ""`)
	page.click(spot{900, 437})
	page.await("The invitation is copied")
	page.click(spot{1200, 698})
	page.awaitScreen("online")

	page.click(spot{400, 220})
	page.awaitScreen("writing room code")
	page.until(`document.activeElement.id === "text"`)
	_, err = chromedp.Call(page.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{
		Type: "rawKeyDown", Modifiers: 2, Key: "v", Code: "KeyV", WindowsVirtualKeyCode: 'V',
	})
	require.NoError(t, err)
	assert.Contains(t, page.evaluate(`document.activeElement.value`), "DOJO")
	assert.Contains(t, page.evaluate(`document.activeElement.value`), "127.0.0.1")
	page.picture("pasted")
	page.press(kb.Enter)
	assert.Equal(t, "DOJO", page.await("room: "))
}
