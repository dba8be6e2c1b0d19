//go:build !js

package netplay

import (
	"context"
	"net"
	"net/http"

	"github.com/coder/websocket"
)

// dialOptions uses no proxy and follows no redirect, so only the relay's own address is contacted.
func dialOptions(config RelayConfig) *websocket.DialOptions {
	transport := &http.Transport{DisableKeepAlives: true}
	if config.DialTCP != nil {
		transport.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) { return config.DialTCP(ctx, address) }
	}
	return &websocket.DialOptions{HTTPClient: &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}
