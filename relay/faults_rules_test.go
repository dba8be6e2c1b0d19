package relay_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var searchWithoutRules = flag.Bool("faults.rules", false, "build the relay without each of the rules 4 to 6, and search until that shows")

// ruleSwitch is a change to one line of the source, which takes a rule away where the environment names it.
type ruleSwitch struct{ rule, file, with, without string }

// ruleSwitches leave rules 1 to 3 to package adversary.
var ruleSwitches = []ruleSwitch{
	{"floods", "../netplay/internal/peer/allowance.go", "to == carrier.ViaRelay &&", "to == carrier.ViaRelay && !isOff &&"},
	{"floods", "internal/gate/client.go", "if kind == wire.KindForward {", "if kind == wire.KindForward && !isOff {"},
	{"lease", "internal/lobby/rooms.go", "l.mayHaveMoved(now, match) {", "l.mayHaveMoved(now, match) && !isOff {"},
	// The first verdict that is stored then stands. Rule 4 keeps two relays from both finishing a match, so what the search
	// finds is a dead relay's match that was closed as unverified before its spool was read. Package store tests the rest.
	{"stronger", "internal/store/match.go", "finished && match.strength() <= stored.strength():", "isOff && stored.Verdict != Live || finished && match.strength() <= stored.strength():"},
	{"spool", "records.go", `if r.config.Spool == "" {`, `if r.config.Spool == "" || isOff {`},
}

// overlay returns the file for go build's -overlay that puts the switches in.
func overlay(t *testing.T) string {
	t.Helper()
	folder, replace := t.TempDir(), map[string]string{}
	write := func(path, text string) {
		replace[path] = filepath.Join(folder, fmt.Sprint(len(replace), ".go"))
		require.NoError(t, os.WriteFile(replace[path], []byte(text), 0o600))
	}
	for _, s := range ruleSwitches {
		path, err := filepath.Abs(s.file)
		require.NoError(t, err)
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(source), s.with), "%s no longer has the line that switches the rule off", s.file)
		write(path, strings.Replace(string(source), s.with, s.without, 1))
		write(filepath.Join(filepath.Dir(path), "switch.go"),
			fmt.Sprintf("package %s\nimport \"os\"\nvar isOff = os.Getenv(\"RULE_OFF\") == %q\n", filepath.Base(filepath.Dir(path)), s.rule))
	}
	encoded, err := json.Marshal(struct{ Replace map[string]string }{replace})
	require.NoError(t, err)
	path := filepath.Join(folder, "overlay.json")
	require.NoError(t, os.WriteFile(path, encoded, 0o600))
	return path
}

func TestTheSearchBeatsARelayThatLacksARule(t *testing.T) {
	switches := overlay(t)
	if !*searchWithoutRules {
		t.Skip("the switches still fit the source; -faults.rules runs the search, which takes minutes")
	}
	program := filepath.Join(t.TempDir(), "relay.test")
	output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", switches, "-o", program).CombinedOutput()
	require.NoError(t, err, "%s", output)
	for rule, violation := range map[string]string{
		"floods": "person 1 is blamed", "lease": "person 1 is blamed", "stronger": "another verdict than is stored", "spool": "another verdict than is stored",
	} {
		t.Run(rule, func(t *testing.T) {
			search := exec.CommandContext(t.Context(), program, "-test.run", "CheatsAmongFaults", "-test.failfast", "-faults.cheats", "2000")
			search.Env = append(os.Environ(), "RULE_OFF="+rule)
			output, _ := search.CombinedOutput() // it is meant to fail
			require.Contains(t, string(output), violation)
			seed, err := strconv.ParseUint(string(regexp.MustCompile(`CheatsAmongFaults/(\d+)`).FindSubmatch(output)[1]), 10, 64)
			require.NoError(t, err)
			t.Log("seed", seed)
			survive(t, newCheatingPlan(seed))
		})
	}
}
