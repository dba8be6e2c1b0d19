package groupclient

import (
	"cmp"
	"time"

	"github.com/backstep/backstep/netplay/internal/transport"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const (
	// heartbeatTime is the longest between two packets of ours.
	heartbeatTime = 100 * time.Millisecond
	// activeTime is how long the game counts as running after it has last said so.
	activeTime = 300 * time.Millisecond
)

// inputs are those of ours that the relay has yet to acknowledge. Every packet has them all.
type inputs struct {
	first       rollback.Frame
	unacked     []rollback.GroupFrame
	activeUntil time.Duration
	// batch is how many frames the game last gave at once. One that is drawn less often than it steps gives several, and early.
	batch int

	sequence byte
	sentAt   [256]time.Duration // by sequence

	// Buffers.
	frames  []rollback.GroupFrame
	values  []rollback.Input
	payload []byte
}

// SendInputs says that the game is running and has caught up. It takes any new frames, with an input for each of our
// players, and keeps them.
func (m *Member) SendInputs(first rollback.Frame, frames []rollback.GroupFrame) {
	in := &m.inputs
	wasActive := m.link.Now() < in.activeUntil
	in.activeUntil = m.link.Now() + activeTime
	if len(frames) > 0 && first != in.first+rollback.Frame(len(in.unacked)) {
		in.first, in.unacked = first, nil
	}
	in.unacked, in.batch = append(in.unacked, frames...), cmp.Or(len(frames), in.batch)
	in.acknowledge(in.first + rollback.Frame(len(in.unacked)-wire.MaxPacketFrames))
	if len(frames) > 0 || !wasActive {
		m.sendPacket()
	}
}

func (in *inputs) acknowledge(upTo rollback.Frame) {
	count := min(max(int(upTo-in.first), 0), len(in.unacked))
	in.first, in.unacked = in.first+rollback.Frame(count), in.unacked[count:]
}

// thinned returns the unacknowledged frames. All but the newest few are past their deadline, so that only their
// buttons can still count. Those take their other bits from a later frame, which makes them short to encode.
func (in *inputs) thinned(buttons rollback.Input, newest int) []rollback.GroupFrame {
	old := len(in.unacked) - newest
	if buttons == 0 || old <= 0 {
		return in.unacked
	}
	in.frames, in.values = in.frames[:0], in.values[:0]
	for _, frame := range in.unacked[:old] {
		for local, input := range frame.Inputs {
			in.values = append(in.values, input&buttons|in.unacked[old].Inputs[local]&^buttons)
		}
		in.frames = append(in.frames, rollback.GroupFrame{Inputs: in.values[len(in.values)-len(frame.Inputs):]})
	}
	in.frames = append(in.frames, in.unacked[old:]...)
	return in.frames
}

func (m *Member) sendPacket() {
	if m.phase != connected || !m.Running() {
		return
	}
	in, now := &m.inputs, m.link.Now()
	in.sequence++
	in.sentAt[in.sequence] = now
	packet := wire.GroupInputs{Tag: m.began.Tag, Active: now < in.activeUntil, Sequence: in.sequence, Have: m.frames.have(), Missing: m.frames.missing()}
	packet.First = packet.Have
	if packet.Active && m.isPlayer() && len(in.unacked) > 0 {
		packet.Frames = in.thinned(rollback.Input(m.opening.Terms.Buttons), 1+m.timing.spareFrames()+2*in.batch)
		packet.First = in.first
	}
	for in.payload = packet.Append(in.payload[:0]); len(in.payload) > wire.MaxPayloadBytes; in.payload = packet.Append(in.payload[:0]) {
		half := len(packet.Frames) / 2
		packet.First, packet.Frames = packet.First+rollback.Frame(half), packet.Frames[half:]
	}
	m.link.Send(wire.KindGroup, in.payload)
}

// Receive takes the payload of a KindGroup packet. Newest says that no later packet has overtaken it.
func (m *Member) Receive(payload []byte, newest bool) error {
	if !m.Running() || m.phase != connected {
		return transport.ErrStale
	}
	packet, err := wire.ParseGroupFrames(payload, m.frames.seats)
	if err != nil {
		return err
	}
	if packet.Tag != m.began.Tag {
		return transport.ErrStale
	}
	t, now := &m.timing, m.link.Now()
	t.heardAt = now
	if newest {
		t.hold, t.origin, t.loss = packet.Hold, packet.Origin, packet.Loss
	}
	latest := packet.First + rollback.Frame(len(packet.Frames))
	if m.isPlayer() {
		t.noteArrival(packet.Arrival, m.inputs.sentAt[packet.Sequence])
	} else if packet.Hold == wire.HoldNone && len(packet.Frames) > 0 && latest > m.frames.newest {
		t.offsets.add(now - packet.Origin - time.Duration(latest-1)*m.opening.Terms.Period)
	}
	m.inputs.acknowledge(packet.Inputs)
	m.frames.add(packet.First, packet.Frames)
	m.useNewFrames()
	return nil
}

// Tick does what is due, and returns when to come again.
func (m *Member) Tick() (next time.Duration) {
	if m == nil || m.phase != connected {
		return transport.Never
	}
	m.fetchBlocks()
	if !m.Running() {
		return m.link.Now() + retryTime
	}
	in := &m.inputs
	if m.link.Now() >= in.sentAt[in.sequence]+heartbeatTime {
		m.sendPacket()
	}
	return in.sentAt[in.sequence] + heartbeatTime
}
