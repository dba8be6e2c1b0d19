package synctest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/synctest"
)

type army struct {
	Units [40]struct {
		Alive  bool
		Health int32
		Ammo   int16
	}
}

func trackedArmy(t *testing.T, bug func(*army, *rollback.Tick)) rollback.Game {
	t.Helper()
	game, err := rollback.Tracked(&army{}, func(a *army, tick *rollback.Tick) {
		*rollback.Mark(tick, &a.Units[tick.Inputs[0]%40].Health) += int32(tick.Inputs[1])
		*rollback.Mark(tick, &a.Units[7].Health)++
		if bug != nil && tick.Frame == 25 {
			bug(a, tick)
		}
	})
	require.NoError(t, err)
	return game
}

func firstFailure(t *testing.T, game rollback.Game) *synctest.Error {
	t.Helper()
	_, err := synctest.Run(game, 60, synctest.Random(1, 0xff), synctest.Config{})
	var failure *synctest.Error
	require.ErrorAs(t, err, &failure)
	return failure
}

func TestAWriteThatWasNotMarkedIsNamed(t *testing.T) {
	for want, bug := range map[string]func(*army, *rollback.Tick){
		"Units[39].Ammo: 0 != 3": func(a *army, _ *rollback.Tick) { a.Units[39].Ammo = 3 },
		// Its page is marked.
		"Units[7].Alive: false != true": func(a *army, _ *rollback.Tick) { a.Units[7].Alive = true },
		"Units[2].Ammo: 0 != 1": func(a *army, tick *rollback.Tick) {
			unit := a.Units[2]
			rollback.Mark(tick, &unit).Ammo++
			a.Units[2] = unit
		},
	} {
		game := trackedArmy(t, bug)
		failure := firstFailure(t, rollback.WithStep(game, game.Step))
		assert.Equal(t, synctest.UnmarkedWrite, failure.Kind)
		assert.Equal(t, rollback.Frame(25), failure.Frame)
		require.Len(t, failure.Differences, 1)
		assert.Equal(t, want, failure.Differences[0].String())
	}
}

type guild struct {
	Members []*member
	Scores  map[string]int
}

type member struct {
	Name   string
	Mentor *member
}

func reflectedGuild(t *testing.T, bug func(*guild)) rollback.Game {
	t.Helper()
	game, err := rollback.Reflected(&guild{Scores: map[string]int{}}, func(g *guild, tick *rollback.Tick) {
		name := string(rune('a' + tick.Inputs[0]%26))
		g.Scores[name] += int(tick.Inputs[1])
		g.Members = append(g.Members[max(len(g.Members)-3, 0):], &member{Name: name})
		if bug != nil && tick.Frame == 25 {
			bug(g)
		}
	})
	require.NoError(t, err)
	return game
}

func TestAStateThatStopsBeingATreeIsNamed(t *testing.T) {
	for want, bug := range map[string]func(*guild){
		"Members[1] shares memory with Members[0].Mentor": func(g *guild) { g.Members[0].Mentor = g.Members[1] },
		"Members[0].Mentor shares memory with Members[0]": func(g *guild) { g.Members[0].Mentor = g.Members[0] },
	} {
		failure := firstFailure(t, reflectedGuild(t, bug))
		assert.Equal(t, synctest.NotATree, failure.Kind)
		assert.Equal(t, rollback.Frame(25), failure.Frame)
		assert.ErrorContains(t, failure, want)
	}
}

func TestASparseGameIsCheckedOnEveryFrameAndKeepsItsNames(t *testing.T) {
	outside := 0
	game, err := rollback.Sparse(reflectedGuild(t, func(g *guild) {
		outside++
		g.Scores["leak"] = outside
	}), 30)
	require.NoError(t, err)
	failure := firstFailure(t, game)
	assert.Equal(t, rollback.Frame(25), failure.Frame)
	assert.ErrorContains(t, failure, `Scores["leak"]: 1 != 3`)
}

func TestSoundGamesPassWithTheChecksumThatASessionHas(t *testing.T) {
	for _, games := range [][2]rollback.Game{{trackedArmy(t, nil), trackedArmy(t, nil)}, {reflectedGuild(t, nil), reflectedGuild(t, nil)}} {
		report, err := synctest.Run(games[0], 100, synctest.Random(1, 0xff), synctest.Config{Twin: games[1]})
		require.NoError(t, err)
		assert.Equal(t, rollback.StateChecksum(games[1]), report.Checksum)
	}
}
