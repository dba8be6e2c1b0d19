package main

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFramesGivesTheSameFiguresAsTableJSONAndCSV(t *testing.T) {
	dir := assetsWithKite(t, "[poke]\ninput = '1H'\nframes = 30\nhit = { on = '7-9', box = [0, 0, 90, 30], damage = 44 }\n")
	frames := func(flags ...string) string {
		out, _ := runOnContent(t, 0, append([]string{"frames", "KITE", "--assets", dir}, flags...)...)
		return out
	}
	assert.Regexp(t, `\npoke +1H +7 +3 +21 +\+1 +-5 +44 +high\n`, frames())

	out := frames("--json")
	assert.True(t, json.Valid([]byte(out)))
	assert.Contains(t, out, `{"name":"poke","kind":"normal","inputs":["1H"],"startup":7,"active":3,"recovery":21,"total":30,`+
		`"on_hit":1,"on_block":-5,"knockdown":false,"damage":44,"chip":0,"hits":1,"guard":"high"}`)

	records, err := csv.NewReader(strings.NewReader(frames("--csv"))).ReadAll()
	require.NoError(t, err)
	assert.Contains(t, records, strings.Fields("poke normal 1H 7 3 21 30 1 -5 false 44 0 1 high"))
}

func TestAFormulaNeverReachesTheCSV(t *testing.T) {
	for _, move := range []string{"['=1+1']\ninput = '1H'\nframes = 5\n", "[sum]\ninput = '@SUM(1)'\nframes = 5\n"} {
		out, _ := runOnContent(t, 2, "frames", "kite", "--csv", "--assets", assetsWithKite(t, move))
		assert.Empty(t, out)
	}
}

func TestFramesRefusesBadUsage(t *testing.T) {
	_, log := runOnContent(t, 2, "frames", "nobody")
	assert.Contains(t, log, "choose from ash, brick")
	_, log = runOnContent(t, 2, "frames", "ash", "--csv", "--json")
	assert.Contains(t, log, "choose one")
}
