package adversary_test

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/rollback"
)

const uploadSpacing = 200 * time.Millisecond

// cheat stands between the rival's real client and the network, and makes the plan's moves. It does its own
// uploading, and may look at the relay's copy of the match. A nil one makes no move.
type cheat struct {
	player *player
	done   []bool // by move, for those that are made once
	// told is what it has uploaded, to this relay or an earlier one, and sent is how many of those to this one.
	told     []rollback.Input
	sent     int
	began    *wire.Began
	ruling   *wire.Ruling
	uploadAt time.Duration
	// held are messages that wait for the inputs that they are about.
	held []wire.Message
}

func (c *cheat) find(action action, kind messageKind) (move event, found bool) {
	if c == nil {
		return move, false
	}
	for _, move := range c.player.w.moves {
		if move.action == action && move.kind == kind && move.inForce(c.player.w.now) {
			return move, true
		}
	}
	return move, false
}

func (c *cheat) does(action action) bool {
	_, found := c.find(action, "")
	return found
}

// treat says how many copies of a message to send now, and how late.
func (c *cheat) treat(kind messageKind) (copies int, lateness time.Duration) {
	if _, found := c.find(drop, kind); found {
		return 0, 0
	}
	copies = 1
	if move, found := c.find(repeat, kind); found {
		copies += move.amount % 8
	}
	if move, found := c.find(delay, kind); found {
		lateness = time.Duration(move.amount) * rollback.DefaultPeriod
	}
	return copies, lateness
}

func (c *cheat) post(message wire.Message) {
	switch {
	case message.Sum != nil:
		c.held = append(c.held, message)
	case message.Appeal != nil:
		c.send(ofAppeal, message)
	case message.End != nil:
		c.send(ofEnd, message)
	case message.Evidence != nil:
		c.send(ofEvidence, message)
	}
}

func (c *cheat) send(kind messageKind, message wire.Message) {
	if move, found := c.find(forge, kind); found {
		message = c.forged(message, move.amount)
	}
	copies, lateness := c.treat(kind)
	for range copies {
		c.player.say(message, lateness)
	}
}

func (c *cheat) forged(message wire.Message, amount int) wire.Message {
	side := c.player.side
	switch {
	case message.Sum != nil:
		sum := *message.Sum
		sum.Checksum, sum.Repaired = sum.Checksum+1, amount%3 == 0
		if amount%2 == 0 {
			sum.Seen = nil
		}
		return wire.Message{Sum: &sum}
	case message.End != nil:
		return wire.Message{End: &wire.End{Outcome: rollback.OutcomeFinished, Winner: wire.SideOf(side), Frames: message.End.Frames + int32(amount)}}
	case message.Appeal != nil:
		signed := &wire.SignedInputs{Frames: int32(amount), Digest: make([]byte, 32)}
		signed.Sign(identities[side], matchID, wire.SideOf(1-side))
		return wire.Message{Appeal: &wire.Appeal{Ruling: message.Appeal.Ruling, Signed: signed}}
	case message.Evidence != nil: // genuine signatures, with other inputs or none
		evidence := wire.Evidence{Number: message.Evidence.Number, Signed: message.Evidence.Signed}
		if inputs, err := message.Evidence.Inputs(); err == nil && amount%2 == 0 {
			evidence.SetInputs(make([]rollback.Input, inputs.End()), int(inputs.First))
		}
		return wire.Message{Evidence: &evidence}
	}
	return message
}

func (c *cheat) act() {
	p, w := c.player, c.player.w
	if p.returning || p.member == nil {
		return
	}
	if c.began != p.status.Began {
		c.began, c.sent = p.status.Began, int(p.status.Began.Uploaded)
	}
	if w.now >= c.uploadAt || c.ruling != p.status.Ruling {
		c.uploadAt, c.ruling = w.now+uploadSpacing, p.status.Ruling
		c.upload()
	}
	if move, found := c.find(trickle, ""); found && move.amount%6 == 0 { // one input in every sweep
		c.uploadAt = min(c.uploadAt, w.now+referee.SweepSpacing-time.Millisecond)
	}
	for len(c.held) > 0 && int(c.held[0].Sum.Frames) <= c.sent {
		c.send(ofSum, c.held[0])
		c.held = c.held[1:]
	}
	for i, move := range w.moves {
		if !c.done[i] && w.now >= move.at {
			c.done[i] = true
			c.makeOnce(move)
		}
	}
}

func (c *cheat) makeOnce(move event) {
	switch p := c.player; move.action {
	case appeal:
		p.say(wire.Message{Appeal: &wire.Appeal{}}, 0)
	case claimWin:
		p.say(wire.Message{End: &wire.End{Outcome: rollback.OutcomeFinished, Winner: wire.SideOf(p.side), Frames: int32(len(p.made) + move.amount)}}, 0)
	case leave:
		p.up.add(p.w.now, p.resign)
	case comeBack:
		p.connect(wire.Return{Fresh: move.amount%2 == 0, Ruling: move.amount % 3, Agreed: int32(move.amount / 300 * wire.AgreedFrames)})
	default:
	}
}

func (c *cheat) upload() {
	p, w := c.player, c.player.w
	target := len(p.made)
	if c.does(playAlone) {
		target = max(target, w.uploaded(w.hero)+1)
	}
	if move, found := c.find(runAhead, ""); found {
		target += move.amount
	}
	if move, found := c.find(stopShort, ""); found {
		target = min(target, w.players[w.hero].signed-1-move.amount%wire.SumFrames)
	}
	if move, found := c.find(trickle, ""); found {
		target = min(target, c.sent+1+move.amount%6)
	}
	target = min(target, c.sent+wire.MaxInputsFrames)
	if _, dropping := c.find(drop, ofInputs); dropping || target <= c.sent || c.does(holdBack) && c.ruling == nil {
		return
	}
	c.choose(target)
	c.send(ofInputs, wire.Message{Inputs: wire.NewInputs(slices.Clone(c.told[:target]), c.sent)})
	c.sent = target
}

// choose settles the inputs to upload. While it replaces them, it does so for those that an earlier relay had too.
func (c *cheat) choose(target int) {
	made, replacing := c.player.made, c.does(replace) || c.does(rewrite) && c.player.w.restarted
	for frame := min(c.sent, len(c.told)); frame < target; frame++ {
		if frame == len(c.told) {
			c.told = append(c.told, 0)
			if frame < len(made) {
				c.told[frame] = made[frame]
			}
		}
		if replacing {
			c.told[frame] = punch | block
		}
	}
}
