// Package scene draws the client's screens, in a space that is 1280 wide and 720 high. Nothing here
// touches a window or a clock, so every screen can be drawn and tested with no display.
package scene

import (
	"maps"
	"math"
	"time"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

const (
	width  = 1280
	height = 720
	// A state that is further than this from the last, in frames, is a seek and not a rollback.
	longestRollback = 60
)

// Accessibility turns off shaking and flashing.
type Accessibility struct{ LessShake, LessFlashing bool }

// Fight shows one match. All that it keeps between states is easing, which dies away in a moment.
type Fight struct {
	Accessibility Accessibility

	theme    *art.Theme
	match    *roster.Match
	state    fight.State
	fighters [2]fighterView
	camera   camera
	backdrop backdrop
	sparks   []spark
	// clock is the time in frames. Unlike the state's frame, it never stalls or goes back.
	clock float64
}

// NewFight returns the scene for a match, showing state.
func NewFight(library *art.Library, match *roster.Match, state *fight.State) *Fight {
	s := &Fight{theme: library.Theme, match: match, backdrop: backdrop{art: library.Stage(match.Stage.Name)}}
	s.SetColours(library, Colours{})
	s.Cut(state)
	return s
}

// mirrored compares palettes or sprites, since a copied folder makes a mirror match under another name.
func mirrored(library *art.Library, m *roster.Match) bool {
	one, two := library.Fighter(m.Fighters[0].Name), library.Fighter(m.Fighters[1].Name)
	if one.Sprites != nil && two.Sprites != nil {
		return one.Sprites.Sum == two.Sprites.Sum
	}
	return maps.Equal(one.Palettes[0], two.Palettes[0])
}

// Match returns the match that the scene is for.
func (s *Fight) Match() *roster.Match { return s.match }

// Theme returns the theme that the scene is drawn in.
func (s *Fight) Theme() *art.Theme { return s.theme }

// FighterName is what the fighter of a side, from 0, is called.
func (s *Fight) FighterName(side int) string { return s.fighters[side].Name() }

// Cut shows a state that does not follow from the last, with no easing.
func (s *Fight) Cut(state *fight.State) {
	s.state = *state
	s.sparks = s.sparks[:0]
	for i := range s.fighters {
		s.fighters[i].cut(&state.Fighters[i], s.animate(state, i))
	}
	s.camera.follow(s.match, s.fighters[0].place, s.fighters[1].place, 1)
}

func (s *Fight) animate(state *fight.State, side int) animator.Frame {
	return s.fighters[side].AnimateMatch(s.match, state, side, s.fighters[1-side].Animator, s.clock)
}

// Update shows a state, some time after the last.
func (s *Fight) Update(state *fight.State, elapsed time.Duration) {
	frames := elapsed.Seconds() * fight.FramesPerSecond
	s.clock += frames
	steps := math.Abs(float64(state.Frame - s.state.Frame))
	if state.Round != s.state.Round || steps > longestRollback {
		s.Cut(state)
		return
	}
	for i := range s.fighters {
		s.fighters[i].follow(&state.Fighters[i], &s.state.Fighters[i], &state.Fighters[1-i], s.animate(state, i), steps, frames)
	}
	s.state = *state
	s.camera.follow(s.match, s.fighters[0].place, s.fighters[1].place, approach(0.07, frames))
	s.ageSparks(frames)
}

// Draw draws the stage, the fighters and the HUD.
func (s *Fight) Draw(c *paint.Canvas, labels *Labels) {
	s.drawWorld(c, labels)
	s.drawHUD(c, labels)
	drawBanner(c, labels.Message, s.state.Phase == fight.MatchOver)
}

// DrawStill draws the stage and the fighters alone, to go behind a menu.
func (s *Fight) DrawStill(c *paint.Canvas) { s.drawWorld(c, nil) }

func (s *Fight) drawWorld(c *paint.Canvas, labels *Labels) {
	c.SetTheme(&s.theme.Theme)
	screen := c.Space
	s.zoomIn()
	stageShown := !s.viewIsFilled()
	if stageShown {
		s.backdrop.draw(c, &s.camera, s.clock, false)
		s.drawFreezeAndKORays(c)
	} else {
		cover(c, c.Theme.Ink)
	}
	s.drawViewEffects(c, true)
	s.drawAnnouncement(c, labels) // behind the fighters, so that it never hides a blow
	c.Space = screen.Nest(s.camera.world())
	for i := range s.sparks {
		if _, own := sound.ForEvent(s.theme.Sparks, s.sparks[i].Event); !own {
			s.sparks[i].drawDust(c)
		}
	}
	s.drawFighters(c)
	for i := range s.sparks {
		s.drawSpark(c, &s.sparks[i])
	}
	if labels != nil && labels.Boxes {
		s.drawBoxes(c)
	}
	c.Space = screen
	if stageShown {
		s.backdrop.draw(c, &s.camera, s.clock, true)
	}
	s.drawViewEffects(c, false)
	s.drawRoundFade(c)
}

func (s *Fight) drawFighters(c *paint.Canvas) {
	fighters := &s.state.Fighters
	for i := range s.fighters {
		s.fighters[i].drawShadow(c, &fighters[i], s.camera.at.X)
	}
	s.drawEntities(c, true)
	for i := range s.fighters {
		s.fighters[i].drawEffects(c, &fighters[i], true)
	}
	// The attacker goes in front, so that the blow is seen to land.
	order := [2]int{1, 0}
	if drawPriority(&fighters[1]) > drawPriority(&fighters[0]) {
		order = [2]int{0, 1}
	}
	for _, i := range order {
		s.fighters[i].draw(c, &fighters[i], animator.Environment{Clock: s.clock, Rim: s.backdrop.art.Rim}, s.Accessibility)
	}
	for _, i := range order {
		s.fighters[i].drawEffects(c, &fighters[i], false)
	}
	s.drawEntities(c, false)
	for i := range fighters {
		for slot := range fighters[i].Projectiles {
			if projectile := &fighters[i].Projectiles[slot]; projectile.Hits > 0 {
				s.fighters[i].DrawProjectile(c, projectile, s.clock)
			}
		}
	}
}

// drawEntities draws those behind the fighters, or those in front.
func (s *Fight) drawEntities(c *paint.Canvas, behind bool) {
	for i := range s.fighters {
		for slot := range s.state.Entities[i] {
			if e := &s.state.Entities[i][slot]; e.Kind != 0 && s.fighters[i].StaysBehind(e) == behind {
				s.fighters[i].DrawEntity(c, e, &animator.Environment{Clock: s.clock, Rim: s.backdrop.art.Rim})
			}
		}
	}
}

func (s *Fight) drawBoxes(c *paint.Canvas) {
	for i, data := range s.match.Fighters {
		f := &s.state.Fighters[i]
		animator.DrawBoxes(c, f, data, f.Reacting(s.match.Fighters[1-i]))
		for slot := range s.state.Entities[i] {
			if e := &s.state.Entities[i][slot]; e.Kind != 0 {
				animator.DrawEntityBoxes(c, e, data)
			}
		}
	}
}

func drawPriority(f *fight.Fighter) int {
	switch {
	case f.Action == fight.Perform || f.Action == fight.Throwing:
		return 2
	case f.Free() || f.Action == fight.Victory:
		return 1
	}
	return 0
}
