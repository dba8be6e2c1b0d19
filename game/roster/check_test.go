package roster_test

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/roster"
)

func TestEveryMistakeIsReportedAtOnce(t *testing.T) {
	files := golden(t).write(kitMoves, `format = 1

[jab]
input = "5L"
frames = 12
hit = [
  { on = "4-6", box = [20, 90, 70, 50], damage = 30 },
  { on = "8-14", box = [20, 90, 70, 50], damge = 30 },
]
cancel = { into = "fireboll" }

[fireball]
input = "236X"
frames = 99999999999999999999
`).replace(t, kitBody, "health = 1000", `health = "lots"`).replace(t, "system.toml", "wins = 2", "wins = 0")

	assert.Equal(t, []string{
		`fighters/kit/fighter.toml:3: health must be a number from 1 to 100000, without quotes`,
		`fighters/kit/moves.toml:8: jab: hit ends on frame 14, but the move lasts 12; end it sooner or raise frames`,
		`fighters/kit/moves.toml:8: jab: unknown key "damge"; did you mean "damage"?`,
		`fighters/kit/moves.toml:10: jab: into names "fireboll", which does not exist; did you mean "fireball"?`,
		`fighters/kit/moves.toml:13: fireball: input "236X": the directions 1 to 9 come first, then the buttons L, M, H or S, ` +
			`each once; write it like "2M", "j.H", "236L/M", "[4]6H" or "LM"`,
		`fighters/kit/moves.toml:14: fireball: frames is 99999999999999999999; use a value from 1 to 600`,
		`system.toml:5: round: wins is 0; use a value from 1 to 9`,
	}, files.mistakes(t))
}

func TestOneMistakeInAMoveGetsOneMessage(t *testing.T) {
	const hit = "hit = { on = 4, damage = 1, box = "
	for line, want := range map[string]string{
		hit + "[0, 0, 9] }":                         "box must be 4 numbers: [x, y, width, height]",
		hit + "[0, 0, -9, 9] }":                     "box is -9 wide and 9 high",
		hit + "[0, 0, 9, 40000] }":                  "box is 40000; use a value from -2000 to 2000",
		hit + "[0, 0, 9, nan] }":                    "box is nan",
		hit + "[0, 0, 9, 9], launch = [5, 0] }":     "launch has a y of 0",
		hit + `[0, 0, 9, 9], guard = "mid" }`:       "use one of: high, low, overhead, unblockable",
		hit + `[0, 0, 9, 9], on_block = "jab" }`:    "lead back to this move",
		"hit = { on = 4, box = [0, 0, 9, 9] }":      "damage is missing",
		"hit = 4":                                   "hit must be a table",
		`hurt = { on = "6-4", box = [0, 0, 9, 9] }`: `on is "6-4"; write a frame such as 7`,
		`hurt = { on = 0, box = [0, 0, 9, 9] }`:     "counting from 1",
		`sound = { on = "2-3", name = "pop" }`:      "sound happens once",
		`sound = { on = 2, name = "\u001b[2J" }`:    `"\x1b[2j" cannot be a name`,
		"motion = { on = 2 }":                       "motion sets no speed",
		"landing = 1.5":                             "use a whole number",
		"cost = 1001":                               "from 0 to 1000",
		"follow_up = 1":                             "must be true or false",
		"follow_up = true":                          "no move cancels into this follow-up",
		`next = "jab"`:                              "lead back to this move",
		`stance = "crame"`:                          `did you mean "crane"?`,
		`like = "nobody"`:                           `like names "nobody"`,
		`like = "jab"`:                              "name the original",
		"frames = 13":                               `"frames" is already set on line 4`,
		"[jab]":                                     `"jab" is already set on line 2`,
		"[super]":                                   "is a kind of move",
		`["=cmd()"]`:                                "cannot be a name",
		"[unused]\nframes = 5":                      "nothing starts this move",
		"[twin]\ninput = \"5L/M\"\nframes = 5":      "also starts",
		"cost = = 1":                                "not valid TOML",
		"a = " + strings.Repeat("[", 50) + strings.Repeat("]", 50):        "nested more than 16 deep",
		"sound = [" + strings.Repeat(`{ on = 1, name = "a" },`, 33) + "]": "sound has 33 entries; the most is 32",
	} {
		got := golden(t).write(kitMoves, "format = 1\n[jab]\ninput = \"5L\"\nframes = 12\n"+line+"\n").mistakes(t)
		require.Len(t, got, 1, line)
		assert.Contains(t, got[0], want, line)
		assert.Regexp(t, `^fighters/kit/moves.toml:[2-6]: `, got[0])
	}
}

func TestASyntaxErrorHasItsLine(t *testing.T) {
	for _, line := range []string{`input = "5L`, "input = [1,, 2]", "input 5", "[jab"} {
		got := golden(t).write(kitMoves, "format = 1\n\n# note\n\n"+line+"\n\nframes = 1\n").mistakes(t)
		assert.Contains(t, got[0], "moves.toml:5: not valid TOML", line)
	}
}

func TestAnInheritedMistakeIsReportedOnceForTheOriginal(t *testing.T) {
	got := golden(t).replace(t, kitMoves, "tech = true", "teck = true").mistakes(t)
	require.Len(t, got, 1)
	assert.Contains(t, got[0], ": throw: unknown key")
}

func TestMistakesInTheFolder(t *testing.T) {
	without := func(name string) folder {
		files := golden(t)
		delete(files, name)
		return files
	}
	pipe := golden(t)
	pipe[kitMoves] = &fstest.MapFile{Mode: fs.ModeNamedPipe}
	for want, files := range map[string]folder{
		"system.toml: the file is missing":             without("system.toml"),
		"fighters/kit/moves.toml: the file is missing": without(kitMoves),
		"stages: there is nothing here":                without("stages/floor/stage.toml"),
		"it is not a regular file":                     pipe,
		`"my guy" cannot be a folder's name`:           golden(t).write("fighters/my guy/moves.toml", ""),
		"in other letter case":                         golden(t).write("stages/FLOOR/stage.toml", "format = 1\nwidth = 900\nstart = 200"),
		"; update Backstep, or set format":             golden(t).replace(t, kitMoves, "format = 1", "format = 999\nnovelty = 1"),
		"format is missing":                            golden(t).replace(t, kitMoves, "format = 1", ""),
		"at least the camera's view":                   golden(t).replace(t, "stages/floor/stage.toml", "1400", "500"),
		"so that both fighters are in view":            golden(t).replace(t, "stages/floor/stage.toml", "280", "600"),
		"what goes up comes down":                      golden(t).replace(t, kitBody, "0.88", "0"),
	} {
		got := files.mistakes(t)
		require.Len(t, got, 1, want)
		assert.Contains(t, got[0], want)
	}
}

func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestLimitsAreRefusedByName(t *testing.T) {
	const head = "format = 1\n"
	crowd := golden(t)
	for i := range 256 {
		crowd.write(fmt.Sprintf("fighters/f%d/moves.toml", i), "")
	}
	large := "[base]\ninput = \"5L\"\nframes = 9\nhit = [" +
		strings.Repeat("{ on = 1, damage = 1, box = ["+strings.Repeat("[0, 0, 1, 1],", 8)+"] },", 32) + "]\n"
	for want, files := range map[string]folder{
		"larger than 256 KiB":                  golden(t).write(kitMoves, strings.Repeat("#", 256<<10+1)),
		"there are 257 moves; the most is 256": golden(t).write(kitMoves, head+numbered(257, "[m%d]\n")),
		"300 inputs between them":              golden(t).write(kitMoves, head+numbered(150, "[m%d]\nframes = 1\ninput = ['L', 'M']\n")),
		"more than 256 folders":                crowd,
		"like copies more than 50000 values":   golden(t).write(kitMoves, head+large+numbered(200, "[m%d]\nlike = 'base'\n")),
		"stopped after 500 mistakes":           golden(t).write(kitBody, head+numbered(20000, "k%d = 1\n")),
	} {
		assert.Contains(t, strings.Join(files.mistakes(t), "\n"), want)
	}
}

func TestAMissingFolderIsNotAListOfMistakes(t *testing.T) {
	_, err := roster.Load(os.DirFS("testdata/nowhere"))
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestAnUnknownNameListsTheKnown(t *testing.T) {
	content := golden(t).load(t)
	_, err := content.Match("KIT ", "Kit", "Floor")
	require.NoError(t, err)
	_, err = content.Match("kit", "ken", "floor")
	require.EqualError(t, err, `there is no fighter called "ken"; choose from kit`)
	_, err = content.Match("kit", "kit", "")
	assert.EqualError(t, err, `there is no stage called ""; choose from floor`)
}
