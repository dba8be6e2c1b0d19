//go:build !js

package relaycmd

import (
	"os"
	"os/signal"
	"syscall"
)

// catchHangUps keeps SIGHUP from ending the process, until stop.
func catchHangUps() (hangUps <-chan os.Signal, stop func()) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP)
	return signals, func() { signal.Stop(signals) }
}
