package store

import (
	"context"
	"errors"
	"time"
)

// A machine may boot with its clock far ahead, and from the database that looks just like a long time switched off.
// So whatever is deleted for its age goes by {trusted} rather than {now}: the clock, less its recent jumps.

const (
	// longestStep is the most time between two readings that does not count as a jump.
	longestStep = time.Hour
	// ClockTrustTime is how long relays must run after a jump before it is believed.
	ClockTrustTime = 72 * time.Hour

	trustedTime = `coalesce((SELECT seen - ahead FROM clock), {now})`
)

// clock is the row of that table. Its fields are in microseconds.
type clock struct {
	// seen is the last reading, of which ahead is not believed yet.
	seen, ahead int64
	// steady is how long relays have run since the jump.
	steady int64
}

func (c *clock) advance(now int64) {
	step := now - c.seen
	c.seen = now
	switch {
	case step < 0:
		c.ahead = max(c.ahead+step, 0)
	case step <= longestStep.Microseconds():
		c.steady += step
	default:
		if step > c.ahead { // smaller jumps do not start the wait again, or a relay that is off each night would never end it
			c.steady = 0
		}
		c.ahead += step
	}
	if c.ahead == 0 || c.steady >= ClockTrustTime.Microseconds() {
		c.ahead, c.steady = 0, 0
	}
}

// ReadClock moves on the time by which Sweep and Prune delete, and returns how far that is behind the clock. Call
// it when a relay starts, and before each Sweep.
func (s *Store) ReadClock(ctx context.Context) (behind time.Duration, err error) {
	err = s.transact(ctx, func(tx querier) error {
		last, now, err := tx.lockClock()
		if err != nil {
			return err
		}
		if last.seen-now > longestStep.Microseconds() {
			if err := tx.undoJump(); err != nil {
				return err
			}
		}
		last.advance(now)
		behind = time.Duration(last.ahead) * time.Microsecond
		return tx.exec(`UPDATE clock SET (seen, ahead, steady) = ($1, $2, $3)`, last.seen, last.ahead, last.steady)
	})
	return behind, err
}

// lockClock makes the row if there is none, as in a backup. The newest match or ban then stands for the last reading.
func (s querier) lockClock() (last clock, now int64, err error) {
	lock := func() error {
		return s.row(`SELECT seen, ahead, steady, {now} FROM clock {lock}`).Scan(&last.seen, &last.ahead, &last.steady, &now)
	}
	if err = lock(); !errors.Is(err, ErrNotFound) {
		return last, now, err
	}
	err = s.exec(`INSERT INTO clock (id, seen, ahead, steady) VALUES (1, coalesce((SELECT max(moment) FROM (
		SELECT max(started) AS moment FROM matches UNION ALL SELECT max(started) FROM group_matches
		UNION ALL SELECT max(created) FROM bans) AS newest), {now}), 0, 0) ON CONFLICT DO NOTHING`)
	if err == nil {
		err = lock()
	}
	return last, now, err
}

// undoJump follows a clock that has been put back. It settles again the players who only seemed long absent, and
// brings back to the present the times that would otherwise keep players from being rated as usual.
func (s querier) undoJump() error {
	return errors.Join(
		s.exec(`UPDATE standings SET tier = 2 WHERE tier = 1 AND deviation <= $1 AND settled_until >= {now}`, float64(settledDeviation)),
		s.exec(`UPDATE standings SET settled_until = settled_until - rated_at + {now}, rated_at = {now} WHERE rated_at > {now}`),
		s.exec(`UPDATE rivalries SET forgotten_at = {now} + $1 WHERE forgotten_at > {now} + $1`, (rivalryBurst*rivalryInterval).Microseconds()),
	)
}
