package lobby

import (
	"net/netip"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/room"
	"github.com/backstep/backstep/relay/internal/tournamenthost"
)

// A tournament's match is played in an ordinary room, with a code that only its set's two entrants may enter by.

// Tournaments is this relay's host of them, for the caller to start and stop.
func (l *Lobby) Tournaments() *tournamenthost.Host { return l.tournaments }

func isSetRoom(code string) bool {
	_, ok := wire.ParseSetRoom(code)
	return ok
}

// findSetRoom is findRoom for an entrant who answers a call.
func (e entering) findSetRoom(now time.Time) {
	host, m := e.lobby.tournaments, e.client.member
	called, _ := wire.ParseSetRoom(e.Code)
	if side := host.Seat(called, m.Key, m.Hello); side > 0 && !e.Watch {
		*e.Enter = wire.Enter{Code: e.Code, Again: e.Again, Side: side}
		e.findRoom(now)
		return
	}
	host.Refresh() // another relay may have called the player before this one has read of it
	if e.Watch || !e.retryLater(now, e.findSetRoom) {
		m.Deny(wire.CauseNoRoom, "you are not called to that match of the tournament")
	}
}

// refuseOneSidedLimit keeps an entrant from cutting matches short as draws, which the better seed would gain by. It
// reports whether it has refused.
func refuseOneSidedLimit(from *room.Member, begin *wire.Begin) bool {
	r := from.Room()
	if !from.Seated() || r.Match() != nil || begin.Frames == 0 || begin.Limited || !isSetRoom(r.Code) {
		return false
	}
	for _, m := range r.Players() {
		m.Send(wire.Message{Began: &wire.Began{Match: begin.Match, Refusal: "a tournament's match has a frame limit only if both players ask for the same"}})
	}
	return true
}

func (l *Lobby) sweepTournaments(now time.Time, slow bool) {
	l.tournaments.Sweep(now, slow)
	if !slow {
		return
	}
	for r := range l.directory.Rooms() {
		match := r.Match()
		if match == nil || match.Closing() {
			continue
		}
		if called, ok := wire.ParseSetRoom(r.Code); ok && l.tournaments.CalledOff(called) {
			match.Cut()
			if match.Verdict.Kind == wire.VerdictUnverified {
				match.Verdict.Reason = "the match was stopped, since it no longer counts in the tournament"
			}
			r.Cut(now)
			l.applyChanges(r)
		}
	}
}

func (l *Lobby) noteSetVerdict(code string) {
	if called, ok := wire.ParseSetRoom(code); ok {
		l.tournaments.Played(called)
	}
}

// hostsLobby is the lobby as a tournamenthost.Lobby.
type hostsLobby struct{ lobby *Lobby }

func (h hostsLobby) CanSeat() bool {
	l := h.lobby
	return !l.Draining() && l.cluster.Err() == nil && l.freeRooms() > 0 && !l.config.ArchiveFailing()
}

func (h hostsLobby) Presence(now time.Time, code string) tournamenthost.Presence {
	r := h.lobby.directory.ByCode(code)
	if r == nil {
		return tournamenthost.Presence{}
	}
	return tournamenthost.Presence{Playing: r.Match() != nil || r.Moving, Ready: r.Ready(now)}
}

func (h hostsLobby) ClaimRoom(code string, done func(ours bool)) {
	if !h.lobby.cluster.Shared() {
		done(true)
		return
	}
	h.lobby.cluster.FindRoom(code, true, func(owner cluster.Owner) { done(owner.Kind == cluster.ThisRelay) })
}

func (h hostsLobby) ReleaseRoom(code string) { h.lobby.releaseCode(code) }

func (h hostsLobby) Referees(game string, rules int) bool {
	return h.lobby.config.Opener(game, rules) != nil
}

func (h hostsLobby) KeyBanned(key [32]byte) bool {
	_, banned := h.lobby.config.Records.Banned(key, netip.Addr{})
	return banned
}
