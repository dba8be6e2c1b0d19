package window

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestPanesKeepTheirShapeAndStayOnTheScreen(t *testing.T) {
	assert.Equal(t, image.Rect(0, 0, 1280, 720), paneBounds(image.Pt(1280, 720), 0, 1))
	for _, size := range []image.Point{{1600, 448}, {3440, 1440}, {600, 1000}, {5000, 300}} {
		left, right := paneBounds(size, 0, 2), paneBounds(size, 1, 2)
		assert.True(t, left.Union(right).In(image.Rectangle{Max: size}), size)
		assert.False(t, left.Overlaps(right), size)
		assert.InEpsilon(t, 16.0/9, float64(left.Dx())/float64(left.Dy()), 0.01, size)
	}
}
