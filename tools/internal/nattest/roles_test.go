//go:build system && linux

package nattest

import (
	"fmt"
	"os"
	"testing"
)

// roleFlag, as the first argument, has the test binary play a role instead of running tests. That is how a
// test runs its own code inside a namespace.
const roleFlag = "--role"

func TestMain(m *testing.M) {
	roles := map[string]func(args []string) error{
		"search-lan": searchLAN, "host-relay": hostRelay, "serve-probe": serveProbe, "proxy-tls": proxyTLS, "lossy-wire": lossyWire,
	}
	if len(os.Args) < 3 || os.Args[1] != roleFlag {
		os.Exit(m.Run())
	}
	if err := roles[os.Args[2]](os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
