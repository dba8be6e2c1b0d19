// Package official plugs the fighter into a relay's referee.
package official

import (
	"crypto/sha256"
	"slices"
	"sync"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback/replay"
)

// Games returns the fighter for relay.Config.Games. A match with anything but this content is a mod.
func Games(content *roster.Roster) []relay.Game {
	s := &shelf{parts: content.Parts(), known: map[[sha256.Size]byte]*roster.Match{}}
	return []relay.Game{{Name: fight.GameID, Rules: fight.RulesVersion, Open: s.open}}
}

// shelf lets the matches of one pairing and stage share their data, which is slow to read and larger
// than all else that a match needs. It keeps no mod, so the roster bounds its size.
type shelf struct {
	parts []roster.Part
	mu    sync.Mutex
	known map[[sha256.Size]byte]*roster.Match
}

func (s *shelf) open(header replay.Header) (relay.Simulation, error) {
	d, modded, err := s.duel(header)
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
	}, nil
}

func (s *shelf) duel(header replay.Header) (d *duel.Duel, modded bool, err error) {
	digest := sha256.Sum256(header.Data)
	s.mu.Lock()
	data := s.known[digest]
	s.mu.Unlock()
	if data != nil && len(header.Setup) == 0 {
		d, err = duel.New(data, duel.Setup{})
		return d, false, err
	}
	if d, err = duel.FromHeader(header); err != nil {
		return nil, false, err
	}
	modded = d.Setup != duel.Setup{} || slices.ContainsFunc(d.Data.Parts(), func(part roster.Part) bool { return !slices.Contains(s.parts, part) })
	if !modded {
		canonical := sha256.Sum256(d.Data.Encode())
		s.mu.Lock()
		defer s.mu.Unlock()
		s.known[canonical] = d.Data
	}
	return d, modded, nil
}
