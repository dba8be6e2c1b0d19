//go:build system

package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestASheetThatIsPaintedOverIsDrawnInTheWindow(t *testing.T) {
	dir, folder := bakedAssets(t)
	path := filepath.Join(folder, "sprites.png")
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	baked, err := png.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	paint, painted := color.RGBA{R: 17, G: 251, B: 34, A: 255}, image.NewRGBA(baked.Bounds())
	draw.DrawMask(painted, painted.Rect, image.NewUniform(paint), image.Point{}, baked, image.Point{}, draw.Src)
	var file bytes.Buffer
	require.NoError(t, png.Encode(&file, painted))
	require.NoError(t, os.WriteFile(path, file.Bytes(), 0o600))

	d := newDesktop(t, dir)
	d.startTraining()
	require.Eventually(t, func() bool {
		dump, _ := os.ReadFile(d.screen.file) // with none, nothing is counted
		return bytes.Count(dump, []byte{paint.B, paint.G, paint.R}) > 2000
	}, time.Minute, 100*time.Millisecond)
	d.quit()
}
