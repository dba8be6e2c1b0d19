package relaycmd

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
)

// A process reads SSL_CERT_FILE once, and only on some systems, so the client is a process too.
func TestAWSSClientThatTrustsTheCertificateEntersARoom(t *testing.T) {
	const relayVariable = "BACKSTEP_TEST_WSS_RELAY"
	if address := os.Getenv(relayVariable); address != "" {
		relay, err := netplay.DialRelay(t.Context(), address, netplay.Options{Game: "count"}, netplay.RelayConfig{})
		require.NoError(t, err)
		require.NoError(t, relay.Enter(t.Context(), "dojo"))
		require.NoError(t, relay.Close())
		fmt.Println("entered")
		return
	}
	certFile, keyFile := issue(t, t.TempDir(), 1)
	server := exec.CommandContext(t.Context(), os.Args[0], "serve", "--listen", "127.0.0.1:0", "--admin", "127.0.0.1:0", "--data", t.TempDir(),
		"--tls", "127.0.0.1:0", "--tls-cert", certFile, "--tls-key", keyFile)
	server.Env = append(os.Environ(), asCommand+"=1")
	log, err := server.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	line, err := bufio.NewReader(log).ReadString('\n')
	require.NoError(t, err)
	secure := regexp.MustCompile(` tls=(\S+)`).FindStringSubmatch(line)
	require.NotNil(t, secure, line)

	client := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	client.Env = append(os.Environ(), relayVariable+"=wss://"+secure[1], "SSL_CERT_FILE="+certFile)
	out, err := client.CombinedOutput()
	require.NoError(t, err, "%s", out)
	assert.Contains(t, string(out), "entered\n")
}
