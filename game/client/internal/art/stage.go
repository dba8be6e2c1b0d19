package art

import "github.com/backstep/backstep/game/client/internal/paint"

// maxStageKnots bounds the work of drawing a stage, with every copy of every mark counted.
const maxStageKnots = 40000

// Stage is a stack of layers, from the sky to what is in front of the fighters.
type Stage struct {
	// Rim is the light that catches the fighters' edges.
	Rim paint.Colour
	// Horizon is the height at which the floor's lines would meet.
	Horizon float64
	Layers  []Layer
}

// Layer is a flat picture that slides as the camera moves.
type Layer struct {
	// Depth is how fast it slides: 0 for the sky, 1 with the fighters, more in front of them.
	Depth float64
	// Floor lays the layer down in perspective, in place of a depth.
	Floor bool
	// Sway is how far it wanders, and Period in how many seconds it comes back.
	Sway   paint.Vec
	Period float64
	// Copies are the places at which all the marks are drawn.
	Copies []paint.Space
	Marks  []Mark
}

// MarkKind is the kind of a mark.
type MarkKind uint8

// The forms.
const (
	Filled MarkKind = iota
	Line
	Glow
)

// Mark is one drawing in a layer.
type Mark struct {
	Kind MarkKind
	// Path is the outline or line. That of a glow is its centre, then its radii.
	Path paint.Path
	// Colour runs into Top, from the mark's foot to its head.
	Colour, Top paint.Colour
	Width       float64
	// Offsets are where the mark is repeated. Each is drawn with the given Chance.
	Offsets []paint.Vec
	Chance  float64
}

type stageFile struct {
	Format  int
	Rim     string
	Horizon float64
	Layer   []struct {
		Depth float64
		Floor bool
		Sway  []float64
		At    [][]float64
		Draw  []markFile
	}
}

type markFile struct {
	Shape, Line, Colour, Top             string
	Box, Oval, Glow, Across, Up, Scatter []float64
	Width, Chance                        *float64
	Light                                bool
}

func readStage(f *file) *Stage {
	in, ok := decode[stageFile](f)
	if !ok {
		return nil
	}
	stage := &Stage{Rim: f.colour("rim", in.Rim), Horizon: f.within("horizon", in.Horizon, 20, 1000)}
	knots := 0
	for i, layerIn := range in.Layer {
		key := nth("layer", i)
		layer := Layer{Depth: f.within(key+".depth", layerIn.Depth, 0, 3), Floor: layerIn.Floor, Period: 1}
		f.numbers(key+".sway", layerIn.Sway, "x, y, seconds", &layer.Sway.X, &layer.Sway.Y, &layer.Period)
		layer.Period = f.within(key+".sway", layer.Period, 0.1, maxNumber)
		layer.Copies = f.copies(key+".at", layerIn.At)
		for j := range layerIn.Draw {
			mark := f.mark(nth(key+".draw", j), &layerIn.Draw[j], 1000*i+j)
			knots += max(len(mark.Path), 4) * len(mark.Offsets) * len(layer.Copies)
			if knots > maxStageKnots {
				f.fail(nth(key+".draw", j), "with every copy counted, the stage has more than %d points; repeat less", maxStageKnots)
				return nil
			}
			layer.Marks = append(layer.Marks, mark)
		}
		stage.Layers = append(stage.Layers, layer)
	}
	return stage
}

func (f *file) copies(key string, rows [][]float64) (copies []paint.Space) {
	if len(rows) == 0 {
		rows = [][]float64{{0, 0, 1}}
	}
	for _, row := range rows {
		var at paint.Vec
		var scale float64
		f.numbers(key, row, "x, y, scale", &at.X, &at.Y, &scale)
		scale = f.within(key, scale, -20, 20)
		copies = append(copies, paint.Scaled(at, scale, max(scale, -scale)))
	}
	return copies
}

func (f *file) mark(key string, in *markFile, seed int) Mark {
	m := Mark{Colour: f.colour(key+".colour", in.Colour), Width: 1, Chance: 1, Offsets: f.offsets(key, in, seed)}
	override(&m.Width, in.Width)
	override(&m.Chance, in.Chance)
	m.Top = m.Colour
	if in.Top != "" {
		m.Top = f.colour(key+".top", in.Top)
	}
	if in.Light {
		m.Colour, m.Top = m.Colour.Light(), m.Top.Light()
	}
	var at, size paint.Vec
	switch f.oneOf(key, "shape", "line", "box", "oval", "glow") {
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
	}
	return m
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
