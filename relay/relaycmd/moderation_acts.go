package relaycmd

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/relay/internal/moderation"
)

// playerFlags are those of a command that is about one player.
type playerFlags struct {
	dataFlags

	Key moderation.Key `arg:"" help:"The player's key, as on their page."`
}

type kickCommand struct {
	playerFlags

	Reason string `placeholder:"TEXT" help:"What the player is told."`
}

func (*kickCommand) Help() string {
	return withExample("The player gives up any match, and may connect again.", `kick KEY --reason "stop stalling"`)
}

func (c *kickCommand) Run(env *cli.Env) error {
	return c.act(env, func(tools *moderation.Tools) (moderation.Done, error) {
		return tools.Kick(env.Context, c.Key, c.Reason)
	})
}

type muteCommand struct {
	playerFlags

	Reason string          `placeholder:"TEXT" help:"What the player is told when they try to chat."`
	For    moderation.Term `placeholder:"TIME" help:"How long it lasts, such as 12h or 7d (default: until it is lifted)."`
}

func (*muteCommand) Help() string { return withExample("", "mute KEY --for 24h --reason insults") }

func (c *muteCommand) Run(env *cli.Env) error {
	return c.act(env, func(tools *moderation.Tools) (moderation.Done, error) {
		return tools.Mute(env.Context, c.Key, c.For, c.Reason)
	})
}

type unmuteCommand struct{ playerFlags }

func (*unmuteCommand) Help() string { return withExample("", "unmute KEY") }

func (c *unmuteCommand) Run(env *cli.Env) error {
	return c.act(env, func(tools *moderation.Tools) (moderation.Done, error) { return tools.Unmute(env.Context, c.Key) })
}

type renameCommand struct {
	playerFlags

	Name string `arg:"" help:"Up to 32 characters."`
}

func (*renameCommand) Help() string {
	return withExample("The name also replaces the old ones in the player's stored matches and replays.", `rename KEY "Player 7"`)
}

func (c *renameCommand) Run(env *cli.Env) error {
	return c.act(env, func(tools *moderation.Tools) (moderation.Done, error) {
		return tools.Rename(env.Context, c.Key, c.Name)
	})
}

type unrenameCommand struct{ playerFlags }

func (*unrenameCommand) Help() string {
	return withExample("Their stored matches keep the name that they were given.", "unrename KEY")
}

func (c *unrenameCommand) Run(env *cli.Env) error {
	return c.act(env, func(tools *moderation.Tools) (moderation.Done, error) { return tools.Unrename(env.Context, c.Key) })
}

type announceCommand struct {
	dataFlags

	Text string          `arg:"" help:"Up to 200 characters."`
	For  moderation.Term `placeholder:"TIME" help:"How long players who connect are shown it (default 1h)."`
}

func (*announceCommand) Help() string {
	return withExample("It replaces any other announcement.", `announce "The weekly starts at 20:00" --for 2h`)
}

func (c *announceCommand) Run(env *cli.Env) error {
	return c.act(env, func(tools *moderation.Tools) (moderation.Done, error) {
		return tools.Announce(env.Context, c.Text, c.For)
	})
}

type unannounceCommand struct{ dataFlags }

func (*unannounceCommand) Help() string { return withExample("", "unannounce") }

func (c *unannounceCommand) Run(env *cli.Env) error {
	return c.act(env, func(tools *moderation.Tools) (moderation.Done, error) { return tools.Unannounce(env.Context) })
}

type closeCommand struct {
	dataFlags

	ID   string `arg:"" help:"The report's id."`
	Note string `placeholder:"TEXT" help:"What was done, for other moderators."`
}

func (*closeCommand) Help() string {
	return withExample("", `close 5f0c9a1be27d4c33 --note "muted for a day"`)
}

func (c *closeCommand) Run(env *cli.Env) error {
	return c.act(env, func(tools *moderation.Tools) (moderation.Done, error) {
		return tools.CloseReport(env.Context, c.ID, c.Note)
	})
}

type voidCommand struct {
	dataFlags

	MatchID string `arg:"" name:"match-id" help:"The match's id, as on its page."`
	Reason  string `placeholder:"TEXT" help:"Why, for the log of acts."`
}

func (*voidCommand) Help() string {
	return withExample("Every rating becomes what it would be if the match had never been played. The match and its replay stay. This cannot be undone.",
		`void MATCH_ID --reason "thrown on purpose"`)
}

func (c *voidCommand) Run(env *cli.Env) error {
	return c.act(env, func(tools *moderation.Tools) (moderation.Done, error) {
		return tools.Void(env.Context, c.MatchID, c.Reason)
	})
}

type seasonStartCommand struct {
	dataFlags

	Name string `placeholder:"TEXT" help:"The new season's name."`
}

func (*seasonStartCommand) Help() string {
	return withExample("Everyone starts again with a new player's rating. This cannot be undone.", `season start --name "Spring"`)
}

func (c *seasonStartCommand) Run(env *cli.Env) error {
	return c.act(env, func(tools *moderation.Tools) (moderation.Done, error) { return tools.StartSeason(env.Context, c.Name) })
}

type forgetCommand struct{ playerFlags }

func (*forgetCommand) Help() string {
	return withExample("The player's matches stay for their opponents, with neither the key nor the name. Any ban of the player ends. "+
		"This cannot be undone, and does not reach backups.", "forget KEY")
}

func (c *forgetCommand) Run(env *cli.Env) error {
	return c.act(env, func(tools *moderation.Tools) (moderation.Done, error) { return tools.Forget(env.Context, c.Key) })
}

type exportCommand struct {
	playerFlags

	Out string `placeholder:"FILE.zip" help:"Write a new zip file, which has the player's replays too."`
}

func (*exportCommand) Help() string {
	return withExample("Without --out, it prints the records as JSON.", "export KEY --out player.zip")
}

func (c *exportCommand) Run(env *cli.Env) error {
	return moderate(env, &c.dataFlags, func(tools *moderation.Tools) (moderation.Export, error) {
		export, err := tools.Export(env.Context, c.Key)
		if err == nil && c.Out != "" {
			err = c.writeZip(env, tools, export)
		}
		return export, err
	}, func(export moderation.Export) string {
		if c.Out != "" {
			return fmt.Sprintf("Wrote the records of %v to %s.", export.Player, c.Out)
		}
		var text strings.Builder
		_ = export.WriteJSON(&text) // a Builder never fails
		return text.String()
	})
}

func (c *exportCommand) writeZip(env *cli.Env, tools *moderation.Tools, export moderation.Export) error {
	file, err := os.OpenFile(c.Out, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return cli.Usage(fmt.Errorf("%w; give --out a new file in a folder that exists", err))
	}
	if err := errors.Join(tools.WriteZip(env.Context, export, file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(c.Out))
	}
	return nil
}
