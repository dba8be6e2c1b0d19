package referee_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/rollback"
)

// passUnheard lets time pass in which the relay does not hear that player.
func (m *table) passUnheard(span time.Duration, player rollback.Player) {
	for range span / referee.SweepSpacing {
		synctest.Wait()
		m.Sweep([2]bool{player != 0, player != 1})
	}
}

func TestInputsThatNeverStopTricklingDoNotPutAForfeitOff(t *testing.T) {
	withMatch(t, func(_ *testing.T, m *table) {
		m.upload(0, 72, 0)
		m.upload(1, 60, 0)
		for range 40 * time.Second / referee.SweepSpacing {
			m.upload(0, 1, 0)
			m.upload(1, 1, 0)
			m.pass(referee.SweepSpacing)
		}
		m.requireVerdict(wire.VerdictForfeit, 1, 2)
	})
}

func TestAStallersClockRunsOnAfterTheOpponentHasVanished(t *testing.T) {
	withMatch(t, func(_ *testing.T, m *table) {
		m.upload(0, 68, 0)
		m.upload(1, 60, 0)
		m.pass(20 * time.Second)
		m.passUnheard(20*time.Second, 0)
		m.requireVerdict(wire.VerdictForfeit, 1, 2)
	})
}

func TestUploadingFarAheadIsNoExcuseForLeavingFirst(t *testing.T) {
	withMatch(t, func(_ *testing.T, m *table) {
		m.upload(0, 60, 0)
		m.upload(1, 600, 0) // to the relay only, so that side 1 cannot go on
		m.pass(2 * time.Second)
		m.Resign(1)
		for range 3 {
			m.upload(0, 60, 0)
			m.pass(time.Second)
		}
		m.Resign(0)
		m.pass(3 * time.Second)
		m.requireVerdict(wire.VerdictForfeit, 1, 2)
	})
}

// A winner who went on signing could be shown to owe inputs of the outro, by a late answer to that ruling.
func TestOnePlayerCannotGetARulingForItselfAlone(t *testing.T) {
	withMatch(t, func(t *testing.T, m *table) {
		m.upload(0, 60, 0)
		m.upload(1, 60, 0)
		m.Seat(1, wire.Return{Ruling: 1}, nil)
		m.Seat(1, wire.Return{}, nil)
		m.pass(time.Second)
		require.NotEmpty(t, m.received[0])
		require.NotNil(t, m.received[0][0].Ruling)
	})
}
