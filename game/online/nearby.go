package online

import (
	"cmp"
	"context"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/backstep/backstep/game/online/internal/lan"
)

const (
	// Nothing says that it has gone, so a search starts afresh after each searchRound, and whatever has not
	// answered for nearbyLife is dropped.
	searchRound = 2 * time.Second
	nearbyLife  = 5 * time.Second
	maxNearby   = 64
)

// Nearby is a relay, or a game that waits for a guest, on the local network.
type Nearby struct {
	// Relay says that Address is for a mode that uses a relay. Otherwise it is for Join.
	Relay bool
	// Name is safe to print and never empty, but anyone on the network can claim any.
	Name    string
	Address string
}

// LANSearch lists what is Nearby. Its methods do not block, and may be called from any goroutine.
type LANSearch struct {
	stop context.CancelFunc

	mu      sync.Mutex
	entries map[netip.AddrPort]nearbyEntry
	err     error
}

type nearbyEntry struct {
	Nearby
	heardAt time.Time
}

// SearchLAN starts looking. It sends multicast from now until Stop, and at no other time, so a test must call
// it only in a network namespace. In a browser it finds nothing.
func SearchLAN() *LANSearch { return startSearch(lan.Browse) }

func startSearch(browse func(context.Context, func(lan.Service)) error) *LANSearch {
	ctx, stop := context.WithCancel(context.Background())
	s := &LANSearch{stop: stop, entries: map[netip.AddrPort]nearbyEntry{}}
	go func() {
		for ctx.Err() == nil {
			round, cancel := context.WithTimeout(ctx, searchRound)
			s.endRound(browse(round, s.add))
			<-round.Done()
			cancel()
		}
	}()
	return s
}

func (s *LANSearch) add(service lan.Service) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = nil
	if _, known := s.entries[service.Address]; known || len(s.entries) < maxNearby {
		s.entries[service.Address] = nearbyEntry{Nearby{service.Relay, service.Name, service.Address.String()}, time.Now()}
	}
}

func (s *LANSearch) endRound(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
	maps.DeleteFunc(s.entries, func(_ netip.AddrPort, entry nearbyEntry) bool { return time.Since(entry.heardAt) > nearbyLife })
}

// Found returns up to 64 that have answered in the last few seconds, ordered by name. It is cheap enough to
// call for every frame drawn.
func (s *LANSearch) Found() (found []Nearby) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range s.entries {
		found = append(found, entry.Nearby)
	}
	slices.SortFunc(found, func(a, b Nearby) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Address, b.Address)) })
	return found
}

// Err is why the search cannot look just now, or nil. It keeps trying.
func (s *LANSearch) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Stop ends the search. It may be called more than once.
func (s *LANSearch) Stop() { s.stop() }

// AnnounceRelay lets a LANSearch find the relay that listens at that address, until ctx ends. It blocks.
// An address on loopback is announced nowhere.
func AnnounceRelay(ctx context.Context, name string, listening net.Addr) {
	announce(ctx, lan.Service{Relay: true, Name: name}, listening)
}

func announce(ctx context.Context, service lan.Service, listening net.Addr) {
	address, err := netip.ParseAddrPort(listening.String())
	if err == nil && !address.Addr().IsLoopback() {
		service.Address = address
		lan.Announce(ctx, service)
	}
}

// announceHost lets a LANSearch find us until ctx ends. A socket from Options.ListenPacket may be a simulated
// one, so it is not announced.
func (f *Flow) announceHost(ctx context.Context, listening net.Addr) {
	if !f.NoLAN && f.Options.ListenPacket == nil {
		service := lan.Service{Name: f.Options.Name}
		f.goroutines.Go(func() { announce(ctx, service, listening) })
	}
}
