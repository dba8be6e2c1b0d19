// Package lobby takes a player through a visit online: connecting, waiting, accepting an opponent,
// and one match after another. No method blocks, so that a window can poll it.
package lobby

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// Purpose is what a visit is for.
type Purpose int

// The purposes. All but Host and Join are at a relay.
const (
	Room Purpose = iota
	Queue
	Spectate
	Rejoin
	Host
	Join
)

// Phase is how far a visit has got.
type Phase int

// The phases.
const (
	Connecting Phase = iota
	// Waiting is any time between matches that no other phase names.
	Waiting
	// Offered is when a new opponent is ready, and the link to them is to be accepted or declined.
	Offered
	// Starting is when we have accepted, and the opponent has yet to.
	Starting
	// Playing has a Match, or for a spectator a Broadcast.
	Playing
	// Ended has an Err.
	Ended
)

// Config is everything about a visit.
type Config struct {
	Purpose Purpose
	// Address is the relay's, the host's, or the one to listen on. Code is a room's, or empty for a new one.
	Address, Code string

	Roster  *roster.Roster
	Profile profile.Dir
	// Options and Relay get their key and journal from the profile.
	Options netplay.Options
	Relay   netplay.RelayConfig
	Choice  duel.Choice
	// After, unless nil, is closed once the last visit has freed the profile and its port.
	After <-chan struct{}
	// Now dates replays.
	Now func() time.Time
	// Log is called from several goroutines.
	Log func(line string)
}

// Visit belongs to one goroutine. Its exported fields, but for Delay, are only to be read.
type Visit struct {
	Config
	Phase Phase
	// Delay is the input delay of the next match, or netplay.AutoDelay.
	Delay int
	Ready bool
	// Guest is set if another window has the profile, so that this one plays under a throwaway key.
	Guest bool
	// Notice says what last went wrong, until the player tries again.
	Notice string
	// Err is why the visit has Ended.
	Err error
	// Match or Broadcast is the one being played, or the last.
	Match     *Match
	Broadcast *Broadcast

	ctx     context.Context
	leave   context.CancelFunc
	step    *step
	workers sync.WaitGroup
	// page is the address of the relay's game for browsers, and hostAddress our own on this network.
	page        atomic.Pointer[string]
	hostAddress string

	profile  *profile.Profile
	listener *netplay.Listener
	relay    *netplay.Relay
	venue    online.Venue
	// conn leads to the opponent, once we have met them.
	conn      *netplay.Conn
	offer     [2][]byte
	offeredAt time.Time
	queuedAt  time.Time
	declined  [][32]byte
	// placed is set while we have a room or a place in the queue.
	placed bool
	wins   [2]int
	// classic is set once an opponent has turned out to have that pack, until the player switches to it.
	classic *roster.Roster
}

// step is the one thing that a visit waits for. Its work runs on a goroutine, and returns what the
// visit's own is to do next.
type step struct {
	cancel context.CancelFunc
	done   chan struct{}
	next   func()
}

// begin gives up the present step, whose outcome must be one that can be dropped.
func (v *Visit) begin(work func(context.Context) (next func())) {
	last := v.step
	ctx, cancel := context.WithCancel(v.ctx)
	s := &step{cancel: cancel, done: make(chan struct{})}
	v.step = s
	v.workers.Go(func() {
		defer close(s.done)
		defer cancel()
		if last != nil {
			last.cancel()
			<-last.done
		}
		s.next = work(ctx)
	})
}

// Start begins connecting. Call Close in the end, whatever happens.
func Start(config Config) *Visit {
	v := &Visit{Config: config, Delay: netplay.AutoDelay}
	v.ctx, v.leave = context.WithCancel(context.Background())
	v.begin(func(context.Context) func() {
		if config.After != nil {
			<-config.After
		}
		opened, err := config.Profile.Open()
		return func() { v.connect(opened, err) }
	})
	return v
}

// Update moves the visit on. A Match or a Broadcast is updated by itself.
func (v *Visit) Update() {
	if s := v.step; s != nil {
		select {
		case <-s.done:
			v.step = nil
			s.next()
		default:
		}
	}
	switch v.Phase {
	case Waiting:
		v.tend()
	case Offered:
		if err := v.conn.Err(); err != nil {
			v.recover(err)
		} else if left, limited := v.TimeToAccept(); limited && left <= 0 {
			v.Notice = "You did not accept in time, so you have left the queue."
			v.stopSearching()
		}
	case Playing:
		v.conclude()
	}
}

func (v *Visit) end(err error) {
	v.Phase, v.Err, v.Ready = Ended, err, false
}

// Close leaves any match, and frees everything in the background. The visit must not be used again.
// The channel is closed when all is freed.
func (v *Visit) Close() <-chan struct{} {
	v.leave()
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		// What a step has made reaches the fields only through its next, which may begin another.
		for s := v.step; s != nil; s = v.step {
			<-s.done
			v.step = nil
			s.next()
		}
		v.workers.Wait()
		if err := v.release(); err != nil {
			v.Log(err.Error())
		}
	}()
	return closed
}

func (v *Visit) release() (err error) {
	if v.Match != nil {
		v.Match.finish()
		err = v.Match.Unsaved
	}
	if v.listener != nil {
		err = errors.Join(err, v.listener.Close())
	}
	if v.venue != nil {
		err = errors.Join(err, v.venue.Close())
	}
	if v.profile != nil {
		err = errors.Join(err, v.profile.Close())
	}
	return err
}

// Room describes the players. Before there is any room it has only us.
func (v *Visit) Room() netplay.Room {
	room := netplay.Room{}
	if v.venue != nil {
		room = v.venue.Room()
	}
	if v.relay == nil {
		room.Seats[0].Wins, room.Seats[1].Wins = v.wins[0], v.wins[1]
	}
	if v.Purpose == Spectate {
		return room
	}
	room.Player = max(room.Player, 0)
	ours := &room.Seats[room.Player]
	ours.Taken, ours.Name, ours.Choice, ours.Ready = true, v.Options.Name, v.Choice.Encode(), v.Ready || v.Phase == Starting
	return room
}

// Opposed reports whether the other seat is taken.
func (v *Visit) Opposed() bool {
	seats := v.Room().Seats
	return seats[0].Taken && seats[1].Taken
}

// Link describes the connection to the opponent, if we have met them, and suggests a delay for it.
func (v *Visit) Link() (stats netplay.Stats, delay int, met bool) {
	if v.conn == nil || v.conn.Err() != nil {
		return stats, 0, false
	}
	stats = v.conn.Stats()
	return stats, rollback.Config{Window: window, Period: rollback.DefaultPeriod}.SuggestDelay(stats.RoundTrip, stats.Jitter), true
}

// RelayLink describes the connection to the relay, if there is one.
func (v *Visit) RelayLink() (stats netplay.Stats, connected bool) {
	if v.relay == nil {
		return stats, false
	}
	return v.relay.Stats(), true
}

// Reconnecting reports that the relay has gone quiet, and is being looked for.
func (v *Visit) Reconnecting() bool { return v.relay != nil && v.relay.Stats().Reconnecting }

// Say sends a line of chat.
func (v *Visit) Say(text string) error {
	if v.venue == nil || v.relay != nil && (!v.placed || v.relay.Room().Queued) {
		return errors.New("there is nobody to hear it yet")
	}
	return v.venue.Say(text)
}

// Status says what is being waited for.
func (v *Visit) Status() string {
	room := v.Room()
	switch {
	case v.Phase == Connecting && v.relay != nil:
		return "Rejoining your match"
	case v.Phase == Connecting:
		return "Connecting to " + v.Address
	case v.Reconnecting():
		return "The relay does not answer. Reconnecting to it."
	case v.Phase == Offered:
		return "Your opponent is here. Look at the connection, then accept or decline."
	case v.Phase == Starting:
		return "Waiting for your opponent to accept"
	case v.Notice != "":
		return v.Notice
	case v.Purpose == Spectate:
		return "Waiting for the next match. " + room.Notice
	case v.listener != nil:
		return fmt.Sprintf("Waiting for an opponent on UDP port %d", v.listener.Addr().(*net.UDPAddr).Port)
	case v.Purpose == Queue && !v.Ready && !v.Opposed():
		return "Choose your fighter, then search. " + room.Notice
	case room.Queued && room.Notice == "":
		return fmt.Sprintf("Looking for an opponent in the queue: %v", time.Since(v.queuedAt).Truncate(time.Second))
	case v.Ready || !v.Opposed():
		return online.DescribeWait(room)
	case room.Seats[1-room.Player].Ready:
		return "Your opponent is ready. " + room.Notice
	}
	return "Choose your fighter, then get ready. " + room.Notice
}

// Unfinished reports whether the profile was in a match so lately that it may still be rejoined.
func Unfinished(dir profile.Dir) bool {
	const longestWait = 2 * time.Minute
	journal, err := os.Stat(dir.Journal())
	return err == nil && time.Since(journal.ModTime()) < longestWait
}
