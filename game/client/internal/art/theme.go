package art

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/roster"
)

const (
	themeName    = "theme.toml"
	themeFormat  = 1
	maxFontBytes = 16 << 20
)

// Theme is how a whole game looks and sounds, apart from its fighters and stages.
type Theme struct {
	paint.Theme
	Title, Tagline string
	// Words are what a fight announces, by the keys of the built-in theme.
	Words map[string]string
	// Buttons are by their names in lower case.
	Buttons map[string]Button
	// Gauges are by their variables' names, and HealthGauge and MeterGauge.
	Gauges map[string]Gauge
	HUD    HUD
	// Background and Logo, unless nil, take the place of the built-in ones.
	Background, Logo *Drawing
	// LogoHasTitle is set if the title is written over the logo.
	LogoHasTitle bool
	// Sparks are by the names that sound.EventNames gives.
	Sparks map[string]*Drawing
	// MenuMusic and FightMusic may be nil.
	MenuMusic, FightMusic *sound.Music
}

// The gauges that every game has.
const (
	HealthGauge = "health"
	MeterGauge  = "meter"
)

// Button is how a button is shown. What is zero is left to the default.
type Button struct {
	Name   string
	Colour paint.Colour
}

// Gauge is how a number is shown on side 1. What is zero is left to the default.
type Gauge struct {
	Label string
	// At is the top left corner, in screen units.
	At, Size paint.Vec
	// Colours run from top to bottom. Low takes their place below a quarter, and Full at the maximum.
	Colours, Low, Full [2]paint.Colour
	Segments           int
	// FromMiddle makes it fill from the end that is nearer the middle of the screen.
	FromMiddle bool
}

// HUD places side 1's part of what is shown over a fight. Side 2's is the mirror image.
type HUD struct {
	// Drawing goes behind the rest.
	Drawing *Drawing
	// Name is where the fighter's name begins, Rounds the first round's mark, and Portrait the middle of the face.
	Name, Rounds, Portrait paint.Vec
	// NameWidth is the room for the fighter's name and the player's.
	NameWidth, PortraitSize float64
	// Timer is the baseline of the clock.
	Timer float64
}

type themeFile struct {
	Format         int
	Title, Tagline *string
	Lean, Bevel    *float64
	Font           struct{ Body, Display string }
	Colours        struct {
		Ink, Text, Panel, Highlight, Accent, Second string
		Heading, Cursor, Background                 []string
	}
	Words  map[string]string
	Button map[string]struct{ Name, Colour string }
	Gauge  map[string]gaugeFile
	HUD    struct {
		drawingFile
		Name, Rounds, Portrait []float64
		Timer                  *float64
	}
	Background *drawingFile
	Logo       *struct {
		drawingFile
		WithTitle bool `toml:"with_title"`
	}
	Spark map[string]drawingFile
	Music struct{ Menu, Fight *musicFile }
}

type gaugeFile struct {
	Label              *string
	Box                []float64
	Colours, Low, Full []string
	Segments           *float64
	FromMiddle         *bool `toml:"from_middle"`
}

// readTheme lays a file over the built-in theme.
func readTheme(f *file, under *Theme) *Theme {
	in, ok := decode[themeFile](f, themeFormat)
	if !ok {
		return nil
	}
	t := new(*under)
	t.Words, t.Buttons, t.Gauges, t.Sparks = cloned(t.Words), cloned(t.Buttons), cloned(t.Gauges), cloned(t.Sparks)
	t.readText(f, &in)
	t.readStyle(f, &in)
	for name, button := range sorted(in.Button) {
		own := Button{Name: f.label("button."+name+".name", button.Name)}
		f.optionalColour("button."+name+".colour", button.Colour, &own.Colour)
		t.Buttons[name] = own
	}
	for name, gauge := range sorted(in.Gauge) {
		t.Gauges[name] = f.gauge("gauge."+name, &gauge, t.Gauges[name])
	}
	t.readDrawings(f, &in)
	if in.Music.Menu != nil {
		t.MenuMusic = f.music("music.menu", in.Music.Menu)
	}
	if in.Music.Fight != nil {
		t.FightMusic = f.music("music.fight", in.Music.Fight)
	}
	return t
}

func (t *Theme) readText(f *file, in *themeFile) {
	if in.Title != nil {
		// Only a window's title bar shows small letters.
		var cased struct{ Title string }
		if toml.Unmarshal([]byte(f.typed), &cased) != nil {
			cased.Title = *in.Title
		}
		t.Title, t.Tagline = f.label("title", cased.Title), ""
		if t.Title == "" {
			f.fail("title", "it is empty; name the game, or remove the line")
		}
	}
	if in.Tagline != nil {
		t.Tagline = f.label("tagline", *in.Tagline)
	}
	known := slices.Sorted(maps.Keys(t.Words))
	for key, word := range sorted(in.Words) {
		if len(known) > 0 {
			f.choice("words."+key, key, known)
		}
		t.Words[key] = strings.ToUpper(f.label("words."+key, word))
	}
}

func (t *Theme) readStyle(f *file, in *themeFile) {
	override(&t.Lean, in.Lean)
	override(&t.Bevel, in.Bevel)
	t.Lean, t.Bevel = f.within("lean", t.Lean, 0, 1), f.within("bevel", t.Bevel, 0, 20)
	t.Fonts = [...]*paint.Font{paint.Body: f.font("font.body", in.Font.Body), paint.Display: f.font("font.display", in.Font.Display)}
	colours := &in.Colours
	f.optionalColour("colours.ink", colours.Ink, &t.Ink)
	f.optionalColour("colours.text", colours.Text, &t.Text)
	f.optionalColour("colours.panel", colours.Panel, &t.Panel)
	f.optionalColour("colours.highlight", colours.Highlight, &t.Highlight)
	f.optionalColour("colours.accent", colours.Accent, &t.Accent)
	f.optionalColour("colours.second", colours.Second, &t.Second)
	f.gradient("colours.heading", colours.Heading, &t.Heading)
	f.gradient("colours.cursor", colours.Cursor, &t.Cursor)
	f.gradient("colours.background", colours.Background, &t.Theme.Background)
}

func (t *Theme) readDrawings(f *file, in *themeFile) {
	if in.Background != nil {
		t.Background = f.screenDrawing("background", in.Background)
	}
	if in.Logo != nil {
		t.Logo, t.LogoHasTitle = f.screenDrawing("logo", &in.Logo.drawingFile), in.Logo.WithTitle
	}
	f.palette = []string{"energy", "ink"}
	hud := &t.HUD
	if f.has("hud.draw") {
		hud.Drawing = f.screenDrawing("hud", &in.HUD.drawingFile)
	}
	f.numbers("hud.name", in.HUD.Name, "x, y, width", &hud.Name.X, &hud.Name.Y, &hud.NameWidth)
	f.vec("hud.rounds", in.HUD.Rounds, &hud.Rounds)
	f.numbers("hud.portrait", in.HUD.Portrait, "x, y, size", &hud.Portrait.X, &hud.Portrait.Y, &hud.PortraitSize)
	hud.PortraitSize = f.within("hud.portrait", hud.PortraitSize, 0, 400)
	override(&hud.Timer, in.HUD.Timer)
	for name, spark := range sorted(in.Spark) {
		key := "spark." + name
		f.choice(key, name, sound.AllEventNames())
		t.Sparks[name] = new(f.drawing(key, &spark, 16))
		f.within(key+".frames", t.Sparks[name].Frames, 1, MaxSparkFrames)
	}
}

func (f *file) gauge(key string, in *gaugeFile, g Gauge) Gauge {
	if in.Label != nil {
		g.Label = cmp.Or(strings.ToUpper(f.label(key+".label", *in.Label)), " ")
	}
	f.numbers(key+".box", in.Box, "x, y, width, height", &g.At.X, &g.At.Y, &g.Size.X, &g.Size.Y)
	if in.Box != nil {
		g.Size = paint.V(f.within(key+".box", g.Size.X, 4, 640), f.within(key+".box", g.Size.Y, 4, 100))
	}
	f.gradient(key+".colours", in.Colours, &g.Colours)
	f.gradient(key+".low", in.Low, &g.Low)
	f.gradient(key+".full", in.Full, &g.Full)
	if in.Segments != nil {
		g.Segments = int(f.within(key+".segments", *in.Segments, 1, 32))
	}
	override(&g.FromMiddle, in.FromMiddle)
	return g
}

func (f *file) font(key, name string) *paint.Font {
	if name == "" {
		return nil
	}
	found := f.beside(key, name)
	if found == "" {
		return nil
	}
	data, err := readBytes(f.folder.files, found, maxFontBytes)
	if err != nil {
		f.fail(key, "%v", err)
		return nil
	}
	font, err := paint.ParseFont(data)
	if err != nil {
		f.fail(key, "%s is not a TrueType or OpenType font that can be used: %v", found, err)
	}
	return font
}

// Button returns how a game's button is shown. Its colour is always set.
func (t *Theme) Button(system *roster.System, index int) Button {
	button := t.Buttons[strings.ToLower(system.Buttons[index].Name)]
	button.Colour = cmp.Or(button.Colour, [roster.MaxButtons]paint.Colour{
		t.Second, t.Highlight, t.Accent, paint.RGB(0xc58cff), paint.RGB(0x62e68c), paint.RGB(0xff8fc8), paint.RGB(0x8ca8ff), paint.RGB(0xd8d0c0),
	}[index])
	return button
}
