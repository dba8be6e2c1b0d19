package relay_test

import (
	"bytes"
	"context"
	"database/sql"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/relay"
)

const day = 24 * time.Hour

func (w *internet) banFor(subject string, length time.Duration) {
	ban := relay.Ban{Expires: time.Now().Add(length)}
	require.NoError(w.t, ban.Subject.UnmarshalText([]byte(subject)))
	require.NoError(w.t, w.node(relayAddress).archive.Ban(w.t.Context(), ban))
}

func TestOneBootWithTheClockFarAheadDeletesNothing(t *testing.T) {
	var log bytes.Buffer
	withRelays(t, relay.Config{Retention: 90 * day, Log: slog.New(slog.NewTextHandler(&log, nil))}, 1, func(t *testing.T, w *internet) {
		players := enter("dojo", w.pair(public, public))
		finish(players)
		each(players, (*player).close)
		w.banFor(visitor, 7*day)
		require.NoError(t, <-w.drain(relayAddress, time.Minute))

		time.Sleep(400 * day)
		w.start(relayAddress)
		time.Sleep(2 * time.Minute)
		assert.Len(t, w.stored(relayAddress), 1)
		db, err := sql.Open("sqlite", w.database+"?_busy_timeout=5000")
		require.NoError(t, err)
		defer db.Close() //nolint:errcheck // only read
		var bans int
		require.NoError(t, db.QueryRow(`SELECT count(*) FROM bans`).Scan(&bans))
		assert.Equal(t, 1, bans)
	})
	assert.Contains(t, log.String(), "the clock is far ahead")
}

func TestUnreadDownloadsKeepNoPlayerOut(t *testing.T) {
	var log bytes.Buffer
	download := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 8<<10)) })
	inBubble(t, relay.Config{Play: download, Log: slog.New(slog.NewTextHandler(&log, nil))}, func(t *testing.T, w *internet) {
		players := w.pair(public, public)
		for _, p := range players {
			p.home, p.address = "ws://"+relayAddress, netip.MustParseAddr(visitor)
		}
		players[0].dial()
		for range 300 {
			conn, err := w.dialTCP(relayAddress, players[0].address)
			require.NoError(t, err)
			defer conn.Close() //nolint:errcheck // a pipe
			_, err = io.WriteString(conn, "GET /play/ HTTP/1.1\r\nHost: relay\r\n\r\n")
			require.NoError(t, err)
		}
		assert.Equal(t, "ok\n", string(w.get(relayAddress, "/healthz")))
		require.NoError(t, players[1].dial().relay.Enter(t.Context(), "dojo"))
		require.NoError(t, players[0].relay.Enter(t.Context(), "dojo"))
		finish(players)
		assert.GreaterOrEqual(t, w.server.Stats().WebConnectionsClosed, int64(300-256-16))
	})
	assert.Contains(t, log.String(), "too many connections for pages and downloads")
}

// forwarding adds a header to the request that is written to it, as a proxy would.
type forwarding struct {
	net.Conn
	header string
}

func (f forwarding) Write(data []byte) (int, error) {
	_, err := f.Conn.Write(bytes.Replace(data, []byte("HTTP/1.1\r\n"), []byte("HTTP/1.1\r\n"+f.header+"\r\n"), 1))
	return len(data), err
}

func (w *internet) playerVia(proxy, forwardedFor string) *player {
	p := w.player(public)
	p.home = "ws://" + relayAddress
	p.config.DialTCP = func(_ context.Context, address string) (net.Conn, error) {
		conn, err := w.dialTCP(address, netip.MustParseAddr(proxy))
		return forwarding{conn, "X-Forwarded-For: " + forwardedFor}, err
	}
	return p
}

func TestLimitsAndBansGoByTheAddressThatOnlyATrustedProxyGives(t *testing.T) {
	const proxy, stranger = "10.0.0.1", "198.51.100.1"
	config := relay.Config{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}, Limits: relay.Limits{ClientsPerAddress: 1}}
	withRelays(t, config, 1, func(t *testing.T, w *internet) {
		w.banFor(visitor, day)
		time.Sleep(3 * second)
		for _, banned := range [][2]string{
			{proxy, visitor}, {proxy, "198.51.100.2, " + visitor}, {proxy, visitor + ":5000, 10.0.0.2"}, {visitor, "198.51.100.2"},
		} {
			require.ErrorContains(t, w.playerVia(banned[0], banned[1]).tryDial(), "banned", banned)
		}
		require.NoError(t, w.playerVia(stranger, visitor).tryDial())

		for host := range byte(20) {
			require.NoError(t, w.playerVia(proxy, netip.AddrFrom4([4]byte{198, 18, 9, host}).String()).tryDial())
		}
		assert.ErrorContains(t, w.playerVia(proxy, "198.18.9.1").tryDial(), "full for your address")
	})
}

func TestADeletedDatabaseOrSpoolIsReported(t *testing.T) {
	for name, path := range map[string]func(*internet) string{
		"database": func(w *internet) string { return w.database }, "spool": func(w *internet) string { return w.spool(relayAddress) },
	} {
		withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
			time.Sleep(2 * second)
			require.Equal(t, "ok\n", string(w.get(relayAddress, "/healthz")))
			require.NoError(t, os.RemoveAll(path(w)))
			time.Sleep(2 * second)
			assert.Contains(t, string(w.get(relayAddress, "/healthz")), "degraded: the data folder has been deleted or replaced", name)
			assert.ErrorIs(t, w.server.Stats().Faults["data"], os.ErrNotExist, name)
		})
	}
}

func TestRelaysWhoseSettingsClashBothSaySo(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*relay.Config)
		want   string
	}{
		"one address":                {func(c *relay.Config) { c.Address = relayAddress }, "advertises " + relayAddress},
		"one address in two regions": {func(c *relay.Config) { c.Address, c.Region = relayAddress, "other" }, "advertises " + relayAddress},
		"one private":                {func(c *relay.Config) { c.Password = secret }, "the same password"},
	} {
		withRelays(t, relay.Config{Region: "test"}, 1, func(t *testing.T, w *internet) {
			w.kill(relayAddress)
			w.start(relayAddress)
			time.Sleep(6 * second)
			require.Equal(t, "ok\n", string(w.get(relayAddress, "/healthz")), "a restart is no clash")

			w.changeConfig = c.change
			w.start(relayAt(1))
			time.Sleep(6 * second)
			for _, address := range []string{relayAddress, relayAt(1)} {
				assert.Contains(t, string(w.get(address, "/healthz")), "degraded: this relay's settings clash", name)
				require.ErrorContains(t, w.node(address).server.Stats().Faults["service"], c.want, name)
			}
			w.kill(relayAt(1))
			time.Sleep(6 * second)
			assert.Equal(t, "ok\n", string(w.get(relayAddress, "/healthz")), name)
		})
	}
}
