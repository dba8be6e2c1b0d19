package netplay_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Package relay tests groups on a relay.

// tally adds up the inputs, and tells of the joins and commands.
func tally(told *[]string) func(replay.Header) (rollback.Game, error) {
	return func(replay.Header) (rollback.Game, error) {
		return rollback.Flat(new(uint64), func(sum *uint64, tick *rollback.Tick) {
			for _, input := range tick.Inputs {
				*sum += uint64(input)
			}
			for _, join := range tick.Joins() {
				*told = append(*told, fmt.Sprintf("%d: %s takes %s", tick.Frame, join.Name, join.Choice))
			}
			for _, command := range tick.Commands() {
				*told = append(*told, fmt.Sprintf("%d: %d buys %s", tick.Frame, command.Player, command.Data))
			}
		})
	}
}

func TestALocalGroupPlaysPausesAndRecordsLikeOneOnARelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var told, toldAgain []string
		group, err := netplay.NewLocalGroup(netplay.Options{Game: "tally", Name: "Ada"}, netplay.GroupConfig{
			Open: tally(&told), Seats: 3, Frames: 150, NotReady: true, Players: []netplay.GroupPlayer{{}, {Name: "Bea"}},
		})
		require.NoError(t, err)
		play := func(length time.Duration) {
			for since := time.Now(); time.Since(since) < length; time.Sleep(time.Until(group.Next())) {
				group.Update(func(local int) rollback.Input { return rollback.Input(local + 1) })
			}
		}
		play(time.Second)
		assert.Equal(t, netplay.GroupWaiting, group.Phase())
		require.NoError(t, group.Ready([]byte("red"), []byte("blue")))
		play(time.Second - time.Millisecond)
		assert.Equal(t, rollback.Frame(60), group.Frame())

		group.Pause()
		require.NoError(t, group.Command(1, []byte("a hat")))
		play(time.Second)
		assert.Equal(t, "The match is paused.", group.Notice())
		group.Unpause()
		time.Sleep(time.Minute) // as when the machine was asleep
		group.Update(nil)
		assert.Equal(t, rollback.Frame(61), group.Frame())
		time.Sleep(time.Second / 10) // as on a slow display
		group.Update(nil)
		assert.Equal(t, rollback.Frame(67), group.Frame())
		play(2 * time.Second)
		assert.Equal(t, time.Second/10, group.Stats().LongestHitch)

		require.True(t, group.Done())
		require.NoError(t, group.Err())
		assert.Equal(t, []string{"0: Ada takes red", "0: Bea takes blue", "60: 1 buys a hat"}, told)
		var file bytes.Buffer
		require.NoError(t, group.WriteReplay(t.Context(), &file))
		recording, err := replay.Read(&file)
		require.NoError(t, err)
		game, _ := tally(&toldAgain)(recording.Header)
		_, err = recording.Verify(game)
		require.NoError(t, err)
		assert.Equal(t, group.Result().Result, recording.Result)
		assert.Equal(t, told, toldAgain)
		assert.Equal(t, []rollback.Input{1, 2, rollback.Absent}, recording.GroupFrame(149).Inputs)
	})
}

func TestAGroupConfigBeyondItsLimitsNamesTheField(t *testing.T) {
	for want, change := range map[string]func(*netplay.GroupConfig){
		"GroupConfig.Seats is 17":      func(c *netplay.GroupConfig) { c.Seats = 17 },
		"GroupConfig.Seats is 0":       func(c *netplay.GroupConfig) { c.Seats = 0 },
		"GroupConfig.Period is 1ms":    func(c *netplay.GroupConfig) { c.Period = time.Millisecond },
		"GroupConfig.MinPlayers is 3":  func(c *netplay.GroupConfig) { c.MinPlayers = 3 },
		"GroupConfig.Rules is 4":       func(c *netplay.GroupConfig) { c.Rules = 4 },
		"GroupConfig.Players has 3":    func(c *netplay.GroupConfig) { c.Players = make([]netplay.GroupPlayer, 3) },
		"GroupConfig.Open is required": func(c *netplay.GroupConfig) { c.Open = nil },
		"a group has no AutoDelay":     func(c *netplay.GroupConfig) { c.Delay = netplay.AutoDelay },
		"GroupConfig.Window is 61":     func(c *netplay.GroupConfig) { c.Window = 61 },
		"Data 128 KiB":                 func(c *netplay.GroupConfig) { c.Data = make([]byte, 200<<10) },
		"at most 64 bytes, not 65":     func(c *netplay.GroupConfig) { c.Players = []netplay.GroupPlayer{{Choice: make([]byte, 65)}} },
		"a name is at most 32":         func(c *netplay.GroupConfig) { c.Players = []netplay.GroupPlayer{{Name: strings.Repeat("a", 33)}} },
	} {
		config := netplay.GroupConfig{Open: tally(new([]string)), Seats: 2}
		change(&config)
		_, err := netplay.NewLocalGroup(netplay.Options{Game: "tally"}, config)
		assert.ErrorContains(t, err, want)
	}
}

func TestALocalGroupIsHeldByALoadThatBeganInItsLobbyOrInAPause(t *testing.T) {
	group, err := netplay.NewLocalGroup(netplay.Options{Game: "tally"}, netplay.GroupConfig{Open: tally(new([]string)), Seats: 1, NotReady: true})
	require.NoError(t, err)
	group.Loading(0)
	require.NoError(t, group.Ready())
	assert.Equal(t, netplay.GroupLoading, group.Phase())
	group.Pause()
	group.Loaded()
	assert.Equal(t, netplay.GroupPaused, group.Phase())
	group.Loading(1)
	group.Unpause()
	assert.Equal(t, netplay.GroupLoading, group.Phase())
	group.Loaded()
	assert.Equal(t, netplay.GroupPlaying, group.Phase())
}
