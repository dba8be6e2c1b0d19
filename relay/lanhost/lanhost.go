// Package lanhost runs a relay inside a player's game, for friends on the same network. It referees, but has no
// database, and so no ratings or web pages. Its key is stored, so that the friends' pins hold from one evening to
// the next.
package lanhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"sync"

	"github.com/backstep/backstep/netplay/keystore"
	"github.com/backstep/backstep/netplay/lan"
	"github.com/backstep/backstep/netplay/pasted"
	"github.com/backstep/backstep/relay"
)

// keyFolder keeps the relay's key apart from the player's, which may be in the same Dir.
const keyFolder = "hosted-relay"

// Config sets up a hosted relay. Dir and Game are required.
type Config struct {
	// Dir is a folder, such as the player's profile. The relay's key is kept in hosted-relay inside it.
	Dir string
	// Game is refereed, and a lan.Search for its name finds the relay.
	Game relay.Game
	// Name is what that search shows; by default the machine's name.
	Name string
	// Hidden keeps the relay out of searches.
	Hidden bool
	// Listen is the address for both UDP and TCP. By default it is port 7777 on every network of the machine, or a free
	// port if that one is taken.
	Listen string
	// Password and Log are as in relay.Config.
	Password string
	Log      *slog.Logger
}

// Host is a running relay. Its methods may be called from any goroutine.
type Host struct {
	server    *relay.Server
	listening netip.AddrPort
	close     func() error
}

// Start runs a relay until Close. One relay at a time can use a Dir.
func Start(config Config) (*Host, error) {
	if config.Dir == "" || config.Game.Name == "" {
		return nil, errors.New("lanhost: Config.Dir and Config.Game are required")
	}
	folder, err := keystore.Dir(filepath.Join(config.Dir, keyFolder)).Open()
	if errors.Is(err, keystore.ErrInUse) {
		return nil, fmt.Errorf("a relay is already hosted from %s; join that one, or stop it first", config.Dir)
	}
	if err != nil {
		return nil, err
	}
	udp, tcp, err := listen(config.Listen)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot host a relay: %w", err), folder.Close())
	}
	server, err := relay.Start(relay.Config{Key: folder.Key, Games: []relay.Game{config.Game}, Password: config.Password, Log: config.Log}, udp, tcp)
	if err != nil {
		return nil, errors.Join(err, udp.Close(), tcp.Close(), folder.Close())
	}

	running, stop := context.WithCancel(context.Background())
	var announcer sync.WaitGroup
	if !config.Hidden {
		machine, _ := os.Hostname() // without a name, a search shows the address
		service := lan.Service{Relay: true, Name: cmp.Or(config.Name, machine), Address: tcp.Addr().String()}
		announcer.Go(func() { lan.Announce(running, config.Game.Name, service) })
	}
	listening, _ := netip.ParseAddrPort(tcp.Addr().String()) // a socket's address always parses
	return &Host{server: server, listening: listening, close: sync.OnceValue(func() error {
		stop()
		announcer.Wait()
		return errors.Join(unlessCutShort(server.Shutdown(running)), folder.Close())
	})}, nil
}

func listen(address string) (net.PacketConn, net.Listener, error) {
	if address != "" {
		return relay.Listen(address)
	}
	if udp, tcp, err := relay.Listen(fmt.Sprintf(":%d", pasted.DefaultRelayPort)); err == nil {
		return udp, tcp, nil
	}
	return relay.Listen(":0")
}

// unlessCutShort drops the error of a Shutdown that did not wait for matches, as it was told not to.
func unlessCutShort(err error) error {
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

// Address is the one for the hosting player to dial.
func (h *Host) Address() string {
	if h.listening.Addr().IsUnspecified() {
		return fmt.Sprintf("127.0.0.1:%d", h.listening.Port())
	}
	return h.listening.String()
}

// Key is the relay's public key. Give it to the hosting player's netplay.RelayConfig: another relay may have been
// pinned at Address before.
func (h *Host) Key() [32]byte { return h.server.Key() }

// FriendAddresses returns the addresses to give to friends: one for each IPv4 network that the machine is on now, in
// the system's order. It is empty if no other machine can reach the relay.
func (h *Host) FriendAddresses() []string { return reachableAt(h.listening, machineAddresses()) }

func machineAddresses() (own []netip.Addr) {
	devices, _ := net.Interfaces() // without them there is no network
	for _, device := range devices {
		if device.Flags&net.FlagRunning == 0 {
			continue
		}
		addresses, _ := device.Addrs() // likewise
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				own = append(own, prefix.Addr())
			}
		}
	}
	return own
}

func reachableAt(listening netip.AddrPort, own []netip.Addr) (addresses []string) {
	switch {
	case listening.Addr().IsLoopback():
		return nil
	case !listening.Addr().IsUnspecified():
		return []string{listening.String()}
	}
	for _, address := range own {
		if address.Is4() && !address.IsLoopback() {
			addresses = append(addresses, netip.AddrPortFrom(address, listening.Port()).String())
		}
	}
	return addresses
}

// Close stops the relay without waiting for its matches, tells the players, and frees the port and the Dir. It
// takes up to three seconds. A match that is cut short goes on if the relay is started again at that address
// within 30 s.
func (h *Host) Close() error { return h.close() }
