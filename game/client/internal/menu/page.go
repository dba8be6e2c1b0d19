package menu

import "slices"

// Browser is what the game needs of a browser besides its Page.
type Browser struct {
	// Watch, a room's code, or Match, a match's id, is what the page's link asks to see. Either may be empty.
	Watch, Match string
	// ShowWatched is Page.ShowRoom for a spectator, and ShowMatch for a match's id.
	ShowWatched, ShowMatch func(name string)
	// ChooseReplays asks the player for files, which then come from Config.GivenReplays.
	ChooseReplays func()
	SaveFile      func(name string, data []byte)
	FullScreen    func() bool
}

// browserState is what the game remembers of a Browser between updates.
type browserState struct {
	fullScreen bool
	// linked is the screen that the address bar's match is shown on, unless that is a lobby.
	linked screen
}

// followBrowser keeps the game and the browser in step.
func (g *Game) followBrowser() {
	b := g.config.Browser
	if b == nil {
		return
	}
	// The browser has its own ways out of full screen, and the setting must not bring it back.
	if now := b.FullScreen(); now != g.browser.fullScreen {
		g.browser.fullScreen = now
		g.settings.FullScreen = now
	}
	if g.browser.linked != nil && !slices.Contains(g.screens, g.browser.linked) {
		g.browser.linked = nil
		b.ShowMatch("")
	}
}

// showWatched keeps a spectator's room in the address bar, so that a reload returns to it.
func (g *Game) showWatched(code string) {
	if b := g.config.Browser; b != nil {
		b.ShowWatched(code)
	}
}
