package relayclient

import (
	"context"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
)

// reportTime is longer than a relay waits for its database.
const reportTime = 10 * time.Second

var (
	errNoReports        = fmt.Errorf("%w: this relay is too old to take reports", neterr.ErrRefused)
	errReportUnanswered = fmt.Errorf("%w: the relay did not answer the report; send it again", neterr.ErrUnavailable)
)

// moderation is what passes between us and the relay's moderators.
type moderation struct {
	announcement string
	reportsSent  int
	// answers has an entry for each report that a caller waits for, which is nil until the relay answers.
	answers map[int]*wire.Reported
}

func (o *moderation) takeAnswer(answer *wire.Reported) {
	if _, awaited := o.answers[answer.Number]; awaited {
		o.answers[answer.Number] = answer
	}
}

// postReport returns the report's number, or 0 if the relay takes none.
func (m *machine) postReport(report wire.Report) int {
	if !m.welcome.Features.Has(wire.FeatureModeration) {
		return 0
	}
	o := &m.moderation
	if o.answers == nil {
		o.answers = map[int]*wire.Reported{}
	}
	o.reportsSent++
	report.Number = o.reportsSent
	o.answers[report.Number] = nil
	m.link.Post(wire.Message{Report: &report})
	return report.Number
}

// Report sends a report, and waits until the relay has stored or refused it.
func (c *Client) Report(ctx context.Context, report wire.Report) error {
	waiting, cancel := context.WithTimeout(ctx, reportTime)
	defer cancel()
	if err := c.loop.Await(waiting, (*machine).welcomed); err != nil {
		return explainTimeout(ctx, err, errReportUnanswered)
	}
	number := -1 // is never answered, should the connection have been lost just now
	c.loop.Do(func(m *machine) {
		if m.welcomed() {
			number = m.postReport(report)
		}
	})
	if number == 0 {
		return errNoReports
	}
	defer c.loop.Do(func(m *machine) { delete(m.moderation.answers, number) })
	var answer *wire.Reported
	err := c.loop.Await(waiting, func(m *machine) bool {
		answer = m.moderation.answers[number]
		return answer != nil
	})
	if err == nil && answer.Refusal != "" {
		return deniedError{&wire.Denied{Text: answer.Refusal}}
	}
	return explainTimeout(ctx, err, errReportUnanswered)
}

// Announcement is the operator's present one, or is empty.
func (c *Client) Announcement() (text string) {
	c.loop.Do(func(m *machine) { text = m.moderation.announcement })
	return text
}
