package art

import (
	"strings"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// MarkKind is the kind of a mark.
type MarkKind uint8

// The forms.
const (
	Filled MarkKind = iota
	Line
	Glow
	Ring
	Pictured
)

// Mark is one drawing in a layer.
type Mark struct {
	Kind MarkKind
	// Path is the outline or line. That of a glow or ring is its centre, then its radii, and that of a picture
	// its bottom left and top right corners.
	Path paint.Path
	// Colour runs into Top, from the mark's foot to its head.
	Colour, Top Tint
	Width       float64
	// Picture is a row of Cells, which are shown in turn.
	Picture *paint.Picture
	Cells   int
	// Offsets are where the mark is repeated. Each is drawn with the given Chance.
	Offsets []paint.Vec
	Chance  float64
}

// Tint is a colour, or if Name is set, the fighter's colour of that name times Colour.
type Tint struct {
	paint.Colour
	Name string
}

// In returns the colour for a fighter.
func (t Tint) In(palette Palette) paint.Colour {
	if t.Name == "" {
		return t.Colour
	}
	return palette[t.Name].Times(t.Colour)
}

type markFile struct {
	Shape, Line, Picture, Colour, Top          string
	Box, Oval, Glow, Ring, Across, Up, Scatter []float64
	Width, Chance                              *float64
	Light, Pixels                              bool
}

func (f *file) mark(key string, in *markFile, seed int) Mark {
	m := Mark{Colour: Tint{Colour: paint.White()}, Cells: 1, Width: 1, Chance: 1, Offsets: f.offsets(key, in, seed)}
	override(&m.Width, in.Width)
	override(&m.Chance, in.Chance)
	if in.Picture == "" || in.Colour != "" {
		m.Colour = f.tint(key+".colour", in.Colour)
	}
	m.Top = m.Colour
	if in.Top != "" {
		m.Top = f.tint(key+".top", in.Top)
	}
	if in.Light {
		m.Colour.A, m.Top.A = 0, 0
	}
	if in.Picture != "" {
		f.picture(key, in, &m)
	} else {
		f.outline(key, in, &m)
	}
	return m
}

// tint reads a colour, or a name from the palette with an optional colour to multiply it by.
func (f *file) tint(key, text string) Tint {
	name, times, shaded := strings.Cut(text, "*")
	name = strings.TrimSpace(name)
	if len(f.palette) == 0 || strings.HasPrefix(name, "#") {
		return Tint{Colour: f.colour(key, text)}
	}
	f.choice(key, name, f.palette)
	f.usedColours = append(f.usedColours, name)
	if shaded {
		return Tint{f.colour(key, times), name}
	}
	return Tint{paint.White(), name}
}

func (f *file) picture(key string, in *markFile, m *Mark) {
	var at, size paint.Vec
	f.numbers(key+".box", in.Box, "x, y, width, height", &at.X, &at.Y, &size.X, &size.Y)
	if in.Box == nil {
		f.fail(key, "a picture needs box = [x, y, width, height]")
	}
	m.Kind, m.Path = Pictured, paint.Path{{Vec: at}, {Vec: at.Add(size)}}
	name := f.beside(key+".picture", in.Picture)
	if name == "" {
		return
	}
	if decoded, _, err := f.folder.images.read(f.folder.files, name); err != nil {
		f.fail(key+".picture", "%v", err)
	} else {
		m.Picture = &paint.Picture{RGBA: decoded, Smooth: !in.Pixels}
	}
}

func (f *file) outline(key string, in *markFile, m *Mark) {
	var at, size paint.Vec
	switch f.oneOf(key, "shape", "line", "box", "oval", "glow", "ring") {
	case 0:
		m.Path = f.path(key+".shape", in.Shape, 3)
	case 1:
		m.Kind = Line
		m.Path = f.path(key+".line", in.Line, 2)
	case 2:
		f.numbers(key+".box", in.Box, "x, y, width, height", &at.X, &at.Y, &size.X, &size.Y)
		for _, corner := range paint.Box(at.X, at.Y, size.X, size.Y) {
			m.Path = append(m.Path, paint.Knot{Vec: corner})
		}
	case 3:
		f.numbers(key+".oval", in.Oval, "x, y, x radius, y radius", &at.X, &at.Y, &size.X, &size.Y)
		// A curve passes through the middle of each side of this octagon.
		for corner := range 8 {
			p := paint.Scaled(at, size.X, size.Y).Place(paint.Heading(45 * float64(corner)).Mul(1.0824))
			m.Path = append(m.Path, paint.Knot{Vec: p, Round: true})
		}
	case 4:
		f.numbers(key+".glow", in.Glow, "x, y, x radius, y radius", &at.X, &at.Y, &size.X, &size.Y)
		m.Kind = Glow
		m.Path = paint.Path{{Vec: at}, {Vec: size}}
	case 5:
		f.numbers(key+".ring", in.Ring, "x, y, x radius, y radius", &at.X, &at.Y, &size.X, &size.Y)
		m.Kind = Ring
		m.Path = paint.Path{{Vec: at}, {Vec: size}}
	}
}

func (f *file) offsets(key string, in *markFile, seed int) (offsets []paint.Vec) {
	const maxCount = 200
	columns, rows := 1.0, 1.0
	var step, scatter paint.Vec
	f.numbers(key+".across", in.Across, "count, step", &columns, &step.X)
	f.numbers(key+".up", in.Up, "count, step", &rows, &step.Y)
	f.vec(key+".scatter", in.Scatter, &scatter)
	columns, rows = f.within(key+".across", columns, 1, maxCount), f.within(key+".up", rows, 1, maxCount)
	for i := range int(columns) * int(rows) {
		offsets = append(offsets, paint.V(
			float64(i%int(columns))*step.X+(paint.Noise(seed, 2*i)-0.5)*scatter.X,
			float64(i/int(columns))*step.Y+(paint.Noise(seed, 2*i+1)-0.5)*scatter.Y))
	}
	return offsets
}
