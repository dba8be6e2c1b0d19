package netplay

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// DesyncReport says where the two sides' states parted.
type DesyncReport struct {
	MatchID string
	// Number counts the match's desyncs from 1. The first two are repaired; the third ends it.
	Number int
	// Frame is the first frame after which the states differ, or -1 if none was found: the opponent
	// sent no checksums, or the sides differ only on whether the match has ended. Of a rollback.Sparse
	// game only every 60th frame is compared, so the cause may lie up to 59 frames earlier.
	Frame rollback.Frame
	// Differences has our value as A and the opponent's as B. It is empty if their state did not
	// come: it is over 64 MiB, or has another size and differs in over 1.4 MiB.
	Differences []rollback.Difference

	// Player, Version and Platform are ours.
	Player            rollback.Player
	Version, Platform string
	Opponent          Opponent

	// InGroup marks a report from a [Group]. It has no Opponent, and B is the referee's value. Only every 60th frame is
	// compared, and Differences may be from a few seconds after Frame. Every desync is repaired if there is a referee.
	InGroup bool
}

// String is the report for a developer to read.
func (r DesyncReport) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "Desync %d of match %s\n\n", r.Number, r.MatchID)
	fmt.Fprintf(&text, "Here:     side %d, %s, version %s\n", wire.SideOf(r.Player), r.Platform, cmp.Or(r.Version, "unknown"))
	if r.InGroup {
		return text.String() + r.describeInGroup()
	}
	fmt.Fprintf(&text, "Opponent: side %d, %s, version %s\n\n", wire.SideOf(1-r.Player), r.Opponent.Platform, cmp.Or(r.Opponent.Version, "unknown"))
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

func (r DesyncReport) describeInGroup() string {
	var text strings.Builder
	fmt.Fprintf(&text, "\nOur state differs from the match's after frame %d. The cause is in that frame or the 59 before it.\n", r.Frame)
	if len(r.Differences) == 0 {
		text.WriteString("The relay gave no state to compare with.\n")
		return text.String()
	}
	text.WriteString("At the repair (here != referee):\n\n")
	for _, difference := range r.Differences {
		fmt.Fprintf(&text, "  %v\n", difference)
	}
	return text.String()
}

// reportDesyncs calls OnDesync for each investigation that has ended.
func (m *Match) reportDesyncs(now time.Duration) {
	for {
		finding, ok := m.desyncs.Take(now, m.cause != nil)
		if !ok {
			return
		}
		if m.onDesync != nil {
			ours := m.conn.local.transport.Hello
			m.onDesync(DesyncReport{
				MatchID: m.id, Number: finding.Number, Frame: finding.Frame, Differences: finding.Differences,
				Player: m.conn.player, Version: ours.Version, Platform: ours.Platform, Opponent: m.conn.Opponent(),
			})
		}
	}
}
