//go:build !js

package paint

import (
	"bytes"
	"io"
	"log"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/math/fixed"
)

// italicLean is that of the built-in Display typeface. Few scripts have italic fonts of their own.
const italicLean = 0.19

// systemFonts shapes words with the fonts that are installed. Finding and reading those can take seconds,
// so each word is shaped on a goroutine, which ends with it.
type systemFonts struct {
	words map[word]*shapedWord

	mu     sync.Mutex // guards the fields below
	fonts  *fontscan.FontMap
	shaper shaping.HarfbuzzShaper
}

// shapedWord is a word at size 1. Its other fields may be read once done is closed.
type shapedWord struct {
	done chan struct{}
	// advances has the width of the text before each character, and then that of the whole.
	advances []float64
	contours [][]Vec
	colour   []colourGlyph
	// missing counts the characters that no font has.
	missing int
}

// shaped returns nil if the word is not ready, and the frame has no more time to wait for it.
func (a *Atlas) shaped(w word) *shapedWord {
	s := a.system.start(w)
	select {
	case <-s.done:
		return s
	default:
	}
	if !a.limitWait {
		<-s.done
		return s
	}
	began := time.Now()
	defer func() { a.waited += time.Since(began) }()
	select {
	case <-s.done:
		return s
	case <-time.After(maxFrameWait - a.waited):
		return nil
	}
}

func (f *systemFonts) start(w word) *shapedWord {
	if s := f.words[w]; s != nil {
		return s
	}
	if f.words == nil || len(f.words) >= maxCached {
		f.words = map[word]*shapedWord{}
	}
	s := &shapedWord{done: make(chan struct{})}
	f.words[w] = s
	go func() {
		defer close(s.done)
		f.mu.Lock()
		defer f.mu.Unlock()
		f.shape(w, s)
	}()
	return s
}

func findFonts() *fontscan.FontMap {
	fonts := fontscan.NewFontMap(log.New(io.Discard, "", 0))
	// With no system fonts, the built-in one draws a box for each missing character.
	_ = fonts.AddFont(bytes.NewReader(gomedium.TTF), "built-in", "")
	_ = fonts.UseSystemFonts(fontIndexFolder())
	return fonts
}

// fontIndexFolder must be writable, or fontscan finds nothing.
func fontIndexFolder() string {
	cache, err := os.UserCacheDir()
	folder := filepath.Join(cache, "backstep")
	if err != nil || os.MkdirAll(folder, 0o700) != nil {
		return os.TempDir()
	}
	return folder
}

func fontQuery(w word) fontscan.Query {
	switch {
	case w.emoji:
		return fontscan.Query{Families: []string{"Apple Color Emoji", "Segoe UI Emoji", "Noto Color Emoji", fontscan.Emoji}}
	case w.face == Display:
		return fontscan.Query{Families: []string{fontscan.SansSerif}, Aspect: font.Aspect{Weight: font.WeightBold}}
	}
	return fontscan.Query{Families: []string{fontscan.SansSerif}}
}

func (f *systemFonts) shape(w word, s *shapedWord) {
	if f.fonts == nil {
		f.fonts = findFonts()
	}
	f.fonts.SetQuery(fontQuery(w))
	chars := []rune(w.text)
	input := shaping.Input{Text: chars, RunEnd: len(chars), Size: fixed.I(outlinePixels)}
	if w.rightToLeft {
		input.Direction = di.DirectionRTL
	}
	space := Scaled(Vec{}, 1, -1) // a font's y runs upward
	if w.leans() {
		space.Y.X = italicLean
	}
	s.advances = make([]float64, len(chars)+1)
	runs := new(shaping.Segmenter).Split(input, f.fonts)
	for i := range runs {
		run := runs[i]
		if w.rightToLeft {
			run = runs[len(runs)-1-i]
		}
		for _, g := range f.shaper.Shape(run).Glyphs {
			s.addGlyph(run.Face, g, space)
			space.Origin.X += ems(g.Advance)
		}
	}
	for i := range chars {
		s.advances[i+1] += s.advances[i]
	}
}

func ems(length fixed.Int26_6) float64 { return float64(length) / 64 / outlinePixels }

// addGlyph leaves in advances the width of each character, one place late.
func (s *shapedWord) addGlyph(face *font.Face, g shaping.Glyph, pen Space) {
	for i := range g.RunesCount() {
		s.advances[g.TextIndex()+i+1] += ems(g.Advance) / float64(g.RunesCount())
	}
	if g.GlyphID == 0 {
		s.missing++
	}
	pen.Origin = pen.Place(Vec{ems(g.XOffset), ems(g.YOffset)})
	if layers := colourGlyphs(face, g, pen); len(layers) > 0 {
		s.colour = append(s.colour, layers...)
		return
	}
	s.contours = append(s.contours, outline(face, g.GlyphID, pen)...)
}

// outline returns a glyph's contours, with pen as the space of its em square.
func outline(face *font.Face, id font.GID, pen Space) (contours [][]Vec) {
	const smoothAtPixels = 200
	data, _ := face.GlyphDataOutline(id) // a space has none
	for _, segment := range data.Segments {
		var p [3]Vec
		for i, arg := range segment.Args {
			p[i] = pen.Place(Vec{float64(arg.X), float64(arg.Y)}.Mul(1 / float64(face.Upem())))
		}
		if segment.Op == opentype.SegmentOpMoveTo || contours == nil {
			contours = append(contours, []Vec{p[0]})
			continue
		}
		points := contours[len(contours)-1]
		from := points[len(points)-1]
		switch segment.Op {
		case opentype.SegmentOpQuadTo:
			points = append(appendCurve(points, from, p[0], p[1], smoothAtPixels), p[1])
		case opentype.SegmentOpCubeTo: // as two quadratic curves
			first, second := from.Mix(p[0], 0.75), p[2].Mix(p[1], 0.75)
			middle := first.Mix(second, 0.5)
			points = append(appendCurve(points, from, first, middle, smoothAtPixels), middle)
			points = append(appendCurve(points, middle, second, p[2], smoothAtPixels), p[2])
		default:
			points = append(points, p[0])
		}
		contours[len(contours)-1] = points
	}
	for i, contour := range contours { // the edge that closes a contour needs an outline too
		contours[i] = append(contour, contour[0])
	}
	return contours
}

func (a *Atlas) drawWord(key wordKey, s *shapedWord) glyph {
	if len(s.colour) > 0 {
		return drawColour(s.colour, float64(key.pixels))
	}
	return a.add(magnified(s.contours, float64(key.pixels)), float64(key.swell)/4)
}

func magnified(contours [][]Vec, scale float64) [][]Vec {
	result := make([][]Vec, len(contours))
	for i, contour := range contours {
		for _, p := range contour {
			result[i] = append(result[i], p.Mul(scale))
		}
	}
	return result
}
