package menu

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/roster"
)

// fightScreen is a screen that shows a match.
type fightScreen interface{ matchData() *roster.Match }

func (s *duelView) matchData() *roster.Match { return s.duel.Data }

// shownMatch returns the match that is on screen or under the menus, or nil.
func (g *Game) shownMatch() *roster.Match {
	for _, s := range slices.Backward(g.screens) {
		if shown, ok := s.(fightScreen); ok {
			return shown.matchData()
		}
	}
	return nil
}

// Theme is that of the content in use.
func (g *Game) Theme() *art.Theme { return g.config.Art.Theme }

// followContent keeps the sounds, the music and the buttons in step with the art and the match, since a reload, a
// pack or a replay can change either.
func (g *Game) followContent() {
	shown := g.shownMatch()
	g.config.Mixer.SetSounds(g.config.Art.Sounds)
	g.config.Mixer.SetMusic(g.config.Art.Music(shown))
	if shown == nil {
		shown = g.match()
	}
	if shown.Fighters != g.schemeFighters {
		g.schemeFighters, g.system = shown.Fighters, shown.System
		g.hub.Scheme = controls.NewScheme(shown)
		g.pointer.pad.Scheme = g.hub.Scheme
	}
}

// attackLook returns the name and the colour of one of the scheme's attacks.
func (g *Game) attackLook(attack controls.Attack) art.Button {
	theme := g.config.Art.Theme
	if bits.OnesCount8(uint8(attack.Buttons)) > 1 {
		return art.Button{Name: attack.Name, Colour: theme.Text}
	}
	look := theme.Button(g.system, bits.TrailingZeros8(uint8(attack.Buttons)))
	look.Name = cmp.Or(look.Name, attack.Name)
	return look
}

// actionName is what screens call an action.
func (g *Game) actionName(action controls.Action) string {
	for _, attack := range g.hub.Scheme {
		if attack.Action == action {
			return g.attackLook(attack).Name
		}
	}
	return action.String()
}
