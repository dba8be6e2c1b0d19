package scene

import (
	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/roster"
)

// Colours says which sides wear their alternate colours.
type Colours [2]bool

// In returns the colours as they are worn in a match, where two fighters who look alike never wear the same.
func (chosen Colours) In(library *art.Library, m *roster.Match) Colours {
	if mirrored(library, m) {
		chosen[1] = !chosen[0]
	}
	return chosen
}

// Switch returns the colours with a side, from 0, in its other ones. In a mirror match the two swap.
func (chosen Colours) Switch(library *art.Library, m *roster.Match, side int) Colours {
	if mirrored(library, m) {
		side = 0
	}
	chosen[side] = !chosen[side]
	return chosen
}

// SetColours dresses the fighters.
func (s *Fight) SetColours(library *art.Library, chosen Colours) {
	for side, alternate := range chosen.In(library, s.match) {
		data := s.match.Fighters[side]
		s.fighters[side].Animator = animator.New(library.Fighter(data.Name), data, alternate)
		s.fighters[side].Opponent = s.match.Fighters[1-side]
	}
}
