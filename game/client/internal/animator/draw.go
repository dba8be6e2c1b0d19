package animator

import (
	"math"
	"slices"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
)

const (
	inkWidth = 1.4
	rimWidth = 1.3
)

// pieceDrawer draws the pieces of one pose.
type pieceDrawer struct {
	*Animator
	canvas *paint.Canvas
	pose   *art.Pose
	env    *Environment
	// spin maps the solved skeleton to the fighter's own upright space.
	spin paint.Space
	// far darkens the limbs on the other side of the body.
	far bool
	// flat, unless nil, draws each solid piece's outline in place of the piece.
	flat func(outline []paint.Vec)
}

// bodySpace stretches, turns and spins a pose.
func bodySpace(pose *art.Pose) paint.Space {
	// A body that turns is never seen edge on, where flat pieces would vanish.
	const narrowest = 0.7
	spin := paint.Along(paint.Vec{}, paint.Heading(pose.Spin))
	spin.Origin = pose.Hip.Sub(spin.Turn(pose.Hip))
	facing := paint.Heading(pose.Turn).X
	wide := math.Copysign(paint.Mix(narrowest, 1, math.Abs(facing)), facing) * (1 - pose.Stretch/2)
	return paint.Scaled(paint.V(pose.Hip.X*(1-wide), -pose.Sink), wide, 1+pose.Stretch).Nest(spin)
}

// PoseSpace maps the places in a pose to centimetres from the fighter's feet.
func (a *Animator) PoseSpace(pose *art.Pose) paint.Space {
	return paint.Scaled(paint.Vec{}, a.size, a.size).Nest(bodySpace(pose))
}

// Draw draws a frame on a canvas that is in centimetres from the fighter's feet, with X forward.
func (a *Animator) Draw(c *paint.Canvas, frame *Frame, env *Environment) {
	if frame.sprite != nil {
		a.drawSprite(c, frame.sprite, env)
		return
	}
	outside := c.Space
	a.drawAfterimages(c, frame, env)
	c.Space = outside.Nest(a.PoseSpace(&frame.Pose))
	d := pieceDrawer{Animator: a, canvas: c, pose: &frame.Pose, env: env, spin: bodySpace(&frame.Pose)}
	if look := frame.moment.look; look != nil && look.Glow != "" {
		d.drawGlow(look.palette["energy"])
	}
	a.drawSmear(c, frame)
	a.drawAura(c, frame, env.Clock)
	d.body()
	c.Space = outside
}

// body draws every piece, back to front.
func (d *pieceDrawer) body() {
	pose, holdsProp := d.pose, d.Art.Build.Prop > 0
	s := d.solve(pose)
	d.trunk(art.Back)
	d.bone(art.Mane, s.head, pose.Face)
	d.far = true
	d.arm(&s, art.Far)
	gripping := holdsProp && pose.Grip > 0.5
	if !gripping {
		d.hand(&s, art.Far, false)
	}
	d.leg(&s.legs[art.Far])
	d.far = false
	d.trunk(art.Pelvis)
	d.leg(&s.legs[art.Near])
	d.trunk(art.Torso)
	d.trunk(art.Collar)
	// A raised arm goes behind the head, since the face says more.
	raised := s.arms[art.Near].upper.X.Unit().Y > 0.45
	if !raised {
		d.face(s.head)
	}
	if holdsProp {
		d.bone(art.Prop, s.prop, art.AnyVariant)
	}
	if gripping {
		d.hand(&s, art.Far, true)
	}
	d.arm(&s, art.Near)
	d.hand(&s, art.Near, holdsProp)
	if raised {
		d.face(s.head)
	}
}

// DrawPortrait draws the head alone, about 2 high around the canvas's origin, with Y up.
func (a *Animator) DrawPortrait(c *paint.Canvas, face art.Variant, env *Environment) {
	if a.Art.Sprites != nil {
		a.drawSpritePortrait(c, face)
		return
	}
	outside := c.Space
	c.Space = outside.Nest(paint.Scaled(paint.Vec{}, 1.0/15, 1.0/15))
	d := pieceDrawer{Animator: a, canvas: c, pose: &art.Pose{Face: face}, env: env}
	d.face(paint.Along(paint.Vec{}, paint.Heading(-4)))
	c.Space = outside
}

func (d *pieceDrawer) face(head paint.Space) {
	for _, bone := range [...]art.Bone{art.Head, art.Face, art.Hair} {
		d.bone(bone, head, d.pose.Face)
	}
}

func (d *pieceDrawer) arm(s *skeleton, side int) {
	d.bone(art.UpperArm, s.arms[side].upper, art.AnyVariant)
	d.bone(art.Forearm, s.arms[side].lower, art.AnyVariant)
}

func (d *pieceDrawer) hand(s *skeleton, side int, holding bool) {
	space := s.arms[side].end
	grasp := d.pose.Grasps[side]
	if holding { // the prop passes through the wrist's place, so the palm moves there
		space.Origin = space.Place(paint.V(-handLength/2, 0))
		grasp = art.Fist
	}
	d.bone(art.Hand, space, grasp)
}

func (d *pieceDrawer) leg(l *limb) {
	d.bone(art.Foot, l.end, art.AnyVariant)
	d.bone(art.Thigh, l.upper, art.AnyVariant)
	d.bone(art.Shin, l.lower, art.AnyVariant)
}

func (d *pieceDrawer) bone(bone art.Bone, space paint.Space, variant art.Variant) {
	d.pieces(bone, variant, space.Scale(), space.Place)
}

func (d *pieceDrawer) trunk(bone art.Bone) {
	d.pieces(bone, art.AnyVariant, 1, func(p paint.Vec) paint.Vec { return onSpine(d.pose, p) })
}

func (d *pieceDrawer) pieces(bone art.Bone, variant art.Variant, scale float64, place func(paint.Vec) paint.Vec) {
	for i := range d.Art.Pieces[bone] {
		piece := &d.Art.Pieces[bone][i]
		if piece.When != art.AnyVariant && piece.When != variant || d.flat != nil && !inSilhouette(piece) {
			continue
		}
		d.points = piece.Path.Flatten(d.points[:0], piece.Kind <= art.Patch, scale*d.canvas.Space.Scale())
		if piece.Open > 0 {
			d.points = splitAtGap(d.points, piece.Open)
		}
		for j, point := range d.points {
			d.points[j] = place(point)
		}
		if piece.Kind == art.Ribbon {
			d.trail(piece, d.points[0], float64(i))
		}
		if d.pose.Sink > 0 && !cutBelow(d.points, d.pose.Sink) {
			continue
		}
		if d.flat != nil {
			d.flat(d.points)
			continue
		}
		cel := d.cel(piece)
		cel.Depth = piece.Shade * scale
		cel.Joint = place(paint.Vec{})
		cel.Gap = piece.Open * scale
		switch piece.Kind {
		case art.Patch:
			d.canvas.Fill(cel.Lit, d.points...)
		case art.Stroke:
			d.canvas.BrushStroke(cel.Lit, piece.Width*scale, d.points...)
		case art.Shape, art.Ribbon:
			d.canvas.Cel(&cel, d.points)
		}
	}
}

// cutBelow lifts the points that are under a floor onto it, and reports whether any was above.
func cutBelow(points []paint.Vec, floor float64) (visible bool) {
	for i := range points {
		visible = visible || points[i].Y > floor
		points[i].Y = max(points[i].Y, floor)
	}
	return visible
}

// splitAtGap adds a point to each long edge that leaves an open joint. Ink fades from point to
// point, so the whole edge would be faint without it.
func splitAtGap(outline []paint.Vec, gap float64) []paint.Vec {
	for i := len(outline) - 1; i >= 0; i-- {
		inner := outline[i]
		outer := outline[(i+1)%len(outline)]
		if inner.Len() > outer.Len() {
			inner, outer = outer, inner
		}
		if inner.Len() < 1.3*gap && outer.Len() > 2*gap {
			outline = slices.Insert(outline, i+1, inner.Step(outer.Sub(inner).Unit(), gap))
		}
	}
	return outline
}

func (d *pieceDrawer) cel(piece *art.Piece) paint.Cel {
	// Shadows are cool, which keeps them from looking merely dirty.
	shadow := paint.Colour{R: 0.66, G: 0.56, B: 0.72, A: 1}
	lit := d.Palette[piece.Colour]
	if d.far {
		lit = lit.Mix(lit.Times(shadow), 0.5)
	}
	if piece.Dark {
		lit = lit.Times(shadow)
	}
	flash := func(c paint.Colour) paint.Colour {
		f := d.env.Flash
		return paint.Colour{R: f.R + c.R*(1-f.A), G: f.G + c.G*(1-f.A), B: f.B + c.B*(1-f.A), A: c.A}
	}
	cel := paint.Cel{
		Lit: flash(lit), Shade: flash(lit.Times(shadow)), Rim: flash(lit.Mix(d.env.Rim, 0.55)), Ink: d.Palette["ink"],
		Light: paint.Heading(52 - d.pose.Spin), InkWidth: inkWidth,
	}
	if piece.Shade >= 3 && !d.far {
		cel.RimWidth = rimWidth + inkWidth/2
	}
	return cel
}

// trail makes the outline of a ribbon. It hangs, streams against the fighter's motion and ripples,
// all from the present moment alone, so a rollback cannot tangle it.
func (d *pieceDrawer) trail(piece *art.Piece, at paint.Vec, seed float64) {
	const links = 10
	flow := paint.Heading(piece.Hang).Mul(5).Sub(d.env.Motion)
	ripple := 12 + min(2*d.env.Motion.Len(), 12)
	var outline [2*links + 2]paint.Vec
	for i := range links + 1 {
		t := float64(i) / links
		angle := flow.Add(paint.V(0, -1.5*t)).Angle() - d.pose.Spin
		direction := paint.Heading(angle + ripple*(0.4+1.4*t)*math.Sin(piece.Length/11*t-d.env.Clock*0.16+2.2*seed))
		half := paint.Mix(piece.Width, piece.Tip, t*t) * min(0.3+1.5*t, 0.5)
		outline[i], outline[len(outline)-1-i] = at.Step(direction.Perp(), half), at.Step(direction.Perp(), -half)
		at = at.Step(direction, piece.Length/links)
		if sunk := half - d.spin.Place(at).Y - d.env.Height/d.size; sunk > 0 && d.pose.Sink == 0 {
			at = at.Step(paint.Heading(90-d.pose.Spin), sunk)
		}
	}
	d.points = append(d.points[:0], outline[:]...)
}
