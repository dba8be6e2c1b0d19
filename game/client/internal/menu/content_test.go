package menu

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
)

func gameOf(t *testing.T, files fs.FS) *testGame {
	t.Helper()
	content, err := roster.Load(files)
	require.NoError(t, err)
	library, err := art.Load(files)
	require.NoError(t, err)
	return testGameAt(t, profile.Dir(t.TempDir()), func(c *Config) { c.Roster, c.Art = content, library })
}

// sparringGame has fighters f00, f01 and so on, who have a jab and whatever more is given, and the classic system.
func sparringGame(t *testing.T, fighters int, system, body, moves string) fstest.MapFS {
	t.Helper()
	format2 := func(name, more string) *fstest.MapFile {
		text, err := fs.ReadFile(assets.Classic(), name)
		require.NoError(t, err)
		return &fstest.MapFile{Data: []byte(strings.Replace(string(text), "format = 1", "format = 2\n"+more, 1))}
	}
	files := fstest.MapFS{"system.toml": format2("system.toml", system), "stages/hall/stage.toml": format2("stages/harbour/stage.toml", "")}
	for i := range fighters {
		folder := fmt.Sprintf("fighters/f%02d/", i)
		files[folder+"fighter.toml"] = format2("fighters/ash/fighter.toml", body)
		files[folder+"moves.toml"] = &fstest.MapFile{Data: []byte("format = 2\n" + moves)}
	}
	return files
}

const jab = "jab = { input = '5L', frames = 9, hit = { on = 3, box = [0, 90, 60, 30], damage = 9 } }\n"

func (c *testGame) rowLabels() (labels []string) {
	for _, row := range c.top().(*list).rows(c.Game) {
		labels = append(labels, row.label)
	}
	return labels
}

func TestAGamesOwnButtonsAreNamedBoundAndPressed(t *testing.T) {
	const buttons = "buttons = [{name='L'}, {name='B'}, {name='C'}, {name='D'}, {name='E'}, {name='F'}, {name='G'}]"
	files := sparringGame(t, 1, buttons, "", jab+"taunt = { input = 'BC', frames = 9 }")
	files["theme.toml"] = &fstest.MapFile{Data: []byte("format = 1\nbutton.G.name = 'Guard'")}
	h := gameOf(t, files).keyboardDevice()
	h.choose("Settings", "Controls")
	assert.Equal(t, []string{"l", "b", "c", "d", "e", "f", "guard", "taunt", "pause"}, h.rowLabels()[5:14])
	h.keys("escape escape")
	h.choose("Fight a bot")
	h.fightOn()
	h.keys("z x c v f g r t")
	finger := h.pointerDevice(true)
	finger.redraw()
	finger.tapAt(finger.space().Place(h.pointer.pad.Buttons()[6].At))
	h.wait(2)
	h.plug(1, "standard")
	h.buttons(0, "right trigger", "left trigger")
	const first = fight.Light
	assert.Equal(t, []fight.Input{
		first, first << 1, first << 2, first << 3, first << 4, first << 5, first << 6, first<<1 | first<<2, first << 6, first << 5, first << 6,
	}, h.presses()[0])
}

func TestEveryGaugeAndEntityShowsInTheFight(t *testing.T) {
	const body = `variable.rage = { max = 9, gauge = "bar" }
variable.stocks = { max = 3, gauge = "pips" }
variable.install = { max = 9, gauge = "timer" }
variable.level = { max = 9, gauge = "number" }
variable.secret = { max = 9 }
entity.ball = { idle = "float", hurt = [-9, -9, 18, 18] }`
	c := gameOf(t, sparringGame(t, 1, "", body, jab+"float = { entity = 'ball', frames = 9 }"))
	match := c.match()
	atlas, err := paint.NewAtlas()
	require.NoError(t, err)
	drawn := func(boxes bool, change func(*fight.State)) (vertices []paint.Vertex) {
		state, canvas := fight.New(match), paint.NewCanvas(atlas)
		change(&state)
		scene.NewFight(c.config.Art, match, &state).Draw(canvas, &scene.Labels{Boxes: boxes})
		for _, batch := range canvas.Batches() {
			vertices = append(vertices, batch.Vertices...)
		}
		return vertices
	}
	unchanged := func(*fight.State) {}
	plain := drawn(false, unchanged)
	for i, variable := range match.Fighters[0].Variables {
		changed := drawn(false, func(s *fight.State) { s.Fighters[1].Variables[i] = 2 })
		assert.Equal(t, variable.Name == "secret", slices.Equal(plain, changed), variable.Name)
	}
	spawn := func(s *fight.State) {
		s.Entities[0][3] = fight.Entity{Kind: 1, Move: match.Fighters[0].Entities[0].Idle, Facing: 1}
	}
	ball := len(drawn(false, spawn)) - len(plain)
	assert.Positive(t, ball)
	assert.Greater(t, len(drawn(true, spawn))-len(drawn(true, unchanged)), ball, "its box")
}

func TestADisplayNameIsTheSameOnEveryScreen(t *testing.T) {
	files := sparringGame(t, 3, "", "", jab)
	for i, name := range []string{"René", "リュウ", "2B"} {
		files[fmt.Sprintf("fighters/f%02d/art.toml", i)] = &fstest.MapFile{Data: []byte("format = 2\nname = '" + name + "'")}
	}
	p := gameOf(t, files).pointerDevice(false)
	p.tap("Fight a bot", "RENÉ", "2B", "リュウ", "リュウ")
	p.await("stage select")
	p.keys("enter")
	outcome := p.localMatch.newOutcome(2, scene.Statistic{})
	assert.Equal(t, []string{"リュウ WINS", "RENÉ"}, []string{outcome.Headline, outcome.Statistics[0].One})
	require.NoError(t, p.Close())
	assert.Contains(t, p.readReplayRow(filepath.Base(p.localMatch.saved)).hint, "(RENÉ)")
}

func TestKeysAndPadsCrossAGridOfFortyFighters(t *testing.T) {
	c := gameOf(t, sparringGame(t, 40, "", "", jab))
	c.keys("enter")
	for _, step := range []struct {
		keys string
		want int
	}{{"w", 36}, {"d d d", 39}, {"s", 3}, {"d w", 34}, {"s a a a a a", 39}} {
		c.keys(step.keys)
		assert.Equal(t, step.want, c.setup.fighters[0], step.keys)
	}
	c.plug(1, "standard")
	c.buttons(0, "south", "d-pad down", "d-pad right", "south")
	c.await("stage select")
	assert.Equal(t, [2]int{39, 8}, c.setup.fighters)
}

func TestAPointerReachesTheLastOfManyFighters(t *testing.T) {
	withEachPointer(t, func(t *testing.T, touch bool) {
		p := gameOf(t, sparringGame(t, 60, "", "", jab)).pointerDevice(touch)
		p.tap("Fight a bot")
		p.check("fighter select", map[string]bool{})
		_, inView := p.lookFor("F59")
		require.False(t, inView)
		p.drag(middle(p.target("fighters")), p.inPixels(0, -5*scene.FingerSize))
		p.tap("F59", "F59", "F58", "F58")
		p.await("stage select")
		assert.Equal(t, [2]int{59, 58}, p.setup.fighters)
	})
}

func TestALobbyOpensTheGridForALargeRoster(t *testing.T) {
	content, err := roster.Load(sparringGame(t, 9, "", "", jab))
	require.NoError(t, err)
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		one := w.named("Ann", func(c *Config) { c.Roster = content })
		one.enter("Enter a room", "dojo")
		one.choose("Fighter")
		one.at("fighter select")
		one.keys("s d enter")
		one.at("lobby")
		assert.Equal(t, "f04", one.lobby.Choice.Fighter)
	})
}

func TestSkylinesScreensPaintAllOfTheWindow(t *testing.T) {
	h := gameOf(t, assets.Pack("skyline")).keyboardDevice()
	assert.Empty(t, h.config.Art.Review(h.config.Roster))
	h.look("title", "skyline title")
	h.choose("Settings")
	assert.Contains(t, h.rowLabels(), "Music")
	h.look("settings", "skyline settings")
	h.back()
	assert.Nil(t, h.shownMatch(), "so the menus' music plays")
	h.train()
	assert.NotSame(t, h.config.Art.Music(nil), h.config.Art.Music(h.shownMatch()))
	h.look("training", "skyline training")
}

// classicGame is for a test that counts steps through the fighters and stages, which in that pack never change.
func classicGame(t *testing.T) *testGame {
	t.Helper()
	return gameOf(t, assets.Classic())
}
