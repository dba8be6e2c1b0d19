// Package artexport draws a fighter's contact sheet: every pose and every move, with its boxes.
package artexport

import (
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

// A cell is 300 by 280 centimetres, at a pixel each. A move takes three.
const (
	cellWidth    = 300
	cellHeight   = 280
	sheetColumns = 9
	maxMoveCells = 135
)

type cell struct {
	label string
	// picture draws in centimetres from the floor. An empty cell has none.
	picture   func(*paint.Canvas, *animator.Animator)
	alternate bool
}

func fighterCell(label string, f fight.Fighter) cell {
	return cell{label: label, picture: func(c *paint.Canvas, p *animator.Animator) { drawFighter(c, p, &f) }}
}

// Draw returns the sheet.
func Draw(fighterArt *art.Fighter, data *roster.Fighter) (*image.RGBA, error) {
	return drawCells(fighterArt, data, append(actionCells(data), moveCells(data)...), sheetColumns)
}

// DrawMove returns a sheet of every frame of a move. Of a very long one it has frames at even steps.
func DrawMove(fighterArt *art.Fighter, data *roster.Fighter, name string) (*image.RGBA, error) {
	var names []string
	for i := range data.Moves {
		names = append(names, data.Moves[i].Name)
	}
	name = strings.ToLower(strings.TrimSpace(name))
	id := slices.Index(names, name)
	if id < 0 {
		return nil, fmt.Errorf("%s has no move called %s; %s", data.Name, datafile.Quote(name), datafile.Suggest(name, names))
	}
	var cells []cell
	frames := data.Moves[id].Frames
	for frame := int32(1); frame <= frames; frame += (frames + maxMoveCells - 1) / maxMoveCells {
		cells = append(cells, moveCell(data, id, frame))
	}
	return drawCells(fighterArt, data, cells, min(len(cells), sheetColumns))
}

func drawCells(fighterArt *art.Fighter, data *roster.Fighter, cells []cell, columns int) (*image.RGBA, error) {
	atlas, err := paint.NewAtlas()
	if err != nil {
		return nil, err
	}
	picture := image.NewRGBA(image.Rect(0, 0, columns*cellWidth, (len(cells)+columns-1)/columns*cellHeight))
	c := paint.NewCanvas(atlas)
	c.Fill(paint.RGB(0x575b7a), paint.Box(-1, -1, float64(picture.Rect.Dx()+2), float64(picture.Rect.Dy()+2))...)
	c.Render(picture)
	for i := range cells {
		c.Clear()
		c.Space.Origin = paint.V(float64(i%columns*cellWidth), float64(i/columns*cellHeight))
		if columns == sheetColumns && i%3 == 0 {
			c.Line(paint.RGB(0x363953), 2, paint.V(1, 0), paint.V(1, cellHeight))
		}
		cells[i].draw(c, animator.New(fighterArt, data, cells[i].alternate))
		// A large effect must not spill into the next cell.
		own := image.Rect(0, 0, cellWidth, cellHeight).Add(image.Pt(i%columns*cellWidth, i/columns*cellHeight))
		c.Render(picture.SubImage(own).(*image.RGBA))
	}
	return picture, nil
}

func actionCells(data *roster.Fighter) []cell {
	at := func(label string, action fight.Action, frame int32, change func(*fight.Fighter)) cell {
		f := fight.Fighter{Action: action, Frame: frame, Duration: 20, Facing: 1, Move: roster.NoMove, Combo: 1}
		change(&f)
		return fighterCell(label, f)
	}
	plain := func(*fight.Fighter) {}
	low := func(f *fight.Fighter) { f.Crouched = true }
	flying := func(speed fixed.Num) func(*fight.Fighter) {
		return func(f *fight.Fighter) { f.Position.Y, f.Velocity.Y = 1, speed }
	}
	alternate := at("alternate colours", fight.Stand, 1, plain)
	alternate.alternate = true
	return []cell{
		at("stand", fight.Stand, 1, plain), alternate, at("walk", fight.WalkForward, 1, plain),
		at("crouch", fight.Crouch, 1, low), at("jump", fight.Jump, 1, flying(data.JumpUp)),
		at("top of a jump", fight.Jump, 1, flying(0)), at("fall", fight.Jump, 1, flying(-data.JumpUp)),
		at("block", fight.Blockstun, 1, plain), at("block low", fight.Blockstun, 1, low),
		at("hit", fight.Hitstun, 1, plain), at("hit again", fight.Hitstun, 1, func(f *fight.Fighter) { f.Combo = 2 }),
		at("hit low", fight.Hitstun, 1, low), at("launched", fight.Launched, 9, flying(data.JumpUp)),
		at("falling", fight.Launched, 30, flying(-data.JumpUp)), at("down", fight.KnockedDown, 20, plain),
		at("rise", fight.Rise, 10, plain), at("held", fight.Held, 1, plain), at("victory", fight.Victory, 600, plain),
	}
}

// moveCells shows each move on its last frame of startup, its first active one, and in recovery.
func moveCells(data *roster.Fighter) (cells []cell) {
	for id := range data.Moves {
		move := &data.Moves[id]
		strikeFrames := animator.StrikeFrames(move)
		for _, frame := range [...]int32{max(strikeFrames.First-1, 1), strikeFrames.First, (strikeFrames.Last + move.Frames + 1) / 2} {
			cells = append(cells, moveCell(data, id, frame))
		}
	}
	return cells
}

func moveCell(data *roster.Fighter, id int, frame int32) cell {
	move := &data.Moves[id]
	return fighterCell(fmt.Sprintf("%s  %d/%d", move.Name, frame, move.Frames), fighterInMove(data, id, frame))
}

// fighterInMove returns a fighter on a frame of a move. They stay in place, but have the move's speed, and count
// as airborne from when it lifts them.
func fighterInMove(data *roster.Fighter, id int, frame int32) fight.Fighter {
	move := &data.Moves[id]
	f := fight.Fighter{Action: fight.Perform, Move: roster.MoveID(id), Frame: frame, Duration: move.Frames, Facing: 1}
	if move.Posture == roster.Airborne {
		f.Position.Y = 1
	}
	for i := range move.Motions {
		motion := &move.Motions[i]
		if motion.On.Has(frame) {
			f.Velocity = motion.Velocity
		}
		if motion.On.First <= frame && motion.Velocity.Y > 0 {
			f.Position.Y = 1
		}
	}
	return f
}

func (cell *cell) draw(c *paint.Canvas, p *animator.Animator) {
	const floor = cellHeight - 26
	c.Fill(paint.RGB(0x363953), paint.Box(-0.5, floor, cellWidth+1, cellHeight-floor)...)
	c.Text(&paint.Style{Size: 15, Colour: paint.White()}, paint.V(10, cellHeight-8), cell.label)
	c.Space = c.Space.Nest(paint.Scaled(paint.V(105, floor), 1, -1))
	if cell.picture != nil {
		cell.picture(c, p)
	}
}

// DrawMoveFrame draws one frame of a move with its boxes, on a canvas that is in centimetres from the floor.
func DrawMoveFrame(c *paint.Canvas, p *animator.Animator, id roster.MoveID, frame int32) {
	drawFighter(c, p, new(fighterInMove(p.Data, int(id), frame)))
}

// Altitude is how high whoever makes a move is drawn. An entity that flies has boxes below it too.
func Altitude(data *roster.Fighter, move *roster.Move) fixed.Num {
	if move.Entity == 0 || data.Entities[move.Entity-1].Gravity != 0 {
		return 0
	}
	boxes := slices.Clone(data.Entities[move.Entity-1].Hurt)
	for i := range move.Hits {
		boxes = append(boxes, move.Hits[i].Boxes...)
	}
	if len(boxes) > 0 && !slices.ContainsFunc(boxes, func(box roster.Box) bool { return box.Bottom < 0 }) {
		return 0
	}
	return 120 * fixed.One
}

func drawFighter(c *paint.Canvas, p *animator.Animator, f *fight.Fighter) {
	env, move := &animator.Environment{Rim: paint.White()}, f.Performing(p.Data)
	if move != nil && move.Entity != 0 {
		e := fight.Entity{Kind: move.Entity, Move: f.Move, Frame: f.Frame, Age: f.Frame, Facing: 1}
		e.Position.Y = Altitude(p.Data, move)
		p.DrawEntity(c, &e, env)
		animator.DrawEntityBoxes(c, &e, p.Data)
		return
	}
	frame := p.Animate(f, f, 0)
	env.Motion = animator.Point(f.Velocity)
	p.DrawWithEffects(c, &frame, env)
	if move != nil {
		for i := range move.Projectiles {
			if data := &move.Projectiles[i]; data.Frame == f.Frame {
				f.Projectiles[0] = fight.Projectile{Position: data.At, Hits: 1, Move: uint8(f.Move), Index: uint8(i), Facing: 1}
				p.DrawProjectile(c, &f.Projectiles[0], 0)
			}
		}
	}
	animator.DrawBoxes(c, f, p.Data, nil)
}
