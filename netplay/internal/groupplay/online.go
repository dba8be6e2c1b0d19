package groupplay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/grouplog"
	"github.com/backstep/backstep/netplay/internal/groupclient"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/internal/relayclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// workTime is how long one Update may spend on new frames, but for the step that is under way.
	workTime = 12 * time.Millisecond
	// verdictTime is how long a match that has ended here waits for the relay's word, which may wait for a held seat.
	verdictTime = wire.RejoinTime + 12*time.Second
	// A verdict that takes longer than slowVerdictTime is worth telling the player of.
	slowVerdictTime = 3 * time.Second
)

var (
	errClockSilent = fmt.Errorf("%w: the relay has sent nothing of the match for %v", neterr.ErrDisconnected, wire.RejoinTime)
	errNoVerdict   = errors.New("the relay gave no verdict")
)

// Online is a match on a relay.
type Online struct {
	config Config
	group  *relayclient.Group
	status groupclient.Status

	header  replay.Header
	game    rollback.Game
	first   []byte // the game's first state
	session *rollback.GroupSession

	pacer   pacer
	inputs  ownInputs
	catchUp catchUp
	desyncs desyncs
	hitches hitches
	// endedAt is when the session's result was confirmed, or 0.
	endedAt time.Duration

	updating, leaving bool
	final             *View // nil until it is Done
}

// Join waits until the relay has said what is played, makes the game, and waits until the relay has accepted that.
func Join(ctx context.Context, group *relayclient.Group, config Config) (*Online, error) {
	o := &Online{config: config, group: group}
	for !o.status.Connected {
		err := group.Await(ctx, func(member *groupclient.Member) bool {
			o.status = member.Status()
			return o.status.Connected || o.isNewRoom()
		})
		if err == nil && o.isNewRoom() {
			err = o.open()
		}
		if err != nil {
			group.Leave()
			return nil, err
		}
	}
	return o, nil
}

func (o *Online) isNewRoom() bool {
	return o.status.Opening != nil && o.status.Opening.ID != o.header.MatchID
}

func (o *Online) open() error {
	terms, header := &o.status.Opening.Terms, o.status.Opening.Header(o.config.Game)
	game, err := o.config.Open(header)
	if err != nil {
		return fmt.Errorf("netplay: the group's game cannot be opened: %w", err)
	}
	session, err := rollback.NewGroupSession(game, rollback.GroupConfig{Seats: terms.Seats, Window: o.config.Window, Predict: o.predict, Check: o.noteChecksum})
	if err != nil {
		return err
	}
	if terms.Frames > 0 {
		session.Limit(rollback.Frame(terms.Frames))
	}
	header.Layout = rollback.Fingerprint(game)
	o.header, o.game, o.first, o.session = header, game, game.Save(nil), session
	o.pacer, o.inputs, o.catchUp = pacer{period: terms.Period}, ownInputs{joined: -1}, catchUp{active: true}
	opened := wire.GroupOpened{Layout: header.Layout, State: rollback.SnapshotChecksum(game, o.first)}
	o.do(func(member *groupclient.Member) { member.SetOpened(header.MatchID, opened) })
	return nil
}

func (o *Online) do(action func(*groupclient.Member)) {
	o.group.Do(func(member *groupclient.Member, _ error) { action(member) })
}

// Update brings the match up to now.
func (o *Online) Update(read func(local int) rollback.Input) {
	if o.final != nil || o.updating {
		return
	}
	o.updating = true
	defer func() { o.updating = false }() // so that Leave works after the game has panicked
	if err := o.update(read); err != nil {
		o.finish(err)
	} else if o.leaving {
		o.finish(neterr.ErrLeft)
	}
}

// update returns why the match cannot go on, if it cannot.
func (o *Online) update(read func(local int) rollback.Input) error {
	if _, _, panicked := o.session.Panicked(); panicked {
		return o.session.Err()
	}
	ended := o.poll()
	if o.isNewRoom() {
		return cmp.Or(ended, o.open())
	}
	now := o.group.Clock.Now()
	o.pacer.update(now, &o.status.Timing, !o.catchUp.active)
	o.sendInputs(read) // first, so that a slow step does not make them late
	hasTime := func() bool { return o.group.Clock.Now()-now < workTime }
	if err := o.adoptSnapshot(hasTime); err != nil {
		return err
	}
	if err := o.simulate(now, hasTime); err != nil {
		return err
	}
	o.compareChecksums()
	return o.checkEnd(now, ended)
}

// poll takes the relay's latest word, and returns why there will be no more, if that is so.
func (o *Online) poll() (ended error) {
	var from rollback.Frame
	var undone bool
	seats := o.status.Seats
	o.group.Do(func(member *groupclient.Member, err error) {
		o.status, ended = member.Status(), err
		from, undone = member.TakeUndone()
	})
	if len(o.status.Seats) == 0 && o.status.Newest == 0 {
		o.status.Seats = seats // a game may count on having players while it is given another room
	}
	if undone {
		o.goBack(from)
	}
	return ended
}

// goBack follows a resumption, which may have changed the match from that frame on.
func (o *Online) goBack(from rollback.Frame) {
	if o.session.Closed() > from && !o.session.Rewind(min(from, o.session.Confirmed()/wire.BlockFrames*wire.BlockFrames)) {
		_ = o.session.Adopt(0, o.first) // the game made that snapshot itself
	}
	o.pacer.due, o.pacer.running, o.endedAt = 0, false, 0
	o.inputs.forget()
	o.catchUp.unpacker = nil
	o.desyncs.forgetAfter(from)
}

// addFrames gives the session the closed frames that it will soon need.
func (o *Online) addFrames() (err error) {
	o.do(func(member *groupclient.Member) {
		for o.session.Closed()-o.session.Frame() < 2*wire.BlockFrames {
			var closed []rollback.GroupFrame
			if closed, err = member.Frames(o.session.Closed()); len(closed) == 0 {
				break
			}
			for _, frame := range closed {
				o.inputs.compare(o.session.Closed(), frame, &o.status)
				o.session.Add(frame)
			}
		}
		member.Need(o.session.Closed())
	})
	return err
}

// target is the frame that the game should be at.
func (o *Online) target() rollback.Frame {
	if !o.pacer.running || o.status.Verdict != nil {
		return o.session.Closed()
	}
	target := o.pacer.due - rollback.Frame(o.delay())
	if o.catchUp.active || len(o.status.Seats) == 0 {
		return min(target, o.session.Closed())
	}
	return target
}

func (o *Online) delay() int {
	if len(o.status.Seats) == 0 {
		return 0
	}
	return o.config.Delay
}

func (o *Online) simulate(now time.Duration, hasTime func() bool) error {
	if o.catchUp.awaitsSnapshot && o.catchUp.active {
		return nil
	}
	if v := o.status.Verdict; v != nil && rollback.Frame(v.End.Frames) > o.session.Confirmed() {
		o.session.Limit(rollback.Frame(v.End.Frames))
	}
	before := o.session.Frame()
	for more := true; more; {
		if err := o.addFrames(); err != nil {
			return fmt.Errorf("%w: the relay sent frames that make no sense", neterr.ErrDisconnected)
		}
		o.session.Correct()
		for range wire.BlockFrames {
			if more = o.session.Frame() < o.target() && o.session.Advance() && hasTime(); !more {
				break
			}
		}
	}
	o.noteDistance()
	joined := o.inputs.joined >= 0 || len(o.status.Seats) == 0
	if o.pacer.running && joined && !o.catchUp.active && !o.over() && o.status.Verdict == nil {
		o.hitches.note(now, o.session.Frame() > before, o.stalledUpTo(), o.session.Frame())
	} else if !o.pacer.running {
		o.hitches.newAt = 0
	}
	return nil
}

// stalledUpTo is the frame that is due, if the window keeps the game from it, and otherwise 0.
func (o *Online) stalledUpTo() rollback.Frame {
	window := rollback.Frame(o.config.Window)
	if len(o.status.Seats) == 0 {
		window = 0
	}
	if o.session.Frame()-o.session.Closed() < window {
		return 0
	}
	return o.pacer.due - rollback.Frame(o.delay())
}

func (o *Online) over() bool {
	result, _ := o.session.Result()
	return result.Outcome != rollback.OutcomeNone
}

// checkEnd finishes a match whose verdict has come, once the game has got as far as it can.
func (o *Online) checkEnd(now time.Duration, ended error) error {
	if o.over() && o.endedAt == 0 {
		o.endedAt = now
		end := wire.NewGroupEnd(o.session.Result())
		o.do(func(member *groupclient.Member) { member.SetEnd(end) })
	}
	stuck := o.session.Confirmed() == o.session.Closed() || o.catchUp.awaitsSnapshot
	switch v := o.status.Verdict; {
	case v != nil && (o.over() || o.session.Confirmed() >= rollback.Frame(v.End.Frames)):
		o.compareEnd(&v.End)
		o.finish(nil)
	case v != nil && stuck && (v.Stored || ended != nil || o.status.PastLost):
		o.finish(nil)
	case v != nil:
	case ended != nil:
		return ended
	case o.over() && now-o.endedAt > verdictTime:
		return errNoVerdict
	case o.status.PastLost && o.catchUp.active && stuck && !o.catchUp.awaitsSnapshot:
		return fmt.Errorf("%w: %w", neterr.ErrDisconnected, grouplog.ErrIncomplete)
	case now-o.status.HeardAt > wire.RejoinTime:
		return errClockSilent
	}
	return nil
}

// finish takes the result from the verdict, or else from our own game if that has ended. Cause is why there is neither.
func (o *Online) finish(cause error) {
	o.reportDesync(nil)
	view := o.View()
	view.Phase, view.Verdict = Done, o.status.Verdict
	view.Result, view.Standings = o.session.Result()
	switch {
	case view.Verdict != nil:
		view.Result, view.Standings = view.Verdict.End.Result(), view.Verdict.End.Standings
		if view.Result.Outcome != rollback.OutcomeFinished {
			view.Err = fmt.Errorf("%w: every player left the match", neterr.ErrDisconnected)
		}
	case !o.over():
		view.Result.Outcome, view.Result.Frames, view.Err = rollback.OutcomeDisconnected, o.session.Confirmed(), cause
	case view.Diverged:
		view.Result.Outcome = rollback.OutcomeDesync
	}
	view.Err, view.AwaitsVerdict = cmp.Or(o.session.Err(), view.Err), false
	o.final = &view
	if cause != nil {
		o.group.Leave()
	}
}

// Leave gives up our seats and the room.
func (o *Online) Leave() {
	o.leaving = true
	if o.final == nil && !o.updating {
		o.finish(neterr.ErrLeft)
	}
	o.group.Leave()
}

// Next is when Update next has something to do.
func (o *Online) Next() time.Time {
	clock := o.group.Clock
	if o.catchUp.unpacker != nil || !o.over() && !o.catchUp.awaitsSnapshot && o.session.Frame() < min(o.target(), o.session.Closed()) {
		return time.Now()
	}
	return clock.SystemTime(clock.Time(o.pacer.next()))
}

// View describes the match.
func (o *Online) View() View {
	if o.final != nil {
		return *o.final
	}
	view := View{
		Header: o.header, Phase: o.phase(), Frame: o.session.Frame(), Confirmed: o.session.Confirmed(), Progress: o.catchUp.progress,
		Seats: o.status.Seats, Room: o.status.Room, Diverged: o.desyncs.diverged, Result: rollback.Result{Winner: rollback.NoPlayer},
		Stats: Stats{Stats: o.session.Stats(), JoinedFrame: o.inputs.joined, Inputs: o.inputs.closed, LateInputs: o.inputs.late},
	}
	view.AwaitsVerdict = o.endedAt > 0 && o.pacer.updatedAt-o.endedAt > slowVerdictTime
	stats := &view.Stats
	stats.Delay, stats.Desyncs = o.delay(), o.desyncs.count
	stats.StalledFrames, stats.LongestHitch, stats.Elapsed = o.hitches.stalled, o.hitches.longest, o.hitches.elapsed
	if len(o.status.Seats) > 0 && o.pacer.running {
		stats.Margin = o.status.Margin + o.pacer.lead - o.status.Lead
	}
	return view
}

func (o *Online) phase() Phase {
	const silence = 500 * time.Millisecond
	switch s := &o.status; {
	case s.Verdict == nil && (!s.Connected || o.pacer.updatedAt-s.HeardAt > silence):
		return Reconnecting
	case s.Newest == 0:
		return Waiting
	case o.catchUp.active:
		return CatchingUp
	case s.Hold == wire.HoldPause:
		return Paused
	case s.Hold == wire.HoldLoad:
		return Loading
	case s.Hold == wire.HoldNone || s.Hold == wire.HoldWaiting || s.Verdict != nil || o.over():
		return Playing
	case s.Hold == wire.HoldStopped && s.Newest == rollback.Frame(s.Opening.Terms.Frames):
		return Playing
	case s.Hold == wire.HoldStopped || s.Hold == wire.HoldReturn:
		return Reconnecting
	}
	return Waiting
}

// Ready says that our players want to play.
func (o *Online) Ready(choices [][]byte) {
	o.do(func(member *groupclient.Member) { member.SetReady(choices) })
}

// Command has one put in a frame.
func (o *Online) Command(local int, data []byte) (err error) {
	o.do(func(member *groupclient.Member) { err = member.Command(local, data) })
	return err
}

// Pause asks the relay to hold the clock, or to let it run.
func (o *Online) Pause(paused bool) {
	o.do(func(member *groupclient.Member) { member.Pause(paused) })
}

// Load tells the relay how far we are with a load.
func (o *Online) Load(load wire.GroupLoad) {
	o.do(func(member *groupclient.Member) { member.SetLoad(load) })
}

// Chat returns the room's.
func (o *Online) Chat() []wire.Chat { return o.group.Chat() }
