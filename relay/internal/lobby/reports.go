package lobby

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	reportSpacing = 20 * time.Second
	reportBurst   = 3
)

func (l *Lobby) report(now time.Time, c *client, sent *wire.Report) {
	s := c.session
	answer := func(refusal string) {
		s.Send(wire.Message{Reported: &wire.Reported{Number: sent.Number, Refusal: refusal}})
	}
	if !s.Hello.Features.Has(wire.FeatureModeration) {
		return
	}
	if !c.moderated.reports.AllowN(now, 1) || !s.MayEnter(now) { // keys are free, so the address has a limit too
		answer("you are sending reports too fast; wait a minute")
		return
	}
	report := store.Report{
		Reporter: store.Label{Key: s.Key, Name: s.Hello.Name}, Reported: store.Label{Key: [32]byte(sent.Player)},
		MatchID: sent.Match, Text: sent.Text, Connected: s.OpenedAt(),
	}
	if reported := l.clients[report.Reported.Key]; reported != nil {
		report.Reported.Name = reported.session.Hello.Name
	}
	for _, line := range s.ChatWith(report.Reported.Key) {
		report.Chat = append(report.Chat, store.ChatLine{Said: line.Said, Speaker: store.Label{Key: line.Key, Name: line.Name}, Text: line.Text})
		if line.Key == report.Reported.Key {
			report.Reported.Name = line.Name
		}
	}
	l.config.Moderation.Report(report, answer)
}
