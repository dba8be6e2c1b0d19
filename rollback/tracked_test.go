package rollback_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/backstep/backstep/rollback"
)

// realm has padding of every kind, which differs between 32 and 64 bits, and ends in mid-page.
type realm struct {
	Turn  uint8
	Units [70]realmUnit
	_     uint16
	RAM   [700]byte
	None  [0]int64
	Gold  int64
}

type realmUnit struct {
	Alive bool
	At    [2]struct {
		Layer uint8
		Cell  int32
	}
	Health int64
	Kind   uint16
}

// stepRealm makes one write, which the first input chooses.
func stepRealm(r *realm, tick *rollback.Tick) {
	choice := int(tick.Inputs[0] & 0xffffff)
	unit, value := &r.Units[choice/8%len(r.Units)], uint8(tick.Frame)+1
	switch choice % 8 {
	case 0:
		*rollback.Mark(tick, &r.Turn) = value
	case 1:
		*rollback.Mark(tick, unit) = realmUnit{Alive: true, Health: -int64(value), Kind: uint16(value) << 8}
	case 2:
		rollback.Mark(tick, &unit.At[1]).Cell -= int32(value)
	case 3:
		unit.Kind += 0x101
		rollback.Mark(tick, &unit.Kind) // after the write
	case 4:
		for i := range rollback.MarkSlice(tick, r.RAM[choice/8%400:][:300]) {
			r.RAM[choice/8%400+i] += value
		}
	case 5:
		copy(rollback.MarkSlice(tick, r.Units[1:]), r.Units[:])
	case 6:
		*rollback.Mark(tick, &r.Gold) -= int64(value)
	default:
		rollback.Mark(tick, r) // and no write
		rollback.Mark(tick, new(realmUnit)).Health++
		rollback.MarkSlice(tick, r.RAM[len(r.RAM):])
		rollback.MarkSlice[byte](tick, nil)
	}
}

func realms(t require.TestingT) (tracked, flat rollback.Game) {
	tracked, err := rollback.Tracked(&realm{}, stepRealm)
	require.NoError(t, err)
	flat, err = rollback.Flat(&realm{}, stepRealm)
	require.NoError(t, err)
	return tracked, flat
}

func TestTrackedChecksumFollowsEveryMarkedWrite(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tracked, flat := realms(t)
		earlier := flat.Save(nil)
		for frame, input := range rapid.SliceOf(rapid.Uint32()).Draw(t, "inputs") {
			for _, game := range []rollback.Game{tracked, flat} {
				game.Step(&rollback.Tick{Frame: rollback.Frame(frame), Inputs: []rollback.Input{rollback.Input(input)}})
				if frame%11 == 10 {
					game.Load(earlier)
				}
			}
			snapshot := flat.Save(nil)
			require.Equal(t, append([]byte{9}, snapshot...), tracked.Save([]byte{9}))
			require.Equal(t, rollback.SnapshotChecksum(tracked, snapshot), rollback.StateChecksum(tracked))
			if frame%7 == 0 {
				earlier = snapshot
			}
		}
	})
}

func TestTrackedStateWithPaddingRollsBackAndIsRepairedAnywhere(t *testing.T) {
	tb := slowMatch(t, 1, 900)
	var states [2]realm
	for side, m := range tb.machines {
		m.hold = func(*world, func(*world, *rollback.Tick)) (rollback.Game, error) {
			return rollback.Tracked(&states[side], func(r *realm, tick *rollback.Tick) {
				tick.Inputs[0] ^= tick.Inputs[1] + rollback.Input(tick.Frame)
				stepRealm(r, tick)
				// Asking in mid-step must not hide the dirty pages from the session.
				if checksum := rollback.StateChecksum(m.game); tb.now < 5*second {
					require.Equal(t, rollback.SnapshotChecksum(m.game, m.game.Save(nil)), checksum)
				}
			})
		}
	}
	tb.runUntil(5 * second)
	for i := range states[0].RAM {
		states[0].RAM[i] ^= 0x55
	}
	tb.runUntil(60 * second)

	a, b := tb.pair()
	_, offline := realms(t)
	for frame, inputs := range a.inputs {
		offline.Step(&rollback.Tick{Frame: rollback.Frame(frame), Inputs: []rollback.Input{inputs[0] ^ (inputs[1] + rollback.Input(frame))}})
	}
	for _, m := range []*machine{a, b} {
		assert.Equal(t, rollback.OutcomeFinished, m.session.Result().Outcome)
		assert.Equal(t, 1, m.session.Stats().Desyncs)
		assert.Empty(t, rollback.Diff(m.game, offline.Save(nil), m.game.Save(nil)))
	}
}

// Replays store both numbers. They are the same on every platform.
func TestTrackedChecksumAndFingerprintArePinned(t *testing.T) {
	tracked, flat := realms(t)
	for frame := range rollback.Frame(100) {
		tracked.Step(&rollback.Tick{Frame: frame, Inputs: []rollback.Input{rollback.Input(frame * 37)}})
	}
	assert.Equal(t, uint64(0x1bacbea29483e986), rollback.StateChecksum(tracked))
	assert.Equal(t, uint64(0xae32a94094994ad8), rollback.Fingerprint(tracked))
	assert.NotEqual(t, rollback.Fingerprint(flat), rollback.Fingerprint(tracked))
}

func TestTrackedChecksumTellsWhereAPageLies(t *testing.T) {
	tracked, _ := realms(t)
	a, b := tracked.Save(nil), tracked.Save(nil)
	a[0], b[256] = 1, 1
	assert.NotEqual(t, rollback.SnapshotChecksum(tracked, a), rollback.SnapshotChecksum(tracked, b))
}

func TestTrackedStateNeedsNoMarksBeforeOrBetweenMatches(t *testing.T) {
	state := &realm{}
	game, err := rollback.Tracked(state, stepRealm)
	require.NoError(t, err)
	for range 2 {
		*state = realm{}
		rollback.Mark(nil, &state.Units[69]).Health = 100
		first := rollback.SnapshotChecksum(game, game.Save(nil))
		assert.Equal(t, first, rollback.StateChecksum(game))
		session, err := rollback.NewSession(game, rollback.Config{Seats: make([]rollback.Peer, 2), Frames: 30})
		require.NoError(t, err)
		for !session.Done() {
			session.Update(session.Next(), func(rollback.Player) rollback.Input { return 6 })
		}
		assert.NotEqual(t, first, session.Result().Checksum)
	}
}

func TestTrackedRefusesWhatFlatDoes(t *testing.T) {
	type bag struct{ Items []int32 }
	_, err := rollback.Tracked(&bag{}, func(*bag, *rollback.Tick) {})
	require.ErrorContains(t, err, "bag.Items has type []int32")
	_, err = rollback.Tracked[realm](nil, nil)
	require.ErrorContains(t, err, "Tracked needs a state")
}
