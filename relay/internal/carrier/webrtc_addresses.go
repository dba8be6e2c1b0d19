package carrier

import (
	"context"
	"maps"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

const (
	// Clients choose the names that are looked up, so the relay keeps few, and starts one lookup a second at most.
	maxNames      = 16
	lookupSpacing = time.Second
	lookupTime    = 5 * time.Second
	nameLife      = 5 * time.Minute
)

// addressBook knows where a browser may reach the relay's UDP port, besides the host that it dialled. Firefox
// takes no name as a candidate, and a page cannot resolve one, so the relay does that for it.
type addressBook struct {
	own    []netip.Addr
	lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
	start  func(work func(context.Context))

	mu           sync.Mutex
	names        map[string]*hostName
	nextLookupAt time.Time
}

type hostName struct {
	addresses           []netip.Addr
	lookedUpAt, askedAt time.Time
}

func newAddressBook(listening netip.Addr, lookUp func(context.Context, string, string) ([]netip.Addr, error), start func(func(context.Context))) *addressBook {
	book := &addressBook{lookUp: lookUp, start: start, names: map[string]*hostName{}}
	if !listening.IsUnspecified() {
		book.own = []netip.Addr{listening.Unmap()}
		return book
	}
	networks, _ := net.InterfaceAddrs() // without them there is still the host that was dialled
	for _, network := range networks {
		if prefix, err := netip.ParsePrefix(network.String()); err == nil {
			book.own = append(book.own, prefix.Addr())
		}
	}
	return book
}

// ownFor returns the machine's public addresses, and to a client on a private network its private ones too.
func (b *addressBook) ownFor(client netip.Addr) []netip.Addr {
	return firstFew(b.own, func(own netip.Addr) bool { return isPublic(own) || own.IsPrivate() && client.IsPrivate() })
}

// resolved does not wait: it returns what is known of a name, and looks it up for the next offer. It gives only
// public addresses, so that nobody learns the names of the relay's own network from it.
func (b *addressBook) resolved(now time.Time, host string) []netip.Addr {
	if _, err := netip.ParseAddr(host); err == nil || !strings.Contains(host, ".") {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	name := b.names[host]
	if name == nil {
		name = &hostName{}
	}
	name.askedAt = now
	if now.Sub(name.lookedUpAt) > nameLife && !now.Before(b.nextLookupAt) {
		name.lookedUpAt, b.nextLookupAt = now, now.Add(lookupSpacing)
		b.keep(host, name)
		b.start(func(ctx context.Context) { b.refresh(ctx, host, name) })
	}
	return name.addresses
}

// keep makes room by dropping the name that has gone longest without an offer.
func (b *addressBook) keep(host string, name *hostName) {
	b.names[host] = name
	if len(b.names) > maxNames {
		byAge := func(x, y string) int { return b.names[x].askedAt.Compare(b.names[y].askedAt) }
		delete(b.names, slices.MinFunc(slices.Collect(maps.Keys(b.names)), byAge))
	}
}

func (b *addressBook) refresh(ctx context.Context, host string, name *hostName) {
	ctx, cancel := context.WithTimeout(ctx, lookupTime)
	defer cancel()
	addresses, err := b.lookUp(ctx, "ip", host)
	if err != nil {
		return // what was known still serves
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	name.addresses = firstFew(addresses, isPublic)
}

func isPublic(address netip.Addr) bool { return address.IsGlobalUnicast() && !address.IsPrivate() }

// firstFew returns as many of the wanted addresses as an answer holds. IPv4 comes first, as more players have it.
func firstFew(addresses []netip.Addr, wanted func(netip.Addr) bool) (few []netip.Addr) {
	for _, address := range addresses {
		if address = address.Unmap(); wanted(address) {
			few = append(few, address)
		}
	}
	slices.SortStableFunc(few, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })
	return few[:min(len(few), wire.MaxWebRTCAddresses)]
}
