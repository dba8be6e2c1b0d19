package room

import "time"

// Ready reports, by seat, who has done their part to start a match. Once both have been ready, each stays so for as
// long as they are here, since there is then no telling whose fault it is if the match does not begin.
func (r *Room) Ready(now time.Time) (ready [seatCount]bool) {
	for i, s := range r.seats {
		ready[i] = s.member != nil && s.member.conn.Silence(now) <= pairedSilence && (s.member.pick.Ready || r.triedToStart)
	}
	return ready
}
