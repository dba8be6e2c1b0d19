package editor

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/artexport"
	"github.com/backstep/backstep/game/client/internal/editor/document"
	"github.com/backstep/backstep/game/client/internal/paint"
)

const leastZoom, mostZoom = 0.1, 8

// view places the picture of the fighter.
type view struct {
	// feet is on the screen, and zoom is the size there of a centimetre.
	feet paint.Vec
	zoom float64
}

// fitView shows the fighter and all of the move's boxes, at the same scale for most moves.
func (e *Editor) fitView() {
	const margin = 24
	feet, zoom, r := paint.V(500, 470), 2.0, viewRect()
	move, own := e.Document.Move(e.Move), paint.Scaled(paint.V(0, -e.altitude()), 1, -1)
	boxes := move.Body
	for i := range move.Entries {
		boxes = append(boxes, move.Entries[i].Boxes...)
	}
	var low, high paint.Vec // from the feet, with y down
	for i := range boxes {
		b := onScreen(&boxes[i], own)
		low, high = paint.V(min(low.X, b.x), min(low.Y, b.y)), paint.V(max(high.X, b.x+b.width), max(high.Y, b.y+b.height))
	}
	zoom = max(min(zoom, (r.width-2*margin)/(high.X-low.X), (r.height-2*margin)/(high.Y-low.Y)), leastZoom)
	feet.X = paint.Clamp(feet.X, r.x+margin-low.X*zoom, inspectorLeft-margin-high.X*zoom)
	feet.Y = paint.Clamp(feet.Y, r.y+margin-low.Y*zoom, timelineTop-margin-high.Y*zoom)
	e.view = view{feet, zoom}
}

func (e *Editor) altitude() float64 {
	return artexport.Altitude(e.Document.Fighter(), e.data()).Float()
}

func viewRect() rect { return between(listRight, toolbarFoot, inspectorLeft, timelineTop) }

// world maps centimetres to the screen.
func (v *view) world() paint.Space { return paint.Scaled(v.feet, v.zoom, -v.zoom) }

// zoomAt keeps a point of the screen still.
func (v *view) zoomAt(at paint.Vec, notches float64) {
	zoom := paint.Clamp(v.zoom*math.Pow(0.87, notches), leastZoom, mostZoom)
	v.feet, v.zoom = at.Step(v.feet.Sub(at), zoom/v.zoom), zoom
}

// whole turns a drag on the screen into whole units of a space whose axes are at right angles.
func whole(space paint.Space, by paint.Vec) paint.Vec {
	return paint.V(math.Round(by.Dot(space.X)/space.X.Dot(space.X)), math.Round(by.Dot(space.Y)/space.Y.Dot(space.Y)))
}

// within draws in a space.
func (s surface) within(space paint.Space, draw func()) {
	screen := s.c.Space
	s.c.Space = screen.Nest(space)
	draw()
	s.c.Space = screen
}

func (s surface) drawView(move *document.Move) {
	s.drawGrid()
	feet := s.view.feet
	s.add(area{
		rect: viewRect(), name: "the view", hint: "Drag to move the view, and turn the wheel to zoom. Home puts it back.",
		drag:  func(by, _ paint.Vec) { s.view.feet = feet.Add(by) },
		wheel: func(notches float64) { s.view.zoomAt(s.pointer.at, notches) },
	})
	own := s.view.world().Nest(paint.Scaled(paint.V(0, s.altitude()), 1, 1))
	if pose, scale, found := s.pose(); found && s.mode == poseMode && !s.playing {
		s.drawPose(move, &pose, own, scale)
		return
	}
	s.within(s.view.world(), func() { artexport.DrawMoveFrame(s.c, s.animator, s.Move, s.frame) })
	if s.playing {
		return
	}
	boxes := s.boxes(move)
	// A small box goes in front, since a large one can be reached beside it.
	slices.SortStableFunc(boxes, func(a, b document.Box) int { return cmp.Compare(b.Size.X*b.Size.Y, a.Size.X*a.Size.Y) })
	for i := range boxes {
		s.drawBox(&boxes[i], own)
	}
}

func (s surface) drawGrid() {
	r, world := viewRect(), s.view.world()
	s.fill(paint.RGB(backColour), r)
	s.fill(paint.RGB(0x34374b), between(r.x, paint.Clamp(s.view.feet.Y, r.y, timelineTop), inspectorLeft, timelineTop))
	pitch := 50 * math.Ceil(1/s.view.zoom)
	first := func(distance float64) float64 { return math.Ceil(distance/s.view.zoom/pitch) * pitch }
	line := paint.White().Fade(0.08)
	for x := first(r.x - s.view.feet.X); world.Place(paint.V(x, 0)).X < inspectorLeft; x += pitch {
		at := world.Place(paint.V(x, 0)).X
		s.fill(line, rect{at, r.y, 1, r.height})
		if at+40 < inspectorLeft {
			s.label(dimColour, paint.Left, rect{at + 4, timelineTop - rowHeight, 50, rowHeight}, fmt.Sprint(int(x)))
		}
	}
	for y := max(first(s.view.feet.Y-timelineTop), pitch); world.Place(paint.V(0, y)).Y > r.y; y += pitch {
		at := world.Place(paint.V(0, y)).Y
		s.fill(line, rect{r.x, at, r.width, 1})
		s.label(dimColour, paint.Left, rect{r.x + 6, at, 50, rowHeight}, fmt.Sprint(int(y)))
	}
}

// boxes returns those that have handles: the body's, or those of this frame and of the chosen entry.
func (e *Editor) boxes(move *document.Move) (boxes []document.Box) {
	if e.mode == bodyMode {
		return move.Body
	}
	for i := range move.Entries {
		if entry := &move.Entries[i]; e.mode == boxMode && (entry.On.Has(e.frame) || i == e.entry) {
			boxes = append(boxes, entry.Boxes...)
		}
	}
	return boxes
}

func onScreen(box *document.Box, space paint.Space) rect {
	low := box.Origin.Add(box.At)
	a, b := space.Place(low), space.Place(low.Add(box.Size))
	return between(a.X, b.Y, b.X, a.Y)
}

func (s surface) drawBox(box *document.Box, space paint.Space) {
	r, colour := onScreen(box, space), animator.BoxColour(box.Kind)
	if box.Name == s.handle {
		colour = paint.RGB(chosenColour)
	}
	s.outline(colour, 2, r)
	grip := func(r rect, edges document.Edges) {
		s.add(area{
			rect: r, name: box.Name, press: func() { s.chooseBox(box.Name) },
			hint: fmt.Sprintf("%s = %s   Drag it, an edge or a corner. Shift and an arrow move it by 1 cm.", box.Name, box.Node().Inline()),
			drag: func(by, _ paint.Vec) { s.preview(box.Drag(edges, whole(space, by))) },
		})
	}
	const reach = 6
	grip(r, document.Whole)
	grip(rect{r.x - reach, r.y, 2 * reach, r.height}, document.Left)
	grip(rect{r.x + r.width - reach, r.y, 2 * reach, r.height}, document.Right)
	grip(rect{r.x, r.y - reach, r.width, 2 * reach}, document.Top)
	grip(rect{r.x, r.y + r.height - reach, r.width, 2 * reach}, document.Bottom)
	for column, side := range [...]document.Edges{document.Left, 0, document.Right} {
		for row, end := range [...]document.Edges{document.Top, 0, document.Bottom} {
			at := paint.V(r.x+r.width*float64(column)/2, r.y+r.height*float64(row)/2)
			if side|end != 0 {
				s.fill(paint.RGB(darkColour), around(at, 4.5))
				s.fill(colour.Mix(paint.White(), 0.5), around(at, 3))
			}
			if side != 0 && end != 0 {
				grip(around(at, reach), side|end)
			}
		}
	}
}

func (e *Editor) chooseBox(name string) {
	e.handle = name
	for i, entry := range e.Document.Move(e.Move).Entries {
		if slices.ContainsFunc(entry.Boxes, func(box document.Box) bool { return box.Name == name }) {
			e.entry = i
		}
	}
}
