package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// planted is a copy of testdata/planted, made a module that uses this one as a game would.
type planted struct {
	dir          string
	bugs, idioms []string
}

func newPlanted(t *testing.T) planted {
	t.Helper()
	p := planted{dir: t.TempDir()}
	require.NoError(t, os.CopyFS(p.dir, os.DirFS("testdata/planted")))
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	const library = "github.com/backstep/backstep"
	_, requirements, _ := strings.Cut(readText(t, root, "go.mod"), "\n")
	p.write(t, "go.mod", fmt.Sprintf("module planted\n%s\nrequire %s v0.0.0\nreplace %[2]s => %q\n", requirements, library, root))
	p.write(t, "go.sum", readText(t, root, "go.sum"))
	p.bugs, p.idioms = p.casesOf(t, "bugs"), p.casesOf(t, "idioms")
	return p
}

func readText(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

func (p planted) write(t *testing.T, name, text string) {
	t.Helper()
	require.NoError(t, os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o600))
}

func casesIn(lines []string) (names []string) {
	for _, line := range lines {
		if name, ok := strings.CutPrefix(line, "// case "); ok {
			names = append(names, strings.TrimSpace(name))
		}
	}
	return names
}

func (p planted) casesOf(t *testing.T, folder string) (names []string) {
	t.Helper()
	files, err := os.ReadDir(filepath.Join(p.dir, folder))
	require.NoError(t, err)
	for _, file := range files {
		names = append(names, casesIn(strings.Split(readText(t, p.dir, folder, file.Name()), "\n"))...)
	}
	return names
}

func (p planted) command(t *testing.T, program string, args ...string) *exec.Cmd {
	t.Helper()
	process := exec.CommandContext(t.Context(), program, args...)
	process.Dir, process.Env = p.dir, append(os.Environ(), asCommand+"=1", "GOWORK=off", "PWD="+p.dir)
	return process
}

// detcheck returns the rule that each case breaks. A finding belongs to the last case that starts above it.
func (p planted) detcheck(t *testing.T) map[string]string {
	t.Helper()
	out, _ := p.command(t, self(t), "--json", "./bugs", "./idioms").Output() // findings make it exit with 1
	var got result
	require.NoError(t, json.Unmarshal(out, &got))
	require.NotEmpty(t, got.Findings, "%s", out)
	rules := map[string]string{}
	for _, finding := range got.Findings {
		above := casesIn(strings.Split(readText(t, p.dir, finding.File), "\n")[:finding.Line])
		require.NotEmpty(t, above, finding)
		rules[above[len(above)-1]] = finding.Rule
	}
	return rules
}

func TestDetcheckFindsEachKindOfPlantedBugAndNoSafeIdiom(t *testing.T) {
	p := newPlanted(t)
	rules := p.detcheck(t)
	for name, rule := range map[string]string{
		"IntHash": "platform", "SizeofAsABudget": "platform", "CapAsALimit": "platform",
		"GlobalThatTheMenuSets": "global", "GlobalWithASetterInAHelper": "global", "GlobalBoundToAFlag": "global",
		"UpgradeWrittenToTheTable": "global", "CopyThatSharesASlice": "global", "CounterInAHelper": "global",
		"FloatInAHelper": "float", "MapOrderTwoPackagesAway": "map", "ClockBehindAnInterface": "clock",
		"EnvironmentVariable": "environment", "TimeZone": "environment", "CPUCount": "environment",
		"UnstableSort": "sort", "UnstableSortByANamedFunction": "sort", "UnstableSortByAnInterface": "sort",
		"MapKeysSortedByValue": "map", "MapKeysUsedBeforeTheirSort": "map",
	} {
		assert.Equal(t, rule, rules[name], name)
	}
	require.GreaterOrEqual(t, len(p.idioms), 15)
	for _, name := range p.idioms {
		assert.NotContains(t, rules, name)
	}
}
