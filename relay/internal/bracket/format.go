package bracket

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// formatVersion is that of the JSON in which a tournament is stored. The draw is stored too, so a later release may
// draw differently.
const formatVersion = 1

type stored struct {
	Version int `json:"version"`
	*Tournament
}

// Encode returns the tournament as it is stored.
func (t *Tournament) Encode() string {
	data, _ := json.Marshal(stored{formatVersion, t}) // these types always encode
	return string(data)
}

// Decode reads what Encode gave.
func Decode(data string) (*Tournament, error) {
	s := stored{Tournament: &Tournament{}}
	err := json.Unmarshal([]byte(data), &s)
	switch {
	case s.Version > formatVersion:
		return nil, fmt.Errorf("a stored tournament has version %d and this program knows up to %d, so update this program", s.Version, formatVersion)
	case err != nil || !s.sound():
		return nil, errors.New("a stored tournament is damaged")
	}
	return s.Tournament, nil
}

// sound reports that every number which is used as an index is within its range.
func (t *Tournament) sound() bool {
	within := func(most int, numbers ...int) bool { return slices.Min(numbers) >= 0 && slices.Max(numbers) <= most }
	for i := range t.Sets {
		s := &t.Sets[i]
		badMatch := slices.ContainsFunc(s.Matches, func(m Match) bool { return m.Outcome == Won && m.Winner != 1 && m.Winner != 2 })
		if badMatch || !within(len(t.Entrants), s.Entrants[:]...) || !within(i, s.From[0].Set, s.From[1].Set) || !within(2, s.Result.Winner) ||
			s.Row < 1 || s.Row > s.Rows || s.Called && !s.paired() || s.isReset() && s.From[0].Set == 0 {
			return false
		}
	}
	return t.FirstTo > 0
}
