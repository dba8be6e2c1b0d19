package adversary_test

import (
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/refclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/forward"
	"github.com/backstep/backstep/relay/internal/room"
	"github.com/backstep/backstep/rollback"
)

// connectionTimeout is netplay's.
const connectionTimeout = 30 * time.Second

func keyOf(side int) *[32]byte { return &[32]byte{byte(side + 1)} }

var identities = [2]wire.Identity{must(wire.NewIdentity(*keyOf(0))), must(wire.NewIdentity(*keyOf(1)))}

// player stands in for netplay.Match and the connections under it. It is the refclient.Relay at one end of its
// connection to the relay, and the room.Conn at the other.
type player struct {
	w     *world
	side  rollback.Player
	cheat *cheat // nil if it is honest

	state   *brawl
	session *rollback.Session
	client  *refclient.Client
	made    []rollback.Input
	gone    bool
	// doneAt is when its session last finished.
	doneAt time.Duration
	// signedWinAt is when it first held the opponent's signature on the deciding frame.
	signedWinAt time.Duration

	// The connection to the relay.
	status           refclient.Status
	adopted          int
	returning        bool
	member           *room.Member // nil until the present relay has seated it
	port             forward.Port[player]
	up, down         queue
	heardAt, echoAt  time.Duration // by the relay, and by the player
	liveUp, liveDown queue

	// The connection to the opponent.
	incoming queue
	packetAt time.Duration
	arrived  []wire.SignedInputs
	// signed is how many of the opponent's inputs it has both played and had a signature for, before any ruling.
	signed int
	misled bool // an earlier relay supplied other inputs than the opponent made
	// receipted are the opponent's inputs for which a relay has given it a receipt.
	receipted []rollback.Input
}

func newPlayer(w *world, side rollback.Player) *player {
	p := &player{w: w, side: side}
	state, game := newBrawl(w.health)
	p.state = state
	p.status.Began = &wire.Began{ID: matchID, Refereed: true, Opponent: identities[1-side].SigningKey(), SignSeen: w.terms.SignSeen}
	p.status.TakesEvidence = !w.released[side] && w.handicap != noDelivery
	p.client = refclient.New(refclient.Config{
		Relay: p, Began: p.status.Began, Game: game, Player: side, Identity: identities[side], Period: rollback.DefaultPeriod, SendSignature: p.sendSignature,
	})
	seats := []rollback.Peer{1, 1}
	seats[side] = rollback.Local
	p.session = must(rollback.NewSession(p.client.Game(nil), rollback.Config{
		Seats: seats, Window: w.window, Delay: w.delay, Timeout: forever, Send: p.sendPacket,
		Record: func(frame rollback.Frame, _ []rollback.Input, checksum uint64) { p.client.Settle(frame+1, checksum) },
		Journal: func(_ rollback.Frame, _ rollback.Player, input rollback.Input) {
			p.made = append(p.made, input)
			p.client.AddInput(input)
		},
	}))
	p.client.Start(p.session, 0)
	return p
}

// read punches on eight frames of ten for the hero, and on five for the rival.
func (p *player) read(rollback.Player) rollback.Input {
	if beat := len(p.made) % 10; beat < 5 || beat < 8 && p.side == p.w.hero {
		return punch
	}
	return 0
}

func (p *player) update() {
	if p.gone {
		return
	}
	w := p.w
	p.client.Poll(w.now)
	if err := p.client.AdoptRuling(); err != nil && p.cheat == nil {
		w.note(fmt.Sprintf("player %d cannot adopt a ruling: %v", p.side, err))
		p.quit()
		return
	}
	p.client.SupplyInputs()
	p.incoming.run(w.now)
	wasDone := p.session.Done()
	var events []rollback.Event
	if !p.client.Halted() {
		events = p.session.Update(w.time(), p.read)
	}
	if p.session.Done() && !wasDone {
		p.doneAt = w.now
		w.note(fmt.Sprintf("player %d finishes with %+v", p.side, p.session.Result()))
	}
	p.client.Report(w.now, events, p.arrived, p.packetAt)
	p.noteSignatures()
	if lost, _ := p.client.LostInputs(); p.cheat == nil && (lost || p.session.Done() && !p.client.Active()) {
		p.quit()
	} else if p.side == w.hero && w.random.IntN(16) == 0 {
		p.leaveAfterWin()
	}
}

func (p *player) noteSignatures() {
	for _, signature := range p.arrived {
		if p.adopted == 0 && rollback.Frame(signature.Frames) <= p.session.Confirmed() && p.playedAsMade(int(signature.Frames)) {
			p.signed = max(p.signed, int(signature.Frames))
		}
	}
	p.arrived = nil
	if p.signedWinAt == 0 && p.hasSignedWin() {
		p.signedWinAt = p.w.now
	}
}

// playedAsMade reports that the relay has supplied no other inputs, among the opponent's first, than it made.
func (p *player) playedAsMade(frames int) bool {
	supplied := p.status.OpponentInputs[:min(frames, len(p.status.OpponentInputs))]
	return !p.misled && slices.Equal(supplied, p.w.players[1-p.side].made[:len(supplied)])
}

// hasSignedWin reports that the player holds the opponent's signature on the inputs with which it lost.
func (p *player) hasSignedWin() bool {
	return p.adopted == 0 && p.state.DecidedAt > 0 && rollback.Player(p.state.Winner) == p.side && p.signed >= int(p.state.DecidedAt)
}

// leaveAfterWin leaves if docs/referee.md promises that the win is safe.
func (p *player) leaveAfterWin() {
	w := p.w
	healthy := w.now-p.echoAt < 2*rollback.DefaultPeriod && !p.returning && len(p.up) < 8 &&
		!slices.ContainsFunc(w.faults, func(fault event) bool { return fault.at+fault.length > w.now })
	if w.exit == stays || !healthy || p.state.DecidedAt == 0 || rollback.Player(p.state.Winner) != p.side {
		return
	}
	if w.exit == quits && p.hasSignedWin() && !w.released[p.side] && w.match.Arrived(1-p.side) {
		p.quit()
	} else if atRelay := playOffline(w.health, [2][]rollback.Input{w.judged(0), w.judged(1)}); atRelay.DecidedAt > 0 && atRelay.Winner == p.state.Winner {
		w.note(fmt.Sprintf("player %d %s, with its win at the relay", p.side, w.exit))
		if w.exit == quits {
			p.quit()
		}
		p.gone = true
	}
}

func (p *player) quit() {
	p.w.note(fmt.Sprintf("player %d quits, with %d inputs made and %d signed by the opponent", p.side, len(p.made), p.signed))
	p.session.Disconnect(rollback.Local)
	p.session.Update(p.w.time(), p.read)
	p.client.Finish(p.session.Result())
	p.up.add(p.w.now, p.resign)
	p.gone = true
}

func (p *player) resign() {
	if p.member != nil && p.w.match.Verdict == nil {
		p.w.room.Resign(p.member)
	}
}

func (p *player) sendPacket(_ rollback.Peer, packet []byte) {
	opponent, packet := p.w.players[1-p.side], slices.Clone(packet)
	p.sendDirect(ofPacket, func() {
		opponent.packetAt = p.w.now
		_ = opponent.session.Receive(p.w.time(), 1, packet) // it counts and drops a stale one
	})
}

func (p *player) sendSignature(payload []byte) {
	opponent := p.w.players[1-p.side]
	signature, _ := wire.ParseSignedInputs(payload)
	if p.w.released[p.side] && signature.Frames%wire.SumFrames != 0 {
		return
	}
	p.sendDirect(ofSignature, func() { opponent.arrived = append(opponent.arrived, signature) })
}

func (p *player) sendDirect(kind messageKind, arrive func()) {
	w := p.w
	copies, lateness := p.cheat.treat(kind)
	if w.suffers(w.hero, cutDirect) || w.random.Float64() < w.peerLoss {
		return
	}
	for range copies {
		w.players[1-p.side].incoming.add(w.now+w.peerLatency+lateness, arrive)
	}
}

// runNetwork carries what is due between the player and the relay. A cut holds messages up, and loses packets.
func (p *player) runNetwork() {
	w := p.w
	dead := w.relayIsDown() || p.cheat.does(vanish) || p.status.Err != nil
	sends, receives := !dead && !w.suffers(p.side, cutUp, cutRelay), !dead && !w.suffers(p.side, cutDown, cutRelay)
	if sends && receives && p.member == nil && !p.gone {
		p.connect(wire.Return{Agreed: int32(p.status.Agreed), Ruling: p.adopted, Receipt: p.status.Receipt})
	}
	if !sends || p.member == nil {
		p.liveUp = nil
	} else if !p.gone || len(p.up) > 0 {
		p.heardAt = w.now
		p.up.run(w.now)
		p.liveUp.run(w.now)
	}
	if receives {
		p.down.run(w.now)
		p.liveDown.run(w.now)
	} else {
		p.liveDown = nil
	}
	if sends && receives {
		p.echoAt = w.now
	}
	p.status.Reconnecting = w.now-p.echoAt > time.Second
	if w.now-p.echoAt > connectionTimeout && p.cheat == nil {
		p.status.Err = errTimeout
	}
}

func (p *player) connect(back wire.Return) {
	back.Opening = p.w.opening
	p.up, p.down, p.returning, p.heardAt = nil, nil, true, p.w.now
	p.w.seat(p, back)
}

// Status implements refclient.Relay.
func (p *player) Status() refclient.Status { return p.status }

// SetAdopted implements refclient.Relay.
func (p *player) SetAdopted(ruling int) { p.adopted = ruling }

// Close implements refclient.Relay.
func (p *player) Close() {}

// Post implements refclient.Relay.
func (p *player) Post(since *wire.Began, message wire.Message) bool {
	if p.returning || since != p.status.Began {
		return false
	}
	if p.cheat != nil {
		p.cheat.post(message)
	} else {
		p.say(message, 0)
	}
	return true
}

func (p *player) say(message wire.Message, lateness time.Duration) {
	w := p.w
	p.up.add(w.now+w.latency[p.side]+lateness, func() {
		if appeal := message.Appeal; w.handicap == noCatchUp && appeal != nil && appeal.Signed != nil && int(appeal.Signed.Frames) > w.uploaded(1-p.side) {
			message.Appeal = &wire.Appeal{Ruling: appeal.Ruling}
		}
		if err := p.member.Message(w.time(), message); err != nil {
			w.note(fmt.Sprintf("the relay refuses a message of player %d: %v", p.side, err))
		}
	})
}

// SendLive implements refclient.Relay. A cheat uploads by messages alone.
func (p *player) SendLive(payload []byte) {
	if p.cheat != nil {
		return
	}
	w, payload := p.w, slices.Clone(payload)
	p.liveUp.add(w.now+w.latency[p.side], func() {
		if opponent, newest, _ := p.port.Live(w.time(), payload); opponent != nil {
			inputs, _ := wire.ParseLive(newest, matchID)
			opponent.liveDown.add(w.now+w.latency[opponent.side], func() { opponent.status.Take(wire.Message{Inputs: inputs}) })
		}
	})
}

// Send implements room.Conn.
func (p *player) Send(message wire.Message) {
	if ruling := message.Ruling; ruling != nil {
		p.w.note(fmt.Sprintf("player %d is sent ruling %d on frame %d, final %v", p.side, ruling.Number, ruling.Frames, ruling.Final))
	}
	p.down.add(p.w.now+p.w.latency[p.side], func() {
		if message.Began != nil {
			p.misled = !p.playedAsMade(len(p.w.players[1-p.side].made))
			p.status.Begin(message.Began)
			p.returning = false
		} else {
			p.status.Take(message)
		}
		if agreed := message.Agreed; agreed != nil && agreed.Receipt != nil {
			p.receipted = p.status.OpponentInputs[:agreed.Frames]
		}
	})
}

// SendPieces implements room.Conn. The state of a brawl is too small for any.
func (p *player) SendPieces([]byte) {}

// SendingPieces implements room.Conn.
func (p *player) SendingPieces() bool { return false }

// Congested implements room.Conn.
func (p *player) Congested() bool { return false }

// Chunks implements room.Conn.
func (p *player) Chunks() (asked, unacknowledged int) { return 0, 0 }

// Address implements room.Conn.
func (p *player) Address() netip.Addr { return netip.Addr{} }

// Closing implements room.Conn.
func (p *player) Closing() bool { return false }

// Silence implements room.Conn.
func (p *player) Silence(time.Time) time.Duration { return p.w.now - p.heardAt }
