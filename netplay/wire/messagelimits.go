package wire

import "github.com/backstep/backstep/rollback/replay"

// Limits of the parts of a message.
const (
	MaxNameRunes   = 32
	MaxChoiceBytes = 4096
	MaxContents    = 64
	MaxLabelRunes  = 80
	// MaxStateBytes is the largest state that fits in a message.
	MaxStateBytes = MaxMessageBytes/4*3 - 1024

	maxReasonRunes = 400
	maxChecksums   = 256
	// maxPlainBytes bounds every message but a State, Begin, Return, Ruling, GroupEnter or GroupOpening, whose parsing is cheap.
	maxPlainBytes = 64 << 10
)

func (m *Message) withinLimits() bool {
	return (m.Choice == nil || len(m.Choice.Data) <= MaxChoiceBytes) &&
		(m.Offer == nil || len(m.Offer.Contents) <= MaxContents) &&
		(m.Sums == nil || len(m.Sums.Checksums) <= maxChecksums) &&
		(m.Pick == nil || len(m.Pick.Choice) <= MaxChoiceBytes) &&
		(m.Queue == nil || len(m.Queue.Has) <= MaxQueueContents && len(m.Queue.Needs) <= MaxContents && len(m.Queue.Blocked) <= MaxBlocked) &&
		(m.Hello == nil || len(m.Hello.SigningKey) <= keyBytes && len(m.Hello.Features) <= maxFeatures) &&
		(m.WebRTCOffer == nil || m.WebRTCOffer.valid()) && (m.WebRTCAnswer == nil || m.WebRTCAnswer.valid()) &&
		(m.Welcome == nil || len(m.Welcome.Features) <= maxFeatures) &&
		(m.Enter == nil || isSide(m.Enter.Side) && (m.Enter.Match == "" || IsMatchID(m.Enter.Match)) && len(m.Enter.RTTs) <= MaxRelays) &&
		(m.Queue == nil || len(m.Queue.RTTs) <= MaxRelays) &&
		(m.Service == nil || len(m.Service.Others) < MaxRelays) &&
		(m.Move == nil || isSide(m.Move.Side) && len(m.Move.Invitation) <= maxTicketBytes) &&
		m.loungesWithinLimits() && m.friendsWithinLimits() && m.tournamentWithinLimits() &&
		m.Pack.withinLimits() && m.Fetch.withinLimits() && m.Report.withinLimits() &&
		(m.Room == nil || isSide(m.Room.Side) && m.Room.Pack.withinLimits()) && m.matchWithinLimits() && m.statesWithinLimits() && m.Group.withinLimits()
}

func (m *Message) statesWithinLimits() bool {
	isDeltaSize := func(bytes int) bool { return bytes >= 0 && bytes <= maxDeltaBytes }
	var snapshot *Snapshot
	if m.Begin != nil {
		snapshot = m.Begin.Snapshot
	}
	return (m.Blocks == nil || isStateSize(m.Blocks.Bytes)) &&
		(m.State == nil || m.State.Changes == nil || isStateSize(m.State.Changes.Bytes)) &&
		(m.Ruling == nil || isDeltaSize(m.Ruling.DeltaBytes)) &&
		(snapshot == nil || snapshot.DeltaBytes > 0 && isDeltaSize(snapshot.DeltaBytes) && snapshot.Frames >= 0 && snapshot.Frames <= replay.MaxFrames)
}

func (m *Message) matchWithinLimits() bool {
	return (m.Begin == nil || (m.Begin.ID == "" || IsMatchID(m.Begin.ID)) && len(m.Begin.Opening) <= MaxOpeningBytes && m.Begin.Frames >= 0) &&
		(m.Began == nil || m.Began.Valid()) &&
		(m.Return == nil || len(m.Return.Opening) <= MaxOpeningBytes && m.Return.Ruling >= 0 && m.Return.Ruling <= MaxRulings) &&
		(m.Ruling == nil || m.Ruling.Base >= 0 && m.Ruling.Base <= m.Ruling.Frames && isSide(m.Ruling.Winner)) &&
		(m.Verdict == nil || m.Verdict.End.valid() && isSide(m.Verdict.Blame)) &&
		(m.WantEvidence == nil || m.WantEvidence.From >= 0) &&
		(m.Evidence == nil || len(m.Evidence.Signed) <= maxEvidenceSignatures) &&
		(m.Agreed == nil || len(m.Agreed.Receipt) <= maxReceiptBytes) &&
		(m.End == nil || m.End.valid())
}
