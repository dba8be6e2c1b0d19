package editor

import (
	"fmt"
	"math"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/editor/document"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// phases returns the names of the move's windup, strike and recovery poses, and which of them the frame belongs to.
func (e *Editor) phases() (poses [3]string, now int) {
	look, strike := e.animator.MoveArt(e.Move), animator.StrikeFrames(e.data())
	switch {
	case e.frame > strike.Last:
		now = 2
	case e.frame >= strike.First:
		now = 1
	}
	poses = [...]string{look.Windup, look.Strike, look.Recover}
	poses[now] = e.animator.NearestKey(e.Move, e.frame)
	return poses, now
}

// pose returns that of the frame, and the scale of whoever makes the move, if they have the fighter's skeleton.
func (e *Editor) pose() (pose document.Pose, scale float64, found bool) {
	look, scale := e.animator.Art, 1.0
	if kind := e.data().Entity; kind != 0 {
		entity := look.Entities[e.Document.Fighter().Entities[kind-1].Name]
		if entity == nil || entity.Body != look {
			return pose, 0, false
		}
		scale = entity.Scale
	}
	poses, now := e.phases()
	return e.Document.Pose(poses[now]), scale, look.Sprites == nil
}

// drawPose shows the pose as it is written: neither eased nor aimed, so that each joint is under its handle.
func (s surface) drawPose(move *document.Move, pose *document.Pose, own paint.Space, scale float64) {
	body := own.Nest(paint.Scaled(paint.Vec{}, scale, scale))
	s.within(body, func() {
		s.animator.Draw(s.c, &animator.Frame{Pose: pose.Pose}, &animator.Environment{Rim: paint.White()})
	})
	for i := range move.Entries {
		for j := range move.Entries[i].Boxes {
			if box := &move.Entries[i].Boxes[j]; move.Entries[i].On.Has(s.frame) {
				s.outline(animator.BoxColour(box.Kind).Fade(0.7), 1, onScreen(box, own))
			}
		}
	}
	space := body.Nest(s.animator.PoseSpace(&pose.Pose))
	s.drawAngles(pose, space)
	for i := range pose.Joints {
		joint := &pose.Joints[i]
		s.drawJoint(space.Place(joint.At), area{
			name: joint.Name, hint: fmt.Sprintf("%s = [%g, %g]   Drag it. Shift and an arrow move it by 1 cm.", joint.Name, joint.At.X, joint.At.Y),
			drag: func(by, _ paint.Vec) { s.preview(joint.Drag(whole(space, by))) },
		})
	}
}

// drawAngles draws the handles that turn the spine and the prop.
func (s surface) drawAngles(pose *document.Pose, space paint.Space) {
	if length := s.animator.Art.Build.Prop; length > 0 {
		s.drawJoint(space.Place(pose.PropTip()), area{
			name: "prop", hint: fmt.Sprintf("prop = [%g, %g]   Drag it round the hand.", pose.PropAngle, pose.PropReach),
			drag: func(by, _ paint.Vec) { s.preview(pose.DragProp(whole(space, by), length)) },
		})
	}
	spine := paint.Heading(90 - pose.Lean).Mul(art.ReferenceHeight / 4)
	s.c.Line(paint.White().Fade(0.6), 1.5, space.Place(pose.Hip), space.Place(pose.Hip.Add(spine)))
	s.drawJoint(space.Place(pose.Hip.Add(spine)), area{
		name: "lean", hint: fmt.Sprintf("lean = %g   Drag it round the hip.", pose.Lean),
		drag: func(by, _ paint.Vec) {
			turn := math.Remainder(spine.Angle()-spine.Add(whole(space, by)).Angle(), 360)
			s.preview(pose.Number("lean").Add(math.Round(turn)))
		},
	})
}

func (s surface) drawJoint(at paint.Vec, a area) {
	colour := paint.RGB(0x5df2d6)
	if a.name == s.handle {
		colour = paint.RGB(chosenColour)
	}
	s.c.Oval(paint.RGB(darkColour), at, paint.V(8, 8))
	s.c.Oval(colour, at, paint.V(6, 6))
	a.rect, a.press = around(at, 11), func() { s.handle = a.name }
	s.add(a)
}
