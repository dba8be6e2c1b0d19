package window

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// counter adds up the time that it is given.
type counter struct{ drawn, held, released, longest time.Duration }

func (c *counter) Update(elapsed time.Duration) bool {
	c.drawn += elapsed
	return true
}

func (c *counter) UpdateUndrawn(elapsed time.Duration, controlsStale bool) {
	c.longest = max(c.longest, elapsed)
	if controlsStale {
		c.released += elapsed
	} else {
		c.held += elapsed
	}
}

func (*counter) Draw(int, *paint.Canvas) {}

func TestTimePassesOnceWhetherOrNotTheWindowIsDrawn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := new(counter)
		d := startDriver(c)
		time.Sleep(time.Second) // none passes before the window has opened
		start := time.Now()
		d.update()
		drawForASecond := func() {
			for range 50 {
				time.Sleep(20 * time.Millisecond)
				d.update()
			}
		}
		drawForASecond()
		time.Sleep(10 * time.Second)
		drawForASecond()
		d.stop()
		assert.Equal(t, time.Since(start), c.drawn+c.held+c.released)
		assert.InDelta(t, 2*time.Second, c.drawn, float64(20*time.Millisecond))
		assert.InDelta(t, controlsStaleAfter, c.held, float64(undrawnSpacing))
		assert.Equal(t, undrawnAfter, c.longest)
	})
}
