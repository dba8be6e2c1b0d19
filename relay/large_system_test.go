//go:build system

package relay_test

import "testing"

func TestSystemAPlayerAndASpectatorStartFromASnapshotAfterTwoHours(t *testing.T) {
	crashAndWatch(t, 2*60*60*60)
}
