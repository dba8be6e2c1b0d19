package main

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
)

// A cloud is a heap of balls, lit from the upper left. Each pixel is the mean of a square of samples, and has one
// of a few tones and opacities, which keeps the file small.
const (
	samples   = 2
	tones     = 28
	opacities = 8
)

type ball struct{ x, y, z, radius float64 }

// cloud is a picture that is being made. It joins up with itself from side to side.
type cloud struct {
	width, height int
	random        *rand.Rand
	// depth and light are those of the nearest ball at each sample. Light is negative where there is none.
	depth, light []float64
}

func newCloud(width, height int, seed uint64) *cloud {
	c := &cloud{width: width * samples, height: height * samples, random: rand.New(rand.NewPCG(seed, 1))}
	c.depth, c.light = make([]float64, c.width*c.height), make([]float64, c.width*c.height)
	for i := range c.depth {
		c.depth[i], c.light[i] = math.Inf(-1), -1
	}
	return c
}

func (c *cloud) between(low, high float64) float64 { return low + (high-low)*c.random.Float64() }

// heap draws a ball, and levels of smaller ones all over it. Each takes its light from its place
// on the one below, so that they read as one mass.
func (c *cloud) heap(b ball, light float64, levels int) {
	for y := max(int(b.y-b.radius), 0); y < min(int(b.y+b.radius)+1, c.height); y++ {
		for x := int(b.x - b.radius); x <= int(b.x+b.radius); x++ {
			dx, dy := (float64(x)-b.x)/b.radius, (float64(y)-b.y)/b.radius
			at, rise := y*c.width+(x+c.width)%c.width, 1-dx*dx-dy*dy
			if rise <= 0 || b.z+b.radius*math.Sqrt(rise) < c.depth[at] {
				continue
			}
			own := -0.5*dx - 0.85*dy
			c.depth[at], c.light[at] = b.z+b.radius*math.Sqrt(rise), min(max(light+0.07*own, 0), 1)
		}
	}
	const goldenAngle = 2.39996
	for i := range 12 * levels {
		angle, out := goldenAngle*float64(i)+b.x, math.Sqrt((float64(i)+0.5)/float64(12*levels))
		c.heap(ball{
			b.x + out*b.radius*math.Cos(angle), b.y - 0.85*out*b.radius*math.Sin(angle),
			b.z + 0.8*b.radius*math.Sqrt(1-out*out), b.radius * c.between(0.24, 0.46),
		}, light+(0.1+0.11*float64(levels))*out*(0.88*math.Sin(angle)-0.47*math.Cos(angle)), levels-1)
	}
}

// puff takes shares of the picture's width and height, and a radius that is a share of its height.
func (c *cloud) puff(x, y, z, radius float64) {
	b := ball{x * float64(c.width), y * float64(c.height), z * float64(c.height), radius * float64(c.height)}
	c.heap(b, 0.42, 2)
}

func ramp(n, from, to float64) float64 { return min(max((n-from)/(to-from), 0), 1) }

// encode shades the cloud in three bands. From the share hazeFrom of its height, it fades into one even tone.
func (c *cloud) encode(shade, lit color.NRGBA, hazeFrom float64) ([]byte, error) {
	var palette color.Palette
	for i := range tones * opacities {
		mix := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*float64(i%tones)/(tones-1)) }
		palette = append(palette, color.NRGBA{mix(shade.R, lit.R), mix(shade.G, lit.G), mix(shade.B, lit.B), uint8(i / tones * 255 / (opacities - 1))})
	}
	picture := image.NewPaletted(image.Rect(0, 0, c.width/samples, c.height/samples), palette)
	for i := range picture.Pix {
		x, y := i%picture.Stride*samples, i/picture.Stride*samples
		var covered, tone float64
		for s := range samples * samples {
			if light := c.light[(y+s/samples)*c.width+x+s%samples]; light >= 0 {
				covered++
				tone += 0.3*light + 0.3*ramp(light, 0.2, 0.27) + 0.45*ramp(light, 0.47, 0.54)
			}
		}
		if covered > 0 {
			tone = min(tone/covered, 1)
			tone += (0.45 - tone) * ramp(float64(y)/float64(c.height), hazeFrom, 1)
			picture.Pix[i] = uint8(math.Round(covered/(samples*samples)*(opacities-1))*tones + math.Round(tone*(tones-1)))
		}
	}
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, picture)
	return file.Bytes(), err
}

func pictures() (map[string][]byte, error) {
	sea := newCloud(1024, 224, 3)
	for row := range 4 {
		for i := range 13 {
			sea.puff((float64(i)+sea.between(0, 0.5))/13, 0.44+0.19*float64(row)+sea.between(-0.07, 0.07), 0.3*float64(row), sea.between(0.19, 0.27))
		}
	}
	tower := newCloud(768, 512, 8)
	for _, p := range [...][4]float64{
		{0.47, 0.26, 0, 0.16}, {0.56, 0.42, 0.1, 0.18}, {0.38, 0.5, 0.15, 0.18}, {0.66, 0.65, 0.25, 0.18}, {0.48, 0.7, 0.35, 0.2},
		{0.28, 0.76, 0.35, 0.16}, {0.8, 0.88, 0.4, 0.15}, {0.16, 0.95, 0.45, 0.13}, {0.62, 0.96, 0.55, 0.2}, {0.37, 0.98, 0.55, 0.2},
	} {
		tower.puff(p[0], p[1], p[2], p[3])
	}
	seaFile, seaErr := sea.encode(color.NRGBA{0x8c, 0xb8, 0xee, 0xff}, color.NRGBA{0xff, 0xff, 0xff, 0xff}, 0.7)
	towerFile, towerErr := tower.encode(color.NRGBA{0x74, 0xa8, 0xec, 0xff}, color.NRGBA{0xff, 0xfc, 0xf2, 0xff}, 0.6)
	return map[string][]byte{"stages/skybridge/cloud-sea.png": seaFile, "stages/skybridge/cloud-tower.png": towerFile}, errors.Join(seaErr, towerErr)
}
