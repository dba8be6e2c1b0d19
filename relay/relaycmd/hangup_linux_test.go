package relaycmd

import (
	"crypto/tls"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSIGHUPReadsTheCertificateAgainAndEndsNoRelay(t *testing.T) {
	dir := t.TempDir()
	certFile, keyFile := issue(t, dir, 1)
	secure, plain := start(t, "--data", t.TempDir(), "--tls", "127.0.0.1:0", "--tls-cert", certFile, "--tls-key", keyFile), start(t, "--data", t.TempDir())
	serial := func() int64 {
		conn, err := tls.Dial("tcp", secure.await(` tls=(\S+)`), &tls.Config{InsecureSkipVerify: true})
		require.NoError(t, err)
		defer conn.Close() //nolint:errcheck // only the handshake matters
		return conn.ConnectionState().PeerCertificates[0].SerialNumber.Int64()
	}
	address := plain.address()
	assert.EqualValues(t, 1, serial())

	issue(t, dir, 2)
	require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGHUP))
	secure.await("the certificate has been read again")
	assert.EqualValues(t, 2, serial())
	plain.await("there is no certificate")
	assert.Equal(t, "ok\n", get(t, address, "/healthz"))
}
