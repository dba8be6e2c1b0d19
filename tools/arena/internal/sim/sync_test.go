package sim

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/synctest"
)

// Random players would take long to get far, so each case starts just before the part that it is about.
func TestPlayersWhoJoinLeaveAndPickFindNoDesync(t *testing.T) {
	for name, test := range map[string]struct {
		prepare func(*World)
		reached func(*World) bool
	}{
		"picks": {
			func(w *World) { w.Phase, w.Squads = Fighting, w.WaveSquads() },
			func(w *World) bool { return w.Ships[0].Picked || w.Ships[1].Picked },
		},
		"boss": {
			func(w *World) { w.Phase, w.Wave, w.Squads = Fighting, Waves, 24 },
			func(w *World) bool { return w.Bullets.Len() > 20 && w.Gems.Len() > 0 },
		},
	} {
		t.Run(name, func(t *testing.T) {
			var games [2]*Game
			for i := range games {
				var err error
				games[i], err = New(header(name))
				require.NoError(t, err)
				test.prepare(&games[i].World)
			}
			var picks [][]byte
			for upgrade := range Upgrades {
				picks = append(picks, []byte{byte(upgrade)})
			}
			group := synctest.RandomGroup(synctest.GroupOptions{Seed: 1, Seats: Seats, Commands: picks})
			random, reached, joins := synctest.Random(1, Pad.Mask()), false, 0
			const frames = PickFrames + 100
			_, err := synctest.Run(games[0].Flat, frames, func(frame rollback.Frame, seat rollback.Player) rollback.Input {
				reached = reached || test.reached(&games[0].World)
				return random(frame, seat)
			}, synctest.Config{Distance: 3, Twin: games[1].Flat, Group: group, Header: header(name)})
			require.NoError(t, err)
			for frame := range rollback.Frame(frames) {
				joins += len(group(frame).Joins)
			}
			assert.True(t, reached)
			assert.Greater(t, joins, Seats, "some seat is left and taken again")
		})
	}
}
