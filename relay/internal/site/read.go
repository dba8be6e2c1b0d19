package site

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/backstep/backstep/relay/internal/store"
)

// This file reads what both the pages and the API show.

const (
	noMatch   = "There is no such match. The relay may have deleted it for its age."
	noPlayer  = "No player with that key has played here. A player gets a page with their first match."
	badCursor = "That is not a place in the list. Start again from the first page."
)

func parseKey(text string) ([32]byte, bool) {
	key, err := hex.DecodeString(text)
	if err != nil || len(key) != 32 {
		return [32]byte{}, false
	}
	return [32]byte(key), [32]byte(key) != [32]byte{} // which would list the matches of all who have been forgotten
}

type matchDetail struct {
	store.Record
	Recorded bool
}

func (s *site) match(r *http.Request) (matchDetail, error) {
	record, recorded, err := s.store.Detail(r.Context(), r.PathValue("id"))
	return matchDetail{record, recorded}, orMissing(err, noMatch)
}

type ranked struct {
	store.Entry
	// Rank is 0 where it is not known.
	Rank int
}

type ladderList struct {
	Game    string
	Games   []string
	Players []ranked
	Next    string
}

// parseCursor reads a ladder's cursor. It carries the rank, since counting would cost more with depth.
func parseCursor(cursor string) (rank int, after store.LadderCursor, err error) {
	if cursor == "" {
		return 0, after, nil
	}
	var key string
	_, err = fmt.Sscanf(strings.ReplaceAll(cursor, "_", " "), "%d %d %g %s", &rank, &after.Tier, &after.Rating, &key)
	var isKey bool
	after.Key, isKey = parseKey(key)
	if err != nil || !isKey || rank < 0 || rank > 1<<30 || math.IsNaN(after.Rating) {
		return 0, after, badRequest(badCursor)
	}
	return rank, after, nil
}

// chooseGame takes the first of the games that have a ladder, if none is asked for.
func (s *site) chooseGame(ctx context.Context, asked string) (game string, games []string, err error) {
	games, err = s.store.Games(ctx)
	if asked == "" && len(games) > 0 {
		return games[0], games, err
	}
	return asked, games, err
}

func (s *site) readLadder(ctx context.Context, game, cursor string, limit int) (ladderList, error) {
	rank, after, err := parseCursor(cursor)
	if err != nil {
		return ladderList{}, err
	}
	var list ladderList
	if list.Game, list.Games, err = s.chooseGame(ctx, game); err != nil {
		return list, err
	}
	entries, err := s.store.Ladder(ctx, list.Game, after, limit+1)
	if len(entries) > limit {
		entries, after = entries[:limit], entries[limit-1].Cursor()
		list.Next = fmt.Sprintf("%d_%d_%s_%x", rank+limit, after.Tier, strconv.FormatFloat(after.Rating, 'f', -1, 64), after.Key)
	}
	for i, entry := range entries {
		list.Players = append(list.Players, ranked{entry, rank + i + 1})
	}
	return list, err
}

type playerDetail struct {
	store.Player
	Standings []ranked
}

func (s *site) readPlayer(r *http.Request) (player playerDetail, err error) {
	key, isKey := parseKey(r.PathValue("key"))
	if !isKey {
		return player, orMissing(store.ErrNotFound, noPlayer)
	}
	entries, err := s.store.Entries(r.Context(), key)
	if err != nil {
		return player, err
	}
	for _, entry := range entries {
		rank, err := s.store.Rank(r.Context(), entry)
		if err != nil {
			return player, err
		}
		player.Standings, player.Player = append(player.Standings, ranked{entry, rank}), store.Player{Key: key, Name: entry.Name}
	}
	if len(entries) > 0 { // the name is then the ladder's
		return player, nil
	}
	latest, err := s.allRows(r.Context(), store.Filter{Player: &key}, 1)
	if len(latest) == 0 {
		return player, cmp.Or(err, orMissing(store.ErrNotFound, noPlayer))
	}
	player.Player = latest[0].playerWith(key)
	return player, err
}

// sideOf is an index into Players.
func sideOf(match *store.Record, key [32]byte) int {
	if match.Players[0].Key == key {
		return 0
	}
	return 1
}
