package refclient

import (
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// Finish takes the session's result, and ends the dealings. It returns the result as the verdict has
// it, and as the replay does, where a winner is only one whom the simulation gives.
func (c *Client) Finish(ours rollback.Result) (result, recorded rollback.Result) {
	if c.phase == halted {
		ours.Outcome, ours.Winner = rollback.OutcomeFinished, wire.PlayerOf(c.ruling.Winner)
	}
	if c.refereed() && c.status.Verdict == nil {
		c.leaveEvidence(ours)
	}
	if !c.resultReported {
		c.uploader.postEnd(c.now, ours)
	}
	c.config.Relay.Close()
	c.history.record(ours.Frames, c.uploader.inputs, ours.Checksum)
	if verdict := c.status.Verdict; verdict != nil && verdict.Kind != wire.VerdictUnverified {
		return applyVerdict(ours, verdict.End.Result())
	}
	return ours, ours
}

// leaveEvidence lets the referee judge what has been played, once we are gone.
func (c *Client) leaveEvidence(ours rollback.Result) {
	c.handOver()
	if frames := lastSigned(len(c.uploader.inputs), ours); frames > 0 && !c.hasRuling() {
		for range lastSignatureCopies {
			c.sendSignature(frames)
		}
	}
}

func applyVerdict(ours, verdict rollback.Result) (result, recorded rollback.Result) {
	result, recorded = ours, ours
	result.Outcome, result.Winner = verdict.Outcome, verdict.Winner
	if result.Outcome == rollback.OutcomeFinished && result != verdict {
		result.Outcome = rollback.OutcomeDisconnected // we never got to its end
	}
	if result.Outcome == rollback.OutcomeFinished {
		recorded = result
	} else if ours.Outcome != rollback.OutcomeFinished {
		recorded.Outcome = result.Outcome
	}
	return result, recorded
}
