package paint

import (
	"fmt"
	"image"
	"math"
	"syscall/js"
)

// systemFonts has the browser shape and draw words, so that the download holds no shaper and no more fonts.
type systemFonts struct {
	words map[word]*shapedWord
	// context is that of a 2D canvas that is not on the page.
	context js.Value
}

// shapedWord is a word at size 1.
type shapedWord struct {
	// advances has the width of the text before each character, and then that of the whole.
	advances []float64
}

func (a *Atlas) shaped(w word) *shapedWord {
	const measuredAtPixels = 100
	f := &a.system
	if s := f.words[w]; s != nil {
		return s
	}
	if f.words == nil || len(f.words) >= maxCached {
		f.words = map[word]*shapedWord{}
	}
	f.setFont(w, measuredAtPixels)
	width := func(text string) float64 {
		return f.context.Call("measureText", text).Get("width").Float() / measuredAtPixels
	}
	whole := width(w.text)
	s := new(shapedWord)
	for offset := range w.text {
		// The zero-width joiner keeps the last letter in the form that it has within the word.
		s.advances = append(s.advances, min(width(w.text[:offset]+"\u200d"), whole))
	}
	s.advances = append(s.advances, whole)
	f.words[w] = s
	return s
}

func (f *systemFonts) setFont(w word, pixels int) {
	if f.context.IsUndefined() {
		options := js.Global().Get("Object").New()
		options.Set("willReadFrequently", true)
		f.context = js.Global().Get("document").Call("createElement", "canvas").Call("getContext", "2d", options)
	}
	style, families, direction := "", "sans-serif", "ltr"
	switch {
	case w.emoji:
		families = `"Apple Color Emoji", "Segoe UI Emoji", "Noto Color Emoji", sans-serif`
	case w.leans():
		style = "italic bold"
	case w.face == Display:
		style = "bold"
	}
	if w.rightToLeft {
		direction = "rtl"
	}
	f.context.Set("font", fmt.Sprintf("%s %dpx %s", style, pixels, families))
	f.context.Set("direction", direction)
	f.context.Set("textAlign", "left")
}

func (a *Atlas) drawWord(key wordKey, _ *shapedWord) glyph {
	picture, origin := a.system.draw(key)
	if key.word.emoji && hasColour(picture) {
		return glyph{picture.Rect, origin, &Picture{RGBA: picture, Smooth: true}}
	}
	g := glyph{Rectangle: a.reserve(picture.Rect.Size()), offset: origin}
	for y := range g.Dy() {
		for x := range g.Dx() {
			a.Mask.Pix[a.Mask.PixOffset(g.Min.X+x, g.Min.Y+y)] = picture.Pix[picture.PixOffset(x, y)+3]
		}
	}
	a.changed = a.changed.Union(g.Rectangle)
	return g
}

// draw returns the word in white, and the offset of the picture's corner from the pen.
func (f *systemFonts) draw(key wordKey) (*image.RGBA, Vec) {
	swell := float64(key.swell) / 4
	f.setFont(key.word, int(key.pixels))
	metrics := f.context.Call("measureText", key.word.text)
	reach := func(side string) int { // marks can be stacked without end
		return int(Clamp(math.Ceil(metrics.Get("actualBoundingBox"+side).Float()+swell)+3, 1, AtlasSize/2))
	}
	left, top := reach("Left"), reach("Ascent")
	picture := image.NewRGBA(image.Rect(0, 0, left+reach("Right"), top+reach("Descent")))
	f.context.Get("canvas").Set("width", picture.Rect.Dx())
	f.context.Get("canvas").Set("height", picture.Rect.Dy())
	f.setFont(key.word, int(key.pixels)) // resizing has reset it
	f.context.Set("fillStyle", "white")
	f.context.Call("fillText", key.word.text, left, top)
	if swell > 0 {
		f.context.Set("strokeStyle", "white")
		f.context.Set("lineJoin", "round")
		f.context.Set("lineWidth", 2*swell)
		f.context.Call("strokeText", key.word.text, left, top)
	}
	js.CopyBytesToGo(picture.Pix, f.context.Call("getImageData", 0, 0, picture.Rect.Dx(), picture.Rect.Dy()).Get("data"))
	for i, channel := range picture.Pix { // the browser's colours are not premultiplied
		if i%4 != 3 {
			picture.Pix[i] = uint8(int(channel) * int(picture.Pix[i|3]) / 255)
		}
	}
	return picture, Vec{float64(-left), float64(-top)}
}

// hasColour tells an emoji from a symbol that the browser drew in the white that was asked for.
func hasColour(picture *image.RGBA) bool {
	const tolerance = 32
	for i := 0; i < len(picture.Pix); i += 4 {
		if p := picture.Pix[i:]; int(p[3])-int(min(p[0], p[1], p[2])) > tolerance {
			return true
		}
	}
	return false
}
