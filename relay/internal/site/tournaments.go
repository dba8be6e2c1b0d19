package site

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/store"
)

const noTournament = "There is no such tournament. The relay may have deleted it for its age."

type tournamentList struct {
	Tournaments []store.ListedTournament `json:"tournaments"`
	Next        string                   `json:"next,omitempty"`
}

func (s *site) readTournaments(r *http.Request, limit int) (tournamentList, error) {
	listed, err := s.store.Tournaments(r.Context(), store.Selection{After: r.URL.Query().Get("after"), Limit: limit + 1})
	list := tournamentList{Tournaments: append([]store.ListedTournament{}, listed...)}
	if len(listed) > limit {
		list.Tournaments, list.Next = listed[:limit], listed[limit-1].ID
	}
	return list, err
}

func (s *site) tournaments(r *http.Request) (tournamentList, error) {
	return s.readTournaments(r, pageMatches)
}

func (s *site) apiTournaments(r *http.Request) (tournamentList, error) {
	limit, err := limitOf(r)
	if err != nil {
		return tournamentList{}, err
	}
	return s.readTournaments(r, limit)
}

func (s *site) apiTournament(r *http.Request) (bracket.Report, error) {
	id, _ := tournament.ParseID(r.PathValue("id")) // one that is malformed is not found
	t, err := s.store.Tournament(r.Context(), id)
	if err != nil {
		return bracket.Report{}, orMissing(err, noTournament)
	}
	return t.Report(), nil
}

type tournamentPage struct {
	bracket.Report
	// Table has the entrants, from those who are doing best.
	Table    []bracket.EntrantReport
	Sections []bracketSection
}

type bracketSection struct {
	Title  string
	Rounds []bracketRound
}

type bracketRound struct {
	Name string
	// Cells has nil for a bye.
	Cells []*setCell
	// Onward is the kind of line to the next round: "merge", "straight" or none.
	Onward string
}

type setCell struct {
	bracket.SetReport
	Sides [2]setSide
	// Fed is set if a line comes from the round before.
	Fed bool
}

type setSide struct {
	// Entrant is nil until the side is known, and Awaited then says who it will be.
	Entrant   *bracket.EntrantReport
	Awaited   string
	Score     int
	Won, Lost bool
}

func (s *site) tournament(r *http.Request) (tournamentPage, error) {
	report, err := s.apiTournament(r)
	page := tournamentPage{Report: report, Table: slices.Clone(report.Entrants)}
	slices.SortStableFunc(page.Table, func(a, b bracket.EntrantReport) int { return a.Compare(b.Entrant) })
	for _, section := range tournament.Arrange(setsOf(&report)) {
		laid := bracketSection{Title: section.Title(report.Format)}
		for i, round := range section.Rounds {
			column := bracketRound{Name: round[0].RoundName, Cells: make([]*setCell, round[0].Rows)}
			if i+1 < len(section.Rounds) && report.Format != tournament.RoundRobin {
				column.Onward = map[bool]string{true: "straight", false: "merge"}[section.Rounds[i+1][0].Rows == round[0].Rows]
			}
			for _, set := range round {
				column.Cells[set.Row-1] = newSetCell(&report, set.Number)
			}
			laid.Rounds = append(laid.Rounds, column)
		}
		page.Sections = append(page.Sections, laid)
	}
	return page, err
}

func setsOf(report *bracket.Report) (sets []tournament.Set) {
	for _, set := range report.Sets {
		sets = append(sets, set.Set)
	}
	return sets
}

func newSetCell(report *bracket.Report, number int) *setCell {
	cell := &setCell{SetReport: report.Sets[number-1]}
	for i, source := range cell.From {
		side := setSide{Awaited: source.Title(), Score: cell.Score[i], Won: cell.Winner == i+1}
		side.Lost = cell.State == tournament.Decided && !side.Won
		if seed := cell.Entrants[i]; seed > 0 {
			side.Entrant = &report.Entrants[seed-1]
		}
		cell.Sides[i] = side
		cell.Fed = cell.Fed || source.Set > 0 && report.Sets[source.Set-1].Section == cell.Section
	}
	return cell
}

// Remark says how the set stands, unless it was simply played or is still far off.
func (c *setCell) Remark() string {
	if c.Disputed {
		return "Disputed"
	}
	return cmp.Or(c.Decision.Title(), map[tournament.SetState]string{tournament.Called: "Called", tournament.Playing: "Live"}[c.State])
}
