package client

import (
	"image"
	"io/fs"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/sheet"
	"github.com/backstep/backstep/game/roster"
)

// Sheet draws a contact sheet of a fighter's poses and moves, with their boxes. It takes the art
// from an assets folder, or the built-in one if that is nil.
func Sheet(assets fs.FS, fighter *roster.Fighter) (image.Image, error) {
	library, err := art.Load(assets)
	if err != nil {
		return nil, err
	}
	return sheet.Draw(library.Fighter(fighter.Name), fighter)
}

// CheckArt reads all the art in an assets folder, or the built-in one if that is nil. Each line of
// the error is one mistake, with its file and line. Run refuses art that fails this check.
func CheckArt(assets fs.FS) error {
	_, err := art.Load(assets)
	return err
}
