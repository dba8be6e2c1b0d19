package relay_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/rollback"
)

// plan is all that a seed chooses for one run of the fault simulator.
type plan struct {
	seed   uint64
	relays int
	queued bool
	// The match lasts that many frames. It is drawn by the limit, or else won by side 2.
	frames  rollback.Frame
	limited bool
	people  []person // two players, and perhaps a spectator
	faults  []fault
	// The faults' times count from the start of the match or, if early, from when the players dial.
	early bool
	// In a plan with a cheat, people[rival] may be blamed for anything, and also makes the moves among the faults.
	withCheat bool
	// aftermath is how long faults still strike once the players are done.
	aftermath time.Duration
}

const watcher = 2 // the spectator's place in plan.people

type person struct {
	nat           netsim.NAT
	link          netsim.Link // their own part of every path
	home          int
	delay, window int
	drift         float64
	relayOnly     bool
	lingers       bool          // stays connected after the match
	hasty         bool          // leaves on seeing the result, before the verdict
	late          time.Duration // a spectator comes this long after the start
}

type faultKind string

const (
	noise      faultKind = "noise"
	cutUp      faultKind = "cut up"
	cutDown    faultKind = "cut down"
	cutBoth    faultKind = "cut both ways"
	cutDirect  faultKind = "cut from the opponent"
	cutRelays  faultKind = "cut from the relays"
	cutReferee faultKind = "cut from the match's relay"
	cutUDP     faultKind = "cut from UDP"
	freeze     faultKind = "frozen loop"
	newPorts   faultKind = "router restart"
	newAddress faultKind = "new address"
	crash      faultKind = "crash"

	// These strike the relay that has the match, or else the one that fault.who numbers.
	relayCrash faultKind = "relay crash"
	relayDrain faultKind = "relay drain"
	relayCut   faultKind = "relay cut off"

	databaseAway faultKind = "database away"
)

func (k faultKind) ofRelay() bool { return strings.HasPrefix(string(k), "relay") }

// fault is one mishap.
type fault struct {
	kind       faultKind
	who        int
	at, length time.Duration
	link       netsim.Link   // of noise
	nat        netsim.NAT    // at a new address
	deadline   time.Duration // of a drain
	move
}

type dice struct{ *rand.Rand }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) oneIn(count int) bool { return d.IntN(count) == 0 }

func (d dice) between(low, high time.Duration) time.Duration {
	return (low + time.Duration(d.Int64N(int64(high-low)))).Round(ms)
}

func (d dice) nat() netsim.NAT {
	return oneOf(d, public, public, netsim.FullCone, netsim.PortRestricted, netsim.PortRestricted, netsim.Remapping, netsim.Symmetric, netsim.Symmetric, netsim.Blocked)
}

// link is at worst that bad, from 0 to 1.
func (d dice) link(worst float64) netsim.Link {
	share := func(most float64) float64 { return float64(d.IntN(2)*d.IntN(int(1000*most*worst))) / 1000 }
	return netsim.Link{
		RoundTrip: d.between(2*ms, 60*ms+time.Duration(worst*float64(300*ms))), Jitter: d.between(0, time.Duration(worst*float64(100*ms))),
		Loss: share(0.4), Burst: float64(1 + d.IntN(int(2+8*worst))), Duplicate: share(0.3), Corrupt: share(0.2),
	}
}

func newPlan(seed uint64) plan {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	p := plan{seed: seed, relays: oneOf(d, 1, 1, 3), queued: d.oneIn(2), frames: rollback.Frame(oneOf(d, 60, 120, 120, 300) + d.IntN(3)*d.IntN(60)), limited: d.oneIn(3)}
	p.people = make([]person, 2)
	if !p.queued && !d.oneIn(3) {
		p.people = make([]person, 3)
	}
	for i := range p.people {
		p.people[i] = person{
			nat: d.nat(), link: d.link(0.1), home: d.IntN(p.relays), relayOnly: d.oneIn(10), lingers: d.oneIn(2),
			delay: oneOf(d, netplay.AutoDelay, 0, 1, 2, 3, 6, rollback.MaxDelay), window: oneOf(d, 0, 2, 8, 8, 8, 15, rollback.MaxWindow),
			drift: oneOf(d, 0, 0.0001, -0.0001, 0.01, -0.01, 0.05, -0.05), late: d.between(0, second/2),
		}
	}
	// A fault may hold the match up, so the next may come that much later.
	span := time.Duration(p.frames)*rollback.DefaultPeriod + second/2
	if p.early = d.oneIn(4); p.early {
		span = 2 * second
	}
	for range 1 + d.IntN(6) {
		f := d.fault(len(p.people), span)
		p.faults, span = append(p.faults, f), span+f.length/2
	}
	slices.SortStableFunc(p.faults, func(a, b fault) int { return cmp.Compare(a.at, b.at) })
	return p
}

func (d dice) fault(people int, span time.Duration) fault {
	f := fault{
		kind: oneOf(d, noise, noise, cutUp, cutDown, cutBoth, cutDirect, cutRelays, cutUDP, freeze, newPorts, newAddress, crash, crash, crash,
			relayCrash, relayCrash, relayCrash, relayDrain, relayDrain, relayCut),
		who: d.IntN(people), at: d.between(0, span), length: d.between(0, oneOf(d, second/2, 2*second, 2*second, 5*second, 5*second, 12*second)),
	}
	if d.oneIn(16) {
		f.length = d.between(15*second, 45*second)
	}
	switch f.kind {
	case noise:
		f.link = d.link(1)
	case newPorts, newAddress:
		f.nat, f.length = d.nat(), 0
	case relayDrain:
		f.deadline = oneOf(d, 2*second, 25*second, 25*second)
	default:
	}
	return f
}

func (p plan) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d relays, queued %v, %d frames, limited %v, early %v, with a cheat %v\n", p.relays, p.queued, p.frames, p.limited, p.early, p.withCheat)
	for who, person := range p.people {
		fmt.Fprintf(&text, "person %d: nat %d, %s, home %d, delay %d, window %d, drift %v, relay only %v, lingers %v, hasty %v\n",
			who, person.nat, describeLink(person.link), person.home, person.delay, person.window, person.drift, person.relayOnly, person.lingers, person.hasty)
	}
	for _, f := range p.faults {
		detail := map[faultKind]string{noise: describeLink(f.link), newAddress: fmt.Sprint("nat ", f.nat), relayDrain: fmt.Sprint("patience ", f.deadline)}
		if f.kind.isMove() {
			detail[f.kind] = fmt.Sprintf("%+v", f.move)
		}
		fmt.Fprintf(&text, "at %v for %v: %s, of %d %s\n", f.at, f.length, f.kind, f.who, detail[f.kind])
	}
	return text.String()
}

func describeLink(l netsim.Link) string {
	return fmt.Sprintf("rtt=%v,jitter=%v,loss=%.1f%%,burst=%v,dup=%.1f%%,corrupt=%.1f%%", l.RoundTrip, l.Jitter, 100*l.Loss, l.Burst, 100*l.Duplicate, 100*l.Corrupt)
}
