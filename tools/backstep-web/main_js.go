package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"syscall/js"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/pack"
)

// maxKeptPackBytes leaves most of a browser's local storage to the replays.
const maxKeptPackBytes = 1 << 20

func main() {
	if err := play(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// play keeps its profile in the folder that page/storage.js backs with local storage.
func play() error {
	options := client.Options{Title: "Backstep", Profile: "/profile", Log: func(line string) { fmt.Println(line) }}
	if info, ok := debug.ReadBuildInfo(); ok {
		options.Version = info.Main.Version
	}
	options.Packs = pack.OpenLibrary(options.Profile.Packs())
	options.Packs.MaxBytes = maxKeptPackBytes
	if game := js.Global().Get("ownGame"); game.Truthy() { // set by page/start.js
		data := make([]byte, game.Get("zip").Length())
		js.CopyBytesToGo(data, game.Get("zip"))
		own, err := pack.ReadZip(pack.FileName(game.Get("name").String())+pack.Extension, data)
		if err != nil {
			return fmt.Errorf("the game's pack: %w", err)
		}
		options.Packs.Under = pack.Stack{own}
	}
	stack := options.Packs.Compose(func(stack pack.Stack) error {
		_, err := stack.Roster()
		return errors.Join(err, client.CheckArt(stack.FS()))
	})
	if len(stack) > 1 || !stack[0].IsDefault() {
		options.Assets = stack.FS()
	}
	content, err := stack.Roster()
	if err != nil {
		return err
	}
	return client.Play(context.Background(), options, content)
}
