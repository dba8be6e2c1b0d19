package bracket

import (
	"fmt"
	"slices"
	"strings"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/wire"
)

// maxNoShows ends the calling of an entrant, so that one who has gone home does not hold up every round.
const maxNoShows = 2

// Set is one meeting of two entrants.
type Set struct {
	tournament.Position
	// LoserPlace is 0 unless losing the set puts an entrant out.
	LoserPlace int    `json:"loser_place,omitempty"`
	Entrants   [2]int `json:"entrants,omitzero"`
	// Called is set while the entrants are to play. No entrant is called to two sets at once.
	Called bool `json:"called,omitempty"`
	// Call numbers the set's rooms, of which each match has its own. Those before FirstCall were for a meeting that
	// has been undone, so their matches no longer count.
	Call      int     `json:"call,omitempty"`
	FirstCall int     `json:"first_call,omitempty"`
	Matches   []Match `json:"matches,omitempty"`
	Result    Result  `json:"result,omitzero"`
	// Disputed is set if the matches contradict the result, and it was too late to change it.
	Disputed bool `json:"disputed,omitempty"`
	// StalledCall is the latest call at which both entrants were ready and no match began, or is nil.
	StalledCall *int `json:"stalled_call,omitempty"`
}

// Result is zero until a set is decided.
type Result struct {
	By tournament.Decision `json:"by"`
	// Winner is a side. Only in a round robin can it be 0.
	Winner int     `json:"winner"`
	Score  [2]int  `json:"score"`
	Absent [2]bool `json:"absent,omitzero"`
}

// Decided reports that the set has a result.
func (s *Set) Decided() bool { return s.Result.By != "" }

// winnerAndLoser are 0 unless the set has a winner.
func (s *Set) winnerAndLoser() (winner, loser int) {
	if s.Result.Winner == 0 {
		return 0, 0
	}
	return s.Entrants[s.Result.Winner-1], s.Entrants[2-s.Result.Winner]
}

func (s *Set) betterSeed() (side int) {
	if s.Entrants[0] < s.Entrants[1] {
		return 1
	}
	return 2
}

func (s *Set) paired() bool { return s.Entrants[0] > 0 && s.Entrants[1] > 0 }

func (s *Set) isReset() bool { return s.Section == tournament.GrandFinal && s.Round == 2 }

// begun reports that undoing the set would lose a match, or an organiser's ruling.
func (s *Set) begun() bool { return len(s.Matches) > 0 || s.Result.By == tournament.ByOrganiser }

func (s *Set) undo() {
	if s.paired() {
		s.Call++
	}
	s.FirstCall, s.Called, s.Matches, s.Result, s.Disputed = s.Call, false, nil, Result{}, false
}

// skipped reports that the set is a grand final's reset, and that the unbeaten entrant has won the grand final.
func (t *Tournament) skipped(s *Set) bool {
	return s.isReset() && t.Sets[s.From[0].Set-1].Result.Winner == 1
}

// entrantsOf works out who is in a set from the sets that feed it.
func (t *Tournament) entrantsOf(s *Set) [2]int {
	if t.skipped(s) {
		return [2]int{}
	}
	entrants := s.Entrants
	for side, source := range s.From {
		if source.Set == 0 {
			continue
		}
		winner, loser := t.Sets[source.Set-1].winnerAndLoser()
		entrants[side] = winner
		if source.Loser {
			entrants[side] = loser
		}
	}
	return entrants
}

// settle follows every change. It carries the results forward, undoes each set whose entrants have changed, gives
// walkovers, and calls the sets that can be played. It returns the numbers of the begun sets that it undid.
func (t *Tournament) settle() (undone []int) {
	gone := t.gone()
	t.State = tournament.Finished
	for i := range t.Sets {
		s := &t.Sets[i]
		if entrants := t.entrantsOf(s); entrants != s.Entrants {
			if s.begun() {
				undone = append(undone, i+1)
			}
			s.undo()
			s.Entrants = entrants
		}
		if away := [2]bool{gone[s.Entrants[0]], gone[s.Entrants[1]]}; !s.Decided() && s.paired() && (away[0] || away[1]) {
			s.Result = t.unplayed(s, tournament.ByWalkover, away)
		}
		s.Called = s.Called && !s.Decided()
		if !s.Decided() && !t.skipped(s) {
			t.State = tournament.Running
		}
	}
	t.call()
	return undone
}

// gone says, by number, which entrants are no longer called.
func (t *Tournament) gone() []bool {
	noShows := make([]int, len(t.Entrants)+1)
	for i := range t.Sets {
		for side, absent := range t.Sets[i].Result.Absent {
			if absent {
				noShows[t.Sets[i].Entrants[side]]++
			}
		}
	}
	gone := make([]bool, len(noShows))
	for i, e := range t.Entrants {
		gone[i+1] = e.Status.Left() || noShows[i+1] >= maxNoShows
	}
	return gone
}

// unplayed decides a set against whoever is away. If both are, an elimination still needs someone to go on.
func (t *Tournament) unplayed(s *Set, by tournament.Decision, away [2]bool) Result {
	result := Result{By: by, Score: s.tally(t.FirstTo).Score}
	switch {
	case !away[0]:
		result.Winner = 1
	case !away[1]:
		result.Winner = 2
	case t.Format != tournament.RoundRobin:
		result.Winner = s.betterSeed()
	}
	return result
}

func (t *Tournament) call() {
	busy := make([]bool, len(t.Entrants)+1)
	for i := range t.Sets {
		if s := &t.Sets[i]; s.Called {
			busy[s.Entrants[0]], busy[s.Entrants[1]] = true, true
		}
	}
	for i := range t.Sets {
		if s := &t.Sets[i]; !busy[s.Entrants[0]] && !busy[s.Entrants[1]] && s.paired() && !s.Decided() {
			s.Called = true
			busy[s.Entrants[0]], busy[s.Entrants[1]] = true, true
		}
	}
}

// Calls returns the rooms to which entrants are called.
func (t *Tournament) Calls() (rooms []wire.SetRoom) {
	for i := range t.Sets {
		if t.Sets[i].Called {
			rooms = append(rooms, wire.SetRoom{Tournament: t.ID, Set: i + 1, Call: t.Sets[i].Call})
		}
	}
	return rooms
}

// Set returns the one with that number, or nil.
func (t *Tournament) Set(number int) *Set {
	if number < 1 || number > len(t.Sets) {
		return nil
	}
	return &t.Sets[number-1]
}

// Keys returns those of a paired set's entrants, by side.
func (t *Tournament) Keys(s *Set) [2]Key {
	return [2]Key{t.Entrants[s.Entrants[0]-1].Key, t.Entrants[s.Entrants[1]-1].Key}
}

// TimeOut decides a set against those who were absent from its room. It does nothing if that call is over, so any
// number of relays may report it.
func (t *Tournament) TimeOut(room wire.SetRoom, absent [2]bool) {
	s := t.Set(room.Set)
	if s == nil || !s.Called || s.Call != room.Call || absent == [2]bool{} {
		return
	}
	s.Result = t.unplayed(s, tournament.ByNoShow, absent)
	s.Result.Absent = absent
	t.settle()
}

// Stall notes that the match of a room does not begin, so that the organiser can see why its set waits.
func (t *Tournament) Stall(room wire.SetRoom) {
	if s := t.Set(room.Set); s != nil && s.Called && s.Call == room.Call {
		s.StalledCall = &room.Call
	}
}

// ListSets words set numbers, as in "sets 3, 5".
func ListSets(numbers []int) string {
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
	if len(numbers) == 1 {
		return "set " + list
	}
	return "sets " + list
}

// Correction is an organiser's ruling on a set.
type Correction struct {
	Set int
	// Winner is an entrant, or 0 to have the set played again from the start.
	Winner int
	// LoserScore is below the tournament's FirstTo.
	LoserScore int
	// UndoLater allows the undoing of later sets that have begun.
	UndoLater bool
}

// Correct applies a ruling. Each later set whose entrants change is undone. It returns those that had begun.
func (t *Tournament) Correct(c Correction) (undone []int, err error) {
	if err := t.require(tournament.Running, tournament.Finished); err != nil {
		return nil, err
	}
	trial := t.clone()
	s := trial.Set(c.Set)
	switch {
	case s == nil:
		return nil, Refuse("there is no set %d; the sets are 1 to %d", c.Set, len(t.Sets))
	case !s.paired():
		return nil, Refuse("set %d does not have its two entrants", c.Set)
	case c.Winner == 0:
		s.undo()
	case !slices.Contains(s.Entrants[:], c.Winner):
		return nil, Refuse("that entrant is not in set %d", c.Set)
	case c.LoserScore < 0 || c.LoserScore >= t.FirstTo:
		return nil, Refuse("in a set that is first to %d, the loser cannot have %d wins", t.FirstTo, c.LoserScore)
	default:
		side := slices.Index(s.Entrants[:], c.Winner)
		s.Result, s.Disputed = Result{By: tournament.ByOrganiser, Winner: side + 1}, false
		s.Result.Score[side], s.Result.Score[1-side] = t.FirstTo, c.LoserScore
	}
	undone = trial.settle()
	if len(undone) > 0 && !c.UndoLater {
		return nil, Refuse("that would undo what has been played in %s; allow it with --undo-later", ListSets(undone))
	}
	*t = *trial
	return undone, nil
}

// clone shares the entrants and each set's matches, which settle does not write to.
func (t *Tournament) clone() *Tournament {
	copied := *t
	copied.Sets = slices.Clone(t.Sets)
	return &copied
}
