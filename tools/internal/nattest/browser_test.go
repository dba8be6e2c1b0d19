//go:build system && linux

package nattest

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// relayName is the relay's host name in Chromium. It has no dot, so the relay does not look it up.
const relayName = "relay"

// serveProbe is a role. It serves a folder at an address, and prints what the page posts.
func serveProbe(args []string) error {
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServer(http.Dir(args[0])))
	routes.HandleFunc("POST /log", func(_ http.ResponseWriter, request *http.Request) {
		line, _ := io.ReadAll(request.Body) // a line that is cut short fails the test that waits for it
		fmt.Printf("%s\n", line)
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "serving at %s\n", listener.Addr())
	return http.Serve(listener, routes)
}

// proxyTLS is a role. It is a reverse proxy on port 443 for the address given.
func proxyTLS(args []string) error {
	proxy := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: args[0]}))
	listener, err := net.Listen("tcp", ":443")
	if err != nil {
		return err
	}
	proxy.Listener, proxy.TLS = listener, &tls.Config{MinVersion: tls.VersionTLS12}
	proxy.StartTLS()
	fmt.Fprintln(os.Stderr, "serving")
	select {}
}

// probes starts relays, and players that run the program in the folder probe.
type probes struct {
	t   testing.TB
	ctx context.Context
	bin string
}

func buildProbes(ctx context.Context, tb testing.TB) probes {
	tb.Helper()
	bin := build(tb, "../../backstep-relay", "./probe")
	wasm := exec.CommandContext(ctx, "go", "build", "-o", filepath.Join(bin, "probe.wasm"), "./probe")
	wasm.Env = append(os.Environ(), "GOOS=js", "GOARCH=wasm")
	out, err := wasm.CombinedOutput()
	require.NoError(tb, err, "%s", out)
	root, err := exec.CommandContext(ctx, "go", "env", "GOROOT").Output()
	require.NoError(tb, err)
	for _, file := range []string{"probe/index.html", filepath.Join(strings.TrimSpace(string(root)), "lib/wasm/wasm_exec.js")} {
		data, err := os.ReadFile(file)
		require.NoError(tb, errors.Join(err, os.WriteFile(filepath.Join(bin, filepath.Base(file)), data, 0o600)))
	}
	return probes{tb, ctx, bin}
}

func (p probes) relay(space namespace, flags ...string) *process {
	args := []string{filepath.Join(p.bin, "backstep-relay"), "serve", "--no-lan", "--data", p.t.TempDir()}
	relay := start(p.ctx, p.t, space, append(args, flags...)...)
	relay.await("msg=serving")
	return relay
}

func (p probes) native(space namespace, relay, room string) *player {
	return &player{process: start(p.ctx, p.t, space, filepath.Join(p.bin, "probe"), "-relay", relay, "-room", room)}
}

// A browser is the command line that opens an address with an empty profile in that folder.
type browser func(tb testing.TB, profile, address string) []string

func chromium(_ testing.TB, profile, address string) []string {
	return []string{
		"chromium", "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--log-level=3", "--user-data-dir=" + profile,
		"--remote-debugging-port=0", // without it, a headless Chromium quits once the page has loaded
		"--disable-background-networking", "--disable-component-update", "--disable-background-timer-throttling",
		"--disable-renderer-backgrounding", "--disable-backgrounding-occluded-windows", "--disable-extensions",
		"--ignore-certificate-errors", "--no-proxy-server",
		fmt.Sprintf("--host-resolver-rules=MAP %[1]s %[2]s, MAP %[1]s. %[2]s, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 192.0.2.*, EXCLUDE 198.51.100.*", relayName, relayHost),
		address,
	}
}

func firefox(tb testing.TB, profile, address string) []string {
	tb.Helper()
	// The namespace has no name server, and no proxy.
	preferences := `user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);`
	require.NoError(tb, os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600))
	return []string{"env", "HOME=" + profile, "firefox-esr", "--headless", "--no-remote", "--profile", profile, address}
}

// inBrowser serves the page from the browser's own machine, so that only the match crosses the network.
func (p probes) inBrowser(space namespace, open browser, query string) *player {
	server := start(p.ctx, p.t, space, os.Args[0], roleFlag, "serve-probe", p.bin)
	server.await("\n")
	address := strings.TrimSpace(strings.TrimPrefix(server.read("stderr"), "serving at "))
	start(p.ctx, p.t, space, open(p.t, p.t.TempDir(), "http://"+address+"/?"+query)...)
	return &player{process: server}
}

// player is a probe. For one in a browser, the process is the one that prints its lines.
type player struct {
	*process
	taken int // how much of the output next has gone past
}

// next waits for the next line that starts so, and returns the rest of it.
func (p *player) next(start string) (rest string) {
	p.t.Helper()
	p.awaitOutput("stdout", func(written string) bool {
		for line := range strings.Lines(written[p.taken:]) {
			if !strings.HasSuffix(line, "\n") {
				break
			}
			p.taken += len(line)
			require.NotContains(p.t, line, "error:")
			if after, found := strings.CutPrefix(line, start); found {
				rest = strings.TrimSpace(after)
				return true
			}
		}
		return false
	})
	return rest
}

// awaitPlay waits until the match has moved on by a second more, and is on that path.
func (p *player) awaitPlay(path string) {
	p.t.Helper()
	p.taken = strings.LastIndex(p.read("stdout"), "\n") + 1
	p.next("another second by " + path)
}

type report struct {
	Checksum          uint64
	ReadAt, ArrivedAt []int64
}

// finish has the native opponent end the match, and requires that both saw the same.
func finish(ours, opponent *player) (reports [2]report) {
	t := ours.t
	t.Helper()
	require.NoError(t, opponent.command.Process.Signal(os.Interrupt))
	for i, p := range []*player{ours, opponent} {
		require.NoError(t, json.Unmarshal([]byte(p.next("report: ")), &reports[i]))
	}
	require.NotZero(t, reports[0].Checksum)
	require.Equal(t, reports[0].Checksum, reports[1].Checksum)
	return reports
}
