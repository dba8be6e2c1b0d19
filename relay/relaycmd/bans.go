package relaycmd

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf8"

	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/cli"
)

// maxReasonBytes fits in the refusal that a banned player is sent.
const maxReasonBytes = 200

// term is a positive length of time, which may be in days.
type term time.Duration

func (t *term) UnmarshalText(text []byte) error {
	const day, mostDays = 24 * time.Hour, 36500
	lower := strings.ToLower(strings.TrimSpace(string(text)))
	length, err := time.ParseDuration(lower)
	if count, isDays := strings.CutSuffix(lower, "d"); isDays {
		var days uint64
		days, err = strconv.ParseUint(count, 10, 64)
		length = time.Duration(min(days, mostDays)) * day
	}
	*t = term(length)
	if err != nil || length <= 0 {
		return fmt.Errorf("%q is not a length of time such as 30m, 12h or 7d", text)
	}
	return nil
}

type banResult struct {
	Subject string    `json:"subject"`
	Reason  string    `json:"reason"`
	Expires time.Time `json:"expires,omitzero"`
}

func (b banResult) until() string {
	if b.Expires.IsZero() {
		return "further notice"
	}
	return b.Expires.Format("2006-01-02 15:04 MST")
}

type banCommand struct {
	dataFlags

	Subject relay.BanSubject `arg:"" help:"A player's key, as on their page; an address; or a prefix."`
	Reason  string           `placeholder:"TEXT" help:"What the player is told."`
	For     term             `placeholder:"TIME" help:"How long the ban lasts, such as 12h or 7d (default: until it is lifted)."`
}

func (*banCommand) Help() string {
	return `Running relays see the ban within seconds. An IPv6 address stands for its /64. Banning again replaces the reason and the time.

Example:

  ${program} ban 203.0.113.0/24 --reason "flooding the queue" --for 7d`
}

func (c *banCommand) Run(env *cli.Env) error {
	ban := relay.Ban{Subject: c.Subject, Reason: strings.Join(strings.Fields(c.Reason), " ")}
	if len(ban.Reason) > maxReasonBytes || !utf8.ValidString(ban.Reason) {
		return cli.Usage(errors.New("--reason must be text of at most 200 bytes"))
	}
	if c.For > 0 {
		ban.Expires = time.Now().UTC().Add(time.Duration(c.For)).Truncate(time.Millisecond)
	}
	return c.withArchive(env.Context, func(archive *relay.Archive) error {
		if err := archive.Ban(env.Context, ban); err != nil {
			return err
		}
		result := banResult{ban.Subject.String(), ban.Reason, ban.Expires}
		return cli.Report(env, result, fmt.Sprintf("Banned %s until %s.", result.Subject, result.until()))
	})
}

type unbanCommand struct {
	dataFlags

	Subject relay.BanSubject `arg:"" help:"The key, address or prefix that was banned."`
}

func (*unbanCommand) Help() string {
	return `Example:

  ${program} unban 203.0.113.0/24`
}

type unbanResult struct {
	Subject string `json:"subject"`
}

func (c *unbanCommand) Run(env *cli.Env) error {
	return c.withArchive(env.Context, func(archive *relay.Archive) error {
		if err := archive.Unban(env.Context, c.Subject); err != nil {
			return err
		}
		return cli.Report(env, unbanResult{c.Subject.String()}, fmt.Sprintf("Lifted the ban of %v.", c.Subject))
	})
}

type bansCommand struct{ dataFlags }

func (*bansCommand) Help() string {
	return `Example:

  ${program} bans --data /var/lib/${game}`
}

type bansResult struct {
	Bans []banResult `json:"bans"`
}

func (c *bansCommand) Run(env *cli.Env) error {
	return c.withArchive(env.Context, func(archive *relay.Archive) error {
		bans, err := archive.Bans(env.Context)
		if err != nil {
			return err
		}
		result := bansResult{Bans: []banResult{}}
		if len(bans) == 0 {
			return cli.Report(env, result, "No one is banned.")
		}
		var text strings.Builder
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "BANNED\tUNTIL\tREASON")
		for _, ban := range bans {
			line := banResult{ban.Subject.String(), ban.Reason, ban.Expires}
			result.Bans = append(result.Bans, line)
			fmt.Fprintf(table, "%s\t%s\t%s\n", line.Subject, line.until(), line.Reason)
		}
		return errors.Join(table.Flush(), cli.Report(env, result, text.String()))
	})
}
