//go:build system

package main

import "testing"

func TestSystemEveryPairingStaysInSyncFor100000Frames(t *testing.T) {
	syncTestEveryPairing(t, 100_000)
}
