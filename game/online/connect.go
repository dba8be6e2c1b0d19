package online

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/keystore"
)

// spectateTries is how often an Unattended spectator asks for a room that does not exist.
const spectateTries = 5

// ErrNoMatchToRejoin ends a flow in the mode Rejoin when the relay holds no match of ours.
var ErrNoMatchToRejoin = errors.New("you have no match to rejoin at this relay")

func (f *Flow) openProfile() {
	f.startTask(func(context.Context) func() {
		if f.After != nil {
			<-f.After
		}
		opened, err := profile.OpenToPlay(f.Profile)
		return func() {
			switch {
			case errors.Is(err, profile.ErrInUse):
				f.Guest = true
			case err != nil:
				f.end(err)
				return
			case f.Mode == Browse:
				// The profile stays free for a window that plays. With the journal we would take an unfinished match up.
				f.Options.Key, f.Guest = opened.Key, opened.Guest
				_ = opened.Close() // at worst the lock goes with the process
			default:
				f.profile = opened
				f.Options.Key = opened.Key
				f.Guest = opened.Guest
				f.Relay.Journal = opened.Journal
			}
			f.connect()
		}
	})
}

func (f *Flow) connect() {
	err := f.parsePlace()
	switch {
	case f.ctx.Err() != nil:
	case err != nil:
		f.end(err)
	case f.Mode == Host:
		f.listen()
	case f.Mode == Join:
		f.startTask(func(ctx context.Context) func() {
			conn, err := netplay.Dial(ctx, f.Address, f.Options)
			return func() { f.connectedDirectly(conn, err) }
		})
	default:
		f.startTask(func(ctx context.Context) func() {
			relay, err := f.dialRelay(ctx)
			return func() { f.connectedToRelay(relay, err) }
		})
	}
}

func (f *Flow) listen() {
	listener, err := netplay.Listen(f.Address, f.Options)
	if err != nil {
		f.end(err)
		return
	}
	// If the system chose the port, listening again must not choose another.
	if host, ok := strings.CutSuffix(f.Address, ":0"); ok {
		f.Address = fmt.Sprintf("%s:%d", host, listener.Addr().(*net.UDPAddr).Port)
	}
	f.Phase = Waiting
	f.listener = listener
	f.hostAddress = localAddress(listener.Addr())
	f.Log(fmt.Sprintf("listening on %v", listener.Addr()))
	f.startTask(func(ctx context.Context) func() {
		f.announceHost(ctx, listener.Addr()) // ctx ends with this task
		conn, err := listener.Accept(ctx)
		_ = listener.Close() // frees the port only if Accept failed, whose error is the one to report
		return func() { f.connectedDirectly(conn, err) }
	})
}

// listenAgain frees the port from the last guest's connection, and waits for a new guest.
func (f *Flow) listenAgain() {
	failed := f.lobby
	f.Phase = Waiting
	f.lobby, f.Conn = nil, nil
	f.startTask(func(context.Context) func() {
		if failed != nil {
			_ = failed.Close() // its error has been reported already
		}
		return f.connect
	})
}

func (f *Flow) connectedDirectly(conn *netplay.Conn, err error) {
	f.listener = nil
	if err != nil {
		f.retryOrEnd(err)
		return
	}
	f.Conn = conn
	f.lobby = newDirectLobby(conn, f.Options.Name)
	f.Ready = f.Unattended // a person looks at the link before getting ready
	f.Notice = ""
	f.directWins = [2]int{}
	f.awaitMatch()
}

func (f *Flow) dialRelay(ctx context.Context) (*netplay.Relay, error) {
	if f.Entered != nil {
		return f.Entered(ctx)
	}
	return keystore.Dir(f.Profile).DialPinned(ctx, f.Address, f.Options, f.Relay)
}

func (f *Flow) connectedToRelay(relay *netplay.Relay, err error) {
	if err != nil {
		f.end(err)
		return
	}
	f.relay = relay
	f.lobby = relay
	f.social.sentVersion = 0
	f.updateContacts()
	if f.Mode == Browse {
		f.Phase = Waiting
		return
	}
	if !f.Unattended {
		f.goroutines.Go(func() {
			if page := findWebPage(f.ctx, f.Address, f.Relay); page != "" {
				f.webPage.Store(&page)
			}
		})
	}
	header, unfinished := relay.Unfinished()
	f.checkMissedVerdict()
	switch {
	case f.Mode == Tournament:
		f.resumeTournament()
	case unfinished: // entering a room or the queue would forfeit that match
		f.Mode = Rejoin
		f.startMatch(func(ctx context.Context, m *Match) error { return m.rejoin(ctx, relay, header) })
	case f.Mode == Rejoin:
		f.end(fmt.Errorf("%w; it has ended", ErrNoMatchToRejoin))
	case f.Mode == Queue && f.Ready:
		f.Search()
	case f.Mode == Queue:
		f.Phase = Waiting
	case f.Mode == Spectate:
		f.enter(f.spectate)
	case f.Entered != nil:
		f.enter(func(context.Context) error { return nil })
	default:
		f.enter(f.enterRoom)
	}
}

// enter sends the relay a request for a room or the queue, and then waits there for a match.
func (f *Flow) enter(request func(context.Context) error) {
	f.entered = false
	f.Conn = nil
	f.startTask(func(ctx context.Context) func() {
		if err := request(ctx); err != nil {
			return func() { f.end(err) }
		}
		return func() {
			if code := f.relay.Room().Code; code != "" {
				f.Log("room: " + code)
			}
			f.entered = true
			f.inviteFirstGuest()
			f.awaitMatch()
		}
	})
}

func (f *Flow) spectate(ctx context.Context) error {
	if f.MatchID != "" {
		return f.relay.SpectateMatch(ctx, f.MatchID)
	}
	for try := 1; ; try++ {
		err := f.relay.Spectate(ctx, f.Code)
		if !errors.Is(err, netplay.ErrNoRoom) || !f.Unattended || try == spectateTries {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
	}
}
