package online

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	webPageTimeout  = 5 * time.Second
	downloadTimeout = time.Minute
)

// webAddress is the URL of a path on the relay's web site.
func webAddress(relay, path string) string {
	page := &url.URL{Scheme: "http", Host: relay, Path: path}
	if socket, err := url.Parse(relay); err == nil && socket.Host != "" {
		page.Scheme = strings.Replace(socket.Scheme, "ws", "http", 1)
		page.Host = socket.Host
	}
	return page.String()
}

// PlayerPage is the address of a player's page on the relay's web site.
func PlayerPage(relay string, publicKey [32]byte) string {
	return webAddress(relay, fmt.Sprintf("/players/%x", publicKey))
}

// webRequest follows no redirect, so it reaches no host but the one that the player named.
func webRequest(ctx context.Context, method, address string, config netplay.RelayConfig, header http.Header) (*http.Response, error) {
	transport := &http.Transport{DisableKeepAlives: true}
	if config.DialTCP != nil {
		transport.DialContext = func(ctx context.Context, _, address string) (net.Conn, error) { return config.DialTCP(ctx, address) }
	}
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return nil, err
	}
	maps.Copy(request.Header, header)
	return transport.RoundTrip(request)
}

// getPrivate sends the password's token only if the relay asks for it.
func getPrivate(ctx context.Context, address string, config netplay.RelayConfig) (*http.Response, error) {
	answer, err := webRequest(ctx, http.MethodGet, address, config, nil)
	if err != nil || answer.StatusCode != http.StatusUnauthorized || config.Password == "" {
		return answer, err
	}
	key, err := wire.NewPasswordKey(config.Password)
	if err := errors.Join(err, answer.Body.Close()); err != nil {
		return nil, err
	}
	return webRequest(ctx, http.MethodGet, address, config, http.Header{"Authorization": {"Bearer " + key.Bearer()}})
}

// findWebPage returns the address of the game for browsers, if the relay serves one, with a password or without.
func findWebPage(ctx context.Context, relay string, config netplay.RelayConfig) string {
	ctx, cancel := context.WithTimeout(ctx, webPageTimeout)
	defer cancel()
	page := webAddress(relay, "/play/")
	answer, err := webRequest(ctx, http.MethodHead, page, config, nil)
	if err != nil || answer.Body.Close() != nil || answer.StatusCode != http.StatusOK && answer.StatusCode != http.StatusUnauthorized {
		return ""
	}
	return page
}

// DownloadReplay blocks until it has the relay's replay of a match. The error is fs.ErrNotExist if there is none,
// and netplay.ErrPassword if the relay wants another password.
func DownloadReplay(ctx context.Context, relay, matchID string, config netplay.RelayConfig) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	answer, err := getPrivate(ctx, webAddress(relay, "/api/matches/"+matchID+"/replay"), config)
	if err != nil {
		return nil, fmt.Errorf("the relay does not answer: %w", err)
	}
	defer answer.Body.Close() //nolint:errcheck // only read
	switch answer.StatusCode {
	case http.StatusOK:
	case http.StatusNotFound:
		return nil, fs.ErrNotExist
	case http.StatusUnauthorized:
		return nil, passwordError{}
	default:
		return nil, fmt.Errorf("the relay answered %d; try again later", answer.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(answer.Body, replay.MaxFileBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the download was cut off: %w", err)
	case len(data) > replay.MaxFileBytes:
		return nil, replay.ErrTooLarge
	}
	return data, nil
}

type passwordError struct{}

func (passwordError) Error() string { return "that is not this relay's password" }
func (passwordError) Unwrap() error { return netplay.ErrPassword }
