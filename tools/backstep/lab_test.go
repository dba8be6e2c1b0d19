package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func runLab(t *testing.T, args ...string) labResult {
	t.Helper()
	result := lastLine[labResult](t, 0, backstep(t, append([]string{"lab", "--json"}, args...)...))
	require.True(t, result.agree())
	return result
}

func TestTenMinutesOnABadLinkNeverStallAndShareTheRollback(t *testing.T) {
	result := runLab(t, "--net", badLink, "--frames", "36000")
	for _, side := range result.Sides {
		assert.Zero(t, side.StalledFrames)
		assert.InEpsilon(t, 600, side.Seconds, 0.005)
		assert.Greater(t, side.Hits, 100)
	}
	assert.InDelta(t, result.Sides[0].MeanRollback, result.Sides[1].MeanRollback, 0.3)
}

func TestLeadAndDriftSettleSoonCloselyAndSmoothly(t *testing.T) {
	for _, sign := range []string{"", "-"} {
		result := runLab(t, "--net", "rtt=100ms", "--lead="+sign+"6", "--drift="+sign+"0.5%")
		assert.InDelta(t, 3, result.SettledSeconds, 1, "five frames at 3.5% take 2.4 s at the least")
		assert.InDelta(t, 0.15, result.GapFrames, 0.1, "the drift shows")
		assert.LessOrEqual(t, max(result.Sides[0].LongestHitchMS, result.Sides[1].LongestHitchMS), int64(34))
	}
}

func TestSidesStayLevelThroughAOneWayGapEveryThreeSeconds(t *testing.T) {
	var down []byte
	for millisecond := 1; millisecond <= 3000; millisecond++ {
		if millisecond <= 1500 || millisecond >= 1800 {
			down = fmt.Appendln(down, millisecond)
		}
	}
	trace := filepath.Join(t.TempDir(), "gap")
	require.NoError(t, os.WriteFile(trace+".up", []byte("1\n"), 0o644))
	require.NoError(t, os.WriteFile(trace+".down", down, 0o644))
	result := runLab(t, "--net", "rtt=60ms,trace="+trace, "--frames", "7200")
	t.Logf("stalled %d and %d frames; mean gap %.2f", result.Sides[0].StalledFrames, result.Sides[1].StalledFrames, result.GapFrames)
	assert.LessOrEqual(t, result.GapFrames, 1.5)
	assert.LessOrEqual(t, result.Sides[0].StalledFrames+result.Sides[1].StalledFrames, 236)
	assert.Less(t, result.Sides[0].Seconds, 121.0, "the stalled frames are made up")
}

func TestRealLTELinkCostsAtMostFiveSeconds(t *testing.T) {
	for _, side := range runLab(t, "--net", "rtt=60ms,trace="+recordedData(t, "links/lte"), "--frames", "7200").Sides {
		assert.LessOrEqual(t, side.Seconds, 125.0)
		assert.Positive(t, side.StalledFrames)
	}
}

func TestTwentyMatchesWithFlippedBitsFinishInAgreement(t *testing.T) {
	for seed := range 20 {
		side := runLab(t, "--net", "rtt=100ms,corrupt=1%", "--frames", "1800", "--seed", fmt.Sprint(seed)).Sides[0]
		assert.Zero(t, side.Desyncs)
		assert.Positive(t, side.PacketsDropped)
	}
}

func TestSeedDecidesTheWholeRun(t *testing.T) {
	first, again := runLab(t, "--seed", "5", "--delay", "auto"), runLab(t, "--seed", "5", "--delay", "auto")
	assert.Equal(t, first, again)
	assert.NotEqual(t, first.Sides[0].Checksum, runLab(t, "--seed", "6").Sides[0].Checksum)
}

func TestLostMatchFailsAndStillGetsItsPlot(t *testing.T) {
	for _, link := range []string{"rtt=50ms,outage=1m@5s", "loss=100%"} {
		path := filepath.Join(t.TempDir(), "plot.svg")
		result := lastLine[labResult](t, 1, backstep(t, "lab", "--json", "--net", link, "--plot", path))
		assert.Equal(t, "disconnected", result.Sides[0].Outcome)
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		var svg struct {
			Texts []string `xml:"text"`
		}
		require.NoError(t, xml.Unmarshal(data, &svg))
		assert.Subset(t, svg.Texts, []string{link + ", delay 2, window 8, seed 1", "Deepest rollback, in frames", "Stalled frames"})
		assert.NotContains(t, string(data), "NaN")
	}
}
