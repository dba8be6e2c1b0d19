package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/backstep/backstep/game/framedata"
	"github.com/backstep/backstep/relay/cli"
)

type framesCommand struct {
	Fighter string `arg:"" help:"The fighter's name; backstep check lists them."`
	contentFlags
	CSV bool `help:"Print CSV instead of a table."`
}

func (*framesCommand) Help() string {
	return `The figures are measured by running the simulation. Startup counts the first active frame.
KD is a knockdown, with the advantage until the opponent is up again.

Example:

  backstep frames FIGHTER --csv > frames.csv`
}

type framesResult struct {
	Fighter string           `json:"fighter"`
	Moves   []framedata.Move `json:"moves"`
}

func (c *framesCommand) Run(env *cli.Env) error {
	if c.CSV && env.JSON {
		return cli.Usage(errors.New("--csv and --json cannot be used together; choose one"))
	}
	match, err := readMatch(c.source(), c.Fighter, c.Fighter, "")
	if err != nil {
		return cli.Usage(err)
	}
	moves := framedata.Measure(match)
	if c.CSV {
		return csv.NewWriter(env.Out).WriteAll(frameRecords(moves))
	}
	table, err := frameTable(moves)
	if err != nil {
		return err
	}
	return cli.Report(env, framesResult{Fighter: match.Fighters[0].Name, Moves: moves}, table)
}

// frameRecords needs no escaping for spreadsheets: the loader lets no name or input begin with a
// character that starts a formula.
func frameRecords(moves []framedata.Move) [][]string {
	records := [][]string{{
		"name", "kind", "inputs", "startup", "active", "recovery", "total",
		"on_hit", "on_block", "knockdown", "damage", "chip", "hits", "guard",
	}}
	for _, m := range moves {
		records = append(records, []string{
			m.Name, m.Kind, strings.Join(m.Inputs, " "),
			strconv.Itoa(m.Startup), strconv.Itoa(m.Active), strconv.Itoa(m.Recovery), strconv.Itoa(m.Total),
			formatAdvantage(m.OnHit, "%d", ""), formatAdvantage(m.OnBlock, "%d", ""), strconv.FormatBool(m.Knockdown),
			strconv.Itoa(m.Damage), strconv.Itoa(m.Chip), strconv.Itoa(m.Hits), m.Guard,
		})
	}
	return records
}

func frameTable(moves []framedata.Move) (string, error) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MOVE\tINPUT\tSTARTUP\tACTIVE\tRECOVERY\tON HIT\tON BLOCK\tDAMAGE\tGUARD")
	for _, m := range moves {
		onHit := formatAdvantage(m.OnHit, "%+d", "-")
		if m.Knockdown {
			onHit = "KD " + onHit
		}
		fmt.Fprintf(table, "%s\t%s\t", m.Name, strings.Join(m.Inputs, " "))
		if m.Startup == 0 {
			fmt.Fprintf(table, "-\t-\t%d\t-\t-\t-\t-\n", m.Recovery)
			continue
		}
		fmt.Fprintf(table, "%d\t%d\t%d\t%s\t%s\t%d\t%s\n", m.Startup, m.Active, m.Recovery,
			onHit, formatAdvantage(m.OnBlock, "%+d", "-"), m.Damage, m.Guard)
	}
	err := table.Flush()
	return text.String(), err
}

func formatAdvantage(frames *int, format, none string) string {
	if frames == nil {
		return none
	}
	return fmt.Sprintf(format, *frames)
}
