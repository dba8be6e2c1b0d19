// Package animator draws a fighter: it picks a pose from the fight's state, aims the striking limb at the hit
// box, solves the skeleton and draws the fighter's art on it.
//
// A fighter with a sheet of sprites is shown through the same Animate, Draw and DrawPortrait.
package animator

import (
	"strings"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/roster"
)

// Animator is one fighter's art joined to their gameplay data.
type Animator struct {
	Art  *art.Fighter
	Data *roster.Fighter
	// Opponent, if set, has the reactions that the fighter can be put in.
	Opponent *roster.Fighter
	Painter
	// size is the fighter's height over art.ReferenceHeight.
	size float64
	// moves has an entry for each of Data.Moves.
	moves []moveLook
	// actions are by names such as art.IntroAction.
	actions map[string]*moveLook
	// reactions have the effects that an opponent shows in the reactions that this fighter causes.
	reactions map[string]*moveLook
	// bodies are those of the entities that look like fighters.
	bodies map[*art.Entity]*Animator
	// alternate is set for side 2 of a mirror match.
	alternate bool
}

// New returns a fighter's animator, in their alternate colours if asked.
func New(fighterArt *art.Fighter, data *roster.Fighter, alternate bool) *Animator {
	a := &Animator{Art: fighterArt, Data: data, Painter: Painter{Palette: fighterArt.Palettes[0]}, bodies: map[*art.Entity]*Animator{}, alternate: alternate}
	if alternate {
		a.Palette = fighterArt.Palettes[1]
	}
	for _, box := range data.Bodies[roster.Standing].Hurt {
		a.size = max(a.size, box.Top.Float()/art.ReferenceHeight)
	}
	a.size = max(a.size, 0.1)
	for i := range data.Moves {
		move := fighterArt.Moves[data.Moves[i].Name]
		if move.Strike == "" {
			move = withPoses(move, fighterArt.Moves[a.fallbackMove(&data.Moves[i])])
		}
		a.moves = append(a.moves, a.newLook(data.Moves[i].Name, move))
	}
	a.reactions = map[string]*moveLook{}
	for name := range fighterArt.Effects {
		if reaction, found := strings.CutPrefix(name, art.ReactionPrefix); found {
			a.reactions[reaction] = new(a.newLook(name, art.Move{}))
		}
	}
	a.actions = map[string]*moveLook{}
	for name, action := range fighterArt.Actions {
		a.actions[name] = new(a.newLook("", action))
	}
	return a
}

// Name is what every screen calls the fighter.
func (a *Animator) Name() string { return a.Art.DisplayName(a.Data.Name) }

// MoveArt returns the poses that a move is drawn with.
func (a *Animator) MoveArt(id roster.MoveID) art.Move { return a.moves[id].Move }

// Frame is a fighter at one instant.
type Frame struct {
	Pose art.Pose
	// Exact is set if the pose must be shown as it is, because it strikes or has been struck.
	Exact  bool
	smear  smear
	moment moment
	// sprite, if set, is drawn in place of the pose.
	sprite *art.Sprite
}

// After returns the frame with its pose only part of the way from the one that was shown last,
// which hides the joins between actions.
func (f Frame) After(last Frame, part float64) Frame {
	if f.Exact {
		return f
	}
	from := last.Pose.Near(f.Pose)
	from.Grasps, from.Face = f.Pose.Grasps, f.Pose.Face
	f.Pose = from.Mix(f.Pose, part)
	return f
}

// Environment is what surrounds a fighter.
type Environment struct {
	// Clock is the time in frames, which cloth waves by.
	Clock float64
	// Height is that of the fighter's feet above the floor.
	Height float64
	// Motion is the fighter's speed forward and up, which cloth trails behind.
	Motion paint.Vec
	// Rim lights the fighter's back edge. Flash covers them by as much as its alpha.
	Rim, Flash paint.Colour
}

// Point converts a place in the simulation.
func Point(v roster.Vec) paint.Vec { return paint.V(v.X.Float(), v.Y.Float()) }

// Corners converts a box in the simulation to its lower left and upper right corners.
func Corners(b roster.Box) (low, high paint.Vec) {
	return paint.V(b.Left.Float(), b.Bottom.Float()), paint.V(b.Right.Float(), b.Top.Float())
}
