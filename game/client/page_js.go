package client

import (
	"fmt"
	"io/fs"
	"net/url"
	"strings"
	"syscall/js"

	"github.com/backstep/backstep/game/client/internal/menu"
	"github.com/backstep/backstep/game/online"
)

func location(part string) string { return js.Global().Get("location").Get(part).String() }

// linked returns a value from the page's address, which may end in #key=value.
func linked(key string) string {
	fragment, _ := url.ParseQuery(strings.TrimPrefix(location("hash"), "#")) // whatever can be read of it
	return online.Plain(fragment.Get(key))
}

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
		Download: download, ChooseReplays: chooseReplays, SaveFile: saveFile,
		FullScreen: func() bool { return js.Global().Get("document").Get("fullscreenElement").Truthy() },
	}
}

func download(matchID string) ([]byte, error) {
	const notFound = 404
	answer, err := await(js.Global().Call("fetch", "/api/matches/"+matchID+"/replay"))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the relay does not answer: %w", err)
	case answer.Get("status").Int() == notFound:
		return nil, fs.ErrNotExist
	case !answer.Get("ok").Bool():
		return nil, fmt.Errorf("the relay answered %d; reload the page to try again", answer.Get("status").Int())
	}
	blob, err := await(answer.Call("blob"))
	if err != nil {
		return nil, err
	}
	return readBlob(blob)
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
