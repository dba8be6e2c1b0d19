// Package site is a relay's web pages and its HTTP API. Both only read. Requests run on any goroutine, and none
// involves the lobby.
//
// Nothing here may show a room's code, or any address but the one that the visitor has used. A relay's name may be
// an address, so that is left out too.
package site

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"html/template"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/relay/internal/store"
)

//go:embed pages static
var files embed.FS

const (
	// These leave connections for the dbwriter, and processor time for packets, however many browse.
	maxRequestsAtOnce = 4
	requestsPerSecond = 200
	// answerTime bounds a request's wait for its turn and its queries together.
	answerTime = 3 * time.Second

	securityPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)

// Config sets up the site. Every field may be zero.
type Config struct {
	Log *slog.Logger
	// Playable adds a link to /play/, and to each match's page one that watches it there.
	Playable bool
	// Private and Port, which is the one for UDP, are for the home page to say how to join.
	Private bool
	Port    string
}

type site struct {
	store     *store.Store
	config    Config
	routes    *http.ServeMux
	templates *template.Template
	names     nameIndex

	turns      chan struct{}
	pace       *rate.Limiter
	complaints rate.Sometimes
}

// New returns the handler for "/".
func New(db *store.Store, config Config) http.Handler { return newSite(db, config) }

func newSite(db *store.Store, config Config) *site {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	s := &site{
		store: db, config: config, routes: http.NewServeMux(),
		templates: template.Must(template.New("").Funcs(helpers(config)).ParseFS(files, "pages/*.html")),
		turns:     make(chan struct{}, maxRequestsAtOnce), pace: rate.NewLimiter(requestsPerSecond, requestsPerSecond),
		complaints: rate.Sometimes{Interval: time.Minute},
	}
	for pattern, answer := range map[string]answerer{
		"/{$}":                     page(s, "home", s.home),
		"/live":                    page(s, "matches", s.live),
		"/matches":                 page(s, "matches", s.history),
		"/matches/{id}":            page(s, "match", s.match),
		"/groups/{id}":             page(s, "group", s.group),
		"/ladder":                  page(s, "ladder", s.ladder),
		"/seasons/{number}":        page(s, "season", s.season),
		"/api/seasons":             api(s.apiSeasons),
		"/api/seasons/{number}":    api(s.apiSeason),
		"/players":                 page(s, "search", s.search),
		"/api/players":             api(s.apiSearch),
		"/players/{key}":           page(s, "player", s.player),
		"/tournaments":             page(s, "tournaments", s.tournaments),
		"/tournaments/{id}":        page(s, "tournament", s.tournament),
		"/api/tournaments":         api(s.apiTournaments),
		"/api/tournaments/{id}":    api(s.apiTournament),
		"/api/matches":             api(s.apiMatches),
		"/api/matches/{id}":        api(s.apiMatch),
		"/api/matches/{id}/replay": replayDownload(db.Replay),
		"/api/groups":              api(s.apiGroups),
		"/api/groups/{id}":         api(s.apiGroup),
		"/api/groups/{id}/replay":  replayDownload(db.GroupReplay),
		"/api/ladder":              api(s.apiLadder),
		"/api/players/{key}":       api(s.apiPlayer),
	} {
		s.routes.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, answer) })
	}
	for _, name := range []string{"style.css", "harbour.svg", "icon.svg"} {
		s.routes.HandleFunc("GET /static/"+name, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Cache-Control", "max-age=600")
			http.ServeFileFS(w, r, files, "static/"+name)
		})
	}
	s.routes.HandleFunc("GET /", func(w http.ResponseWriter, r *http.Request) {
		s.refuse(w, r, &refusalError{http.StatusNotFound, "There is nothing at this address."})
	})
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	setHeaders(w, r)
	if path := r.URL.EscapedPath(); path != "/" && strings.HasSuffix(path, "/") {
		redirectWithin(w, strings.TrimRight(path, "/"), r.URL.RawQuery, http.StatusMovedPermanently)
		return
	}
	s.routes.ServeHTTP(w, r)
}

// redirectWithin never leads to another host, as a path that begins with two slashes would.
func redirectWithin(w http.ResponseWriter, escapedPath, query string, status int) {
	location := "/" + strings.TrimLeft(escapedPath, "/")
	if query != "" {
		location += "?" + query
	}
	w.Header().Set("Location", location)
	w.WriteHeader(status)
}

func setHeaders(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", securityPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "no-referrer")
	header.Set("Cache-Control", "no-cache")
	if isAPI(r) { // with *, a browser lets no other site read what it fetched with a private relay's cookie
		header.Set("Access-Control-Allow-Origin", "*")
	}
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

// document is a whole answer. It is made before any is sent, so that a slow reader holds no turn.
type document struct {
	contentType string
	body        []byte
	// filename is set for a download.
	filename string
}

type answerer func(*http.Request) (document, error)

// refusalError is a failure whose text may be shown.
type refusalError struct {
	Status  int
	Message string
}

func (e *refusalError) Error() string { return e.Message }

func badRequest(message string) error { return &refusalError{http.StatusBadRequest, message} }

// orMissing gives the store's ErrNotFound a message.
func orMissing(err error, message string) error {
	if errors.Is(err, store.ErrNotFound) {
		return &refusalError{http.StatusNotFound, message}
	}
	return err
}

func (s *site) serve(w http.ResponseWriter, r *http.Request, answer answerer) {
	doc, err := s.inTurn(r, answer)
	if err == nil {
		doc.send(w, http.StatusOK)
		return
	}
	refusal, ok := errors.AsType[*refusalError](err)
	if !ok { // the database's errors name its address
		refusal = &refusalError{http.StatusServiceUnavailable, "The relay cannot read its records just now. Matches under way go on. Try again in a moment."}
		if r.Context().Err() == nil {
			s.complaints.Do(func() { s.config.Log.Warn("cannot serve pages", "error", err) })
		}
	}
	s.refuse(w, r, refusal)
}

func (s *site) inTurn(r *http.Request, answer answerer) (document, error) {
	ctx, cancel := context.WithTimeout(r.Context(), answerTime)
	defer cancel()
	if s.pace.Wait(ctx) == nil {
		select {
		case s.turns <- struct{}{}:
			defer func() { <-s.turns }()
			return answer(r.WithContext(ctx))
		case <-ctx.Done():
		}
	}
	return document{}, &refusalError{http.StatusServiceUnavailable, "The relay is too busy to show this. Try again in a moment."}
}

func (s *site) refuse(w http.ResponseWriter, r *http.Request, refusal *refusalError) {
	if refusal.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "5")
	}
	s.refuseWith("refusal", w, r, refusal)
}

func (s *site) refuseWith(pageName string, w http.ResponseWriter, r *http.Request, refusal *refusalError) {
	answer := page(s, pageName, func(*http.Request) (*refusalError, error) { return refusal, nil })
	if isAPI(r) {
		answer = api(func(*http.Request) (errorJSON, error) { return errorJSON{refusal.Message}, nil })
	}
	doc, err := answer(r)
	if err != nil {
		doc = document{contentType: "text/plain; charset=utf-8", body: []byte(refusal.Message)}
	}
	doc.send(w, refusal.Status)
}

func (d document) send(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", d.contentType)
	if d.filename != "" {
		w.Header().Set("Content-Disposition", `attachment; filename="`+d.filename+`"`)
	}
	w.WriteHeader(status)
	_, _ = w.Write(d.body) // the reader may have left
}
