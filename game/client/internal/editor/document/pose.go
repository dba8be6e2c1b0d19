package document

import (
	"math"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
)

// Pose is one of the fighter's poses. A change to one that they share with others goes in their own art.toml.
type Pose struct {
	art.Pose
	Name        string
	Joints      []Joint
	Numbers     []Number
	prop        Ref
	propWritten bool
}

// Joint is the hip, a wrist or a sole.
type Joint struct {
	Name string
	At   paint.Vec
	// key is the pose's, and written is set if the file has it. For hands and feet it holds pair, of which this is side.
	key     Ref
	written bool
	pair    *[2]paint.Vec
	side    int
}

// Pose returns the pose of a name.
func (d *Document) Pose(name string) Pose {
	pose, table := d.Art.Fighter(d.fighter).Poses[name], Ref{file: d.looks}.Key("pose", name)
	p := Pose{Pose: pose, Name: name, prop: table.Key("prop"), propWritten: table.Key("prop").Node() != nil}
	joint := func(name, key string, at paint.Vec, pair *[2]paint.Vec, side int) {
		p.Joints = append(p.Joints, Joint{name, at, table.Key(key), table.Key(key).Node() != nil, pair, side})
	}
	joint("far foot", "feet", pose.Feet[art.Far], &pose.Feet, art.Far)
	joint("far hand", "hands", pose.Hands[art.Far], &pose.Hands, art.Far)
	joint("hip", "hip", pose.Hip, nil, 0)
	joint("near foot", "feet", pose.Feet[art.Near], &pose.Feet, art.Near)
	joint("near hand", "hands", pose.Hands[art.Near], &pose.Hands, art.Near)
	values := [...]float64{pose.Lean, pose.Bend, pose.Nod, pose.Spin, pose.Twist}
	for i, key := range [...]string{"lean", "bend", "nod", "spin", "twist"} {
		p.Numbers = append(p.Numbers, Number{table.Key(key), key, values[i], stepOf(key)})
	}
	return p
}

// Number returns the one of Numbers that has a name.
func (p *Pose) Number(name string) Number {
	return p.Numbers[slices.IndexFunc(p.Numbers, func(n Number) bool { return n.Name == name })]
}

// PropTip returns where the prop's front end is.
func (p *Pose) PropTip() paint.Vec {
	return p.Hands[art.Near].Step(paint.Heading(p.PropAngle), p.PropReach)
}

// DragProp returns the edits that move the prop's tip, which turns it and slides it through the hand.
func (p *Pose) DragProp(by paint.Vec, length float64) []Edit {
	from := p.PropTip().Sub(p.Hands[art.Near])
	turn, slide := math.Remainder(from.Add(by).Angle()-from.Angle(), 360), from.Add(by).Len()-from.Len()
	prop := Joint{At: paint.V(p.PropAngle, p.PropReach), key: p.prop, written: p.propWritten}
	return prop.Drag(paint.V(math.Round(turn), min(math.Round(slide), max(length-p.PropReach, 0))))
}

// Drag returns the edits that move the joint.
func (j *Joint) Drag(by paint.Vec) []Edit {
	to, place := j.At.Add(by), j.key
	if j.pair != nil {
		place = place.Item(j.side)
	}
	if j.written || to == j.At {
		return place.changed([]float64{j.At.X, j.At.Y}, []float64{to.X, to.Y})
	}
	if j.pair == nil {
		return []Edit{{j.key, formatVec(to)}}
	}
	both := []string{formatVec(j.pair[0]), formatVec(j.pair[1])}
	both[j.side] = formatVec(to)
	return []Edit{{j.key, "[" + strings.Join(both, ", ") + "]"}}
}

func formatVec(v paint.Vec) string { return "[" + formatNumber(v.X) + ", " + formatNumber(v.Y) + "]" }
