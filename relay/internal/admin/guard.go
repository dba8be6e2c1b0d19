package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/time/rate"
)

const (
	securityPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

	// These bound the wrong passwords of all clients together.
	guessesPerSecond = 1
	guessBurst       = 10
)

// guard lets only a moderator's own requests through.
//
// Another site's page could send a form or a fetch here, which http.CrossOriginProtection refuses; show these pages
// in a frame, which the headers forbid; or have its own name resolve to this machine. The last is why the Host
// is checked. With a password it need not be, since a browser sends that only to the name that it was typed for.
type guard struct {
	pages    http.Handler
	password string
	guesses  *rate.Limiter
}

func newGuard(pages http.Handler, password string) *guard {
	return &guard{http.NewCrossOriginProtection().Handler(pages), password, rate.NewLimiter(guessesPerSecond, guessBurst)}
}

func (g *guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", securityPolicy)
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Referrer-Policy", "same-origin") // with no-referrer, our own forms would have the origin null
	header.Set("Cache-Control", "no-store")
	switch {
	case g.password == "" && !isLocal(r):
		http.Error(w, "These pages answer only the relay's own machine, at localhost or 127.0.0.1. Use an SSH tunnel, "+
			"or give the relay --admin-password.", http.StatusForbidden)
	case g.password == "":
		g.pages.ServeHTTP(w, r)
	case g.guesses.Tokens() < 1:
		http.Error(w, "There have been too many wrong passwords. Wait a few seconds.", http.StatusTooManyRequests)
	case g.hasPassword(r):
		g.pages.ServeHTTP(w, r)
	default:
		header.Set("WWW-Authenticate", `Basic realm="Relay admin", charset="UTF-8"`)
		http.Error(w, "Give the admin password, with any user name.", http.StatusUnauthorized)
	}
}

func (g *guard) hasPassword(r *http.Request) bool {
	_, given, tried := r.BasicAuth()
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(g.password))
	right := subtle.ConstantTimeCompare(got[:], want[:]) == 1
	if tried && !right {
		g.guesses.Allow()
	}
	return right
}

// isLocal is false for a request that a proxy on this machine has passed on, if the proxy says so.
func isLocal(r *http.Request) bool {
	remote, _ := netip.ParseAddrPort(r.RemoteAddr) // the zero address is not loopback
	host := (&url.URL{Host: r.Host}).Hostname()
	named, _ := netip.ParseAddr(host)
	proxied := r.Header.Get("Forwarded")+r.Header.Get("X-Forwarded-For")+r.Header.Get("X-Real-Ip") != ""
	return remote.Addr().IsLoopback() && (named.IsLoopback() || strings.EqualFold(host, "localhost")) && !proxied
}
