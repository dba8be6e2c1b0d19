//go:build system

package relay_test

import "testing"

func TestSystem64PlayersFinishOnTwoRelaysDespiteNoShowsCrashesAndAKilledRelay(t *testing.T) {
	finishDespiteFaults(t, 64, 1)
}
