package site

import (
	"bytes"
	"cmp"
	"net"
	"net/http"
	"net/url"

	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/relay/internal/webconn"
)

const (
	pageMatches = 25
	pagePlayers = 50
	homeLive    = 4
	homeRows    = 8
)

func page[T any](s *site, name string, read func(*http.Request) (T, error)) answerer {
	return func(r *http.Request) (document, error) {
		value, err := read(r)
		if err != nil {
			return document{}, err
		}
		var body bytes.Buffer
		err = s.templates.ExecuteTemplate(&body, name+".html", value)
		return document{contentType: "text/html; charset=utf-8", body: body.Bytes()}, err
	}
}

type homePage struct {
	Live, Recent matchList
	Ladder       ladderList
	// LastSeason is 0 until one has ended.
	LastSeason int
	Private    bool
	// Address is the one to give a game. Fallback, if set, is for where that cannot be reached.
	Address, Fallback string
}

// joinAddresses goes by the address that the visitor has used. If that is of a proxy or of the TLS port, it has no UDP.
func (s *site) joinAddresses(r *http.Request) (address, fallback string) {
	page := url.URL{Scheme: "http", Host: r.Host}
	if webconn.Secure(r) {
		page.Scheme = "https"
	}
	switch {
	case page.Scheme == "http" && page.Port() != "":
		return page.Host, ""
	case s.config.Port == "":
		return page.String(), ""
	}
	return net.JoinHostPort(page.Hostname(), s.config.Port), page.String()
}

func (s *site) home(r *http.Request) (home homePage, err error) {
	home.Private = s.config.Private
	home.Address, home.Fallback = s.joinAddresses(r)
	if home.Live, err = readList(r.Context(), s.allRows, store.Filter{Live: true}, "", homeLive); err != nil {
		return home, err
	}
	if home.Recent, err = readList(r.Context(), s.allRows, store.Filter{Over: true}, "", homeRows); err != nil {
		return home, err
	}
	seasons, err := s.store.Seasons(r.Context())
	if err != nil {
		return home, err
	}
	home.LastSeason = seasons[0].Number - 1
	home.Ladder, err = s.readLadder(r.Context(), "", "", homeRows)
	return home, err
}

type matchesPage struct {
	matchList
	Live bool
}

func (s *site) live(r *http.Request) (matchesPage, error) {
	list, err := readList(r.Context(), s.allRows, store.Filter{Live: true}, r.URL.Query().Get("after"), pageMatches)
	return matchesPage{list, true}, err
}

func (s *site) history(r *http.Request) (matchesPage, error) {
	list, err := readList(r.Context(), s.allRows, store.Filter{Over: true}, r.URL.Query().Get("after"), pageMatches)
	return matchesPage{list, false}, err
}

type ladderPage struct {
	ladderList
	Tabs seasonTabs
}

func (s *site) ladder(r *http.Request) (ladderPage, error) {
	seasons, err := s.store.Seasons(r.Context())
	if err != nil {
		return ladderPage{}, err
	}
	list, err := s.readLadder(r.Context(), r.URL.Query().Get("game"), r.URL.Query().Get("after"), pagePlayers)
	return ladderPage{list, seasonTabs{seasons, seasons[0], list.Game}}, err
}

type playerPage struct {
	playerDetail
	matchList
	Banned bool
	Places []finalPlace
}

func (s *site) player(r *http.Request) (playerPage, error) {
	player, err := s.readPlayer(r)
	if err != nil {
		return playerPage{}, err
	}
	banned, bannedErr := s.store.IsBanned(r.Context(), player.Key)
	places, placesErr := s.readFinalPlaces(r, player.Key)
	list, err := readList(r.Context(), s.allRows, store.Filter{Player: &player.Key}, r.URL.Query().Get("after"), pageMatches)
	for _, row := range list.Matches {
		row.rename(player.Player)
	}
	return playerPage{player, list, banned, places}, cmp.Or(bannedErr, placesErr, err)
}
