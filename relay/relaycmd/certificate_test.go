package relaycmd

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
)

// issue writes a self-signed certificate for loopback, and its key.
func issue(t *testing.T, dir string, serial int64) (certFile, keyFile string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(serial), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	require.NoError(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	certFile, keyFile = filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	require.NoError(t, os.WriteFile(certFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600))
	require.NoError(t, os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	return certFile, keyFile
}

func TestARenewedCertificateIsPickedUpAndABrokenOneIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, source := t.TempDir(), &certificate{log: slog.New(slog.DiscardHandler)}
		_, err := source.get(nil)
		require.ErrorContains(t, err, "--tls-cert")
		serial := func() int64 {
			pair, err := source.get(nil)
			require.NoError(t, err)
			return pair.Leaf.SerialNumber.Int64()
		}
		source.certFile, source.keyFile = issue(t, dir, 1)
		assert.EqualValues(t, 1, serial())

		issue(t, dir, 2)
		assert.EqualValues(t, 1, serial(), "the files are not read for each client")
		time.Sleep(certificateLife)
		assert.EqualValues(t, 2, serial())

		require.NoError(t, os.WriteFile(source.keyFile, nil, 0o600))
		time.Sleep(certificateLife)
		assert.EqualValues(t, 2, serial())
	})
}

// eager writes without waiting for the reader, as TCP does and net.Pipe does not.
type eager struct{ net.Conn }

func (e eager) Write(data []byte) (int, error) {
	go e.Conn.Write(slices.Clone(data)) //nolint:errcheck // the client hangs up
	return len(data), nil
}

func TestAnUntrustedCertificateIsNamedAsTheCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		source := &certificate{}
		source.certFile, source.keyFile = issue(t, t.TempDir(), 1)
		_, err := netplay.DialRelay(t.Context(), "wss://127.0.0.1:443", netplay.Options{Game: "count"}, netplay.RelayConfig{
			DialTCP: func(context.Context, string) (net.Conn, error) {
				near, far := net.Pipe()
				go tls.Server(eager{far}, &tls.Config{GetCertificate: source.get}).Handshake() //nolint:errcheck // it is meant to fail
				return near, nil
			},
		})
		require.ErrorIs(t, err, netplay.ErrRefused)
		assert.ErrorContains(t, err, "is not trusted")
	})
}
