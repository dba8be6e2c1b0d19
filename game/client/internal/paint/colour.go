package paint

// Colour has premultiplied channels from 0 to 1. One with no alpha adds light.
type Colour struct{ R, G, B, A float32 }

// RGB returns the opaque colour 0xRRGGBB.
func RGB(hex uint32) Colour {
	return Colour{float32(hex>>16&255) / 255, float32(hex>>8&255) / 255, float32(hex&255) / 255, 1}
}

// White returns white.
func White() Colour { return Colour{1, 1, 1, 1} }

// Fade returns the colour with its opacity multiplied by k.
func (c Colour) Fade(k float64) Colour { return Colour{}.Mix(c, k) }

// Mix returns the colour that is t of the way to d.
func (c Colour) Mix(d Colour, t float64) Colour {
	k := float32(t)
	return Colour{c.R + (d.R-c.R)*k, c.G + (d.G-c.G)*k, c.B + (d.B-c.B)*k, c.A + (d.A-c.A)*k}
}

// Times returns the colour as seen under a light of colour d.
func (c Colour) Times(d Colour) Colour { return Colour{c.R * d.R, c.G * d.G, c.B * d.B, c.A * d.A} }

// Light returns a colour that adds to what is behind it instead of covering it.
func (c Colour) Light() Colour { return Colour{c.R, c.G, c.B, 0} }
