package synctest_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/rollback/synctest"
)

type party struct {
	Seated [rollback.MaxGroupSeats]bool
	Mix    uint64
	Bought []byte
}

// partyGame fails the test if its step is ever given an input without a join before it.
func partyGame(t *testing.T, bug func(*party, *rollback.Tick)) rollback.Game {
	t.Helper()
	game, err := rollback.Reflected(&party{}, func(p *party, tick *rollback.Tick) {
		for _, join := range tick.Joins() {
			require.False(t, p.Seated[join.Player], "a join to a seat that is taken")
			p.Seated[join.Player] = true
		}
		for seat, input := range tick.Inputs {
			if !p.Seated[seat] && input != rollback.Absent {
				require.FailNow(t, "an input from an empty seat")
			}
			p.Seated[seat], p.Mix = input != rollback.Absent, p.Mix*31+uint64(input)
		}
		for _, command := range tick.Commands() {
			require.True(t, p.Seated[command.Player], "a command from an empty seat")
			p.Bought = bytes.Clone(command.Data)
		}
		if bug != nil {
			bug(p, tick)
		}
	})
	require.NoError(t, err)
	return game
}

func TestSoundGroupGameEndsAsIfNeverRolledBack(t *testing.T) {
	for _, seats := range []int{1, 5, 16} {
		group, input := synctest.RandomGroup(synctest.GroupOptions{Seed: 1, Seats: seats}), synctest.Random(1, 0b11|rollback.Absent)
		report, err := synctest.Run(partyGame(t, nil), 750, input, synctest.Config{Distance: 3, Twin: partyGame(t, nil), Group: group})
		require.NoError(t, err)

		plain, tick, held := partyGame(t, nil), rollback.Tick{}, make([]rollback.Input, seats)
		for frame := range rollback.Frame(750) {
			for seat := range held {
				held[seat] = input(frame, rollback.Player(seat))
			}
			closed, err := group.With(frame, held)
			require.NoError(t, err)
			tick.SetGroupFrame(frame, closed, rollback.PassNew)
			plain.Step(&tick)
		}
		assert.Equal(t, rollback.StateChecksum(plain), report.Checksum)
	}
}

func TestARandomGroupFillsEmptiesAndSendsAnything(t *testing.T) {
	for _, fewest := range []int{0, 3} {
		group := synctest.RandomGroup(synctest.GroupOptions{Seed: 2, MinPlayers: fewest, Commands: [][]byte{[]byte("buy")}})
		var counts []int
		commands := map[string]int{}
		for frame := range rollback.Frame(3000) {
			closed := group(frame)
			counts = append(counts, len(slices.DeleteFunc(closed.Inputs, func(input rollback.Input) bool { return input == rollback.Absent })))
			for _, command := range closed.Commands {
				commands[string(command.Data)]++
			}
		}
		assert.Equal(t, []int{fewest, 16}, []int{slices.Min(counts), slices.Max(counts)})
		assert.Greater(t, commands["buy"], 100)
		assert.Positive(t, commands[""])
		assert.Greater(t, len(commands), 20)
	}
}

func TestBugsThatOnlyAGroupShowsAreFoundAndReplayed(t *testing.T) {
	type plant func(outside *uint64, p *party, tick *rollback.Tick)
	for name, bug := range map[string]struct {
		kind synctest.Kind
		path string
		plant
	}{
		"late joins counted outside the state": {synctest.StepDiffers, "Mix", func(outside *uint64, p *party, tick *rollback.Tick) {
			if tick.Frame > 0 && len(tick.Joins()) > 0 {
				*outside++
				p.Mix += *outside
			}
		}},
		"empty seats remembered outside the state": {synctest.StepDiffers, "Mix", func(outside *uint64, p *party, tick *rollback.Tick) {
			if tick.Frame > 200 && *outside == 1 && !p.Seated[0] {
				p.Mix++
			}
			if *outside = 0; p.Seated[0] {
				*outside = 1
			}
		}},
		"a score from outside the state": {synctest.StepDiffers, "Tick.Standings[2]", func(outside *uint64, _ *party, tick *rollback.Tick) {
			*outside += uint64(len(tick.Commands()))
			tick.SetStanding(2, rollback.Standing{Score: int64(*outside)})
		}},
		"a command kept": {synctest.StepShares, "Bought", func(_ *uint64, p *party, tick *rollback.Tick) {
			for _, command := range tick.Commands() {
				p.Bought = command.Data
			}
		}},
		"joins sorted in place": {synctest.StepShares, "", func(_ *uint64, _ *party, tick *rollback.Tick) { slices.Reverse(tick.Joins()) }},
	} {
		t.Run(name, func(t *testing.T) {
			buggy := func() rollback.Game {
				var outside uint64
				return partyGame(t, func(p *party, tick *rollback.Tick) { bug.plant(&outside, p, tick) })
			}
			path := filepath.Join(t.TempDir(), "failure.bsr")
			config := synctest.Config{Distance: 2, ReplayFile: path, Group: synctest.RandomGroup(synctest.GroupOptions{Seed: 3})}
			_, err := synctest.Run(buggy(), 1000, synctest.Random(1, 0xff), config)
			var failure, again *synctest.Error
			require.ErrorAs(t, err, &failure)
			assert.Equal(t, bug.kind, failure.Kind)
			assert.Contains(t, failure.Error(), bug.path)

			file, err := os.ReadFile(path)
			require.NoError(t, err)
			r, err := replay.Read(bytes.NewReader(file))
			require.NoError(t, err)
			assert.Equal(t, 2, r.Version)
			_, err = synctest.Run(buggy(), r.Result.Frames, r.Input, synctest.Config{Distance: 2, Header: r.Header, Group: r.GroupFrame})
			require.ErrorAs(t, err, &again)
			again.ReplayFile = path
			assert.Equal(t, failure, again)
		})
	}
}

func TestAGroupThatCannotBeIsRefused(t *testing.T) {
	for complaint, config := range map[string]synctest.Config{
		"not 1 to 16":         {Group: synctest.RandomGroup(synctest.GroupOptions{Seats: 17})},
		"it has 0 players":    {Group: synctest.RandomGroup(synctest.GroupOptions{Seats: -1})},
		"set Config.Group":    {Header: replay.Header{Group: true}},
		"has 16 seats, not 2": {Header: replay.Header{Players: make([]string, 2)}, Group: synctest.RandomGroup(synctest.GroupOptions{})},
		"may have 64 bytes":   {Group: synctest.RandomGroup(synctest.GroupOptions{Choices: [][]byte{make([]byte, 65)}})},
	} {
		_, err := synctest.Run(partyGame(t, nil), 100, synctest.Random(1, 1), config)
		require.ErrorContains(t, err, complaint)
	}
}
