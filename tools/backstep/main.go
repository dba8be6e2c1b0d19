// Command backstep is the game and the tools around it.
package main

import (
	"context"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/alecthomas/kong"

	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/relay/cli"
)

// commands is the command line. Each command has a Run(*cli.Env) error method, and a Help method
// that gives an example.
type commands struct {
	cli.Flags

	Title    titleCommand    `cmd:"" default:"withargs" help:"Open the game at its title screen. This is the default."`
	Demo     demoCommand     `cmd:"" help:"Play one online match against a bot through a bad link, both screens side by side."`
	Play     playCommand     `cmd:"" help:"Play an online match, directly or through a relay."`
	Watch    watchCommand    `cmd:"" help:"Watch a room of a relay."`
	Lab      labCommand      `cmd:"" help:"Measure the netcode on a simulated link, in virtual time."`
	Synctest synctestCommand `cmd:"" help:"Force a rollback on every frame, to find what would desync."`
	Replay   replayCommand   `cmd:"" help:"Inspect and verify replays."`
	Check    checkCommand    `cmd:"" help:"Check an assets folder for mistakes."`
	Upgrade  upgradeCommand  `cmd:"" help:"Rewrite an assets folder's gameplay files in the newest format."`
	Frames   framesCommand   `cmd:"" help:"Print a fighter's frame data."`
	Edit     editCommand     `cmd:"" help:"Edit a fighter's boxes, timing and poses with the mouse."`
	Spar     sparCommand     `cmd:"" help:"Play matches between bots in virtual time, to see the balance."`
	Sheet    sheetCommand    `cmd:"" help:"Draw every move of a fighter, with its boxes, as a PNG."`
	Bake     bakeCommand     `cmd:"" help:"Turn a fighter's skeleton into an Aseprite sheet, to paint over."`
	Export   exportCommand   `cmd:"" help:"Turn a pack into a game of its own, for desktops and browsers."`
}

const description = `A rollback-netcode fighting game.

Example:

  backstep demo --net lte`

func run(ctx context.Context, args []string, streams cli.Streams) int {
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") && online.IsLink(args[0]) {
		args = append([]string{"title"}, args...)
	}
	return cli.Run(ctx, commandName(), description, &commands{}, args, streams, kong.Resolvers(kong.ResolverFunc(ownProfile)), kong.PostBuild(renameInHelp))
}

// errorKeeper passes a log on, and keeps the line with which cli.Run reports a failure.
type errorKeeper struct {
	io.Writer
	failure atomic.Pointer[string]
}

func (k *errorKeeper) Write(line []byte) (int, error) {
	if message, found := strings.CutPrefix(string(line), commandName()+": "); found {
		k.failure.Store(&message)
	}
	return k.Writer.Write(line)
}

// opensTitle tells a double-click or a shortcut from a command, which a script may run and a dialog would hold up.
func opensTitle(args []string) bool {
	return len(args) == 0 || args[0] == "title" || strings.HasPrefix(args[0], "-") || online.IsLink(args[0])
}

func main() {
	args, log := os.Args[1:], &errorKeeper{Writer: os.Stderr}
	status := run(cli.Interruptible(), args, cli.Streams{Out: os.Stdout, Err: log})
	if failure := log.failure.Load(); failure != nil && opensTitle(args) {
		showIfUnseen(*failure)
	}
	os.Exit(status)
}
