//go:build faults

package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCorruptionIsReportedOnBothSidesAndRepaired(t *testing.T) {
	t.Parallel()
	both := results(t, 0, startMatch(t, []string{"--net", badLink, "--frames", "300"}, nil, []string{"--corrupt-at", "120"}))
	requireAgreement(t, both)
	var values [2][]string
	for side, result := range both {
		assert.Equal(t, 1, result.Desyncs)
		report, err := os.ReadFile(result.DesyncReport)
		require.NoError(t, err)
		assert.Contains(t, string(report), "first differ after frame 120")
		values[side] = regexp.MustCompile(`Fighters\[0\]\.Health: (\d+) != (\d+)\n`).FindStringSubmatch(string(report))
		require.Len(t, values[side], 3, string(report))

		beside := strings.TrimSuffix(result.DesyncReport, "-1.txt") + ".bsr"
		assert.Equal(t, result.Checksum, lastLine[replayVerdict](t, 0, backstep(t, "replay", "verify", "--json", beside)).Checksum)
	}
	assert.Equal(t, []string{values[1][2], values[1][1]}, values[0][1:])
}

func TestCorruptionThreeTimesEndsTheMatch(t *testing.T) {
	t.Parallel()
	for _, result := range results(t, 1, startMatch(t, []string{"--net", "cable"}, []string{"--corrupt-at", "60,180,300"}, nil)) {
		assert.Equal(t, "desync", result.Outcome)
		assert.Equal(t, 3, result.Desyncs)
		assert.Zero(t, result.Winner)
	}
}
