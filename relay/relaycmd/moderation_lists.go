package relaycmd

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/relay/internal/moderation"
	"github.com/backstep/backstep/relay/internal/store"
)

const maxListed = 10000

func minute(t time.Time) string { return t.Format("2006-01-02 15:04") }

// playerCell is empty for no player.
func playerCell(player moderation.Player) string {
	if player.Key == (moderation.Key{}) {
		return ""
	}
	return player.String()
}

type liveCommand struct{ dataFlags }

func (*liveCommand) Help() string {
	return withExample("It covers every relay of a service, and is a few seconds old at most.", "live --data /var/lib/${game}")
}

func (c *liveCommand) Run(env *cli.Env) error {
	return moderate(env, &c.dataFlags, func(tools *moderation.Tools) (moderation.Live, error) { return tools.Live(env.Context) },
		func(live moderation.Live) string {
			return table("No one is connected.", "ROOM\tNAME\tDOING\tRELAY\tADDRESS\tKEY", live.Clients, func(c moderation.Client) []string {
				return []string{c.Room, c.Shown(), string(c.Activity), c.Relay, c.Address, c.Key.String()}
			})
		})
}

type playersCommand struct {
	dataFlags

	Text string `arg:"" help:"A part of a name, in any case and with or without accents, or six or more of a key's first digits."`
}

func (*playersCommand) Help() string {
	return withExample("It finds up to 100 players who have a rating, or have connected in the last 7 days.", "players mika")
}

type playersResult struct {
	Players []moderation.Player `json:"players"`
}

func (c *playersCommand) Run(env *cli.Env) error {
	return moderate(env, &c.dataFlags, func(tools *moderation.Tools) (result playersResult, err error) {
		result.Players, err = tools.FindPlayers(env.Context, c.Text)
		return result, err
	}, func(result playersResult) string {
		return table("No player matches.", "KEY\tNAME", result.Players, func(p moderation.Player) []string { return []string{p.Key.String(), p.Shown()} })
	})
}

// pageFlags pick from a list that is newest first.
type pageFlags struct {
	dataFlags

	Player moderation.Key `placeholder:"KEY" help:"Only those about this player."`
	Limit  int            `default:"50" placeholder:"N" help:"How many (default 50)."`
	After  string         `placeholder:"ID" help:"Go on after the one with this id."`
}

func (f *pageFlags) Validate() error {
	if f.Limit < 1 || f.Limit > maxListed {
		return fmt.Errorf("--limit is 1 to %d", maxListed)
	}
	return nil
}

func (f *pageFlags) selection() store.Selection {
	return store.Selection{Player: f.Player, After: f.After, Limit: f.Limit}
}

type reportsCommand struct {
	pageFlags

	All bool `help:"List the closed ones too."`
}

func (*reportsCommand) Help() string { return withExample("", "reports --data /var/lib/${game}") }

type reportsResult struct {
	Reports []moderation.Report `json:"reports"`
}

func (c *reportsCommand) Run(env *cli.Env) error {
	return moderate(env, &c.dataFlags, func(tools *moderation.Tools) (result reportsResult, err error) {
		result.Reports, err = tools.Reports(env.Context, c.selection(), c.All)
		return result, err
	}, func(result reportsResult) string {
		return table("There are no such reports.", "ID\tUTC\tSTATE\tABOUT\tFROM\tTEXT", result.Reports, func(r moderation.Report) []string {
			return []string{r.ID, minute(r.Created), reportState(r), r.Reported.String(), r.Reporter.String(), r.Text}
		})
	})
}

func reportState(report moderation.Report) string {
	if report.Closed.IsZero() {
		return "open"
	}
	return "closed"
}

type reportCommand struct {
	dataFlags

	ID string `arg:"" help:"The report's id."`
}

func (*reportCommand) Help() string { return withExample("", "report 5f0c9a1be27d4c33") }

func (c *reportCommand) Run(env *cli.Env) error {
	return moderate(env, &c.dataFlags, func(tools *moderation.Tools) (moderation.Report, error) {
		return tools.Report(env.Context, c.ID)
	}, describeReport)
}

func describeReport(r moderation.Report) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Report %s, %s UTC, %s\n", r.ID, minute(r.Created), reportState(r))
	fmt.Fprintf(&text, "About  %v %v\nFrom   %v %v\nText   %s\n", r.Reported, r.Reported.Key, r.Reporter, r.Reporter.Key, r.Text)
	if r.Note != "" {
		fmt.Fprintf(&text, "Note   %s\n", r.Note)
	}
	if r.Match != nil {
		fmt.Fprintf(&text, "Match  %s\n", describeMatch(r.Match))
	}
	return text.String() + "\n" + table("The relay has no line from this player to the reporter.", "UTC\tFROM\tCHAT", r.Chat, func(line moderation.ChatLine) []string {
		return []string{line.Said.Format(time.TimeOnly), line.String(), line.Text}
	})
}

func describeMatch(match *moderation.Match) string {
	players := make([]string, len(match.Players))
	for i, player := range match.Players {
		players[i] = player.String()
	}
	text := fmt.Sprintf("%s, %s: %s", match.ID, match.Verdict, strings.Join(players, " vs "))
	if !match.Group && match.Winner != 0 { // a group's winner is a seat, which several players may have had
		text += ", won by " + players[match.Winner-1]
	}
	return text
}

type ordersCommand struct{ dataFlags }

func (*ordersCommand) Help() string { return withExample("", "orders --data /var/lib/${game}") }

type ordersResult struct {
	Orders []moderation.Order `json:"orders"`
}

func (c *ordersCommand) Run(env *cli.Env) error {
	return moderate(env, &c.dataFlags, func(tools *moderation.Tools) (result ordersResult, err error) {
		result.Orders, err = tools.Orders(env.Context)
		return result, err
	}, func(result ordersResult) string {
		return table("No orders are in force.", "ORDER\tKEY\tUNTIL\tTEXT", result.Orders, func(o moderation.Order) []string {
			return []string{string(o.Kind), o.Player.Key.String(), moderation.Until(o.Expires), o.Text}
		})
	})
}

type actsCommand struct{ pageFlags }

func (*actsCommand) Help() string { return withExample("", "acts --limit 20") }

type actsResult struct {
	Acts []moderation.Act `json:"acts"`
}

func (c *actsCommand) Run(env *cli.Env) error {
	return moderate(env, &c.dataFlags, func(tools *moderation.Tools) (result actsResult, err error) {
		result.Acts, err = tools.Acts(env.Context, c.selection())
		return result, err
	}, func(result actsResult) string {
		return table("There are no such acts.", "ID\tUTC\tBY\tACT\tPLAYER\tDETAIL", result.Acts, func(a moderation.Act) []string {
			return []string{a.ID, minute(a.Created), string(a.Source), a.Kind, playerCell(a.Player), strings.TrimSpace(a.Target + " " + a.Detail)}
		})
	})
}

type seasonListCommand struct {
	dataFlags

	Places uint16 `default:"10" placeholder:"N" help:"How many places of each final ladder (default 10)."`
}

func (*seasonListCommand) Help() string { return withExample("", "season list --places 3") }

type seasonsResult struct {
	Seasons []moderation.Season `json:"seasons"`
}

func (c *seasonListCommand) Run(env *cli.Env) error {
	return moderate(env, &c.dataFlags, func(tools *moderation.Tools) (result seasonsResult, err error) {
		result.Seasons, err = tools.Seasons(env.Context, int(c.Places))
		return result, err
	}, describeSeasons)
}

func describeSeasons(result seasonsResult) string {
	var text strings.Builder
	for index, season := range result.Seasons {
		fmt.Fprintln(&text, strings.TrimSpace(fmt.Sprintf("Season %d %s", season.Number, season.Name)))
		none := "No one was rated.\n"
		if index == 0 {
			none = "It is under way.\n"
		}
		fmt.Fprintln(&text, table(none, "GAME\tPLACE\tRATING\tPLAYER", season.Standings, func(s moderation.Standing) []string {
			return []string{s.Game, strconv.Itoa(s.Place), fmt.Sprintf("%.0f", s.Rating), s.String()}
		}))
	}
	return strings.TrimSpace(text.String())
}
