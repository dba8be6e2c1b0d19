package main

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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
