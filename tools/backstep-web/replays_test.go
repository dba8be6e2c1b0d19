//go:build system && !js

package main

import (
	"bytes"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// replayFile writes a replay with no frames, which the player with that name has won.
func replayFile(t *testing.T, content *roster.Roster, winner string) (path string) {
	t.Helper()
	match, err := content.Match("ash", "brick", "rooftop")
	require.NoError(t, err)
	d, err := duel.New(match, duel.Setup{})
	require.NoError(t, err)
	var file bytes.Buffer
	writer, err := replay.NewWriter(&file, d.Header([2]string{winner, "Bo"}))
	require.NoError(t, err)
	require.NoError(t, writer.Finish(rollback.Result{Outcome: rollback.OutcomeDisconnected, Winner: 0}))
	path = filepath.Join(t.TempDir(), "match.bsr")
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))
	return path
}

func (p *tab) drop(paths ...string) {
	p.t.Helper()
	data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
	for _, kind := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		_, err := chromedp.Call(p.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: 100, Y: 100, Data: data})
		require.NoError(p.t, err)
	}
}

// choose moves with a key until it comes to a row, and confirms.
func (p *tab) choose(key, label string) {
	p.t.Helper()
	for row := ""; row != label; {
		p.press(key)
		row = p.await("row: ")
	}
	p.press(kb.Enter)
}

func (p *tab) replayCount() string {
	p.t.Helper()
	return p.evaluate(`String(Object.keys(localStorage).filter((key) => key.endsWith(".bsr")).length)`)
}

// The subtests share a page, since loading one takes longer than most of them.
func TestThePageWorksAsAnyWebPageDoes(t *testing.T) {
	content, err := roster.Builtin()
	require.NoError(t, err)
	p := newTab(newBrowser(t), t, "http://"+startRelay(t, content)+"/play/")
	p.skipLessons()
	for _, test := range []struct {
		name string
		run  func(*tab, *roster.Roster)
	}{
		{"TheBrowserKeepsItsKeys", theBrowserKeepsItsKeys},
		{"FullScreenStaysOffOnceTheBrowserHasLeftIt", fullScreenStaysOffOnceTheBrowserHasLeftIt},
		{"ReplaysAreOpenedSavedAndDeleted", replaysAreOpenedSavedAndDeleted},
		{"NamesInAnyScriptAreNotBoxes", namesInAnyScriptAreNotBoxes},
	} {
		require.True(t, t.Run(test.name, func(t *testing.T) {
			p.t = t
			test.run(p, content)
		}))
	}
}

func theBrowserKeepsItsKeys(p *tab, _ *roster.Roster) {
	for key, swallowed := range map[string]bool{
		`code: "F5"`: false, `code: "F11"`: false, `code: "F12"`: false, `code: "KeyL", ctrlKey: true`: false, `code: "KeyR", metaKey: true`: false,
		`code: "KeyQ"`: true, `code: "F3"`: true, `code: "KeyQ", ctrlKey: true`: true,
	} {
		assert.Equal(p.t, fmt.Sprint(swallowed), p.evaluate(`{
			const send = (type) => document.querySelector("canvas").dispatchEvent(new KeyboardEvent(type, {bubbles: true, cancelable: true, `+key+`}));
			const swallowed = !send("keydown");
			send("keyup");
			String(swallowed);
		}`), key)
	}
}

func fullScreenStaysOffOnceTheBrowserHasLeftIt(p *tab, _ *roster.Roster) {
	p.choose(kb.ArrowUp, "Settings")
	p.choose(kb.ArrowDown, "Full screen")
	p.until(`document.fullscreenElement`)
	p.do(twoFrames(), chromedp.Evaluate[chromedp.Void](`document.exitFullscreen()`, chromedp.EvalAwaitPromise), twoFrames())

	p.press(kb.ArrowUp, kb.ArrowUp, kb.ArrowLeft) // which saves the settings, and applies them
	p.await("row: Volume")
	settings := string(p.file("/profile/settings.toml"))
	assert.Contains(p.t, settings, "volume = 90\nfull_screen = false")
	p.press(kb.Escape)
	assert.Equal(p.t, "null", p.evaluate(`String(document.fullscreenElement)`))
}

func replaysAreOpenedSavedAndDeleted(p *tab, content *roster.Roster) {
	path, folder := replayFile(p.t, content, "Ann"), p.t.TempDir()
	_, err := chromedp.Call(p.ctx, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: true})
	require.NoError(p.t, err)
	_, err = chromedp.CallBrowser(p.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: folder})
	require.NoError(p.t, err)

	p.choose(kb.ArrowUp, "Replays")
	p.awaitScreen("replays")
	_, err = chromedp.Run(p.ctx, chromedp.WaitEvent(cdppage.FileChooserOpened, func(cdppage.EventFileChooserOpened) bool { return true }, chromedp.KeyEvent(kb.Enter)))
	require.NoError(p.t, err)
	p.do(chromedp.SetUploadFiles(chromedp.ID("replay-files"), []string{path}))
	p.await("replay: /profile/replays/")
	p.awaitScreen("replay")
	p.press(kb.Escape, kb.ArrowDown)
	p.await("row: ")
	p.picture("replays")

	p.press(kb.Enter)
	p.picture("replay-choice")
	p.choose(kb.ArrowDown, "Save as a file")
	var saved []string
	require.Eventually(p.t, func() bool {
		saved, _ = filepath.Glob(filepath.Join(folder, "backstep-*.bsr"))
		return len(saved) == 1
	}, 2*time.Minute, 20*time.Millisecond)
	want, err := os.ReadFile(path)
	require.NoError(p.t, err)
	got, err := os.ReadFile(saved[0])
	require.NoError(p.t, err)
	assert.Equal(p.t, want, got)

	p.press(kb.Enter)
	p.choose(kb.ArrowUp, "Delete")
	p.choose(kb.ArrowDown, "Delete it")
	p.await("deleted: ")
	assert.Equal(p.t, "0", p.replayCount())
	p.press(kb.Escape)
}

// namesInAnyScriptAreNotBoxes relies on one box looking like another: two names of one length then look alike.
func namesInAnyScriptAreNotBoxes(p *tab, content *roster.Roster) {
	noFontHas := [2]string{"\U00030000", "\U00030001"} // rare Chinese characters
	pairs := [][2]string{noFontHas, {"やすい", "たかい"}, {"김철수", "이영희"}, {"张伟", "刘杰"}, {"محمد", "سعيد"}, {"Việt", "Viết"}, {"🥊", "🔥"}}
	var paths []string
	for _, pair := range pairs {
		paths = append(paths, replayFile(p.t, content, pair[0]), replayFile(p.t, content, pair[1]))
	}
	p.drop(paths...)
	p.awaitScreen("replay")
	require.Equal(p.t, fmt.Sprint(len(paths)), p.replayCount())
	p.press(kb.Escape)
	p.picture("names-replays")
	for i := range pairs {
		pair := pairs[len(pairs)-1-i] // the newest is first
		assert.Equal(p.t, pair == noFontHas, bytes.Equal(p.nextReplaysCaption(), p.nextReplaysCaption()), "%q look alike", pair)
	}
}

// nextReplaysCaption returns the pixels of the line that names the next row's players, which is on a plain background.
func (p *tab) nextReplaysCaption() []byte {
	p.t.Helper()
	p.press(kb.ArrowDown, kb.Enter)
	p.awaitScreen("replay choice")
	file, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
	require.NoError(p.t, err)
	p.press(kb.Escape)
	picture, err := png.Decode(bytes.NewReader(file))
	require.NoError(p.t, err)
	size := picture.Bounds().Size()
	line := image.NewRGBA(image.Rect(0, size.Y*215/720, size.X, size.Y*260/720))
	draw.Draw(line, line.Rect, picture, line.Rect.Min, draw.Src)
	return line.Pix
}
