package relay_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// estateFrames is no multiple of a sparse game's spacing.
const estateFrames = 777

// stateWay makes a game that side 2 wins. On the frames that damaged picks, the step also changes a value
// that it should not.
type stateWay struct {
	make        func(damaged func(*rollback.Tick) bool) (rollback.Game, error)
	damagedPath string
	// foundOn is the frame that a report gives for damage on frame 100.
	foundOn rollback.Frame
}

func (way stateWay) game(damaged func(*rollback.Tick) bool) rollback.Game {
	game, err := way.make(func(tick *rollback.Tick) bool {
		if tick.Frame == estateFrames-1 {
			tick.End(1)
		}
		return damaged != nil && damaged(tick)
	})
	if err != nil {
		panic(err)
	}
	return game
}

type estate struct {
	Fields [4096]uint32
	Gold   uint32
}

func estateWay(hold func(*estate, func(*estate, *rollback.Tick)) (rollback.Game, error)) stateWay {
	return stateWay{damagedPath: "Gold", foundOn: 100, make: func(damaged func(*rollback.Tick) bool) (rollback.Game, error) {
		return hold(&estate{}, func(e *estate, tick *rollback.Tick) {
			*rollback.Mark(tick, &e.Fields[(tick.Inputs[0]*16+rollback.Input(tick.Frame))%4096]) += uint32(tick.Inputs[1]) + 1
			if damaged(tick) {
				*rollback.Mark(tick, &e.Gold)++
			}
		})
	}}
}

// ledger grows, so its snapshots have no one size.
type ledger struct {
	Accounts map[string]int
	Moves    []uint8
}

func ledgerWay() stateWay {
	return stateWay{damagedPath: `Accounts["bank"]`, foundOn: 100, make: func(damaged func(*rollback.Tick) bool) (rollback.Game, error) {
		return rollback.Reflected(&ledger{Accounts: map[string]int{"bank": 0}}, func(l *ledger, tick *rollback.Tick) {
			l.Accounts[fmt.Sprint(tick.Inputs[0]%8)] += int(tick.Inputs[1])
			l.Moves = append(l.Moves, uint8(tick.Inputs[0]))
			if damaged(tick) {
				l.Accounts["bank"]++
			}
		})
	}}
}

func (way stateWay) sparse() stateWay {
	return stateWay{damagedPath: way.damagedPath, foundOn: 119, make: func(damaged func(*rollback.Tick) bool) (rollback.Game, error) {
		game, err := way.make(damaged)
		if err != nil {
			return nil, err
		}
		return rollback.Sparse(game, 10)
	}}
}

func (way stateWay) referee() relay.Config {
	return relay.Config{Games: []relay.Game{{Name: "test", Rules: 1, Open: func(replay.Header) (relay.Simulation, error) {
		return relay.Simulation{Game: way.game(nil)}, nil
	}}}}
}

func (p *player) holding(way stateWay, damaged func(*rollback.Tick) bool) *player {
	p.match.Frames = 0
	p.game = func() rollback.Game { return way.game(damaged) }
	return p
}

func eachStateWay(t *testing.T, test func(*testing.T, *internet, stateWay, []*player)) {
	t.Helper()
	for name, ways := range map[string]struct{ players, referee stateWay }{
		"tracked":        {estateWay(rollback.Tracked[estate]), estateWay(rollback.Tracked[estate])},
		"reflected":      {ledgerWay(), ledgerWay()},
		"sparse":         {ledgerWay().sparse(), ledgerWay().sparse()},
		"sparse players": {estateWay(rollback.Flat[estate]).sparse(), estateWay(rollback.Flat[estate])},
		"sparse referee": {ledgerWay(), ledgerWay().sparse()},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, ways.referee.referee(), func(t *testing.T, w *internet) {
				test(t, w, ways.players, []*player{w.player(public).holding(ways.players, nil), w.player(public).holding(ways.players, nil)})
			})
		})
	}
}

func requireVerifies(t *testing.T, file []byte, way stateWay) replay.Verdict {
	t.Helper()
	recording, err := replay.Read(bytes.NewReader(file))
	require.NoError(t, err)
	verdict, err := recording.Verify(way.game(nil))
	require.NoError(t, err)
	require.False(t, verdict.LayoutChanged)
	return verdict
}

// requireValid requires a whole match, with one replay for the players and the relay.
func requireValid(t *testing.T, way stateWay, players ...*player) {
	t.Helper()
	for _, p := range players {
		require.NoError(t, p.err)
		require.Equal(t, "valid", p.verdict().Kind, p.verdict().Reason)
		require.Equal(t, p.w.recording(p.playing.ID()), p.replay.Bytes())
		checksum := requireVerifies(t, p.replay.Bytes(), way).Checksum
		require.Equal(t, rollback.Result{Outcome: rollback.OutcomeFinished, Winner: 1, Frames: estateFrames, Checksum: checksum}, p.playing.Result())
	}
}

func TestEveryWayToHoldAStateIsRefereedWatchedAndRejoined(t *testing.T) {
	eachStateWay(t, func(t *testing.T, w *internet, way stateWay, players []*player) {
		players[0].withJournal().killAt(400)
		next, spectator := players[0].successor(public).holding(way, nil), w.player(public).holding(way, nil)
		enter("show", players)
		seen := make(chan audience, 1)
		go func() { seen <- spectator.watch("show") }()
		each(players, func(p *player) {
			p.play()
			if p == players[0] {
				next.rejoin()
			}
		})
		requireValid(t, way, next, players[1])
		watched := <-seen
		require.NoError(t, watched.err)
		assert.Equal(t, next.playing.Result(), watched.broadcast.Result())
	})
}

func TestEveryWayToHoldAStateHasItsDesyncRepairedAndReported(t *testing.T) {
	eachStateWay(t, func(t *testing.T, _ *internet, way stateWay, players []*player) {
		players[0].holding(way, func(tick *rollback.Tick) bool { return tick.Frame == 100 && tick.Pass != rollback.PassRebuilt })
		var reports [2][]netplay.DesyncReport
		for side, p := range players {
			p.match.OnDesync = func(report netplay.DesyncReport) { reports[side] = append(reports[side], report) }
		}
		each(enter("dojo", players), (*player).play)
		requireValid(t, way, players...)
		for side, values := range [2][2]string{{"1", "0"}, {"0", "1"}} {
			require.Len(t, reports[side], 1)
			assert.Equal(t, way.foundOn, reports[side][0].Frame)
			assert.Equal(t, []rollback.Difference{{Path: way.damagedPath, A: values[0], B: values[1]}}, reports[side][0].Differences)
		}
	})
}

// The players agree with each other, so only the referee's state can put them right.
func TestEveryWayToHoldAStateAdoptsTheRefereesState(t *testing.T) {
	eachStateWay(t, func(t *testing.T, _ *internet, way stateWay, players []*player) {
		for _, p := range players {
			p.holding(way, func(tick *rollback.Tick) bool { return tick.Frame == 400 })
		}
		each(enter("dojo", players), (*player).play)
		requireValid(t, way, players...)
	})
}

func TestEveryWayToHoldAStatePlaysOnAfterAnEndingThatTheRefereeLacks(t *testing.T) {
	eachStateWay(t, func(t *testing.T, _ *internet, way stateWay, players []*player) {
		for _, p := range players {
			p.holding(way, func(tick *rollback.Tick) bool {
				if tick.Frame == 400 {
					tick.End(0)
				}
				return tick.Frame == 400
			})
		}
		each(enter("dojo", players), (*player).play)
		requireValid(t, way, players...)
	})
}

func TestEveryWayToHoldAStateBlamesThePlayerWhoKeepsDesyncing(t *testing.T) {
	eachStateWay(t, func(t *testing.T, w *internet, way stateWay, players []*player) {
		players[1].holding(way, func(tick *rollback.Tick) bool { return tick.Frame > 50 })
		each(enter("dojo", players), (*player).play)
		verdict := players[0].verdict()
		assert.Equal(t, "desync", verdict.Kind)
		assert.Equal(t, players[1].conn.Player(), verdict.Blame)
		requireVerifies(t, w.recording(players[0].playing.ID()), way)
		requireVerifies(t, players[0].replay.Bytes(), way)
	})
}

func TestEveryWayToHoldAStateLeavesReplaysOfAForfeitThatVerify(t *testing.T) {
	eachStateWay(t, func(t *testing.T, w *internet, way stateWay, players []*player) {
		players[1].atFrames(map[rollback.Frame]func(){215: func() { players[1].playing.Leave() }})
		each(enter("dojo", players), (*player).play)
		assert.Equal(t, "forfeit", players[0].verdict().Kind)
		time.Sleep(second)
		for _, file := range [][]byte{players[0].replay.Bytes(), players[1].replay.Bytes(), w.recording(players[0].playing.ID())} {
			assert.InDelta(t, 215, int(requireVerifies(t, file, way).Frames), 15)
		}
	})
}

func TestPlayersWhoHoldTheStateInDifferentWaysAgreeOrAreToldWhyNot(t *testing.T) {
	flat := estateWay(rollback.Flat[estate])
	for refusal, other := range map[string]stateWay{
		"": estateWay(rollback.Reflected[estate]), "rollback.Tracked": estateWay(rollback.Tracked[estate]), "rollback.Sparse": flat.sparse(),
	} {
		inBubble(t, flat.referee(), func(t *testing.T, w *internet) {
			players := []*player{w.player(public).holding(flat, nil), w.player(public).holding(other, nil)}
			each(enter("dojo", players), (*player).play)
			if refusal == "" {
				requireValid(t, flat, players...)
				return
			}
			for _, p := range players {
				require.ErrorIs(t, p.err, netplay.ErrRefused)
				assert.ErrorContains(t, p.err, refusal)
			}
		})
	}
}
