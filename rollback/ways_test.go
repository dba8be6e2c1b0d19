package rollback_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func sparse(saveEvery int) way {
	return func(w *world, step func(*world, *rollback.Tick)) (rollback.Game, error) {
		game, err := rollback.Flat(w, step)
		if err != nil {
			return nil, err
		}
		return rollback.Sparse(game, saveEvery)
	}
}

func withStep(hold way) way {
	return func(w *world, step func(*world, *rollback.Tick)) (rollback.Game, error) {
		game, err := hold(w, step)
		return rollback.WithStep(game, game.Step), err
	}
}

// eachWay runs a test for each way to hold a state but Flat.
func eachWay(t *testing.T, test func(*testing.T, way)) {
	t.Helper()
	for name, hold := range map[string]way{
		"tracked": rollback.Tracked[world], "reflected": rollback.Reflected[world], "sparse 7": sparse(7), "sparse 60": sparse(60),
		"wrapped tracked": withStep(rollback.Tracked[world]), "wrapped sparse": withStep(sparse(1)),
	} {
		t.Run(name, func(t *testing.T) { test(t, hold) })
	}
}

func (tb *testMatch) holding(hold way) *testMatch {
	for _, m := range tb.machines {
		m.hold = hold
	}
	return tb
}

func offlineGame(t *testing.T, hold way) rollback.Game {
	t.Helper()
	game, err := hold(&world{}, stepWorld)
	require.NoError(t, err)
	return game
}

// markedCorruption is corruptAt for any way.
func markedCorruption(frames ...rollback.Frame) func(*world, *rollback.Tick) {
	return func(w *world, tick *rollback.Tick) {
		rollback.Mark(tick, &w.Health)
		corruptAt(frames...)(w, tick)
	}
}

// requireReplayVerifies records what a machine was told, and verifies it with another game.
func requireReplayVerifies(t *testing.T, m *machine, game rollback.Game) {
	t.Helper()
	var file bytes.Buffer
	writer, err := replay.NewWriter(&file, replay.Header{Players: make([]string, len(m.config.Seats)), Layout: rollback.Fingerprint(m.game)})
	require.NoError(t, err)
	for frame, inputs := range m.inputs {
		writer.Record(rollback.Frame(frame), inputs, m.sums[frame])
	}
	require.NoError(t, writer.Finish(m.session.Result()))
	recording, err := replay.Read(&file)
	require.NoError(t, err)
	verdict, err := recording.Verify(game)
	require.NoError(t, err)
	require.False(t, verdict.LayoutChanged)
	require.Equal(t, m.session.Result().Checksum, verdict.Checksum)
}

func TestEveryWayAgreesWithAnOfflineRunAndItsReplay(t *testing.T) {
	eachWay(t, func(t *testing.T, hold way) {
		for _, frames := range []rollback.Frame{1, 59, 60, 61, 1234} {
			tb := slowMatch(t, uint64(frames), frames).holding(hold)
			tb.finish()
			assert.Empty(t, tb.machines[0].events)
			requireReplayVerifies(t, tb.machines[0], offlineGame(t, hold))
		}
	})
}

func TestEveryWayTakesBackPredictedEndings(t *testing.T) {
	eachWay(t, func(t *testing.T, hold way) {
		takenBack := 0
		for seed := range uint64(20) {
			tb := slowMatch(t, seed, 0).holding(hold)
			for _, m := range tb.machines {
				m.step = func(w *world, tick *rollback.Tick) {
					stepWorld(w, tick)
					if w.Mix>>32%150 == 0 {
						tick.End(1)
						takenBack++
					}
				}
			}
			tb.finish()
			takenBack -= len(tb.machines)
		}
		assert.Greater(t, takenBack, 20)
	})
}

func TestEveryWayCatchesLocatesAndRepairsCorruption(t *testing.T) {
	eachWay(t, func(t *testing.T, hold way) {
		for _, frame := range []rollback.Frame{0, 59, 60, 333, 609} {
			tb := slowMatch(t, uint64(frame), 610).holding(hold)
			a, b := tb.pair()
			a.step = markedCorruption(frame)
			tb.finish()
			for frame < 609 && !rollback.HasChecksum(a.game, frame+1) {
				frame++
			}
			var states [2][]byte
			for i, m := range tb.machines {
				require.Equal(t, []rollback.EventKind{rollback.Desynced}, m.kinds())
				evidence := m.events[0].Desync
				states[i] = evidence.State(frame)
				for at, checksum := range evidence.Checksums {
					state := evidence.State(evidence.First + rollback.Frame(at))
					require.Equal(t, checksum == 0, state == nil)
					require.True(t, state == nil || checksum == rollback.SnapshotChecksum(m.game, state))
				}
				assert.Nil(t, evidence.State(evidence.First-1))
				assert.Nil(t, evidence.State(evidence.First+rollback.Frame(len(evidence.Checksums))))
			}
			assert.Equal(t, []rollback.Difference{{Path: "Health[1]", A: "60", B: "0"}}, rollback.Diff(b.game, states[0], states[1]))
		}
	})
}

func TestEveryWaySurvivesDamageBetweenUpdates(t *testing.T) {
	eachWay(t, func(t *testing.T, hold way) {
		desyncs := 0
		for seed := range uint64(20) {
			tb := newTestMatch(t, "rtt=120ms,loss=5%", seed, 300).holding(hold)
			a, b := tb.pair()
			if seed%2 == 0 {
				b.pad = script(nil) // so that no rollback undoes the damage
			}
			tb.runUntil(time.Duration(seed+1) * 203 * ms)
			a.world.Health[0]++
			tb.finish()
			desyncs += a.session.Stats().Desyncs
		}
		assert.GreaterOrEqual(t, desyncs, 10)
	})
}

// The damage hides the ending until a rollback loads a state from before it, when later frames are confirmed already.
func TestSparseGameCanEndAmongFramesThatItHadConfirmed(t *testing.T) {
	for pressAt := 95; pressAt < 110; pressAt++ {
		tb := newTestMatch(t, "rtt=200ms", 1, 0).holding(sparse(60))
		a, b := tb.pair()
		b.pad = script(map[int]rollback.Input{pressAt: 1})
		for _, m := range tb.machines {
			m.step = func(w *world, tick *rollback.Tick) {
				stepWorld(w, tick)
				if tick.Frame == 100 && w.Health[0] == 0 {
					tick.End(1)
				}
			}
		}
		a.after = func(time.Duration) { require.LessOrEqual(t, a.session.Confirmed(), a.session.Frame()) }
		tb.runUntil(90 * period)
		a.world.Health[0]++
		tb.finish()
	}
}

func TestEveryWayEndsAtTheThirdDesyncOnAnAgreedState(t *testing.T) {
	eachWay(t, func(t *testing.T, hold way) {
		tb := slowMatch(t, 1, 900).holding(hold)
		tb.machines[0].step = markedCorruption(120, 300, 500)
		tb.runUntil(30 * second)
		for _, m := range tb.machines {
			assert.Equal(t, rollback.OutcomeDesync, m.session.Result().Outcome)
			assert.Zero(t, m.world.Health)
			requireReplayVerifies(t, m, offlineGame(t, hold))
		}
	})
}

func TestEveryWayLeavesTheLastConfirmedStateAfterADisconnection(t *testing.T) {
	eachWay(t, func(t *testing.T, hold way) {
		for leaveAt := 2 * second; leaveAt < 3*second; leaveAt += 70 * ms {
			tb := slowMatch(t, 1, 0).holding(hold)
			a, _ := tb.pair()
			tb.runUntil(leaveAt)
			confirmed := a.session.Confirmed()
			a.session.Disconnect(2)
			tb.runUntil(leaveAt + second)
			require.Equal(t, rollback.OutcomeDisconnected, a.session.Result().Outcome)
			assert.GreaterOrEqual(t, a.session.Result().Frames, confirmed)
			assert.Equal(t, a.session.Result().Checksum, rollback.StateChecksum(a.game))
			requireReplayVerifies(t, a, offlineGame(t, hold))
		}
	})
}

func TestEveryWayPlaysOnWithoutALeaver(t *testing.T) {
	eachWay(t, func(t *testing.T, hold way) {
		tb := newTestMatch(t, "rtt=100ms,jitter=20ms,loss=10%", 1, 700, 0, 1, 2).holding(hold)
		tb.machines[1].step = markedCorruption(400)
		tb.runUntil(3 * second)
		tb.machines[2].session.Disconnect(rollback.Local)
		tb.runUntil(time.Minute)
		tb.requireFinished(tb.machines[:2]...)
		assert.Equal(t, 1, tb.machines[0].session.Stats().Desyncs)
		requireReplayVerifies(t, tb.machines[2], offlineGame(t, hold))
	})
}

func TestEveryWaySettlesWithoutChecksFromThePeer(t *testing.T) {
	eachWay(t, func(t *testing.T, hold way) {
		tb := newTestMatch(t, "rtt=60ms", 1, 1000).holding(hold)
		copies := journalled(tb)
		a, b := tb.pair()
		b.tamper = dropBetween(second, 12*second)
		a.after = func(time.Duration) {
			a.session.Supply(1, copies[1])
			require.LessOrEqual(t, int(a.session.Confirmed())-len(a.sums), 128)
		}
		tb.finish()
	})
}

func TestEveryWayAdoptsAStateOnAnyFrame(t *testing.T) {
	eachWay(t, func(t *testing.T, hold way) {
		for _, frames := range []int{0, 120, 151} {
			tb := newTestMatch(t, "rtt=100ms,loss=5%", 2, 500).holding(hold)
			copies := journalled(tb)
			tb.machines[0].step = markedCorruption(200, 300, 400)
			tb.runUntil(time.Minute)
			for side, m := range tb.machines {
				require.Equal(t, rollback.OutcomeDesync, m.session.Result().Outcome)
				m.step, m.sums, m.inputs, m.wakeAt = stepWorld, m.sums[:frames], m.inputs[:frames], tb.now
				state := stateAfter(t, frames, copies)
				require.ErrorContains(t, m.session.Adopt(rollback.Frame(frames), state[1:], copies), "snapshot")
				require.NoError(t, m.session.Adopt(rollback.Frame(frames), state, copies))
				m.after = func(time.Duration) { m.session.Supply(rollback.Player(1-side), copies[1-side]) }
			}
			tb.runUntil(time.Minute)
			for _, m := range tb.machines {
				m.rejected = 0 // packets speak of frames that the adoption took back
			}
			tb.requireFinished(tb.machines...)
		}
	})
}

func TestEveryWayResumes(t *testing.T) {
	eachWay(t, func(t *testing.T, hold way) {
		tb := newTestMatch(t, "rtt=100ms,loss=5%", 3, 700).holding(hold)
		copies := journalled(tb)
		a, b := tb.pair()
		b.step = markedCorruption(500)
		tb.runUntil(5500 * ms)
		a.world, a.sums, a.inputs = world{}, nil, nil
		a.config.Resume = &rollback.Resume{Inputs: [][]rollback.Input{slices.Clone(copies[0]), slices.Clone(copies[1])}}
		tb.start(0)
		tb.finish()
		assert.Equal(t, 1, a.session.Stats().Desyncs)
	})
}

func TestEveryWayPlaysAnEffectOnce(t *testing.T) {
	eachWay(t, func(t *testing.T, hold way) {
		tb := slowMatch(t, 1, 500).holding(hold)
		a, _ := tb.pair()
		var effects rollback.Effects[rollback.Frame]
		var played []rollback.Frame
		a.step = func(w *world, tick *rollback.Tick) {
			stepWorld(w, tick)
			effects.Emit(tick, tick.Frame)
		}
		a.after = func(time.Duration) {
			effects.Flush(func(_, effect rollback.Frame) { played = append(played, effect) }, func(_, _ rollback.Frame) { t.Error("withdrawn") })
		}
		tb.finish()
		assert.Len(t, played, 500)
		assert.True(t, slices.IsSorted(played))
	})
}

func TestWaysWithTheSameChecksumsAgree(t *testing.T) {
	for _, pair := range [][2]way{{rollback.Flat[world], rollback.Reflected[world]}, {sparse(1), sparse(25)}} {
		tb := slowMatch(t, 1, 500)
		a, b := tb.pair()
		a.hold, b.hold = pair[0], pair[1]
		tb.finish()
		requireReplayVerifies(t, b, offlineGame(t, rollback.Flat[world]))
	}
}

func TestWaysWhoseChecksumsDifferAreRefusedByName(t *testing.T) {
	for name, hold := range map[string]way{"Tracked": rollback.Tracked[world], "Sparse": sparse(8)} {
		tb := slowMatch(t, 1, 500)
		a, b := tb.pair()
		a.hold = hold
		tb.runUntil(time.Minute)
		require.ErrorContains(t, a.session.Err(), "peer 2's game is saved whole on every frame, but ours is "+name)
		require.ErrorContains(t, b.session.Err(), "peer 1's game is "+name)
		for _, m := range tb.machines {
			assert.Equal(t, rollback.OutcomeDisconnected, m.session.Result().Outcome)
			assert.Zero(t, m.session.Stats().Desyncs)
		}
	}
}

type countedSaves struct {
	rollback.Game
	saves int
}

func (g *countedSaves) Save(buffer []byte) []byte {
	g.saves++
	return g.Game.Save(buffer)
}

func TestSparseSavesSeldomAndBoundsWhatARollbackRepeats(t *testing.T) {
	const frames, saveEvery = 1200, 12
	tb := newTestMatch(t, "rtt=100ms", 1, frames).holding(sparse(saveEvery))
	a, _ := tb.pair()
	counted := &countedSaves{}
	a.hold = func(w *world, step func(*world, *rollback.Tick)) (game rollback.Game, err error) {
		counted.Game, _ = rollback.Flat(w, step)
		return rollback.Sparse(counted, saveEvery)
	}
	repeated := 0
	a.step = func(w *world, tick *rollback.Tick) {
		stepWorld(w, tick)
		if tick.Pass != rollback.PassNew {
			repeated++
		}
	}
	a.after = func(time.Duration) {
		require.Less(t, repeated, a.session.Stats().LastRollback+saveEvery)
		repeated = 0
	}
	tb.runUntil(time.Minute)
	assert.Greater(t, a.session.Stats().Rollbacks, 100)
	assert.InDelta(t, frames/saveEvery+15, counted.saves, 15)
}

func TestSparseRefusesWhatItCannotDo(t *testing.T) {
	flat := offlineGame(t, rollback.Flat[world])
	for want, call := range map[string]struct {
		game  rollback.Game
		every int
	}{
		"needs a game": {nil, 8}, "not every 0": {flat, 0}, "not every 61": {flat, 61},
		"cannot be Sparse too": {offlineGame(t, withStep(rollback.Tracked[world])), 8},
	} {
		_, err := rollback.Sparse(call.game, call.every)
		assert.ErrorContains(t, err, want)
	}
}
