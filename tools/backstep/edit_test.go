package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/assets"
)

func TestEditSaysWhyItCannotOpen(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, assets.Classic()))
	for want, args := range map[string][]string{
		"give that with --assets or --pack": {"ash"},
		"choose from ash, brick, wren":      {"nobody", "--assets", dir},
		`did you mean "stand_light"`:        {"ash", "--assets", dir, "--move", "stand_lite"},
	} {
		out := backstep(t, append([]string{"edit", "--profile", t.TempDir()}, args...)...)
		assert.Equal(t, 2, out.status)
		assert.Contains(t, out.stderr, want)
	}
}
