// Package admin is the moderators' web pages. They use no scripts: each act is a form, which is posted to the page
// that it is on. Package moderation does the work, so requests run on any goroutine, and none involves the lobby.
package admin

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"embed"
	"errors"
	"html/template"
	"math"
	"mime"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/moderation"
)

//go:embed pages style.css
var files embed.FS

type admin struct {
	tools     *moderation.Tools
	games     []moderation.Game
	routes    *http.ServeMux
	templates *template.Template
	// latest is kept here so that a link cannot make a page say that something was done.
	latest atomic.Pointer[outcome]
}

// outcome is what an act did. The page that follows it names it by its id.
type outcome struct{ id, message string }

// New returns the handler for "/". The password may be empty. Tournaments can be made for the games.
func New(tools *moderation.Tools, password string, games ...moderation.Game) http.Handler {
	a := &admin{tools: tools, games: games, routes: http.NewServeMux()}
	a.templates = template.Must(template.New("").Funcs(helpers()).ParseFS(files, "pages/*.html"))
	a.latest.Store(&outcome{})
	addPage(a, "/{$}", "live", a.live)
	addPage(a, "/reports", "reports", a.reports)
	addPage(a, "/reports/{id}", "report", a.report)
	addPage(a, "/players", "players", a.players)
	addPage(a, "/players/{key}", "player", a.player)
	addPage(a, "/matches", "matches", a.matches)
	addPage(a, "/tournaments", "tournaments", a.tournaments)
	addPage(a, "/tournaments/{id}", "tournament", a.tournament)
	addPage(a, "/bans", "bans", a.bans)
	addPage(a, "/seasons", "seasons", a.seasons)
	addPage(a, "/acts", "acts", a.acts)
	a.routes.HandleFunc("GET /replays/{id}", a.serveReplay)
	a.routes.HandleFunc("POST /players/{key}/export", a.serveExport)
	a.routes.HandleFunc("GET /style.css", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "style.css") })
	return newGuard(a.routes, password)
}

// helpers all return plain values, never markup, so that the templates escape everything.
func helpers() template.FuncMap {
	return template.FuncMap{
		"text":   func(text string) string { return wire.CleanText(text, math.MaxInt) },
		"minute": func(t time.Time) string { return t.Format("2 Jan 2006, 15:04") },
		"until":  moderation.Until,
		"sideOf": func(index int) int { return index + 1 },
	}
}

// frame is what every page's template is given.
type frame[T any] struct {
	Name        string
	OpenReports int
	Done        string
	Page        T
}

func addPage[T any](a *admin, pattern, name string, read func(*http.Request) (T, error)) {
	a.routes.HandleFunc("POST "+pattern, a.serveAct)
	a.routes.HandleFunc("GET "+pattern, func(w http.ResponseWriter, r *http.Request) {
		page, err := read(r)
		open, countErr := a.tools.OpenReports(r.Context())
		if err = cmp.Or(err, countErr); err != nil {
			a.refuse(w, r, err)
			return
		}
		data := frame[T]{Name: name, OpenReports: open, Page: page}
		if latest := a.latest.Load(); latest.id == r.URL.Query().Get("done") {
			data.Done = latest.message
		}
		render(a, w, http.StatusOK, data)
	})
}

func render[T any](a *admin, w http.ResponseWriter, status int, data frame[T]) {
	var body bytes.Buffer
	if err := a.templates.ExecuteTemplate(&body, data.Name+".html", data); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = body.WriteTo(w) // the reader may have left
}

func (a *admin) refuse(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusServiceUnavailable
	switch refused := errors.As(err, new(moderation.RefusalError)); {
	case errors.As(err, new(moderation.InputError)):
		status = http.StatusBadRequest
	case refused && r.Method == http.MethodPost:
		status = http.StatusConflict
	case refused:
		status = http.StatusNotFound
	}
	render(a, w, status, frame[string]{Name: "refusal", Page: err.Error()})
}

// showOutcome sends the browser on to a page, so that reloading does not repeat the act.
func (a *admin) showOutcome(w http.ResponseWriter, r *http.Request, path, message string) {
	latest := &outcome{rand.Text(), message}
	a.latest.Store(latest)
	query := r.URL.Query()
	query.Set("done", latest.id)
	http.Redirect(w, r, path+"?"+query.Encode(), http.StatusSeeOther)
}

func download(w http.ResponseWriter, contentType, filename string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": filename}))
}

func (a *admin) serveReplay(w http.ResponseWriter, r *http.Request) {
	file, err := a.tools.Replay(r.Context(), r.PathValue("id"))
	if err != nil {
		a.refuse(w, r, err)
		return
	}
	download(w, "application/octet-stream", r.PathValue("id")+".bsr")
	_, _ = w.Write(file) // the reader may have left
}

func (a *admin) serveExport(w http.ResponseWriter, r *http.Request) {
	key, err := parseKey(r.PathValue("key"))
	var export moderation.Export
	if err == nil {
		export, err = a.tools.Export(r.Context(), key)
	}
	if err != nil {
		a.refuse(w, r, err)
		return
	}
	download(w, "application/zip", "player-"+export.Tag()+".zip")
	if a.tools.WriteZip(r.Context(), export, w) != nil {
		panic(http.ErrAbortHandler) // so that the browser does not take half a file for a whole one
	}
}

func parseKey(text string) (key moderation.Key, err error) {
	err = key.UnmarshalText([]byte(text))
	return key, err
}
