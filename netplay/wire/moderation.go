package wire

// MaxReportRunes bounds a report's text.
const MaxReportRunes = 200

// RelayName is the sender of the lines of chat that the relay itself says. A relay lets no player have it.
const RelayName = "Relay"

// Report complains of a player to the relay's moderators. The relay adds the chat as it saw it.
type Report struct {
	// Number comes back in the Reported.
	Number int    `json:"number"`
	Player []byte `json:"player"`
	// Match is the id of one in which that player played, or is empty.
	Match string `json:"match,omitempty"`
	Text  string `json:"text,omitempty"`
}

// Reported answers a Report, which has been stored unless there is a Refusal.
type Reported struct {
	Number  int    `json:"number"`
	Refusal string `json:"refusal,omitempty"`
}

// Announcement is the operator's word to all players. It replaces the one before, and with no Text withdraws it.
type Announcement struct {
	Text string `json:"text,omitempty"`
}

func (r *Report) withinLimits() bool {
	return r == nil || len(r.Player) == keyBytes && (r.Match == "" || IsMatchID(r.Match))
}

func (m *Message) cleanModeration() {
	if m.Report != nil {
		m.Report.Text = CleanText(m.Report.Text, MaxReportRunes)
	}
	if m.Reported != nil {
		m.Reported.Refusal = CleanText(m.Reported.Refusal, maxReasonRunes)
	}
	if m.Announcement != nil {
		m.Announcement.Text = CleanText(m.Announcement.Text, MaxChatRunes)
	}
}
