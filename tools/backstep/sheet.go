package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/relay/cli"
)

type sheetCommand struct {
	Fighter string   `arg:"" help:"The fighter's name; backstep check lists them."`
	Out     string   `required:"" placeholder:"FILE.png" help:"Where to write the picture."`
	Move    string   `xor:"part" placeholder:"MOVE" help:"Draw every frame of this one move."`
	Strips  []string `xor:"part" placeholder:"NAME" help:"Draw a row of frames for each of these moves and actions. A * stands for any letters."`
	contentFlags
}

func (*sheetCommand) Help() string {
	return `Shows each move on its last frame of startup, its first active frame and halfway through its
recovery. Boxes are red to hit, yellow to throw, blue to be hit and white to push. It needs no display.

Examples:

  backstep sheet FIGHTER --out sheet.png
  backstep sheet FIGHTER --move MOVE --out move.png
  backstep sheet FIGHTER --strips 'stand_*,intro' --out strips.png`
}

type sheetResult struct {
	Fighter string `json:"fighter"`
	Out     string `json:"out"`
}

func (c *sheetCommand) Run(env *cli.Env) error {
	match, err := readMatch(c.source(), c.Fighter, c.Fighter, "")
	if err != nil {
		return cli.Usage(err)
	}
	var picture image.Image
	switch {
	case len(c.Strips) > 0:
		picture, err = client.StripSheet(c.source().Files(), match.Fighters[0], c.Strips)
	case c.Move != "":
		picture, err = client.MoveSheet(c.source().Files(), match.Fighters[0], c.Move)
	default:
		picture, err = client.Sheet(c.source().Files(), match.Fighters[0])
	}
	if err != nil {
		return cli.Usage(err)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		return err
	}
	if err := os.WriteFile(c.Out, file.Bytes(), 0o644); err != nil {
		return cli.Usage(fmt.Errorf("cannot write the sheet: %w", err))
	}
	return cli.Report(env, sheetResult{Fighter: match.Fighters[0].Name, Out: c.Out}, "Wrote "+c.Out)
}
