// Package tournament describes a relay's tournaments as its players see them. A [View] comes from
// netplay's Relay.Tournament, and docs/tournaments.md has the rules.
//
// Two entrants meet in a set, which is a series of matches. Entrants and sets are numbered from 1, and 0 stands for
// none. All text is safe to print. Later releases may add values to each kind of constant.
package tournament

import (
	"fmt"
	"time"
)

// Format is who meets whom.
type Format string

// The formats.
const (
	Single     Format = "single"
	Double     Format = "double"
	RoundRobin Format = "round-robin"
)

// Title names the format for a person.
func (f Format) Title() string {
	switch f {
	case Single:
		return "Single elimination"
	case Double:
		return "Double elimination"
	case RoundRobin:
		return "Round robin"
	}
	return string(f)
}

// State is how far a tournament has got. It goes from Open to Running to Finished, unless it is Cancelled. An
// organiser's correction can take it from Finished back to Running.
type State string

// The states.
const (
	Open      State = "open"
	Running   State = "running"
	Finished  State = "finished"
	Cancelled State = "cancelled"
)

// Over reports that no more will be played.
func (s State) Over() bool { return s == Finished || s == Cancelled }

// Summary is a tournament's line in a list.
type Summary struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Game    string `json:"game"`
	Format  Format `json:"format"`
	FirstTo int    `json:"first_to"`
	State   State  `json:"state"`
	// CheckIn is set once entrants must check in to be in the draw.
	CheckIn      bool `json:"check_in"`
	EntrantCount int  `json:"entrant_count"`
	MaxEntrants  int  `json:"max_entrants"`
}

// Status is an entrant's part in a tournament.
type Status string

// The statuses.
const (
	Entered      Status = "entered"
	CheckedIn    Status = "checked_in"
	Withdrawn    Status = "withdrawn"
	Disqualified Status = "disqualified"
)

// Left reports that the entrant plays no more sets, whatever the results so far.
func (s Status) Left() bool { return s == Withdrawn || s == Disqualified }

// Entrant is one player in a tournament.
type Entrant struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	// Place is 0 until it is certain. Entrants who go out in the same round share one.
	Place int `json:"place,omitempty"`
	// Won and Lost count sets.
	Won  int `json:"won"`
	Lost int `json:"lost"`
}

// Section is a part of a bracket.
type Section string

// The sections. Main is the whole of a single elimination or a round robin.
const (
	Main       Section = "main"
	Winners    Section = "winners"
	Losers     Section = "losers"
	GrandFinal Section = "grand_final"
)

// Source says that one side of a set is the winner, or the loser, of an earlier one. It is zero for a side that the
// draw has filled.
type Source struct {
	Set   int  `json:"set,omitempty"`
	Loser bool `json:"loser,omitempty"`
}

// Title says who is awaited.
func (s Source) Title() string {
	if s.Loser {
		return fmt.Sprintf("Loser of set %d", s.Set)
	}
	return fmt.Sprintf("Winner of set %d", s.Set)
}

// Position is where a set stands in the bracket.
type Position struct {
	Section Section `json:"section"`
	// Round counts from 1 within the section.
	Round     int    `json:"round"`
	RoundName string `json:"round_name"`
	// Row counts from 1 among the round's Rows. A bye leaves its row without a set.
	Row  int       `json:"row"`
	Rows int       `json:"rows"`
	From [2]Source `json:"from,omitzero"`
}

// SetState is how far a set has got.
type SetState string

// The states of a set. Skipped is that of a grand final's reset which was not needed.
const (
	Waiting SetState = "waiting"
	Called  SetState = "called"
	Playing SetState = "playing"
	Decided SetState = "decided"
	Skipped SetState = "skipped"
)

// Decision is what decided a set.
type Decision string

// The decisions.
const (
	ByPlay      Decision = "play"
	ByDraws     Decision = "draws"
	ByNoShow    Decision = "no_show"
	ByWalkover  Decision = "walkover"
	ByOrganiser Decision = "organiser"
)

// Title is a remark for a set that was not simply played, or is empty.
func (d Decision) Title() string {
	return map[Decision]string{ByDraws: "After draws", ByNoShow: "No-show", ByWalkover: "Walkover", ByOrganiser: "Organiser's ruling"}[d]
}

// Set is one meeting of two entrants.
type Set struct {
	Number int `json:"number"`
	Position
	State SetState `json:"state"`
	// Entrants and Score are by side.
	Entrants [2]int `json:"entrants"`
	Score    [2]int `json:"score"`
	// Winner is a side. It is 0 for a decided set of a round robin that neither entrant came to.
	Winner   int      `json:"winner"`
	Decision Decision `json:"decision,omitempty"`
	// Stalled is set while the set is Called, if both entrants have been ready and their match has not begun.
	Stalled bool `json:"stalled,omitempty"`
	// Matches are ids, in the order played. While the set is Playing, the last is running.
	Matches []string `json:"matches,omitempty"`
}

// Call asks an entrant to come and play one match. It is zero when there is none.
type Call struct {
	Set int `json:"set"`
	// Room is new for each match. Give it to netplay's Relay.AnswerCall.
	Room string `json:"room"`
	// TimeLeft is how long the entrant has to be ready there, before it loses the set.
	TimeLeft time.Duration `json:"time_left_ns"`
}

// View is a whole tournament. Its slices are shared, and must not be changed.
type View struct {
	Summary
	// Entrants are in the order of entry until the start, and then of their seeds.
	Entrants []Entrant
	Sets     []Set
	// You is our number among the entrants.
	You  int
	Call Call
}

// Entrant returns the one with that number, or else a zero one.
func (v *View) Entrant(number int) Entrant {
	if number < 1 || number > len(v.Entrants) {
		return Entrant{}
	}
	return v.Entrants[number-1]
}

// Set returns the one with that number, or else a zero one.
func (v *View) Set(number int) Set {
	if number < 1 || number > len(v.Sets) {
		return Set{}
	}
	return v.Sets[number-1]
}
