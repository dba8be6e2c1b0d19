package client

import (
	"net/url"
	"strings"
	"syscall/js"

	"github.com/backstep/backstep/game/client/internal/menu"
)

func page() *menu.Page {
	location := js.Global().Get("location")
	part := func(name string) string { return location.Get(name).String() }
	fragment, _ := url.ParseQuery(strings.TrimPrefix(part("hash"), "#")) // whatever can be read of it
	return &menu.Page{
		Relay: strings.Replace(part("protocol"), "http", "ws", 1) + "//" + part("host"),
		Room:  fragment.Get("room"),
		// The address bar is the one place that a link can be copied from on any page.
		ShowRoom: func(code string) {
			address := part("pathname") + part("search")
			if code != "" {
				address += "#room=" + url.QueryEscape(code)
			}
			js.Global().Get("history").Call("replaceState", nil, "", address)
		},
		WarnOfMatch: func(running bool) {
			const warning = "Your match is running! "
			document := js.Global().Get("document")
			title := strings.TrimPrefix(document.Get("title").String(), warning)
			if running {
				title = warning + title
			}
			document.Set("title", title)
		},
	}
}
