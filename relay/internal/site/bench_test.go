package site

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/time/rate"

	"github.com/backstep/backstep/relay/internal/store/storetest"
)

type visit struct{ name, path string }

// visits are to every page and call. The deep ones are nine tenths of the way down their lists.
func visits(matches int) []visit {
	players := matches / storetest.MatchesPerPlayer
	player, match := fmt.Sprintf("%x", storetest.Key(0)), storetest.ID(matches/2)
	old := fmt.Sprintf("after=%d_%s", storetest.Started(matches/10).UnixMicro(), storetest.ID(matches/10))
	low := fmt.Sprintf("after=%d_1_%g_%s", players*9/10, storetest.Rating(players/5), player)
	return []visit{
		{"home", "/"}, {"live", "/live"}, {"history", "/matches"}, {"history-deep", "/matches?" + old},
		{"match", "/matches/" + match}, {"ladder", "/ladder"}, {"ladder-deep", "/ladder?" + low},
		{"player", "/players/" + player}, {"player-deep", "/players/" + player + "?" + old},
		{"api-matches", "/api/matches"}, {"api-matches-deep", "/api/matches?" + old}, {"api-live", "/api/matches?live=true"},
		{"api-matches-player", "/api/matches?player=" + player + "&" + old}, {"api-match", "/api/matches/" + match},
		{"api-replay", "/api/matches/" + match + "/replay"}, {"api-ladder", "/api/ladder"}, {"api-ladder-deep", "/api/ladder?" + low},
		{"api-player", "/api/players/" + player},
	}
}

// benchmarkPages asks the two sizes by turns, so that a busy machine slows both alike.
func benchmarkPages(b *testing.B, empty func(testing.TB) string) {
	b.Helper()
	sizes := []int{10_000, 100_000}
	var sites []*site
	for _, matches := range sizes {
		source := empty(b)
		s := newSite(opened(b, source), Config{})
		s.pace.SetLimit(rate.Inf)
		storetest.Fill(b, source, matches)
		sites = append(sites, s)
	}
	for index, named := range visits(0) {
		paths := [2]string{visits(sizes[0])[index].path, visits(sizes[1])[index].path}
		b.Run(named.name, func(b *testing.B) {
			var times [2][]time.Duration
			for b.Loop() {
				for size, path := range paths {
					start := time.Now()
					require.Equal(b, http.StatusOK, get(sites[size], path).Code)
					times[size] = append(times[size], time.Since(start))
				}
			}
			few, many := medianMicros(times[0]), medianMicros(times[1])
			b.ReportMetric(few, "µs-at-10k")
			b.ReportMetric(many, "µs-at-100k")
			b.ReportMetric(many/few, "ratio")
		})
	}
}

func medianMicros(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2]) / float64(time.Microsecond)
}

func BenchmarkPages(b *testing.B) { benchmarkPages(b, emptyFile) }
