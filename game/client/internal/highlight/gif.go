package main

import (
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"slices"

	"github.com/soniakeys/quant/median"
)

// tolerance is how far a colour may be from the true one, where that makes the file smaller.
const tolerance = 13

// sharedPalette is made from some of the pictures. A palette for each would make flat colours flicker.
func sharedPalette(pictures []*image.RGBA) color.Palette {
	const samples = 12
	size := pictures[0].Rect
	sheet := image.NewRGBA(image.Rect(0, 0, size.Dx(), samples*size.Dy()))
	for i := range samples {
		draw.Draw(sheet, size.Add(image.Pt(0, i*size.Dy())), pictures[i*len(pictures)/samples], image.Point{}, draw.Src)
	}
	return median.Quantizer(0).Quantize(make(color.Palette, 0, 255), sheet)
}

func near(a, b color.RGBA) bool {
	red, green, blue := int(a.R)-int(b.R), int(a.G)-int(b.G), int(a.B)-int(b.B)
	return red*red+green*green+blue*blue <= tolerance*tolerance
}

// toGIF makes long runs of one colour, which compress well. A pixel that has hardly changed is left transparent, and
// one that is like its neighbour takes the neighbour's colour.
func toGIF(pictures []*image.RGBA) *gif.GIF {
	colours, out := sharedPalette(pictures), new(gif.GIF)
	palette, transparent := append(slices.Clone(colours), color.RGBA{}), uint8(len(colours))
	rgba := func(index uint8) color.RGBA { return color.RGBAModel.Convert(palette[index]).(color.RGBA) }
	shown := image.NewRGBA(pictures[0].Rect)
	for _, picture := range pictures {
		paletted, index := image.NewPaletted(picture.Rect, palette), transparent
		for i := range paletted.Pix {
			x, y := i%paletted.Stride, i/paletted.Stride
			want, old := picture.RGBAAt(x, y), shown.RGBAAt(x, y)
			switch {
			case index != transparent && near(want, rgba(index)):
			case old.A != 0 && near(want, old):
				index = transparent
			default:
				index = uint8(colours.Index(want))
			}
			if index != transparent {
				shown.SetRGBA(x, y, rgba(index))
			}
			paletted.Pix[i] = index
		}
		out.Image, out.Delay = append(out.Image, paletted), append(out.Delay, hundredthsPerPicture)
	}
	return out
}
