package main

import (
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
)

// gcPercent trades a little CPU for a fifth less memory. Forwarding allocates nothing, so collections are rare.
const gcPercent = 40

// tuneProcess sets what a library must leave to its program, unless the operator has set it.
func tuneProcess() {
	signal.Ignore(syscall.SIGPIPE) // or the relay would die when its log's reader exits
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
}
