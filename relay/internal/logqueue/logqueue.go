// Package logqueue keeps a slow or blocked log from holding a relay up. Lines wait in a bounded queue, and
// one goroutine writes them. Those that do not fit, or that the log fails to take, are dropped and counted.
// A Queue may be used from any goroutine.
package logqueue

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"
)

const (
	maxWaitingLines = 1024
	// flushTime is how long Close waits for the lines that are left.
	flushTime = time.Second
)

// Queue stands in front of a slog.Handler.
type Queue struct {
	lines   chan line
	closing chan struct{}
	closed  chan struct{}
	dropped atomic.Int64
}

type line struct {
	target slog.Handler
	record slog.Record
}

// New returns a logger that never blocks, and the queue behind it, which must be closed.
func New(target *slog.Logger) (*slog.Logger, *Queue) {
	q := &Queue{lines: make(chan line, maxWaitingLines), closing: make(chan struct{}), closed: make(chan struct{})}
	go q.writeLines()
	return slog.New(handler{q, target.Handler()}), q
}

func (q *Queue) writeLines() {
	defer close(q.closed)
	for {
		select {
		case next := <-q.lines:
			if next.target.Handle(context.Background(), next.record) != nil {
				q.dropped.Add(1)
			}
		case <-q.closing:
			if len(q.lines) == 0 {
				return
			}
		}
	}
}

// Dropped counts the lines that were not written.
func (q *Queue) Dropped() int64 { return q.dropped.Load() }

// Close waits up to a second for the waiting lines to be written. Later lines are not written.
func (q *Queue) Close() {
	close(q.closing)
	select {
	case <-q.closed:
	case <-time.After(flushTime):
	}
}

type handler struct {
	queue  *Queue
	target slog.Handler
}

func (h handler) Enabled(ctx context.Context, level slog.Level) bool {
	return h.target.Enabled(ctx, level)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.queue, h.target.WithAttrs(attrs)}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.queue, h.target.WithGroup(name)}
}

func (h handler) Handle(_ context.Context, record slog.Record) error {
	select {
	case h.queue.lines <- line{h.target, record.Clone()}:
	default:
		h.queue.dropped.Add(1)
	}
	return nil
}
