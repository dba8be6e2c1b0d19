package modes_test

import (
	"io/fs"
	"os"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/modes"
	"github.com/backstep/backstep/game/roster"
)

func startArcade(t *testing.T, files fs.FS, fighter string) *modes.ArcadeRun {
	t.Helper()
	arcade, problems := modes.ReadArcade(files, load(t, files))
	require.Empty(t, problems)
	run, err := arcade.Start(fighter, 1)
	require.NoError(t, err)
	return run
}

func TestEveryFighterHasAnEndingAndALadderThatGetsHarder(t *testing.T) {
	for _, files := range []fs.FS{assets.FS(), assets.Pack("skyline")} {
		for _, fighter := range load(t, files).Fighters() {
			run := startArcade(t, files, fighter)
			assert.NotEmpty(t, run.Ending.Title, fighter)
			assert.NotEmpty(t, run.Ending.Text, fighter)
			var levels []bot.Level
			for _, opponent := range run.Opponents {
				levels = append(levels, opponent.Level)
			}
			assert.IsNonDecreasing(t, levels)
			assert.Equal(t, []bot.Level{bot.Easy, bot.Hard}, []bot.Level{levels[0], levels[len(levels)-1]})
		}
	}
}

func TestTheRivalComesLastAndNobodyIsMetTwiceWhileOthersAreLeft(t *testing.T) {
	arcade, problems := modes.ReadArcade(fstest.MapFS{
		"arcade.toml":              {Data: []byte("format = 1\nladder = [{bot = 'easy'}, {bot = 'easy', stage = 'Rooftop'}, {bot = 'hard'}]\npoints.round = 1")},
		"fighters/ash/arcade.toml": {Data: []byte("format = 1\nrival = 'wren'")},
	}, load(t, assets.Classic()))
	require.Empty(t, problems)
	for seed := range uint64(8) {
		run, err := arcade.Start("ash", seed)
		require.NoError(t, err)
		for i, want := range []string{"brick", "ash", "wren"} {
			assert.Equal(t, want, run.Opponents[i].Match.Fighters[1].Name)
		}
		assert.Equal(t, "rooftop", run.Opponents[1].Match.Stage.Name)
	}
}

func TestOnlyAWinScoresAndAContinueCostsPartOfTheScore(t *testing.T) {
	run := startArcade(t, assets.Classic(), "ash")
	winRound := func(health int32) {
		s := fight.New(run.Opponents[run.Next].Match)
		s.Phase, s.Timer = fight.RoundOver, 50*fight.FramesPerSecond
		s.Fighters[0].WonRound, s.Fighters[0].Health = true, s.Fighters[0].Health*health/100
		run.Observe(&s)
		run.Observe(&s)
	}
	winRound(100)
	run.Finish(true)
	assert.EqualValues(t, 1000+500+2000+3000, run.Score)
	winRound(50)
	run.Finish(true)
	assert.EqualValues(t, 2*(1000+500+1000), run.Earned)
	for _, left := range []int64{5750, 2875, 1437} {
		winRound(50)
		run.Finish(false)
		require.Equal(t, modes.Beaten, run.Phase)
		run.Continue()
		assert.Equal(t, left, run.Score)
	}
	run.Finish(false)
	assert.Equal(t, modes.GameOver, run.Phase)
	assert.Equal(t, 2, run.Next)
}

func TestAMistakeInTheArcadeOrVersusFilesHasItsLineAndLeavesThemPlayable(t *testing.T) {
	content := load(t, assets.Classic())
	for _, c := range []struct{ file, text, want string }{
		{"arcade.toml", "points.round = 1\nladder = [\n{ bot = 'hrad' }]", `arcade.toml:4: ladder: bot names "hrad", which does not exist; did you mean "hard"?`},
		{"arcade.toml", "points.round = 1\nladder = []", "ladder is missing"},
		{"fighters/ash/arcade.toml", "rival = 'nobody'", `fighters/ash/arcade.toml:2: rival names "nobody"`},
		{"versus.toml", "rounds = [1, 10]", "versus.toml:2: rounds is 10; use a value from 1 to 9"},
		{"versus.toml", "rounds = [", "versus.toml:2"},
	} {
		files := fstest.MapFS{c.file: {Data: []byte("format = 1\n" + c.text)}}
		_, problems := modes.Check(files, content)
		require.Len(t, problems, 1, c.text)
		assert.Contains(t, problems[0].String(), c.want)
		arcade, _ := modes.ReadArcade(files, content)
		run, err := arcade.Start("ash", 1)
		require.NoError(t, err)
		assert.Len(t, run.Opponents, 5)
	}
}

func TestOtherRoundsAndSecondsAreInTheMatchsEncodedData(t *testing.T) {
	for _, files := range []fs.FS{assets.Classic(), assets.Pack("skyline")} {
		content := load(t, files)
		usual, err := content.Match(content.Fighters()[0], content.Fighters()[1], content.Stages()[0])
		require.NoError(t, err)
		want := usual.System.Round
		want.Wins, want.Seconds = 5, 999
		changed, err := modes.WithRounds(usual, 5, 999)
		require.NoError(t, err)
		decoded, err := roster.DecodeMatch(changed.Encode())
		require.NoError(t, err)
		assert.Equal(t, want, changed.System.Round)
		assert.Equal(t, want, decoded.System.Round)
		assert.Equal(t, usual.Parts()[1:], decoded.Parts()[1:])
		assert.EqualValues(t, 2, usual.System.Round.Wins, "the game's own data is as it was")
	}
}

func TestFormat1OpensWhole(t *testing.T) {
	files, content := os.DirFS("testdata/v1"), load(t, assets.Classic())
	lessons, problems := modes.Lessons(files, content)
	require.Empty(t, problems)
	require.Len(t, lessons, 2)
	assert.Equal(t, "Hold Away, and wait.", lessons[0].Text)
	assert.Len(t, lessons[0].Steps, 6)
	assert.Equal(t, "wren", lessons[0].Match.Fighters[0].Name)
	assert.True(t, lessons[1].Combo)

	arcade, problems := modes.ReadArcade(files, content)
	require.Empty(t, problems)
	run, err := arcade.Start("ash", 1)
	require.NoError(t, err)
	assert.Equal(t, 4, run.Continues)
	assert.Equal(t, "The End", run.Ending.Title)
	assert.EqualValues(t, 3, run.Opponents[0].Match.System.Round.Wins)
	assert.Equal(t, "brick", run.Opponents[1].Match.Fighters[1].Name)

	versus, problems := modes.ReadVersus(files, content.System())
	require.Empty(t, problems)
	assert.Equal(t, modes.Versus{Rounds: []int32{1, 2}, Seconds: []int32{20, 99}, FirstTo: []int32{0, 7}}, versus)
}

func TestASetEndsAtItsNumberOfWinsAndADrawCountsForNobody(t *testing.T) {
	set := modes.Set{FirstTo: 2}
	for _, winner := range []int{2, 0, 1} {
		set.Record(winner)
	}
	assert.Zero(t, set.Winner())
	set.Record(2)
	assert.Equal(t, 2, set.Winner())
	assert.Equal(t, [2]int32{1, 2}, set.Wins)
}
