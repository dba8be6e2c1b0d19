// Command screenshot draws a frame of a run of bots, for the README. It needs a display.
package main

import (
	"bytes"
	"errors"
	"flag"
	"image"
	"image/png"
	"log"
	"os"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/tools/arena/internal/sim"
	"github.com/backstep/backstep/tools/arena/internal/view"
)

// picture is an ebiten.Game that saves one frame and ends.
type picture struct {
	path   string
	frames rollback.Frame
}

func (picture) Draw(*ebiten.Image)         {}
func (picture) Layout(int, int) (int, int) { return view.Width, view.Height }

func (p picture) Update() error {
	names := []string{"Ada", "Bo", "Cleo", "Dev", "Eli", "Fay"}
	game, err := sim.New(replay.Header{Game: sim.Name, Rules: sim.Rules, Group: true})
	if err != nil {
		return err
	}
	scene, err := view.New()
	if err != nil {
		return err
	}
	bots, tick := make([]sim.Bot, len(names)), new(rollback.Tick)
	for frame := range p.frames {
		var closed rollback.GroupFrame
		for seat, name := range names {
			player, bot := rollback.Player(seat), &bots[seat]
			if frame == 0 {
				bot.Random, closed.Joins = fixed.NewRand(uint64(seat)), append(closed.Joins, rollback.Join{Player: player, Name: name})
			}
			closed.Inputs = append(closed.Inputs, bot.Input(&game.World, player))
			if offer, picks := bot.Pick(&game.World, player); picks {
				closed.Commands = append(closed.Commands, rollback.Command{Player: player, Data: game.PickCommand(offer)})
			}
		}
		tick.SetGroupFrame(frame, closed, rollback.PassNew)
		game.Flat.Step(tick)
		game.Effects.Flush(scene.Play, nil)
		scene.Update(&game.World, frame+1, nil)
	}
	screen := ebiten.NewImage(view.Width, view.Height)
	scene.Draw(screen, "", "")
	pixels, file := image.NewRGBA(screen.Bounds()), new(bytes.Buffer)
	screen.ReadPixels(pixels.Pix)
	if err := errors.Join(png.Encode(file, pixels), os.WriteFile(p.path, file.Bytes(), 0o644)); err != nil {
		return err
	}
	return ebiten.Termination
}

func main() {
	path, frames := flag.String("out", "arena.png", "the file to write"), flag.Int("frame", 30400, "the frame to draw")
	flag.Parse()
	if err := ebiten.RunGame(picture{*path, rollback.Frame(*frames)}); err != nil {
		log.Fatal(err)
	}
}
