package relaycmd

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/relay/internal/moderation"
	"github.com/backstep/backstep/relay/internal/store"
)

type moderationCommands struct {
	Live       liveCommand       `cmd:"" help:"List the rooms and the connected players."`
	Players    playersCommand    `cmd:"" help:"Search for players by name."`
	Reports    reportsCommand    `cmd:"" help:"List the players' reports."`
	Report     reportCommand     `cmd:"" help:"Show a report with its match and chat."`
	Close      closeCommand      `cmd:"" help:"Close a report."`
	Kick       kickCommand       `cmd:"" help:"End a player's connection."`
	Mute       muteCommand       `cmd:"" help:"Keep a player's chat from everyone."`
	Unmute     unmuteCommand     `cmd:"" help:"Let a player chat again."`
	Rename     renameCommand     `cmd:"" help:"Give a player a name that they cannot change."`
	Unrename   unrenameCommand   `cmd:"" help:"Let a player choose their name again."`
	Ban        banCommand        `cmd:"" help:"Keep a player or some addresses out."`
	Unban      unbanCommand      `cmd:"" help:"Lift a ban."`
	Bans       bansCommand       `cmd:"" help:"List the bans."`
	Announce   announceCommand   `cmd:"" help:"Show all players a line of text."`
	Unannounce unannounceCommand `cmd:"" help:"Withdraw the announcement."`
	Orders     ordersCommand     `cmd:"" help:"List the mutes, the given names and the announcement."`
	Void       voidCommand       `cmd:"" help:"Take a match out of the ratings."`
	Season     struct {
		Start seasonStartCommand `cmd:"" help:"Keep the ladders as they stand, and start new ones."`
		List  seasonListCommand  `cmd:"" help:"List the seasons and their final ladders."`
	} `cmd:"" help:"Start or list seasons."`
	Export exportCommand `cmd:"" help:"Give all that is stored about a player."`
	Forget forgetCommand `cmd:"" help:"Erase a player's name and records."`
	Acts   actsCommand   `cmd:"" help:"Show the log of what moderators have done."`
}

// withExample returns a command's help. The details may be empty.
func withExample(details, arguments string) string {
	return strings.TrimSpace(details + "\n\nExample:\n\n  ${program} " + arguments)
}

// moderate runs a job, and reports its result as JSON or as describe words it.
func moderate[T any](env *cli.Env, flags *dataFlags, job func(*moderation.Tools) (T, error), describe func(T) string) error {
	return flags.withStore(env.Context, func(db *store.Store) error {
		result, err := job(moderation.New(db, store.FromCommand, filepath.Join(flags.Data, spoolFolder)))
		if errors.As(err, new(moderation.InputError)) {
			return cli.Usage(err)
		}
		if err != nil {
			return err
		}
		return cli.Report(env, result, describe(result))
	})
}

// act is moderate for a job whose result words itself.
func (f *dataFlags) act(env *cli.Env, job func(*moderation.Tools) (moderation.Done, error)) error {
	return moderate(env, f, job, func(done moderation.Done) string { return done.Message })
}

// table lays rows out under a head whose cells are separated by tabs, or says that there are none.
func table[T any](none, head string, rows []T, cells func(T) []string) string {
	if len(rows) == 0 {
		return none
	}
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(columns, head)
	for _, row := range rows {
		fmt.Fprintln(columns, strings.Join(cells(row), "\t"))
	}
	_ = columns.Flush() // a Builder never fails
	return text.String()
}
