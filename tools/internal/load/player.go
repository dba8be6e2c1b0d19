package load

import (
	"encoding/binary"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

// What netplay sends, and how often in frames.
const (
	inputsBytes     = 35
	signatureBytes  = 90
	uploadFrames    = 12
	signatureFrames = wire.SumFrames / 2
	probeFrames     = 30
	// closeFrames is how long a player who has left waits for its last packets.
	closeFrames = 60
)

// player says to a relay just what a real one would. What goes between the two players is opaque to a
// relay, so there it sends packets of the real sizes that hold the time of sending.
type player struct {
	run    *run
	script *script
	side   int

	mu sync.Mutex // guards everything below
	link
	features wire.Features // the relay's
	budget   int           // frames still to play
	ticks    int
	match    int
	playing  bool
	frame    int
	uploaded int
	done     bool
	err      error
	tally    tally
}

func (p *player) readLoop() {
	datagram, plain := make([]byte, wire.MaxDatagramBytes), make([]byte, 0, wire.MaxDatagramBytes)
	for {
		size, err := p.socket.Read(datagram)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		now := time.Since(p.run.epoch)
		p.mu.Lock()
		switch kind, payload, err := p.decrypt(plain, datagram[:size]); {
		case err != nil:
		case kind == wire.KindForward && len(payload) >= inputsBytes:
			p.tally.received++
			if sent := time.Duration(binary.LittleEndian.Uint64(payload)); sent >= p.run.measureFrom && sent < p.run.measureTo {
				p.tally.delays = append(p.tally.delays, int32((now - sent).Microseconds()))
			}
		case kind == wire.KindChallenge:
			p.send(wire.KindProof, payload)
		case kind == wire.KindStream:
			_ = p.stream.Receive(payload, p.take) // a broken stream shows as a missing verdict
		}
		p.mu.Unlock()
	}
}

func (p *player) take(data []byte) {
	switch message, _ := wire.ParseMessage(data); {
	case message.Denied != nil:
		p.err, p.done = errors.New(message.Denied.Text), true
	case message.Move != nil:
		p.err, p.done = errors.New("the relay is full or draining, and sent a client to another"), true
	case message.Welcome != nil:
		p.features = message.Welcome.Features
	case message.Go != nil:
		begin := p.script.begin
		begin.Rules = p.features.Rules(p.script.rules)
		p.match++
		begin.Match = p.match
		p.post(wire.Message{Begin: &begin})
	case message.Began != nil:
		p.playing, p.frame, p.uploaded = true, 0, 0
	case message.Verdict != nil:
		if verdict := message.Verdict; p.side == 0 && verdict.Kind == wire.VerdictValid && verdict.End == p.script.end {
			p.tally.valid++
		}
		p.next()
	}
}

// next follows a match, or the start.
func (p *player) next() {
	if p.budget < int(p.script.end.Frames) {
		p.leave()
		return
	}
	p.budget -= int(p.script.end.Frames)
	p.tally.matches += 1 - p.side
	p.playing, p.frame = p.channel == nil, 0
	p.post(wire.Message{Pick: &wire.Pick{Ready: true}})
}

func (p *player) leave() {
	if !p.done {
		p.done, p.ticks = true, 0
		p.post(wire.Message{Bye: &wire.Bye{}})
	}
}

func (p *player) forward(size int) {
	var payload [signatureBytes]byte
	binary.LittleEndian.PutUint64(payload[:], uint64(time.Since(p.run.epoch)))
	p.send(wire.KindForward, payload[:size])
	p.tally.sent++
}

// tick is called once a frame, and reports whether the player is done.
func (p *player) tick() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ticks++
	if p.done && p.ticks == closeFrames {
		_ = p.socket.Close() // only its reader can notice
	}
	if !p.done && p.ticks%probeFrames == 0 {
		p.send(wire.KindProbe, wire.Probe{}.Append(nil))
	}
	if p.stream != nil && p.stream.Busy() {
		p.stream.Tick()
	}
	if !p.playing || p.done {
		return p.done
	}
	p.frame++
	last := p.frame == int(p.script.end.Frames)
	p.forward(inputsBytes)
	if p.frame%signatureFrames == 0 {
		p.forward(signatureBytes)
	}
	if p.channel != nil && (p.frame%uploadFrames == 0 || last) {
		p.post(wire.Message{Inputs: wire.NewInputs(p.script.inputs[p.side][:p.frame], p.uploaded)})
		p.uploaded = p.frame
	}
	// A real checksum comes a little after its inputs, once the opponent has agreed.
	if at := p.frame/wire.SumFrames - 1; at >= 0 && p.frame%wire.SumFrames == uploadFrames+1 {
		p.post(wire.Message{Sum: &p.script.sums[p.side][at]})
	}
	p.playing = !last
	if last && p.channel == nil {
		p.next()
	} else if last {
		p.post(wire.Message{End: &p.script.end})
	}
	return p.done
}
