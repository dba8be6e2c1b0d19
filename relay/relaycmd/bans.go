package relaycmd

import (
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/relay/internal/moderation"
	"github.com/backstep/backstep/relay/internal/store"
)

type banSubject struct{ store.Subject }

func (s *banSubject) UnmarshalText(text []byte) (err error) {
	s.Subject, err = moderation.ParseSubject(string(text))
	return err
}

type banCommand struct {
	dataFlags

	Subject     banSubject      `arg:"" help:"A player's key, as on their page; an address; or a prefix."`
	Reason      string          `placeholder:"TEXT" help:"What the player is told."`
	For         moderation.Term `placeholder:"TIME" help:"How long the ban lasts, such as 12h or 7d (default: until it is lifted)."`
	WithAddress bool            `help:"Ban the player's latest address too, and so everyone who shares it."`
}

func (*banCommand) Help() string {
	return withExample("Running relays see the ban within seconds. A banned player leaves the ladder. An IPv6 address stands for its /64. "+
		"Banning again replaces the reason and the time.", `ban 203.0.113.0/24 --reason "flooding the queue" --for 7d`)
}

func (c *banCommand) Run(env *cli.Env) error {
	return moderate(env, &c.dataFlags, func(tools *moderation.Tools) (moderation.Banned, error) {
		return tools.Ban(env.Context, c.Subject.Subject, c.For, c.Reason, c.WithAddress)
	}, func(banned moderation.Banned) string { return banned.Message })
}

type unbanCommand struct {
	dataFlags

	Subject banSubject `arg:"" help:"The key, address or prefix that was banned."`
}

func (*unbanCommand) Help() string {
	return withExample("Lifting a player's ban frees the addresses that were banned with them.", "unban 203.0.113.0/24")
}

type unbanResult struct {
	Subject string `json:"subject"`
	message string
}

func (c *unbanCommand) Run(env *cli.Env) error {
	return moderate(env, &c.dataFlags, func(tools *moderation.Tools) (unbanResult, error) {
		done, err := tools.Unban(env.Context, c.Subject.Subject)
		return unbanResult{c.Subject.String(), done.Message}, err
	}, func(result unbanResult) string { return result.message })
}

type bansCommand struct{ dataFlags }

func (*bansCommand) Help() string { return withExample("", "bans --data /var/lib/${game}") }

type bansResult struct {
	Bans []moderation.Ban `json:"bans"`
}

func (c *bansCommand) Run(env *cli.Env) error {
	return moderate(env, &c.dataFlags, func(tools *moderation.Tools) (result bansResult, err error) {
		result.Bans, err = tools.Bans(env.Context)
		return result, err
	}, func(result bansResult) string {
		return table("No one is banned.", "BANNED\tPLAYER\tUNTIL\tREASON", result.Bans, func(ban moderation.Ban) []string {
			return []string{ban.Subject, playerCell(ban.Player), moderation.Until(ban.Expires), ban.Reason}
		})
	})
}
