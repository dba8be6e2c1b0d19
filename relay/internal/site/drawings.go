package site

import (
	"fmt"
	"strings"
	"time"

	"github.com/backstep/backstep/relay/internal/store"
)

// emblem tells apart players who have the same name.
type emblem struct {
	Hue int
	// Path fills cells of a 5 by 5 grid, the same left and right.
	Path string
}

func emblemOf(key [32]byte) emblem {
	var path strings.Builder
	for cell := range 15 {
		if x, y := cell%3, cell/3; key[2+cell]&1 == 1 {
			fmt.Fprintf(&path, "M%d %dh1v1h-1zM%d %dh1v1h-1z", x, y, 4-x, y)
		}
	}
	return emblem{(int(key[0])<<8 | int(key[1])) % 360, path.String()}
}

// chart is both health bars over time. A sample is one unit wide, and y runs down from full at 0 to
// empty at 255.
type chart struct {
	Width  int
	Points [2]string
	Times  [5]string
}

// chartOf returns nil if there is no line to draw.
func chartOf(match store.Record) *chart {
	samples := match.Health
	if len(samples) < 2 {
		return nil
	}
	c := &chart{Width: len(samples) - 1}
	for side := range c.Points {
		var points []string
		for x, sample := range samples {
			if x == 0 || x == c.Width || sample[side] != samples[x-1][side] || sample[side] != samples[x+1][side] {
				points = append(points, fmt.Sprintf("%d,%d", x, 255-sample[side]))
			}
		}
		c.Points[side] = strings.Join(points, " ")
	}
	for i := range c.Times {
		c.Times[i] = clock(playTime(match) * time.Duration(i) / time.Duration(len(c.Times)-1))
	}
	return c
}
