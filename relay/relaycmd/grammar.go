package relaycmd

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/backstep/backstep/relay/cli"
)

// commands is the command line. In its tags and in each command's Help, ${program}, ${game}, ${data}, ${prefix} and
// ${admin} stand for what differs between programs.
type commands struct {
	cli.Flags

	Serve   serveCommand   `cmd:"" help:"Run the relay."`
	Backup  backupCommand  `cmd:"" help:"Copy the database and the key to a new folder."`
	Verify  verifyCommand  `cmd:"" help:"Simulate the stored matches again, and check their results."`
	Migrate migrateCommand `cmd:"" help:"Move a data folder into PostgreSQL."`

	Tournament tournamentCommands `cmd:"" help:"Hold a tournament."`
	Moderation moderationCommands `embed:"" group:"Moderation"`
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }

// isNotGlobalFlag holds for all but the flags that may come before a command's name.
func isNotGlobalFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return !slices.Contains([]string{"--json", "--version", "--help", "-h"}, name)
}

// joinWords puts a separator in place of all but letters and digits.
func joinWords(text, separator string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), separator)
}

// game is "tug" for both "tug-relay" and "tug relay".
func (p *Program) game() string {
	return cmp.Or(strings.TrimSuffix(joinWords(p.Name, "-"), "-relay"), "relay")
}

func variableName(text string) string { return strings.ToUpper(joinWords(text, "_")) }

// literal keeps kong from reading a variable in text.
func literal(text string) string { return strings.ReplaceAll(text, "$", "$$") }

func (p *Program) description() string {
	title := []rune(p.game())
	title[0] = unicode.ToTitle(title[0])
	return literal(fmt.Sprintf("The server at which %s's players meet.\n\nExample:\n\n  %s serve --listen :7777", string(title), p.Name))
}

func (p *Program) grammarOptions() []kong.Option {
	examples := strings.NewReplacer("${program}", p.Name, "${game}", p.game())
	options := []kong.Option{
		kong.Bind(p),
		kong.Vars{"data": joinWords(p.Name+" data", "-"), "prefix": variableName(p.game()), "admin": cmp.Or(p.Admin, "127.0.0.1:0")},
		kong.PostBuild(func(parser *kong.Kong) error {
			return kong.Visit(parser.Model, func(visited kong.Visitable, next kong.Next) error {
				if command, ok := visited.(*kong.Node); ok {
					command.Detail = examples.Replace(command.Detail) // kong puts no variables in these
				}
				return next(nil)
			})
		}),
	}
	for _, command := range p.Commands { // only for help and suggestions: Program.Run has picked them out already
		options = append(options, kong.DynamicCommand(command.Name, literal(command.Help), "", &struct{}{}))
	}
	return options
}

// flagFields returns a pointer to a struct with a []string for each of p.Flags, as kong takes flags.
func (p *Program) flagFields() any {
	var fields []reflect.StructField
	for i, flag := range p.Flags {
		tag := fmt.Sprintf(`name:%q env:%q placeholder:%q help:%q sep:"none"`,
			flag.Name, "${prefix}_"+variableName(flag.Name), literal(flag.Placeholder), literal(flag.Help))
		fields = append(fields, reflect.StructField{Name: fmt.Sprint("Flag", i), Type: reflect.TypeFor[[]string](), Tag: reflect.StructTag(tag)})
	}
	return reflect.New(reflect.StructOf(fields)).Interface()
}

// setFlags hands on what kong has put in the result of flagFields.
func (p *Program) setFlags(fields any) error {
	for i, flag := range p.Flags {
		for _, value := range reflect.ValueOf(fields).Elem().Field(i).Seq2() {
			if err := flag.Set(value.String()); err != nil {
				return fmt.Errorf("--%s: %w (see --help)", flag.Name, err)
			}
		}
	}
	return nil
}
