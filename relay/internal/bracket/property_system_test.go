//go:build system

package bracket

import (
	"testing"

	"github.com/backstep/backstep/netplay/tournament"
)

func TestSystemEveryLargeRoundRobinEndsWithTheRightPlaces(t *testing.T) {
	testSizes(t, tournament.RoundRobin, maxRoundRobin+1, mostTested)
}
