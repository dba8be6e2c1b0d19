package netplay

import (
	"context"
	"fmt"

	"github.com/backstep/backstep/netplay/wire"
)

// Report complains of the player with that public key to the relay's moderators, and waits up to 10 s until the
// relay has stored the report. The match's id may be empty, and the text has up to 200 characters. The relay adds the
// chat that it passed to us, so send the report before closing this connection. A repeat is stored once.
//
// The error is an ErrRefused if the relay takes no reports, or no more from us for now. Its text is safe to print.
func (r *Relay) Report(ctx context.Context, player [32]byte, matchID, text string) error {
	if text != wire.CleanText(text, wire.MaxReportRunes) {
		return fmt.Errorf("a report is at most %d characters, and none of them a control character", wire.MaxReportRunes)
	}
	if matchID != "" && !wire.IsMatchID(matchID) {
		return fmt.Errorf("netplay: a match's id is 32 hex digits, not %.40q", matchID)
	}
	return r.client.Report(ctx, wire.Report{Player: player[:], Match: matchID, Text: text})
}

// Announcement is what the relay's operator has to say to all players, or is empty. It is safe to print, and cheap
// enough to call for every frame drawn. In a room it also comes once as a line of chat.
func (r *Relay) Announcement() string { return r.client.Announcement() }
