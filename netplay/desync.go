package netplay

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// inquiryTime is how long the opponent's evidence is waited for.
const inquiryTime = 15 * time.Second

// DesyncReport says where the two sides' states parted.
type DesyncReport struct {
	MatchID string
	// Number counts the match's desyncs from 1. The first two are repaired; the third ends it.
	Number int
	// Frame is the first frame after which the states differ, or -1 if none was found: the opponent
	// sent no checksums, or the sides differ only on whether the match has ended.
	Frame rollback.Frame
	// Differences has our value as A and the opponent's as B. It is empty if their state did not
	// come, as one over 1.4 MiB does not.
	Differences []rollback.Difference

	// Player, Version and Platform are ours.
	Player            rollback.Player
	Version, Platform string
	Opponent          Opponent
}

// String is the report for a developer to read.
func (r DesyncReport) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Desync %d of match %s\n\n", r.Number, r.MatchID)
	fmt.Fprintf(&text, "Here:     side %d, %s, version %s\n", r.Player+1, r.Platform, cmp.Or(r.Version, "unknown"))
	fmt.Fprintf(&text, "Opponent: side %d, %s, version %s\n\n", 2-r.Player, r.Opponent.Platform, cmp.Or(r.Opponent.Version, "unknown"))
	switch {
	case r.Frame < 0:
		text.WriteString("No differing frame was found: the opponent sent no checksums, or only one side ended the match.\n")
	case len(r.Differences) == 0:
		fmt.Fprintf(&text, "The states first differ after frame %d. The opponent's state did not arrive.\n", r.Frame)
	default:
		fmt.Fprintf(&text, "The states first differ after frame %d (here != opponent):\n\n", r.Frame)
		for _, difference := range r.Differences {
			fmt.Fprintf(&text, "  %v\n", difference)
		}
	}
	return text.String()
}

// inquiry is one desync under investigation. Each side sends its checksums; both then find the same
// first differing frame, and send their state after it. Play has resumed meanwhile.
type inquiry struct {
	report   DesyncReport
	deadline time.Duration
	ours     *rollback.Desync // nil if the opponent's word came before the session noticed
	sums     *wire.Sums
	state    *wire.State
	located  bool
}

func (m *Match) inquire(now time.Duration, events []rollback.Event, evidence []wire.Message) {
	for _, event := range events {
		if event.Kind == rollback.Desynced {
			m.openInquiry(now, event.Desync)
		}
	}
	for _, message := range evidence {
		if sums := message.Sums; sums != nil {
			if q := m.inquiry(now, sums.Desync); q != nil {
				q.sums = sums
			}
		} else if q := m.inquiry(now, message.State.Desync); q != nil {
			q.state = message.State
		}
	}
	m.inquiries = slices.DeleteFunc(m.inquiries, func(q *inquiry) bool {
		if q.ours == nil {
			return m.session.Done()
		}
		if !m.pursue(q) && m.cause == nil && now < q.deadline {
			return false
		}
		if m.onDesync != nil {
			m.onDesync(q.report)
		}
		return true
	})
}

// inquiry finds the open one with that number. It starts one only for the desync that the session
// will notice next, or has just noticed.
func (m *Match) inquiry(now time.Duration, number int) *inquiry {
	for _, q := range m.inquiries {
		if q.report.Number == number {
			return q
		}
	}
	if number != m.inquired+1 {
		return nil
	}
	ours := m.conn.options.hello()
	q := &inquiry{deadline: now + inquiryTime, report: DesyncReport{
		MatchID: m.id, Number: number, Frame: -1,
		Player: m.conn.Player(), Version: ours.Version, Platform: ours.Platform, Opponent: m.conn.Opponent(),
	}}
	m.inquiries = append(m.inquiries, q)
	return q
}

func (m *Match) openInquiry(now time.Duration, desync *rollback.Desync) {
	q := m.inquiry(now, desync.Number)
	q.ours, q.deadline, m.inquired = desync, now+inquiryTime, desync.Number
	sums := &wire.Sums{Match: m.number, Desync: desync.Number, First: int32(desync.First)}
	for _, state := range desync.States {
		sums.Checksums = append(sums.Checksums, rollback.Checksum(state))
	}
	m.conn.send(wire.Message{Sums: sums})
}

// pursue takes the inquiry as far as the evidence allows, and reports whether it is complete.
func (m *Match) pursue(q *inquiry) bool {
	if q.sums == nil {
		return false
	}
	if !q.located {
		q.located, q.report.Frame = true, firstDifference(q.ours, q.sums)
		if q.report.Frame < 0 {
			return true
		}
		state := &wire.State{Match: m.number, Desync: q.report.Number}
		if snapshot := q.snapshot(); len(snapshot) <= wire.MaxStateBytes {
			state.Snapshot = snapshot
		}
		m.conn.send(wire.Message{State: state})
	}
	if q.state != nil && len(q.state.Snapshot) > 0 {
		q.report.Differences = rollback.Diff(m.game, q.snapshot(), q.state.Snapshot)
	}
	return q.state != nil
}

func (q *inquiry) snapshot() []byte { return q.ours.States[q.report.Frame-q.ours.First] }

func firstDifference(ours *rollback.Desync, theirs *wire.Sums) rollback.Frame {
	for i, state := range ours.States {
		frame := ours.First + rollback.Frame(i)
		at := int64(frame) - int64(theirs.First)
		if at >= 0 && at < int64(len(theirs.Checksums)) && theirs.Checksums[at] != rollback.Checksum(state) {
			return frame
		}
	}
	return -1
}
