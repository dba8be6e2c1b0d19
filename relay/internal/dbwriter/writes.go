package dbwriter

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/backstep/backstep/relay/internal/spool"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	// Beyond maxReplayBytes in the queue a result waits without its replay, and beyond maxQueueBytes
	// it is lost. A result is small, and matters more.
	maxReplayBytes = 64 << 20
	maxQueueBytes  = 96 << 20
	// rowBytes is about what a write holds besides its replay and health.
	rowBytes = 1 << 10
	// groupPlayerBytes is about what each of a group's players adds.
	groupPlayerBytes = 128

	writeTime  = 15 * time.Second
	firstRetry = 50 * time.Millisecond
	lastRetry  = 2 * time.Second
	// One try that takes slowWrite, or a wait in line of slowQueue, shows in Health.
	slowWrite = 2 * time.Second
	slowQueue = 10 * time.Second
)

type writeKind int

const (
	beginning writeKind = iota
	suspension
	result
	// A spooledResult leaves its replay on the disk while it waits.
	spooledResult
)

type write struct {
	match store.Match
	// group is set in place of match for a group's row.
	group  *spool.Group
	kind   writeKind
	done   func(store.Outcome)
	queued time.Time
}

func (w *write) size() int {
	if w.group != nil {
		return rowBytes + len(w.group.Replay) + groupPlayerBytes*len(w.group.Players)
	}
	return rowBytes + len(w.match.Replay) + 2*len(w.match.Health)
}

// dropReplay reports whether there was one.
func (w *write) dropReplay() bool {
	replay := &w.match.Replay
	if w.group != nil {
		replay = &w.group.Replay
	}
	had := len(*replay) > 0
	*replay = nil
	return had
}

// Begin stores a match as live.
func (c *Writer) Begin(match store.Match) {
	match.Replay, match.Health = nil, nil
	c.add(write{match: match})
}

// Suspend stores what there is of a match that may yet be resumed.
func (c *Writer) Suspend(match store.Match) { c.add(write{match: match, kind: suspension}) }

// Finish stores a result, whose slices the caller must no longer change, and reports whether the spool has it
// meanwhile. Done, if not nil, is called once the database has it, and never if it is lost. Later writes wait
// for done to return.
func (c *Writer) Finish(match store.Match, done func(store.Outcome)) (spooled bool) {
	match.Relay = cmp.Or(match.Relay, c.config.Relay)
	w := write{match: match, kind: result, done: done}
	if c.config.Spool != nil {
		c.spool(&w)
	}
	c.add(w)
	return w.kind == spooledResult
}

func (c *Writer) spool(w *write) {
	withReplay, err := c.config.Spool.Put(w.match)
	if c.noteSpooling(w.match.ID, withReplay, err) {
		w.kind, w.match.Replay, w.match.Health = spooledResult, nil, nil
	}
}

// noteSpooling accounts for a put into the spool, and reports whether it worked.
func (c *Writer) noteSpooling(id string, withReplay bool, err error) bool {
	if err != nil {
		c.config.Log.Error("cannot write to the spool; the players hear the verdict once the database has it", "match", id, "error", err)
		return false
	}
	if !withReplay {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.lost++
		c.overflowed++
	}
	return true
}

// add logs nothing, since the log may be on the disk that is in trouble.
func (c *Writer) add(w write) {
	w.match.Relay, w.queued = cmp.Or(w.match.Relay, c.config.Relay), time.Now()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.updateWaitingGroup(w) {
		return
	}
	stripped := c.queuedBytes+w.size() > maxReplayBytes && w.dropReplay()
	refused := c.closed || c.queuedBytes+w.size() > maxQueueBytes && w.kind != spooledResult // the spool bounds those
	if stripped || refused {
		c.lost++
		c.overflowed++
	}
	if refused && w.kind == result {
		c.resultsLost++
	}
	if refused {
		return
	}
	c.queue, c.queuedBytes = append(c.queue, w), c.queuedBytes+w.size()
	select {
	case c.added <- struct{}{}:
	default:
	}
}

// next waits for a write, and marks the start of a try at it. It fails once there will be no more.
func (c *Writer) next() (write, bool) {
	for c.ctx.Err() == nil {
		c.mu.Lock()
		queue, closed := c.queue, c.closed
		if len(queue) > 0 {
			c.trying = time.Now()
		}
		c.mu.Unlock()
		switch {
		case len(queue) > 0:
			return queue[0], true
		case closed:
			return write{}, false
		}
		select {
		case <-c.added:
		case <-c.open.Done():
		}
	}
	return write{}, false
}

func (c *Writer) writeAll() {
	retry := firstRetry
	for w, ok := c.next(); ok; w, ok = c.next() {
		outcome, err := c.try(&w)
		if err != nil && c.ctx.Err() != nil {
			return
		}
		again := c.noteTry(&w, err)
		c.logOverflow()
		if again && c.mayGiveUp() {
			return
		}
		if again {
			pause(c.ctx, retry)
			retry = min(2*retry, lastRetry)
			continue
		}
		retry = firstRetry
		if err != nil {
			c.logLoss(&w, err)
		} else if w.done != nil {
			w.done(outcome)
		}
		if w.kind == spooledResult {
			c.unspool(&w, err == nil)
		}
	}
}

// mayGiveUp keeps a stopping relay from waiting for the database when it has no result to lose. The players
// of its running matches are waiting for the restart.
func (c *Writer) mayGiveUp() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.closed && !slices.ContainsFunc(c.queue, func(w write) bool { return w.kind == result })
}

func (c *Writer) unspool(w *write, stored bool) {
	name, remove, setAside := w.match.ID, c.config.Spool.Remove, c.config.Spool.SetAside
	if w.group != nil {
		name, remove, setAside = w.group.Name, c.config.Spool.RemoveGroup, c.config.Spool.SetGroupAside
	}
	if !stored {
		remove = setAside
	}
	if err := remove(name); err != nil {
		c.config.Log.Warn("cannot take a result out of the spool", "match", name, "error", err)
	}
}

func (c *Writer) try(w *write) (store.Outcome, error) {
	ctx, cancel := context.WithTimeout(c.ctx, writeTime)
	defer cancel()
	if w.group != nil {
		return store.Outcome{}, c.storeGroup(ctx, w)
	}
	switch w.kind {
	case beginning:
		return store.Outcome{}, c.store.Begin(ctx, w.match)
	case suspension:
		return store.Outcome{}, c.store.Suspend(ctx, w.match)
	case spooledResult:
		return c.finishSpooled(ctx, w.match)
	default:
		return c.store.Finish(ctx, w.match)
	}
}

// finishSpooled stores the result from memory, without its replay, if its file can no longer be read.
func (c *Writer) finishSpooled(ctx context.Context, summary store.Match) (store.Outcome, error) {
	whole, readErr := c.config.Spool.Read(summary.ID)
	if readErr == nil {
		return c.store.Finish(ctx, whole)
	}
	outcome, err := c.store.Finish(ctx, summary)
	if err == nil {
		c.noteLostReplay(summary.ID, readErr)
	}
	return outcome, err
}

func (c *Writer) noteLostReplay(id string, cause error) {
	c.config.Log.Error("match stored without its replay", "match", id, "error", cause)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lost++
}

// noteTry accounts for a try, and reports whether the write is to be tried again.
func (c *Writer) noteTry(w *write, err error) (again bool) {
	again = err != nil && !errors.Is(err, store.ErrInvalid)
	c.mu.Lock()
	wasFailing := c.writeErr != nil
	c.trying, c.writeErr = time.Time{}, nil
	switch {
	case again:
		c.failures, c.writeErr = c.failures+1, err
	case err != nil && (w.kind == result || w.kind == spooledResult):
		c.lost, c.resultsLost = c.lost+1, c.resultsLost+1
	case err != nil:
		c.lost++
	default:
		c.written++
	}
	if !again {
		c.queue[0] = write{} // frees its replay
		c.queue, c.queuedBytes = c.queue[1:], c.queuedBytes-w.size()
	}
	waiting := len(c.queue)
	c.mu.Unlock()

	if again && !wasFailing {
		c.config.Log.Error("cannot write to the database; results wait for it", "error", err, "waiting", waiting)
	} else if !again && wasFailing {
		c.config.Log.Info("writing to the database again", "waiting", waiting)
	}
	return again
}

func (c *Writer) logLoss(w *write, cause error) {
	id, verdict, winner := w.match.ID, cmp.Or(w.match.Verdict, store.Live), w.match.Winner
	if w.group != nil {
		id, verdict, winner = w.group.ID, w.group.Verdict, w.group.Winner
	}
	c.config.Log.Error("match not stored", "match", id, "verdict", verdict, "winner", winner, "error", cause)
}

func (c *Writer) logOverflow() {
	c.mu.Lock()
	count := c.overflowed
	c.overflowed = 0
	c.mu.Unlock()
	if count > 0 {
		c.config.Log.Error("too much waits for the database; replays or results were dropped", "dropped", count)
	}
}
