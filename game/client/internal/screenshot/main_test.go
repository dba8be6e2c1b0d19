package main

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheScriptsGiveTheSameSmallPictureEveryTime(t *testing.T) {
	first, err := screenshot()
	require.NoError(t, err)
	second, err := screenshot()
	require.NoError(t, err)
	assert.True(t, bytes.Equal(first, second))
	assert.Less(t, len(first), 1_500_000)
}
