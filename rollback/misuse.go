package rollback

import (
	"errors"
	"fmt"
	"time"
)

// periodTolerance is the share by which two machines' periods may differ, as 16 ms does from 1/60 s.
const periodTolerance = 0.05

var errOverlap = errors.New("rollback: Receive or Update was called while Update was running, from a second goroutine " +
	"or a callback; queue the packets, and pass them to Receive on the goroutine that calls Update")

// hasWallClockOnly reports a time that follows the system's date, and so jumps when that is set.
func hasWallClockOnly(at time.Time) bool { return at == at.Round(0) } //nolint:staticcheck // Equal ignores the monotonic reading

// absorbJump is given an Update's time if that is before the last, or long after it. It returns the time to go by.
//
// A jump forward cannot be told from a freeze, so it counts as one, but of too little for a peer to time out.
func (s *Session) absorbJump(now time.Time, elapsed time.Duration) time.Duration {
	believed := s.now
	switch {
	case s.now < 0: // Config.Start is by the same clock
		return elapsed
	case elapsed < s.now && s.now-elapsed <= s.config.Period:
		return s.now // noise, which would add up if it were absorbed
	case elapsed > s.now && !hasWallClockOnly(now):
		return elapsed
	case elapsed > s.now:
		believed += s.longestSpan
	}
	s.epoch = now.Add(-believed)
	return believed
}

// doubtArrival is given a packet's time if that is before the last Update, or long after it. It returns the time to go
// by, and whether that is sure enough to time the link by: the clock may have jumped since that Update.
func (s *Session) doubtArrival(arrived time.Time, at time.Duration) (believed time.Duration, sure bool) {
	switch {
	case s.now < 0:
	case at < s.now-time.Second:
		return s.now, false
	case at > s.now && hasWallClockOnly(arrived):
		return s.now + s.longestSpan, false
	}
	return at, true
}

// methodMismatch refuses a peer whose checks could never agree with ours. It times out like a silent one.
func (s *Session) methodMismatch(p *peer, theirs checkMethod) error {
	return fmt.Errorf("rollback: peer %d's game is %v, but ours is %v; every machine must hold the state in the same way", p.id, theirs, s.timeline.method)
}

// comparePeriods refuses in the same way a peer that plays at another frame rate.
func (s *Session) comparePeriods(p *peer, theirs time.Duration) error {
	ours := s.config.Period
	if float64((theirs - ours).Abs()) > periodTolerance*float64(ours+theirs)/2 {
		return fmt.Errorf("rollback: peer %d's Config.Period is %v, but ours is %v; every machine must give the same", p.id, theirs, ours)
	}
	return nil
}

// handlePeriod takes a peer's period notice.
func (s *Session) handlePeriod(p *peer, theirs time.Duration) {
	p.knowsPeriod = true
	p.otherPeriod = s.comparePeriods(p, theirs)
	p.mismatch = p.otherPeriod
}

// sendPeriod goes with each check, while the peer asks for our period or has another, so that it finds the mistake too.
func (s *Session) sendPeriod(p *peer) {
	p.asksPeriod = false
	s.transmit(p, appendPeriodNotice(s.buffer[:0], s.config.Period))
}
