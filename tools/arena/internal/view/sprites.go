package view

import (
	"image"
	"image/color"
	"math"
	"math/cmplx"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/tools/arena/internal/sim"
)

// point is a place or direction on the screen, as x+yi. Go's complex numbers add, scale and rotate as vectors do.
type point = complex128

func toPoint(v fixed.Vec) point { return complex(v.X.Float(), v.Y.Float()) }

// paint makes a grey image whose brightness is a function of the distance from its middle.
func paint(halfWidth, halfHeight int, brightness func(point) float64) *ebiten.Image {
	pixels := image.NewGray(image.Rect(-halfWidth, -halfHeight, halfWidth, halfHeight))
	for y := -halfHeight; y < halfHeight; y++ {
		for x := -halfWidth; x < halfWidth; x++ {
			pixels.SetGray(x, y, color.Gray{uint8(255 * min(brightness(complex(float64(x)+0.5, float64(y)+0.5)), 1))})
		}
	}
	return ebiten.NewImageFromImage(pixels)
}

// sprite is drawn by adding its light to the screen. Its shape reaches radius pixels from its middle.
type sprite struct {
	*ebiten.Image
	radius float64
}

// neon is the brightness of a glowing line, at a distance from it.
func neon(distance float64) float64 {
	return math.Exp(-distance*distance/5) + 0.4*math.Exp(-distance*distance/110)
}

// outline joins the corners with a glowing line. The image has two pixels for each on the field.
func outline(radius float64, corners ...point) sprite {
	half := int(2*radius) + 24
	return sprite{paint(half, half, func(p point) float64 {
		nearest := math.Inf(1)
		for i, corner := range corners {
			from, to := corner*complex(2*radius, 0), corners[(i+1)%len(corners)]*complex(2*radius, 0)
			along := min(max(real((p-from)/(to-from)), 0), 1)
			nearest = min(nearest, cmplx.Abs(p-from-(to-from)*complex(along, 0)))
		}
		return neon(nearest)
	}), 2 * radius}
}

// star returns the corners of a star, or of a polygon if inner is 1.
func star(count int, inner float64) (corners []point) {
	for i := range count {
		corners = append(corners, cmplx.Rect([]float64{1, inner}[i%2], 2*math.Pi*float64(i)/float64(count)))
	}
	return corners
}

type sprites struct {
	enemies                           [sim.EnemyKinds]sprite
	ship, gem, ring, dot, glow, floor sprite
}

func newSprites() sprites {
	round := func(radius int, brightness func(distance float64) float64) sprite {
		return sprite{paint(radius+24, radius+24, func(p point) float64 { return brightness(cmplx.Abs(p)) }), float64(radius)}
	}
	return sprites{
		enemies: [...]sprite{
			sim.Drone:    outline(9, star(4, 0.75)...),
			sim.Charger:  outline(11, 1.3, -1+0.8i, -0.4, -1-0.8i),
			sim.Gunner:   outline(13, 1.3, 0.3+0.4i, 0.3+1i, -0.9+0.7i, -0.9-0.7i, 0.3-1i, 0.3-0.4i),
			sim.Splitter: outline(22, star(6, 1)...),
			sim.Spinner:  outline(18, star(10, 0.55)...),
			sim.Boss:     outline(52, star(16, 0.72)...),
		},
		ship:  outline(14, 1.2, -0.2+0.5i, -0.9+0.9i, -0.5, -0.9-0.9i, -0.2-0.5i),
		gem:   outline(3, star(3, 1)...),
		ring:  round(72, func(d float64) float64 { return neon(d - 72) }),
		dot:   round(10, func(d float64) float64 { return 1/(1+math.Exp(d-10)) + 0.5*math.Exp(-d*d/260) }),
		glow:  round(64, func(d float64) float64 { return math.Pow(max(1-d/64, 0), 2) }),
		floor: sprite{paint(Width/2, Height/2, floor), 1},
	}
}

// floor is a grid that fades toward the field's glowing edge.
func floor(p point) float64 {
	x, y := math.Abs(real(p)), math.Abs(imag(p))
	outside := max(x-sim.HalfWidth.Float(), y-sim.HalfHeight.Float())
	if outside > 0 {
		return neon(2 * outside)
	}
	line := min(math.Abs(math.Remainder(x, 39)), math.Abs(math.Remainder(y, 39.5)))
	return neon(2*outside) + (0.1+0.13*math.Exp(-line*line))*(1.1-cmplx.Abs(p)/900)
}
