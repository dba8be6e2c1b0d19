package relaycmd

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/relay/internal/moderation"
	"github.com/backstep/backstep/relay/internal/store"
)

type listTournamentsCommand struct{ dataFlags }

func (*listTournamentsCommand) Help() string {
	return `Those that are open or running come first, and then the latest others, up to 48 in all.

Example:

  ${program} tournament list`
}

type tournamentsResult struct {
	Tournaments []store.ListedTournament `json:"tournaments"`
}

func (c *listTournamentsCommand) Run(env *cli.Env) error {
	return c.withStore(env.Context, func(db *store.Store) error {
		listed, err := db.CurrentTournaments(env.Context)
		if err != nil {
			return err
		}
		text := "There is no tournament."
		lines := []string{"ID\tSTATE\tFORMAT\tENTRANTS\tNAME"}
		for _, t := range listed {
			lines = append(lines, fmt.Sprintf("%s\t%s\t%s\t%d\t%s", t.ID, t.State, t.Format, t.EntrantCount, t.Name))
		}
		if len(listed) > 0 {
			text = alignColumns(lines)
		}
		return cli.Report(env, tournamentsResult{append([]store.ListedTournament{}, listed...)}, text)
	})
}

type showTournamentCommand struct{ oneTournament }

func (*showTournamentCommand) Help() string {
	return `With --json it prints what /api/tournaments/ID gives.

Example:

  ${program} tournament show 3fa9c2d1`
}

func (c *showTournamentCommand) Run(env *cli.Env) error {
	return c.report(env, (*moderation.Tools).Tournament, describeTournament)
}

func describeTournament(r moderation.Organised) string {
	lines := []string{fmt.Sprintf("%s: %s. %s, first to %d.", r.Name, r.State, r.Format.Title(), r.FirstTo), "", "#\tKEY\tSTATUS\tSETS\tPLACE\tNAME"}
	names := []string{"-"}
	for i, e := range r.Entrants {
		place := "-"
		if e.Place > 0 {
			place = strconv.Itoa(e.Place)
		}
		status := string(e.Status)
		if e.Dropped {
			status = "dropped"
		}
		names = append(names, cmp.Or(e.Name, "Nameless"))
		lines = append(lines, fmt.Sprintf("%d\t%.6s\t%s\t%d-%d\t%s\t%s", i+1, e.Key, status, e.Won, e.Lost, place, names[i+1]))
	}
	if len(r.Sets) > 0 {
		lines = append(lines, "", "SET\tROUND\tSIDE 1\tSIDE 2\tSCORE\tSTATE")
	}
	for _, s := range r.Sets {
		lines = append(lines, fmt.Sprintf("%d\t%s\t%s\t%s\t%d-%d\t%s",
			s.Number, s.RoundName, names[s.Entrants[0]], names[s.Entrants[1]], s.Score[0], s.Score[1], s.Describe(names[s.Entrants[max(s.Winner, 1)-1]])))
	}
	return alignColumns(lines)
}

func alignColumns(lines []string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(lines, "\n"))
	_ = table.Flush() // a strings.Builder never fails
	return text.String()
}
