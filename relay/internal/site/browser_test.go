//go:build system

package site

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/internal/browsertest"
	"github.com/backstep/backstep/relay/internal/password"
)

func TestPagesInChromium(t *testing.T) {
	db := addGroups(t, season(t))
	tournaments := addTournaments(t, db)
	server := httptest.NewServer(New(db, Config{Playable: true}))
	defer server.Close()
	ctx := browsertest.Start(t)
	visit := func(path string) { require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(server.URL+path))) }
	texts := func(selector string) []string {
		return browsertest.Evaluate[[]string](ctx, t, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent)`, selector))
	}
	click := func(selector string) {
		response, err := chromedp.RunResponse(ctx, chromedp.Click(chromedp.CSS(selector)))
		require.NoError(t, err, selector)
		require.EqualValues(t, http.StatusOK, response.Status, selector)
	}

	for _, width := range []int64{1280, 360} {
		require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(width, 800)))
		for i, path := range slices.Concat(pagePaths(), groupPaths(), tournaments, []string{"/nowhere"}) {
			visit(path)
			assert.Empty(t, texts("script, img, [onerror], [style]"), path)
			assert.Equal(t, "rgb(23, 15, 43)", browsertest.Evaluate[string](ctx, t, `getComputedStyle(document.body).backgroundColor`), "the policy lets the styles in")
			assert.LessOrEqual(t, browsertest.Evaluate[int64](ctx, t, `document.documentElement.scrollWidth`), width, "%s scrolls sideways", path)
			assert.Empty(t, browsertest.Evaluate[[]string](ctx, t, `performance.getEntriesByType("resource")
				.filter(r => !r.name.startsWith(location.origin) || r.responseStatus != 200).map(r => r.name)`), path)
			browsertest.Photograph(ctx, t, fmt.Sprintf("%d-%02d", width, i))
		}
	}

	for _, path := range []string{"/players/" + keyText(10), "/matches/" + id(301)} { // still at a phone's width
		visit(path)
		assert.Contains(t, texts("h1 .name"), names()[10])
		assert.Empty(t, browsertest.Evaluate[[]string](ctx, t, `[...document.querySelectorAll(".name")]
			.filter(e => e.scrollWidth > e.clientWidth || e.scrollHeight > e.clientHeight + 4).map(e => e.textContent)`), "%s cuts a name", path)
	}

	visit("/")
	require.NoError(t, chromedp.Do(ctx, chromedp.SendKeys(chromedp.CSS(".search input"), "TOMAS")))
	click(".search button")
	click(".found a")
	assert.Equal(t, []string{"Tomás"}, texts("h1"))

	checker, err := password.New("open sesame", [32]byte{})
	require.NoError(t, err)
	private := httptest.NewServer(Private(checker, Config{}, server.Config.Handler))
	defer private.Close()
	link := private.URL + "/players?q=mika#room=DOJO"
	require.NoError(t, chromedp.Do(ctx, chromedp.Navigate(link), chromedp.SendKeys(chromedp.CSS("#password"), "open sesame")))
	browsertest.Photograph(ctx, t, "password")
	click(".entry button")
	assert.Equal(t, []string{"Mika"}, texts(".found .name"))
	assert.Equal(t, link, browsertest.Evaluate[string](ctx, t, `location.href`), "the password's form keeps all of a link")

	visit("/")
	click(`nav a[href="/matches"]`)
	assert.Len(t, texts(".bout"), pageMatches)
	click(`a[href="/matches/` + id(hostileMatch) + `"]`)
	assert.Equal(t, []string{scriptName, markup}, texts(".fighter .name"))
	assert.Equal(t, []string{scriptName + " vs " + markup + " · Backstep"}, texts("title"))
	assert.Equal(t, []string{markup}, texts(".reason bdi"))
	assert.Equal(t, []bool{true, true}, browsertest.Evaluate[[]bool](ctx, t, `[...document.querySelectorAll("polyline")].map(e => e.getBoundingClientRect().width > 200)`))
	click(".fighter.side1 a")
	assert.Equal(t, []string{scriptName}, texts("h1"))
	assert.False(t, browsertest.Evaluate[bool](ctx, t, `document.head.append(Object.assign(document.createElement("script"), {text: "window.ran = true"})), !!window.ran`),
		"the policy would stop a script that did get in")

	visit("/players/" + keyText(0))
	first := texts(".bout")
	click(`a[rel="next"]`)
	assert.NotEqual(t, first, texts(".bout"))
	assert.Equal(t, []string{"Mika"}, texts("h1"))
}
