package rollback

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"
)

const (
	// maxShrinkWaitFrames is how long a reduction of delay waits for a repeated input to leave out.
	// Only an analog stick changes on every frame for that long.
	maxShrinkWaitFrames = 30
	// initialSendFrames is the time between packets before the start.
	initialSendFrames = 6
)

// Session plays one match. See the package's overview.
type Session struct {
	config   Config
	timeline *timeline
	pacer    pacer
	locals   []Player
	made     *Frame  // the timeline's count of inputs for the local players, which all have as many
	remotes  []*peer // every other machine
	peers    []*peer // those that the match has not gone on without

	// Like the check in Go's maps, busy is not atomic: that would add a tenth to the cost of a frame.
	busy       bool   // Update is running
	overlapped bool   // an Update found it so
	crash      *crash // nil unless the last Update ended in the game's panic

	syncPace    float64
	syncChanged bool // an estimate that syncPace rests on
	workload    workload
	speed       speedometer
	following   bool // some peer is slow
	arrears     arrears

	updated       bool
	longestSpan   time.Duration // between two Updates; a longer one may be a jump of the clock
	epoch         time.Time     // the start; every Duration in the package counts from it
	now           time.Duration // the latest Update
	initialSendAt time.Duration // the next packet before the start

	sampled       Frame // frames for which the local players have been read
	shrinkWaits   int
	desyncs       int
	checksPending bool // some peer's check may be waiting to be compared
	left          bool
	leavers       playerSet           // those that the match has gone on without
	dropped       bool                // the match has gone on without us
	past          *resumption         // nil unless the session is behind
	supplied      bool                // a referee supplies inputs, and so decides whether a peer has left
	adopted       bool                // a referee's inputs have replaced the peers'
	backlog       [MaxPlayers][]Input // local inputs from frame 0 that were made before a resumption or adoption
	backlogFrames Frame               // how many each local player has there
	playingAt     time.Duration       // the last Update before the match began closing
	result        Result
	err           error

	stats        Stats
	ranFrame     bool
	firstFrameAt time.Duration
	events       []Event
	buffer       []byte
	packet       packet // scratch, both ways
}

// NewSession prepares a match from the game's present state, which must be the same on every
// machine.
func NewSession(game Game, config Config) (*Session, error) {
	config.Period = cmp.Or(config.Period, DefaultPeriod)
	config.Timeout = cmp.Or(config.Timeout, DefaultTimeout)
	if game == nil {
		return nil, errors.New("rollback: NewSession needs a game")
	}
	if err := config.Check(); err != nil {
		return nil, err
	}
	s := &Session{
		config:   config,
		timeline: newTimeline(game, len(config.Seats), config.Frames),
		pacer:    newPacer(config.Period),
		syncPace: 1,
		workload: newWorkload(config.Period),
		result:   Result{Winner: NoPlayer},
		stats:    Stats{Delay: config.Delay},
		events:   make([]Event, 0, MaxPlayers),
		buffer:   make([]byte, 0, MaxPacketBytes),
	}
	s.timeline.predict = config.Predict
	s.longestSpan = max(config.Timeout/2, 2*config.Period)
	for index, seat := range config.Seats {
		player := Player(index)
		if seat == Local {
			s.locals = append(s.locals, player)
		} else if p := s.peer(seat); p != nil {
			p.players = append(p.players, player)
		} else {
			s.remotes = append(s.remotes, &peer{id: seat, players: []Player{player}})
		}
	}
	s.peers = slices.Clone(s.remotes)
	s.made = &s.timeline.known[s.locals[0]]
	if config.Resume != nil {
		return s, s.resume(config.Resume)
	}
	for frame := range Frame(config.Delay) {
		s.addLocal(frame, &[MaxPlayers]Input{})
	}
	return s, nil
}

// Update brings the match up to now. It corrects wrong predictions, runs the frames that are due
// (none, one or several) and sends packets. Call it before each draw at any display rate, or
// whenever [Session.Next] comes.
//
// It calls read once a new frame for each local player. Many updates read nothing, so a
// controller should remember a tap until it has been read.
//
// Its work is bounded: if steps are costly it leaves frames for the next call, or slows the game.
//
// If the step panics, call [Session.Disconnect] for Local and then Update once more. Config.Record is then told of
// the frames up to the panic, with the inputs that the step was given, so that a replay reproduces it.
//
// The events are valid until the next Update.
func (s *Session) Update(now time.Time, read func(Player) Input) []Event {
	if s.busy {
		s.overlapped = true
		return nil
	}
	s.busy = true
	defer func() { s.endUpdate() }() // the literal lets endUpdate be inlined
	elapsed := now.Sub(s.epoch)
	if !s.updated || elapsed < s.now || elapsed-s.now > s.longestSpan {
		elapsed = s.unusualTime(now, elapsed)
	}
	span := elapsed - s.now
	s.now = elapsed
	s.events = s.events[:0]
	switch {
	case s.Done():
		s.answerLatePeers()
		return nil
	case s.crash == nil:
	case s.left:
		s.finishCrashed()
		return nil
	default:
		s.crash = nil // the caller plays on, and the checks will find any damage
	}
	if s.past != nil {
		s.continueResumption()
		return s.events
	}
	if s.isMesh() {
		s.dropLeavers()
	}
	if s.now < 0 {
		s.sendInitialInputs()
		s.finishIfOver()
		return s.events
	}

	if s.workload.matters(span) {
		s.workload.estimate(span, s.timeline.steps, &s.pacer)
	}
	s.workload.begin(span, s.timeline.steps)
	if s.timeline.firstWrong != never {
		s.correct()
	}
	s.timeline.confirm()
	compared := s.checksPending
	if compared {
		s.compareChecks()
	}
	due := s.framesDue(span)
	s.run(due, read)
	if s.now < s.arrears.easeUntil {
		s.ease()
	}
	if compared || !s.awaitsAgreement() {
		s.settle()
	}
	if s.inSteadyPlay() {
		s.playingAt = s.now
	} else {
		s.watchPeers()
		s.dropLeavers()
		s.finishIfOver()
	}
	if due > 0 && !s.Done() {
		for _, p := range s.peers {
			s.send(p)
		}
	}
	return s.events
}

// unusualTime returns the time to go by in the first Update, and after a jump.
func (s *Session) unusualTime(now time.Time, elapsed time.Duration) time.Duration {
	if s.updated {
		return s.absorbJump(now, elapsed)
	}
	s.updated = true
	s.epoch = cmp.Or(s.config.Start, now)
	s.initialSendAt = math.MinInt64
	s.now = now.Sub(s.epoch)
	return s.now
}

// framesDue moves the clock to now, sets its pace from here on, and returns how many frames to run.
func (s *Session) framesDue(span time.Duration) int {
	if s.arrears.easing || s.now < s.arrears.until {
		s.makeUp(span)
	}
	due := s.pacer.advance(s.now, s.timeline.paced(), s.catchUpLimit)
	if s.syncChanged {
		s.steer()
	}
	s.pacer.pace = s.syncPace
	if due > 1 {
		due = s.boundWork(due)
	}
	if s.now-s.speed.at >= reviewTime {
		s.steer()
		s.reviewSpeeds()
	}
	if s.following {
		s.followSlowPeers()
	}
	return due
}

// steer sets the pace that time sync asks for, from our mean lead over the peers.
func (s *Session) steer() {
	gap := 0.0
	for _, p := range s.peers {
		gap += p.sync.update(s.now) / float64(len(s.peers))
	}
	s.syncPace, s.syncChanged = levellingPace(gap), false
}

// inSteadyPlay reports that nobody is leaving or silent and the match is not ending, as on nearly every frame.
func (s *Session) inSteadyPlay() bool {
	heardSince := s.now - min(interruptAfter, s.config.Timeout)
	for _, p := range s.remotes {
		if p.gone || p.leaving || p.interrupted || p.heardAt <= heardSince {
			return false
		}
	}
	return !s.closing() && !s.left && !s.dropped
}

// sendInitialInputs sends the frames that the delay has filled in, until they are acknowledged.
func (s *Session) sendInitialInputs() {
	if s.now < s.initialSendAt {
		return
	}
	s.initialSendAt = s.now + initialSendFrames*s.config.Period
	for _, p := range s.peers {
		if p.acked < s.localKnown() {
			s.send(p)
		}
	}
}

func (s *Session) correct() {
	if depth := s.timeline.correct(); depth > 0 {
		s.stats.Rollbacks++
		s.stats.RollbackFrames += depth
		s.stats.LastRollback = depth
		s.stats.MaxRollback = max(s.stats.MaxRollback, depth)
	}
}

// catchUpLimit returns the clock to catch up to after a freeze.
func (s *Session) catchUpLimit() float64 {
	if len(s.peers) == 0 {
		return 0
	}
	limit := math.Inf(1)
	for _, p := range s.peers {
		limit = min(limit, p.sync.catchUpClock(&s.pacer))
	}
	return limit
}

// run simulates the frames that are due, until the window or the match ends.
func (s *Session) run(due int, read func(Player) Input) {
	t := s.timeline
	for ; due > 0 && !s.closing() && !s.left; due-- {
		// Reading comes before the window's test: in lockstep the peer is waiting for this input.
		frame := t.paced()
		switch {
		case s.sampled != frame || !s.hasRoomToSend():
		case s.localKnown() < s.backlogFrames:
			s.sampleBacklog()
		default:
			s.sample(read)
		}
		if t.firstWrong != never { // runahead had predicted the input that was just read
			s.correct()
		}
		playing := t.current < t.end
		known := t.allKnown()
		if s.sampled == frame || frame-known >= Frame(s.config.Window) {
			if playing {
				s.stall(due)
			}
			break
		}
		if playing {
			s.timeFrame()
		}
		t.advance(PassNew)
		for ; t.ahead < Frame(s.config.Runahead); t.ahead++ {
			t.advance(PassNew)
		}
		if known > t.confirmed {
			t.confirm()
			s.settle()
		}
	}
	s.pacer.skip(due)
}

func (s *Session) timeFrame() {
	if !s.ranFrame {
		s.ranFrame = true
		s.firstFrameAt = s.now
	}
	elapsed := s.now - s.firstFrameAt
	s.stats.LongestHitch = max(s.stats.LongestHitch, elapsed-s.stats.Elapsed)
	s.stats.Elapsed = elapsed
}

// localKnown is the number of frames that have local input.
func (s *Session) localKnown() Frame { return *s.made }

// sample reads the local players for the current frame.
func (s *Session) sample(read func(Player) Input) {
	t, frame := s.timeline, s.localKnown()
	if len(s.locals) > 1 || frame != s.sampled+Frame(s.config.Delay) || frame < t.current {
		s.sampleAll(read)
		return
	}
	// The usual frame has one player, a steady delay, and no prediction of this input.
	player := s.locals[0]
	input := s.allowed(read(player))
	s.stats.Delay, s.shrinkWaits = int(frame-s.sampled), 0
	s.sampled++
	t.inputs[player].set(frame, input)
	*s.made = frame + 1
	if s.config.Journal != nil {
		s.config.Journal(frame, player, input)
	}
}

// allowed keeps a controller from giving Absent in a match where that means something.
func (s *Session) allowed(input Input) Input {
	if input == Absent && (len(s.remotes) > 1 || s.config.PlayAlone) {
		return 0
	}
	return input
}

// sampleAll serves any frame. While the delay grows an input is held for longer, and while it shrinks only
// repeated inputs are left out, so no press is lost.
func (s *Session) sampleAll(read func(Player) Input) {
	var inputs [MaxPlayers]Input
	repeated := true
	for _, player := range s.locals {
		inputs[player] = s.allowed(read(player))
		repeated = repeated && inputs[player] == s.timeline.newest(player)
	}
	s.sampled++

	target := s.sampled + Frame(s.config.Delay)
	if shrinking := s.localKnown() >= target; shrinking && !repeated && s.shrinkWaits < maxShrinkWaitFrames {
		s.shrinkWaits++
		target = s.localKnown() + 1
	} else {
		s.shrinkWaits = 0
	}
	for frame := s.localKnown(); frame < target; frame++ {
		s.addLocal(frame, &inputs)
	}
	s.stats.Delay = int(s.localKnown() - s.sampled)
}

// addLocal gives the local players their inputs for the first frame that has none.
func (s *Session) addLocal(frame Frame, inputs *[MaxPlayers]Input) {
	for _, player := range s.locals {
		s.timeline.push(player, inputs[player])
		if s.config.Journal != nil {
			s.config.Journal(frame, player, inputs[player])
		}
	}
}

// SetDelay changes the input delay in mid-match. The peers need not be told.
func (s *Session) SetDelay(frames int) error {
	if err := checkDelay(frames); err != nil {
		return err
	}
	s.config.Delay = frames
	return nil
}

// Next is when the next frame is due, for a loop that sleeps rather than waits for a display.
// Before the first Update it is the zero time.
func (s *Session) Next() time.Time {
	switch {
	case !s.updated:
		return time.Time{}
	case s.past != nil:
		return s.epoch.Add(s.now)
	case s.now < 0 && !s.Done():
		return s.epoch.Add(min(s.initialSendAt, 0))
	case s.Done():
		return s.epoch.Add(s.now + s.config.Period)
	}
	return s.epoch.Add(max(s.pacer.dueAt(s.timeline.paced()), s.now))
}

// Frame is the number of frames that the game's state has been through, predicted ones and runahead included.
func (s *Session) Frame() Frame { return min(s.timeline.current, s.timeline.end) }

// Confirmed is the number of frames that were simulated on real inputs alone.
func (s *Session) Confirmed() Frame { return s.timeline.confirmed }

// Done reports whether the match has ended and the peers know it too, or are gone.
func (s *Session) Done() bool { return s.result.Outcome != OutcomeNone }

// Result is the end of the match, once it is Done.
func (s *Session) Result() Result { return s.result }

// Err reports a game that named a winner who does not exist. The match is then finished, with no winner.
// It also reports a match that ended because a peer has another period, or holds the state in another way (see
// [Tracked] and [Sparse]); a step that panicked; and an Update that did nothing, because another was running.
func (s *Session) Err() error {
	switch {
	case s.crash != nil:
		return s.crash.err
	case s.err == nil && s.overlapped:
		return errOverlap
	}
	return s.err
}

// Stats describes the session so far.
func (s *Session) Stats() Stats {
	stats := s.stats
	stats.Predicted = int(s.Frame() - s.Confirmed())
	stats.Desyncs = s.desyncs
	stats.Slow = s.speed.slow.on
	return stats
}
