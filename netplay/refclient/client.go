// Package refclient is a player's side of the dealings with a relay's referee, for one match.
//
// It uploads our inputs and checksums, trades signatures with the opponent, gives the relay the signed inputs
// that it lacks, appeals when the opponent's packets can no longer be trusted, adopts the referee's rulings, and holds the replay
// back until the referee agrees with it. A relay that does not referee the game still gets the inputs,
// for spectators and rejoining. "Refereeing" in docs/protocol.md gives the rules.
//
// Each update of the match calls Poll, AdoptRuling, SupplyInputs, FinalVerdict and LostInputs, then runs the session,
// which calls AddInput and Settle, and then calls Report.
//
// It is exported only so that the relay's tests can play real clients against the referee. Games use
// package netplay: the names here may change in any release.
//
// Concurrency: a [Client] belongs to the game's goroutine. It has no goroutine, lock, socket or clock.
package refclient

import (
	"errors"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// resentSumFrames is how far back a player who rejoins gives the relay checksums again.
	resentSumFrames = 4 * wire.SumFrames
	// maxResentSumFrames is for a relay that has lost them all. It takes only so many messages at once.
	maxResentSumFrames = 120 * wire.SumFrames
)

// Relay is the match at the relay. See relayclient.Match.
type Relay interface {
	Status() Status
	Post(since *wire.Began, message wire.Message) bool
	SendLive(payload []byte)
	SetAdopted(ruling int)
	Close()
}

// Config sets up a client.
type Config struct {
	Relay Relay
	Began *wire.Began
	// Game is in its first state.
	Game     rollback.Game
	Player   rollback.Player
	Identity wire.Identity
	Period   time.Duration
	// SendSignature sends a payload to the opponent.
	SendSignature func(payload []byte)
}

// phase says whose word we take for the opponent's inputs:
//
//	trusting --Appeal--> appealed --a ruling--> ruled --a final ruling--> halted
//
// A ruling may come in any phase, and leads to ruled or halted.
type phase int

const (
	trusting phase = iota // the opponent's own packets
	appealed              // the same, until the referee answers
	ruled                 // the relay's copy alone
	halted                // the referee has given the last state, and no more frames are played
)

// Client is one player's side of one match.
type Client struct {
	config  Config
	session *rollback.Session
	startAt time.Duration

	// These are as of the present update.
	now    time.Duration
	status Status

	uploader   uploader
	history    *history
	signatures signatures
	deliveries deliveries
	watchdog   watchdog

	phase          phase
	appeal         *wire.Appeal // the latest, to repeat to a relay that takes the match up
	ruling         wire.Ruling  // the last that we adopted
	ruledAt        time.Duration
	inDispute      bool           // the last appeal or ruling was about a fault, and not only to skip a long past
	refereedAt     time.Duration  // the last update before the referee was dismissed
	sumsFrom       rollback.Frame // the relay has had earlier checksums from an earlier process
	resultReported bool
}

// New returns the client of a match that the relay has begun.
func New(config Config) *Client {
	return &Client{
		config:     config,
		uploader:   uploader{relay: config.Relay, began: config.Began},
		history:    newHistory(config.Game, 1-config.Player),
		signatures: signatures{identity: config.Identity, player: config.Player, signSeen: config.Began.SignSeen},
	}
}

// Rejoin returns the client of a match in which an earlier process made these inputs, and uploads
// those that the relay lacks.
func Rejoin(config Config, now time.Duration, inputs []rollback.Input) *Client {
	c := New(config)
	c.now, c.uploader.inputs = now, inputs
	c.uploader.restart(config.Began)
	c.sumsFrom = rollback.Frame(max(c.uploader.uploaded-resentSumFrames, len(inputs)-maxResentSumFrames))
	c.uploader.flush(now)
	return c
}

// Game returns the game for the session to run, which records the real one's history. The replay,
// unless nil, gets each frame once the referee has agreed to it.
func (c *Client) Game(recording *replay.Writer) rollback.Game {
	c.history.recording = recording
	return rollback.WithStep(c.history.Game, c.history.Step)
}

// Start gives the client the session, whose first frame is due at startAt.
func (c *Client) Start(session *rollback.Session, startAt time.Duration) {
	c.session, c.startAt = session, startAt
	// After rejoining, the opponent owes no signature for the past, and the referee needs time to simulate it.
	past := session.Confirmed() + session.Behind()
	c.signatures.covered = past
	c.watchdog = watchdog{resumedFrom: past, confirmed: past, madeAt: startAt}
}

// Active reports that the referee will decide the match, whatever the opponent does or says.
func (c *Client) Active() bool { return c.refereed() && !c.status.Closed && c.status.Err == nil }

func (c *Client) refereed() bool { return c.uploader.began.Refereed && !c.status.Dismissed }

func (c *Client) hasRuling() bool { return c.phase == ruled || c.phase == halted }

// Halted reports that a ruling has given the last state, so the session must not be updated.
func (c *Client) Halted() bool { return c.phase == halted }

// Agreed is the number of frames after which the referee has our state.
func (c *Client) Agreed() rollback.Frame { return c.status.Agreed }

// Inputs is the number of inputs that we have made.
func (c *Client) Inputs() int { return len(c.uploader.inputs) }

// Verdict is nil until the relay gives one.
func (c *Client) Verdict() *wire.Verdict { return c.status.Verdict }

// RelayErr is why the connection to the relay has ended, if it has.
func (c *Client) RelayErr() error { return c.status.Err }

// ReplayErr is set if a ruling has made the replay worthless.
func (c *Client) ReplayErr() error { return c.history.replayErr }

// Poll reads what the relay has said.
func (c *Client) Poll(now time.Duration) {
	agreed := c.status.Agreed
	c.now, c.status = now, c.config.Relay.Status()
	if c.status.Agreed > agreed {
		c.deliveries.relayHas = int32(c.status.Agreed)
	}
	if !c.status.Dismissed {
		c.refereedAt = now
	}
	if c.status.Began == c.uploader.began {
		return
	}
	// A relay has taken the match up anew, and may have lost what we said.
	c.uploader.restart(c.status.Began)
	c.resultReported, c.deliveries = false, deliveries{}
	if c.appeal != nil {
		c.handOver() // the appeal tells the referee that we have nothing more to show
		c.uploader.post(wire.Message{Appeal: c.appeal})
	}
}

// AdoptRuling takes the referee's inputs and state for our own, if it has ruled, and shows it any
// signature that proves the opponent wrong. After an error the match cannot go on.
func (c *Client) AdoptRuling() error {
	ruling, theirs := c.status.Ruling, c.status.OpponentInputs
	if ruling == nil || ruling.Number <= c.ruling.Number || int(ruling.Frames) > len(theirs) {
		return nil
	}
	state, done, err := c.history.ruledState(ruling)
	if !done {
		return err
	}
	c.inDispute = c.phase == appealed && c.inDispute || c.history.contradicts(ruling, theirs, c.session.Confirmed())
	if c.session.Adopt(rollback.Frame(ruling.Frames), state, c.ByPlayer(theirs)) != nil {
		return errors.New("the referee's state is of inputs that we never made")
	}
	c.appeal = &wire.Appeal{Ruling: ruling.Number}
	if !c.hasRuling() {
		c.appeal.Signed = c.signatures.proof(c.history.seen, theirs)
		c.deliveries.relayHas = int32(len(theirs))
		c.handOver()
	}
	c.history.rewrite(ruling, theirs)
	c.phase, c.ruling, c.ruledAt = ruled, *ruling, c.now
	if ruling.Final {
		c.phase = halted
	}
	c.resultReported = false
	c.config.Relay.SetAdopted(ruling.Number)
	c.uploader.post(wire.Message{Appeal: c.appeal})
	return nil
}

// ByPlayer lists our inputs and the opponent's as a session takes them.
func (c *Client) ByPlayer(theirs []rollback.Input) [][]rollback.Input {
	inputs := [][]rollback.Input{theirs, theirs}
	inputs[c.config.Player] = c.uploader.inputs
	return inputs
}

// SupplyInputs gives the session the relay's copy of the opponent's inputs.
func (c *Client) SupplyInputs() {
	if c.status.OpponentInputs != nil {
		c.session.Supply(c.history.opponent, c.status.OpponentInputs)
	}
}

// FinalVerdict is the referee's, after which the match cannot go on, or nil.
func (c *Client) FinalVerdict() *wire.Verdict {
	if !c.refereed() {
		return nil
	}
	return c.status.Verdict
}

// LostInputs reports that the relay, our only source of the opponent's inputs after a ruling, is gone. The
// cause is nil if the connection lives.
func (c *Client) LostInputs() (lost bool, cause error) {
	return c.hasRuling() && (c.status.Err != nil || c.status.Closed), c.status.Err
}

// AddInput takes each of our inputs as the session makes it.
func (c *Client) AddInput(input rollback.Input) { c.uploader.inputs = append(c.uploader.inputs, input) }

// Settle takes the checksum after each number of frames that the session has made final.
func (c *Client) Settle(frames rollback.Frame, checksum uint64) {
	if frames%wire.SumFrames != 0 {
		return
	}
	c.history.sums = append(c.history.sums, checksum)
	if frames >= c.sumsFrom {
		c.sendChecksum(frames, checksum)
	}
}

func (c *Client) sendChecksum(frames rollback.Frame, checksum uint64) {
	sum := c.history.sum(frames, checksum)
	sum.Ruling = c.ruling.Number
	c.uploader.postSum(c.now, sum)
}

// Report tells the relay and the opponent what the session has done. It takes the session's events,
// the opponent's signatures that have arrived, and when their last input packet did.
func (c *Client) Report(now time.Duration, events []rollback.Event, arrived []wire.SignedInputs, packetAt time.Duration) {
	c.now = now
	c.uploader.flushIfDue(now)
	c.recordAgreed()
	if c.hasRuling() {
		c.uploader.sendLive()
	}
	if c.refereed() && !c.hasRuling() {
		c.exchangeSignatures(arrived) // even with the relay lost, since the opponent can deliver what we sign
	}
	if !c.Active() {
		return
	}
	c.reportRepairs(events)
	c.answerEvidenceRequest()
	c.showLatestSignature()
	if !c.hasRuling() && c.shouldAppeal(packetAt) {
		c.Appeal()
	}
	if result := c.session.Result(); result.Outcome == rollback.OutcomeFinished && !c.resultReported {
		c.resultReported = true
		c.sendChecksum(result.Frames, result.Checksum)
		c.handOver()
		c.uploader.postEnd(now, result)
	}
}

// recordAgreed extends the replay as far as no ruling can change it.
func (c *Client) recordAgreed() {
	switch agreed, settled := c.status.Agreed, c.history.settled(); {
	case !c.uploader.began.Refereed:
		c.history.record(settled, c.uploader.inputs, 0)
	case agreed%wire.SumFrames == 0 && agreed <= settled:
		c.history.record(agreed, c.uploader.inputs, 0)
	}
}

// reportRepairs sends the checksum that we had before each desync, from which the referee can tell who was wrong.
func (c *Client) reportRepairs(events []rollback.Event) {
	for _, event := range events {
		past := event.Desync
		if past == nil {
			continue
		}
		checked := len(past.Checksums)
		for checked > 0 && past.Checksums[checked-1] == 0 { // a sparse game has few
			checked--
		}
		if checked > 0 {
			sum := c.history.sum(past.First+rollback.Frame(checked), past.Checksums[checked-1])
			sum.Repaired, sum.Since = true, int32(past.First)
			c.uploader.postSum(c.now, sum)
		}
	}
}

func (c *Client) exchangeSignatures(arrived []wire.SignedInputs) {
	if frames, due := c.signatures.due(c.now, len(c.uploader.inputs), c.session.Result()); due {
		c.sendSignature(frames)
	}
	c.signatures.verify(arrived, c.uploader.inputs, c.history.seen[:c.session.Confirmed()], c.uploader.began)
}

func (c *Client) sendSignature(frames int) {
	if payload := c.signatures.sign(c.uploader.inputs[:frames], c.history.seen[:c.session.Confirmed()], c.config.Began.ID); payload != nil {
		c.config.SendSignature(payload)
	}
}

// Appeal asks the referee for a ruling, unless we have already.
func (c *Client) Appeal() {
	c.inDispute = c.inDispute || c.phase == trusting
	c.AskForState()
}

// AskForState is an Appeal with nothing wrong, from a player who would else take long to simulate the past.
func (c *Client) AskForState() {
	if c.phase == trusting {
		c.phase, c.appeal = appealed, &wire.Appeal{}
		c.uploader.post(wire.Message{Appeal: c.appeal})
	}
}
