package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWithNoCommandAndNoDisplayOneLinePointsToHelp(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "profile")
	for _, args := range [][]string{nil, {"--profile", dir}} {
		out := spawn(t, "", args...).wait()
		assert.Equal(t, 2, out.status)
		assert.Regexp(t, `^backstep: there is no display.*--help.*\n$`, out.stderr)
		assert.Empty(t, out.stdout)
	}
	assert.NoDirExists(t, dir)
}

func TestAMistypedCommandOrAssetsFolderOpensNoGame(t *testing.T) {
	for line, want := range map[string]string{
		"dmeo": `did you mean "demo"`, "--assets missing": "missing",
		"--json dmeo": "neither a command nor a link", "http://127.0.0.1:1/play/": "names no room or match",
		"http://127.0.0.1:1/play/#room=dojo": "there is no display",
	} {
		out := spawn(t, "", strings.Fields(line)...).wait()
		assert.Equal(t, 2, out.status)
		assert.Contains(t, out.stderr, want)
	}
}
