// Package official plugs the fighter into a relay's referee.
package official

import (
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Games returns the fighter, in every rules version, for relay.Config.Games. A match is official if
// all its data is from this content, or all from the pack classic. Any other is a mod.
func Games(content *roster.Roster) ([]relay.Game, error) {
	classic, err := roster.Classic()
	if err != nil {
		return nil, err
	}
	return GamesOf(content, classic), nil
}

// GamesOf is Games with just that content official. It is for another game, whose ladder classic must stay out of.
func GamesOf(official ...*roster.Roster) []relay.Game {
	o := &opener{official: official, cache: map[cacheKey]*roster.Match{}}
	return []relay.Game{{Name: fight.GameID, Rules: fight.RulesVersion, NewestRules: roster.NewestRules(), Open: o.open}}
}

// opener lets the matches of one pairing and stage share their data, which is slow to read and larger
// than all else that a match needs. It keeps no mod, so the official rosters bound its size.
type opener struct {
	official []*roster.Roster
	mu       sync.Mutex
	cache    map[cacheKey]*roster.Match
}

type cacheKey struct {
	rules int
	data  [sha256.Size]byte
}

func (o *opener) open(header replay.Header) (relay.Simulation, error) {
	d, modded, err := o.duel(header)
	if err != nil {
		return relay.Simulation{}, err
	}
	fighters := d.Data.Fighters
	return relay.Simulation{
		Game: d.Game, Modded: modded, Characters: [2]string{fighters[0].Name, fighters[1].Name},
		Health: func() (shares [2]float64) {
			for side := range shares {
				shares[side] = float64(d.State.Fighters[side].Health) / float64(fighters[side].Health)
			}
			return shares
		},
		Rounds: func() [2]int { return [2]int{int(d.State.Fighters[0].Wins), int(d.State.Fighters[1].Wins)} },
		Decided: func() (rollback.Player, bool) {
			side, decided := d.State.Decided(d.Data)
			return wire.PlayerOf(side), decided
		},
	}, nil
}

func (o *opener) duel(header replay.Header) (d *duel.Duel, modded bool, err error) {
	key := cacheKey{header.Rules, sha256.Sum256(header.Data)}
	o.mu.Lock()
	data := o.cache[key]
	o.mu.Unlock()
	if data != nil && len(header.Setup) == 0 {
		d, err = duel.New(data, duel.Setup{})
		return d, false, err
	}
	if d, err = duel.FromHeader(header); err != nil {
		return nil, false, err
	}
	parts := d.Data.Parts()
	modded = d.Setup != duel.Setup{} || !slices.ContainsFunc(o.official, func(content *roster.Roster) bool { return content.Has(parts) })
	if !modded {
		key.data = sha256.Sum256(d.Data.Encode()) // the canonical text, so that other spellings add no entry
		o.mu.Lock()
		defer o.mu.Unlock()
		o.cache[key] = d.Data
	}
	return d, modded, nil
}
