package art

import (
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/sound"
)

// maxStageKnots bounds the work of drawing a stage, with every copy of every mark counted.
const maxStageKnots = 40000

// Stage is a stack of layers, from the sky to what is in front of the fighters.
type Stage struct {
	// Name, unless empty, is shown in place of the folder's. Music, unless nil, is played in place of the theme's.
	Name  string
	Music *sound.Music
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

type stageFile struct {
	Name    string
	Music   *musicFile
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

func readStage(f *file) *Stage {
	in, ok := decode[stageFile](f, artFormat)
	if !ok {
		return nil
	}
	stage := &Stage{Rim: f.colour("rim", in.Rim), Horizon: f.within("horizon", in.Horizon, 20, 1000)}
	f.needsFormat2("name", "music")
	stage.Name, stage.Music = f.label("name", in.Name), f.music("music", in.Music)
	knots := 0
	for i, layerIn := range in.Layer {
		key := nth("layer", i)
		layer := Layer{Depth: f.within(key+".depth", layerIn.Depth, 0, 3), Floor: layerIn.Floor, Period: 1}
		f.numbers(key+".sway", layerIn.Sway, "x, y, seconds", &layer.Sway.X, &layer.Sway.Y, &layer.Period)
		layer.Period = f.within(key+".sway", layer.Period, 0.1, maxNumber)
		layer.Copies = f.copies(key+".at", layerIn.At)
		for j := range layerIn.Draw {
			mark := f.mark(nth(key+".draw", j), &layerIn.Draw[j], 1000*i+j)
			f.needsFormat2(nth(key+".draw", j)+".picture", nth(key+".draw", j)+".ring")
			if layer.Floor && (mark.Kind == Pictured || mark.Kind == Ring) {
				f.fail(nth(key+".draw", j), "a floor cannot have a picture or a ring; put it in a layer with a depth")
			}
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
