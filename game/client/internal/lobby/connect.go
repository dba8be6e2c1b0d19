package lobby

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
)

const pageTime = 5 * time.Second

func (v *Visit) connect(opened *profile.Profile, err error) {
	if v.Guest = errors.Is(err, profile.ErrInUse); err == nil {
		v.profile, v.Options.Key, v.Relay.Journal = opened, opened.Key, v.Profile.Journal()
	}
	switch address, options, config := v.Address, v.Options, v.Relay; {
	case err != nil && !v.Guest:
		v.end(err)
	case v.ctx.Err() != nil:
	case v.Purpose == Host:
		v.listen()
	case v.Purpose == Join:
		v.begin(func(ctx context.Context) func() {
			conn, err := netplay.Dial(ctx, address, options)
			return func() { v.meetDirectly(conn, err) }
		})
	default:
		v.begin(func(ctx context.Context) func() {
			relay, err := online.Dial(ctx, v.Profile, address, options, config)
			return func() { v.arrive(relay, err) }
		})
	}
}

func (v *Visit) listen() {
	listener, err := netplay.Listen(v.Address, v.Options)
	if err != nil {
		v.end(err)
		return
	}
	v.Phase, v.listener = Waiting, listener
	v.Log(fmt.Sprintf("listening on %v", listener.Addr()))
	v.hostAddress = localAddress(listener.Addr())
	v.begin(func(ctx context.Context) func() {
		conn, err := listener.Accept(ctx)
		return func() { v.meetDirectly(conn, err) }
	})
}

// localAddress is where other machines of this network most likely reach a port.
func localAddress(listening net.Addr) string {
	port, _ := netip.ParseAddrPort(listening.String())
	addresses, _ := net.InterfaceAddrs() // with none, loopback is all there is
	for _, address := range addresses {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().Is4() && prefix.Addr().IsGlobalUnicast() {
			return netip.AddrPortFrom(prefix.Addr(), port.Port()).String()
		}
	}
	return fmt.Sprintf("127.0.0.1:%d", port.Port())
}

func (v *Visit) meetDirectly(conn *netplay.Conn, err error) {
	if v.listener = nil; err != nil {
		v.recover(err)
		return
	}
	// Nobody is ready for an opponent whose link they have not seen.
	v.conn, v.venue, v.Ready, v.Notice, v.wins = conn, online.Direct(conn, v.Options.Name), false, "", [2]int{}
	v.await()
}

// listenAgain lets a host outlast a guest.
func (v *Visit) listenAgain() {
	venue := v.venue
	v.Phase, v.venue, v.conn = Waiting, nil, nil
	v.begin(func(context.Context) func() {
		if venue != nil {
			_ = venue.Close() // it has failed already
		}
		return v.listen
	})
}

// arrive rejoins a match whatever the purpose, since anything else would forfeit it.
func (v *Visit) arrive(relay *netplay.Relay, err error) {
	if err != nil {
		v.end(err)
		return
	}
	v.relay, v.venue = relay, relay
	address, dial := v.Address, v.Relay.DialTCP
	v.workers.Go(func() {
		if page := findPage(v.ctx, address, dial); page != "" {
			v.page.Store(&page)
		}
	})
	if _, unfinished := relay.Unfinished(); unfinished || v.Purpose == Rejoin {
		v.Purpose = Rejoin
		v.startMatch(func(ctx context.Context, config online.Config) (*online.Match, error) {
			return online.Rejoin(ctx, relay, config)
		})
		return
	}
	switch v.Purpose {
	case Queue:
		v.Phase = Waiting
	case Spectate:
		v.place(func(ctx context.Context) error { return relay.Spectate(ctx, v.Code) })
	default:
		v.place(func(ctx context.Context) error { return relay.Enter(ctx, v.Code) })
	}
}

// place asks the relay for a room or the queue.
func (v *Visit) place(ask func(context.Context) error) {
	v.placed, v.conn = false, nil
	v.begin(func(ctx context.Context) func() {
		err := ask(ctx)
		return func() {
			if err != nil {
				v.end(err)
				return
			}
			if code := v.relay.Room().Code; code != "" {
				v.Log("room: " + code)
			}
			v.placed = true
			v.await()
		}
	})
}

// findPage returns the address of the game for browsers, if the relay serves one.
func findPage(ctx context.Context, address string, dial func(context.Context, string) (net.Conn, error)) string {
	page := &url.URL{Scheme: "http", Host: address, Path: "/play/"}
	if socket, err := url.Parse(address); err == nil && socket.Host != "" {
		page.Scheme, page.Host = strings.Replace(socket.Scheme, "ws", "http", 1), socket.Host
	}
	transport := &http.Transport{DisableKeepAlives: true}
	if dial != nil {
		transport.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) { return dial(ctx, address) }
	}
	ctx, cancel := context.WithTimeout(ctx, pageTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, page.String(), nil)
	if err != nil {
		return ""
	}
	answer, err := transport.RoundTrip(request)
	if err != nil || answer.Body.Close() != nil || answer.StatusCode != http.StatusOK {
		return ""
	}
	return page.String()
}

// Invitation says how a friend gets here. It is empty in the queue, and for a host's guest.
func (v *Visit) Invitation() string {
	page, code := v.page.Load(), v.Room().Code
	switch {
	case v.listener != nil:
		return "On your network a friend joins " + v.hostAddress
	case code == "":
		return ""
	case page != nil:
		return *page + "#room=" + code
	}
	return fmt.Sprintf("Your friend enters room %s at the relay %s", code, v.Address)
}
