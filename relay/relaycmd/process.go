package relaycmd

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"
	"time"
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

// writeTime is how long a stream gets to take one write.
const writeTime = 2 * time.Second

var errBlocked = errors.New("nothing reads the stream")

// impatientWriter gives up on a blocked write, which stays behind on its goroutine until the process ends.
type impatientWriter struct{ out io.Writer }

func (w impatientWriter) Write(data []byte) (int, error) {
	data = slices.Clone(data)
	done := make(chan error, 1)
	go func() {
		_, err := w.out.Write(data)
		done <- err
	}()
	select {
	case err := <-done:
		if err != nil {
			return 0, err
		}
		return len(data), nil
	case <-time.After(writeTime):
		return 0, errBlocked
	}
}
