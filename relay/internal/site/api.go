package site

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/backstep/backstep/relay/internal/store"
)

const (
	defaultLimit = "50"
	maxLimit     = 200
)

func api[T any](read func(*http.Request) (T, error)) answerer {
	return func(r *http.Request) (document, error) {
		value, err := read(r)
		if err != nil {
			return document{}, err
		}
		body, err := json.Marshal(value)
		return document{contentType: "application/json", body: append(body, '\n')}, err
	}
}

type errorJSON struct {
	Error string `json:"error"`
}

type sideJSON struct {
	Key       string   `json:"key"`
	Name      string   `json:"name"`
	Character string   `json:"character"`
	Rounds    *uint8   `json:"rounds,omitempty"`
	Rating    *float64 `json:"rating,omitempty"`
	Change    *float64 `json:"rating_change,omitempty"`
}

type matchJSON struct {
	ID       string        `json:"id"`
	Game     string        `json:"game"`
	Rules    int           `json:"rules"`
	Players  [2]sideJSON   `json:"players"`
	Started  time.Time     `json:"started"`
	Ended    time.Time     `json:"ended,omitzero"`
	Frames   int32         `json:"frames"`
	Checksum string        `json:"checksum"`
	Winner   int           `json:"winner"`
	Verdict  store.Verdict `json:"verdict"`
	Blame    int           `json:"blame"`
	Reason   string        `json:"reason"`
	Queued   bool          `json:"queued"`
	Modded   bool          `json:"modded"`
	Rated    bool          `json:"rated"`
	Voided   bool          `json:"voided,omitempty"`
	// Only a single match has these.
	Health [][2]uint8 `json:"health,omitempty"`
	Replay string     `json:"replay,omitempty"`
}

func hundredths(value float64) float64 { return math.Round(value*100) / 100 }

func describeMatch(m *store.Record) matchJSON {
	match := matchJSON{
		ID: m.ID, Game: m.Game, Rules: m.Rules, Started: m.Started, Ended: m.Ended, Frames: m.Frames, Checksum: fmt.Sprintf("%016x", m.Checksum),
		Winner: m.Winner, Verdict: m.Verdict, Blame: m.Blame, Reason: m.Reason, Queued: m.Queued, Modded: m.Modded, Rated: m.Rated, Voided: m.Voided, Health: m.Health,
	}
	for i, player := range m.Players {
		side := sideJSON{Key: hex.EncodeToString(player.Key[:]), Name: player.Name, Character: player.Character}
		if player.Forgotten() {
			side.Key = ""
		}
		if hasScore(*m) {
			side.Rounds = new(m.Rounds[i])
		}
		if m.Rated {
			side.Rating, side.Change = new(hundredths(m.Rating[i])), new(hundredths(m.Change[i]))
		}
		match.Players[i] = side
	}
	return match
}

func limitOf(r *http.Request) (int, error) {
	limit, err := strconv.Atoi(cmp.Or(r.URL.Query().Get("limit"), defaultLimit))
	if err != nil || limit < 1 {
		return 0, badRequest(fmt.Sprintf("limit must be a number from 1 to %d.", maxLimit))
	}
	return min(limit, maxLimit), nil
}

func filterOf(r *http.Request) (filter store.Filter, err error) {
	query := r.URL.Query()
	if query.Has("live") {
		if filter.Live, err = strconv.ParseBool(query.Get("live")); err != nil {
			return filter, badRequest("live must be true or false.")
		}
		filter.Over = !filter.Live
	}
	if query.Has("player") {
		key, isKey := parseKey(query.Get("player"))
		filter.Player = &key
		if !isKey {
			return filter, badRequest("player must be a key of 64 hex digits.")
		}
	}
	return filter, nil
}

type matchesJSON struct {
	Matches []matchJSON `json:"matches"`
	Next    string      `json:"next,omitempty"`
}

// apiList reads the page that a request's parameters ask for.
func apiList(r *http.Request, read rowReader) (matchList, error) {
	limit, limitErr := limitOf(r)
	filter, err := filterOf(r)
	if err = cmp.Or(limitErr, err); err != nil {
		return matchList{}, err
	}
	return readList(r.Context(), read, filter, r.URL.Query().Get("after"), limit)
}

func (s *site) apiMatches(r *http.Request) (matchesJSON, error) {
	list, err := apiList(r, s.matchRows)
	answer := matchesJSON{make([]matchJSON, len(list.Matches)), list.Next}
	for i, row := range list.Matches {
		answer.Matches[i] = describeMatch(row.Match)
	}
	return answer, err
}

func (s *site) apiMatch(r *http.Request) (matchJSON, error) {
	detail, err := s.match(r)
	match := describeMatch(&detail.Record)
	if detail.Recorded {
		match.Replay = "/api/matches/" + match.ID + "/replay"
	}
	return match, err
}

func replayDownload(read func(ctx context.Context, id string) ([]byte, error)) answerer {
	return func(r *http.Request) (document, error) {
		id := strings.ToLower(r.PathValue("id")) // only hex digits can be found, so it is safe as a file's name
		file, err := read(r.Context(), id)
		return document{"application/octet-stream", file, id + ".bsr"}, orMissing(err, "There is no replay of that match. It may still be live, or deleted for its age.")
	}
}

type standingJSON struct {
	Game        string  `json:"game"`
	Rank        int     `json:"rank,omitempty"`
	Key         string  `json:"key"`
	Name        string  `json:"name"`
	Rating      float64 `json:"rating"`
	Deviation   float64 `json:"deviation"`
	Provisional bool    `json:"provisional"`
	Matches     int     `json:"matches"`
	Wins        int     `json:"wins"`
	Losses      int     `json:"losses"`
	Draws       int     `json:"draws"`
	Quits       int     `json:"quits"`
	Desyncs     int     `json:"desyncs"`
}

func describeStandings(entries []ranked) []standingJSON {
	standings := make([]standingJSON, len(entries))
	for i, e := range entries {
		standings[i] = standingJSON{
			e.Game, e.Rank, hex.EncodeToString(e.Key[:]), e.Name, hundredths(e.Rating), hundredths(e.Deviation), e.Provisional,
			e.Matches, e.Wins, e.Losses, e.Draws, e.Quits, e.Desyncs,
		}
	}
	return standings
}

type ladderJSON struct {
	Game    string         `json:"game"`
	Games   []string       `json:"games"`
	Players []standingJSON `json:"players"`
	Next    string         `json:"next,omitempty"`
}

func (s *site) apiLadder(r *http.Request) (ladderJSON, error) {
	limit, err := limitOf(r)
	if err != nil {
		return ladderJSON{}, err
	}
	list, err := s.readLadder(r.Context(), r.URL.Query().Get("game"), r.URL.Query().Get("after"), limit)
	return ladderJSON{list.Game, append([]string{}, list.Games...), describeStandings(list.Players), list.Next}, err
}

type playerJSON struct {
	Key       string         `json:"key"`
	Name      string         `json:"name"`
	Standings []standingJSON `json:"standings"`
}

func (s *site) apiPlayer(r *http.Request) (playerJSON, error) {
	player, err := s.readPlayer(r)
	return playerJSON{hex.EncodeToString(player.Key[:]), player.Name, describeStandings(player.Standings)}, err
}
