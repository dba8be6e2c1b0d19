package grouproom

import (
	"errors"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/groupclock"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
)

const (
	// stuckTime is how long the referee's game may take over one step, or over a snapshot.
	stuckTime = 10 * time.Second
	// runBlocks is the most that the simulation is given at once.
	runBlocks = 600
	// A member gets a snapshot at most every snapshotSpacing. One serves for another block for each snapshotLifeBytes
	// of state, so that a stream of joiners takes only a small share of the simulation's time.
	snapshotSpacing   = 2 * time.Second
	snapshotLifeBytes = 4 << 20
	// A snapshot waits up to catchUpTime for a referee that is more than freshBlocks behind the clock.
	catchUpTime = 10 * time.Second
	freshBlocks = 2
	// keepTime is how long a verdict waits for the disk or the database.
	keepTime = 2 * time.Second
)

// publicError is a failure of the referee's that players may be told of. Any other may hold the relay's secrets.
type publicError string

func (e publicError) Error() string { return string(e) }

const (
	errNoGame     publicError = "the relay does not have this game"
	errOtherState publicError = "the relay's build of the game starts from another state than the players'"
	errTooLarge   publicError = "the game's state is over 64 MiB"
	errStuck      publicError = "the relay's copy of the game stopped responding"
	errPastLost   publicError = "no player had the match's earlier frames when the relay resumed it"
	errFailed     publicError = "the relay's copy of the game failed"
)

// judge is how a room comes to its verdict: by its referee's simulation, or else by its players' word.
type judge struct {
	// simulation is nil if there is no referee, and unrefereed then says why.
	simulation *simulation
	unrefereed string
	modded     bool
	steps      int64
	progressAt time.Time
	// snapshot is the last that the simulation made, copied while that was idle. It is fresh for up to freshUntil blocks.
	snapshot   wire.Snapshot
	delta      []byte
	freshUntil int

	// notice tells the players of a desync that nobody can repair.
	notice    string
	stoppedAt time.Time

	verdict    *wire.GroupVerdict
	endedAt    time.Time
	kept, told bool
}

func (r *Room) openReferee(now time.Time) {
	r.judge = judge{progressAt: now, unrefereed: errNoGame.Error()}
	if open := r.config.Opener(r.ticket.Game, r.terms.Rules); open != nil {
		sim, header := &simulation{seats: r.terms.Seats}, r.opening(0).Header(r.ticket.Game)
		r.judge.simulation, r.judge.unrefereed = sim, ""
		sim.Start(func() error { return sim.open(open, header) })
	}
}

// dismiss has the match go on without a referee.
func (r *Room) dismiss(cause error) {
	if r.judge.simulation == nil {
		return
	}
	r.config.Log.Error("the referee was dismissed", "match", r.ticket.ID, "error", cause)
	public := errFailed
	errors.As(cause, &public)
	r.judge.simulation, r.judge.unrefereed, r.judge.delta = nil, public.Error(), nil
	r.roster.changed = true
}

// idleSimulation is nil if there is none, or it is busy.
func (r *Room) idleSimulation() *simulation {
	if sim := r.judge.simulation; sim != nil && !sim.Busy() && sim.Err() == nil && r.phase != Ended {
		return sim
	}
	return nil
}

// sweepReferee takes what the simulation has come to.
func (r *Room) sweepReferee(now time.Time) {
	j, sim := &r.judge, r.judge.simulation
	switch {
	case sim == nil || r.phase == Ended:
	case sim.Busy() && sim.steps.Load() == j.steps:
		if now.Sub(j.progressAt) > stuckTime {
			r.dismiss(errStuck)
		}
	case sim.Busy():
		j.steps, j.progressAt = sim.steps.Load(), now
	case sim.Err() != nil:
		r.dismiss(sim.Err())
	case r.firstKnown && sim.opened != r.ticket.First:
		r.dismiss(errOtherState)
	default:
		r.ticket.First, r.firstKnown = sim.opened, true
		j.modded, j.progressAt = sim.modded, now
		j.snapshot, j.delta = sim.snapshot, sim.snapshotDelta
		j.freshUntil = int(j.snapshot.Frames/wire.BlockFrames) + sim.stateBytes/snapshotLifeBytes
		for _, sum := range sim.sums {
			r.history.setChecksum(sum)
		}
		sim.sums = nil
	}
}

// judgeMatch gives the simulation its next work, and ends the match if it can.
func (r *Room) judgeMatch(now time.Time) {
	h, sim := &r.history, r.idleSimulation()
	outcome := rollback.OutcomeFinished
	if !slices.ContainsFunc(r.roster.seats, func(seat groupclock.Seat) bool { return seat.Owner != groupclock.Owner{} }) {
		r.clock.Stop()
		r.takeProgress()
	}
	if r.abandoned() {
		outcome = rollback.OutcomeDisconnected
	}
	final := h.stopped && !r.Stopping()
	// Until then a later checkpoint may come, with players whom this one does not know of.
	mayGoFurther := now.Sub(r.resumedAt) < groupclock.ReturnTime
	switch limit := rollback.Frame(r.terms.Frames); {
	case mayGoFurther && (sim == nil || sim.end != nil):
	case r.judge.simulation == nil:
		r.judgeByWord(now, final, outcome)
	case sim == nil || sim.opened != r.ticket.First || len(sim.sums) > 0: // the next sweep will see to it
	case sim.end != nil:
		r.end(now, wire.VerdictValid, sim.end)
	case r.wantsSnapshot(now, sim):
		sim.Start(sim.takeSnapshot)
	case sim.blocks() < h.log.Complete():
		var blocks [][]byte
		for index := sim.blocks(); index < min(h.log.Complete(), sim.blocks()+runBlocks); index++ {
			blocks = append(blocks, h.log.Block(index))
		}
		sim.Start(func() error { return sim.run(blocks, limit) })
	case final && sim.blocks() == h.blocks:
		rest := h.rest
		sim.Start(func() error {
			if err := sim.run([][]byte{rest}, limit); err != nil || sim.end != nil {
				return err
			}
			return sim.finish(outcome)
		})
	}
}

// abandoned reports that the clock was stopped because everyone had left, rather than by a limit.
func (r *Room) abandoned() bool {
	return !slices.ContainsFunc(r.roster.seats, func(seat groupclock.Seat) bool { return seat.Playing })
}

func (r *Room) wantsSnapshot(now time.Time, sim *simulation) bool {
	if sim.frames == 0 || sim.snapshotDelta != nil && sim.snapshot.Frames == int32(sim.frames) {
		return false
	}
	return slices.ContainsFunc(r.members, func(m *Member) bool {
		return m.awaitsSnapshot(now) && !r.snapshotServes(now, m) && (sim.blocks()+freshBlocks >= r.history.blocks || now.Sub(m.snapshotWanted) > catchUpTime)
	})
}

func (m *Member) awaitsSnapshot(now time.Time) bool {
	return !m.snapshotWanted.IsZero() && now.Sub(m.snapshotSentAt) >= snapshotSpacing
}

// snapshotServes reports that the last snapshot is recent enough for a member, or is the best that it will get.
func (r *Room) snapshotServes(now time.Time, m *Member) bool {
	j := &r.judge
	return j.delta != nil && (j.freshUntil+freshBlocks >= r.history.blocks || now.Sub(m.snapshotWanted) > 2*catchUpTime)
}

func (m *Member) sendSnapshot(now time.Time) {
	if j := &m.room.judge; m.awaitsSnapshot(now) && m.room.snapshotServes(now, m) && m.room.phase != Ended {
		m.snapshotWanted, m.snapshotSentAt = time.Time{}, now
		m.send(wire.Group{Snapshot: &j.snapshot})
		m.Session.SendPieces(j.delta)
	}
}

func (r *Room) end(now time.Time, kind string, end *wire.GroupEnd) {
	r.clock.Stop()
	r.takeProgress()
	r.stopClock()
	j, h := &r.judge, &r.history
	j.verdict = &wire.GroupVerdict{ID: r.ticket.ID, Kind: kind, End: *end, Reason: j.unrefereed, Rest: r.restUpTo(end.Frames)}
	if end.Outcome != rollback.OutcomeFinished && kind == wire.VerdictValid {
		j.verdict.Reason = "everyone left"
	}
	r.phase, j.endedAt, j.delta = Ended, now, nil
	h.log.Truncate(int(end.Frames / wire.BlockFrames))
	r.config.Log.Info("group ended", "match", r.ticket.ID, "verdict", kind, "frames", end.Frames, "reason", j.verdict.Reason)
	r.config.Records.GroupEnded(r.record(now, j.verdict), func() { j.kept = true })
	j.simulation = nil
}

// restUpTo returns the frames between the last whole block before that frame, and that frame. The clock has closed more.
func (r *Room) restUpTo(frames int32) []byte {
	h, index := &r.history, int(frames/wire.BlockFrames)
	data := h.log.Block(index)
	if index == h.blocks {
		data = h.rest
	}
	decoded, _ := framecodec.Parse(data, r.terms.Seats, wire.BlockFrames) // the clock encoded it, if it is here at all
	return framecodec.Append(nil, decoded[:min(int(frames%wire.BlockFrames), len(decoded))])
}

func (r *Room) sendVerdictIfKept(now time.Time) {
	j := &r.judge
	if j.verdict == nil || j.told || !j.kept && now.Sub(j.endedAt) < keepTime {
		return
	}
	j.told = true
	r.sendCheckpoint()
	for _, m := range r.members {
		if m.link != nil {
			m.send(wire.Group{Verdict: j.verdict})
		}
	}
}

// Untold reports that the match has a verdict that its players have yet to be sent.
func (r *Room) Untold() bool { return r.judge.verdict != nil && !r.judge.told }
