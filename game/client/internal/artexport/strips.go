package artexport

import (
	"fmt"
	"image"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/roster"
)

const (
	stripCells = 10
	maxStrips  = 128
	// introFrames is what an intro is stretched over. A fighter's data does not have the round's rules.
	introFrames = 100
)

// strip is one row of a sheet. A move has up to three: its freeze, itself, and its caught throw.
type strip struct {
	name  string
	cells []cell
}

// DrawStrips returns a sheet with a row for each move and action whose name matches one of some patterns,
// in which * stands for any letters.
func DrawStrips(fighterArt *art.Fighter, data *roster.Fighter, patterns []string) (*image.RGBA, error) {
	all := actionStrips(animator.New(fighterArt, data, false))
	for id := range data.Moves {
		all = append(all, moveStrips(data, id)...)
	}
	var names []string
	for _, row := range all {
		names = append(names, row.name)
	}
	var cells []cell
	shown := make([]bool, len(all))
	for _, pattern := range patterns {
		pattern = strings.ToLower(strings.TrimSpace(pattern))
		matches := func(name string) bool {
			matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
			return matched
		}
		if !slices.ContainsFunc(names, matches) {
			return nil, fmt.Errorf("%s has no move or action like %s; %s", data.Name, datafile.Quote(pattern), datafile.Suggest(pattern, slices.Compact(names)))
		}
		for i, row := range all {
			if matches(row.name) && !shown[i] {
				shown[i] = true
				cells = slices.Concat(cells, row.cells, make([]cell, stripCells-len(row.cells)))
			}
		}
	}
	if rows := len(cells) / stripCells; rows == 0 || rows > maxStrips {
		return nil, fmt.Errorf("that is %d strips, and a sheet holds from 1 to %d; name some moves, as in 'stand_*'", rows, maxStrips)
	}
	return drawCells(fighterArt, data, cells, stripCells)
}

// spread returns up to count frames at even steps from first to last.
func spread(first, last int32, count int) (frames []int32) {
	count = min(count, int(last-first+1))
	for i := range count {
		frames = append(frames, first+int32(math.Round(float64(i)*float64(last-first)/float64(max(count-1, 1)))))
	}
	return frames
}

// stripFrames chooses a move's frames so that a short phase is not skipped.
func stripFrames(move *roster.Move) []int32 {
	if move.Active.First == 0 {
		return spread(1, move.Frames, stripCells)
	}
	active := spread(move.Active.First, move.Active.Last, min(max(len(move.Hits)+1, int(move.Active.Last-move.Active.First)/3, 2), 6))
	startup := spread(min(2, move.Active.First-1), move.Active.First-1, (stripCells-len(active))/2)
	startup = slices.DeleteFunc(startup, func(frame int32) bool { return frame < 1 })
	recovery := spread(move.Active.Last, move.Frames, stripCells-len(active)-len(startup)+2)
	return slices.Concat(startup, active, recovery[min(1, len(recovery)):max(len(recovery)-1, min(1, len(recovery)))])
}

func moveStrips(data *roster.Fighter, id int) (strips []strip) {
	move := &data.Moves[id]
	add := func(frames []int32, cellAt func(frame int32) cell) {
		row := strip{name: move.Name}
		for _, frame := range frames {
			row.cells = append(row.cells, cellAt(frame))
		}
		strips = append(strips, row)
	}
	if move.Freeze > 0 {
		add(spread(0, move.Freeze-1, stripCells), func(frame int32) cell { return freezeCell(data, id, frame) })
	}
	add(stripFrames(move), func(frame int32) cell { return moveCell(data, id, frame) })
	if throw := move.Throw; throw != nil {
		add(spread(0, throw.Hold+throw.Recovery*2/3, stripCells), func(frame int32) cell { return throwCell(move, id, frame) })
	}
	return strips
}

func freezeCell(data *roster.Fighter, id int, age int32) cell {
	label := fmt.Sprintf("%s  freeze %d/%d", data.Moves[id].Name, age+1, data.Moves[id].Freeze)
	return cell{label: label, picture: func(c *paint.Canvas, p *animator.Animator) {
		f := fighterInMove(data, id, 1)
		frame := p.Frozen(p.Animate(&f, &f, 0), f.Move, float64(age))
		p.DrawWithEffects(c, &frame, &animator.Environment{Clock: float64(age), Rim: paint.White()})
	}}
}

// throwCell shows a caught throw. The victim is the same fighter in their other colours.
func throwCell(move *roster.Move, id int, frame int32) cell {
	throw := move.Throw
	label := fmt.Sprintf("%s  caught %d/%d", move.Name, frame, throw.Hold+throw.Recovery)
	return cell{label: label, picture: func(c *paint.Canvas, p *animator.Animator) {
		f := fight.Fighter{Action: fight.Throwing, Move: roster.MoveID(id), Frame: frame, Facing: 1}
		step, part := math.Modf(paint.Ramp(float64(frame), 0, float64(throw.Hold)) * float64(len(throw.Path)-1))
		at := animator.Point(throw.Path[int(step)]).Mix(animator.Point(throw.Path[min(int(step)+1, len(throw.Path)-1)]), part)
		victim := fight.Fighter{Action: fight.Held, Position: roster.Vec{X: number(at.X), Y: number(at.Y)}, Facing: -1}
		env := &animator.Environment{Clock: float64(frame), Rim: paint.White()}
		if frame < throw.Hold {
			other := animator.New(p.Art, p.Data, true)
			held := other.Animate(&victim, &f, 0)
			if pose, given := p.Victim(&f); given {
				held.Pose = pose
			}
			outside := c.Space
			c.Space = outside.Nest(paint.Scaled(at, -1, 1))
			other.Draw(c, &held, env)
			c.Space = outside
		}
		thrower := p.Animate(&f, &victim, 0)
		p.DrawWithEffects(c, &thrower, env)
	}}
}

func actionStrips(p *animator.Animator) (strips []strip) {
	intro := clip{tag: art.IntroAction, frames: introFrames, draw: func(c *paint.Canvas, p *animator.Animator, share float64) {
		var f fight.Fighter
		frame := p.Intro(p.Animate(&f, &f, 0), share*introFrames, introFrames)
		p.DrawWithEffects(c, &frame, &animator.Environment{Clock: share * introFrames, Rim: paint.White()})
	}}
	for _, action := range append([]clip{intro}, actionClips(p, (*animator.Animator).DrawWithEffects)...) {
		row := strip{name: action.tag}
		for _, frame := range spread(0, action.frames-1, stripCells) {
			row.cells = append(row.cells, cell{
				label:   fmt.Sprintf("%s  %d/%d", action.tag, frame+1, action.frames),
				picture: func(c *paint.Canvas, p *animator.Animator) { action.draw(c, p, float64(frame)/float64(action.frames)) },
			})
		}
		strips = append(strips, row)
	}
	return strips
}
