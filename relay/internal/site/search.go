package site

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/backstep/backstep/relay/internal/playername"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	// maxQueryRunes has room for a whole key.
	maxQueryRunes = 64
	maxFound      = 50
	// tagDigits is how much of a key the pages show beside a name, and the least that a search takes for one.
	tagDigits = 6
	// indexLife is in multiples of the time that the index took to make. So a small relay's is always fresh, and
	// a large one spends a fiftieth of its time on it at most.
	indexLife = 50
)

// nameIndex has the players' names in memory, since neither database can ignore case and accents in every script.
type nameIndex struct {
	mu      sync.Mutex
	players []indexedPlayer
	staleAt time.Time
}

type indexedPlayer struct {
	store.Player
	folded, hexKey string
}

func (x *nameIndex) current(ctx context.Context, db *store.Store) ([]indexedPlayer, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	start := time.Now()
	if start.Before(x.staleAt) {
		return x.players, nil
	}
	players, err := db.Names(ctx)
	if err != nil {
		return nil, err
	}
	x.players = make([]indexedPlayer, len(players))
	for i, player := range players {
		x.players[i] = indexedPlayer{player, playername.Fold(player.Name), hex.EncodeToString(player.Key[:])}
	}
	slices.SortFunc(x.players, func(a, b indexedPlayer) int {
		return cmp.Or(strings.Compare(a.folded, b.folded), strings.Compare(a.hexKey, b.hexKey))
	})
	x.staleAt = time.Now().Add(indexLife * time.Since(start))
	return x.players, nil
}

// find lists first those whose name or key begins with the query, and stops at one more than maxFound.
func find(players []indexedPlayer, query string) []store.Player {
	var beginning, within []store.Player
	for _, player := range players {
		switch at := strings.Index(player.folded, query); {
		case len(beginning) > maxFound:
			return beginning
		case at == 0 || len(query) >= tagDigits && strings.HasPrefix(player.hexKey, query):
			beginning = append(beginning, player.Player)
		case at > 0 && len(within) <= maxFound:
			within = append(within, player.Player)
		}
	}
	return append(beginning, within...)
}

type searchPage struct {
	Query   string
	Players []store.Player
	// More is set if Players are only the first of those found.
	More bool
}

func (s *site) search(r *http.Request) (searchPage, error) {
	result := searchPage{Query: strings.TrimSpace(r.URL.Query().Get("q"))}
	if utf8.RuneCountInString(result.Query) > maxQueryRunes || !utf8.ValidString(result.Query) {
		return result, badRequest(fmt.Sprintf("A search is text of at most %d characters.", maxQueryRunes))
	}
	query := playername.Fold(result.Query)
	if query == "" {
		return result, nil
	}
	players, err := s.names.current(r.Context(), s.store)
	found := find(players, query)
	result.Players, result.More = found[:min(len(found), maxFound)], len(found) > maxFound
	return result, err
}

type foundJSON struct {
	Key  string `json:"key"`
	Name string `json:"name"`
}

type searchJSON struct {
	Players []foundJSON `json:"players"`
	More    bool        `json:"more"`
}

func (s *site) apiSearch(r *http.Request) (searchJSON, error) {
	found, err := s.search(r)
	answer := searchJSON{make([]foundJSON, len(found.Players)), found.More}
	for i, player := range found.Players {
		answer.Players[i] = foundJSON{hex.EncodeToString(player.Key[:]), player.Name}
	}
	return answer, err
}
