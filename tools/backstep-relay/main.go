// Command backstep-relay runs a relay.
package main

import (
	"os"

	"github.com/backstep/backstep/tools/internal/cli"
)

type commands struct {
	cli.Flags

	Serve serveCommand `cmd:"" help:"Run the relay."`
}

const description = `The server at which Backstep's players meet.

Example:

  backstep-relay serve --listen :7777`

func main() {
	os.Exit(cli.Run(cli.Interruptible(), "backstep-relay", description, &commands{}, os.Args[1:], cli.Streams{Out: os.Stdout, Err: os.Stderr}))
}
