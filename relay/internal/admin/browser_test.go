//go:build system

package admin

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/browsertest"
)

func TestAdminPagesInChromium(t *testing.T) {
	c := newCommunity(t)
	server := httptest.NewServer(New(c.Tools, ""))
	defer server.Close()
	ctx := browsertest.Start(t)
	status := func(action chromedp.Action[chromedp.Void]) int {
		response, err := chromedp.RunResponse(ctx, action)
		require.NoError(t, err)
		return int(response.Status)
	}
	click := func(selector string) int { return status(chromedp.Click(chromedp.CSS(selector))) }
	text := func(selector string) string {
		return browsertest.Evaluate[string](ctx, t, fmt.Sprintf(`document.querySelector(%q)?.textContent ?? ""`, selector))
	}

	for _, width := range []int64{1100, 360} {
		require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(width, 700)))
		for index, path := range c.paths() {
			require.Equal(t, http.StatusOK, status(chromedp.Navigate(server.URL+path)), path)
			assert.Zero(t, browsertest.Evaluate[int](ctx, t, `document.querySelectorAll("script, img, [onerror]").length`), path)
			assert.LessOrEqual(t, browsertest.Evaluate[int64](ctx, t, `document.documentElement.scrollWidth`), width, "%s scrolls sideways", path)
			browsertest.Photograph(ctx, t, fmt.Sprintf("admin-%d-%02d", width, index))
		}
	}

	click(`nav a[href="/reports"]`)
	click(`.rows .button`)
	assert.Equal(t, markup, text(".chat .reported .line"))
	require.Equal(t, http.StatusOK, click(`button[value="mute"]`))
	assert.Contains(t, text(".done"), "Muted "+markup)
	assert.Equal(t, "Unmute", text(`button[value="unmute"]`))
	click(`button[value="close"]`)
	assert.Empty(t, text("nav .count"))
	browsertest.Photograph(ctx, t, "admin-done")

	before := c.actCount(t)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `<!doctype html><iframe src=%[1]q></iframe>
			<form method="post" action=%[1]q><input name="text" value="Hi"><button name="act" value="announce">Go</button></form>`, server.URL)
	}))
	defer other.Close()
	for _, host := range []string{"127.0.0.1", browsertest.OtherName} {
		status(chromedp.Navigate(strings.Replace(other.URL, "127.0.0.1", host, 1)))
		if host == "127.0.0.1" { // a frame from another site is in another process, and so not in this tree
			tree, err := chromedp.Call(ctx, page.GetFrameTree, cdp.Empty{})
			require.NoError(t, err)
			assert.Equal(t, server.URL+"/", tree.FrameTree.ChildFrames[0].Frame.UnreachableURL)
		}
		assert.Equal(t, http.StatusForbidden, click("button"), host)
	}
	assert.Equal(t, http.StatusForbidden, status(chromedp.Navigate(strings.Replace(server.URL, "127.0.0.1", browsertest.OtherName, 1))))
	assert.Equal(t, before, c.actCount(t))
}
