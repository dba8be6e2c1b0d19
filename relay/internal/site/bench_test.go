package site

import (
	"fmt"
	"net/http"
	"testing"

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
	for index := range visits(0) {
		for size, matches := range sizes {
			visit := visits(matches)[index]
			b.Run(fmt.Sprintf("%s/%d", visit.name, matches), func(b *testing.B) {
				var bytes int
				for b.Loop() {
					response := get(sites[size], visit.path)
					require.Equal(b, http.StatusOK, response.Code)
					bytes = response.Body.Len()
				}
				b.ReportMetric(float64(bytes), "page-B")
			})
		}
	}
}

func BenchmarkPages(b *testing.B) { benchmarkPages(b, emptyFile) }
