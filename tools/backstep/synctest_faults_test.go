//go:build faults

package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCorruptionFailsTheSyncTestAndItsReplayReproducesThat(t *testing.T) {
	failure := syncTest(t, 1, "--corrupt-at", "320").Failure
	require.NotNil(t, failure)
	assert.Equal(t, 320, failure.Frame)
	require.Len(t, failure.Differences, 1)
	assert.Regexp(t, `^Fighters\[0\]\.Health: \d+ != \d+$`, failure.Differences[0])

	again := syncTest(t, 1, "--corrupt-at", "320", "--replay", failure.Replay).Failure
	require.NotNil(t, again)
	assert.Equal(t, failure.Frame, again.Frame)
	assert.Equal(t, failure.Differences, again.Differences)
}
