package client

import (
	"fmt"
	"image"
	"io/fs"
	"strings"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/artexport"
	"github.com/backstep/backstep/game/roster"
)

// Sheet draws a contact sheet of a fighter's poses and moves, with their boxes. It takes the art
// from an assets folder, or the built-in one if that is nil.
func Sheet(assets fs.FS, fighter *roster.Fighter) (image.Image, error) {
	library, err := art.Load(assets)
	if err != nil {
		return nil, err
	}
	return artexport.Draw(library.Fighter(fighter.Name), fighter)
}

// MoveSheet is Sheet for every frame of one move.
func MoveSheet(assets fs.FS, fighter *roster.Fighter, move string) (image.Image, error) {
	library, err := art.Load(assets)
	if err != nil {
		return nil, err
	}
	return artexport.DrawMove(library.Fighter(fighter.Name), fighter, move)
}

// StripSheet is Sheet with a row of frames for each move and action whose name matches one of some patterns,
// in which * stands for any letters.
func StripSheet(assets fs.FS, fighter *roster.Fighter, patterns []string) (image.Image, error) {
	library, err := art.Load(assets)
	if err != nil {
		return nil, err
	}
	return artexport.DrawStrips(library.Fighter(fighter.Name), fighter, patterns)
}

// CheckArt reads all the art in an assets folder, or the built-in one if that is nil. Each line of
// the error is one mistake, with its file and line. Run refuses art that fails this check.
func CheckArt(assets fs.FS) error {
	_, err := art.Load(assets)
	return err
}

// ReviewArt is CheckArt, with warnings of names in the art that content lacks, and of sounds and
// sprites that are missing. Content may be nil.
func ReviewArt(assets fs.FS, content *roster.Roster) (warnings []string, err error) {
	library, err := art.Load(assets)
	if err != nil || content == nil {
		return nil, err
	}
	for _, name := range content.Fighters() {
		match, _ := content.Match(name, name, content.Stages()[0]) // its own names
		look := library.Fighter(name)
		if missing := animator.New(look, match.Fighters[0], false).MissingTags(); len(missing) > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: other frames stand in for these; add a tag for each: %s", look.Sprites.File, strings.Join(missing, ", ")))
		}
	}
	return append(warnings, library.Review(content)...), nil
}

// Bake draws a fighter's skeleton, height pixels tall, as the files of an Aseprite sheet, by name. In
// the fighter's folder they take the skeleton's place. Assets may be nil, as for Sheet.
func Bake(assets fs.FS, fighter *roster.Fighter, height int) (map[string][]byte, error) {
	library, err := art.Load(assets)
	if err != nil {
		return nil, err
	}
	return artexport.Bake(library.Fighter(fighter.Name), fighter, height)
}
