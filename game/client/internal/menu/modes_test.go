package menu

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/modes"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
)

// snap keeps a picture of the screen, if pictures were asked for.
func (c *testGame) snap(file string) {
	c.t.Helper()
	if *pictures != "" {
		c.picture(file)
	}
}

// perform holds the default keys for each of some inputs, for a frame each.
func (c *testGame) perform(inputs []fight.Input) {
	var before fight.Input
	for _, in := range inputs {
		var held, struck []controls.Control
		for bit, key := range []controls.Control{"w", "s", "a", "d", "j", "k", "l", "i", "u", "o"} {
			if in>>bit&1 != 0 {
				held = append(held, key)
			}
			if (in&^before)>>bit&1 != 0 {
				struck = append(struck, key)
			}
		}
		c.frame(held, struck)
		before = in
	}
}

func (c *testGame) exercise() *exerciseScreen { return c.top().(*exerciseScreen) }

func withFiles(t *testing.T, files fs.FS) func(*Config) {
	t.Helper()
	content, err := roster.Load(files)
	require.NoError(t, err)
	library, err := art.Load(files)
	require.NoError(t, err)
	return func(c *Config) { c.Roster, c.Art, c.Assets = content, library, files }
}

func TestANewPlayerIsLedThroughTheLessonsToArcadeAndIsNotAskedAgain(t *testing.T) {
	dir := profile.Dir(t.TempDir())
	c := startGame(t, dir)
	c.look("welcome", "welcome")
	c.keys("enter")
	for c.top().name() == "lesson" {
		s := c.exercise()
		inputs := s.run.Demonstration
		s.restart(c.Game)
		c.perform(inputs[:len(inputs)/2])
		c.snap("lesson " + s.run.Title)
		c.perform(inputs[len(inputs)/2:])
		require.Equal(t, modes.Passed, s.run.Status, s.run.Title)
		for c.top() == screen(s) {
			c.wait(1)
		}
	}
	c.look("lessons done", "lessons done")
	c.keys("enter")
	c.at("fighter select")

	again := startGame(t, dir).keyboardDevice()
	again.at("title")
	again.choose("Learn")
	assert.Equal(t, "8 of 8", again.reach("lessons").value)
	again.choose("lessons", "3. ")
	again.at("lesson")
}

func TestTheOfferOfLessonsCanBeSkippedAndNeverCoversALink(t *testing.T) {
	dir := profile.Dir(t.TempDir())
	linked := startGame(t, dir, func(c *Config) { c.Link = online.Place{MatchID: "no such id"} })
	linked.at("title")
	c := startGame(t, dir)
	c.at("welcome")
	c.keys("escape")
	c.at("title")
	startGame(t, dir).at("title")
}

func TestATrialSaysWhyItFailedAndItsDemonstrationEarnsNothing(t *testing.T) {
	h := testGameAt(t, profile.Dir(t.TempDir()), withFiles(t, assets.Pack("skyline"))).keyboardDevice()
	h.choose("Learn")
	h.snap("learn")
	h.choose("KESTREL", "4. ")
	s := h.exercise()
	h.keys("k")
	h.wait(60)
	assert.Equal(t, "The dummy recovered before STRAIGHT. Press it sooner.", s.mistake)
	h.look("trial", "trial failed")
	h.keys("digit2")
	for s.run.Status != modes.Passed {
		h.wait(1)
	}
	h.snap("trial demonstration")
	h.wait(passedFrames)
	assert.Equal(t, "0 of 5", s.course.tally())

	s.restart(h.Game)
	h.perform(s.run.Demonstration)
	h.snap("trial passed")
	assert.Equal(t, []string{"air_combo"}, h.gameProgress().Fighter("kestrel").Trials)
	h.pause()
	h.look("trial menu", "trial menu")
	h.choose("All trials")
	h.look("KESTREL: trials", "trials")
}

func TestALongTrialIsDrawnWithItsWholeSequence(t *testing.T) {
	h := newTestGame(t).keyboardDevice()
	h.choose("Learn", "ZINC", "7. ")
	h.look("trial", "long trial")
	// The sequence is the only dark thing over the left of the floor.
	lightOfFloor := func() int {
		picture := h.picture("long trial")
		return int(picture.RGBAAt(picture.Rect.Dx()*80/1280, picture.Rect.Dy()*600/720).R)
	}
	long := lightOfFloor()
	h.exercise().course.start(h.Game, 0)
	assert.Less(t, 2*long, lightOfFloor())
}

func TestAPointerAloneReachesTheLessonsAndArcade(t *testing.T) {
	withEachPointer(t, func(t *testing.T, touch bool) {
		p := startGame(t, profile.Dir(t.TempDir())).pointerDevice(touch)
		p.walk(map[string]bool{}, step("lesson", "Start the lessons"), step("lesson menu", "Menu"), step("lessons", "All lessons"),
			step("learn", "Back"), step("ladder", "Back", "Arcade", "Choose"), step("pause", "Fight", "Menu"), step("ending the run", "End the run"),
			step("title", "Title screen"),
			step("stage select", "Versus", "Continue", "Choose", "Choose"), step("rules", "Rules"), step("players", "Back", "Players"),
			step("button check", "Button check"), step("players", "Back"), step("fight", "Back", "Start"))
	})
}

// decide ends the match that is being played, by taking one side's health whenever a round is on.
func (c *testGame) decide(loser int) {
	c.t.Helper()
	c.at("fight")
	for state := &c.localMatch.duel.State; c.top().name() == "fight"; c.wait(1) {
		if state.Phase == fight.Fighting {
			state.Fighters[loser-1].Health = 0
		}
	}
}

func TestArcadeGoesOnAfterALossAndKeepsTheBestScore(t *testing.T) {
	dir := profile.Dir(t.TempDir())
	h := testGameAt(t, dir, func(c *Config) {
		c.Roster = briefRoster(t)
		if *pictures == "" {
			c.Assets = fstest.MapFS{"arcade.toml": {Data: []byte("format = 1\ncontinues = 3\nladder = [{bot = 'easy'}, {bot = 'easy'}]\npoints.round = 7")}}
		}
	}).keyboardDevice()
	h.choose("Arcade")
	h.confirm()
	h.choose("Fight")
	h.decide(2)
	h.look("ladder", "ladder")
	h.choose("Fight")
	h.decide(1)
	h.look("continue", "continue")
	h.wait(2 * mashFrames)
	h.keys("s j k")
	h.at("continue")
	h.choose("Continue")
	for h.decide(2); h.top().name() == "ladder"; h.decide(2) {
		h.choose("Fight")
	}
	h.look("ending", "ending")

	record := testGameAt(t, dir).gameProgress().Fighter("ash")
	assert.True(t, record.ArcadeCleared)
	assert.GreaterOrEqual(t, record.BestScore, int64(7+2*7))
}

func TestProgressThatCannotBeReadIsReportedOnceAndKept(t *testing.T) {
	dir := profile.Dir(t.TempDir())
	require.NoError(t, profile.WriteProgress(dir, []byte("version = 9")))
	c := startGame(t, dir)
	c.saveProgress()
	require.Len(t, c.alerts, 1)
	assert.Contains(t, c.alerts[0], "from a newer release")
	kept, err := os.ReadFile(profile.Progress(dir))
	require.NoError(t, err)
	assert.Equal(t, "version = 9", string(kept))
}

func (h testDevice) toVersusOptions() {
	h.t.Helper()
	h.choose("Versus")
	h.keys("enter enter enter")
	h.await("stage select")
}

func (h testDevice) name(row, name string) {
	h.t.Helper()
	h.choose(row)
	h.typed = []rune(name)
	h.wait(1)
	h.keys("enter")
}

func TestASetCountsItsMatchesUnderChosenRulesAndTheirReplaysVerify(t *testing.T) {
	h := testGameAt(t, profile.Dir(t.TempDir()), func(c *Config) { c.Roster = briefRoster(t) }).keyboardDevice()
	h.toVersusOptions()
	h.snap("versus options")
	h.choose("Players")
	h.name("Name 1", "Ann")
	h.name("Name 2", "ann")
	assert.Contains(t, h.top().(*textEntry).problem, "other player")
	h.keys("escape")
	h.choose("Colour 2")
	h.look("players", "players")
	h.back()
	h.choose("Rules", "First to", "Rounds")
	h.look("rules", "rules")
	h.back()
	h.choose("Stage")
	assert.Equal(t, scene.Colours{false, true}, h.renderer.Colours)
	// Side 1 walks up and jabs, and so leads when the time is up.
	for h.top().name() == "fight" {
		h.hold("d", 20)
		h.keys("z")
	}
	r := h.lastReplay()
	data, err := roster.DecodeMatch(r.Data)
	require.NoError(t, err)
	assert.EqualValues(t, 2, data.System.Round.Wins)
	assert.Equal(t, []string{"Ann", "Player 2"}, r.Players)

	h.choose("Next match")
	assert.Equal(t, "First to 2: Ann 1 – 0 Player 2", h.localMatch.caption)
	h.wait(5)
	h.snap("set fight")
	h.decide(2)
	h.look("results", "set results")
	h.choose("New set")
	assert.Equal(t, [2]int32{}, h.setup.meeting.set.Wins)
}

func TestBindingsGoWithAPlayerAndNotWithTheirPadsModel(t *testing.T) {
	dir := profile.Dir(t.TempDir())
	meet := func(model controls.Model) testDevice {
		h := testGameAt(t, dir).keyboardDevice()
		h.plug(0, model)
		h.plug(1, model)
		h.toVersusOptions()
		h.choose("Players")
		return h
	}
	light := func(h testDevice, pad int) controls.Control {
		return h.settings.Bindings.Layout(h.hub.Devices[2+pad])[controls.Light][0]
	}
	h := meet("abc")
	h.name("Name 1", "Ann")
	h.choose("Button check")
	h.buttons(0, "north", "d-pad down", "right trigger")
	h.pads[0].Held, h.pads[1].Held = []controls.Control{"right trigger"}, []controls.Control{"north"}
	h.top().(*buttonCheck).cursors[0] = 0
	h.look("button check", "button check")
	assert.Equal(t, []controls.Control{"right trigger", "west"}, []controls.Control{light(h, 0), light(h, 1)})
	h.keys("escape escape escape escape escape")
	h.at("title")
	assert.Equal(t, controls.Control("west"), light(h, 0), "outside Versus the pad is nobody's")

	later := meet("def")
	later.reach("Name 2")
	later.right()
	assert.Equal(t, "Ann", later.reach("Name 2").value)
	assert.Equal(t, []controls.Control{"west", "right trigger"}, []controls.Control{light(later, 0), light(later, 1)})
}

func TestOneSideCannotTakeTheOthersKeysInTheButtonCheck(t *testing.T) {
	h := newTestGame(t).keyboardDevice()
	h.toVersusOptions()
	h.choose("Players", "Button check")
	h.keys("s j arrowleft a q")
	assert.Equal(t, []controls.Control{"q"}, h.settings.Bindings.Keys[0][controls.Light])
	assert.Equal(t, controls.DefaultBindings().Keys[1], h.settings.Bindings.Keys[1])
}

func TestTheKeysShownAreThoseThatThePlayerUses(t *testing.T) {
	c := newTestGame(t)
	keys := func(input string, facing int8) string {
		command, err := c.Game.system.ParseCommand(input)
		require.NoError(t, err)
		return strings.Join(c.guide(1).Keys(&command, facing), " ")
	}
	assert.Equal(t, "S S + D D + J / K", keys("236L/M", 1))
	assert.Equal(t, "the motion + J", keys("236236L", 1), "too long to read")
	assert.Equal(t, "D + U", keys("4LM", -1))
	c.settings.Bindings.Bind(c.hub.Devices[0], controls.Heavy, "q")
	c.keys("arrowdown")
	assert.Equal(t, "DOWN + X + Q", keys("2MH", 1))
	assert.Equal(t, "the motion + X", keys("236M", 1), "too long to read")
	assert.Equal(t, "TAB", c.pauseLabel(), "whichever half was last used")
	c.plug(0, "abc")
	c.buttons(0, "d-pad down")
	assert.Equal(t, "NORTH", keys("236M", 1))
	c.keys("s")
	c.push(&moveListScreen{match: c.match()})
	c.keys("s s")
	c.look("move list", "move list versions")
}

func TestTrainingGoesOnInTheQueueAndMashingNeverAnswersAnOffer(t *testing.T) {
	onTestNetwork(t, func(t *testing.T, w *testNetwork) {
		ann, bo, cy := w.threeInRankedLobbies()
		ann.choose("Train while searching")
		ann.awaitStatus("in the queue")
		ann.at("training")
		ann.snap("queue training")
		session := ann.top()
		bo.choose("Search")
		ann.await("opponent found")
		ann.snap("opponent found")
		for ann.top().name() == "opponent found" {
			ann.keys("j k")
		}
		assert.Equal(t, online.Offered, ann.lobby.Phase)
		bo.choose("Decline")
		ann.await("training")
		assert.Same(t, session, ann.top())

		bo.choose("Stop searching")
		cy.choose("Search")
		accept(ann, cy)
		assert.Nil(t, ann.lobby.training)
	})
}

func (w *testNetwork) threeInRankedLobbies() (ann, bo, cy *player) {
	w.withArchive("")
	ann, bo, cy = w.named("Ann"), w.named("Bo"), w.named("Cy")
	for _, p := range []*player{ann, bo, cy} {
		p.choose("Ranked")
		p.await("lobby")
	}
	return ann, bo, cy
}
