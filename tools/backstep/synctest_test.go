package main

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/rollback"
)

func syncTest(t *testing.T, status int, args ...string) synctestResult {
	t.Helper()
	line := []string{"synctest", "--json", "--failure", filepath.Join(t.TempDir(), "failure.bsr")}
	return lastLine[synctestResult](t, status, backstep(t, append(line, args...)...))
}

func syncTestEveryPairing(t *testing.T, frames int) {
	t.Helper()
	content, err := roster.Builtin()
	require.NoError(t, err)
	stages := content.Stages()
	for i, first := range content.Fighters() {
		for j, second := range content.Fighters() {
			t.Run(first+" against "+second, func(t *testing.T) {
				t.Parallel()
				result := syncTest(t, 0, "--distance", "8", "--frames", strconv.Itoa(frames),
					"--fighter1", first, "--fighter2", second, "--stage", stages[(i+j)%len(stages)])
				assert.Equal(t, frames, result.Frames)
				assert.Equal(t, 8*frames-28, result.Rollbacks, "the first seven frames have less to roll back")
				assert.Greater(t, result.Hits, frames/500)
				t.Logf("%d rollbacks, %d hits", result.Rollbacks, result.Hits)
			})
		}
	}
}

func TestEveryPairingStaysInSync(t *testing.T) { syncTestEveryPairing(t, 3000) }

func TestSyncTestChecksumDependsOnTheSeedAndNotTheDistance(t *testing.T) {
	checksum := func(seed, distance string) string {
		return syncTest(t, 0, "--frames", "600", "--seed", seed, "--distance", distance).Checksum
	}
	first := checksum("1", "1")
	assert.Regexp(t, "^[0-9a-f]{16}$", first)
	assert.Equal(t, first, checksum("1", "12"))
	assert.NotEqual(t, first, checksum("2", "1"))
}

func TestSyncTestWarnsWhenNobodyIsHit(t *testing.T) {
	idle := writeTemp(t, "idle.pad", "10 5\n")
	out := backstep(t, "synctest", "--frames", "600", "--distance", "1", "--pad1", idle, "--pad2", idle)
	assert.Zero(t, out.status)
	assert.Contains(t, out.stdout, "600 rollbacks up to 1 deep, 0 hits")
	assert.Contains(t, out.stderr, "warning: the run covered no hits")
	assert.Empty(t, backstep(t, "synctest", "--frames", "1200", "--distance", "1").stderr)
}

func TestSyncTestRefusesBadUsageInOneLine(t *testing.T) {
	for args, want := range map[string]string{
		"--frames 0":                  "--frames: 0 is outside",
		"--frames 99999999":           "--frames",
		"--distance 0":                "--distance: 0 is outside 1 to 30",
		"--distance 31":               "--distance",
		"--fighter2 nobody":           "nobody",
		"--pad2 absent.pad":           "absent.pad",
		"--replay absent.bsr":         "absent.bsr",
		"--replay main.go":            "not a Backstep replay",
		"--replay a.bsr --pad1 a.pad": "--replay brings its own",
		"--play --pad1 a.pad":         "--play gives you side 1",
	} {
		out := backstep(t, append([]string{"synctest"}, strings.Fields(args)...)...)
		assert.Equal(t, 2, out.status, args)
		assert.Contains(t, out.stderr, want)
		assert.Equal(t, 1, strings.Count(out.stderr, "\n"), out.stderr)
	}
	out := spawn(t, "", "synctest", "--play").wait()
	assert.Equal(t, 2, out.status)
}

func TestPlayedSyncTestKeepsPaceAndShowsItsFailure(t *testing.T) {
	path := filepath.Join(t.TempDir(), "failure.bsr")
	r, err := (&synctestCommand{Play: true, Distance: 2, Failure: path}).prepare(&cli.Env{})
	require.NoError(t, err)
	now, reads := time.Unix(1000, 0), 0
	source, err := newSyncSource(r, func() time.Time { return now })
	require.NoError(t, err)
	refresh := func(times int) {
		for range times {
			source.Update(func() fight.Input { reads++; return fight.Right })
			now = now.Add(rollback.DefaultPeriod / 2)
		}
	}
	refresh(400)
	assert.InDelta(t, 200, reads, 1)
	assert.EqualValues(t, reads, r.test.Report().Frames)
	assert.Empty(t, source.View().Message)

	r.duel.State.Fighters[1].Health-- // a change from outside the step
	refresh(10)
	view := source.View()
	assert.Regexp(t, `^Desync after frame \d+: Fighters\[1\]\.Health: \d+ != \d+$`, view.Message)
	assert.False(t, view.Done)

	// The inputs are innocent, so their replay passes, and ends as the played fight would have.
	result := syncTest(t, 0, "--replay", path)
	assert.Equal(t, reads, result.Frames)
	assert.Equal(t, r.test.Report().Frames+1, rollback.Frame(result.Frames))
	before := syncTest(t, 0, "--replay", path, "--frames", strconv.Itoa(reads-1))
	checksum, err := strconv.ParseUint(before.Checksum, 16, 64)
	require.NoError(t, err)
	assert.Equal(t, r.test.Report().Checksum, checksum)
}

func TestPlayedSyncTestDatesEffectsByTheCurrentFight(t *testing.T) {
	r, err := (&synctestCommand{Play: true, Distance: 1, Failure: filepath.Join(t.TempDir(), "failure.bsr")}).prepare(&cli.Env{})
	require.NoError(t, err)
	now, inLaterFights := time.Unix(1000, 0), 0
	source, err := newSyncSource(r, func() time.Time { return now })
	require.NoError(t, err)
	for range 20_000 {
		source.Update(func() fight.Input { return 0 })
		now = now.Add(rollback.DefaultPeriod)
		view := source.View()
		for _, effect := range view.Played {
			require.InDelta(t, view.State.Frame, effect.Frame, 1)
			if view.State.Frame < int32(r.test.Report().Frames) {
				inLaterFights++
			}
		}
	}
	assert.Positive(t, inLaterFights)
}
