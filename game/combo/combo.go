// Package combo reads the combos that a designer has written down as tests, and plays them.
// docs/fighter-format.md describes the file.
//
// It is exported for the commands' sake, and its Go names are not promised to later releases.
package combo

import (
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/pad"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

const (
	fileName     = "combos.toml"
	newestFormat = 2

	maxCombos = 64
	maxInputs = 64
	maxHits   = 200
)

// Combo is one that played as its designer expected. Side 1 of Match makes it.
type Combo struct {
	Name  string
	Match *roster.Match
	// Start is the state that it begins in, and Inputs is what side 1 held on each frame from there.
	Start        fight.State
	Inputs       []fight.Input
	Hits, Damage int32
	// Commands are its inputs as they were written, without the lines of a pad file.
	Commands []roster.Command
	// Escapes are the commands that the opponent enters as soon as they can.
	Escapes []*roster.Command
	Trial   Trial
}

// Check plays every fighter's combos. It returns those that did what they should, and a problem for each
// other one and each mistake in the files.
func Check(fsys fs.FS, content *roster.Roster) (passed []Combo, problems []roster.Problem) {
	for _, fighter := range content.Fighters() {
		own, mistakes := CheckFighter(fsys, content, fighter)
		passed = append(passed, own...)
		problems = append(problems, mistakes...)
	}
	return passed, problems
}

// CheckFighter is Check for one fighter.
func CheckFighter(fsys fs.FS, content *roster.Roster, fighter string) (passed []Combo, problems []roster.Problem) {
	var report datafile.Report
	if t := datafile.OpenOptional(&report, fsys, newestFormat, "fighters", fighter, fileName); t != nil {
		passed = checkFile(&report, t, content, fighter)
	}
	for _, problem := range report.Problems() {
		problems = append(problems, roster.Problem(problem))
	}
	return passed, problems
}

func checkFile(report *datafile.Report, file *datafile.Table, content *roster.Roster, fighter string) (passed []Combo) {
	names := slices.DeleteFunc(file.Keys(), func(key string) bool { return key == datafile.FormatKey })
	if len(names) > maxCombos {
		file.Failf("", "there are %d combos; the most is %d", len(names), maxCombos)
		return nil
	}
	before := len(report.Problems())
	var tests []test
	for _, name := range names {
		next := readTest(file.Table(name), name, content, fighter)
		next.Trial = readTrial(next.table)
		tests = append(tests, next)
	}
	file.Finish()
	if len(report.Problems()) > before {
		return nil
	}
	for i := range tests {
		if played, ok := tests[i].check(); ok {
			passed = append(passed, played)
		}
	}
	return passed
}

// test is a combo as it was written. Its Combo has what is expected.
type test struct {
	Combo
	table *datafile.Table
	steps []step
	// anyFigures is set if it may give any hits and damage.
	anyFigures bool
}

// step is one of a combo's inputs: a command, or else a line of a pad file.
type step struct {
	text    string
	command *roster.Command
	run     pad.Run
}

func readTest(t *datafile.Table, name string, content *roster.Roster, fighter string) test {
	m, start := ReadSetup(t, content, fighter)
	c := test{table: t, Combo: Combo{
		Name: name, Match: m, Start: start,
		Hits: t.IntOr("hits", 0, datafile.Range{Max: maxHits}), Damage: t.IntOr("damage", 0, datafile.Range{Max: roster.MaxPoints}),
	}}
	t.Require("inputs")
	t.Code("inputs", maxInputs, func(text string) (string, *datafile.Mistake) {
		next, err := parseStep(text, m.System)
		if err != nil {
			return "", &datafile.Mistake{Message: fmt.Sprintf("%s: %v", datafile.Quote(text), explain(err, text, m))}
		}
		c.steps = append(c.steps, next)
		if next.command != nil {
			c.Commands = append(c.Commands, *next.command)
		}
		return text, nil
	})
	opponent := m.Fighters[1]
	var moves []string
	for i := range opponent.Moves {
		moves = append(moves, opponent.Moves[i].Name)
	}
	for _, id := range t.Choices("escapes", moves) {
		for i := range opponent.Commands {
			if command := &opponent.Commands[i]; int(command.Move) == id {
				c.Escapes = append(c.Escapes, command)
			}
		}
	}
	return c
}

func parseStep(text string, system *roster.System) (step, error) {
	if !strings.Contains(text, " ") {
		command, err := system.ParseCommand(text)
		return step{text: command.Text, command: &command}, err
	}
	run, err := pad.ParseRun(text, system)
	if err == nil && run.Frames > roster.MaxFrames {
		err = fmt.Errorf("hold it for at most %d frames", roster.MaxFrames)
	}
	return step{text: text, run: run}, err
}

// explain rewords parseStep's error for the other ways in which players write combos down.
func explain(err error, text string, m *roster.Match) error {
	for _, command := range m.Fighters[0].Commands {
		if m.Fighters[0].Moves[command.Move].Name == text {
			return fmt.Errorf("that is a move's name; write its input, %q", command.Text)
		}
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" ,>", r) })
	for i, word := range words {
		command, wordErr := m.System.ParseCommand(word)
		if wordErr != nil || i == 0 && command.Buttons == 0 { // a bare number begins a pad file's line
			return err
		}
		words[i] = strconv.Quote(command.Text)
	}
	if len(words) > 1 {
		return fmt.Errorf("give each input an entry of its own, as in [%s]", strings.Join(words, ", "))
	}
	return err
}

// readStart returns a round that has just begun, with side 1 on the left.
func readStart(t *datafile.Table, m *roster.Match) fight.State {
	s := fight.New(m)
	for s.Phase == fight.Intro {
		s.Step(m, [2]fight.Input{})
	}
	arena, one := &m.System.Arena, &s.Fighters[0]
	room := datafile.Range{Min: 1, Max: int32((arena.View - 2*arena.Margin).Int())}
	distance := t.IntOr("distance", int32(Touching(&s, m).Int()), room)
	Place(&s, m, fixed.FromInt(int(distance)), t.Bool("corner"))
	one.Meter = t.IntOr("meter", one.Meter, datafile.Range{Max: m.System.Combat.MaxMeter})
	variables := t.Table("variables")
	for i, v := range m.Fighters[0].Variables {
		one.Variables[i] = variables.IntOr(v.Name, one.Variables[i], datafile.Range{Min: v.Min, Max: v.Max})
	}
	return s
}

// Touching is the distance at which the fighters' bodies meet.
func Touching(s *fight.State, m *roster.Match) fixed.Num {
	return s.Fighters[0].Body(m.Fighters[0]).Push.Right + s.Fighters[1].Body(m.Fighters[1]).Push.Right
}

// Place puts side 1 a distance to the left of side 2, who is in the middle of the stage or in the corner.
func Place(s *fight.State, m *roster.Match, distance fixed.Num, corner bool) {
	right, arena := distance/2, &m.System.Arena
	if corner {
		right, s.Camera = m.Stage.Width/2-arena.Margin, m.Stage.Width/2-arena.View/2
	}
	// A fighter's entities come along.
	for side, x := range [...]fixed.Num{right - distance, right} {
		for slot := range s.Entities[side] {
			if e := &s.Entities[side][slot]; e.Kind != 0 {
				e.Position.X += x - s.Fighters[side].Position.X
			}
		}
		s.Fighters[side].Position.X = x
	}
}
