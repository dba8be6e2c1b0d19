package window

import (
	"sync"
	"time"

	"github.com/backstep/backstep/game/client/internal/paint"
)

const (
	// undrawnAfter is shorter than the hitch that an opponent's prediction covers.
	undrawnAfter   = 50 * time.Millisecond
	undrawnSpacing = time.Second / 120
	// controlsStaleAfter is longer, so that a slow display does not let go of what the player holds.
	controlsStaleAfter = 500 * time.Millisecond
)

// driver makes every call to a Content, and keeps time passing for it when Ebitengine does not.
type driver struct {
	stopping chan struct{}
	running  sync.WaitGroup

	mu        sync.Mutex // guards the fields below
	content   Content
	updatedAt time.Time // by either kind of update
	drawnAt   time.Time // by Ebitengine's; zero until the window has opened
}

func startDriver(content Content) *driver {
	d := &driver{stopping: make(chan struct{}), content: content}
	d.running.Go(func() {
		timer := time.NewTimer(undrawnAfter)
		defer timer.Stop()
		for {
			select {
			case <-d.stopping:
				return
			case <-timer.C:
				timer.Reset(d.updateIfUndrawn())
			}
		}
	})
	return d
}

// stop returns once the content is no longer in use.
func (d *driver) stop() {
	close(d.stopping)
	d.running.Wait()
}

func (d *driver) update() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	running := d.content.Update(d.takeElapsed())
	d.drawnAt = time.Now()
	return running
}

func (d *driver) draw(pane int, canvas *paint.Canvas) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.content.Draw(pane, canvas)
}

// updateIfUndrawn returns how long to wait before the next call.
func (d *driver) updateIfUndrawn() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.drawnAt.IsZero() {
		return undrawnAfter
	}
	undrawnFor := time.Since(d.drawnAt)
	if undrawnFor < undrawnAfter {
		return undrawnAfter - undrawnFor
	}
	d.content.UpdateUndrawn(d.takeElapsed(), undrawnFor >= controlsStaleAfter)
	return undrawnSpacing
}

func (d *driver) takeElapsed() time.Duration {
	before := d.updatedAt
	d.updatedAt = time.Now()
	if before.IsZero() {
		return 0
	}
	return d.updatedAt.Sub(before)
}
