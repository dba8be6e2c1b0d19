package main

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
)

// The other files are made with floating-point maths, whose last bits differ between processors.
func TestThePackHasTheFontAndEverySoundThatIsMadeHere(t *testing.T) {
	pack := assets.Pack("skyline")
	font, err := fs.ReadFile(pack, "fonts/girder.ttf")
	require.NoError(t, err)
	assert.Equal(t, fontFile(), font)
	for name, made := range sounds() {
		file, err := fs.ReadFile(pack, name)
		require.NoError(t, err)
		assert.Len(t, file, len(made), name)
	}
}
