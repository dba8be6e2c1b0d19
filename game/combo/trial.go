package combo

import (
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/roster"
)

// The most characters in a title, and in the text under it, that a screen has room for.
const (
	MaxTitle = 32
	MaxText  = 160
)

// Trial is what makes a combo one that players are offered.
type Trial struct {
	// Number orders a fighter's trials. It is 0 for a combo that is only a test.
	Number      int32
	Title, Text string
}

func readTrial(t *datafile.Table) Trial {
	trial := Trial{Title: t.Prose("title", MaxTitle), Text: t.Prose("text", MaxText)}
	if t.Has("trial") {
		trial.Number = t.Int("trial", datafile.Range{Min: 1, Max: 999})
	}
	return trial
}

// ReadSetup reads the keys that say whom one of the roster's fighters faces, where, and with how much meter.
func ReadSetup(t *datafile.Table, content *roster.Roster, fighter string) (*roster.Match, fight.State) {
	pick := func(key, fallback string, known []string) string {
		return known[t.Choice(key, slices.Index(known, fallback), known)]
	}
	// All the names are the roster's own.
	m, _ := content.Match(fighter, pick("against", fighter, content.Fighters()), pick("stage", content.Stages()[0], content.Stages()))
	return m, readStart(t, m)
}

// Read reads a combo that stands in another kind of file, where it needs no hits or damage. Call play only if the
// table had no mistake. It reports to the table if the combo does not work.
func Read(t *datafile.Table, name string, content *roster.Roster, fighter string) (play func() (Combo, bool)) {
	c := readTest(t, name, content, fighter)
	c.anyFigures = true
	return c.check
}

// Escape makes side 2 start any of the escapes that they can on this frame.
func Escape(s *fight.State, m *roster.Match, escapes []*roster.Command) {
	for _, escape := range escapes {
		if s.Fighters[1].Hitstop == 0 && s.Allows(m, 2, escape) {
			s.Start(m, 2, escape.Move)
		}
	}
}
