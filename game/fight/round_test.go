package fight_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/fight"
)

func (r *fixture) wins() [2]uint8 { return [2]uint8{r.one.Wins, r.two.Wins} }

func (r *fixture) untilPhase(phase fight.Phase) {
	r.t.Helper()
	r.until(func() bool { return r.Phase == phase }, "")
}

func TestTwoKnockoutsWinTheMatch(t *testing.T) {
	r := newFixture(t, touching)
	for round := range uint8(2) {
		r.untilPhase(fight.Fighting)
		assert.Equal(t, round+1, r.Round)
		assert.Equal(t, [2]int32{0, 0}, r.lost())
		r.place(0, touching)
		r.one.Health = 10
		r.play("", "5L 5*3")
		assert.Equal(t, fight.KO, r.Ending)
		_, over := r.Result()
		assert.False(t, over)
		winner, decided := r.Decided(r.match)
		assert.Equal(t, round == 1, decided)
		assert.Equal(t, 2*int(round), winner)
	}
	r.untilPhase(fight.MatchOver)
	winner, over := r.Result()
	assert.True(t, over)
	assert.Equal(t, 2, winner)
	assert.Equal(t, fight.Victory, r.two.Action)
	assert.Equal(t, fight.KnockedDown, r.one.Action)
	assert.Equal(t, int32(32), r.two.Meter, "meter carries over")
}

func TestChipCanKnockOut(t *testing.T) {
	r := newFixture(t, 100)
	r.two.Health = 5
	assert.Equal(t, fight.KO, r.play("5S", "3*20").Ending)
}

func TestADoubleKOCountsForBoth(t *testing.T) {
	r := newFixture(t, touching)
	r.one.Health, r.two.Health, r.one.Wins, r.two.Wins = 1, 30, 1, 1
	assert.Equal(t, fight.DoubleKO, r.play("5L 5*3", "5L").Ending)
	r.untilPhase(fight.MatchOver)
	winner, over := r.Result()
	assert.True(t, over)
	assert.Zero(t, winner)
}

func TestTimeOutGoesToTheLargerShareOfHealth(t *testing.T) {
	r := newFixture(t, 300)
	assert.Equal(t, 99, r.Seconds())
	frail := *r.match.Fighters[1]
	frail.Health = 500
	r.match.Fighters[1] = &frail
	r.one.Health, r.two.Health = 600, 400
	assert.Equal(t, fight.Undecided, r.play("5*5939", "").Ending)
	assert.Equal(t, fight.TimeOut, r.play("5", "").Ending)
	assert.Equal(t, [2]uint8{0, 1}, r.wins())
}

func TestAKnockoutOnTheLastTickIsAKnockout(t *testing.T) {
	r := newFixture(t, touching)
	r.Timer, r.one.Health, r.two.Health = 4, 1, 30
	assert.Equal(t, fight.KO, r.play("5L 5*3", "").Ending)
	assert.Zero(t, r.Timer)
	assert.Equal(t, [2]uint8{1, 0}, r.wins())
}

func TestNothingHurtsAfterTheRoundEnds(t *testing.T) {
	for _, attack := range []string{"5S", "5LM"} {
		r := newFixture(t, 80)
		r.Timer = 8
		r.play(attack+" 5*150", "")
		assert.Equal(t, [2]int32{0, 0}, r.lost(), attack)
		assert.Equal(t, fight.Victory, r.two.Action, attack)
	}
}
