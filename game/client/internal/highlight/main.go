// Command highlight makes the README's animation: go run ./game/client/internal/highlight FILE.gif
//
// Bots play seeded matches, and the game's own scene draws the best finish on the processor. It needs no display, and
// gives the same file every time.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"os"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback"
)

const (
	pixelsWide = 576
	matches    = 60
	// Every third frame is shown, since a GIF's delays are in hundredths of a second.
	framesPerPicture, hundredthsPerPicture = 3, 5
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: highlight FILE.gif")
		os.Exit(2)
	}
	file, err := animation(pixelsWide, matches)
	if err == nil {
		err = os.WriteFile(os.Args[1], file, 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "highlight:", err)
		os.Exit(1)
	}
}

func animation(wide, matches int) ([]byte, error) {
	content, contentErr := roster.Builtin()
	library, artErr := art.Load(nil)
	atlas, atlasErr := paint.NewAtlas()
	if err := errors.Join(contentErr, artErr, atlasErr); err != nil {
		return nil, err
	}
	best, err := bestFinish(content, matches)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = gif.EncodeAll(&file, toGIF(best.draw(library, atlas, wide)))
	return file.Bytes(), err
}

func (f *finish) draw(library *art.Library, atlas *paint.Atlas, wide int) (pictures []*image.RGBA) {
	view := scene.NewFight(library, f.match, &f.states[0])
	for i := range f.states {
		state := &f.states[i]
		view.Update(state, rollback.DefaultPeriod)
		for _, event := range state.Events() {
			view.Play(state.Frame, event)
		}
		if i%framesPerPicture != 0 {
			continue
		}
		canvas := paint.NewCanvas(atlas)
		canvas.Space = paint.Scaled(paint.Vec{}, float64(wide)/1280, float64(wide)/1280)
		view.Draw(canvas, new(scene.Labels))
		picture := image.NewRGBA(image.Rect(0, 0, wide, wide*9/16))
		canvas.Render(picture)
		pictures = append(pictures, picture)
	}
	return pictures
}
