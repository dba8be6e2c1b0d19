package main

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheScriptsGiveTheSamePictureEveryTime(t *testing.T) {
	first, err := screenshot(320)
	require.NoError(t, err)
	second, err := screenshot(320)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(first, second))
}
