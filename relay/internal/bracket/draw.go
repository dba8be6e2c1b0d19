package bracket

import (
	"fmt"
	"slices"

	"github.com/backstep/backstep/netplay/tournament"
)

// feed is what fills one side of a set: a seed, or an earlier set. The zero feed is a bye.
type feed struct {
	seed   int
	source tournament.Source
}

// draw returns the sets for that many entrants, each after those that feed it. A bye makes no set.
func draw(format tournament.Format, entrants int) []Set {
	d := &drawing{remaining: entrants, rounds: map[tournament.Section]int{}}
	switch format {
	case tournament.Single:
		d.single(entrants)
	case tournament.Double:
		d.double(entrants)
	default:
		d.roundRobin(entrants)
	}
	for i := range d.sets {
		if set := &d.sets[i]; set.RoundName == "" {
			set.RoundName = roundName(format, set.Position, d.rounds[set.Section])
		}
	}
	return d.sets
}

type drawing struct {
	sets []Set
	// remaining counts the entrants whom the rounds so far have not put out.
	remaining int
	rounds    map[tournament.Section]int
}

// seedOrder fills a first round so that the best two seeds can meet only in the final, the best four only in the
// semi-finals, and so on. The byes go to the best.
func seedOrder(entrants int) []feed {
	order := []int{1}
	for len(order) < entrants {
		var doubled []int
		for _, seed := range order {
			doubled = append(doubled, seed, 2*len(order)+1-seed)
		}
		order = doubled
	}
	feeds := make([]feed, len(order))
	for i, seed := range order {
		if seed <= entrants {
			feeds[i].seed = seed
		}
	}
	return feeds
}

// round pairs each feed with its neighbour.
func (d *drawing) round(section tournament.Section, feeds []feed) (winners, losers []feed) {
	before := len(d.sets)
	for row := range len(feeds) / 2 {
		a, b := feeds[2*row], feeds[2*row+1]
		switch bye := (feed{}); {
		case a == bye:
			winners, losers = append(winners, b), append(losers, bye)
		case b == bye:
			winners, losers = append(winners, a), append(losers, bye)
		default:
			d.sets = append(d.sets, Set{Entrants: [2]int{a.seed, b.seed}, Position: tournament.Position{
				Section: section, Round: d.rounds[section] + 1, Row: row + 1, Rows: len(feeds) / 2, From: [2]tournament.Source{a.source, b.source},
			}})
			winners = append(winners, feed{source: tournament.Source{Set: len(d.sets)}})
			losers = append(losers, feed{source: tournament.Source{Set: len(d.sets), Loser: true}})
		}
	}
	if len(d.sets) > before {
		d.rounds[section]++
	}
	return winners, losers
}

// knockout is a round whose losers are out, and share a place.
func (d *drawing) knockout(section tournament.Section, feeds []feed) (winners []feed) {
	before := len(d.sets)
	winners, _ = d.round(section, feeds)
	d.remaining -= len(d.sets) - before
	for i := before; i < len(d.sets); i++ {
		d.sets[i].LoserPlace = d.remaining + 1
	}
	return winners
}

func (d *drawing) single(entrants int) {
	for feeds := seedOrder(entrants); len(feeds) > 1; {
		feeds = d.knockout(tournament.Main, feeds)
	}
}

func (d *drawing) double(entrants int) {
	upper, lower := d.round(tournament.Winners, seedOrder(entrants))
	for round := 2; len(upper) > 1; round++ {
		lower = d.knockout(tournament.Losers, lower)
		var dropped []feed
		upper, dropped = d.round(tournament.Winners, upper)
		if round%2 == 0 { // so that those who drop do not at once meet someone whom they have beaten
			slices.Reverse(dropped)
		}
		lower = d.knockout(tournament.Losers, interleave(dropped, lower))
	}
	winner, loser := d.round(tournament.GrandFinal, []feed{upper[0], lower[0]})
	d.sets[len(d.sets)-1].RoundName = "Grand final"
	d.knockout(tournament.GrandFinal, []feed{loser[0], winner[0]})
	d.sets[len(d.sets)-1].RoundName = "Grand final reset"
}

func interleave(a, b []feed) (both []feed) {
	for i := range a {
		both = append(both, a[i], b[i])
	}
	return both
}

// roundRobin is the circle method: the first seed stays, and the others move round it by one each round.
func (d *drawing) roundRobin(entrants int) {
	circle := make([]feed, entrants+entrants%2)
	for i := range entrants {
		circle[i].seed = i + 1
	}
	last := len(circle) - 1
	for range last {
		var feeds []feed
		for i := range len(circle) / 2 {
			if circle[i].seed > 0 && circle[last-i].seed > 0 {
				feeds = append(feeds, circle[i], circle[last-i])
			}
		}
		d.round(tournament.Main, feeds)
		circle = slices.Concat(circle[:1], circle[last:], circle[1:last])
	}
}

func roundName(format tournament.Format, at tournament.Position, rounds int) string {
	names := []string{"Final", "Semi-finals", "Quarter-finals"}
	prefix := "Round"
	switch {
	case format == tournament.RoundRobin:
		names = nil
	case at.Section == tournament.Winners:
		names, prefix = []string{"Winners final", "Winners semi-finals"}, "Winners round"
	case at.Section == tournament.Losers:
		names, prefix = []string{"Losers final", "Losers semi-final"}, "Losers round"
	}
	if toGo := rounds - at.Round; toGo < len(names) {
		return names[toGo]
	}
	return fmt.Sprintf("%s %d", prefix, at.Round)
}
