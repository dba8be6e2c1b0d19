//go:build system && !js

package main

import (
	"context"
	"flag"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

var pictures = flag.String("pictures", "", "a folder to write a picture of each step to")

// newBrowser starts a Chromium with an empty profile, which can reach nothing but loopback.
func newBrowser(t *testing.T) context.Context {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("use-angle", "swiftshader"), chromedp.Flag("enable-unsafe-swiftshader", true),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		// Otherwise WebRTC announces a name for each of the machine's addresses by multicast. The rest are chromedp's own.
		chromedp.Flag("disable-features", "WebRtcHideLocalIpsWithMdns,site-per-process,Translate,BlinkGenPropertyTrees"),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute) // only so that a hang ends
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	require.NoError(t, chromedp.Do(ctx), "make test-system installs Chromium")
	return ctx
}

// tab is a page, and the lines of its console.
type tab struct {
	t     *testing.T
	ctx   context.Context
	close context.CancelFunc
	next  func() (chromedp.ConsoleMessage, error, bool)
	seen  strings.Builder
}

func newTab(browser context.Context, t *testing.T, address string) *tab {
	t.Helper()
	p := &tab{t: t}
	p.ctx, p.close = chromedp.NewContext(browser)
	var stop func()
	p.next, stop = iter.Pull2(chromedp.Console(p.ctx))
	t.Cleanup(func() { p.close(); stop() })
	// A software driver draws a small picture much faster.
	width := int64(480)
	if *pictures != "" {
		width = 960
	}
	p.do(chromedp.EmulateViewport(width, width*9/16), chromedp.Navigate(address))
	return p
}

func (p *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	require.NoError(p.t, chromedp.Do(p.ctx, actions...))
}

// await returns what follows the text on the next line that has it. No line before may be a fault.
func (p *tab) await(text string) string {
	p.t.Helper()
	for {
		line, err, more := p.next()
		require.True(p.t, more && err == nil, "no line has %q in:\n%s", text, &p.seen)
		fmt.Fprintln(&p.seen, line.Text)
		fault := line.Type == chromedp.ConsoleException || line.Source == "security" || strings.HasPrefix(line.Text, "exit code")
		require.False(p.t, fault, "%s", &p.seen)
		if _, rest, found := strings.Cut(line.Text, text); found {
			return rest
		}
	}
}

// awaitScreen is await for one screen, and not those whose names begin with its name.
func (p *tab) awaitScreen(name string) {
	p.t.Helper()
	for shown := ""; shown != name; {
		shown = p.await("screen: ")
	}
}

// skipLessons answers what a new profile is asked first.
func (p *tab) skipLessons() {
	p.t.Helper()
	p.awaitScreen("welcome")
	p.do(chromedp.WaitNotVisible(chromedp.ID("cover")))
	p.press(kb.Escape)
	p.awaitScreen("title")
}

// until waits for a script's expression to be true.
func (p *tab) until(expression string) {
	p.t.Helper()
	for p.evaluate(`String(Boolean(`+expression+`))`) != "true" {
		p.do(twoFrames())
	}
}

// show brings the tab to the front.
func (p *tab) show() {
	p.t.Helper()
	_, err := chromedp.Call(p.ctx, cdppage.BringToFront, cdp.Empty{})
	require.NoError(p.t, err)
}

func twoFrames() chromedp.Action[chromedp.Void] {
	return chromedp.Evaluate[chromedp.Void](`new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))`, chromedp.EvalAwaitPromise)
}

// press gives each key a frame of its own.
func (p *tab) press(keys ...string) {
	p.t.Helper()
	for _, key := range keys {
		p.do(chromedp.KeyEvent(key), twoFrames())
	}
}

func (p *tab) evaluate(script string) string {
	p.t.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](script))
	require.NoError(p.t, err)
	return text
}

func (p *tab) picture(name string) {
	p.t.Helper()
	if *pictures != "" {
		p.do(twoFrames())
		png, err := chromedp.Run(p.ctx, chromedp.CaptureScreenshot())
		require.NoError(p.t, err)
		require.NoError(p.t, os.WriteFile(filepath.Join(*pictures, "web-"+name+".png"), png, 0o600))
	}
}
