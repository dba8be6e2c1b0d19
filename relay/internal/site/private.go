package site

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/backstep/backstep/relay/internal/password"
	"github.com/backstep/backstep/relay/internal/webconn"
)

const (
	cookieLife   = 90 * 24 * time.Hour
	maxFormBytes = 4 << 10
)

// Private lets a request through to next only with the password. A browser without it is shown a form in place of
// the page, which posts to the same address, so that a link's query and fragment are kept.
func Private(checker *password.Checker, config Config, next http.Handler) http.Handler {
	// Cookies do not tell ports apart, so the name does.
	return &private{site: newSite(nil, config), checker: checker, next: next, cookieName: "backstep-" + checker.ID()}
}

type private struct {
	site       *site
	checker    *password.Checker
	next       http.Handler
	cookieName string
}

func (p *private) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.HasPrefix(r.URL.Path, "/static/") { // the form's own styles
		p.site.ServeHTTP(w, r)
		return
	}
	if r.Method == http.MethodPost && !isAPI(r) {
		p.takeForm(w, r)
		return
	}
	if err := p.check(r); err != nil {
		p.refuse(w, r, err)
		return
	}
	p.next.ServeHTTP(w, r)
}

func (p *private) check(r *http.Request) error {
	if cookie, err := r.Cookie(p.cookieName); err == nil && p.checker.IsCookie(cookie.Value) {
		return nil
	}
	if token, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); isBearer {
		return p.checker.CheckBearer(time.Now(), webconn.Address(r), token)
	}
	_, text, _ := r.BasicAuth()
	return p.checker.CheckText(time.Now(), webconn.Address(r), text)
}

func (p *private) takeForm(w http.ResponseWriter, r *http.Request) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if err := p.checker.CheckText(time.Now(), webconn.Address(r), r.PostFormValue("password")); err != nil {
		p.refuse(w, r, err)
		return
	}
	http.SetCookie(w, &http.Cookie{
		Name: p.cookieName, Value: p.checker.Cookie(), Path: "/", MaxAge: int(cookieLife.Seconds()),
		HttpOnly: true, Secure: webconn.Secure(r), SameSite: http.SameSiteLaxMode,
	})
	redirectWithin(w, r.URL.EscapedPath(), r.URL.RawQuery, http.StatusSeeOther)
}

func (p *private) refuse(w http.ResponseWriter, r *http.Request, cause error) {
	setHeaders(w, r)
	refusal := &refusalError{http.StatusUnauthorized, sentence(cause.Error())}
	switch {
	case errors.Is(cause, password.ErrTooMany):
		refusal.Status = http.StatusTooManyRequests
		w.Header().Set("Retry-After", "60")
	case isAPI(r):
		w.Header().Set("WWW-Authenticate", `Basic realm="relay", charset="UTF-8"`)
	default: // with Basic, a browser would hide the form behind a box of its own
		w.Header().Set("WWW-Authenticate", `Bearer realm="relay"`)
	}
	p.site.refuseWith("password", w, r, refusal)
}

func sentence(text string) string { return strings.ToUpper(text[:1]) + text[1:] + "." }
