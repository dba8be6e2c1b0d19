package editor

import "github.com/backstep/backstep/game/client/internal/paint"

// The lines that divide the screen.
const (
	screenWidth   = 1280
	screenHeight  = 720
	toolbarFoot   = 42
	listRight     = 196
	inspectorLeft = 1016
	timelineTop   = 504
	statusTop     = 694
	rowHeight     = 22
	linePitch     = 19
)

// The colours, as 0xRRGGBB. They are the same for every game, so that no theme can hide a handle.
const (
	backColour   = 0x4b4f69
	panelColour  = 0x22242f
	darkColour   = 0x171820
	raisedColour = 0x383b4e
	textColour   = 0xeceef6
	dimColour    = 0x9da2b8
	chosenColour = 0xffc94a
	badColour    = 0xff8c8c
)

type rect struct{ x, y, width, height float64 }

func between(left, top, right, foot float64) rect { return rect{left, top, right - left, foot - top} }

func around(centre paint.Vec, radius float64) rect {
	return rect{centre.X - radius, centre.Y - radius, 2 * radius, 2 * radius}
}

func (r rect) contains(p paint.Vec) bool {
	return r.x <= p.X && p.X < r.x+r.width && r.y <= p.Y && p.Y < r.y+r.height
}

// surface draws one picture of the editor, and collects its areas.
type surface struct {
	c *paint.Canvas
	*Editor
}

func (s surface) add(a area) { s.pointer.areas = append(s.pointer.areas, a) }

func (s surface) fill(colour paint.Colour, r rect) { s.c.FillRect(colour, r.x, r.y, r.width, r.height) }

func (s surface) outline(colour paint.Colour, width float64, r rect) {
	s.c.Loop(colour, width, paint.Box(r.x, r.y, r.width, r.height)...)
}

// panel covers a part of the screen, and the areas under it.
func (s surface) panel(colour paint.Colour, r rect) {
	s.fill(colour, r)
	s.add(area{rect: r, press: func() {}, wheel: func(float64) {}})
}

func textStyle(colour uint32, align float64) *paint.Style {
	return &paint.Style{Size: 14, Colour: paint.RGB(colour), Align: align}
}

// label writes one line in a box, shortened to fit.
func (s surface) label(colour uint32, align float64, r rect, text string) {
	style := textStyle(colour, align)
	s.c.Text(style, paint.V(r.x+align*r.width, r.y+r.height/2+5), s.c.Shorten(style, text, r.width))
}

// paragraph writes up to some lines from the top of a box, and returns the y below them.
func (s surface) paragraph(colour uint32, r rect, text string, limit int) float64 {
	for _, line := range s.c.Wrap(textStyle(colour, paint.Left), text, r.width, limit) {
		s.label(colour, paint.Left, rect{r.x, r.y, r.width, linePitch}, line)
		r.y += linePitch
	}
	return r.y
}

// button is a label that can be pressed. One with no press is greyed.
type button struct {
	label, hint string
	lit         bool
	press       func()
}

func (s surface) button(r rect, b button) {
	face, ink := paint.RGB(raisedColour), uint32(textColour)
	switch {
	case b.press == nil:
		face, ink = face.Fade(0.4), 0x6a6e82
	case b.lit:
		face, ink = paint.RGB(chosenColour), darkColour
	case s.pointer.held == nil && r.contains(s.pointer.at):
		face = face.Mix(paint.White(), 0.15)
	}
	s.fill(face, r)
	s.label(ink, paint.Centre, r, b.label)
	s.add(area{rect: r, name: b.label, hint: b.hint, press: b.press})
}

// buttons draws a row that starts with the box given.
func (s surface) buttons(r rect, row ...button) {
	for _, b := range row {
		s.button(r, b)
		r.x += r.width + 4
	}
}

// enabled returns press, or nil unless it can be done.
func enabled(can bool, press func()) func() {
	if !can {
		return nil
	}
	return press
}
