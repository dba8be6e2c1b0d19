package site

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/tournament/display"
	"github.com/backstep/backstep/netplay/wire"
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
	id, _ := wire.ParseTournamentID(r.PathValue("id")) // one that is malformed is not found
	t, err := s.store.Tournament(r.Context(), id)
	if err != nil {
		return bracket.Report{}, orMissing(err, noTournament)
	}
	return t.Report(), nil
}

type tournamentPage struct {
	bracket.Report
	// Address, Fallback and Private are as on the home page.
	Address, Fallback string
	Private           bool
	// Table has the entrants, from those who are doing best.
	Table    []bracket.EntrantReport
	Sections []bracketSection
	// Played has the seeds of those who have a match, and so a page.
	Played map[int]bool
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
	Score     string
	Won, Lost bool
}

func (s *site) tournament(r *http.Request) (tournamentPage, error) {
	report, err := s.apiTournament(r)
	page := tournamentPage{Report: report, Table: slices.Clone(report.Entrants), Played: map[int]bool{}, Private: s.config.Private}
	page.Address, page.Fallback = s.joinAddresses(r)
	slices.SortStableFunc(page.Table, func(a, b bracket.EntrantReport) int { return display.CompareEntrants(a.Entrant, b.Entrant) })
	var sets []tournament.Set
	for _, set := range report.Sets {
		sets = append(sets, set.Set)
		if len(set.Matches) > 0 {
			page.Played[set.Entrants[0]], page.Played[set.Entrants[1]] = true, true
		}
	}
	for _, part := range display.Arrange(sets) {
		page.Sections = append(page.Sections, newBracketSection(&report, part))
	}
	return page, err
}

func newBracketSection(report *bracket.Report, part display.Part) bracketSection {
	titles := map[tournament.Section]string{tournament.Winners: "Winners' bracket", tournament.Losers: "Losers' bracket", tournament.GrandFinal: "Grand final"}
	section := bracketSection{Title: cmp.Or(titles[part.Section], "Sets")}
	for i, round := range part.Rounds {
		column := bracketRound{Name: round[0].RoundName, Cells: make([]*setCell, round[0].Rows)}
		switch {
		case i+1 == len(part.Rounds) || report.Format == tournament.RoundRobin:
		case part.Rounds[i+1][0].Rows == round[0].Rows:
			column.Onward = "straight"
		default:
			column.Onward = "merge"
		}
		for _, set := range round {
			column.Cells[set.Row-1] = newSetCell(report, set.Number)
		}
		section.Rounds = append(section.Rounds, column)
	}
	return section
}

func newSetCell(report *bracket.Report, number int) *setCell {
	cell := &setCell{SetReport: report.Sets[number-1]}
	for i, source := range cell.From {
		side := setSide{Awaited: source.Title(), Score: display.ScoreText(cell.Set, i), Won: cell.Winner == i+1}
		side.Lost = cell.State == tournament.Decided && !side.Won
		if seed := cell.Entrants[i]; seed > 0 {
			side.Entrant = &report.Entrants[seed-1]
		}
		cell.Sides[i] = side
		cell.Fed = cell.Fed || source.Set > 0 && report.Sets[source.Set-1].Section == cell.Section
	}
	return cell
}

// Remark is the set's, unless it is disputed.
func (c *setCell) Remark() string {
	if c.Disputed {
		return "Disputed"
	}
	return display.Remark(c.Set)
}
