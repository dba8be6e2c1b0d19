// Package display is what the game and the relay's site share in drawing a tournament. Its API is not promised.
package display

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/backstep/backstep/netplay/tournament"
)

// Part is one section of a bracket, ready to be drawn.
type Part struct {
	Section tournament.Section
	// Rounds are in order, and none is empty.
	Rounds [][]tournament.Set
}

// Arrange groups sets by section and round. It leaves out a set that was Skipped.
func Arrange(sets []tournament.Set) (parts []Part) {
	for _, set := range sets {
		if set.State == tournament.Skipped {
			continue
		}
		at := slices.IndexFunc(parts, func(part Part) bool { return part.Section == set.Section })
		if at < 0 {
			at, parts = len(parts), append(parts, Part{Section: set.Section})
		}
		rounds := parts[at].Rounds
		if len(rounds) == 0 || rounds[len(rounds)-1][0].Round != set.Round {
			rounds = append(rounds, nil)
		}
		rounds[len(rounds)-1] = append(rounds[len(rounds)-1], set)
		parts[at].Rounds = rounds
	}
	return parts
}

// CompareEntrants orders entrants for a table: first those who are still in, by their sets, and then the others by place.
func CompareEntrants(e, other tournament.Entrant) int {
	if e.Place > 0 || other.Place > 0 {
		return cmp.Compare(e.Place, other.Place)
	}
	return cmp.Or(cmp.Compare(other.Won, e.Won), cmp.Compare(e.Lost, other.Lost))
}

// Remark says how a set stands, unless it was simply played or has yet to be called.
func Remark(s tournament.Set) string {
	if s.Stalled {
		return "Cannot start"
	}
	return cmp.Or(s.Decision.Title(), map[tournament.SetState]string{tournament.Called: "Called", tournament.Playing: "Live"}[s.State])
}

// ScoreText is what a bracket shows beside the entrant with index 0 or 1: their wins, or W for a set won with none.
func ScoreText(s tournament.Set, index int) string {
	switch {
	case s.State == tournament.Waiting:
		return ""
	case s.Winner == index+1 && s.Score[index] == 0:
		return "W"
	}
	return strconv.Itoa(s.Score[index])
}
