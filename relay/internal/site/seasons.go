package site

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/backstep/backstep/relay/internal/store"
)

const (
	noSeason = "No season with that number has ended. The present one is on the ladder."
	// playerPlaces is how many final places a player's page has.
	playerPlaces = 24
)

func seasonTitle(season store.Season) string {
	if season.Name == "" {
		return fmt.Sprint("Season ", season.Number)
	}
	return fmt.Sprintf("Season %d: %s", season.Number, legible(season.Name))
}

// seasonTabs leads from one season's ladder of a game to the others'.
type seasonTabs struct {
	// Seasons has the present one first.
	Seasons []store.Season
	Shown   store.Season
	Game    string
}

type finalLadder struct {
	Tabs    seasonTabs
	Ended   time.Time
	Games   []string
	Players []store.FinalStanding
	Next    string
}

func (s *site) readFinalLadder(r *http.Request, limit int) (ladder finalLadder, err error) {
	ctx, query := r.Context(), r.URL.Query()
	below, err := strconv.ParseUint(cmp.Or(query.Get("after"), "0"), 10, 30)
	if err != nil {
		return ladder, badRequest(badCursor)
	}
	seasons, err := s.store.Seasons(ctx)
	if err != nil {
		return ladder, err
	}
	at := slices.IndexFunc(seasons, func(season store.Season) bool { return strconv.Itoa(season.Number) == r.PathValue("number") })
	if at < 1 {
		return ladder, orMissing(store.ErrNotFound, noSeason)
	}
	ladder.Tabs, ladder.Ended = seasonTabs{Seasons: seasons, Shown: seasons[at]}, seasons[at-1].Started
	if ladder.Tabs.Game, ladder.Games, err = s.chooseGame(ctx, query.Get("game")); err != nil {
		return ladder, err
	}
	ladder.Players, err = s.store.FinalLadder(ctx, seasons[at].Number, ladder.Tabs.Game, int(below), limit+1)
	if len(ladder.Players) > limit {
		ladder.Players, ladder.Next = ladder.Players[:limit], strconv.Itoa(ladder.Players[limit-1].Place)
	}
	return ladder, err
}

func (s *site) season(r *http.Request) (finalLadder, error) { return s.readFinalLadder(r, pagePlayers) }

// finalPlace is where a player finished in a season.
type finalPlace struct {
	store.FinalStanding
	Title string
}

func (s *site) readFinalPlaces(r *http.Request, key [32]byte) (places []finalPlace, err error) {
	standings, standingsErr := s.store.FinalPlaces(r.Context(), key, playerPlaces)
	if len(standings) == 0 {
		return nil, standingsErr
	}
	seasons, err := s.store.Seasons(r.Context())
	for _, standing := range standings {
		if at := slices.IndexFunc(seasons, func(season store.Season) bool { return season.Number == standing.Season }); at >= 0 {
			places = append(places, finalPlace{standing, seasonTitle(seasons[at])})
		}
	}
	return places, cmp.Or(standingsErr, err)
}

type seasonJSON struct {
	Number  int       `json:"season"`
	Name    string    `json:"name"`
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
}

type seasonsJSON struct {
	Seasons []seasonJSON `json:"seasons"`
}

func (s *site) apiSeasons(r *http.Request) (answer seasonsJSON, err error) {
	seasons, err := s.store.Seasons(r.Context())
	var ended time.Time
	for _, season := range seasons {
		answer.Seasons = append(answer.Seasons, seasonJSON{season.Number, season.Name, season.Started, ended})
		ended = season.Started
	}
	return answer, err
}

type finalStandingJSON struct {
	Place  int     `json:"place"`
	Key    string  `json:"key"`
	Name   string  `json:"name"`
	Rating float64 `json:"rating"`
	Wins   int     `json:"wins"`
	Losses int     `json:"losses"`
	Draws  int     `json:"draws"`
}

type finalLadderJSON struct {
	seasonJSON
	Game    string              `json:"game"`
	Players []finalStandingJSON `json:"players"`
	Next    string              `json:"next,omitempty"`
}

func (s *site) apiSeason(r *http.Request) (finalLadderJSON, error) {
	limit, err := limitOf(r)
	if err != nil {
		return finalLadderJSON{}, err
	}
	ladder, err := s.readFinalLadder(r, limit)
	season, players := ladder.Tabs.Shown, make([]finalStandingJSON, len(ladder.Players))
	for i, p := range ladder.Players {
		players[i] = finalStandingJSON{p.Place, hex.EncodeToString(p.Key[:]), p.Name, hundredths(p.Rating), p.Wins, p.Losses, p.Draws}
	}
	return finalLadderJSON{seasonJSON{season.Number, season.Name, season.Started, ladder.Ended}, ladder.Tabs.Game, players, ladder.Next}, err
}
