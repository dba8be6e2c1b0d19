package bracket

import (
	"cmp"
	"slices"
	"strings"

	"github.com/backstep/backstep/netplay/tournament"
)

// Report is a tournament as the HTTP API and the commands give it. Scripts rely on its JSON fields.
type Report struct {
	tournament.Summary
	NoShowSeconds int             `json:"no_show_seconds"`
	Entrants      []EntrantReport `json:"entrants"`
	// Standings are the entrants who have a place, best first.
	Standings []EntrantReport `json:"standings"`
	Sets      []SetReport     `json:"sets"`
}

// EntrantReport is one entrant. A forgotten one has no key.
type EntrantReport struct {
	tournament.Entrant
	Key  Key `json:"key,omitzero"`
	Seed int `json:"seed,omitempty"`
	// Dropped marks one who has not left, but is no longer called because of their no-shows.
	Dropped bool `json:"dropped,omitempty"`
}

// Forgotten reports that the entrant's name and key have been erased.
func (e EntrantReport) Forgotten() bool { return e.Key == Key{} }

// SetReport is one set.
type SetReport struct {
	tournament.Set
	Matches  []Match `json:"matches"`
	Disputed bool    `json:"disputed,omitempty"`
}

// Describe tells an organiser how the set stands, given the name of any winner.
func (s SetReport) Describe(winner string) string {
	state := string(s.State)
	if s.Winner > 0 {
		state = "won by " + winner
	}
	if remark := s.Decision.Title(); remark != "" {
		state += ", " + strings.ToLower(remark)
	}
	if s.Stalled {
		state += "; CANNOT START, though both were ready: compare their packs"
	}
	if s.Disputed {
		state += "; DISPUTED by a later verdict"
	}
	return state
}

// Report describes the tournament in full.
func (t *Tournament) Report() Report {
	view, gone := t.View(), t.gone()
	report := Report{Summary: view.Summary, NoShowSeconds: int(t.NoShow.Seconds()), Entrants: []EntrantReport{}, Sets: []SetReport{}}
	for i, entrant := range view.Entrants {
		line := EntrantReport{Entrant: entrant, Key: t.Entrants[i].Key, Dropped: gone[i+1] && !entrant.Status.Left()}
		if len(t.Sets) > 0 {
			line.Seed = i + 1
		}
		report.Entrants = append(report.Entrants, line)
	}
	report.Standings = slices.DeleteFunc(slices.Clone(report.Entrants), func(e EntrantReport) bool { return e.Place == 0 })
	slices.SortStableFunc(report.Standings, func(a, b EntrantReport) int { return cmp.Compare(a.Place, b.Place) })
	for i, set := range view.Sets {
		report.Sets = append(report.Sets, SetReport{set, append([]Match{}, t.Sets[i].Matches...), t.Sets[i].Disputed})
	}
	return report
}
