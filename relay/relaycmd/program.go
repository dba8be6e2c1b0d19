// Package relaycmd is a whole relay program for any game: backstep-relay's commands to serve, back up, verify, migrate,
// moderate and hold tournaments, with its key storage, database, web pages, metrics, signals and exit statuses.
// See docs/relay.md for what they do.
package relaycmd

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/cli"
)

// Program is a game's relay. Only Name is required.
type Program struct {
	// Name is what the operator types: "tug-relay" for a program of its own, or "tug relay" for a command of the game's.
	// It appears in help and errors. From either of those come the default data folder, tug-relay-data, and the
	// environment variables, such as TUG_LISTEN.
	Name string
	// Games are refereed, verified, and announced on the local network.
	Games []relay.Game
	// Admin is the default of --admin, where metrics are served. If it is empty, that is a free port on loopback,
	// which the log names.
	Admin string

	// Flags are added to those of serve.
	Flags []Flag
	// Configure, if set, is called after the Flags are set, and may change the config that serve has made from its
	// own, such as its Games, Play or Rating. Key, Archive, Spool and Address are set afterwards. The command verify
	// calls it too, with no flag set, and uses only the Games. An error exits with 2.
	Configure func(config *relay.Config) error
	// Commands are added to the program's.
	Commands []Command
}

// Flag is a flag of serve that takes a value. Like the others, it is also an environment variable.
type Flag struct {
	// Name has no leading dashes. Placeholder stands for the value in help, such as "DIR".
	Name, Placeholder, Help string
	// Set is called with each value that is given, in order. An error exits with 2.
	Set func(value string) error
}

// Command is a command that reads its own arguments.
type Command struct {
	// Help is its line in the list of commands.
	Name, Help string
	// Run is given all the arguments but the command's name, --help and --json among them, and returns the exit status.
	Run func(ctx context.Context, args []string, stdout, stderr io.Writer) (status int)
}

// Main runs the command that args name, and exits. The args are those after Name, such as os.Args[1:]. An
// interrupt or SIGTERM stops the command gently, and a second one ends the process at once.
func (p Program) Main(args []string) {
	os.Exit(p.Run(cli.Interruptible(), args, os.Stdout, os.Stderr))
}

// Run is Main for a program that handles signals itself: the command stops when ctx ends. The status is 0, 1 if
// the job failed, or 2 for bad usage. With flags but no command it serves, and with no args it prints help.
//
// Serving takes the process for its own: it ignores SIGPIPE and, unless GOGC is set, collects garbage sooner. For a
// relay inside a running game, see package lanhost. Run panics if two flags of serve have one name.
func (p Program) Run(ctx context.Context, args []string, stdout, stderr io.Writer) (status int) {
	if at := slices.IndexFunc(args, isNotGlobalFlag); at >= 0 {
		for _, command := range p.Commands {
			if command.Name == args[at] {
				return command.Run(ctx, slices.Concat(args[:at], args[at+1:]), stdout, stderr)
			}
		}
		if isFlag(args[at]) {
			args = slices.Concat([]string{"serve"}, args)
		}
	}
	line := &commands{Serve: serveCommand{Own: p.flagFields()}}
	return cli.Run(ctx, p.Name, p.description(), line, args, cli.Streams{Out: stdout, Err: stderr}, p.grammarOptions()...)
}

// complete adds the program's own part to a config.
func (p *Program) complete(config *relay.Config) error {
	config.Games = slices.Clone(p.Games)
	if p.Configure == nil {
		return nil
	}
	return p.Configure(config)
}

// gameNames has each name once, though a game may have an entry for each rules version.
func gameNames(games []relay.Game) (names []string) {
	for _, game := range games {
		if !slices.Contains(names, game.Name) {
			names = append(names, game.Name)
		}
	}
	return names
}
