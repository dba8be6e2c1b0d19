package main

import (
	"bytes"
	"image/gif"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheAnimationMovesAndIsTheSameEveryTime(t *testing.T) {
	first, err := animation(32, 2)
	require.NoError(t, err)
	second, err := animation(32, 2)
	require.NoError(t, err)
	assert.True(t, bytes.Equal(first, second))
	decoded, err := gif.DecodeAll(bytes.NewReader(first))
	require.NoError(t, err)
	assert.NotEqual(t, decoded.Image[0].Pix, decoded.Image[len(decoded.Image)-1].Pix)
}
