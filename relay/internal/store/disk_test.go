package store

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACommittedResultSurvivesSIGKILL(t *testing.T) {
	const variable = "BACKSTEP_TEST_WRITE_TO"
	if path := os.Getenv(variable); path != "" {
		s := opened(t, path)
		for number := range 5000 {
			must(s.Finish(t.Context(), win(number, 0, number+1)))(t)
			fmt.Println(number)
		}
		return
	}
	path := emptyFile(t)
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+path)
	lines, reported := bufio.NewScanner(must(child.StdoutPipe())(t)), 0
	require.NoError(t, child.Start())
	for lines.Scan() {
		if reported++; reported == 30 {
			require.NoError(t, child.Process.Kill())
		}
	}
	require.Error(t, child.Wait())

	s := opened(t, path)
	stored := rowsOf(t, s, "matches")
	require.GreaterOrEqual(t, stored, max(reported, 30))
	assert.Equal(t, stored, standing(t, s, 0).Matches, "no match is half written")
}

// The limit on pages gives the error that a full disk does.
func TestAFullDiskLosesNothingAndPruningMakesRoom(t *testing.T) {
	s := opened(t, emptyFile(t))
	require.NoError(t, s.writer(t.Context()).exec(`PRAGMA max_page_count = 200`))
	number := 0
	fill := func() (stored int) {
		for ; ; stored, number = stored+1, number+1 {
			match := win(number, 0, number+1).earlier(day)
			match.Replay = make([]byte, 18000)
			if _, err := s.Finish(t.Context(), match); err != nil {
				require.ErrorContains(t, err, "disk is full")
				require.NotErrorIs(t, err, ErrInvalid)
				return stored
			}
		}
	}
	first := fill()
	require.Greater(t, first, 20)
	assert.Equal(t, first, standing(t, s, 0).Matches)
	assert.Equal(t, first, must(s.Prune(t.Context(), time.Hour))(t))
	assert.GreaterOrEqual(t, fill(), first-2)
}

func BenchmarkFinish(b *testing.B) {
	s := opened(b, emptyFile(b))
	file := must(os.ReadFile("../../../game/duel/testdata/v2-brick-ash.bsr"))(b)
	for number := 0; b.Loop(); number++ {
		match := win(number, number%97, 100+number%101)
		match.Replay, match.Health = file, make([][2]uint8, MaxHealthSamples)
		must(s.Finish(b.Context(), match))(b)
	}
	size := must(scanValue[float64](s.reader(b.Context()).row(`SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`)))(b)
	b.ReportMetric(size/float64(b.N), "disk-B/match")
}
