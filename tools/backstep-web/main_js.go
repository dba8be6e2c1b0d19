package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/roster"
)

// main keeps its profile in the folder that page/storage.js backs with local storage.
func main() {
	options := client.Options{Title: "Backstep", Profile: "/profile", Log: func(line string) { fmt.Println(line) }}
	if info, ok := debug.ReadBuildInfo(); ok {
		options.Version = info.Main.Version
	}
	content, err := roster.Builtin()
	if err == nil {
		err = client.Play(context.Background(), options, content)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
