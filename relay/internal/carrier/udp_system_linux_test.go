//go:build system

package carrier

import (
	"net"
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/require"
)

// Loopback has one IPv6 address, so the test runs itself again in a network namespace that has two.
func TestSystemOnTheIPv6WildcardRepliesComeFromTheAddressThatWasDialled(t *testing.T) {
	const inNamespace = "BACKSTEP_TEST_IN_NAMESPACE"
	if os.Getenv(inNamespace) == "" {
		const script = `ip link set lo up && ip address add 2001:db8::1/128 dev lo nodad && ip address add 2001:db8::2/128 dev lo nodad && exec "$@"`
		command := exec.CommandContext(t.Context(), "unshare", "--net", "sh", "-c", script, "sh", os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		command.Env = append(os.Environ(), inNamespace+"=1")
		out, err := command.CombinedOutput()
		require.NoError(t, err, "%s", out)
		require.Contains(t, string(out), "--- PASS")
		return
	}
	conn, err := net.ListenPacket("udp", ":0")
	require.NoError(t, err)
	clients := []client{dial(t, "2001:db8::1", "2001:db8::2", conn), dial(t, "2001:db8::2", "2001:db8::1", conn)}
	serveEcho(t, conn, 1, nil)
	for _, c := range clients {
		c.expect(c.send(10))
	}
}
