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

	updated       bool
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
		result:   Result{Winner: NoPlayer},
		stats:    Stats{Delay: config.Delay},
		events:   make([]Event, 0, MaxPlayers),
		buffer:   make([]byte, 0, MaxPacketBytes),
	}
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
// The events are valid until the next Update.
func (s *Session) Update(now time.Time, read func(Player) Input) []Event {
	if !s.updated {
		s.updated = true
		s.epoch = cmp.Or(s.config.Start, now)
		s.initialSendAt = math.MinInt64
	}
	s.now = now.Sub(s.epoch)
	s.events = s.events[:0]
	if s.Done() {
		s.answerLatePeers()
		return nil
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

	if s.timeline.firstWrong != never {
		s.correct()
	}
	s.timeline.confirm()
	compared := s.checksPending
	if compared {
		s.compareChecks()
	}
	gap := 0.0
	for _, p := range s.peers {
		gap += p.sync.update(s.now) / float64(len(s.peers))
	}
	due := s.pacer.advance(s.now, s.timeline.current, s.catchUpLimit)
	s.pacer.steer(gap)
	s.run(due, read)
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

// inSteadyPlay reports that nobody is leaving or silent and the match is not ending, as on nearly every frame.
func (s *Session) inSteadyPlay() bool {
	heardSince := s.now - min(interruptAfter, s.config.Timeout)
	for _, p := range s.remotes {
		if p.gone || p.interrupted || p.heardAt <= heardSince {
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
		switch {
		case s.sampled != t.current || !s.hasRoomToSend():
		case s.localKnown() < s.backlogFrames:
			s.sampleBacklog()
		default:
			s.sample(read)
		}
		playing := t.current < t.end
		known := t.allKnown()
		if s.sampled == t.current || t.current-known >= Frame(s.config.Window) {
			if playing {
				s.stats.StalledFrames += due
			}
			break
		}
		if playing {
			s.timeFrame()
		}
		t.advance(PassNew)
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

// sample reads the local players for the current frame. While the delay grows an input is held for
// longer, and while it shrinks only repeated inputs are left out, so no press is lost.
func (s *Session) sample(read func(Player) Input) {
	t := s.timeline
	var inputs [MaxPlayers]Input
	repeated := true
	for _, player := range s.locals {
		inputs[player] = read(player)
		if inputs[player] == Absent && len(s.remotes) > 1 {
			inputs[player] = 0
		}
		repeated = repeated && inputs[player] == t.newest(player)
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
		s.timeline.inputs[player].set(frame, inputs[player]) // no local input is ever predicted
		s.timeline.known[player] = frame + 1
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
	return s.epoch.Add(s.pacer.dueAt(s.timeline.current))
}

// Frame is the number of frames that the game's state has been through, predicted ones included.
func (s *Session) Frame() Frame { return min(s.timeline.current, s.timeline.end) }

// Confirmed is the number of frames that were simulated on real inputs alone.
func (s *Session) Confirmed() Frame { return s.timeline.confirmed }

// Done reports whether the match has ended and the peers know it too, or are gone.
func (s *Session) Done() bool { return s.result.Outcome != OutcomeNone }

// Result is the end of the match, once it is Done.
func (s *Session) Result() Result { return s.result }

// Err reports a game that named a winner who does not exist. The match is then finished, with no winner.
// It also reports a match that ended because a peer holds the state in another way; see [Tracked] and [Sparse].
func (s *Session) Err() error { return s.err }

// Stats describes the session so far.
func (s *Session) Stats() Stats {
	stats := s.stats
	stats.Predicted = int(s.Frame() - s.Confirmed())
	stats.Desyncs = s.desyncs
	return stats
}
