package modes

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"

	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/roster"
)

const (
	versusFile = "versus.toml"
	maxChoices = 16
	// These two are the limits of system.toml.
	maxRounds  = 9
	maxSeconds = 999
	maxFirstTo = 99
)

// Versus has the values that two players at one machine can choose from, each in rising order.
type Versus struct {
	// Rounds are those needed to win a match. It and Seconds include the game's own.
	Rounds, Seconds []int32
	// FirstTo are the matches needed to win a set. It includes 0, for a set with no end.
	FirstTo []int32
}

// ReadVersus returns a game's options, or if it has none or they have a mistake, the built-in game's.
func ReadVersus(fsys fs.FS, system *roster.System) (Versus, []roster.Problem) {
	return readOwnOrBuiltin(fsys, versusFile, func(t *datafile.Table) Versus {
		choices := func(key string, usual, most int32) []int32 {
			values := append(t.Ints(key, maxChoices, datafile.Range{Min: 1, Max: most}), usual)
			slices.Sort(values)
			return slices.Compact(values)
		}
		return Versus{
			Rounds:  choices("rounds", system.Round.Wins, maxRounds),
			Seconds: choices("seconds", system.Round.Seconds, maxSeconds),
			FirstTo: choices("first_to", 0, maxFirstTo),
		}
	})
}

// WithRounds returns a match that needs other numbers of rounds and seconds. They are changed in its encoded data
// too, so that its replay verifies in any release.
func WithRounds(m *roster.Match, rounds, seconds int32) (*roster.Match, error) {
	if rounds == m.System.Round.Wins && seconds == m.System.Round.Seconds {
		return m, nil
	}
	data := m.Encode()
	// The constants are the first file. In their canonical text each table is one line, with its keys in order.
	at := regexp.MustCompile(`(?m)^round=\{.*seconds=(\d+),.*wins=(\d+)`).FindSubmatchIndex(data)
	if at == nil {
		return nil, fmt.Errorf("the data of the match on %s has no round table", m.Stage.Name)
	}
	changed, err := roster.DecodeMatch(fmt.Appendf(nil, "%s%d%s%d%s", data[:at[2]], seconds, data[at[3]:at[4]], rounds, data[at[5]:]))
	if err != nil {
		return nil, err
	}
	return &roster.Match{System: changed.System, Stage: m.Stage, Fighters: m.Fighters}, nil
}

// Set is the score of a series of matches between two players.
type Set struct {
	// FirstTo is the matches needed to win, or 0 if the set has no end.
	FirstTo int32
	Wins    [2]int32
}

// Record counts a match that side 1 or 2 won. A draw, 0, counts for neither.
func (s *Set) Record(winner int) {
	if winner != 0 && s.Winner() == 0 {
		s.Wins[winner-1]++
	}
}

// Winner is the side, 1 or 2, that has won the set, or 0.
func (s *Set) Winner() int {
	return 1 + slices.IndexFunc(s.Wins[:], func(wins int32) bool { return s.FirstTo > 0 && wins >= s.FirstTo })
}
