package roster_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/roster"
)

func (f folder) upgraded(t *testing.T) folder {
	t.Helper()
	files, err := roster.Upgrade(fstest.MapFS(f))
	require.NoError(t, err)
	for name, data := range files {
		f.write(name, string(data))
	}
	return f
}

func (f folder) addMoves(text string) folder { return f.write(kitMoves, f.read(kitMoves)+"\n"+text) }

func TestTheGoldenFilesOfFormat2KeepTheirHash(t *testing.T) {
	content := copyOf(t, os.DirFS("testdata/format2")).load(t)
	assert.Equal(t, "abda51faad606186", fmt.Sprintf("%.8x", content.Hash()))
	assert.Empty(t, content.Warnings())
}

func TestAnUpgradeChangesOnlyTheNumber(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"clean":     func(s string) string { return s },
		"CRLF, BOM": func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":        func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"UTF-16":    toUTF16,
		"comments":  func(s string) string { return "# format = 1\n" + strings.ReplaceAll(s, "\n", " # caf\xe9 = 1\n") },
		"pasted":    func(s string) string { return strings.ReplaceAll(s, "format = ", "'Format'\t=\u00a0") },
	} {
		files, want := golden(t), folder{}
		for path := range files {
			want.write(path, save(strings.Replace(files.read(path), "format = 1", "format = 2", 1)))
			files.write(path, save(files.read(path)))
		}
		assert.Equal(t, want, files.upgraded(t), name)
		again, err := roster.Upgrade(fstest.MapFS(files))
		require.NoError(t, err)
		assert.Empty(t, again)
	}
}

func TestAMistakeInAnExpressionHasItsLineAndColumn(t *testing.T) {
	files := golden(t).upgraded(t).write(kitMoves, `format = 2
[jab]
input = "5L"
frames = 9
if = "meter > 1 and helth < 5"
set = { do = ["meter += 1", "meter = 2 +"] }
do = """
  meter = 1;
  combo = 2"""
`)
	assert.Equal(t, []string{
		kitMoves + `:5:21: jab: if: there is no value called "helth"; did you mean "health"?`,
		kitMoves + `:6:41: jab: do: it ends too soon; add a number or a name`,
		kitMoves + `:9:3: jab: do: this can only be read; assign to a variable, health, meter, stun or pushback`,
	}, files.mistakes(t))
}

func TestFormat2DataThatCouldNotPlayIsRefused(t *testing.T) {
	const doll = "entity.doll = { idle = 'sit' }\n"
	const sit = "[sit]\nentity = 'doll'\nframes = 9\n"
	many := func(count int, pattern string) (text string) {
		for i := range count {
			text += strings.ReplaceAll(pattern, "#", fmt.Sprint(i)) + "\n"
		}
		return text
	}
	long := strings.Repeat("x+", 30) + "x"
	for want, added := range map[string][2]string{
		"start is missing":                    {"entity.doll = { idle = [] }", ""},
		"which is a move of the entity doll":  {doll + "rule = { start = 'sit' }", sit},
		"which is not a move of this entity":  {doll, sit + "next = 'jab'"},
		"freeze is for a fighter's move":      {doll, sit + "freeze = 3"},
		"lead back to this reaction":          {"reaction.spin = { launch = [1, 5], on_floor = 'spin' }", ""},
		"nothing can be done from within":     {"", "[out]\ninput = '1H'\nframes = 5\nfrom = 'thrown'"},
		"declare it in a mechanic":            {"variable.own = { max = 5 }\nrule = { do = 'opponent.own = 1' }", ""},
		"already has a meaning":               {"variable.health = { max = 5 }", ""},
		"a fighter may have 48 of":            {many(49, "variable.v# = { max = 5 }"), ""},
		"terms; the most is 2048":             {"rule = [" + many(40, "{ do = 'meter = "+long+"' },") + "]", ""},
		"have more than 8192 terms":           {"", many(5, "[m#]\nframes = 5\nset = ["+many(32, "{ do = 'meter = "+long+"' },")+"]")},
		"use at least 0.125, or end the reac": {"reaction.float = { launch = [1, 5], gravity = 0 }", ""},
	} {
		files := golden(t).upgraded(t).replace(t, kitBody, "format = 2", "format = 2\n"+added[0]).addMoves(added[1])
		assert.Contains(t, strings.Join(files.mistakes(t), "\n"), want)
	}
}

func TestAKeyOfFormat2InAFileOfFormat1NamesTheFix(t *testing.T) {
	mistakes := golden(t).addMoves("[odd]\ninput = '1H'\nframes = 5\nif = 'meter > 0'").mistakes(t)
	require.Len(t, mistakes, 1)
	assert.Contains(t, mistakes[0], "if needs format = 2 at the top of this file; backstep upgrade sets it")
}

func TestAMechanicIsPartOfTheConstantsHashAndItsMistakeIsToldOnce(t *testing.T) {
	files := copyOf(t, os.DirFS("testdata/format2"))
	before := files.load(t).Parts()
	after := files.replace(t, "mechanics/burst.toml", "frames = 46", "frames = 47").load(t).Parts()
	assert.NotEqual(t, before[0], after[0])
	assert.Equal(t, before[1:], after[1:])
	assert.Len(t, files.replace(t, "mechanics/burst.toml", "+= lost", "+= charge").mistakes(t), 1, "a mechanic cannot use a fighter's variable")
}

func TestDataThatDoesNothingGetsAWarning(t *testing.T) {
	const move, shot = "[odd]\ninput = '1H'\nframes = 20\n", "{ on = 3, at = [0, 9], velocity = [1, 0], box = [0, 0, 9, 9], damage = 1 },"
	assert.Empty(t, golden(t).load(t).Warnings())
	for want, added := range map[string][2]string{
		`this cancel never opens`:         {"", move + "projectile = [" + shot + "]\ncancel = { when = 'hit', into = 'super' }"},
		"6 projectiles are released":      {"", move + "projectile = [" + strings.Repeat(shot, 6) + "]"},
		"nothing changes this variable":   {"variable.v = { max = 5, gauge = 'bar' }", ""},
		"nothing reads or shows":          {"variable.v = { max = 5, per_frame = 1 }", ""},
		"nothing causes this reaction":    {"reaction.r = { frames = 5 }", ""},
		"nothing spawns this entity":      {"entity.e = { start = 'sit' }", "[sit]\nentity = 'e'\nframes = 9"},
		"this rule does nothing":          {"rule = { if = 'meter > 5' }", ""},
		"no move enters the stance drunk": {},
	} {
		files := golden(t).upgraded(t).replace(t, kitBody, "format = 2", "format = 2\n"+added[0]).addMoves(added[1])
		if added == [2]string{} {
			files = golden(t).replace(t, kitBody, "stances = [", "stances = ['drunk', ")
		}
		warnings := files.load(t).Warnings()
		require.Len(t, warnings, 1, want)
		assert.Contains(t, warnings[0].Message, want)
		assert.Positive(t, warnings[0].Line)
	}
}

func TestWhatPeopleOftenTypeIsAcceptedOrItsFixIsNamed(t *testing.T) {
	assert.Equal(t, golden(t).load(t).Hash(), golden(t).replace(t, kitMoves, `"LM"`, `"L+M"`).load(t).Hash())
	for fix, edit := range map[string][2]string{
		`write a run of frames as on = "4-6"`: {"on = 3,", "on = [4, 6],"},
		"curly quotes":                        {`"5L"`, "“5L”"},
		"remove the quotes":                   {"format = 1", `format = "1"`},
	} {
		mistakes := golden(t).replace(t, kitMoves, edit[0], edit[1]).mistakes(t)
		require.Len(t, mistakes, 1, fix)
		assert.Contains(t, mistakes[0], fix)
	}
}

func TestTenThousandUnknownKeysAreCutOffAtTheLimit(t *testing.T) {
	var keys strings.Builder
	for i := range 10000 {
		fmt.Fprintf(&keys, "key%d = 1\n", i)
	}
	mistakes := golden(t).addMoves("[odd]\ninput = '1H'\nframes = 5\n" + keys.String()).mistakes(t)
	assert.Equal(t, "stopped after 500 mistakes", mistakes[len(mistakes)-1])
}

func TestButtonsOfSeveralLettersAreToldApart(t *testing.T) {
	system := roster.System{Buttons: []roster.Button{{Name: "L"}, {Name: "LP"}, {Name: "P"}, {Name: "HK"}}}
	for text, want := range map[string]roster.Buttons{"lp": 2, "L+P": 5, "LPHK": 10, "hk+l": 9} {
		buttons, ok := system.ParseButtons(text)
		assert.True(t, ok)
		assert.Equal(t, want, buttons, text)
		again, _ := system.ParseButtons(system.FormatButtons(buttons))
		assert.Equal(t, want, again)
	}
}

func TestAFileThatCannotBeReadIsOneMistakeThoughOthersUseItsNames(t *testing.T) {
	for _, name := range []string{"system.toml", "mechanics/guard_gauge.toml", "fighters/morrow/fighter.toml", "fighters/morrow/moves.toml"} {
		assert.Len(t, copyOf(t, os.DirFS("testdata/format2")).write(name, "format = = 2").mistakes(t), 1, name)
		for _, mistake := range copyOf(t, os.DirFS("testdata/format2")).write(name, "").mistakes(t) {
			assert.Contains(t, mistake, name)
		}
	}
}

func TestAMistakeIsQuotedAsInputsAreWrittenAndSetsOffNoOther(t *testing.T) {
	for want, lines := range map[string]string{
		`input "j.2X"`:                         "[odd]\ninput = 'j.2X'\nframes = 5",
		`no button called "x"; use one of: p,`: "[odd]\ninput = '1H'\nframes = 5\nif = 'held(X)'",
	} {
		files := copyOf(t, os.DirFS("testdata/format2"))
		const name = "fighters/morrow/moves.toml"
		mistakes := files.write(name, files.read(name)+lines).mistakes(t)
		require.Len(t, mistakes, 1, want)
		assert.Contains(t, mistakes[0], want)
	}
	files := copyOf(t, os.DirFS("testdata/format2"))
	const name = "fighters/morrow/fighter.toml"
	assert.Len(t, files.write(name, files.read(name)+"[entity.odd]\nidle = 'nothing'").mistakes(t), 1)
}
