//go:build system && linux

package nattest

import (
	"context"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSystemBrowsersPlayByWebRTCWhereverTheRelayIs(t *testing.T) {
	requireNamespaces(t)
	ctx := interruptible(t)
	built := buildProbes(ctx, t)
	run := func(name string, test func(t *testing.T, p probes, n *network)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(ctx, waitLimit)
			defer cancel()
			test(t, probes{t, ctx, built.bin}, newNetwork(t))
		})
	}

	run("either carrier takes over in mid-match, and the WebSocket is closed at the end", func(t *testing.T, p probes, n *network) {
		home := n.addSite(symmetric, 1)[0]
		n.awaitLinks()
		p.relay(n.relay)
		opponent := p.native(n.relay, relayAddress, "a")
		page := p.inBrowser(home, chromium, "room=a&relay="+relayAddress)
		page.awaitPlay("webrtc")
		n.dropAtCore("udp")
		page.awaitPlay("websocket")
		n.dropAtCore("tcp")
		page.awaitPlay("webrtc")
		n.dropAtCore("icmp")
		finish(page, opponent)
		assert.Equal(t, "0", page.next("WebSockets left open: "))
	})

	run("behind a TLS proxy, by name, and again after a restart", func(_ *testing.T, p probes, n *network) {
		home := n.addSite(portRestricted, 1)[0]
		n.awaitLinks()
		// At an address that only the proxy knows, the relay cannot name itself to the browser.
		hidden := n.hideBehind(n.relay, "udp dport 7777")
		data := p.t.TempDir()
		relay := p.relay(hidden, "--data", data)
		start(p.ctx, p.t, n.relay, os.Args[0], roleFlag, "proxy-tls", hiddenHost+":7777").await("serving")
		opponent := p.native(hidden, "127.0.0.1:7777", "a")
		page := p.inBrowser(home, chromium, "room=a&relay=wss://"+relayName)
		page.awaitPlay("webrtc")
		relay.kill()
		p.relay(hidden, "--data", data)
		page.next("path: websocket")
		page.awaitPlay("webrtc")
		finish(page, opponent)
	})

	run("on the browser's own machine", func(_ *testing.T, p probes, n *network) {
		n.awaitLinks()
		p.relay(n.relay, "--listen", "127.0.0.1:7777")
		opponent := p.native(n.relay, "127.0.0.1:7777", "a")
		page := p.inBrowser(n.relay, chromium, "room=a&relay=127.0.0.1:7777")
		page.awaitPlay("webrtc")
		finish(page, opponent)
	})

	run("dropping into a group, and again after a restart", func(_ *testing.T, p probes, n *network) {
		home := n.addSite(portRestricted, 1)[0]
		n.awaitLinks()
		data := p.t.TempDir()
		relay := p.relay(n.relay, "--data", data)
		host := p.native(n.relay, relayAddress, "group")
		host.awaitPlay("relay")
		page := p.inBrowser(home, chromium, "room=group&relay="+relayAddress)
		page.awaitPlay("webrtc")
		relay.kill()
		p.relay(n.relay, "--data", data).await("group taken up")
		page.awaitPlay("webrtc")
		page.awaitPlay("webrtc")
		finish(page, host)
	})

	run("Firefox, through a container's mapped port", func(t *testing.T, p probes, n *network) {
		home := n.addSite(portRestricted, 1)[0]
		n.awaitLinks()
		container := n.hideBehind(n.relay, "meta l4proto { tcp, udp } th dport 9000")
		p.relay(container)
		opponent := p.native(container, "127.0.0.1:7777", "a")
		page := p.inBrowser(home, firefox, "room=a&relay="+relayHost+":9000")
		page.awaitPlay("webrtc")
		finish(page, opponent)
		assert.Equal(t, "0", page.next("WebSockets left open: "))
	})
}

const hiddenHost = "172.17.0.2"

// hideBehind adds a machine on a private network of the host's, which sends it the packets that match at port 7777.
func (n *network) hideBehind(host namespace, match string) namespace {
	hidden := n.add("hidden")
	n.run("1", host.in("tee", "/proc/sys/net/ipv4/ip_forward")...)
	n.ip(host, `link add name inside up type veth peer name eth0 netns %s
		address add 172.17.0.1/24 dev inside`, hidden)
	n.attach(hidden, "eth0", hiddenHost+"/24", "172.17.0.1")
	n.run(`add table ip host
		add chain ip host prerouting { type nat hook prerouting priority dstnat; }
		add rule ip host prerouting iifname eth0 `+match+" dnat to "+hiddenHost+":7777\n", host.in("nft", "-f", "-")...)
	n.awaitLinks()
	return hidden
}

// dropAtCore has the core drop that protocol, and no longer any other.
func (n *network) dropAtCore(protocol string) {
	n.run(`flush ruleset
		add table ip core
		add chain ip core forward { type filter hook forward priority filter; }
		add rule ip core forward meta l4proto `+protocol+" drop\n", n.core.in("nft", "-f", "-")...)
}
