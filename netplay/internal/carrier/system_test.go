//go:build system && linux

package carrier

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// Loopback has only one IPv6 address, so this test makes a network namespace with more. It needs root and iproute2.
func TestSystemRepliesComeFromTheIPv6AddressThatWasDialled(t *testing.T) {
	// The namespace is this thread's alone. The thread stays locked, and so ends with the test.
	runtime.LockOSThread()
	require.NoError(t, unix.Unshare(unix.CLONE_NEWNET), `network namespaces need root: run sudo env "PATH=$PATH" make test-system`)
	ip := exec.CommandContext(t.Context(), "ip", "-batch", "-")
	ip.Stdin = strings.NewReader(`link set lo up
		address add 2001:db8::1/128 dev lo nodad
		address add 2001:db8::2/128 dev lo nodad`)
	out, err := ip.CombinedOutput()
	require.NoError(t, err, "%s", out)

	for _, network := range []string{"udp", "udp6"} {
		server, client := echoServer(t, network), clientAt(t, "2001:db8::1")
		for _, dialled := range []string{"2001:db8::2", "2001:db8::1", "2001:db8::2"} {
			assert.Equal(t, dialled, replySourceOf(t, client, server, dialled), network)
		}
	}
}
