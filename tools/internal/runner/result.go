package runner

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// outcomeRefused is that of a match that someone would not start.
const outcomeRefused = "refused"

// Result is one side's account of a match. Scripts rely on its JSON fields.
type Result struct {
	Outcome        string  `json:"outcome"`
	MatchID        string  `json:"match_id"`
	Side           int     `json:"side"`
	Winner         int     `json:"winner"`
	Frames         int     `json:"frames"`
	Seconds        float64 `json:"seconds"`
	Checksum       string  `json:"checksum"`
	Path           string  `json:"path"`
	Delay          int     `json:"delay"`
	Hits           int     `json:"hits"`
	Rollbacks      int     `json:"rollbacks"`
	MeanRollback   float64 `json:"mean_rollback"`
	MaxRollback    int     `json:"max_rollback"`
	StalledFrames  int     `json:"stalled_frames"`
	LongestHitchMS int64   `json:"longest_hitch_ms"`
	Desyncs        int     `json:"desyncs"`
	BytesSent      int64   `json:"bytes_sent"`
	PacketsSent    int     `json:"packets_sent"`
	PacketsDropped int     `json:"packets_dropped"`
	PingMS         int64   `json:"ping_ms"`
	OpponentKey    string  `json:"opponent_key,omitempty"`
	Replay         string  `json:"replay,omitempty"`
	DesyncReport   string  `json:"desync_report,omitempty"`
	Error          string  `json:"error,omitempty"`

	Judgement
	// ResultOpen says why a refereed match has no verdict, and so no winner yet.
	ResultOpen string `json:"result_open,omitempty"`
	// MissedVerdict is that of an earlier match, which had ended for this profile without one.
	MissedVerdict *MissedVerdict `json:"missed_verdict,omitempty"`
	// Standing is nil outside a tournament.
	*Standing
}

// MissedVerdict is how an earlier match went.
type MissedVerdict struct {
	MatchID string `json:"match_id"`
	Side    int    `json:"side"`
	Winner  int    `json:"winner"`
	Judgement
}

// Judgement is what a relay's verdict says besides the winner.
type Judgement struct {
	// Verdict is empty unless a relay gave one. Blame is a side, or 0.
	Verdict string `json:"verdict,omitempty"`
	Blame   int    `json:"blame"`
	Reason  string `json:"reason,omitempty"`
	// These are set if the match was rated.
	Rating       *float64 `json:"rating,omitempty"`
	RatingChange *float64 `json:"rating_change,omitempty"`
}

func newJudgement(verdict netplay.Verdict) Judgement {
	j := Judgement{Verdict: verdict.Kind, Blame: int(verdict.Blame) + 1, Reason: verdict.Reason}
	if verdict.Rated {
		j.Rating, j.RatingChange = new(Round(verdict.Rating)), new(Round(verdict.Change))
	}
	return j
}

func newMissedVerdict(missed *netplay.MissedVerdict) *MissedVerdict {
	if missed == nil {
		return nil
	}
	return &MissedVerdict{MatchID: missed.Header.MatchID, Side: int(missed.Player) + 1, Winner: int(missed.Winner) + 1, Judgement: newJudgement(missed.Verdict)}
}

// NewResult fills in what a session knows.
func NewResult(side int, end rollback.Result, stats rollback.Stats, peer rollback.PeerStats) Result {
	result := Result{
		Outcome: end.Outcome.String(), Side: side, Winner: int(end.Winner) + 1, Frames: int(end.Frames),
		Checksum: FormatChecksum(end.Checksum), Path: string(netplay.PathDirect), Delay: stats.Delay,
		Rollbacks: stats.Rollbacks, MeanRollback: Round(float64(stats.RollbackFrames) / float64(max(stats.Rollbacks, 1))),
		MaxRollback: stats.MaxRollback, StalledFrames: stats.StalledFrames, Desyncs: stats.Desyncs,
		LongestHitchMS: millis(stats.LongestHitch), PingMS: millis(peer.RoundTrip),
	}
	if end.Frames > 0 {
		result.Seconds = Round((stats.Elapsed + rollback.DefaultPeriod).Seconds()) // the last frame lasts too
	}
	return result
}

func (r *Result) countTraffic(stats netplay.Stats) {
	dropped := stats.Dropped
	r.BytesSent, r.PacketsSent = stats.BytesSent, stats.PacketsSent
	r.PacketsDropped = dropped.Foreign + dropped.Damaged + dropped.Replayed + dropped.Stale + dropped.Overflow
}

func millis(span time.Duration) int64 { return span.Round(time.Millisecond).Milliseconds() }

// Round keeps the three decimals that a report shows.
func Round(value float64) float64 { return math.Round(value*1000) / 1000 }

// FormatChecksum is how every command prints one.
func FormatChecksum(checksum uint64) string { return fmt.Sprintf("%016x", checksum) }

// DescribeWinner puts a side, or 0, in words.
func DescribeWinner(side int) string {
	if side == 0 {
		return "no winner"
	}
	return fmt.Sprintf("side %d wins", side)
}

// String is the result for a person. It is empty for a match that never started.
func (r Result) String() string {
	if r.MatchID == "" {
		return r.describePlace()
	}
	winner := DescribeWinner(r.Winner)
	if r.ResultOpen != "" {
		winner = "the result is still open"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Side %d: %s, %s. %d frames in %.2f s, %d hits, checksum %s\n",
		r.Side, r.Outcome, winner, r.Frames, r.Seconds, r.Hits, r.Checksum)
	fmt.Fprintf(&text, "  delay %d, %d rollbacks (mean %.1f frames, deepest %d), %d stalled frames, longest hitch %d ms\n",
		r.Delay, r.Rollbacks, r.MeanRollback, r.MaxRollback, r.StalledFrames, r.LongestHitchMS)
	fmt.Fprintf(&text, "  %s path, ping %d ms, sent %d bytes in %d packets, %d desyncs\n", r.Path, r.PingMS, r.BytesSent, r.PacketsSent, r.Desyncs)
	if r.Verdict != "" {
		fmt.Fprintf(&text, "  the referee's verdict: %s\n", r.Verdict)
	}
	if reason := cmp.Or(r.ResultOpen, r.Reason); reason != "" {
		fmt.Fprintf(&text, "  reason: %s\n", reason)
	}
	if r.Rating != nil {
		fmt.Fprintf(&text, "  rating: %.0f (%+.0f)\n", *r.Rating, *r.RatingChange)
	}
	if r.Replay != "" {
		fmt.Fprintf(&text, "  replay: %s\n", r.Replay)
	}
	if r.DesyncReport != "" {
		fmt.Fprintf(&text, "  desync report: %s\n", r.DesyncReport)
	}
	return text.String() + r.describePlace()
}
