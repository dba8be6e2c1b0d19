// Package cli holds what all of the project's commands do alike: --help, --version, --json, and
// the exit status. Its Go names are not promised to later releases.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/alecthomas/kong"
)

// Exit statuses.
const (
	statusFailed = 1
	statusUsage  = 2
)

// Flags are the flags of every command. Embed them in the command line's struct.
type Flags struct {
	JSON    bool             `help:"Print one JSON object as the last line of standard output."`
	Version kong.VersionFlag `help:"Print the version."`
}

func (f *Flags) flags() *Flags { return f }

// CommandLine is a kong grammar that embeds Flags.
type CommandLine interface{ flags() *Flags }

// Streams are standard output, for results, and standard error, for progress and logs.
type Streams struct{ Out, Err io.Writer }

// Env is what a command's Run method is given.
type Env struct {
	Streams
	// Context ends when the user interrupts the command.
	Context context.Context
	JSON    bool

	reported bool
}

// Logf writes a line of progress.
func (e *Env) Logf(format string, args ...any) {
	fmt.Fprintln(e.Err, Printable(fmt.Sprintf(format, args...)))
}

// Report writes a command's result: value as JSON under --json, otherwise text.
func Report[T any](env *Env, value T, text string) error {
	env.reported = true
	if env.JSON {
		return json.NewEncoder(env.Out).Encode(value)
	}
	if text == "" {
		return nil
	}
	_, err := fmt.Fprintln(env.Out, Printable(strings.TrimSuffix(text, "\n")))
	return err
}

// Printable replaces the characters with which someone else's text could drive a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// Usage marks err as bad usage or an unreadable file, which exits with 2. Any other error means
// that the job failed, and exits with 1.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// Version is the module version that the binary was built from.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// Interruptible returns a context that ends with the first interrupt or SIGTERM. A second one then
// ends the process.
func Interruptible() context.Context {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx
}

// Run parses args into line, runs the chosen command and returns the exit status. The options add to the grammar.
func Run(ctx context.Context, name, description string, line CommandLine, args []string, streams Streams, options ...kong.Option) int {
	// kong expects its exit function not to return, and parses on if it does.
	answered := false
	parser := kong.Must(line, append([]kong.Option{
		kong.Name(name), kong.Description(description),
		kong.Writers(streams.Out, streams.Err), kong.Exit(func(int) { answered = true }),
		kong.Vars{"version": name + " " + Version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, WrapUpperBound: 100}),
	}, options...)...)
	if len(args) == 0 && parser.Model.DefaultCmd == nil {
		args = []string{"--help"}
	}
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		parser.Model.DefaultCmd = nil // or it would swallow a mistyped command, and none be suggested
	}
	command, err := parser.Parse(args)
	if answered {
		return 0
	}
	// The flag is looked for by hand too, because a failed parse sets none.
	env := &Env{Streams: streams, Context: ctx, JSON: line.flags().JSON || slices.Contains(args, "--json")}
	if err != nil {
		err = Usage(fmt.Errorf("%w (see --help)", err))
	} else if err = command.Run(env); err == nil {
		return 0
	}
	env.Logf("%s: %v", name, err)
	if !env.reported {
		_ = Report(env, failure{err.Error()}, "") // the error is already on standard error
	}
	if errors.As(err, new(usageError)) {
		return statusUsage
	}
	return statusFailed
}

// failure is what --json prints for a command that failed with no result.
type failure struct {
	Error string `json:"error"`
}
