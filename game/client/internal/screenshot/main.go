// Command screenshot makes the README's picture: go run ./game/client/internal/screenshot FILE.png
//
// Two scripted players fight across a simulated link, and the game's own scene draws a frame of that
// on the processor. It needs no display, and gives the same picture every time.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"strings"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/training"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/pad"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/rollback"
)

const (
	pixelsWide = 1600
	// The picture is taken this long after this hit of a combo.
	hits, framesAfter = 3, 3
	maxFrames         = 60 * fight.FramesPerSecond
)

// The first two of the roster trade blows, and then the first makes their super. These are pad files
// with commas for line ends.
const (
	firstPad  = "330 5, 40 6, 130 5, 50 6, 1 5M, 8 5, 1 5H, 60 5, 56 4, 1 5HS"
	secondPad = "300 5, 30 4, 50 5, 1 5H, 70 5, 24 4, 1 5M, 190 5, 12 4"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: screenshot FILE.png")
		os.Exit(2)
	}
	file, err := screenshot(pixelsWide)
	if err == nil {
		err = os.WriteFile(os.Args[1], file, 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "screenshot:", err)
		os.Exit(1)
	}
}

func inputs(text string) (all []fight.Input, err error) {
	script, err := pad.Parse("script", []byte(strings.ReplaceAll(text, ",", "\n")))
	for _, run := range script {
		for range run.Frames {
			all = append(all, run.Input)
		}
	}
	return all, err
}

func begin(opponent []fight.Input) (*training.Session, error) {
	content, err := roster.Builtin()
	if err != nil {
		return nil, err
	}
	fighters, stages := content.Fighters(), content.Stages()
	match, err := content.Match(fighters[0], fighters[1%len(fighters)], stages[len(stages)-1])
	if err != nil {
		return nil, err
	}
	state := fight.New(match)
	state.Fighters[0].Meter = match.System.Combat.MaxMeter
	session, err := training.TakeOver(match, &state, 1, opponent, 1)
	if err != nil {
		return nil, err
	}
	session.Link.On = true
	session.Duel().Effects = duel.NewEffects()
	session.Link.Path, err = netsim.ParseLink("lte")
	return session, errors.Join(err, session.Restart())
}

func screenshot(wide int) ([]byte, error) {
	first, err1 := inputs(firstPad)
	second, err2 := inputs(secondPad)
	library, err3 := art.Load(nil)
	session, err4 := begin(second)
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return nil, err
	}
	read := func() (input fight.Input) {
		if len(first) > 0 {
			input = first[0]
			first = first[1:]
		}
		return input
	}
	state := &session.Duel().State
	picture := scene.NewFight(library, session.Duel().Data, state)
	for since := 0; since <= framesAfter; {
		session.Step(read)
		if session.Frames() > maxFrames || state.Phase > fight.Fighting {
			return nil, errors.New("the scripts no longer lead to a combo; suit them to the fighters")
		}
		picture.Update(state, rollback.DefaultPeriod)
		session.Duel().Effects.Flush(
			func(frame rollback.Frame, event fight.Event) { picture.Play(int32(frame)+1, event) },
			func(frame rollback.Frame, event fight.Event) { picture.Withdraw(int32(frame)+1, event) })
		if state.Fighters[1].Combo >= hits {
			since++
		}
	}
	stats, peer, _ := session.Connection()
	return render(picture, wide, &scene.Labels{
		Side: 1, Names: [2]string{"Player 1", "Player 2"}, Online: true, Ping: peer.RoundTrip, Delay: stats.Delay, Rollback: stats.LastRollback,
	})
}

func render(fight *scene.Fight, wide int, labels *scene.Labels) ([]byte, error) {
	atlas, err := paint.NewAtlas()
	if err != nil {
		return nil, err
	}
	c := paint.NewCanvas(atlas)
	picture := image.NewRGBA(image.Rect(0, 0, wide, wide*9/16))
	c.Space = paint.Scaled(paint.Vec{}, float64(wide)/1280, float64(wide)/1280)
	fight.Draw(c, labels)
	c.Render(picture)
	var file bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, picture)
	return file.Bytes(), err
}
