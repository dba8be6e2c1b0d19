package artexport

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"math"
	"slices"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/art/aseprite"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

const (
	minBakedHeight, maxBakedHeight = 16, 512
	// gutter keeps smoothing from reading a neighbour.
	gutter = 2
)

// cel is a drawing in both sets of colours, trimmed, and its place in the sheet.
type cel struct {
	colours [2]*image.RGBA
	place   image.Point
}

// Bake returns the files of an Aseprite sheet of a skeleton that is height pixels tall.
func Bake(fighterArt *art.Fighter, data *roster.Fighter, height int) (map[string][]byte, error) {
	if height < minBakedHeight || height > maxBakedHeight {
		return nil, fmt.Errorf("a fighter cannot be %d pixels tall; use %d to %d", height, minBakedHeight, maxBakedHeight)
	}
	skeleton := *fighterArt
	skeleton.Sprites = nil
	animators := [2]*animator.Animator{animator.New(&skeleton, data, false), animator.New(&skeleton, data, true)}
	canvas := image.Rect(0, 0, 3*height, 9*height/4)
	feet := image.Pt(3*height/2, 2*height)
	scale := float64(height) / animators[0].Height()
	space := paint.Scaled(paint.V(float64(feet.X), float64(feet.Y)), scale, -scale)

	var sheet aseprite.Sheet
	var cels []*cel
	body := (*animator.Animator).Draw // effects are drawn over sprites too, so they are not baked in
	for _, clip := range append(actionClips(animators[0], body), moveClips(data, body)...) {
		sheet.Meta.Tags = append(sheet.Meta.Tags, aseprite.Tag{Name: clip.tag, From: len(cels), To: len(cels) + int(clip.count) - 1, Direction: "forward"})
		for i := range clip.count {
			drawn := new(cel)
			for n, p := range animators {
				c := paint.NewCanvas(nil)
				c.Space = space
				clip.draw(c, p, float64(i)/float64(clip.count))
				drawn.colours[n] = cutOut(c, canvas)
			}
			cels = append(cels, drawn)
			sheet.Frames = append(sheet.Frames, aseprite.Frame{
				Filename: fmt.Sprintf("%s %d", clip.tag, i), Trimmed: true, Source: rect(drawn.colours[0].Rect), SourceSize: rect(canvas).Size,
				Duration: clip.frames * 1000 / fight.FramesPerSecond / clip.count,
			})
		}
	}
	size := pack(cels)
	if size.Y > art.MaxSheetPixels || len(cels) > aseprite.MaxFrames {
		return nil, fmt.Errorf("the %d frames do not fit a sheet of %d by %[2]d pixels; choose a smaller height", len(cels), art.MaxSheetPixels)
	}
	for i, drawn := range cels {
		sheet.Frames[i].Frame = rect(image.Rectangle{Max: drawn.colours[0].Rect.Size()}.Add(drawn.place))
	}
	bounds := rect(image.Rect(-height/6, -height, height/6, 0).Add(feet))
	sheet.Meta.Image = art.SpritesImage
	sheet.Meta.Size = rect(image.Rectangle{Max: size}).Size
	sheet.Meta.Slices = []aseprite.Slice{{Name: art.BodySlice, Keys: []aseprite.Key{{Bounds: bounds, Pivot: &aseprite.Point{X: bounds.W / 2, Y: bounds.H}}}}}
	return encode(&sheet, cels, size)
}

func rect(r image.Rectangle) aseprite.Rect {
	return aseprite.Rect{Point: aseprite.Point{X: int32(r.Min.X), Y: int32(r.Min.Y)}, Size: aseprite.Size{W: int32(r.Dx()), H: int32(r.Dy())}}
}

// cutOut renders on black and on white. How little the two differ is how opaque a pixel is.
func cutOut(c *paint.Canvas, within image.Rectangle) *image.RGBA {
	var bounds image.Rectangle
	for _, batch := range c.Batches() {
		for _, v := range batch.Vertices {
			x, y := int(math.Floor(float64(v.X))), int(math.Floor(float64(v.Y)))
			bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	black, white := image.NewRGBA(bounds.Intersect(within)), image.NewRGBA(bounds.Intersect(within))
	draw.Draw(white, white.Rect, image.White, image.Point{}, draw.Src)
	c.Render(black)
	c.Render(white)
	for i := 0; i < len(black.Pix); i += 4 {
		b, w := black.Pix[i:i+4], white.Pix[i:i+4]
		b[3] = max(255-min(w[0]-b[0], w[1]-b[1], w[2]-b[2]), b[0], b[1], b[2])
	}
	return black
}

// pack lays the cels on shelves, tallest first, and returns the size of the sheet.
func pack(cels []*cel) (size image.Point) {
	area := 0
	pen := image.Pt(gutter, gutter)
	for _, drawn := range cels {
		area += (drawn.colours[0].Rect.Dx() + gutter) * (drawn.colours[0].Rect.Dy() + gutter)
		size.X = max(size.X, drawn.colours[0].Rect.Dx()+2*gutter)
	}
	size.X = min(max(size.X, int(1.1*math.Sqrt(float64(area)))), art.MaxSheetPixels)
	for _, drawn := range slices.SortedStableFunc(slices.Values(cels), func(a, b *cel) int { return cmp.Compare(b.colours[0].Rect.Dy(), a.colours[0].Rect.Dy()) }) {
		own := drawn.colours[0].Rect.Size().Add(image.Pt(gutter, gutter))
		if pen.X+own.X > size.X {
			pen = image.Pt(gutter, size.Y)
		}
		drawn.place = pen
		pen.X += own.X
		size.Y = max(size.Y, pen.Y+own.Y)
	}
	return size
}

func encode(sheet *aseprite.Sheet, cels []*cel, size image.Point) (map[string][]byte, error) {
	text, err := json.MarshalIndent(sheet, "", " ")
	files := map[string][]byte{art.SpritesFile: append(text, '\n')}
	for n, name := range [...]string{art.SpritesImage, art.AlternateFile} {
		picture := image.NewRGBA(image.Rectangle{Max: size})
		for _, drawn := range cels {
			source := drawn.colours[0].Rect
			draw.Draw(picture, source.Sub(source.Min).Add(drawn.place), drawn.colours[n], source.Min, draw.Src)
		}
		var file bytes.Buffer
		err = errors.Join(err, png.Encode(&file, picture))
		files[name] = file.Bytes()
	}
	return files, err
}
