package adversary_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/backstep/backstep/rollback"
)

// plan is all that a seed chooses. The hero is honest, and wins if the rival's inputs are the ones that it was
// shown. A rival with no moves is honest too.
type plan struct {
	seed   uint64
	hero   rollback.Player
	health int32
	// released players have no wire.FeatureEvidence, and do not sign their last frame.
	released      [2]bool
	latency       [2]time.Duration // one way, to the relay
	peerLatency   time.Duration
	peerLoss      float64
	window, delay int
	exit          exit
	faults, moves []event
}

// exit is how the hero behaves once it has seen its win.
type exit string

const (
	stays   exit = "stays"
	quits   exit = "quits"
	crashes exit = "crashes"
)

type action string

// The faults, which strike an honest player or the relay.
const (
	cutUp     action = "cut to the relay"
	cutDown   action = "cut from the relay"
	cutRelay  action = "cut both ways"
	cutDirect action = "cut from the opponent"
	restart   action = "relay restart"
)

// The rival's moves. The first four are done to one kind of message, and the next eight last a while too.
const (
	drop   action = "drop"
	delay  action = "delay"
	repeat action = "repeat"
	forge  action = "forge"

	trickle   action = "upload slowly"
	replace   action = "upload other inputs"
	rewrite   action = "give a restarted relay other inputs"
	holdBack  action = "upload nothing until a ruling"
	stopShort action = "stop uploading before a signature"
	runAhead  action = "upload ahead"
	playAlone action = "upload whatever the relay waits for"
	vanish    action = "vanish"

	appeal   action = "appeal"
	claimWin action = "claim a win"
	leave    action = "leave"
	comeBack action = "show the ticket again"
)

type messageKind string

const (
	ofInputs    messageKind = "inputs"
	ofSum       messageKind = "sum"
	ofAppeal    messageKind = "appeal"
	ofEnd       messageKind = "end"
	ofEvidence  messageKind = "evidence"
	ofPacket    messageKind = "input packet"
	ofSignature messageKind = "signature"
)

type event struct {
	action     action
	kind       messageKind
	player     rollback.Player
	at, length time.Duration
	// amount is a rate or a number of frames, as the action needs.
	amount int
}

const forever = time.Hour

func (e event) inForce(now time.Duration) bool { return e.at <= now && now < e.at+e.length }

type dice struct{ *rand.Rand }

func oneOf[T action | messageKind | exit | int | int32 | float64 | time.Duration](d dice, choices ...T) T {
	return choices[d.IntN(len(choices))]
}

func (d dice) upTo(most time.Duration) time.Duration {
	return time.Duration(d.Int64N(int64(most))).Round(time.Millisecond)
}

func newPlan(seed uint64) plan {
	d := dice{rand.New(rand.NewPCG(seed, 0))}
	p := plan{
		seed: seed, hero: rollback.Player(d.IntN(2)), health: oneOf[int32](d, 150, 300, 600) + d.Int32N(60),
		peerLatency: d.upTo(80 * time.Millisecond), peerLoss: oneOf(d, 0, 0, 0.05, 0.2),
		window: oneOf(d, 8, 8, 15, rollback.MaxWindow), delay: oneOf(d, 0, 2, 2, 6), exit: oneOf(d, stays, stays, quits, crashes),
	}
	for player := range p.released {
		p.released[player], p.latency[player] = d.IntN(3) == 0, d.upTo(100*time.Millisecond)
	}
	span := time.Duration(p.health*5/4+outroFrames+60) * rollback.DefaultPeriod
	for range oneOf(d, 0, 1, 2, 3, 4, 5, 6, 8) {
		p.moves = append(p.moves, d.move(span))
	}
	if d.IntN(3) == 0 {
		p.moves, p.released[p.hero] = d.lastingMoves(span), d.IntN(2) == 0
	}
	for range oneOf(d, 0, 0, 1, 2) {
		fault := event{action: oneOf(d, cutUp, cutDown, cutRelay, cutDirect, restart, restart), player: p.hero, at: d.upTo(oneOf(d, span, 2*span)), length: d.upTo(9 * time.Second)}
		p.faults = append(p.faults, fault)
	}
	if len(p.moves) == 0 && len(p.faults) == 0 && p.released == [2]bool{} {
		p.faults, p.exit = []event{{action: cutRelay, player: rollback.Player(d.IntN(2)), at: time.Second + d.upTo(span), length: forever}}, stays
	}
	return p
}

// lastingMoves are many that are in force together, which independent draws would seldom give: some ways of
// uploading from the start, and some other moves from later on.
func (d dice) lastingMoves(span time.Duration) (moves []event) {
	for _, action := range []action{oneOf(d, trickle, holdBack, runAhead), oneOf(d, replace, replace, rewrite), stopShort, playAlone} {
		if d.IntN(4) > 0 {
			moves = append(moves, event{action: action, length: forever, amount: 1 + d.IntN(60)})
		}
	}
	for _, move := range []event{{action: appeal}, {action: drop, kind: ofSum}, {action: drop, kind: ofEnd}, {action: drop, kind: ofSignature}} {
		if d.IntN(2) == 0 {
			move.at, move.length = d.upTo(span), forever
			moves = append(moves, move)
		}
	}
	return moves
}

func (d dice) move(span time.Duration) event {
	move := event{
		action: oneOf(d, drop, drop, drop, delay, repeat, forge, trickle, trickle, replace, replace, rewrite, holdBack, stopShort, runAhead,
			playAlone, playAlone, vanish, appeal, claimWin, leave, comeBack),
		at:     oneOf(d, 0, d.upTo(span), d.upTo(span), d.upTo(span), d.upTo(3*span)),
		length: oneOf(d, d.upTo(2*time.Second), d.upTo(span), d.upTo(40*time.Second), forever),
		amount: 1 + d.IntN(oneOf(d, 30, 60, 600)),
	}
	switch move.action {
	case drop, delay, repeat, forge:
		move.kind = oneOf(d, ofInputs, ofSum, ofAppeal, ofEnd, ofEvidence, ofPacket, ofSignature)
	default:
	}
	return move
}

func (p plan) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "the hero is player %d and %s; health %d, released %v, latency %v, direct %v with loss %v, window %d, delay %d\n",
		p.hero, p.exit, p.health, p.released, p.latency, p.peerLatency, p.peerLoss, p.window, p.delay)
	for _, fault := range p.faults {
		fmt.Fprintf(&text, "at %v for %v: %s, of player %d\n", fault.at, fault.length, fault.action, fault.player)
	}
	for _, move := range p.moves {
		fmt.Fprintf(&text, "at %v for %v: the rival does %s %s, by %d\n", move.at, move.length, move.action, move.kind, move.amount)
	}
	return text.String()
}
