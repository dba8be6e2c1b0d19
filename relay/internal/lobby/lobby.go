// Package lobby answers a client's requests for somewhere to be: a room, a group's room, the queue, or its seat in a match
// again. It connects the parts that do the work: rooms, the directory, the matchmaker, the cluster and the
// routes of packets. Package session takes a bye and any unknown message, and gives the rest to Lobby.Message.
//
// A Lobby and those parts belong to one goroutine, which never waits for a socket, a disk or the database.
// No packet between two players passes through it.
package lobby

import (
	"log/slog"
	"net/netip"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/cluster"
	"github.com/backstep/backstep/relay/internal/directory"
	"github.com/backstep/backstep/relay/internal/friends"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/grouproom"
	"github.com/backstep/backstep/relay/internal/matchmaker"
	"github.com/backstep/backstep/relay/internal/modsync"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/room"
	"github.com/backstep/backstep/relay/internal/session"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/relay/internal/token"
	"github.com/backstep/backstep/relay/internal/tournamenthost"
)

const (
	// slowSweeps spaces out the checks that can wait a few seconds.
	slowSweeps = 30

	drainingText     = "the relay is shutting down; try again shortly"
	noSpaceText      = "the relay is full: it has no space for another room; try again later, or use another"
	tooManyTriesText = "too many tries at rooms from your address; wait a few seconds"
	unavailableText  = "the relay's database is away, so it cannot seat anyone for now; try again in a minute"
)

// Records keeps what outlasts a match. Its methods do not wait, and call back on the lobby's goroutine.
type Records interface {
	grouproom.Records
	// SpooledGroup is Spooled for a group.
	SpooledGroup(matchID string) (group store.Group, found bool)
	Began(match *referee.Match)
	// Ended calls kept once the players may hear the result, and stored once the database has it. Either may
	// come first, or never.
	Ended(match *referee.Match, kept func(), stored func(store.Outcome))
	// Suspended takes what there is of a match that the relay leaves unfinished as it stops.
	Suspended(match *referee.Match)
	// Spooled returns a result that is waiting for the database.
	Spooled(matchID string) (match store.Match, found bool)
	Standing(game string, key [32]byte, done func(store.Standing, error))
	Banned(key [32]byte, address netip.Addr) (ban store.Ban, banned bool)
}

// Config sets up a lobby.
type Config struct {
	MaxRooms, MaxSpectators int
	PackBytes               int
	Signer                  *token.Signer
	// Opener returns nil for a game that is not refereed.
	Opener func(game string, rules int) referee.Opener
	// NewWorker returns what a group's clock sends with.
	NewWorker func() *gate.Worker
	Records   Records
	Cluster   *cluster.Cluster
	Log       *slog.Logger

	Tournaments tournamenthost.Config
	// ArchiveFailing reports that results are not reaching the database.
	ArchiveFailing func() bool
	// Moderation is nil without a database.
	Moderation *modsync.Sync
}

// Lobby is a session.Handler and a cluster.Lobby.
type Lobby struct {
	config     Config
	roomConfig room.Config
	cluster    *cluster.Cluster

	clients    map[[32]byte]*client
	directory  *directory.Directory
	groups     groups
	queue      matchmaker.Queue
	searchedAt time.Time
	verdicts   verdicts
	visits     map[visitor]*visit
	presence   presence
	sweeps     int

	tournaments *tournamenthost.Host
}

// client is one that has said hello and been welcomed.
type client struct {
	session *session.Session
	member  *room.Member
	// group is its place in the last group's room that it entered, or nil.
	group *grouproom.Member
	// rtts are the client's own figures for the relays of a service.
	rtts wire.RTTs
	// entry is set from its request for the queue until it next leaves. It outlasts a pairing that fails.
	entry *matchmaker.Entry
	// request is nil unless the client's latest request is waiting for an answer.
	request *request
	// returned is set once it has sent a Return, of which a connection gets one.
	returned bool
	// loungeTicket is one that it has brought, until it comes to a room.
	loungeTicket []byte
	// browsing is set once it has asked for overviews, of which overview is the last that it was sent.
	browsing bool
	overview wire.Overview

	moderated moderated
}

// New returns an empty lobby.
func New(config Config) *Lobby {
	l := &Lobby{
		config: config, cluster: config.Cluster, roomConfig: room.Config{Signer: config.Signer, Opener: config.Opener, PackBytes: config.PackBytes},
		clients: map[[32]byte]*client{}, directory: directory.New(), verdicts: newVerdicts(), visits: map[visitor]*visit{},
	}
	if l.cluster.Shared() {
		l.roomConfig.Relay = l.cluster.Name()
	}
	l.presence.friends = friends.NewTable(l.cluster.Shared())
	l.tournaments = tournamenthost.New(config.Tournaments, hostsLobby{l})
	l.groups = newGroups(grouproom.Config{
		Relay: l.roomConfig.Relay, MaxSpectators: config.MaxSpectators, Signer: config.Signer, Opener: config.Opener,
		NewWorker: config.NewWorker, Records: config.Records, Log: config.Log,
	})
	return l
}

// clientOf is nil for a session that was turned away or replaced.
func (l *Lobby) clientOf(s *session.Session) *client {
	if c := l.clients[s.Key]; c != nil && c.session == s {
		return c
	}
	return nil
}

// Message takes a client's message.
func (l *Lobby) Message(now time.Time, from *session.Session, message wire.Message) {
	c := l.clientOf(from)
	switch {
	case message.Hello != nil:
		l.greet(now, from)
	case c == nil || l.moderate(now, c, message):
	case message.Enter != nil:
		l.enter(now, c, message.Enter)
	case message.Queue != nil:
		l.enqueue(now, c, message.Queue)
	case message.Return != nil:
		l.rejoin(now, c, message.Return)
	case l.takePresenceMessage(now, c, message):
	case message.LoungeAction != nil && message.LoungeAction.Ticket != nil:
		c.loungeTicket = message.LoungeAction.Ticket
		l.restoreLounge(now, c, c.member.Room())
	case message.Leave != nil:
		l.giveUp(c)
	case message.Tournament != nil:
		l.tournaments.Request(now, from, from.Key, from.Hello, message.Tournament)
	case message.Begin != nil && refuseOneSidedLimit(c.member, message.Begin):
	case message.Group != nil && message.Group.Enter != nil:
		l.enterGroup(now, c, message.Group.Enter)
	case message.Group != nil || c.group.Room() != nil:
		c.group.Message(now, message)
	default:
		r := c.member.Room()
		if err := c.member.Message(now, message); err != nil {
			from.Close(wire.CauseProtocol, err.Error())
		}
		if message.Inputs == nil && message.Sum == nil { // most messages are these, which change nothing in a room
			l.applyChanges(r)
		}
	}
}

// greet gives a key that is already here to the newcomer, which is most likely the same player after
// a crash. One with a seat in a running match is let in even if the relay is full or draining.
func (l *Lobby) greet(now time.Time, s *session.Session) {
	former := l.clients[s.Key]
	if former != nil {
		former.session.Close(wire.CauseReplaced, "this player has connected to the relay from somewhere else")
		l.Gone(now, former.session)
	}
	if l.closeIfBanned(now, s) {
		return
	}
	expected := l.directory.ByPlayer(s.Key) != nil || l.groups.holding(now, s.Key) != nil
	switch overLimit := s.OverLimit(); {
	case overLimit != "" && former == nil && !expected:
		s.Close(wire.CauseRelayFull, overLimit)
	case l.Draining() && !expected && len(l.cluster.OthersAvailable()) == 0:
		s.Close(wire.CauseDraining, drainingText)
	default:
		l.clients[s.Key] = &client{session: s, member: room.NewMember(s.Key, s.Hello, s), moderated: newModerated(s)}
		l.applyName(l.clients[s.Key])
		if service := l.cluster.Service(); service != nil {
			s.Send(wire.Message{Service: service})
		}
		s.Welcome()
	}
}

// Gone frees all that a client held, but for its seat in a running match if it did not mean to go.
func (l *Lobby) Gone(_ time.Time, s *session.Session) {
	if c := l.clientOf(s); c != nil {
		l.remove(c)
	}
}

func (l *Lobby) remove(c *client) {
	if c.session.SaidBye() && (c.member.Seated() || c.member.InLounge() || c.group.Room() != nil) {
		l.giveUp(c)
	}
	l.leave(c)
	l.presence.friends.Remove(c.session.Key)
	l.tournaments.Gone(c.session)
	delete(l.clients, c.session.Key)
}

// giveUp is leave, and also resigns any match that holds a seat for the client.
func (l *Lobby) giveUp(c *client) {
	l.resignMatch(c)
	l.resignGroup(c.session.Key, nil)
	c.member.QuitLounge()
	l.leave(c)
}

func (l *Lobby) resignMatch(c *client) {
	if r := l.directory.ByPlayer(c.session.Key); r != nil {
		r.Resign(c.member)
		l.applyChanges(r)
	}
}

// leave takes a client out of its room or the queue, and drops any request that waits.
func (l *Lobby) leave(c *client) {
	r := c.member.Room()
	l.dequeue(c)
	c.request = nil
	c.member.Leave()
	c.group.Leave()
	c.session.Route.Set(route{})
	l.applyChanges(r)
}

// Sweep moves everything on in time. Call it every referee.SweepSpacing.
func (l *Lobby) Sweep(now time.Time) {
	l.sweeps++
	slow := l.sweeps%slowSweeps == 0
	for r := range l.directory.Rooms() {
		if r.Sweep(now) {
			l.applyChanges(r)
		}
		if slow {
			l.checkOwner(now, r)
		}
	}
	l.sweepGroups(now, slow)
	l.sweepTournaments(now, slow)
	l.verdicts.sweep(now, slow)
	l.forgetOldVisits(now)
	l.sweepPresence(now)
	if !l.cluster.Shared() && now.Sub(l.searchedAt) >= matchmaker.SearchSpacing {
		l.search(now)
	}
	if l.Draining() {
		l.drain(now)
	}
	for _, c := range l.clients {
		c.request.retryIfDue(now)
		if l.sweeps%enforceSweeps == 0 {
			l.enforce(now, c)
		}
		c.member.Update()
	}
}

// Counts describe a lobby.
type Counts struct {
	Rooms, Matches, Queued int
	// Unfinished counts what a relay that is stopping should wait for besides matches: spectators who have
	// more of a match to get, verdicts not yet sent, and clients that have yet to go to another relay.
	Unfinished int
	// Unsent counts the verdicts among those.
	Unsent int
}

// Counts describes the lobby.
func (l *Lobby) Counts() Counts {
	counts := Counts{Rooms: l.directory.RoomCount(), Matches: l.directory.MatchCount(), Queued: l.queue.Len(), Unsent: len(l.verdicts.unsent)}
	l.countGroups(&counts)
	counts.Unfinished = counts.Unsent
	handingOver := l.Draining() && len(l.cluster.OthersAvailable()) > 0
	for _, c := range l.clients {
		if handingOver || c.member.Watching() {
			counts.Unfinished++
		}
	}
	return counts
}

// MatchIDs returns those of the running matches.
func (l *Lobby) MatchIDs() []string {
	ids := slices.Collect(l.directory.MatchIDs())
	for r := range l.groups.names {
		if r.Phase() == grouproom.Running {
			ids = append(ids, r.ID())
		}
	}
	return ids
}
