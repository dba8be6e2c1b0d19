package framedata_test

import (
	"fmt"
	"log"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/framedata"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

func Example() {
	content, err := roster.Builtin()
	if err != nil {
		log.Fatal(err)
	}
	match, err := content.Match("ash", "ash", "harbour")
	if err != nil {
		log.Fatal(err)
	}
	for _, move := range framedata.Measure(match) {
		if move.Name == "stand_light" {
			fmt.Printf("startup %d, %+d on hit, %+d on block\n", move.Startup, *move.OnHit, *move.OnBlock)
		}
	}
	// Output: startup 4, +5 on hit, +1 on block
}

func TestFiguresAreThoseWorkedOutFromTheTimelines(t *testing.T) {
	content, err := roster.Load(os.DirFS("../roster/testdata/format1"))
	require.NoError(t, err)
	m, err := content.Match("kit", "kit", "floor")
	require.NoError(t, err)
	rows := map[string]string{}
	for _, r := range framedata.Measure(m) {
		advantage := func(frames *int) string {
			if frames == nil {
				return "none"
			}
			return fmt.Sprintf("%+d", *frames)
		}
		if r.Knockdown {
			rows[r.Name] = fmt.Sprintf("%d %d %d KD %s %d %s", r.Startup, r.Active, r.Recovery, advantage(r.OnBlock), r.Damage, r.Guard)
		} else {
			rows[r.Name] = fmt.Sprintf("%d %d %d %s %s %d %s", r.Startup, r.Active, r.Recovery, advantage(r.OnHit), advantage(r.OnBlock), r.Damage, r.Guard)
		}
	}
	for name, want := range map[string]string{
		"jab":       "4 3 7 +5 +1 30 high",
		"flurry":    "8 10 13 +8 +2 280 high",
		"overhead":  "10 3 18 +0 -5 60 overhead",
		"sweep":     "8 3 20 KD -4 90 low",
		"fireball":  "10 1 20 +16 +11 100 high",
		"throw":     "5 3 20 KD none 120 throw",
		"air_grab":  "3 18 20 KD none 150 throw",
		"rekka_two": "8 1 22 KD -2 90 high",
		"jump_kick": "4 17 3 +17 +12 60 overhead",
		"dash":      "0 0 16 none none 0 ",
	} {
		assert.Equal(t, want, rows[name], name)
	}
}

// The table is measured against a stand-in target. This plays each grounded normal with real
// input against a real fighter, with both holding up to see who leaves the ground first.
func TestTheTableAgreesWithARealFight(t *testing.T) {
	content, err := roster.Builtin()
	require.NoError(t, err)
	for _, name := range content.Fighters() {
		m, err := content.Match(name, name, content.Stages()[0])
		require.NoError(t, err)
		rows := map[string]framedata.Move{}
		for _, row := range framedata.Measure(m) {
			rows[row.Name] = row
		}
		for _, c := range m.Fighters[0].Commands {
			move := &m.Fighters[0].Moves[c.Move]
			if c.Air || move.Kind != roster.Normal || cancelsByJumping(m.Fighters[0], move) {
				continue
			}
			row := rows[move.Name]
			assert.Equal(t, [3]int{row.Startup, *row.OnHit, row.Damage}, playOut(m, c), "%s %s", name, move.Name)
		}
	}
}

// cancelsByJumping reports whether holding up would cut the move short.
func cancelsByJumping(fighter *roster.Fighter, move *roster.Move) bool {
	return slices.ContainsFunc(fighter.Commands, func(c roster.Command) bool {
		return c.Text == "8" && slices.ContainsFunc(move.Cancels, func(cancel roster.Cancel) bool { return cancel.Into.Has(int(c.Move)) })
	})
}

// playOut returns a command's startup, advantage on hit and damage at close range.
func playOut(m *roster.Match, c roster.Command) (figures [3]int) {
	s := fight.New(m)
	s.Phase = fight.Fighting
	s.Fighters[0].Position.X, s.Fighters[1].Position.X = 0, 75*fixed.One
	s.Step(m, [2]fight.Input{fight.NewInput(append(c.Motion, 5)[0], c.Buttons, 1)})
	for figures[0] = 1; s.Fighters[1].Free(); figures[0]++ {
		s.Step(m, [2]fight.Input{})
	}
	var jumped [2]int32
	for jumped[0] == 0 || jumped[1] == 0 {
		s.Step(m, [2]fight.Input{fight.Up, fight.Up})
		for i := range jumped {
			if jumped[i] == 0 && s.Fighters[i].Action == fight.Prejump {
				jumped[i] = s.Frame
			}
		}
	}
	figures[1], figures[2] = int(jumped[1]-jumped[0]), int(m.Fighters[1].Health-s.Fighters[1].Health)
	return figures
}
