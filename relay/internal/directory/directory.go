// Package directory finds one relay's rooms: by code, by invitation, by running match, and by the key of a
// player for whom a match holds a seat. A Directory belongs to one goroutine.
package directory

import (
	"crypto/rand"
	"iter"
	"maps"

	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/room"
)

const (
	// codeAlphabet has no vowel, so a code spells nothing, and one of each group that looks or sounds
	// alike. Its 16 letters divide a byte evenly, and seven of them give 268 million codes.
	codeAlphabet = "BFHJKLMRWXYZ3479"
	codeLength   = 7
)

// Directory has all the rooms of a relay.
type Directory struct {
	rooms        map[*room.Room]struct{}
	byCode       map[string]*room.Room
	byInvitation map[string]*room.Room
	byMatch      map[string]*room.Room
	byPlayer     map[[32]byte]*room.Room
}

// New returns an empty directory.
func New() *Directory {
	return &Directory{
		rooms: map[*room.Room]struct{}{}, byCode: map[string]*room.Room{}, byInvitation: map[string]*room.Room{},
		byMatch: map[string]*room.Room{}, byPlayer: map[[32]byte]*room.Room{},
	}
}

// Add lists a room. If another has its code, as when a match is resumed from an old ticket, that one keeps it.
func (d *Directory) Add(r *room.Room) {
	d.rooms[r] = struct{}{}
	if r.Code != "" && d.byCode[r.Code] == nil {
		d.byCode[r.Code] = r
	}
	if r.Invitation != "" {
		d.byInvitation[r.Invitation] = r
	}
}

// Remove forgets a room that has no match, and reports whether that has freed its code.
func (d *Directory) Remove(r *room.Room) (freedCode bool) {
	delete(d.rooms, r)
	if d.byInvitation[r.Invitation] == r {
		delete(d.byInvitation, r.Invitation)
	}
	if d.byCode[r.Code] != r {
		return false
	}
	delete(d.byCode, r.Code)
	return true
}

// AddMatch notes a room's match. A player who has a seat in another keeps that one, so that an opponent's
// old ticket cannot take them out of a newer match.
func (d *Directory) AddMatch(r *room.Room, terms *referee.Terms) {
	d.byMatch[terms.ID] = r
	for _, player := range terms.Players {
		if key := [32]byte(player.Key); d.byPlayer[key] == nil {
			d.byPlayer[key] = r
		}
	}
}

// SetPlayer notes that a player has taken its seat in that room's match.
func (d *Directory) SetPlayer(key [32]byte, r *room.Room) { d.byPlayer[key] = r }

// RemoveMatch forgets a room's match.
func (d *Directory) RemoveMatch(r *room.Room, terms *referee.Terms) {
	delete(d.byMatch, terms.ID)
	for _, player := range terms.Players {
		if key := [32]byte(player.Key); d.byPlayer[key] == r {
			delete(d.byPlayer, key)
		}
	}
}

// ByCode returns the room with that code, or nil.
func (d *Directory) ByCode(code string) *room.Room { return d.byCode[code] }

// ByInvitation returns the room that the queue made for that invitation, or nil.
func (d *Directory) ByInvitation(id string) *room.Room { return d.byInvitation[id] }

// ByMatch returns the room in which that match is running, or nil.
func (d *Directory) ByMatch(id string) *room.Room { return d.byMatch[id] }

// ByPlayer returns the room whose running match holds a seat for that key, or nil.
func (d *Directory) ByPlayer(key [32]byte) *room.Room { return d.byPlayer[key] }

// Rooms returns all of them. Rooms may be added and removed meanwhile.
func (d *Directory) Rooms() iter.Seq[*room.Room] { return maps.Keys(d.rooms) }

// Codes returns those that are in use.
func (d *Directory) Codes() iter.Seq[string] { return maps.Keys(d.byCode) }

// MatchIDs returns those of the running matches.
func (d *Directory) MatchIDs() iter.Seq[string] { return maps.Keys(d.byMatch) }

// RoomCount counts the rooms.
func (d *Directory) RoomCount() int { return len(d.rooms) }

// MatchCount counts the running matches.
func (d *Directory) MatchCount() int { return len(d.byMatch) }

// NewCode makes up a code that is hard to guess and easy to read aloud, and that no room here has.
func (d *Directory) NewCode() string {
	code := make([]byte, codeLength)
	for {
		_, _ = rand.Read(code) // never fails
		for i, random := range code {
			code[i] = codeAlphabet[int(random)%len(codeAlphabet)]
		}
		if d.byCode[string(code)] == nil {
			return string(code)
		}
	}
}
