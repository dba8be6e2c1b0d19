//go:build system

package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay/pgtest"
	"github.com/backstep/backstep/tools/internal/processtest"
)

func outputOf(t *testing.T, program string, args ...string) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	require.NoError(t, err, "%s (.ci/system-packages installs it): %s", program, out)
	return string(out)
}

func TestEachAlertFiresForAnIllRelayAndNoneForASoundOne(t *testing.T) {
	rules := len(allOf(t, `- alert: `, deployed(t, "alerts.yml")))
	assert.Contains(t, outputOf(t, "promtool", "check", "rules", "deploy/alerts.yml"), fmt.Sprint(rules, " rules found"))
	assert.Contains(t, outputOf(t, "promtool", "test", "rules", "testdata/alerts-test.yml"), "SUCCESS")
}

func TestSystemdUnderstandsTheUnit(t *testing.T) {
	if _, err := exec.LookPath("systemd-analyze"); err != nil {
		t.Skip("this machine has no systemd")
	}
	text, unit := deployed(t, "backstep-relay.service"), filepath.Join(t.TempDir(), "backstep-relay.service")
	program, err := os.Executable()
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(unit, []byte(strings.Replace(text, "/usr/local/bin/backstep-relay", program, 1)), 0o644))
	assert.NotContains(t, outputOf(t, "systemd-analyze", "verify", unit), "backstep-relay.service", "an unknown setting is only a warning")
	assert.Subset(t, strings.Split(text, "\n"), []string{"StartLimitIntervalSec=0", "Restart=always"}, "it must never give up")
}

// No container engine is needed: the relay runs here, with only the addresses and folders changed.
func TestARelayServesWithTheVariablesOfTheImageAndTheComposeFile(t *testing.T) {
	db, services := pgtest.New(t), composeServices(t)
	actual, err := url.Parse(db.URL)
	require.NoError(t, err)
	password, _ := actual.User.Password()
	operator := map[string]string{"POSTGRES_PASSWORD": password, "BACKSTEP_ADVERTISE": ""}
	for _, setting := range allOf(t, `^ENV (\S+)`, deployed(t, "Dockerfile")) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	for name, value := range services["relay"].Environment {
		if value != nil {
			t.Setenv(name, os.Expand(*value, func(reference string) string { return operator[strings.Split(reference, ":")[0]] }))
		}
	}
	made := services["db"].Environment
	require.Equal(t, fmt.Sprintf("postgres://%s@db/%s", *made["POSTGRES_USER"], *made["POSTGRES_DB"]), os.Getenv("BACKSTEP_DB"))
	require.Equal(t, made["POSTGRES_PASSWORD"], services["relay"].Environment["PGPASSWORD"])
	t.Setenv("BACKSTEP_DB", fmt.Sprintf("postgres://%s@%s%s", *made["POSTGRES_USER"], actual.Host, actual.Path))
	t.Setenv("BACKSTEP_WEB", "")

	server := serve(t, t.TempDir())
	_, health := get(t, server.listen, allOf(t, `^HEALTHCHECK .*:7777(/\w+)`, deployed(t, "Dockerfile"))[0])
	assert.Equal(t, "ok\n", health)
	operate(t, 0, "ban", "203.0.113.9")
	assert.Len(t, operateJSON[bansResult](t, 0, "bans", "--db", db.URL).Bans, 1)
}

func freeAddress(t *testing.T) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	return listener.Addr().String()
}

// writeCertificate writes that of package httptest, which is for example.com, and returns what trusts it.
func writeCertificate(t *testing.T, dir string) *tls.Config {
	t.Helper()
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	key, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	for name, block := range map[string]*pem.Block{"fullchain.pem": {Type: "CERTIFICATE", Bytes: server.Certificate().Raw}, "privkey.pem": {Type: "PRIVATE KEY", Bytes: key}} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(block), 0o600))
	}
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	return &tls.Config{RootCAs: roots, ServerName: "example.com"}
}

const nginxFrame = `daemon off; master_process off; pid DIR/pid; error_log stderr notice; events {}
http { access_log off; client_body_temp_path DIR; proxy_temp_path DIR; fastcgi_temp_path DIR; uwsgi_temp_path DIR; scgi_temp_path DIR; %s }`

type dialFunc = func(ctx context.Context, address string) (net.Conn, error)

// startNginx runs the shipped file with only its ports and certificate changed. Its result dials nginx with TLS from
// an address on loopback.
func startNginx(t *testing.T, relay string) func(from string) dialFunc {
	t.Helper()
	dir, secure := t.TempDir(), freeAddress(t)
	trust := writeCertificate(t, dir)
	site := strings.NewReplacer("listen 80", "listen "+freeAddress(t), "listen 443", "listen "+secure, "127.0.0.1:7777", relay,
		"/etc/letsencrypt/live/relay.example.org", dir).Replace(regexp.MustCompile(`listen \[::\].*`).ReplaceAllString(deployed(t, "nginx.conf"), ""))
	file := filepath.Join(dir, "nginx.conf")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, strings.ReplaceAll(nginxFrame, "DIR", dir), site), 0o600))
	program, err := exec.LookPath("nginx")
	if err != nil {
		program = "/usr/sbin/nginx"
	}
	processtest.Start(t, program, "-e", "stderr", "-c", file).AwaitLog("getrlimit") // which follows opening the ports
	return func(from string) dialFunc {
		dialer := tls.Dialer{Config: trust, NetDialer: &net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}}
		return func(ctx context.Context, _ string) (net.Conn, error) { return dialer.DialContext(ctx, "tcp", secure) }
	}
}

func TestBehindNginxPlayersMeetAndAreKnownByTheirOwnAddresses(t *testing.T) {
	const password, banned = "open sesame", "127.0.0.9"
	data, _ := usedFolder(t)
	operate(t, 0, "ban", banned, "--data", data)
	restored := filepath.Join(t.TempDir(), "data")
	operate(t, 0, "backup", restored, "--data", data)
	t.Setenv("BACKSTEP_TRUSTED_PROXY", allOf(t, `--trusted-proxy ([\d.]+\d)`, deployed(t, "nginx.conf"))[0])
	t.Setenv("BACKSTEP_PASSWORD", password)
	t.Setenv("BACKSTEP_MAX_CLIENTS_PER_ADDRESS", "1")
	server := serve(t, restored)
	via := startNginx(t, server.listen)

	var players []*netplay.Relay
	defer func() { // while the relay can still answer
		for _, player := range players {
			_ = player.Close()
		}
	}()
	// The dialer has the TLS, since a process cannot change the certificates that it trusts.
	enter := func(from string) (*netplay.Relay, error) {
		player, err := netplay.DialRelay(t.Context(), "ws://example.com", netplay.Options{Game: "count"}, netplay.RelayConfig{Password: password, DialTCP: via(from)})
		if err != nil {
			return nil, err
		}
		players = append(players, player)
		return player, player.Enter(t.Context(), "dojo")
	}
	first, err := enter("127.0.0.2")
	require.NoError(t, err)
	second, err := enter("127.0.0.3")
	require.NoError(t, err)
	require.NoError(t, first.Say("hello"))
	require.Eventually(t, func() bool { return len(second.Room().Chat) == 1 }, time.Minute, 10*time.Millisecond)
	_, err = enter("127.0.0.2")
	require.ErrorContains(t, err, "full for your address")
	_, err = enter(banned)
	require.ErrorContains(t, err, "banned")

	pagesKnowTheVisitor(t, via, password)
	assert.GreaterOrEqual(t, server.metric(t, "backstep_wrong_passwords_total"), 10.0)
}

func pagesKnowTheVisitor(t *testing.T, via func(from string) dialFunc, password string) {
	t.Helper()
	post := func(from, claimed, password string) (status int, cookies []*http.Cookie) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://example.com/", strings.NewReader("password="+password))
		require.NoError(t, err)
		request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "X-Forwarded-For": {claimed}}
		transport := http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, address string) (net.Conn, error) { return via(from)(ctx, address) }}
		response, err := transport.RoundTrip(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		return response.StatusCode, response.Cookies()
	}
	var statuses []int
	for guess := range 15 {
		status, _ := post("127.0.0.4", fmt.Sprint("203.0.113.", guess), "wrong")
		statuses = append(statuses, status)
	}
	assert.Contains(t, statuses, http.StatusTooManyRequests, "a visitor's own X-Forwarded-For earns no more guesses")
	status, cookies := post("127.0.0.5", "127.0.0.4", password)
	require.Equal(t, http.StatusSeeOther, status)
	assert.True(t, cookies[0].Secure)
}
