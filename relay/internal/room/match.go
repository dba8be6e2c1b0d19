package room

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/rollback"
)

// proposalLife is less than a player waits for the answer to its Begin.
const proposalLife = 10 * time.Second

// proposal is a player's Begin, which waits for the opponent's.
type proposal struct {
	*wire.Begin
	rules int
	at    time.Time
}

// comparison is of two openings whose bytes differ. Reading them is slow, so it has a goroutine of its own.
type comparison struct {
	of   [2]*proposal
	same chan bool
}

func (r *Room) propose(now time.Time, m *Member, begin *wire.Begin) {
	if r.match != nil {
		r.match.Resign(m.seat)
	}
	r.seats[m.seat].begin = &proposal{begin, m.Hello.MatchRules(begin.Rules), now}
	r.beginIfAgreed(now)
}

func (r *Room) dropProposals() {
	for i := range r.seats {
		r.seats[i].begin = nil
	}
}

func (r *Room) sweepProposals(now time.Time) {
	for i, s := range r.seats {
		if s.begin != nil && now.Sub(s.begin.at) > proposalLife {
			r.seats[i].begin = nil
		}
	}
	r.beginIfAgreed(now)
}

func (r *Room) beginIfAgreed(now time.Time) {
	a, b := r.seats[0].begin, r.seats[1].begin
	if a == nil || b == nil || a.Match != b.Match || r.phase != Paired && r.phase != Starting {
		return
	}
	if r.lounge != nil && r.phase != Starting { // two players may not play on once their set is over
		return
	}
	same, known := r.sameOpenings(a, b)
	if !known {
		return
	}
	r.dropProposals()
	if !same || a.State != b.State || a.Frames != b.Frames || a.rules != b.rules {
		for _, m := range r.Players() {
			m.conn.Send(wire.Message{Began: &wire.Began{Match: a.Match, Refusal: "you and the opponent gave the relay different accounts of the match"}})
		}
		return
	}
	r.open(r.newTerms(now, a, b), a.Opening, false)
	r.attach(r.seats[0].member, wire.Return{Opening: a.Opening})
	r.attach(r.seats[1].member, wire.Return{Opening: b.Opening})
}

// sameOpenings compares two proposals' openings. If the answer is not yet known, a later sweep asks again.
func (r *Room) sameOpenings(a, b *proposal) (same, known bool) {
	if bytes.Equal(a.Opening, b.Opening) {
		return true, true
	}
	if r.comparison == nil {
		result := make(chan bool, 1)
		r.comparison = &comparison{[2]*proposal{a, b}, result}
		go func() { result <- wire.SameOpening(a.Opening, b.Opening) }()
	}
	select {
	case same = <-r.comparison.same:
		known = r.comparison.of == [2]*proposal{a, b}
		r.comparison = nil
	default:
	}
	return same, known
}

func (r *Room) newTerms(now time.Time, a, b *proposal) referee.Terms {
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	terms := referee.Terms{
		ID: hex.EncodeToString(id[:]), Date: now.Unix(), Number: a.Match, Pairing: r.pairing, Relay: r.config.Relay, Code: r.Code,
		Game: r.firstHello.Game, Rules: a.rules, State: a.State, Frames: a.Frames,
		// Both must have asked for any limit, or one player could cut short, as draws, the matches that go badly.
		Ranked:   r.Code == "" && (a.Frames == 0 || a.Limited && b.Limited),
		SignSeen: true,
	}
	for i, s := range r.seats {
		terms.SignSeen = terms.SignSeen && s.member.Hello.Features.Has(wire.FeatureEvidence)
		terms.Players[i] = referee.Identity{Key: s.member.Key[:], SigningKey: s.member.Hello.SigningKey, Name: s.member.Hello.Name, Wins: s.wins}
	}
	return terms
}

func (r *Room) open(terms referee.Terms, opening []byte, resumed bool) {
	r.phase = Playing
	r.match = referee.New(terms, opening, r.config.Opener(terms.Game, terms.Rules))
	r.matches++
	r.events = append(r.events, MatchBegan{r.match, resumed})
}

// Resume starts a match from a ticket, in a room with no players. They come by Rejoin, and upload their
// inputs again.
func (r *Room) Resume(terms referee.Terms, opening []byte) {
	r.pairing = terms.Pairing
	for i, player := range terms.Players {
		r.seats[i].wins = player.Wins
	}
	r.open(terms, opening, true)
}

// Rejoin gives a player of the running match its seat again. It reports false if it is too late for that.
func (r *Room) Rejoin(m *Member, back wire.Return) bool {
	player := r.match.Terms.PlayerWith(m.Key)
	if r.match.Resigned(player) || !r.match.Refereed() && r.match.Closing() {
		return false
	}
	// The opponent may have left with more inputs made, and the player must then catch up to win. A client that
	// has started anew plays only if it is given a pairing.
	if back.Fresh && r.pairing == 0 {
		r.pairing = r.match.Terms.Pairing
	}
	r.Sit(m, player)
	r.rejoinLounge(m)
	r.attach(m, back)
	m.SendState()
	m.sendInputs()
	return true
}

// attach tells a seated player of its match. Each player's ticket is for the opening as that player encoded it.
func (r *Room) attach(m *Member, back wire.Return) {
	match, terms := r.match, r.match.Terms
	match.Seat(m.seat, back, m.Hello.Features)
	if receipt, ok := r.config.Signer.ReadReceipt(back.Receipt); ok {
		match.TakeReceipt(receipt)
	}
	m.match, m.sent = match, [2]int32{}
	m.conn.Send(wire.Message{Began: &wire.Began{
		Match: terms.Number, ID: terms.ID, Date: terms.Date, Refereed: match.Refereed(),
		Opponent: terms.Players[opponentOf(m.seat)].SigningKey, Ticket: r.config.Signer.SignTicket(terms, back.Opening),
		Uploaded: match.Log.Snapshot()[m.seat].Frames(), SignSeen: terms.SignSeen,
	}})
}

// Resign gives up the running match for a member who is one of its players, whether or not it is in its seat.
func (r *Room) Resign(m *Member) {
	player := r.match.Terms.PlayerWith(m.Key)
	if r.match.Resigned(player) {
		return
	}
	r.match.Resign(player)
	if r.seats[player].member != m {
		r.vacate(player)
		r.SendState()
	}
}

func (r *Room) sweepMatch(now time.Time) {
	match := r.match
	if match == nil {
		return
	}
	var heard [2]bool
	for i, s := range r.seats {
		heard[i] = s.member != nil && s.member.conn.Silence(now) < 2*referee.SweepSpacing
	}
	wasOpened := match.Facts != nil
	match.Sweep(heard)
	if !wasOpened && match.Facts != nil && match.Verdict == nil {
		r.events = append(r.events, MatchOpened{match})
	}
	for i, s := range r.seats {
		for _, message := range match.TakeMessages(rollback.Player(i)) {
			if s.member != nil {
				r.addReceipt(s.member.seat, message.Agreed)
				s.member.sendInputs() // a ruling needs the inputs that led to it
				s.member.sendFromReferee(message)
			}
		}
	}
	if match.Verdict != nil {
		r.closeMatch(now)
	}
}

func (r *Room) addReceipt(player rollback.Player, agreed *wire.Agreed) {
	if agreed == nil {
		return
	}
	if receipt, needed := r.match.Receipt(player, agreed.Frames); needed {
		agreed.Receipt = r.config.Signer.SignReceipt(receipt)
	}
}

// Cut ends the running match where it stands, because the relay is stopping.
func (r *Room) Cut(now time.Time) {
	r.match.Cut()
	r.dropProposals()
	r.closeMatch(now)
}

func (r *Room) closeMatch(now time.Time) {
	ended, verdict := MatchEnded{Match: r.match}, r.match.Verdict
	for _, s := range r.seats {
		ended.Players = append(ended.Players, s.member)
	}
	r.events = append(r.events, ended)
	r.phase, r.match = Paired, nil
	if r.pairing == 0 {
		r.phase = Open
	}

	winner := rollback.NoPlayer
	if end := verdict.End; end.Winner > 0 && (end.Outcome == rollback.OutcomeFinished || verdict.Blame > 0) {
		winner = wire.PlayerOf(end.Winner)
		r.seats[winner].wins++
	}
	if r.lounge != nil {
		r.lounge.MatchEnded(now, winner)
	}
	for i, m := range ended.Players {
		if m == nil {
			r.vacate(rollback.Player(i))
		}
	}
	if r.resetAfterMatch && r.phase == Paired {
		r.newPairing(now)
	}
	r.SendState()
	r.startIfReady(now)
	r.beginIfAgreed(now)
}

// HasSilentPlayer reports whether a seat is empty, or its member has not been heard for that long.
func (r *Room) HasSilentPlayer(now time.Time, silence time.Duration) bool {
	return slices.ContainsFunc(r.seats, func(s seat) bool { return s.member == nil || s.member.conn.Silence(now) > silence })
}

// CanMove reports whether the room would lose nothing by going to another relay now. A match that is about
// to begin or to get its verdict would, and one that lacks a player would lose that player's forfeit clock.
func (r *Room) CanMove(now time.Time) bool {
	switch r.phase {
	case Starting:
		return now.Sub(r.since) > proposalLife
	case Playing:
		return !r.match.Closing() && r.Full()
	}
	return true
}
