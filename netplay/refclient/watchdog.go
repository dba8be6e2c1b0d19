package refclient

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// This many frames played on the relay's copy, with no packet from the opponent for that long, mean
	// that the copy had better come without delay.
	starvedFrames  = 60
	starvedSilence = 250 * time.Millisecond
	// maxRefereeLag is more than an opponent who is cut off from the relay can fall behind with their
	// uploads. It is what bounds the states that a ruling may need, and the wait for a verdict.
	maxRefereeLag = 10 * wire.AgreedFrames
	stuckTime     = 2 * time.Second
)

// watchdog is what shouldAppeal remembers from one update to the next.
type watchdog struct {
	resumedFrom rollback.Frame // where this process took the match up
	confirmed   rollback.Frame
	starved     rollback.Frame // confirmed by the relay's copy alone
	made        int
	madeAt      time.Duration // when we last made an input, or could not have
}

// shouldAppeal reports whether the opponent's packets will no longer do. Call it once in each update.
func (c *Client) shouldAppeal(packetAt time.Duration) bool {
	if c.session.Behind() > 0 {
		c.watchdog.madeAt = c.now
		return false
	}
	confirmed := c.session.Confirmed()
	starved := c.checkStarved(confirmed, packetAt)
	stuck := c.checkStuck()
	unsigned := c.signatures.overdue(confirmed, c.config.Period)
	refereeLags := confirmed-max(c.status.Agreed, c.watchdog.resumedFrom) > maxRefereeLag
	outOfRepairs := c.session.Result().Outcome == rollback.OutcomeDesync
	return starved || stuck || unsigned || refereeLags || outOfRepairs
}

// checkStarved reports that only the relay's copy of the opponent's inputs keeps the match going.
func (c *Client) checkStarved(confirmed rollback.Frame, packetAt time.Duration) bool {
	w := &c.watchdog
	if len(c.status.OpponentInputs) > int(w.confirmed) && c.now-packetAt > starvedSilence {
		w.starved += confirmed - w.confirmed
	}
	w.confirmed = confirmed
	return w.starved > starvedFrames
}

// checkStuck reports that the referee wants inputs which the session will not make, so that our forfeit
// clock runs. The session is waiting for the opponent's last word on an ending or a desync that they gave it.
func (c *Client) checkStuck() bool {
	w, made := &c.watchdog, c.Inputs()
	if made > w.made || made > len(c.status.OpponentInputs) || c.session.Done() || c.now < c.startAt {
		w.made, w.madeAt = made, c.now
	}
	return c.now-w.madeAt > stuckTime
}
