package bracket

import (
	"cmp"
	"slices"

	"github.com/backstep/backstep/netplay/tournament"
)

// record is one entrant's results. Slices of them are indexed by number, so the first is nobody's.
type record struct {
	won, lost int // sets
	// wonAmongTied counts the sets won against those who have won as many.
	wonAmongTied    int
	matchDifference int
	place           int
}

func (t *Tournament) records() []record {
	records := make([]record, len(t.Entrants)+1)
	for i := range t.Sets {
		s := &t.Sets[i]
		for side, number := range s.Entrants {
			r := &records[number]
			r.matchDifference += s.Result.Score[side] - s.Result.Score[1-side]
			if s.Result.Winner == side+1 {
				r.won++
			} else if s.Decided() {
				r.lost++
			}
		}
	}
	switch {
	case t.State == tournament.Cancelled:
	case t.Format != tournament.RoundRobin:
		t.placeByElimination(records)
	case t.State == tournament.Finished:
		t.placeByTable(records)
	}
	return records
}

func (t *Tournament) placeByElimination(records []record) {
	for i := range t.Sets {
		s := &t.Sets[i]
		if t.skipped(s) {
			s = &Set{LoserPlace: s.LoserPlace, Entrants: t.Sets[i-1].Entrants, Result: t.Sets[i-1].Result}
		}
		winner, loser := s.winnerAndLoser()
		if s.LoserPlace > 0 {
			records[loser].place = s.LoserPlace
		}
		if i == len(t.Sets)-1 {
			records[winner].place = 1
		}
	}
}

// placeByTable ranks by sets won, then sets won among those who are level, then matches won less lost, then seed.
func (t *Tournament) placeByTable(records []record) {
	for i := range t.Sets {
		if winner, loser := t.Sets[i].winnerAndLoser(); records[winner].won == records[loser].won {
			records[winner].wonAmongTied++
		}
	}
	order := make([]int, len(t.Entrants))
	for i := range order {
		order[i] = i + 1
	}
	slices.SortStableFunc(order, func(one, other int) int {
		a, b := records[one], records[other]
		return cmp.Or(cmp.Compare(b.won, a.won), cmp.Compare(b.wonAmongTied, a.wonAmongTied), cmp.Compare(b.matchDifference, a.matchDifference))
	})
	for i, number := range order {
		records[number].place = i + 1
	}
}

// Summary is the tournament's line in a list.
func (t *Tournament) Summary() tournament.Summary {
	return tournament.Summary{
		ID: t.ID, Name: t.Name, Game: t.Game, Format: t.Format, FirstTo: t.FirstTo, State: t.State,
		CheckIn: t.CheckIn, EntrantCount: len(t.Entrants), MaxEntrants: t.MaxEntrants,
	}
}

// View describes the tournament to someone who is not in it.
func (t *Tournament) View() tournament.View {
	view := tournament.View{Summary: t.Summary()}
	for i, r := range t.records()[1:] {
		e := t.Entrants[i]
		view.Entrants = append(view.Entrants, tournament.Entrant{Name: e.Name, Status: e.Status, Place: r.place, Won: r.won, Lost: r.lost})
	}
	for i := range t.Sets {
		view.Sets = append(view.Sets, t.describeSet(i+1))
	}
	return view
}

func (t *Tournament) describeSet(number int) tournament.Set {
	s := t.Set(number)
	set := tournament.Set{
		Number: number, Position: s.Position, State: tournament.Waiting, Entrants: s.Entrants,
		Score: s.tally(t.FirstTo).Score, Winner: s.Result.Winner, Decision: s.Result.By,
	}
	for _, match := range s.Matches {
		set.Matches = append(set.Matches, match.ID)
	}
	switch {
	case s.Decided():
		set.State, set.Score = tournament.Decided, s.Result.Score
	case t.skipped(s):
		set.State = tournament.Skipped
	case s.Called && len(s.Matches) > 0 && s.Matches[len(s.Matches)-1].Outcome == Live:
		set.State = tournament.Playing
	case s.Called:
		set.State = tournament.Called
		set.Stalled = s.StalledCall != nil && *s.StalledCall == s.Call
	}
	return set
}
