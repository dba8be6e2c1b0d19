package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const asCommand = "DETCHECK_TEST_AS_COMMAND"

// TestMain lets the test binary stand in for the command, also when go vet starts it.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// runInModule runs a program in a small module, and returns its status and all that it printed.
func runInModule(t *testing.T, program string, args ...string) (int, string) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"go.mod":             "module example\n\ngo 1.24\n",
		"good/good.go":       "package good\n\nfunc Step(x int) int { return x + 1 }\n",
		"good/good_test.go":  "package good\n\nvar tolerance float64\n",
		"good/tagged.go":     "//go:build extra\n\npackage good\n\nvar Speed float32\n",
		"bad/bad.go":         "package bad\n\nvar count int\n\nfunc Step() {\n\tcount++\n}\n",
		"broken/broken.go":   "package broken\n\nvar X = missing\n",
		"empty/contents.txt": "",
		"uses/uses.go":       "package uses\n\nimport \"example/bad\"\n\nfunc Step() { bad.Step() }\n",
		"skips/skips.go":     "package skips\n\nimport \"example/bad\"\n\n//detcheck:skip not in a match\nfunc Load() { bad.Step() }\n",
		"window/window.go":   "package window\n\nimport \"example/good\"\n\nvar X = good.Missing\n",
	} {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
	process := exec.CommandContext(t.Context(), program, args...)
	process.Dir, process.Env = dir, append(os.Environ(), asCommand+"=1", "GOWORK=off", "GOPROXY=off", "PWD="+dir)
	out, err := process.CombinedOutput()
	require.NotNil(t, process.ProcessState, err)
	return process.ProcessState.ExitCode(), filepath.ToSlash(string(out))
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	require.NoError(t, err)
	return path
}

func TestStatusTellsFindingsFromBadUsage(t *testing.T) {
	for _, c := range []struct {
		args   string
		status int
		text   string
	}{
		{"./good", 0, ""},
		{"./good ./bad", 1, "bad/bad.go:6:2: writes the package-level variable count"},
		{"--tags extra ./good", 1, "good/tagged.go:5:11: "},
		{"./uses", 1, "bad/bad.go:6:2: writes the package-level variable count"},
		{"./skips", 0, ""},
		{"bad/bad.go", 1, "bad/bad.go:6:2: "},
		{"./broken", 2, "undefined: missing"},
		{"./absent", 2, "absent"},
		{"./empty/...", 2, "no Go package"},
		{"--nonsense ./good", 2, "unknown flag"},
		{"--help", 0, "Example:"},
	} {
		status, out := runInModule(t, self(t), strings.Fields(c.args)...)
		assert.Equal(t, c.status, status, "%s: %s", c.args, out)
		assert.Contains(t, out, c.text, c.args)
		if c.status == 2 {
			assert.Equal(t, 1, strings.Count(out, "\n"), out)
		}
	}
}

func TestJSONListsTheFindings(t *testing.T) {
	_, out := runInModule(t, self(t), "--json", "./bad", "./good")
	var got result
	require.NoError(t, json.NewDecoder(strings.NewReader(out)).Decode(&got))
	assert.Equal(t, 2, got.Packages)
	require.Len(t, got.Findings, 1)
	assert.Equal(t, 6, got.Findings[0].Line)
	assert.Equal(t, "global", got.Findings[0].Rule)
}

func TestWorksAsAVetTool(t *testing.T) {
	status, out := runInModule(t, "go", "vet", "-vettool="+self(t), "./good")
	assert.Zero(t, status, out)
	status, out = runInModule(t, "go", "vet", "-vettool="+self(t), "./bad")
	assert.NotZero(t, status)
	assert.Contains(t, out, "bad.go:6:2: writes the package-level variable count")
}
