package refclient

import (
	"cmp"
	"time"
)

const (
	noticeTime = 3 * time.Second
	// warningSilence is longer than a restart or a move takes, which a direct match need not mention.
	warningSilence = 10 * time.Second
)

// Download reports how much of a ruling has come, while it comes in pieces or is being unpacked.
func (c *Client) Download() (progress float64, running bool) {
	return c.status.Download.Progress(), c.status.Download.Running() || c.history.unpacking != nil
}

// Unrefereed says why the match has no referee, or is empty.
func (c *Client) Unrefereed() string {
	switch {
	case c.status.Dismissed:
		return cmp.Or(c.status.Reason, "the relay's copy of the game has failed")
	case !c.refereed():
		return "the relay does not have this game, or not this version"
	}
	return ""
}

// Notice is the text of netplay's Match.Notice. Direct says whether packets to the opponent bypass the relay.
func (c *Client) Notice(now time.Duration, direct bool, relaySilence time.Duration) string {
	switch {
	case c.status.Dismissed && now-c.refereedAt < noticeTime:
		return "This match goes on unrated: " + c.Unrefereed()
	case !c.config.Began.Refereed && now-c.startAt < noticeTime:
		return "This match is unrated: " + c.Unrefereed()
	case !c.Active():
		return ""
	case c.status.Reconnecting && (c.session.Done() || c.hasRuling() || !direct):
		return "Reconnecting to the relay"
	case c.status.Reconnecting && relaySilence > warningSilence:
		return "The relay does not answer; the match goes on, but needs it to count"
	case c.phase == appealed && c.inDispute:
		return "Asking the referee to repair the match"
	case c.session.Done() || c.phase == halted:
		return "Waiting for the referee's verdict"
	case c.phase == ruled && c.inDispute && now-c.ruledAt < noticeTime:
		return "The referee has repaired the match"
	}
	return ""
}
