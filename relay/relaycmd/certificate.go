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
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	c.readAt = time.Now()
	switch {
	case err == nil:
		c.pair = &pair
	case c.pair == nil:
		return nil, fmt.Errorf("--tls-cert and --tls-key must name PEM files of a certificate and its key: %w", err)
	default:
		c.log.Error("the certificate cannot be read again, so the last one stays", "error", err)
	}
	return c.pair, nil
}
