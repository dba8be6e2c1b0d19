package store

import (
	"path/filepath"
	"testing"

	"github.com/backstep/backstep/relay/internal/store/storetest"
)

// BenchmarkVoidOldest voids one of the oldest matches, on which nearly all the others then depend.
func BenchmarkVoidOldest(b *testing.B) {
	const matches = 10000
	source := filepath.Join(b.TempDir(), "relay.db")
	s := opened(b, source)
	storetest.Fill(b, source, matches)
	moderator := s.As(FromCommand)
	must(moderator.Void(b.Context(), storetest.ID(0), ""))(b) // which also works out the priors, since Fill stores none
	ratedAgain := 0
	for number := 1; b.Loop(); number++ {
		ratedAgain += must(moderator.Void(b.Context(), storetest.ID(10*number), ""))(b).Matches
	}
	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(ratedAgain), "µs/match")
}
