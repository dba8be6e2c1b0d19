//go:build system

package winetest

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const root = "../../.."

// run runs a program to its end with some more environment variables, and returns its output.
func run(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Env = append(os.Environ(), env...)
	var stderr strings.Builder
	command.Stderr = &stderr
	out, err := command.Output()
	require.NoError(t, err, "%s: %s", program, &stderr)
	return string(out)
}

// build puts the game and the relay in a new folder. The flags are a release's, but GOFLAGS stays in
// force so that the build cache is shared with the other tests.
func build(t *testing.T, env []string, flags ...string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	args := append([]string{"build", "-C", root, "-trimpath", "-ldflags=-s -w", "-o", dir}, flags...)
	run(t, append(env, "CGO_ENABLED=0"), "go", append(args, "./tools/backstep", "./tools/backstep-relay")...)
	return dir
}

// overlayWithoutNetReset returns a file for go build -overlay. Go turns off SIO_UDP_NETRESET on
// every UDP socket, and gives up on the socket when Wine 8 refuses, so the overlay drops that call.
func overlayWithoutNetReset(t *testing.T) string {
	t.Helper()
	goRoot := strings.TrimSpace(run(t, nil, "go", "env", "GOROOT"))
	original := filepath.Join(goRoot, "src", "net", "fd_windows.go")
	source, err := os.ReadFile(original)
	require.NoError(t, err)
	call := regexp.MustCompile(`err = syscall\.WSAIoctl\(.*windows\.SIO_UDP_NETRESET.*`)
	require.Len(t, call.FindAll(source, -1), 1, "%s must have one call that matches %s; adapt this test to the new Go release", original, call)

	dir := t.TempDir()
	changed, overlay := filepath.Join(dir, "fd_windows.go"), filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(changed, call.ReplaceAll(source, []byte("err = nil")), 0o600))
	text, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{original: changed}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(overlay, text, 0o600))
	return overlay
}
