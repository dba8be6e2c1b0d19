package lobby

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
)

const (
	// proposalLife is less than a player waits for the answer to its Begin.
	proposalLife = 10 * time.Second
	// storingTime is how long a verdict waits to be stored and rated, before it is told without.
	storingTime = 1500 * time.Millisecond
	// endingLife is as long as a player's journal is good.
	endingLife = 5 * time.Minute
)

type proposal struct {
	*wire.Begin
	at time.Time
}

// comparison is of two openings whose bytes differ. Reading them is slow, so it has a goroutine.
type comparison struct {
	begins [2]proposal
	same   chan bool
}

// ending is a closed match's verdict.
type ending struct {
	verdict wire.Verdict
	outcome store.Outcome
	at      time.Time
	players [2]*member // until they are told
}

func (e *ending) message(side int) wire.Message {
	verdict := e.verdict
	verdict.Rated, verdict.Rating, verdict.Change = e.outcome.Rated, e.outcome.Rating[side], e.outcome.Change[side]
	return wire.Message{Verdict: &verdict}
}

func (l *Lobby) begin(now time.Time, m *member, begin *wire.Begin) {
	if r := m.room; r.running() {
		r.match.Resign(m.side)
	}
	m.room.begins[m.side] = proposal{begin, now}
	l.beginIfAgreed(now, m.room)
}

func (l *Lobby) beginIfAgreed(now time.Time, r *room) {
	a, b := r.begins[0], r.begins[1]
	if a.Begin == nil || b.Begin == nil || a.Match != b.Match || a.at.Sub(b.at).Abs() > proposalLife || r.running() || r.pairing == 0 {
		return
	}
	same, known := r.sameOpenings()
	if !known {
		return
	}
	r.begins = [2]proposal{}
	rules := r.seats[0].client.Hello.MatchRules(a.Rules)
	if a.State != b.State || a.Frames != b.Frames || rules != r.seats[1].client.Hello.MatchRules(b.Rules) || !same {
		for _, m := range r.seats {
			m.client.Send(wire.Message{Began: &wire.Began{Match: a.Match, Refusal: "you and the opponent gave the relay different accounts of the match"}})
		}
		return
	}
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	terms := referee.Terms{
		ID: hex.EncodeToString(id[:]), Date: now.Unix(), Number: a.Match, Pairing: r.pairing, Code: r.code,
		Game: r.hello.Game, Rules: rules, State: a.State, Frames: a.Frames,
		// Or one player could cut short, as draws, the matches that go badly.
		Ranked: r.code == "" && (a.Frames == 0 || a.Limited && b.Limited),
	}
	if l.service.Shared() {
		terms.Relay = l.service.Name()
	}
	for side, m := range r.seats {
		terms.Parties[side] = referee.Party{Key: m.client.Key[:], SigningKey: m.client.Hello.SigningKey, Name: m.client.Hello.Name, Wins: r.wins[side]}
	}
	l.open(r, terms, a.Opening)
	l.config.Log.Info("match began", "match", terms.ID, "game", terms.Game, "ranked", terms.Ranked)
	l.attach(r.seats[0], wire.Return{Opening: a.Opening})
	l.attach(r.seats[1], wire.Return{Opening: b.Opening})
}

// sameOpenings compares the players' openings. If the answer is not yet known, a later sweep asks again.
func (r *room) sameOpenings() (same, known bool) {
	a, b := r.begins[0].Opening, r.begins[1].Opening
	if bytes.Equal(a, b) {
		return true, true
	}
	if r.comparing == nil {
		result := make(chan bool, 1)
		r.comparing = &comparison{r.begins, result}
		go func() { result <- wire.SameOpening(a, b) }()
	}
	select {
	case same = <-r.comparing.same:
		known = r.comparing.begins == r.begins
		r.comparing = nil
	default:
	}
	return same, known
}

func (l *Lobby) open(r *room, terms referee.Terms, opening []byte) {
	r.match, r.listed, r.starting, r.started = referee.New(terms, opening, l.config.Opener(terms.Game, terms.Rules)), false, false, true
	l.byMatch[terms.ID] = r
	for _, party := range terms.Parties {
		// An old ticket must not take its other player out of a newer match.
		if key := [32]byte(party.Key); l.held[key] == nil {
			l.held[key] = r
		}
	}
}

// attach tells a seated player of its match.
func (l *Lobby) attach(m *member, back wire.Return) {
	match := m.room.match
	match.Seat(m.side, back)
	// Each player returns with the opening as they encoded it.
	ticket, digest := match.Terms, sha256.Sum256(back.Opening)
	ticket.Opening = digest[:]
	m.playing, m.feed, l.held[m.client.Key] = match, cursor{}, m.room
	m.client.Send(wire.Message{Began: &wire.Began{
		Match: match.Terms.Number, ID: match.Terms.ID, Date: match.Terms.Date, Refereed: match.Refereed(),
		Opponent: match.Terms.Parties[1-m.side].SigningKey, Ticket: seal(l, forMatch, ticket), Uploaded: match.Tape.Frames(m.side),
	}})
}

// Live takes a player's newest inputs, and passes them on at once.
func (l *Lobby) Live(client *gate.Client, payload []byte) bool {
	m := l.members[client]
	if m == nil || m.playing == nil || m.playing.Verdict != nil {
		return false
	}
	match, had := m.playing, m.playing.Tape.Frames(m.side)
	inputs, err := wire.ParseLive(payload, match.Terms.ID)
	if err != nil || match.Message(time.Now(), m.side, wire.Message{Inputs: inputs}) != nil {
		return false
	}
	if other, frames := m.opponent(), match.Tape.Frames(m.side); other != nil && other.playing == match && frames > had {
		newest, _ := match.Tape.Slice(m.side, max(frames-wire.LiveFrames, 0), frames)
		other.client.Live(newest.AppendLive(nil, match.Terms.ID))
	}
	return true
}

func (l *Lobby) sweepMatch(now time.Time, r *room) {
	for side, begin := range r.begins {
		if begin.Begin != nil && now.Sub(begin.at) > proposalLife {
			r.begins[side] = proposal{}
		}
	}
	l.beginIfAgreed(now, r)
	match := r.match
	if match == nil {
		return
	}
	var heard [2]bool
	for side, m := range r.seats {
		heard[side] = m != nil && m.client.Silence(now) < 2*referee.SweepSpacing
	}
	if match.Sweep(heard); match.Facts != nil && !r.listed {
		r.listed = true
		l.config.Books.Began(match)
	}
	for side, m := range r.seats {
		for _, message := range match.Take(side) {
			if m != nil && m.playing == match {
				m.pump()
				m.client.Send(message)
			}
		}
	}
	if match.Verdict != nil {
		l.closeMatch(now, r)
	} else {
		l.checkOwner(now, r)
	}
}

// forget frees a room of its match.
func (l *Lobby) forget(r *room) {
	delete(l.byMatch, r.match.Terms.ID)
	for _, party := range r.match.Terms.Parties {
		if key := [32]byte(party.Key); l.held[key] == r {
			delete(l.held, key)
		}
	}
	r.match = nil
}

func (l *Lobby) closeMatch(now time.Time, r *room) {
	match, verdict := r.match, r.match.Verdict
	l.forget(r)
	if match.Failure != nil {
		l.config.Log.Error("the referee was dismissed", "match", verdict.ID, "error", match.Failure)
	}
	l.config.Log.Info("match ended", "match", verdict.ID, "verdict", verdict.Kind, "winner", verdict.End.Winner,
		"blame", verdict.Blame, "frames", verdict.End.Frames, "reason", verdict.Reason)

	e := &ending{verdict: *verdict, at: now, players: r.seats}
	l.ended[verdict.ID], l.telling[e] = e, struct{}{}
	if match.Disowned {
		l.tellVerdict(e)
	} else {
		l.config.Books.Ended(match, func(outcome store.Outcome) {
			e.outcome = outcome
			l.tellVerdict(e)
		})
	}

	if end := verdict.End; end.Winner > 0 && (end.Outcome == rollback.OutcomeFinished || verdict.Blame > 0) {
		r.wins[end.Winner-1]++
	}
	for side, m := range r.seats {
		if m == nil {
			l.vacate(r, side)
		}
	}
	if r.wantsReset && r.pairing != 0 {
		r.renew()
	}
	r.changed()
	l.startIfReady(r)
	l.beginIfAgreed(now, r)
	l.tidy(r)
}

func (l *Lobby) tellVerdict(e *ending) {
	for side, m := range e.players {
		if m != nil {
			m.client.Send(e.message(side))
		}
	}
	e.players = [2]*member{}
	delete(l.telling, e)
}

func (l *Lobby) sweepEndings(now time.Time) {
	for e := range l.telling {
		if now.Sub(e.at) > storingTime {
			l.tellVerdict(e)
		}
	}
	if l.sweeps%banSweeps != 0 {
		return
	}
	for id, e := range l.ended {
		if now.Sub(e.at) > endingLife {
			delete(l.ended, id)
		}
	}
}

// CloseMatches ends every running match where it stands. Unless it was decided its players are not
// told, since those who have a direct path can play on.
func (l *Lobby) CloseMatches() {
	for _, r := range l.byMatch {
		match := r.match
		match.Cut()
		l.closeMatch(time.Now(), r)
		if e := l.ended[match.Terms.ID]; match.Verdict.Kind == wire.VerdictUnverified {
			e.players = [2]*member{}
		}
	}
	for e := range l.telling { // there will be no later chance
		l.tellVerdict(e)
	}
}
