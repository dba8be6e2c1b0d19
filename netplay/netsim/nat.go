package netsim

import (
	"net"
	"net/netip"
	"time"
)

// mappingLife is how long a router remembers an idle flow.
const mappingLife = 30 * time.Second

// NAT is a router's way with UDP.
type NAT int

const (
	// FullCone lets anyone in through a port that its host has used.
	FullCone NAT = iota
	// PortRestricted lets in only replies, and forgets the rest.
	PortRestricted
	// Remapping is PortRestricted as Linux does it with no firewall rule: a packet that comes
	// unasked takes the port for its sender, so the host gets another one towards that sender.
	Remapping
	// Symmetric gives a host a new port for each destination, as carrier-grade NAT often does.
	Symmetric
	// Blocked passes no UDP at all.
	Blocked
)

// Router joins a LAN to a Network at one public address. It does not hairpin: hosts of the LAN
// reach each other only by their own addresses.
type Router struct {
	network *Network
	public  netip.Addr
	nat     NAT

	// The network's lock guards the rest.
	lan      sockets
	flows    []flow
	shift    uint16 // from a host's port to the public one that it prefers
	lastPort uint16
}

// flow is an exchange between a public port and one remote address.
type flow struct {
	port          uint16
	remote, inner netip.AddrPort // inner is invalid if the flow ends at the router itself
	usedAt        time.Time
}

// AddRouter puts a router at a public address.
func (n *Network) AddRouter(public netip.Addr, nat NAT) *Router {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.routers == nil {
		n.routers = map[netip.Addr]*Router{}
	}
	n.routers[public] = &Router{network: n, public: public, nat: nat, lastPort: 1024}
	return n.routers[public]
}

// ListenPacket opens a socket on the router's LAN, at an address such as "192.168.1.2:0".
func (r *Router) ListenPacket(address string) (net.PacketConn, error) {
	return r.network.listen(&r.lan, r, address)
}

// Restart makes the router forget its flows, give its hosts other ports, and behave as nat.
func (r *Router) Restart(nat NAT) {
	r.network.mu.Lock()
	defer r.network.mu.Unlock()
	r.flows, r.shift, r.nat = nil, r.shift+1000, nat
}

func (r *Router) find(match func(flow) bool) *flow {
	for i, candidate := range r.flows {
		if time.Since(candidate.usedAt) < mappingLife && match(candidate) {
			return &r.flows[i]
		}
	}
	return nil
}

// outbound returns the packet's new source and what is left of its time to live.
func (r *Router) outbound(inner, remote netip.AddrPort, ttl int) (netip.AddrPort, int) {
	if r.nat == Blocked || ttl <= 1 {
		return netip.AddrPort{}, 0
	}
	known := r.find(func(f flow) bool { return f.inner == inner && f.remote == remote })
	if known == nil {
		port := inner.Port() + r.shift
		taken := r.find(func(f flow) bool {
			return f.port == port && (f.remote == remote || f.inner.IsValid() && f.inner != inner)
		})
		if r.nat == Symmetric || taken != nil {
			r.lastPort++
			port = r.lastPort
		}
		r.flows = append(r.flows, flow{port: port, remote: remote, inner: inner})
		known = &r.flows[len(r.flows)-1]
	}
	known.usedAt = time.Now()
	return netip.AddrPortFrom(r.public, known.port), ttl - 1
}

// inbound returns the socket that a packet for a public port reaches, if any.
func (r *Router) inbound(remote netip.AddrPort, port uint16, ttl int) *socket {
	known := r.find(func(f flow) bool { return f.port == port && (f.remote == remote || r.nat == FullCone) })
	if known == nil {
		if r.nat == Remapping {
			r.flows = append(r.flows, flow{port: port, remote: remote, usedAt: time.Now()})
		}
		return nil
	}
	known.usedAt = time.Now()
	if ttl <= 1 {
		return nil
	}
	return r.lan[known.inner]
}
