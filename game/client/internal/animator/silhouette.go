package animator

import (
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// inSilhouette reports whether a piece is large enough to matter to the body's outline.
func inSilhouette(piece *art.Piece) bool {
	return piece.Kind == art.Ribbon || piece.Kind == art.Shape && piece.Shade >= 1.5
}

// drawGlow draws a bright edge that shows round the body once that is drawn over it.
func (d pieceDrawer) drawGlow(colour paint.Colour) {
	const edge = 4.5
	d.canvas.Glow(colour.Fade(0.5).Light(), onSpine(d.pose, paint.V(0, 20)), paint.V(95, 120))
	bright := colour.Mix(paint.White(), 0.25)
	d.flat = func(outline []paint.Vec) { d.canvas.Loop(bright, 2*edge, outline...) }
	d.body()
}

// drawAfterimages draws the move's earlier frames in flat colour, where the fighter was at their present speed.
func (a *Animator) drawAfterimages(c *paint.Canvas, frame *Frame, env *Environment) {
	const framesApart = 3
	now := frame.moment.performer
	// A body that has stopped would only be blurred by them.
	strength := paint.Ramp(env.Motion.Len(), 1, 4)
	if frame.Exact {
		strength = 1
	}
	if now.frame == 0 || strength == 0 {
		return
	}
	look, outside := frame.moment.look, c.Space
	for n := int32(look.Afterimages); n > 0; n-- {
		earlier := now
		earlier.frame -= n * framesApart
		if earlier.frame < 1 {
			continue
		}
		pose := a.perform(earlier).Pose
		colour := look.palette["energy"].Fade(0.5 * strength / float64(n+1))
		c.Space = outside.Nest(paint.Scaled(env.Motion.Mul(-float64(n*framesApart)), 1, 1)).Nest(a.PoseSpace(&pose))
		d := pieceDrawer{Animator: a, canvas: c, pose: &pose, env: env, spin: bodySpace(&pose)}
		d.flat = func(outline []paint.Vec) { c.Fill(colour, outline...) }
		d.body()
	}
	c.Space = outside
}
