//go:build !js

package carrier

import (
	"context"
	"net"
	"net/http"

	"github.com/coder/websocket"
)

// dialOptions uses no proxy and follows no redirect, so only the relay's own address is contacted.
func dialOptions(dial DialTCP) *websocket.DialOptions {
	direct := &http.Transport{DisableKeepAlives: true}
	if dial != nil {
		direct.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) { return dial(ctx, address) }
	}
	return &websocket.DialOptions{HTTPClient: &http.Client{
		Transport:     direct,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}
