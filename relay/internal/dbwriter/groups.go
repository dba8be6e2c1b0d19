package dbwriter

import (
	"cmp"
	"context"

	"github.com/backstep/backstep/relay/internal/spool"
	"github.com/backstep/backstep/relay/internal/store"
)

// PutGroup is Finish for a group's match, which may also be live. A live row never goes to the spool, so putting one
// does not wait for the disk.
func (c *Writer) PutGroup(group store.Group, done func()) (spooled bool) {
	group.Relay = cmp.Or(group.Relay, c.config.Relay)
	w := write{group: &spool.Group{Group: group}, kind: suspension}
	if done != nil {
		w.done = func(store.Outcome) { done() }
	}
	if group.Verdict == store.Live {
		w.kind = beginning
	} else if group.Finished {
		w.kind = result
	}
	if w.kind != beginning && c.config.Spool != nil {
		summary, withReplay, err := c.config.Spool.PutGroup(group)
		if c.noteSpooling(group.ID, withReplay, err) {
			w.kind, w.group = spooledResult, &summary
		}
	}
	c.add(w)
	return w.kind == spooledResult
}

// updateWaitingGroup puts a live row in the place of an older one that still waits, and reports whether it did. So
// players who come and go while the database is away cannot fill the queue. The caller holds the lock.
func (c *Writer) updateWaitingGroup(w write) bool {
	if w.group == nil || w.kind != beginning {
		return false
	}
	for index := len(c.queue) - 1; index > 0; index-- { // the first is being written
		older := &c.queue[index]
		if older.group == nil || older.group.ID != w.group.ID {
			continue
		}
		if older.kind != beginning || older.done != nil {
			return false
		}
		c.queuedBytes += w.size() - older.size()
		older.group, older.done = w.group, w.done
		return true
	}
	return false
}

// storeGroup stores a spooled result from memory, without its replay, if its file can no longer be read.
func (c *Writer) storeGroup(ctx context.Context, w *write) error {
	if w.kind != spooledResult {
		return c.store.PutGroup(ctx, w.group.Group)
	}
	whole, readErr := c.config.Spool.ReadGroup(w.group.Name)
	if readErr == nil {
		return c.store.PutGroup(ctx, whole)
	}
	err := c.store.PutGroup(ctx, w.group.Group)
	if err == nil {
		c.noteLostReplay(w.group.ID, readErr)
	}
	return err
}
