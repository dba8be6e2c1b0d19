//go:build system

package duel_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSystemGoldenReplaysAgreeOnEveryProcessor(t *testing.T) {
	goRoot, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	require.NoError(t, err)
	node := []string{"node", filepath.Join(strings.TrimSpace(string(goRoot)), "lib", "wasm", "wasm_exec_node.js")}

	var first []string
	for _, platform := range []struct {
		os, arch string
		runner   []string
	}{
		{"linux", "amd64", []string{"qemu-x86_64-static"}},
		{"linux", "386", []string{"qemu-i386-static"}},
		{"linux", "arm64", []string{"qemu-aarch64-static"}},
		{"js", "wasm", node},
	} {
		binary := filepath.Join(t.TempDir(), "duel.test")
		build := exec.CommandContext(t.Context(), "go", "test", "-c", "-o", binary)
		build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+platform.os, "GOARCH="+platform.arch)
		out, err := build.CombinedOutput()
		require.NoError(t, err, "%s", out)

		// Natively where that works: Debian's qemu-i386 crashes Go's runtime.
		if platform.arch == runtime.GOARCH || platform.arch == "386" && runtime.GOARCH == "amd64" {
			platform.runner = []string{"env"}
		}
		run := exec.CommandContext(t.Context(), platform.runner[0], append(platform.runner[1:], binary, "-test.v", "-test.run=^TestGolden")...)
		run.Env = []string{} // wasm has little room for an environment
		out, err = run.CombinedOutput()
		require.NoError(t, err, "%s: %s", platform.arch, out)

		checksums := regexp.MustCompile(`golden .*`).FindAllString(string(out), -1)
		require.NotEmpty(t, checksums)
		if first == nil {
			first = checksums
		}
		assert.Equal(t, first, checksums, platform.arch)
		t.Log(platform.arch, checksums)
	}
}
