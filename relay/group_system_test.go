//go:build system

package relay_test

import (
	"testing"
	"time"
)

func TestSystemSixteenPlayersNeverWaitForEachOtherInTenMinutes(t *testing.T) {
	playAmongSixteen(t, 10*time.Minute)
}

func TestSystemAPlayerWhoDropsInAfterAnHourIsPlayingWithinTwoSeconds(t *testing.T) {
	dropInAfter(t, time.Hour)
}

func TestSystemAtMostOneInputInAThousandMissesItsDeadlineInHalfAnHour(t *testing.T) {
	missDeadlines(t, 108_000)
}
