package online

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/internal/contacts"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
)

// Mode is how a flow finds its match.
type Mode int

// The modes. All but Host and Join use a relay.
const (
	Room Mode = iota
	Queue
	Spectate
	Rejoin
	Host
	Join
	// Tournament follows the relay's tournaments, and answers their calls: see Entry.
	Tournament
	// Browse enters nothing. It stays Waiting, for the Overview and friends.
	Browse
)

// Phase is how far a flow has got. The package overview lists the transitions.
type Phase int

// The phases.
const (
	Connecting Phase = iota
	// Waiting is any time between matches that no other phase names.
	Waiting
	// Offered is when a new opponent is ready, and the player is to accept or decline the link to them.
	Offered
	// Starting is when we have accepted, and the opponent has yet to.
	Starting
	// Playing has a Match, or for a spectator a Broadcast.
	Playing
	// Ended has an Err, unless an Unattended flow had its match.
	Ended
)

// Config sets up a flow.
type Config struct {
	Mode Mode
	// Address is the relay's, the host's, or the one to listen on. Code is a room's, or empty for a new one.
	Address, Code string
	// MatchID is a running match for a spectator to watch, in place of a room's Code.
	MatchID string
	// TournamentID is the tournament to follow, or empty for the list. An Unattended flow enters it.
	TournamentID string
	// LoungeRules, unless nil, has a Room be a lounge. One that exists is entered as such anyway, and keeps its own.
	LoungeRules *netplay.LoungeRules
	// FirstGuest, unless zero, is the key of a friend to invite once the Room has been entered.
	FirstGuest [32]byte
	// Entered, if set, replaces dialing and entering a Room: it returns a relay that is in one already.
	Entered func(context.Context) (*netplay.Relay, error)
	// Unattended is for a command: always ready, accept at once, and stop after Matches matches, or one.
	Unattended bool
	Matches    int
	// NoLAN keeps a Host from being found by SearchLAN while it waits for a guest.
	NoLAN bool

	// Profile holds the relays' pinned keys, and gets any desync reports.
	Profile profile.Dir
	// OpenProfile has the flow lock the profile, and take from it the key, the journal and a file for
	// each replay. Otherwise those come from Options, Relay and MatchConfig.
	OpenProfile bool
	// After, unless nil, is awaited before the profile is opened: an earlier flow may still hold it.
	After <-chan struct{}
	// Contacts may be changed at any time. If nil, the profile's are read.
	Contacts *contacts.Book
	// Now dates the replays in the profile.
	Now func() time.Time

	// Packs are what Roster was loaded from. In a Room, an opponent can fetch those that Choice needs.
	Packs pack.Stack
	// Library, unless nil, keeps the packs that are fetched. The flow uses it only in its own methods.
	Library *pack.Library
	// AcceptPacks has an Unattended flow fetch what it lacks before it is ready.
	AcceptPacks bool

	Roster  *roster.Roster
	Choice  duel.Choice
	Options netplay.Options
	Relay   netplay.RelayConfig
	// QueueLimits gives the queue's MaxPing and Blocked.
	QueueLimits netplay.QueueConfig
	// MatchConfig needs no description of the game. Its Delay may be changed between matches.
	MatchConfig netplay.MatchConfig
	// Log must be set. It is called from several goroutines.
	Log func(line string)
}

// Flow is one player's time online. Its exported fields are only to be read, unless they say otherwise.
type Flow struct {
	Config
	Phase Phase
	Ready bool
	// Guest is set if another window has the profile, so that this one plays under a throwaway key.
	Guest bool
	// Notice says what last went wrong, until the player tries again.
	Notice string
	// Err is why the flow has Ended.
	Err error
	// Conn leads to the opponent, once we have met them.
	Conn *netplay.Conn
	// Match or Broadcast is the one being played, or the last.
	Match     *Match
	Broadcast *Broadcast
	// Watching is the latest match of others in our lounge, while we are Waiting and have no seat. The caller updates it.
	Watching *Broadcast
	// Spectator is nil unless StartSpectator has set it. The caller updates it.
	Spectator *Flow
	// Played counts our matches that have ended.
	Played int
	// Missed is the latest verdict that came for a match which had ended for us without one.
	Missed *netplay.MissedVerdict
	// Received is the latest pack that came from an opponent. Packs and Roster have it.
	Received *pack.Pack
	Entry    Entry

	ctx        context.Context
	cancel     context.CancelFunc
	task       *task
	goroutines sync.WaitGroup

	profile  *profile.Profile
	listener *netplay.Listener
	relay    *netplay.Relay
	lobby    lobby
	// entered is set while we have a room or a place in the queue.
	entered bool
	// choices are both players' for the match that was Offered.
	choices   [2][]byte
	offeredAt time.Time
	queuedAt  time.Time
	// directWins is the score by side. A relay keeps its own.
	directWins [2]int
	// classic is set once an opponent has turned out to have that pack, until the player switches to it.
	classic *roster.Roster
	sharing sharing
	social  social

	// webPage is the address of the relay's game for browsers, and hostAddress our own on this network.
	webPage     atomic.Pointer[string]
	hostAddress string
}

// task is the one blocking call that a flow is waiting for.
type task struct {
	cancel context.CancelFunc
	done   chan struct{}
	// then applies the outcome to the flow. It is set before done is closed.
	then func()
}

// startTask runs work on a new goroutine. Any task that still runs is cancelled, and its outcome dropped.
func (f *Flow) startTask(work func(context.Context) (then func())) {
	previous := f.task
	ctx, cancel := context.WithCancel(f.ctx)
	t := &task{cancel: cancel, done: make(chan struct{})}
	f.task = t
	f.goroutines.Go(func() {
		defer close(t.done)
		defer cancel()
		if previous != nil {
			previous.cancel()
			<-previous.done
		}
		t.then = work(ctx)
	})
}

// taskDone is nil, and so never ready, when there is no task.
func (f *Flow) taskDone() <-chan struct{} {
	if f.task == nil {
		return nil
	}
	return f.task.done
}

func (f *Flow) finishTask() {
	then := f.task.then
	f.task = nil
	then()
}

// Start begins connecting. Call Close in the end, whatever happens.
func Start(config Config) *Flow {
	f := &Flow{Config: config}
	f.Ready = f.Unattended && !f.awaitsPacks()
	f.ctx, f.cancel = context.WithCancel(context.Background())
	f.openContacts()
	if config.OpenProfile {
		f.openProfile()
	} else {
		f.connect()
	}
	return f
}

// Update moves the flow on. The caller updates the Match or the Broadcast itself.
func (f *Flow) Update() {
	select {
	case <-f.taskDone():
		f.finishTask()
	default:
	}
	f.checkMissedVerdict()
	f.updateTournament()
	f.updateContacts()
	f.updateWatching()
	switch f.Phase {
	case Waiting:
		f.updateWaiting()
	case Offered:
		f.updateOffered()
	case Playing:
		f.updatePlaying()
	}
}

// Wait blocks until a task has finished or ctx ends, for at most the limit. It paces a caller that has
// no display to do so.
func (f *Flow) Wait(ctx context.Context, limit time.Duration) {
	select {
	case <-f.taskDone():
	case <-ctx.Done():
	case <-time.After(limit):
	}
}

func (f *Flow) end(err error) {
	f.Phase = Ended
	f.Err = err
	f.Ready = false
}

// retryOrEnd applies the retry rules of the package overview to an error from before a match's start.
func (f *Flow) retryOrEnd(err error) {
	// A lounge closes the connection to the opponent when it seats another in their place.
	if errors.Is(err, net.ErrClosed) && f.InLounge() {
		err = fmt.Errorf("%w: the match did not start in time", netplay.ErrDisconnected)
	}
	opponentLeft := errors.Is(err, netplay.ErrDisconnected)
	matchRefused := errors.Is(err, netplay.ErrRefused) && f.Phase != Waiting
	connected := f.lobby != nil && f.lobby.Err() == nil
	f.Notice = Sentence(err)
	if offer, ok := errors.AsType[*classicError](err); ok {
		f.classic = offer.classic
		f.Notice = "Your opponent has the classic content. Switch to it to play them."
	}
	if f.Unattended && matchRefused {
		err = f.adviseOnPack(err)
	}
	f.Ready = f.Unattended && !f.awaitsPacks() || f.Mode == Queue && opponentLeft
	switch {
	case f.Mode == Tournament && f.ctx.Err() == nil && (f.Unattended || !connected || !matchRefused):
		f.awaitCall(err)
	case f.ctx.Err() != nil, f.Phase == Connecting, f.Unattended && !opponentLeft:
		f.end(err)
	case f.Mode == Host && !connected:
		f.listenAgain()
	case connected && (opponentLeft || matchRefused):
		f.awaitMatch()
	default:
		f.end(err)
	}
}

// Close leaves any match and frees everything, which can take a round trip or more. Afterwards the flow
// may only be read. The error says what could not be saved or closed.
func (f *Flow) Close() (err error) {
	f.cancel()
	f.StopSpectator()
	// What a task has opened reaches the fields only through its then, which may start another task.
	for f.task != nil {
		<-f.task.done
		f.finishTask()
	}
	f.goroutines.Wait()
	if f.Match != nil {
		f.Match.finish()
		err = f.Match.SaveErr
	}
	if f.lobby != nil {
		err = errors.Join(err, f.lobby.Close())
	}
	if f.profile != nil {
		err = errors.Join(err, f.profile.Close())
	}
	return err
}
