//go:build system

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay/cli"
)

func TestCommandFailsOnABreakSinceAnyReleaseOrOnCodeThatDoesNotBuild(t *testing.T) {
	dir := writeModule(t, packages{"rollback": ""})
	require.NoError(t, os.CopyFS(filepath.Join(dir, ".ci", "apidiff"), os.DirFS(filepath.Join(root, ".ci", "apidiff"))))
	declare := func(declarations string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, "rollback", "a.go"), []byte("package rollback\n"+declarations), 0o600))
	}
	git := func(args ...string) string {
		settings := []string{"-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"}
		out, err := comparer{ctx: t.Context()}.run(dir, "git", append(settings, args...)...)
		require.NoError(t, err)
		return out
	}
	release := func(declarations string) (commit string) {
		declare(declarations)
		git("add", ".")
		git("commit", "-m", "Release")
		return git("rev-parse", "HEAD")
	}
	check := func(declarations string) (status int, output string) {
		declare(declarations)
		var out strings.Builder
		status = cli.Run(t.Context(), "apicheck", description, &command{}, []string{"--source", dir}, cli.Streams{Out: &out, Err: &out})
		return status, out.String()
	}
	git("init")
	first, second := release("func First() {}"), release("func First() {}; func Second() {}")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "releases.txt"), []byte(first+" one\n"+second+" two\n"), 0o600))

	status, output := check("func First() {}; func Second() {}; func Third() {}")
	assert.Zero(t, status, output)

	status, output = check("func First() {}")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "since "+second+", rollback: Second: removed")
	assert.NotContains(t, output, first)

	status, output = check("func First() {}; func Second() { missing() }")
	assert.Equal(t, 1, status)
	assert.Contains(t, output, "undefined: missing")
}
