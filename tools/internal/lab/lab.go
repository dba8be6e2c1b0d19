// Package lab plays both sides of a match in virtual time, to measure the netcode on a given link.
//
// The sides are real sessions behind the real secure channel, and each wakes exactly when its next
// frame is due. The handshake happens off the link and the reliable stream, which is idle during a
// match, is left out: KCP reads the real clock, and would make runs differ.
package lab

import (
	"errors"
	"time"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const other rollback.Peer = 1

// Config is an experiment.
type Config struct {
	Data     *roster.Match
	Autoplay [2]func(d *duel.Duel, side int) func() fight.Input
	Link     netsim.Link
	Seed     uint64
	Frames   rollback.Frame
	// Delay may be netplay.AutoDelay.
	Delay, Window int
	// Lead is how much earlier side 1 starts, and Drift how much faster its clock runs: 0.005 is 0.5%.
	Lead  time.Duration
	Drift float64
}

// Sample is one frame on one side.
type Sample struct {
	// At is when the frame first ran, in true time.
	At time.Duration
	// Rollback is the deepest since the frame before, and Stalled the frames lost since then.
	Rollback, Stalled int32
}

// Side is what one side did.
type Side struct {
	Result rollback.Result
	// Stats has its times by the true clock rather than the side's own.
	Stats   rollback.Stats
	Peer    rollback.PeerStats
	Hits    int
	Samples []Sample

	BytesSent                   int64
	PacketsSent, PacketsDropped int
}

// Trial is the outcome of an experiment.
type Trial [2]Side

// machine is a side while it runs.
type machine struct {
	Side
	duel    *duel.Duel
	session *rollback.Session
	read    func(rollback.Player) rollback.Input
	channel *wire.Channel
	out, in *netsim.Pipe
	speed   float64
	startAt time.Duration
	wakeAt  time.Duration
	pending Sample
}

// Run plays the experiment to its end.
func Run(config Config) (*Trial, error) {
	channels, err := connect()
	if err != nil {
		return nil, err
	}
	up, down := netsim.NewPipe(config.Link, netsim.Up, config.Seed), netsim.NewPipe(config.Link, netsim.Down, config.Seed)
	machines := [2]*machine{
		{channel: channels[0], out: up, in: down, speed: 1 + config.Drift, startAt: max(-config.Lead, 0)},
		{channel: channels[1], out: down, in: up, speed: 1, startAt: max(config.Lead, 0)},
	}
	for index, m := range machines {
		if err := m.prepare(config, index); err != nil {
			return nil, err
		}
	}
	for !machines[0].session.Done() || !machines[1].session.Done() {
		next := machines[0]
		if machines[1].wakeAt < next.wakeAt {
			next = machines[1]
		}
		next.update()
	}
	return &Trial{machines[0].finish(), machines[1].finish()}, nil
}

func connect() (channels [2]*wire.Channel, err error) {
	listening, err1 := wire.NewIdentity(netplay.NewKey())
	dialing, err2 := wire.NewIdentity(netplay.NewKey())
	dialer, err3 := wire.NewDialer(dialing)
	if err := errors.Join(err1, err2, err3); err != nil {
		return channels, err
	}
	answerer, err := wire.Answer(listening, dialer.Init())
	if err != nil {
		return channels, err
	}
	var finish []byte
	if channels[1], finish, err = dialer.Complete(answerer.Response()); err == nil {
		channels[0], err = answerer.Complete(finish)
	}
	return channels, err
}

func (m *machine) prepare(config Config, index int) (err error) {
	if m.duel, err = duel.New(config.Data, duel.Setup{Endless: true}); err != nil {
		return err
	}
	autoplay := config.Autoplay[index](m.duel, index+1)
	m.read = func(rollback.Player) rollback.Input { return duel.Input(autoplay()) }

	session := rollback.Config{Seats: []rollback.Peer{other, other}, Delay: config.Delay, Window: config.Window, Frames: config.Frames}
	session.Seats[index] = rollback.Local
	session.Start = m.clock(m.startAt)
	if config.Delay == netplay.AutoDelay {
		// Each direction adds a uniform jitter of up to ±Jitter. The mean deviation of their sum is 2/3 of
		// Jitter.
		session.Delay = session.SuggestDelay(config.Link.RoundTrip, config.Link.Jitter*2/3)
	}
	session.Send = func(_ rollback.Peer, packet []byte) {
		encrypted := m.channel.Encrypt(nil, wire.InputsKind(1), packet)
		m.BytesSent += int64(len(encrypted))
		m.PacketsSent++
		m.out.Send(m.wakeAt, encrypted)
	}
	m.session, err = rollback.NewSession(m.duel.Game, session)
	return err
}

// clock is what this machine's clock shows at a true time.
func (m *machine) clock(at time.Duration) time.Time { return time.Unix(0, int64(float64(at)*m.speed)) }

func (m *machine) update() {
	now := m.wakeAt
	for datagram, at, ok := m.in.Receive(now); ok; datagram, at, ok = m.in.Receive(now) {
		packet, _, err := m.channel.Decrypt(nil, datagram)
		if err != nil || m.session.Receive(m.clock(at), other, packet) != nil {
			m.PacketsDropped++
		}
	}
	before := m.session.Stats()
	m.session.Update(m.clock(now), m.read)
	after := m.session.Stats()
	if after.Rollbacks > before.Rollbacks {
		m.pending.Rollback = max(m.pending.Rollback, int32(after.LastRollback))
	}
	m.pending.Stalled += int32(after.StalledFrames - before.StalledFrames)
	for len(m.Samples) < int(m.session.Frame()) {
		m.pending.At = now
		m.Samples = append(m.Samples, m.pending)
		m.pending = Sample{}
	}
	const rounding = 2 * time.Nanosecond // so that the two conversions never wake it early
	m.wakeAt = time.Duration(float64(m.session.Next().UnixNano())/m.speed) + rounding
}

func (m *machine) finish() Side {
	m.Result = m.session.Result()
	m.Stats = m.session.Stats()
	m.Peer = m.session.PeerStats(other)
	m.Hits = m.duel.State.Hits()
	m.Stats.Elapsed, m.Stats.LongestHitch = 0, 0
	for frame := 1; frame < len(m.Samples); frame++ {
		hitch := m.Samples[frame].At - m.Samples[frame-1].At
		m.Stats.Elapsed += hitch
		m.Stats.LongestHitch = max(m.Stats.LongestHitch, hitch)
	}
	return m.Side
}
