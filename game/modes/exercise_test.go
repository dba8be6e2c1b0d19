package modes_test

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/modes"
	"github.com/backstep/backstep/game/pad"
	"github.com/backstep/backstep/game/roster"
)

func load(t *testing.T, files fs.FS) *roster.Roster {
	t.Helper()
	content, err := roster.Load(files)
	require.NoError(t, err)
	return content
}

// play gives the inputs, and then none for long enough that anything which is under way ends.
func play(e *modes.Exercise, inputs []fight.Input) modes.Run {
	run := modes.NewRun(e)
	for _, in := range slices.Concat(inputs, make([]fight.Input, 300)) {
		run.Advance(in)
	}
	return run
}

// spoiled returns the demonstration with the input that completes its last step replaced: by another button, or
// if it has none, by the stick left alone.
func spoiled(e *modes.Exercise) []fight.Input {
	last := e.Steps[len(e.Steps)-1].Command
	wrong := fight.Light
	if last.Buttons&roster.ButtonLight != 0 {
		wrong = fight.Medium
	}
	inputs := slices.Clone(e.Demonstration)
	run := modes.NewRun(e)
	from := 0
	for frame, in := range inputs {
		run.Advance(in)
		if run.Status == modes.Running && in.Buttons()&last.Buttons != 0 && (frame == 0 || inputs[frame-1].Buttons() != in.Buttons()) {
			from = frame
		} else if last.Buttons == 0 && run.Current() < len(e.Steps)-1 {
			from = frame + 1
		}
	}
	clear(inputs[from:])
	if last.Buttons != 0 {
		inputs[from] = wrong
	}
	return inputs
}

func TestEveryLessonAndTrialCanBePassedAndAWrongInputFailsIt(t *testing.T) {
	for name, files := range map[string]fs.FS{"built in": assets.FS(), "skyline": assets.Pack("skyline"), "classic": assets.Classic()} {
		content := load(t, files)
		exercises, problems := modes.Lessons(files, content)
		require.Empty(t, problems, name)
		assert.GreaterOrEqual(t, len(exercises), 7, name)
		for _, fighter := range content.Fighters() {
			trials, problems := modes.Trials(files, content, fighter)
			require.Empty(t, problems, name)
			exercises = append(exercises, trials...)
		}
		for _, e := range exercises {
			t.Run(name+"/"+e.Match.Fighters[0].Name+"/"+e.Name, func(t *testing.T) {
				right := play(e, e.Demonstration)
				assert.Equal(t, modes.Passed, right.Status, right.Mistake)
				assert.Zero(t, right.Mistakes)
				assert.NotEqual(t, modes.Passed, play(e, nil).Status, "with no input")
				wrong := play(e, spoiled(e))
				assert.NotEqual(t, modes.Passed, wrong.Status, "with a wrong input")
				if e.Combo {
					assert.Equal(t, modes.Failed, wrong.Status)
					assert.NotEmpty(t, wrong.Mistake)
				}
			})
		}
	}
}

func script(t *testing.T, lines string) (inputs []fight.Input) {
	t.Helper()
	runs, err := pad.Parse("script", []byte(strings.ReplaceAll(lines, ",", "\n")), &roster.System{Buttons: roster.DefaultButtons()})
	require.NoError(t, err)
	for _, run := range runs {
		inputs = append(inputs, slices.Repeat([]fight.Input{run.Input}, run.Frames)...)
	}
	return inputs
}

func lessonsOf(t *testing.T, text string) ([]*modes.Exercise, []roster.Problem) {
	t.Helper()
	return modes.Lessons(fstest.MapFS{"Lessons.toml": {Data: []byte("format = 1\n[[lesson]]\ntitle = 'It'\n" + text)}}, load(t, assets.Classic()))
}

func TestAnAttemptThatFailsSaysWhy(t *testing.T) {
	const chain = `inputs = ["5M", "5H", "236L"]`
	for _, c := range []struct{ lesson, inputs, want string }{
		{chain, "1 5L", "That was Stand light. The next step is Stand medium."},
		{chain, "60 4,1 5M", "Stand medium missed."},
		{chain, "1 5M", "The dummy recovered before Stand heavy."},
		{chain, "1 5M,31 5,1 5H", "Stand heavy was too late"},
		{chain, "1 5M,22 5,1 5H", "Stand heavy did not come out"},
		{chain, "1 5M,10 5,1 5H,20 5,1 2,1 6L", "Ember shot did not come out. Finish the motion"},
		{chain, "1 5M,10 5,1 5H,20 5,1 6S", "That was Comet kick. The next step is Ember shot."},
		{`steps = "block 2M"`, "300 4", "That hit low."},
		{`steps = "block 6M"`, "300 1", "You were hit. Stand"},
		{`steps = "4LM"`, "1 5LM", "That was Throw. The step is Back throw."},
		{`steps = "236L"`, "1 5S", "That was the shortcut."},
		{`steps = "LM"` + "\ndummy_blocks = true", "1 5H", "The dummy blocked that."},
		{`steps = "LM"` + "\ndistance = 300", "1 5LM", "Throw missed. Walk closer"},
	} {
		lessons, problems := lessonsOf(t, c.lesson)
		require.Empty(t, problems)
		run := play(lessons[0], script(t, c.inputs))
		assert.NotEqual(t, modes.Passed, run.Status, c.inputs)
		assert.Contains(t, run.Mistake, c.want, c.inputs)
	}
}

func TestAComboPassesWithAnyTimingThatWorksAndWithAShortcut(t *testing.T) {
	lessons, _ := lessonsOf(t, `inputs = ["5M", "5H", "236L"]`)
	run := play(lessons[0], script(t, "20 6,4 5M,9 5,5 5H,20 5,3 5S"))
	assert.Equal(t, modes.Passed, run.Status, run.Mistake)
}

func TestAStepThatCannotStartFromStandingIsToldApartFromAnUnknownInput(t *testing.T) {
	files := fstest.MapFS{"lessons.toml": {Data: []byte("format = 1\n[[lesson]]\ntitle = 'It'\nsteps = 'LS'")}}
	_, problems := modes.Lessons(files, load(t, assets.FS()))
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].String(), "only follows or interrupts something")
}

func TestAMoveOfSeveralHitsCompletesOneStep(t *testing.T) {
	lessons, problems := lessonsOf(t, "meter = 1000\nsteps = ['HS', '5L']")
	require.Empty(t, problems)
	run := play(lessons[0], script(t, "1 5HS"))
	assert.Equal(t, 1, run.Current())
}

func TestALessonWhoseLastStepCompletesUnaskedStillLoads(t *testing.T) {
	lessons, problems := lessonsOf(t, "steps = ['jump', 'jump']")
	require.Empty(t, problems)
	assert.Equal(t, modes.Passed, play(lessons[0], lessons[0].Demonstration).Status)
}

func TestAMistakeInALessonHasItsLine(t *testing.T) {
	for text, want := range map[string]string{
		`steps = ["jump", "froward"]`:           `Lessons.toml:4:19: lesson: steps: "froward"`,
		`steps = "63214L"`:                      "ash has no move with that input",
		`steps = "HS"`:                          "Lessons.toml:4: lesson: step 1, Inferno, cannot be done",
		`steps = "block LM"`:                    "cannot be done",
		`inputs = ["5H", "6M"]`:                 "Lessons.toml:4: lesson: the opponent is free after hit 1",
		"steps = 'jump'\nfighter = 'wern'":      `Lessons.toml:5: lesson: fighter names "wern"`,
		"steps = 'jump'\ntext = \"a\\u001bb\"":  "text has a control character",
		"steps = 'jump'\ndummy_block = true":    `did you mean "dummy_blocks"?`,
		"steps = 'jump'\n[[lesson]]\ntitle = 3": "Lessons.toml:5: lesson: steps is missing",
	} {
		_, problems := lessonsOf(t, text)
		require.NotEmpty(t, problems, text)
		assert.Contains(t, problems[0].String(), want)
	}
}
