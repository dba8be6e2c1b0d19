package relaycmd

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// certificateLife is how long the files are trusted not to have been renewed.
const certificateLife = time.Hour

// certificate reads its files again now and then, so that a renewal needs no restart.
type certificate struct {
	certFile, keyFile string
	log               *slog.Logger

	mu     sync.Mutex
	pair   *tls.Certificate
	readAt time.Time
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pair != nil && time.Since(c.readAt) < certificateLife {
		return c.pair, nil
	}
	_, err := c.read()
	return c.pair, err
}

// reload is what SIGHUP does.
func (c *certificate) reload() {
	if c.certFile == "" {
		c.log.Info("there is no certificate to read again")
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if renewed, _ := c.read(); renewed { // read fails only without a certificate, and a relay has one by now
		c.log.Info("the certificate has been read again")
	}
}

func (c *certificate) read() (renewed bool, err error) {
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	c.readAt = time.Now()
	switch {
	case err == nil:
		c.pair = &pair
	case c.pair == nil:
		return false, fmt.Errorf("--tls-cert and --tls-key must name PEM files of a certificate and its key: %w", err)
	default:
		c.log.Error("the certificate cannot be read again, so the last one stays", "error", err)
	}
	return err == nil, nil
}
