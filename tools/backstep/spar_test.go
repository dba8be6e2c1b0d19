package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func sparAsJSON(t *testing.T, flags ...string) (result sparResult) {
	t.Helper()
	out, _ := runOnContent(t, 0, append([]string{"spar", "--json"}, flags...)...)
	require.NoError(t, json.Unmarshal([]byte(out), &result))
	return result
}

func loopFile(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "loop.pad")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestSparLoopsAPadFileTowardTheOpponentAndNamesTheDamage(t *testing.T) {
	walkAndJab, idle := loopFile(t, "20 6\n1 5L\n"), loopFile(t, "1 5\n")
	flags := []string{"--pack", "classic", "--fighters", "ASH, ash", "--matches", "2"}
	left := sparAsJSON(t, append(flags, "--pad1", walkAndJab, "--pad2", idle)...)
	right := sparAsJSON(t, append(flags, "--pad1", idle, "--pad2", walkAndJab)...)
	assert.Equal(t, [2]int{2, 0}, left.Wins)
	assert.Equal(t, [2]int{0, 2}, right.Wins)
	assert.Equal(t, left.Pairings[0].Damage[0], right.Pairings[0].Damage[1])

	out, _ := runOnContent(t, 0, append([]string{"spar", "--pad1", walkAndJab, "--pad2", idle}, flags...)...)
	assert.Regexp(t, `ash +ash +2 to 0 +0 +100% +0 of 4 rounds`, out)
	assert.Regexp(t, `stand_light +4000 +100.0% `, out, "four rounds' health")

	out, _ = runOnContent(t, 0, append([]string{"spar", "--json", "--pad1", idle, "--pad2", idle}, flags...)...)
	assert.Contains(t, out, `{"wins":[0,0],"draws":2,`)
}

func TestSparPlaysARoundRobinThatItsSeedDecides(t *testing.T) {
	flags := []string{"--pack", "classic", "--fighters", "ash,brick,wren", "--matches", "2", "--level", "Easy"}
	result := sparAsJSON(t, flags...)
	require.Len(t, result.Pairings, 3)
	assert.Equal(t, 6, result.Wins[0]+result.Wins[1]+result.Draws)
	assert.Equal(t, 4, result.Totals[2].Matches)
	assert.Equal(t, result, sparAsJSON(t, flags...))
	assert.NotEqual(t, result, sparAsJSON(t, append(flags, "--seed", "2")...))

	unlike := sparAsJSON(t, "--fighters", "ash,brick,wren", "--matches", "1", "--level", "easy,hard")
	assert.Len(t, unlike.Pairings, 9)
	assert.Len(t, unlike.Totals, 6)
	assert.Greater(t, unlike.Wins[1], unlike.Wins[0])
}

func TestSparRefusesBadUsage(t *testing.T) {
	for flags, want := range map[string]string{
		"--fighters ash": "give two", "--fighters ash,nobody": "choose from ash", "--fighters ash,wren,ASH": "twice",
		"--level expert": "choose easy", "--level easy,easy,hard": "one for each side", "--matches 0": "outside 1 to",
		"--stage moon": "moon", "--pad1 missing.pad": "missing.pad",
	} {
		_, log := runOnContent(t, 2, append([]string{"spar"}, strings.Fields(flags)...)...)
		assert.Contains(t, log, want)
	}
	_, log := runOnContent(t, 2, "spar", "--pad1", loopFile(t, "# nothing\n"))
	assert.Contains(t, log, "no inputs")
}
