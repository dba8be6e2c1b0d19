package relay_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
)

const (
	secret  = "open sesame"
	visitor = "203.0.113.9"
)

func (p *player) withPassword(password string) *player {
	p.config.Password = password
	return p
}

type answer struct {
	status int
	header http.Header
	body   string
}

// ask makes one request from an address. The headers are names and values in turn.
func (w *internet) ask(from, method, url, body string, headers ...string) answer {
	request, err := http.NewRequest(method, url, strings.NewReader(body))
	require.NoError(w.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	transport := &http.Transport{DisableKeepAlives: true, DialContext: func(_ context.Context, _, address string) (net.Conn, error) {
		return w.dialTCP(address, netip.MustParseAddr(from))
	}}
	response, err := (&http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}).Do(request)
	require.NoError(w.t, err)
	defer response.Body.Close() //nolint:errcheck // only read
	text, err := io.ReadAll(response.Body)
	require.NoError(w.t, err)
	return answer{response.StatusCode, response.Header, string(text)}
}

func TestAPrivateServiceLetsInOnlyThoseWithThePassword(t *testing.T) {
	var log bytes.Buffer
	withRelays(t, relay.Config{Password: secret, Log: slog.New(slog.NewTextHandler(&log, nil))}, 2, func(t *testing.T, w *internet) {
		for password, text := range map[string]string{"": "needs a password", "Open Sesame": "not this relay's password"} {
			err := w.player(public).withPassword(password).tryDial()
			require.ErrorIs(t, err, netplay.ErrPassword)
			require.ErrorIs(t, err, netplay.ErrRefused)
			require.ErrorContains(t, err, text)
		}
		assert.EqualValues(t, 1, w.server.Stats().WrongPasswords)

		players := w.pair(public, public)
		players[0].withPassword(secret)
		players[1].withPassword(secret + "\n").home = relayAt(1)
		players[0].atFrames(map[rollback.Frame]func(){100: func() { w.drain(relayAddress, time.Minute) }})
		finish(enter("dojo", players))
	})
	assert.Contains(t, log.String(), "match")
	assert.NotContains(t, strings.ToLower(log.String()), "sesame")
}

func TestAPublicRelayIgnoresAPassword(t *testing.T) {
	inBubble(t, relay.Config{}, func(t *testing.T, w *internet) {
		assert.NoError(t, w.player(public).withPassword(secret).tryDial())
	})
}

func TestAPasswordsProofIsOfNoUseOnAnotherConnection(t *testing.T) {
	inBubble(t, relay.Config{Password: secret}, func(t *testing.T, w *internet) {
		p := w.player(public).withPassword(secret)
		p.speakThrough(&mouth{message: func(message wire.Message) []wire.Message {
			if message.Hello != nil {
				assert.Len(t, message.Hello.Password, 32)
				assert.NotContains(t, string(message.Hello.Password), secret)
			}
			return []wire.Message{message}
		}})
		assert.ErrorContains(t, p.tryDial(), "not this relay's password")
	})
}

func TestAClientThatKnowsNoPasswordsIsToldToUpdate(t *testing.T) {
	inBubble(t, relay.Config{Password: secret}, func(t *testing.T, w *internet) {
		p := w.player(public)
		p.speakThrough(&mouth{message: func(message wire.Message) []wire.Message {
			if message.Hello != nil {
				message.Hello.Features = nil
			}
			return []wire.Message{message}
		}})
		assert.ErrorContains(t, p.tryDial(), "this relay is private, and your version of the game cannot give a password")
	})
}

func TestGuessesAreLimitedForGamesAndPagesTogether(t *testing.T) {
	withRelays(t, relay.Config{Password: secret}, 1, func(t *testing.T, w *internet) {
		member := w.player(public).withPassword(secret).dial()
		member.close()
		guess := func(from, password string) int {
			return w.ask(from, http.MethodPost, "http://"+relayAddress+"/", "password="+password).status
		}
		for range 10 {
			require.Equal(t, http.StatusUnauthorized, guess(member.address.String(), "wrong"))
		}
		assert.Equal(t, http.StatusTooManyRequests, guess(member.address.String(), secret), "the answer must not tell a right guess")
		assert.Equal(t, http.StatusSeeOther, guess(visitor, secret), "other addresses")

		newcomer := w.player(public).withPassword(secret)
		newcomer.address = member.address
		require.ErrorContains(t, newcomer.tryDial(), "too many wrong passwords")
		require.NoError(t, member.tryDial(), "one who has been in can connect again")
		time.Sleep(6 * second)
		assert.NoError(t, newcomer.tryDial())
	})
}

func TestThePasswordCoversPagesTheAPIReplaysAndTheBrowserGame(t *testing.T) {
	game := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "the game") })
	withRelays(t, relay.Config{Password: secret, Play: game}, 2, func(t *testing.T, w *internet) {
		players := []*player{w.player(public).withPassword(secret), w.player(public).withPassword(secret)}
		players[0].options.Name = "Mika"
		finish(enter("dojo", players))
		site, match := "http://"+relayAddress, "/matches/"+players[0].playing.ID()

		entered := w.ask(visitor, http.MethodPost, site+"/ladder?game=test", "password=open+sesame")
		assert.Equal(t, "/ladder?game=test", entered.header.Get("Location"))
		cookie, _, _ := strings.Cut(entered.header.Get("Set-Cookie"), ";")
		assert.Contains(t, entered.header.Get("Set-Cookie"), "HttpOnly")
		assert.NotContains(t, cookie, "sesame")
		key, err := wire.NewPasswordKey(secret)
		require.NoError(t, err)

		for _, path := range []string{"/", match, "/api/matches", "/api" + match + "/replay", "/play/", "/play/backstep.wasm"} {
			refused := w.ask(visitor, http.MethodGet, site+path, "", "Cookie", cookie+"0")
			assert.Equal(t, http.StatusUnauthorized, refused.status, path)
			assert.Contains(t, refused.body, "needs a password", path)
			assert.NotContains(t, refused.body, "Mika", path)
			for _, allowed := range []answer{
				w.ask(visitor, http.MethodGet, "http://"+relayAt(1)+path, "", "Cookie", cookie),
				w.ask(visitor, http.MethodGet, "http://:open%20sesame@"+relayAddress+path, ""),
				w.ask(visitor, http.MethodGet, site+path, "", "Authorization", "Bearer "+key.Bearer()),
			} {
				assert.Equal(t, http.StatusOK, allowed.status, path)
			}
		}
		assert.Equal(t, "ok\n", w.ask(visitor, http.MethodGet, site+"/healthz", "").body)
		assert.Equal(t, http.StatusOK, w.ask(visitor, http.MethodGet, site+"/static/style.css", "").status)
		assert.NotContains(t, w.ask(visitor, http.MethodGet, site+"/static/..%2fapi/matches", "").body, "Mika")
	})
}

func TestAPrivateRelayWithNoBrowserGameSaysSoWithoutThePassword(t *testing.T) {
	inBubble(t, relay.Config{Password: secret}, func(t *testing.T, w *internet) {
		assert.Equal(t, http.StatusNotFound, w.ask(visitor, http.MethodHead, "http://"+relayAddress+"/play/", "").status)
	})
}
