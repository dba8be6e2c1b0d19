// Package contacts keeps the players whom this one knows: friends, recent opponents, and those who are muted or
// blocked. They are in one file of the profile, and hold at every relay. A Book belongs to one goroutine.
package contacts

import (
	"fmt"
	"slices"

	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	// maxRecent is how many are kept of those who are no more than recent opponents.
	maxRecent = 20
	maxMuted  = 256
)

// Standing is what we have made of a player.
type Standing string

// The standings.
const (
	Recent  Standing = ""
	Friend  Standing = "friend"
	Blocked Standing = "blocked"
)

// Player is one whom we know.
type Player struct {
	Key      [32]byte
	Name     string
	Standing Standing
	Muted    bool
	// Asks is set once they have been seen to have us among their friends.
	Asks bool
}

// Book is the file, as it was last read or written.
type Book struct {
	dir     profile.Dir
	players []Player
	version int
}

// Open reads a profile's book. With an error it is empty, and refuses changes until the file has been corrected.
func Open(dir profile.Dir) (*Book, error) {
	players, err := read(dir)
	return &Book{dir: dir, players: players, version: 1}, err
}

// Version is above 0, and rises with each change.
func (b *Book) Version() int { return b.version }

// Players are only to be read. The last whom we have met is first.
func (b *Book) Players() []Player { return b.players }

// Find returns what we know of a player. Of a stranger that is only the key.
func (b *Book) Find(key [32]byte) (player Player, known bool) {
	if at := indexOf(b.players, key); at >= 0 {
		return b.players[at], true
	}
	return Player{Key: key}, false
}

func indexOf(players []Player, key [32]byte) int {
	return slices.IndexFunc(players, func(p Player) bool { return p.Key == key })
}

// Lists are what a relay is given.
func (b *Book) Lists() netplay.Contacts { return listsOf(b.players) }

func listsOf(players []Player) (lists netplay.Contacts) {
	for _, p := range players {
		switch p.Standing {
		case Friend:
			lists.Friends = append(lists.Friends, p.Key)
		case Blocked:
			lists.Blocked = append(lists.Blocked, p.Key)
		}
		if p.Muted {
			lists.Muted = append(lists.Muted, p.Key)
		}
	}
	return lists
}

func checkLimits(players []Player) error {
	switch lists := listsOf(players); {
	case len(lists.Friends) > wire.MaxFriends:
		return fmt.Errorf("you can have up to %d friends; remove one first", wire.MaxFriends)
	case len(lists.Blocked) > wire.MaxBlocked:
		return fmt.Errorf("you can block up to %d players; unblock one first", wire.MaxBlocked)
	case len(lists.Muted) > maxMuted:
		return fmt.Errorf("you can mute up to %d players; unmute one first", maxMuted)
	}
	return nil
}

// Meet puts an opponent first.
func (b *Book) Meet(key [32]byte, name string) error {
	return b.edit(func(players []Player) []Player {
		met := Player{Key: key}
		if at := indexOf(players, key); at >= 0 {
			met = players[at]
			players = slices.Delete(players, at, at+1)
		}
		met.Name = name
		return slices.Insert(players, 0, met)
	})
}

// Change edits one player, who is added under that name if they are a stranger.
func (b *Book) Change(key [32]byte, name string, change func(*Player)) error {
	return b.edit(func(players []Player) []Player {
		at := indexOf(players, key)
		if at < 0 {
			players, at = slices.Insert(players, 0, Player{Key: key, Name: name}), 0
		}
		change(&players[at])
		return players
	})
}

// edit reads the file again first, so that it keeps what another window or an editor has changed.
func (b *Book) edit(change func([]Player) []Player) error {
	players, err := read(b.dir)
	if err != nil {
		return err
	}
	players = forgetOld(change(players))
	if err := checkLimits(players); err != nil {
		return err
	}
	if err := write(b.dir, players); err != nil {
		return fmt.Errorf("your friends cannot be saved: %w", err)
	}
	b.players = players
	b.version++
	return nil
}

func forgetOld(players []Player) (kept []Player) {
	recent := 0
	for _, p := range players {
		onlyRecent := p.Standing == Recent && !p.Muted
		if onlyRecent {
			recent++
		}
		if !onlyRecent || recent <= maxRecent {
			kept = append(kept, p)
		}
	}
	return kept
}
