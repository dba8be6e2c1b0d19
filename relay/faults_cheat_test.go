package relay_test

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// The places in plan.people of the player who may cheat, and of the one who does not.
const rival, hero = 0, 1

// The rival's moves. It may also bring any fault on itself, for as long as it likes.
const (
	quit faultKind = "quit"
	// The rival stays at the match's relay, whatever that tells it.
	cutOthers faultKind = "cut from the other relays"
	// The rival copies its journal, and when the move's length has passed rejoins from the copy as a second process.
	oldTicket    faultKind = "move: old ticket"
	dropMessages faultKind = "move: drop messages"
	floodRelay   faultKind = "move: flood the relay"
	floodHero    faultKind = "move: flood the opponent"
)

func (k faultKind) isMove() bool { return strings.HasPrefix(string(k), "move") }

// move has the details of one.
type move struct {
	relay   int       // to which an old ticket is shown
	message string    // the name of those that are dropped, or that flood the relay
	packet  wire.Kind // with which the opponent is flooded
	direct  bool      // the path of that flood
}

func (a *actor) cheats() bool { return a.run.withCheat && a.who == rival }

func newCheatingPlan(seed uint64) plan {
	d := dice{rand.New(rand.NewPCG(seed, 1))}
	p := plan{seed: seed, relays: oneOf(d, 1, 2, 2), queued: !d.oneIn(4), frames: rollback.Frame(120 + d.IntN(180)), withCheat: !d.oneIn(4), aftermath: 4 * second}
	for range 2 {
		p.people = append(p.people, person{
			nat: oneOf(d, public, public, netsim.PortRestricted, netsim.Symmetric), link: d.link(0.1), home: d.IntN(p.relays),
			delay: 2, window: oneOf(d, 8, rollback.MaxWindow), lingers: d.oneIn(2),
		})
	}
	span := time.Duration(p.frames) * rollback.DefaultPeriod
	if p.withCheat && d.oneIn(3) {
		p.faults = d.lastingFaults(span)
		p.people[hero].link = netsim.Link{RoundTrip: 20 * ms} // on which a flood stays evenly spaced
	} else {
		p.faults = d.passingFaults(p, span)
	}
	p.people[rival].link.Corrupt = 0 // a mouth answers only the first handshake that it gets
	// A player who leaves while its line is down takes its last inputs along.
	p.people[hero].hasty = d.oneIn(2) && !slices.ContainsFunc(p.faults, func(f fault) bool { return f.kind.ofRelay() || f.who == hero })
	slices.SortStableFunc(p.faults, func(a, b fault) int { return cmp.Compare(a.at, b.at) })
	return p
}

func (d dice) passingFaults(p plan, span time.Duration) (faults []fault) {
	if d.oneIn(2) {
		faults = append(faults, fault{kind: databaseAway, at: d.between(0, oneOf(d, second, span)), length: d.between(second, oneOf(d, 10*second, 20*second, 70*second))})
	}
	for range d.IntN(3) {
		faults = append(faults, d.mishap(span))
	}
	for range 1 + d.IntN(3) {
		if p.withCheat {
			faults = append(faults, d.move(p.relays, span))
		}
	}
	return faults
}

// lastingFaults are several that are in force together for longer than a forfeit takes, which independent draws
// would seldom give.
func (d dice) lastingFaults(span time.Duration) (faults []fault) {
	flood := d.move(1, span)
	flood.kind, flood.at, flood.length = floodHero, d.between(second/2, second), 50*second
	afterEnd := fault{kind: relayCrash, who: d.IntN(2), at: span + d.between(2*second, 4*second), length: oneOf(d, second, abandonTime+time.Minute)}
	for _, f := range []fault{
		{kind: databaseAway, at: second / 4, length: 70 * second},
		{kind: cutReferee, who: hero, at: d.between(second/2, span), length: 45 * second},
		{kind: cutOthers, who: rival, at: second / 4, length: 70 * second},
		{kind: cutDirect, who: rival, at: second / 4, length: 70 * second},
		oneOf(d, flood, afterEnd),
	} {
		if d.oneIn(2) {
			faults = append(faults, f)
		}
	}
	return faults
}

// mishap strikes the hero or a relay, which may be after the match and for long enough that its matches are abandoned.
func (d dice) mishap(span time.Duration) fault {
	f := fault{kind: oneOf(d, cutUp, cutDown, cutUDP, cutReferee, cutReferee, crash, relayCrash, relayCrash, relayCrash, relayDrain, relayCut), who: hero}
	f.at, f.length = d.between(second/2, span), d.between(0, 8*second)
	switch f.kind {
	case cutReferee:
		f.length = d.between(0, 50*second)
	case relayCrash, relayDrain:
		f.who, f.deadline = d.IntN(2), 2*second
		f.at += oneOf(d, 0, span)
		if d.oneIn(6) {
			f.length = abandonTime + time.Minute
		}
	default:
	}
	return f
}

func (d dice) move(relays int, span time.Duration) fault {
	return fault{
		kind: oneOf(d, quit, crash, freeze, cutUp, cutDown, cutBoth, cutDirect, cutRelays, cutReferee, oldTicket, oldTicket, oldTicket,
			dropMessages, dropMessages, floodRelay, floodHero, floodHero),
		who: rival, at: d.between(second/2, span+second/2), length: d.between(0, oneOf(d, 3*second, 15*second, 60*second, 60*second)),
		move: move{
			relay: d.IntN(relays), message: oneOf(d, "inputs", "sum", "appeal", "end", "evidence"), direct: !d.oneIn(3),
			packet: oneOf(d, wire.KindPing, wire.KindPing, wire.KindProbe, wire.KindStream, wire.KindSignature, wire.InputsKind(1)),
		},
	}
}

// mayBeUnverified lists the limits in docs/referee.md that a plan can reach.
func (r *run) mayBeUnverified() bool {
	relayLost := slices.ContainsFunc(r.troubles, func(f fault) bool { return f.kind.ofRelay() || f.kind == databaseAway && r.relays > 1 })
	return relayLost || r.trouble(r.actors[hero].ownOrRelays) >= allowance
}

// cheat is what the rival needs for the moves that its real client will not make.
type cheat struct {
	mouth
	// dialer and channel are of a second connection to the hero, as one who rejoins would make. The mouth's lock guards them.
	dialer  *wire.Dialer
	channel *wire.Channel
	// dropping has the name of the messages that it drops now, if any.
	dropping atomic.Pointer[string]
}

func (r *run) prepareCheat() {
	if !slices.ContainsFunc(r.faults, func(f fault) bool { return f.kind.isMove() && f.kind != oldTicket }) {
		return
	}
	c := &cheat{}
	c.message = func(message wire.Message) []wire.Message {
		encoded, _ := message.Encode()
		if name := c.dropping.Load(); name != nil && strings.HasPrefix(string(encoded), `{"`+*name+`"`) {
			return nil
		}
		return []wire.Message{message}
	}
	c.forwarded = c.completeHandshake
	c.open(r.internet, r.actors[rival].options.Key)
	r.cheat = c
	r.actors[rival].dials, r.actors[hero].dials = mouthAddress, relayAddress // where the mouth leads
}

func (c *cheat) completeHandshake(datagram []byte) {
	if c.dialer == nil || c.channel != nil {
		return
	}
	if channel, finish, err := c.dialer.Complete(datagram); err == nil {
		c.channel = channel
		c.send(1, wire.KindForward, finish)
	}
}

func (r *run) makeMove(f fault) {
	c := r.cheat
	switch f.kind {
	case oldTicket:
		r.showOldTicket(f)
	case dropMessages:
		c.dropping.Store(&f.message)
		time.Sleep(f.length)
		c.dropping.Store(nil)
	case floodRelay:
		message := floodMessages[f.message]
		r.repeat(f.length, 300, func(int) { c.say(message) })
	default:
		r.floodHero(f)
	}
}

var floodMessages = map[string]wire.Message{
	"inputs":   {Inputs: wire.NewInputs([]rollback.Input{0}, 0)},
	"sum":      {Sum: &wire.Sum{Frames: 1, Checksum: 1}},
	"appeal":   {Appeal: &wire.Appeal{}},
	"end":      {End: &wire.End{Outcome: rollback.OutcomeFinished, Winner: 1, Frames: 1}},
	"evidence": {Evidence: &wire.Evidence{Signed: []wire.SignedInputs{{Frames: 600, Digest: make([]byte, 32), Signature: make([]byte, 64)}}}},
}

// repeat acts at that even rate, until the time has passed or the players are done.
func (r *run) repeat(length time.Duration, perSecond int, act func(count int)) {
	for count, since := 0, time.Now(); time.Since(since) < length; count++ {
		select {
		case <-r.over:
			return
		case <-time.After(second / time.Duration(perSecond)):
			act(count)
		}
	}
}

// floodHero asks for the answers to come through the relay, whose limit they would then pass.
func (r *run) floodHero(f fault) {
	c, victim := r.cheat, r.actors[hero]
	identity, _ := wire.NewIdentity(r.actors[rival].options.Key)
	victim.mu.Lock()
	address := victim.line.socket.LocalAddr()
	victim.mu.Unlock()
	payload := make([]byte, 100)
	switch f.packet {
	case wire.KindPing:
		payload = wire.Ping{}.Append(nil, wire.KindPing)
	case wire.KindProbe:
		payload = wire.Probe{WantRelay: true}.Append(nil)
	case wire.KindStream:
		stream := wire.NewStream(wire.MaxMessageBytes, func(segment []byte) { payload = slices.Clone(segment) })
		_ = stream.Send([]byte(`{"hello":{"game":"test","rules":1}}`))
	default:
	}
	send := func(kind wire.Kind, payload []byte) {
		if datagram := c.channel.Encrypt(nil, kind, payload); f.direct {
			_, _ = c.socket.WriteTo(datagram, address)
		} else {
			c.send(1, wire.KindForward, datagram)
		}
	}
	r.repeat(f.length, 2000, func(count int) {
		c.mu.Lock()
		defer c.mu.Unlock()
		switch {
		case c.dialer == nil:
			c.dialer, _ = wire.NewDialer(identity)
			c.send(1, wire.KindForward, c.dialer.Init())
		case c.channel == nil:
		case count%1000 == 0:
			send(wire.KindProbe, wire.Probe{WantRelay: true}.Append(nil))
		default:
			send(f.packet, payload)
		}
	})
}

func (r *run) showOldTicket(f fault) {
	twin := r.newActor(rival)
	journal, err := os.ReadFile(twin.config.Journal)
	if err != nil {
		return // the match is over
	}
	time.Sleep(f.length)
	number := slices.IndexFunc(r.faults, func(other fault) bool { return other.at == f.at && other.length == f.length })
	twin.config.Journal += fmt.Sprint("-", number)
	twin.dials, twin.addresses, twin.matchID, twin.lingers = relayAt(f.relay), byte(30*(1+number)), "old", false
	if err := os.WriteFile(twin.config.Journal, journal, 0o600); err != nil {
		r.complain("%v", err)
	}
	ctx, stop := context.WithTimeout(r.t.Context(), 45*time.Second)
	defer stop()
	twin.live(ctx)
}
