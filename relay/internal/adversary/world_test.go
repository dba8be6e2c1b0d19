package adversary_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing/synctest"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/forward"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/room"
	"github.com/backstep/backstep/relay/internal/token"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	matchID = "abababababababababababababababab"
	// hangTime is enough for a rival who plays the longest match at the least speed, twice.
	hangTime = 6 * time.Minute
)

var epoch = time.Unix(1_000_000_000, 0)

// handicap takes something away from the referee, to show that the search would notice its absence.
type handicap string

const (
	noHandicap handicap = ""
	noDelivery handicap = "signed inputs count only from their signer"
	noCatchUp  handicap = "a signature for inputs that are not yet uploaded is forgotten"
	noDecided  handicap = "a match is decided only at its last frame"
	noReceipts handicap = "a relay gives no receipts"
)

// world is one run of a plan.
type world struct {
	plan
	handicap handicap
	now      time.Duration
	random   *rand.Rand
	story    strings.Builder

	terms   referee.Terms
	opening []byte
	config  room.Config
	// room is nil while the relay is down, and until a player brings the next one a ticket.
	room      *room.Room
	match     *referee.Match
	sweptAt   time.Duration
	restarted bool
	players   [2]*player
	cheat     *cheat // nil if the rival is honest
}

// queue is one way of one path. What is in it arrives in order.
type queue []arrival

type arrival struct {
	at     time.Duration
	arrive func()
}

func (q *queue) add(at time.Duration, arrive func()) { *q = append(*q, arrival{at, arrive}) }

func (q *queue) run(now time.Duration) {
	for len(*q) > 0 && (*q)[0].at <= now {
		next := (*q)[0]
		*q = (*q)[1:]
		next.arrive()
	}
}

func must[T wire.Identity | *token.Signer | *replay.Writer | *rollback.Session](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newWorld(p plan, h handicap) *world {
	w := &world{plan: p, handicap: h, random: rand.New(rand.NewPCG(p.seed, 1))}
	_, game := newBrawl(p.health)
	var opening bytes.Buffer
	must(replay.NewWriter(&opening, replay.Header{Game: "brawl", Players: make([]string, 2), Layout: rollback.Fingerprint(game)}))
	w.opening = opening.Bytes()
	w.terms = referee.Terms{ID: matchID, Date: epoch.Unix(), Pairing: 1, Game: "brawl", State: rollback.Checksum(game.Save(nil))}
	w.terms.SignSeen = p.released == [2]bool{} && h != noDelivery
	w.config = room.Config{Signer: must(token.NewSigner([32]byte{1})), Opener: func(string, int) referee.Opener { return w.open }}
	for side := range w.players {
		w.terms.Players[side] = referee.Identity{Key: keyOf(side)[:], SigningKey: identities[side].SigningKey()}
	}
	for side := range w.players {
		w.players[side] = newPlayer(w, rollback.Player(side))
	}
	if len(p.moves) > 0 {
		w.cheat = &cheat{player: w.players[1-p.hero], done: make([]bool, len(p.moves))}
		w.cheat.player.cheat = w.cheat
	}
	return w
}

func (w *world) open(replay.Header) (referee.Simulation, error) {
	state, game := newBrawl(w.health)
	if w.handicap == noDecided {
		return referee.Simulation{Game: game}, nil
	}
	return referee.Simulation{Game: game, Decided: state.decided}, nil
}

func (w *world) time() time.Time { return epoch.Add(w.now) }

func (w *world) note(text string) { fmt.Fprintf(&w.story, "%7.2f s: %s\n", w.now.Seconds(), text) }

func (w *world) suffers(player rollback.Player, actions ...action) bool {
	return slices.ContainsFunc(w.faults, func(fault event) bool {
		return fault.player == player && fault.inForce(w.now) && slices.Contains(actions, fault.action)
	})
}

func (w *world) relayIsDown() bool { return w.now > time.Second && w.suffers(w.hero, restart) }

// play runs until the verdict, which is nil if there is none.
func (w *world) play() *wire.Verdict {
	for _, p := range w.players {
		p.connect(wire.Return{})
	}
	for ; w.now < hangTime; w.now += rollback.DefaultPeriod {
		if w.relayIsDown() && w.room != nil {
			w.note("the relay dies")
			w.room, w.restarted = nil, true
			for _, p := range w.players {
				p.member, p.up, p.down = nil, nil, nil
			}
		}
		for _, p := range w.players {
			p.runNetwork()
			p.update()
		}
		if w.cheat != nil {
			w.cheat.act()
		}
		if w.room != nil && w.now-w.sweptAt >= referee.SweepSpacing-time.Millisecond && w.sweep() {
			return w.match.Verdict
		}
	}
	return nil
}

// sweep reports whether the match is over.
func (w *world) sweep() bool {
	w.sweptAt = w.now
	synctest.Wait() // for the referee's simulation
	w.room.Sweep(w.time())
	for _, p := range w.players {
		if p.member != nil {
			p.member.Update()
		}
	}
	return w.match.Verdict != nil
}

// seat is the lobby's answer to a Return.
func (w *world) seat(p *player, back wire.Return) {
	hello := &wire.Hello{Game: "brawl"}
	if !w.released[p.side] && w.handicap != noDelivery {
		hello.Features = wire.KnownFeatures()
	}
	if w.handicap == noReceipts {
		back.Receipt = nil
	}
	if w.room == nil {
		w.room = room.New(w.time(), &w.config, "", hello)
		w.room.Resume(w.terms, w.opening)
		w.match = w.room.Match()
	}
	if p.member != nil {
		p.member.Leave()
	}
	p.member = room.NewMember(*keyOf(int(p.side)), hello, p)
	if !w.room.Rejoin(p.member, back) {
		p.status.Closed = true
	}
	p.port.Set(forward.Route[player]{Opponent: w.players[1-p.side], Log: w.match.Log, MatchID: matchID, Player: p.side})
}

// judged returns a player's inputs as the relay has them.
func (w *world) judged(player rollback.Player) []rollback.Input {
	inputs := w.match.Log.Snapshot()[player]
	return inputs.Expand(nil, 0, inputs.Frames())
}

func (w *world) uploaded(player rollback.Player) int {
	return int(w.match.Log.Snapshot()[player].Frames())
}
