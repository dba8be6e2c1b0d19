package menu

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/textfield"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	// maxPlaceRunes has room for a whole invitation, which may be pasted in place of an address or a code.
	maxPlaceRunes = 400
	// onlineDepth is how many screens there are up to the online menu.
	onlineDepth = 2
)

// Online is how the game reaches other players. The zero value is the real network, from a desktop.
type Online struct {
	// Options and Relay are what the player's name, key and settings are added to.
	Options netplay.Options
	Relay   netplay.RelayConfig
	// Page is set in a browser, which has neither direct matches nor anything to quit to.
	Page *Page
	// SearchLAN, if set, starts looking for games and relays on the local network.
	SearchLAN func() LANSearch
	// OpenLink shows a web page in the player's browser.
	OpenLink func(link string) error
}

// Page is the web page that the game runs in.
type Page struct {
	// Relay served the page. Room, unless empty, is entered at the start.
	Relay, Room string
	// ShowRoom is given the code of each room that is entered, and an empty one when it is left.
	ShowRoom func(code string)
	// WarnOfMatch is told when a match starts and stops running in a hidden tab.
	WarnOfMatch func(running bool)
}

// playerName gives a new player a name, so that a room link needs no typing.
func (g *Game) playerName() string {
	if o := &g.settings.Online; o.Name == "" {
		o.Name = fmt.Sprintf("Player %04d", g.config.Now().UnixMilli()%10_000)
		g.save()
	}
	return g.settings.Online.Name
}

func (g *Game) relayAddress() string {
	if page := g.config.Online.Page; page != nil {
		return page.Relay
	}
	return g.settings.Online.Relay
}

// goOnline opens the online menu, straight above the title screen.
func (g *Game) goOnline() {
	g.refreshSettings()
	g.playerName()
	g.closePresence()
	g.readContacts()
	g.presence.menu = &list{title: "online", leave: controls.Back, paint: pageWithCounts("online"), items: func(g *Game) []item {
		if g.config.Online.Page != nil {
			return append(append(g.relayItems(), g.ownPageItems()...), g.nameItem(func() {}))
		}
		return append(slices.Concat(g.relayItems(), g.directItems(), g.ownPageItems()), g.nameItem(func() {}),
			item{label: "Relay", value: cmp.Or(g.relayAddress(), "none yet"), hint: "The server at which players meet.", choose: g.chooseRelay},
			g.settingItem("Hide my address", "Keeps every packet on the relay, which may add some lag.", &g.settings.Online.RelayOnly))
	}}
	g.show(1, g.presence.menu)
}

// nameItem calls changed once a different name has been saved.
func (g *Game) nameItem(changed func()) item {
	return item{label: "Name", value: g.playerName(), hint: "What other players see.", choose: func() {
		g.openTextEntry(&textEntry{title: "your name", line: textfield.NewLine(g.playerName(), wire.MaxNameRunes), done: func(name string) error {
			if name == "" {
				return errors.New("a name needs at least one character")
			}
			if name != g.playerName() {
				g.settings.Online.Name = name
				g.save()
				changed()
			}
			return nil
		}})
	}}
}

func (g *Game) relayItems() []item {
	// next is given the answer if the relay had to be asked for, since that may be a link.
	atRelay := func(label, hint string, next func(online.Place)) item {
		return item{label: label, hint: hint, choose: func() {
			if g.relayAddress() == "" {
				g.askRelay(next)
			} else {
				next(online.Place{})
			}
		}}
	}
	byCode := func(mode online.Mode) func(online.Place) {
		return func(place online.Place) {
			if place.Code == "" && place.MatchID == "" {
				g.askRoom(mode)
			} else {
				g.openPlace(mode, place)
			}
		}
	}
	overview, _ := g.overview()
	lounges := atRelay("Lounges", "Rooms for up to 16, who take turns and watch each other.", func(online.Place) { g.browseLounges() })
	lounges.value = counted(len(overview.Lounges), "public")
	return []item{
		atRelay("Make a room", "Get a code to give to a friend.", func(online.Place) { g.openLobby(online.Room, g.relayAddress(), "") }),
		atRelay("Enter a room", "Take a seat in a friend's room. Any code that you both know will do.", byCode(online.Room)),
		atRelay("Ranked queue", "The relay finds an opponent near your rating.", func(online.Place) { g.openLobby(online.Queue, g.relayAddress(), "") }),
		atRelay("Tournaments", "Enter one, or follow its bracket.", func(online.Place) { g.openLobby(online.Tournament, g.relayAddress(), "") }),
		atRelay("Watch a room", "See its matches, and join in its chat.", byCode(online.Spectate)),
		lounges, g.friendsItem(),
	}
}

func (g *Game) askRoom(mode online.Mode) {
	g.openTextEntry(&textEntry{
		title: "room code", hint: "Or paste an invitation or a link. Capitals, spaces and dashes do not matter.",
		line: textfield.NewLine(g.settings.Online.Room, maxPlaceRunes),
		done: func(text string) error {
			place, err := online.ParseRoom(text)
			page := g.config.Online.Page
			switch {
			case err != nil:
				return err
			case page != nil && place.Relay != "" && relayHostAndPort(place.Relay) != relayHostAndPort(page.Relay):
				return errors.New("that invitation is for another relay; open it in the browser's address bar")
			}
			g.openPlace(mode, place)
			return nil
		},
	})
}

// relayHostAndPort is the same for a page's WebSocket address and for a link to that page.
func relayHostAndPort(address string) string {
	address = strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(address), "wss://"), "ws://")
	return strings.TrimSuffix(address, ":80")
}

func (g *Game) directItems() []item {
	o := &g.settings.Online
	host := func(text string) error {
		port, err := strconv.ParseUint(online.Plain(text), 10, 16)
		if err != nil || port == 0 {
			return errors.New("a port is a number from 1 to 65535")
		}
		o.Port = int(port)
		g.openLobby(online.Host, fmt.Sprintf(":%d", port), "")
		return nil
	}
	join := func(text string) error {
		address, err := online.ParseHost(text)
		if err == nil {
			o.Host = address
			g.openLobby(online.Join, address, "")
		}
		return err
	}
	items := []item{
		{label: "Host a direct match", hint: "With no relay. Your friend must be able to reach your UDP port.", choose: func() {
			g.openTextEntry(&textEntry{title: "UDP port", hint: "From outside your network, your router must forward it.", line: textfield.NewLine(strconv.Itoa(o.Port), maxPlaceRunes), done: host})
		}},
		{label: "Join a direct match", hint: "Connect to a friend who hosts.", choose: func() {
			g.openTextEntry(&textEntry{title: "host's address", hint: "Such as 192.168.1.20, or example.org:7000.", line: textfield.NewLine(o.Host, maxPlaceRunes), done: join})
		}},
	}
	if g.config.Online.SearchLAN != nil {
		items = append(items, item{label: "Local network", hint: "Find games and relays near you, with no address to type.", choose: g.browseNearby})
	}
	return items
}

func (g *Game) askRelay(next func(online.Place)) {
	g.openTextEntry(&textEntry{
		title: "relay's address", hint: "Such as example.org:7777. Or paste a friend's invitation.", line: textfield.NewLine("", maxPlaceRunes),
		done: func(text string) error {
			place, err := online.ParseRelay(text)
			if err == nil {
				g.useRelay(place.Relay)
				next(place)
			}
			return err
		},
	})
}

func (g *Game) useRelay(address string) {
	g.settings.Online.Relay = address
	g.save()
	g.show(onlineDepth)
}

func (g *Game) chooseRelay() {
	known, err := g.config.Profile.KnownRelays()
	if err != nil {
		g.alert(err.Error())
		return
	}
	another := func() { g.askRelay(func(online.Place) {}) }
	if len(known) == 0 {
		another()
		return
	}
	var items []item
	for _, address := range known {
		it := item{label: address, hint: "You have used it before, and its key is pinned.", choose: func() { g.useRelay(address) }}
		if strings.EqualFold(address, g.relayAddress()) {
			it.value = "in use"
		}
		items = append(items, it)
	}
	items = append(items, item{label: "Another relay", hint: "Write its address.", choose: another})
	g.push(&list{title: "relays", leave: controls.Back, items: func(*Game) []item { return items }})
}

// askToTrust asks whether to accept a relay's changed key. The cursor starts on the safe answer.
func (g *Game) askToTrust(config online.Config) {
	message := fmt.Sprintf("The relay at %s does not have the key that it had when you first used it.\n"+
		"Someone may be posing as it. Go on only if its operator says that the key has changed.", config.Address)
	g.question("changed key", message, item{label: "Stay away", choose: g.pop}, item{label: "Trust the new key", choose: func() {
		if err := g.config.Profile.ForgetRelay(config.Address); err != nil {
			g.alert(err.Error())
		} else {
			g.startLobby(config)
		}
	}})
}
