package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMistakenLoungeFlagsAreExplained(t *testing.T) {
	for flags, explanation := range map[string]string{
		"--room a --matches 2": "go with --lounge", "--queue --lounge": "--room CODE", "--room a --lounge --matches 0": "give 1 or more",
		"--room a --lounge --first-to 11": "give 1 to 10", "--room a --lounge --record a.bsr": "needs --matches",
		"--room a --lounge --title " + strings.Repeat("x", 41): "at most 40 characters",
	} {
		out := backstep(t, append([]string{"play", "--headless", "--relay", "127.0.0.1:1", "--profile", t.TempDir()}, strings.Fields(flags)...)...)
		assert.Equal(t, 2, out.status, flags)
		assert.Contains(t, out.stderr, explanation)
	}
}
