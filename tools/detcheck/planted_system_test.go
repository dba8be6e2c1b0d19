//go:build system

package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func stepsByName(variable, folder string, names []string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "package planted\nimport (\"planted/world\"; \"planted/%s\")\nvar %s = map[string]world.Step{\n", folder, variable)
	for _, name := range names {
		fmt.Fprintf(&text, "%q: %s.%[1]s,\n", name, folder)
	}
	return text.String() + "}\n"
}

func TestSystemTheToolsFindNineInTenPlantedBugsAndPassEveryIdiom(t *testing.T) {
	p := newPlanted(t)
	rules := p.detcheck(t)
	p.write(t, "bugs_test.go", stepsByName("bugSteps", "bugs", p.bugs))
	p.write(t, "idioms_test.go", stepsByName("idiomSteps", "idioms", p.idioms))
	run := p.command(t, "go", "test", "-vet=off", "-count=1", "-v", ".")
	run.Env = append(run.Env, "ALREADY_FOUND="+strings.Join(slices.Sorted(maps.Keys(rules)), " "))
	out, err := run.CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.Contains(t, string(out), "--- PASS: TestIdioms")

	tests := map[string]string{}
	for _, found := range regexp.MustCompile(`(?m)^found (\w+) (\w+)`).FindAllStringSubmatch(string(out), -1) {
		tests[found[1]] = found[2]
	}
	var missed []string
	for _, name := range p.bugs {
		t.Logf("%-32s %-12s %s", name, rules[name], tests[name])
		if rules[name] == "" && tests[name] == "" {
			missed = append(missed, name)
		}
	}
	t.Logf("of %d bugs, missed %v; %d idioms", len(p.bugs), missed, len(p.idioms))
	require.GreaterOrEqual(t, len(p.bugs), 30)
	assert.LessOrEqual(t, 10*len(missed), len(p.bugs))
	assert.Equal(t, "synctest", tests["SparksSkippedInARebuild"])
	assert.Equal(t, "crosstest", tests["UintBelowZero"])
}
