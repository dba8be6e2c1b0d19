package transport

import "time"

// Clock gives a connection's time, as a Duration since the connection was made. It never changes, so
// any goroutine may read it.
type Clock struct {
	epoch time.Time
	drift float64
}

// NewClock starts a clock at zero. Drift is the share by which it runs fast, which is 0 outside simulations.
func NewClock(drift float64) Clock { return Clock{epoch: time.Now(), drift: drift} }

// Now is the time on this clock.
func (c Clock) Now() time.Duration {
	elapsed := time.Since(c.epoch)
	return elapsed + time.Duration(float64(elapsed)*c.drift)
}

// Time converts a time on this clock to the type that a rollback session takes.
func (c Clock) Time(at time.Duration) time.Time { return c.epoch.Add(at) }

// SystemTime is what the system's clock will show when this one reaches a Time.
func (c Clock) SystemTime(at time.Time) time.Time {
	if c.drift == 0 {
		return at
	}
	return c.epoch.Add(c.systemSpan(at.Sub(c.epoch)))
}

// systemSpan is how long the system's clock takes over a span of this one.
func (c Clock) systemSpan(span time.Duration) time.Duration {
	if c.drift == 0 {
		return span
	}
	return time.Duration(float64(min(max(span, 0), Never/2))/(1+c.drift)) + 2 // rounding must not make it early
}
