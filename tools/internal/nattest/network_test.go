//go:build system && linux

package nattest

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// kind is a kind of router. They are in order of strictness.
type kind int

const (
	open kind = iota
	fullCone
	portRestricted
	// remapping is portRestricted without the firewall. It tracks a stranger's packet as a flow of its
	// own, and so must move its host to another port when the host later sends to that stranger.
	remapping
	symmetric
	blocked
)

func (k kind) String() string {
	return [...]string{"open", "full-cone", "port-restricted", "remapping", "symmetric", "blocked"}[k]
}

// rules is the nftables ruleset of a router with this host behind it. None of them hairpins.
func (k kind) rules(host string) string {
	const (
		masquerade = "add rule ip router postrouting oifname wan masquerade"
		firewall   = "add rule ip router input iifname wan ct state new drop"
	)
	return `add table ip router
		add chain ip router prerouting { type nat hook prerouting priority dstnat; }
		add chain ip router postrouting { type nat hook postrouting priority srcnat; }
		add chain ip router input { type filter hook input priority filter; }
		add chain ip router forward { type filter hook forward priority filter; }
		` + strings.Join(map[kind][]string{
		// Masquerading keeps the host's port, so letting every port in makes a full cone.
		fullCone:       {masquerade, "add rule ip router prerouting iifname wan meta l4proto udp dnat to " + host},
		portRestricted: {masquerade, firewall},
		remapping:      {masquerade},
		symmetric:      {masquerade + " fully-random"},
		blocked:        {masquerade, firewall, "add rule ip router forward meta l4proto udp drop"},
	}[k], "\n") + "\n"
}

// namespace is the name of a network namespace.
type namespace string

// in turns a command line into one that runs in the namespace, as the same process.
func (n namespace) in(args ...string) []string {
	return append([]string{"ip", "netns", "exec", string(n)}, args...)
}

// network is an internet for one match alone, so that no router remembers anything of another:
//
//	host - router - core - router - host
//	                 |
//	               relay
//
// A packet with a TTL of 2 passes its own router and dies at the core. Every link has both ends in
// these namespaces, and the core has no default route, so nothing can leave.
type network struct {
	t           testing.TB
	prefix      string
	core, relay namespace
	all         []namespace
	sites       int
}

const relayHost = "192.0.2.2"

func newNetwork(tb testing.TB) *network {
	tb.Helper()
	n := &network{t: tb, prefix: "backstep-" + rand.Text()[:8] + "-"}
	n.core, n.relay = n.addRouter("core"), n.add("relay")
	n.ip(n.core, `link add name relay up type veth peer name eth0 netns %s
		address add 192.0.2.1/24 dev relay`, n.relay)
	n.attach(n.relay, "eth0", relayHost+"/24", "192.0.2.1")
	return n
}

// addSite puts hosts on one LAN behind a new router.
func (n *network) addSite(k kind, count int) (hosts []namespace) {
	n.sites++
	name := fmt.Sprint("site", n.sites)
	router := n.addRouter(name)
	gateway, wan := fmt.Sprint("198.51.100.", 4*n.sites+1), fmt.Sprint("198.51.100.", 4*n.sites+2)
	n.ip(n.core, `link add name %[1]s up type veth peer name wan netns %[2]s
		address add %[3]s/30 dev %[1]s`, name, router, gateway)
	n.attach(router, "wan", wan+"/30", gateway)

	lan := func(i int) string { return fmt.Sprintf("192.168.%d.%d", n.sites, i) }
	if k == open {
		lan = func(i int) string { return fmt.Sprint("203.0.113.", 16*n.sites+i) }
		n.ip(n.core, "route add %s/28 via %s", lan(0), wan)
	}
	n.ip(router, `link add name lan up type bridge
		address add %s/28 dev lan`, lan(1))
	for i := range count {
		host := n.add(fmt.Sprint(name, "-host", i+1))
		n.ip(router, "link add name port%d up master lan type veth peer name eth0 netns %s", i, host)
		n.attach(host, "eth0", lan(2+i)+"/28", lan(1))
		hosts = append(hosts, host)
	}
	n.run(k.rules(lan(2)), router.in("nft", "-f", "-")...)
	return hosts
}

// awaitLinks waits for the kernel, which may take a second to start using a link that has been set up.
func (n *network) awaitLinks() {
	deadline := time.Now().Add(waitLimit)
	for _, space := range n.all {
		for {
			links := n.run("", "ip", "-n", string(space), "-brief", "link")
			if strings.Count(links, " UP ") == strings.Count(links, "\n")-1 { // loopback's state is UNKNOWN
				break
			}
			require.True(n.t, time.Now().Before(deadline), "links of %s are down:\n%s", space, links)
			time.Sleep(50 * time.Millisecond)
		}
	}
}

func (n *network) add(name string) namespace {
	name = n.prefix + name
	n.run("", "ip", "netns", "add", name)
	n.t.Cleanup(func() {
		out, err := exec.Command("ip", "netns", "delete", name).CombinedOutput()
		assert.NoError(n.t, err, "%s", out)
	})
	space := namespace(name)
	n.all = append(n.all, space)
	n.ip(space, "link set dev lo up")
	return space
}

func (n *network) addRouter(name string) namespace {
	router := n.add(name)
	n.run("1", router.in("tee", "/proc/sys/net/ipv4/ip_forward")...)
	return router
}

func (n *network) attach(space namespace, device, address, gateway string) {
	n.ip(space, `address add %[2]s dev %[1]s
		link set dev %[1]s up
		route add default via %[3]s`, device, address, gateway)
}

// ip runs commands of ip(8), one a line.
func (n *network) ip(space namespace, format string, args ...any) {
	n.run(fmt.Sprintf(format+"\n", args...), "ip", "-n", string(space), "-batch", "-")
}

func (n *network) run(input string, args ...string) string {
	command := exec.Command(args[0], args[1:]...)
	command.Stdin = strings.NewReader(input)
	out, err := command.CombinedOutput()
	require.NoError(n.t, err, "%s\n%s\n%s", command, input, out)
	return string(out)
}
