package art

import (
	"math"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// The sides of a body, as the viewer sees it.
const (
	Near = iota
	Far
)

// ReactionPrefix begins the name of the pose or the tag for a reaction, which may share its own with a move.
const ReactionPrefix = "reaction_"

// Variant chooses between drawings of a hand or a face.
type Variant uint8

// The looks. A piece that is for AnyVariant is always drawn.
const (
	AnyVariant Variant = iota
	Fist
	Open
	Calm
	Shout
	Hurt
)

func variantNames() []string { return []string{"", "fist", "open", "calm", "shout", "hurt"} }

// Pose places the hips, hands and feet; elbows and knees follow. Places are in centimetres for a
// fighter of ReferenceHeight who faces right, and angles are in degrees.
type Pose struct {
	Hip         paint.Vec
	Hands, Feet [2]paint.Vec
	// Lean tips the spine forward, Bend curls it and Nod tips the head.
	Lean, Bend, Nod float64
	// Twist brings the near shoulder round, from behind at 0 to in front at 1.
	Twist float64
	// Spin turns the whole body backward about the hip.
	Spin float64
	// Turn turns it about the vertical, to face the other way at 180.
	Turn float64
	// Stretch makes it taller and thinner by this share, or below 0 shorter and wider.
	Stretch float64
	// Sink lowers it by this much, and hides what is then under the floor.
	Sink float64
	// Elbows bend the usual way at 0, and the other way at 1.
	Elbows [2]float64
	// The prop passes through the near hand at PropAngle, with PropReach of it ahead. At a Grip
	// of 1 the far hand holds it too, GripAt ahead of the near one.
	PropAngle, PropReach, Grip, GripAt float64

	Grasps [2]Variant
	Face   Variant
}

// Mix returns the pose that is t of the way to q.
func (p Pose) Mix(q Pose, t float64) Pose {
	mix := func(a, b float64) float64 { return paint.Mix(a, b, t) }
	m := Pose{
		Hip: p.Hip.Mix(q.Hip, t), Lean: mix(p.Lean, q.Lean), Bend: mix(p.Bend, q.Bend), Nod: mix(p.Nod, q.Nod),
		Twist: mix(p.Twist, q.Twist), Spin: mix(p.Spin, q.Spin), Turn: mix(p.Turn, q.Turn), Stretch: mix(p.Stretch, q.Stretch), Sink: mix(p.Sink, q.Sink),
		PropAngle: mix(p.PropAngle, q.PropAngle), PropReach: mix(p.PropReach, q.PropReach),
		Grip: mix(p.Grip, q.Grip), GripAt: mix(p.GripAt, q.GripAt), Grasps: p.Grasps, Face: p.Face,
	}
	for side := range m.Hands {
		m.Hands[side], m.Feet[side] = p.Hands[side].Mix(q.Hands[side], t), p.Feet[side].Mix(q.Feet[side], t)
		m.Elbows[side] = mix(p.Elbows[side], q.Elbows[side])
	}
	if t >= 0.5 {
		m.Grasps, m.Face = q.Grasps, q.Face
	}
	return m
}

// Near returns the same pose with whole turns added to its angles, so that the way to q is the shortest.
func (p Pose) Near(q Pose) Pose {
	p.Spin = q.Spin + math.Remainder(p.Spin-q.Spin, 360)
	p.Turn = q.Turn + math.Remainder(p.Turn-q.Turn, 360)
	p.PropAngle = q.PropAngle + math.Remainder(p.PropAngle-q.PropAngle, 360)
	return p
}

type poseFile struct {
	Like                         string
	Hip, Prop, Elbows            []float64
	Hands, Feet                  [][]float64
	Lean, Bend, Nod, Twist, Spin *float64
	Grip, Turn, Stretch, Sink    *float64
	Grasp                        []string
	Face                         string
}

// readPoses lays a file's poses over the shared ones, each after the pose that it is like.
func (a *Fighter) readPoses(f *file, poses map[string]poseFile) {
	started := map[string]bool{}
	var read func(name string)
	read = func(name string) {
		in, own := poses[name]
		if !own || started[name] {
			return
		}
		started[name] = true
		base, shared := a.Poses[name]
		if in.Like == "" && !shared && name != "stand" {
			in.Like = "stand"
		}
		if in.Like != "" {
			f.usedPoses = append(f.usedPoses, in.Like)
			read(in.Like)
			var found bool
			if base, found = a.Poses[in.Like]; !found {
				f.fail("pose."+name+".like", "%.40q does not exist, or is itself like this pose", in.Like)
			}
		}
		a.Poses[name] = f.pose("pose."+name, &in, base)
	}
	for name := range sorted(poses) {
		read(name)
	}
}

func (f *file) pose(key string, in *poseFile, p Pose) Pose {
	f.vec(key+".hip", in.Hip, &p.Hip)
	f.numbers(key+".prop", in.Prop, "angle, reach", &p.PropAngle, &p.PropReach)
	pair := func(key string, count int, read func(side int)) {
		if count == 2 {
			read(Near)
			read(Far)
		} else if f.has(key) {
			f.fail(key, "write two entries: [near, far]")
		}
	}
	pair(key+".hands", len(in.Hands), func(side int) { f.vec(key+".hands", in.Hands[side], &p.Hands[side]) })
	pair(key+".feet", len(in.Feet), func(side int) { f.vec(key+".feet", in.Feet[side], &p.Feet[side]) })
	pair(key+".grasp", len(in.Grasp), func(side int) {
		p.Grasps[side] = Fist + Variant(f.choice(key+".grasp", in.Grasp[side], variantNames()[Fist:Calm]))
	})
	if in.Face != "" {
		p.Face = Calm + Variant(f.choice(key+".face", in.Face, variantNames()[Calm:]))
	}
	override(&p.Lean, in.Lean)
	override(&p.Bend, in.Bend)
	override(&p.Nod, in.Nod)
	override(&p.Twist, in.Twist)
	override(&p.Spin, in.Spin)
	f.needsFormat2(key+".turn", key+".stretch", key+".sink", key+".elbows")
	f.numbers(key+".elbows", in.Elbows, "near, far", &p.Elbows[Near], &p.Elbows[Far])
	for side, elbow := range p.Elbows {
		p.Elbows[side] = f.within(key+".elbows", elbow, 0, 1)
	}
	override(&p.Turn, in.Turn)
	override(&p.Sink, in.Sink)
	if in.Stretch != nil {
		p.Stretch = f.within(key+".stretch", *in.Stretch, -0.5, 0.5)
	}
	if in.Grip != nil {
		p.GripAt = *in.Grip
		p.Grip = 0
		if p.GripAt != 0 {
			p.Grip = 1
		}
	}
	return p
}
