package groupclock

import (
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
)

const (
	// Each closed frame goes to a player in minCopies packets, or in maxCopies for lossyTicks after it has missed one.
	minCopies  = 3
	maxCopies  = 6
	lossyTicks = 600
	// A spectator, and anyone during a hold, gets a packet on one tick in slowTicks.
	slowTicks = 3
	// lossMemory is about how many packets the estimate of loss rests on.
	lossMemory = 256
)

// Link is one client's connection to the clock.
type Link struct {
	clock   *Clock
	to      *gate.Client
	tag     byte
	machine *machine // nil for a spectator
	// inputs is the frame after the last input that has come.
	inputs rollback.Frame

	// Of its packets: the one that came last, the highest number, and how many were sent and came, with the older fading.
	sequence, highest byte
	arrival           time.Duration
	sent, came        float64

	// The frames from have to gapEnd are missing at the client. Each tick sends some of them again, from cursor.
	have, gapEnd, cursor rollback.Frame
	lossyUntil           int
	unsent               int // closed frames since the last packet
}

// Connect starts sending to a client, which is a spectator if its owner has no seats. It drops the owner's
// waiting commands, since the client sends again those that it has not seen in a frame.
func (c *Clock) Connect(to *gate.Client, owner Owner, tag byte) *Link {
	c.mu.Lock()
	defer c.mu.Unlock()
	link := &Link{clock: c, to: to, tag: tag, machine: c.machineOf(owner)}
	if link.machine != nil {
		link.machine.commands = nil
	}
	c.links = append(c.links, link)
	return link
}

// Close stops sending to the client. Its seats stay its own.
func (l *Link) Close() {
	c := l.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	c.links = slices.DeleteFunc(c.links, func(other *Link) bool { return other == l })
}

// Command has one wait for the next frame that has room. It drops one that is not this client's to give.
func (l *Link) Command(command *wire.GroupCommand) {
	l.clock.mu.Lock()
	defer l.clock.mu.Unlock()
	if m := l.machine; m != nil && command.Tag == l.tag && slices.Contains(m.players, command.Seat) && len(m.commands) < wire.MaxWaitingCommands {
		m.commands = append(m.commands, rollback.Command{Player: command.Seat, Data: command.Data})
	}
}

// Receive takes the payload of a packet, and reports whether it was one for this link.
func (l *Link) Receive(now time.Time, payload []byte) bool {
	var players []rollback.Player
	if l.machine != nil {
		players = l.machine.players // which never change once it has a link
	}
	packet, err := wire.ParseGroupInputs(payload, len(players))
	if err != nil || packet.Tag != l.tag {
		return false
	}
	c := l.clock
	c.mu.Lock()
	defer c.mu.Unlock()
	at := c.time(now)
	if newest := l.count(at, packet.Sequence); newest {
		l.have, l.gapEnd = packet.Have, packet.Have+rollback.Frame(packet.Missing)
	}
	if m := l.machine; m != nil && c.seats[players[0]].machine == m && packet.Active {
		m.activeAt, m.expiresAt = at, at+wire.RejoinTime
		l.takeInputs(&packet)
	}
	return true
}

// count reports whether the packet is later than all before it.
func (l *Link) count(at time.Duration, sequence byte) (newest bool) {
	advance := int8(sequence - l.highest)
	if l.arrival == 0 || at-l.arrival > awayTime { // an outage says nothing of the link that follows it
		advance = 1
	}
	l.sequence, l.arrival = sequence, at
	l.sent, l.came = l.sent*(1-1.0/lossMemory), l.came*(1-1.0/lossMemory)+1
	if advance > 0 {
		l.highest, l.sent = sequence, l.sent+float64(advance)
	}
	return advance > 0
}

func (l *Link) loss() byte {
	const fewest = 32 // packets from which to judge
	return byte(min(max(l.sent-l.came, 0)/max(l.sent, fewest)*256, 255))
}

func (l *Link) takeInputs(packet *wire.GroupInputs) {
	c := l.clock
	for index, inputs := range packet.Frames {
		frame := packet.First + rollback.Frame(index)
		if frame < l.inputs || frame >= c.closed+aheadFrames {
			continue
		}
		for local, player := range l.machine.players {
			c.seats[player].add(frame, c.closed, inputs.Inputs[local], &c.terms)
		}
		l.inputs = frame + 1
	}
}

// send follows each tick, which has closed that many frames.
func (l *Link) send(closed int, send func(*gate.Client, []byte)) {
	c := l.clock
	l.unsent += closed
	slow := l.machine == nil || c.holds.present != wire.HoldNone
	if slow && c.ticks%slowTicks != 0 {
		return
	}
	copies := minCopies
	if c.ticks < l.lossyUntil {
		copies = maxCopies
	}
	count := l.unsent + copies - 1
	if slow {
		count = l.unsent * minCopies
	}
	l.unsent = 0
	first, frames := c.encodeLast(count)
	l.sendFrames(first, frames, send)
	l.repair(first, send)
}

func (l *Link) sendFrames(first rollback.Frame, frames []byte, send func(*gate.Client, []byte)) {
	c := l.clock
	head := wire.GroupFrames{
		Tag: l.tag, Hold: c.holds.present, Sequence: l.sequence, Arrival: l.arrival, Loss: l.loss(), Origin: c.origin, Inputs: l.inputs, First: first,
	}
	c.payload = append(head.AppendHead(c.payload[:0]), frames...)
	send(l.to, c.payload)
}

// repair sends one packet of the frames before sent that the client has said it lacks. It goes round them
// for as long as the client's packets ask.
func (l *Link) repair(sent rollback.Frame, send func(*gate.Client, []byte)) {
	c := l.clock
	from, to := max(l.have, c.oldest()), min(l.gapEnd, sent)
	if from >= to {
		return
	}
	if l.cursor < from || l.cursor >= to {
		l.cursor = from
	}
	frames := c.recent[len(c.recent)-int(c.closed-l.cursor):][:min(to-l.cursor, wire.MaxPacketFrames)]
	encoded := framecodec.Append(nil, frames)
	for len(encoded) > wire.MaxFramesBytes {
		frames = frames[:max(len(frames)*wire.MaxFramesBytes/len(encoded), 1)] // one frame always fits
		encoded = framecodec.Append(encoded[:0], frames)
	}
	l.sendFrames(l.cursor, encoded, send)
	l.cursor += rollback.Frame(len(frames))
	l.lossyUntil, l.gapEnd = c.ticks+lossyTicks, 0 // the client's next packet asks again
}

// oldest is the first frame that can be sent in a packet. Frame 0 may be too large for one.
func (c *Clock) oldest() rollback.Frame {
	return max(c.closed-rollback.Frame(len(c.recent)), min(c.closed, 1))
}

// encodedFrames is the last result of encodeLast, which most links share.
type encodedFrames struct {
	closed, first rollback.Frame
	count         int
	data          []byte
}

// encodeLast encodes that many of the last closed frames, or as many as fit in a packet.
func (c *Clock) encodeLast(count int) (first rollback.Frame, data []byte) {
	e := &c.encoded
	if e.closed == c.closed && e.count == count {
		return e.first, e.data
	}
	e.closed, e.count = c.closed, count
	for e.first = max(c.closed-rollback.Frame(min(count, wire.MaxPacketFrames)), c.oldest()); ; e.first++ {
		e.data = framecodec.Append(e.data[:0], c.recent[len(c.recent)-int(c.closed-e.first):])
		if len(e.data) <= wire.MaxFramesBytes {
			return e.first, e.data
		}
	}
}
