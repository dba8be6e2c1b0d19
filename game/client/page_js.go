package client

import (
	"errors"
	"net/url"
	"strings"
	"syscall/js"

	"github.com/backstep/backstep/game/client/internal/menu"
	"github.com/backstep/backstep/netplay/pasted"
)

func location(part string) string { return js.Global().Get("location").Get(part).String() }

// linked returns a value from the page's address, which may end in #key=value.
func linked(key string) string { return pasted.Linked(strings.TrimPrefix(location("hash"), "#"), key) }

// linkShower returns a function that puts a value in the address bar, where it can be copied and outlasts a reload.
func linkShower(key string) func(value string) {
	return func(value string) {
		address := location("pathname") + location("search")
		if value != "" {
			address += "#" + key + "=" + url.QueryEscape(value)
		}
		js.Global().Get("history").Call("replaceState", nil, "", address)
	}
}

func browser() *menu.Browser {
	return &menu.Browser{
		Watch: linked("watch"), Match: linked("match"), ShowWatched: linkShower("watch"), ShowMatch: linkShower("match"),
		ChooseReplays: chooseReplays, SaveFile: saveFile,
		FullScreen: func() bool { return js.Global().Get("document").Get("fullscreenElement").Truthy() },
	}
}

func openLink(link string) error {
	if js.Global().Call("open", link, "_blank").IsNull() {
		return errors.New("the browser has blocked a new tab")
	}
	return nil
}

func page() *menu.Page {
	return &menu.Page{
		Relay:    strings.Replace(location("protocol"), "http", "ws", 1) + "//" + location("host"),
		Room:     linked("room"),
		ShowRoom: linkShower("room"),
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
