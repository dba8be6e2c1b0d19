// Package puppet draws a fighter: it picks a pose from the fight's state, aims the striking limb at
// the hit box, solves the skeleton and dresses it in the fighter's art.
//
// A fighter with a sheet of sprites is shown through the same Animate, Draw and DrawPortrait.
package puppet

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/roster"
)

// Puppet is one fighter's art joined to their gameplay data.
type Puppet struct {
	Art     *art.Fighter
	Data    *roster.Fighter
	Palette art.Palette
	// size is the fighter's height over art.ReferenceHeight.
	size float64
	// moves has an entry for each of Data.Moves.
	moves  []art.Move
	points []paint.Vec
	// alternate is set for side 2 of a mirror match.
	alternate bool
}

// New returns a fighter's puppet, in their alternate colours if asked.
func New(look *art.Fighter, data *roster.Fighter, alternate bool) *Puppet {
	p := &Puppet{Art: look, Data: data, Palette: look.Palettes[0], alternate: alternate}
	if alternate {
		p.Palette = look.Palettes[1]
	}
	for _, box := range data.Bodies[roster.Standing].Hurt {
		p.size = max(p.size, box.Top.Float()/art.ReferenceHeight)
	}
	p.size = max(p.size, 0.1)
	for i := range data.Moves {
		move, own := look.Moves[data.Moves[i].Name]
		if !own {
			move = look.Moves[p.standIn(&data.Moves[i])]
		}
		p.moves = append(p.moves, move)
	}
	return p
}

// Frame is a fighter at one instant.
type Frame struct {
	Pose art.Pose
	// Exact is set if the pose must be shown as it is, because it strikes or has been struck.
	Exact bool
	smear smear
	// sprite, if set, is drawn in place of the pose.
	sprite *art.Sprite
}

// After returns the frame with its pose only part of the way from the one that was shown last,
// which hides the joins between actions.
func (f Frame) After(last Frame, part float64) Frame {
	if f.Exact {
		return f
	}
	from := last.Pose
	from.Spin = f.Pose.Spin + math.Remainder(from.Spin-f.Pose.Spin, 360)
	from.PropAngle = f.Pose.PropAngle + math.Remainder(from.PropAngle-f.Pose.PropAngle, 360)
	from.Grasps, from.Face = f.Pose.Grasps, f.Pose.Face
	f.Pose = from.Mix(f.Pose, part)
	return f
}

// Air is what surrounds a fighter.
type Air struct {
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
