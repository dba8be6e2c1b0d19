package paths

import (
	"cmp"
	"net"
	"net/netip"
	"slices"

	"github.com/backstep/backstep/netplay/internal/carrier"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	// maxCandidates bounds the addresses that an opponent can aim our probes at, at any one time.
	// maxCandidatesEver bounds them for the connection's life.
	maxCandidates     = 8
	maxCandidatesEver = 32
	// primingTTL gets a packet out through our own NAT, but not as far as the opponent's.
	primingTTL = 2
)

// Plausible reports whether a player could really be at an address. With a relay on loopback that is
// loopback alone, and otherwise anywhere but.
func Plausible(address netip.AddrPort, relayOnLoopback bool) bool {
	ip := address.Addr()
	if relayOnLoopback {
		return ip.IsLoopback() && address.Port() != 0
	}
	return ip.IsGlobalUnicast() && ip.Zone() == "" && address.Port() != 0
}

// Candidates picks those of our addresses that are worth announcing. It leaves the opponent room
// for one more, which they may learn from our packets.
func Candidates(addresses []netip.AddrPort, relayOnLoopback bool) (usable []netip.AddrPort) {
	for _, address := range addresses {
		if Plausible(address, relayOnLoopback) && !slices.Contains(usable, address) && len(usable) < maxCandidates-1 {
			usable = append(usable, address)
		}
	}
	return usable
}

// announce tells the opponent our addresses, whenever they change.
func (c *Chooser) announce() {
	if c.relayOnly {
		return
	}
	if ours := c.network.OwnAddresses(); !slices.Equal(ours, c.announced) {
		c.announced = ours
		c.link.Post(wire.Message{Candidates: &wire.Candidates{Addresses: ours}})
	}
}

// HandleCandidates opens our NAT to the opponent's addresses, and probes none until the opponent has
// done the same. A probe that reaches a Linux NAT first makes it move its host to another port.
func (c *Chooser) HandleCandidates(candidates *wire.Candidates) {
	if c.relayOnly {
		return
	}
	for _, address := range candidates.Addresses[:min(len(candidates.Addresses), maxCandidates)] {
		added := c.add(netip.AddrPortFrom(address.Addr().Unmap(), address.Port()))
		if added != nil && added.address.Addr().Is4() {
			ignored := c.link.Encrypt(wire.KindEcho, wire.Probe{Sent: -1}.Append(nil)) // harmless if it does arrive
			c.network.SendWithTTL(ignored, added.address, primingTTL)
		}
	}
	if len(candidates.Addresses) > 0 {
		c.announce()
		c.link.Post(wire.Message{Candidates: &wire.Candidates{Primed: true}})
	}
	if candidates.Primed {
		for _, p := range c.paths {
			p.enabled = true
		}
		c.link.Wake()
	}
}

// Observe notes where an authentic packet, or a copy of one, came from.
func (c *Chooser) Observe(kind wire.Kind, from net.Addr, newest bool) {
	if from == carrier.ViaRelay {
		return
	}
	address := carrier.AddrPort(from)
	// A NAT may send from a port that neither the relay nor the opponent knows of.
	if newest || kind == wire.KindProbe {
		if added := c.add(address); added != nil {
			added.enabled = true
			c.link.Wake()
		}
	}
	// Of our own addresses, the opponent's NAT may let in only the one that this packet came to.
	if p := c.find(address); p != nil && !p.alive(c.link.Now()) {
		p.to = from
	}
}

func (c *Chooser) find(address netip.AddrPort) *path {
	for _, p := range c.paths[1:] {
		if p.address == address {
			return p
		}
	}
	return nil
}

// add returns the path if it is new and allowed. In a full list it replaces the one whose echo is oldest.
func (c *Chooser) add(address netip.AddrPort) *path {
	if c.relayOnly || c.added == maxCandidatesEver || c.find(address) != nil || !c.network.MayProbe(address) {
		return nil
	}
	c.added++
	added := &path{to: net.UDPAddrFromAddrPort(address), address: address, probedAt: probeAtOnce}
	if len(c.paths) <= maxCandidates {
		c.paths = append(c.paths, added)
		return added
	}
	stalest := slices.MinFunc(c.paths[1:], func(a, b *path) int { return cmp.Compare(a.echoAt, b.echoAt) })
	if stalest == c.direct {
		c.direct = nil
	}
	c.paths[slices.Index(c.paths, stalest)] = added
	return added
}
