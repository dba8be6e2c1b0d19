package modes

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/combo"
	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/internal/numpad"
	"github.com/backstep/backstep/game/roster"
)

const (
	lessonsFile = "lessons.toml"

	maxLessons     = 32
	maxLessonSteps = 8
)

// Lessons returns a game's lessons in order. One with a mistake is left out, and is among the problems. A game
// without the file gets those of the built-in game's lessons that work in it.
func Lessons(fsys fs.FS, content *roster.Roster) ([]*Exercise, []roster.Problem) {
	var report datafile.Report
	if file := datafile.OpenOptional(&report, fsys, newestFormat, lessonsFile); file != nil {
		lessons := readLessons(&report, file, content)
		return lessons, problemsOf(&report)
	}
	var ignored datafile.Report
	return readLessons(&ignored, openBuiltin(&ignored, lessonsFile), content), problemsOf(&report)
}

func readLessons(report *datafile.Report, file *datafile.Table, content *roster.Roster) (lessons []*Exercise) {
	fighters := content.Fighters()
	usual := file.Choice("fighter", 0, fighters)
	var titles []string
	for _, t := range file.Tables("lesson", maxLessons) {
		before := len(report.Problems())
		t.Require("title")
		title, text := t.Prose("title", combo.MaxTitle), t.Prose("text", combo.MaxText)
		name := strings.ToLower(title)
		if t.IsText("title") && title == "" || title != "" && slices.Contains(titles, name) {
			t.Failf("title", "progress is kept by title, so give each lesson one of its own")
		}
		titles = append(titles, name)
		play := readLesson(t, content, fighters[t.Choice("fighter", usual, fighters)])
		t.Finish()
		if len(report.Problems()) > before || report.Full() {
			continue
		}
		if lesson := play(); lesson != nil {
			lesson.Name, lesson.Title, lesson.Text = name, title, text
			lessons = append(lessons, lesson)
		}
	}
	file.Finish()
	return lessons
}

// readLesson returns what plays the lesson through. That gives nil, and reports why, if it cannot be passed.
func readLesson(t *datafile.Table, content *roster.Roster, fighter string) (play func() *Exercise) {
	if t.Has("inputs") {
		playCombo := combo.Read(t, "", content, fighter)
		return func() *Exercise {
			if played, ok := playCombo(); ok {
				return fromCombo(&played)
			}
			return nil
		}
	}
	e := &Exercise{dummyBlocks: t.Bool("dummy_blocks")}
	e.Match, e.start = combo.ReadSetup(t, content, fighter)
	t.Require("steps")
	t.Code("steps", maxLessonSteps, func(text string) (string, *datafile.Mistake) {
		step, err := parseStep(text, e.Match)
		if err != nil {
			return "", &datafile.Mistake{Message: fmt.Sprintf("%s: %v", datafile.Quote(text), err)}
		}
		e.Steps = append(e.Steps, step)
		return text, nil
	})
	return func() *Exercise {
		if len(e.Steps) == 0 { // the lesson is not a table, which was reported
			return nil
		}
		if done := e.demonstrate(); done < len(e.Steps) {
			t.Failf("steps", "step %d, %s, cannot be done; check the move's cost and condition, and that it can hit or be blocked", done+1, e.Steps[done].Label)
			return nil
		}
		return e
	}
}

func stickStep(goal Goal, label string, direction roster.Direction) Step {
	return Step{Goal: goal, Label: label, Command: roster.Command{Motion: []roster.Direction{direction}}, Hold: goal != Jump}
}

func parseStep(text string, m *roster.Match) (Step, error) {
	switch text {
	case "forward":
		return stickStep(WalkForward, "Walk forward", numpad.Forward), nil
	case "back":
		return stickStep(WalkBack, "Walk back", numpad.Back), nil
	case "jump":
		return stickStep(Jump, "Jump", numpad.Up), nil
	case "crouch":
		return stickStep(Crouch, "Crouch", numpad.Down), nil
	}
	if attack, isBlock := strings.CutPrefix(text, "block "); isBlock {
		return parseBlock(strings.TrimSpace(attack), m)
	}
	command, moves, err := parseMoves(text, m.System, m.Fighters[0])
	if err != nil {
		return Step{}, fmt.Errorf(`%w; or use "forward", "back", "jump", "crouch", or "block" and an input`, err)
	}
	// Of several versions, the shortest name is the most likely to fit them all.
	names := m.Fighters[0].Moves
	slices.SortStableFunc(moves, func(a, b roster.MoveID) int { return len(names[a].Name) - len(names[b].Name) })
	move := &m.Fighters[0].Moves[moves[0]]
	return Step{Label: words(move.Name), Command: command, moves: moves, mustLand: move.Active.First > 0}, nil
}

func parseBlock(attack string, m *roster.Match) (Step, error) {
	_, moves, err := parseMoves(attack, m.System, m.Fighters[1])
	if err != nil {
		return Step{}, err
	}
	guard := roster.High
	for _, hit := range m.Fighters[1].Moves[moves[0]].Hits {
		guard = cmp.Or(guard, hit.Guard)
	}
	step := stickStep(Block, "Block", numpad.Back)
	switch guard {
	case roster.Low:
		step = stickStep(Block, "Block low", numpad.DownBack)
	case roster.Overhead:
		step.Label = "Block the overhead"
	}
	step.moves = moves[:1]
	return step, nil
}

// parseMoves returns a command, and the moves that it starts for a fighter who is free.
func parseMoves(text string, system *roster.System, data *roster.Fighter) (roster.Command, []roster.MoveID, error) {
	command, err := system.ParseCommand(text)
	if err != nil {
		return command, nil, err
	}
	all := movesOf(data, &command)
	if len(all) == 0 {
		return command, nil, fmt.Errorf("%s has no move with that input; backstep frames %[1]s lists them", data.Name)
	}
	moves := slices.DeleteFunc(slices.Clone(all), func(id roster.MoveID) bool { return !data.Moves[id].StartsFreely() })
	if len(moves) == 0 {
		return command, nil, fmt.Errorf("%s only follows or interrupts something, and a step must start from standing; choose another move", data.Moves[all[0]].Name)
	}
	// A move that takes any direction, such as the throw, gives way to one that names this direction.
	exact := slices.DeleteFunc(slices.Clone(moves), func(id roster.MoveID) bool {
		return !slices.ContainsFunc(data.Commands, func(own roster.Command) bool { return own.Move == id && slices.Equal(own.Motion, command.Motion) })
	})
	if len(exact) > 0 {
		return command, exact, nil
	}
	return command, moves, nil
}
