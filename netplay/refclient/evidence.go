package refclient

import "github.com/backstep/backstep/netplay/wire"

// maxHandOverMessages covers far more than maxRefereeLag, and is far less than a relay takes at once.
const maxHandOverMessages = 8

// deliveries is what the present relay is known to have of the opponent's inputs.
type deliveries struct {
	// relayHas is at least how many it has.
	relayHas int32
	answered *wire.WantEvidence
	// shown is the frames of the last signature that we sent while the relay was silent.
	shown int32
}

// answerEvidenceRequest gives the relay what the opponent has signed and not uploaded.
func (c *Client) answerEvidenceRequest() {
	want := c.status.WantEvidence
	if want == nil || want == c.deliveries.answered {
		return
	}
	evidence, _ := c.signatures.evidence(want.From)
	evidence.Number = want.Number
	if c.uploader.post(wire.Message{Evidence: evidence}) {
		c.deliveries.answered, c.deliveries.relayHas = want, want.From
	}
}

// showLatestSignature is for when the relay is silent. It may still hear us, though it cannot ask.
func (c *Client) showLatestSignature() {
	latest := c.signatures.latest()
	if !c.status.Reconnecting || !c.status.TakesEvidence || latest == nil || latest.Frames == c.deliveries.shown {
		return
	}
	c.deliveries.shown = latest.Frames
	c.uploader.post(wire.Message{Evidence: &wire.Evidence{Signed: []wire.SignedInputs{*latest}}})
}

// handOver sends all the signed inputs that the relay may lack, because it may get no chance to ask for them.
func (c *Client) handOver() {
	latest := c.signatures.latest()
	if !c.status.TakesEvidence || latest == nil {
		return
	}
	from := c.deliveries.relayHas
	for range maxHandOverMessages {
		evidence, reached := c.signatures.evidence(from)
		c.uploader.post(wire.Message{Evidence: evidence})
		if reached >= latest.Frames {
			return
		}
		from = reached
	}
}
