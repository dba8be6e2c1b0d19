// Package job runs a game's code on a goroutine of its own, so that the lobby's goroutine never waits for
// it and outlives its panics.
package job

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"
)

// Runner runs one piece of work at a time. The zero value is idle.
type Runner struct {
	busy atomic.Bool
	err  error
}

// Start must not be called while the runner is busy.
func (r *Runner) Start(work func() error) {
	r.busy.Store(true)
	go func() {
		r.err = errors.New("the game ended its goroutine")
		defer func() {
			if cause := recover(); cause != nil {
				r.err = fmt.Errorf("the game panicked: %v\n%s", cause, debug.Stack())
			}
			r.busy.Store(false)
		}()
		r.err = work()
	}()
}

// Busy reports that the work is still running. Once it is not, whatever the work wrote may be read.
func (r *Runner) Busy() bool { return r.busy.Load() }

// Err is the last work's error. It must not be called while the runner is busy.
func (r *Runner) Err() error { return r.err }
