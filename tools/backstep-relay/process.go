package main

import (
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
)

const (
	// gcPercent trades a little CPU for a fifth less memory. Forwarding allocates nothing, so collections are rare.
	gcPercent = 40
	// spareProcs lets more goroutines run at once than there are cores. Go never interrupts one goroutine for the
	// sake of another that has just woken, but the kernel does so for threads. So a datagram does not wait
	// for a handshake, the database and the garbage collector to give up the cores.
	spareProcs = 3
)

// tuneProcess sets what a library must leave to its program, unless the operator has set it.
func tuneProcess() {
	signal.Ignore(syscall.SIGPIPE) // or the relay would die when its log's reader exits
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.SetDefaultGOMAXPROCS()
		runtime.GOMAXPROCS(runtime.GOMAXPROCS(0) + spareProcs)
	}
}
