package sim

import (
	"flag"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/fixed"
	"github.com/backstep/backstep/rollback/gamepad"
	"github.com/backstep/backstep/rollback/replay"
)

var balanceRuns = flag.Int("balance", 0, "print how far bots get in this many runs, for each size of group")

func header(id string) replay.Header {
	return replay.Header{Game: Name, Rules: Rules, Group: true, MatchID: id, Players: make([]string, Seats)}
}

// run steps a game as a relay would close its frames.
type run struct {
	*Game
	next  rollback.GroupFrame
	frame rollback.Frame
	last  rollback.Tick
	bots  [Seats]Bot
}

func newRun(tb testing.TB, seed, players int) *run {
	tb.Helper()
	game, err := New(header(fmt.Sprint(seed)))
	require.NoError(tb, err)
	r := &run{Game: game, next: rollback.GroupFrame{Inputs: make([]rollback.Input, Seats)}}
	for seat := range Seats {
		r.next.Inputs[seat], r.bots[seat].Random = rollback.Absent, fixed.NewRand(uint64(seed*Seats+seat))
	}
	for seat := range players {
		r.join(seat)
	}
	r.step(1)
	return r
}

func (r *run) join(seat int) {
	r.next.Inputs[seat] = 0
	r.next.Joins = append(r.next.Joins, rollback.Join{Player: rollback.Player(seat), Name: "Ada"})
}

func (r *run) command(seat int, data []byte) {
	r.next.Commands = append(r.next.Commands, rollback.Command{Player: rollback.Player(seat), Data: data})
}

func (r *run) step(frames int) {
	for range frames {
		r.last.SetGroupFrame(r.frame, r.next, rollback.PassNew)
		r.Flat.Step(&r.last)
		r.frame, r.next.Joins, r.next.Commands = r.frame+1, nil, nil
	}
}

func (r *run) ended() bool { _, ended := r.last.Ended(); return ended }

func (r *run) stepBots() {
	for seat, input := range r.next.Inputs {
		if input != rollback.Absent {
			r.next.Inputs[seat] = r.bots[seat].Input(&r.World, rollback.Player(seat))
			if offer, picks := r.bots[seat].Pick(&r.World, rollback.Player(seat)); picks {
				r.command(seat, r.PickCommand(offer))
			}
		}
	}
	r.step(1)
}

// clearWave goes to the end of the present wave.
func (r *run) clearWave() {
	r.Phase, r.Squads = Fighting, r.WaveSquads()
	r.Enemies.Clear()
	r.step(1)
}

func TestBotsWinTogetherInAboutTenMinutes(t *testing.T) {
	r := newRun(t, 1, 2)
	for !r.ended() && r.frame < 15*3600 {
		r.stepBots()
	}
	require.Equal(t, Won, r.Phase)
	assert.Greater(t, int(r.frame), 7*3600)
	for seat, standing := range r.last.Standings() {
		assert.Equal(t, seat < 2, standing.Place == 1 && standing.Score > 0, "seat %d: %+v", seat, standing)
	}
}

func TestIdlePlayersLoseWithNoPlace(t *testing.T) {
	r := newRun(t, 1, 2)
	for !r.ended() && r.frame < 3*3600 {
		r.step(1)
	}
	require.True(t, r.ended())
	assert.Equal(t, Lost, r.Phase)
	assert.Zero(t, r.last.Standings()[0].Place)
}

func TestEndlessRunGoesOnAfterADefeatAndAWin(t *testing.T) {
	for _, phase := range []Phase{Lost, Won} {
		r := newRun(t, 1, 1)
		r.Endless, r.Wave = true, Waves
		if phase == Won {
			r.clearWave()
		} else {
			r.Phase, r.Ships[0].Health = Fighting, 0
			r.step(1)
		}
		require.Equal(t, phase, r.Phase)
		r.step(restFrames)
		assert.False(t, r.ended())
		assert.Equal(t, Fighting, r.Phase)
		assert.Positive(t, r.Ships[0].Health)
	}
}

func TestNobodyCanHoldUpTheNextWave(t *testing.T) {
	r := newRun(t, 1, 2)
	r.clearWave()
	r.command(0, r.PickCommand(2))
	r.step(PickFrames - 1)
	require.Equal(t, Picking, r.Phase)
	r.step(1)
	assert.Equal(t, Fighting, r.Phase)
	assert.EqualValues(t, 1, r.Ships[0].Levels[r.Offers[2]])
	assert.EqualValues(t, 1, r.Ships[1].Levels[r.Offers[0]], "whoever did not pick gets the first offer")
}

func TestOnlyOneOfferedUpgradeCanBePicked(t *testing.T) {
	r := newRun(t, 1, 1)
	r.command(0, r.PickCommand(0))
	r.clearWave()
	for _, data := range [][]byte{nil, {255}, {byte(Upgrades)}, {byte(r.Offers[0]), 0}} {
		r.command(0, data)
	}
	r.step(1)
	require.False(t, r.Ships[0].Picked)
	r.command(0, r.PickCommand(0))
	r.command(0, r.PickCommand(1))
	r.step(restFrames)
	var want [Upgrades]int32
	want[r.Offers[1]] = 1
	assert.Equal(t, want, r.Ships[0].Levels)
}

func TestABotPicksAgainIfItsFirstPickDidNotCount(t *testing.T) {
	r := newRun(t, 1, 1)
	r.clearWave()
	for picks := false; !picks; {
		_, picks = r.bots[0].Pick(&r.World, 0)
	}
	for r.Phase == Picking && !r.Ships[0].Picked {
		r.stepBots()
	}
	assert.True(t, r.Ships[0].Picked)
}

func TestOnlyAFriendWhoIsNearRevives(t *testing.T) {
	r := newRun(t, 1, 2)
	r.Phase, r.Ships[0].Health = Picking, 0
	r.step(2 * ReviveFrames)
	require.Zero(t, r.Ships[0].Health)
	r.Ships[1].Pos = r.Ships[0].Pos
	r.step(ReviveFrames)
	assert.Positive(t, r.Ships[0].Health)
}

func TestLatecomerGetsUpgradesAndNothingOfTheSeatsLastPlayer(t *testing.T) {
	r := newRun(t, 1, 2)
	r.Wave, r.Ships[1].Score, r.next.Inputs[1] = 4, 900, rollback.Absent
	r.step(1)
	require.False(t, r.Ships[1].Present)
	r.join(1)
	r.step(1)
	levels := int32(0)
	for _, level := range r.Ships[1].Levels {
		levels += level
	}
	assert.EqualValues(t, 3, levels)
	assert.Zero(t, r.Ships[1].Score)
}

func TestShotsFollowTheStick(t *testing.T) {
	r := newRun(t, 1, 1)
	r.next.Inputs[0] = Pad.Pack(gamepad.State{Right: fixed.Polar(px*37/360, px)})
	r.step(1)
	require.Equal(t, 1, r.Shots.Len())
	for _, shot := range r.Shots.All() {
		assert.InDelta(t, 37, 360*shot.Vel.Angle().Float(), 1)
	}
}

func TestOtherGamesAndLargerGroupsAreRefused(t *testing.T) {
	for _, change := range []func(*replay.Header){
		func(h *replay.Header) { h.Game = "sumo" },
		func(h *replay.Header) { h.Rules++ },
		func(h *replay.Header) { h.Group = false },
		func(h *replay.Header) { h.Players = make([]string, Seats+1) },
	} {
		other := header("")
		change(&other)
		_, err := New(other)
		require.ErrorContains(t, err, "arena plays rules 1")
	}
}

func TestBalance(t *testing.T) {
	if *balanceRuns == 0 {
		t.Skip("pass -balance RUNS")
	}
	for _, players := range []int{1, 2, 4, 8} {
		var reached [Waves + 2]int
		var hits [Waves + 2]float64 // for each player and run
		var winFrames, enemies, bullets int
		for seed := range *balanceRuns {
			r := newRun(t, seed, players)
			for !r.ended() {
				require.Less(t, int(r.frame), 30*3600, "seed %d does not end", seed)
				r.stepBots()
				r.Effects.Flush(func(_ rollback.Frame, effect Effect) {
					if effect.Kind == Hurt {
						hits[r.Wave] += 1 / float64(players**balanceRuns)
					}
				}, nil)
				enemies, bullets = max(enemies, r.Enemies.Len()), max(bullets, r.Bullets.Len())
			}
			if reached[r.Wave]++; r.Phase == Won {
				winFrames += int(r.frame)
			}
		}
		wins := reached[Waves+1]
		t.Logf("%d players: %d wins of %.1f minutes; defeats by wave %v; hits by wave %.1f; at most %d enemies and %d bullets",
			players, wins, float64(winFrames)/3600/float64(max(wins, 1)), reached[1:Waves+1], hits[1:Waves+1], enemies, bullets)
	}
}

// BenchmarkHeavyWave repeats the ten frames that follow the most crowded moment of a run of eight bots.
func BenchmarkHeavyWave(b *testing.B) {
	r := newRun(b, 1, Seats)
	var heaviest World
	things := func(w *World) int { return w.Enemies.Len() + w.Bullets.Len() + w.Shots.Len() }
	inputs := make([]rollback.Input, Seats)
	for !r.ended() {
		if r.stepBots(); things(&r.World) > things(&heaviest) {
			heaviest = r.World
			copy(inputs, r.next.Inputs)
		}
	}
	r.next.Inputs = inputs
	var snapshot []byte
	for frame := 0; b.Loop(); frame++ {
		if frame%10 == 0 {
			r.World = heaviest
		}
		r.step(1)
		snapshot = r.Flat.Save(snapshot[:0])
	}
	b.ReportMetric(float64(heaviest.Enemies.Len()), "enemies")
	b.ReportMetric(float64(heaviest.Bullets.Len()+heaviest.Shots.Len()), "projectiles")
	b.ReportMetric(float64(len(snapshot)), "state-bytes")
}
