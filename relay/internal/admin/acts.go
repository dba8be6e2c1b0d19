package admin

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/backstep/backstep/relay/internal/moderation"
)

const maxFormBytes = 16 << 10

// form is an act as a moderator has posted it. Its field act has the command's name.
type form struct {
	url.Values
	key  moderation.Key
	term moderation.Term
}

func readForm(w http.ResponseWriter, r *http.Request) (f form, err error) {
	r.Body = http.MaxBytesReader(w, r.Body, maxFormBytes)
	if r.ParseForm() != nil {
		return f, moderation.InputError("the form is too large, or damaged")
	}
	f.Values = r.PostForm
	if slices.Contains([]string{"void", "season start", "forget", "tournament cancel", "tournament disqualify"}, f.Get("act")) && f.Get("sure") == "" {
		return f, moderation.InputError("this cannot be undone, so tick the box to say that you are sure")
	}
	if f.Get("for") != "" {
		err = f.term.UnmarshalText([]byte(f.Get("for")))
	}
	if err == nil && slices.Contains([]string{"kick", "mute", "unmute", "rename", "unrename", "forget"}, f.Get("act")) {
		f.key, err = parseKey(f.Get("key"))
	}
	return f, err
}

func (a *admin) serveAct(w http.ResponseWriter, r *http.Request) {
	f, err := readForm(w, r)
	if err == nil && strings.HasPrefix(f.Get("act"), "tournament ") {
		a.serveTournamentAct(w, r, f)
		return
	}
	var done moderation.Done
	if err == nil {
		done, err = a.act(r.Context(), f)
	}
	switch {
	case err != nil:
		a.refuse(w, r, err)
	case f.Get("act") == "forget": // their page has gone
		a.showOutcome(w, r, "/players", done.Message)
	default:
		a.showOutcome(w, r, r.URL.EscapedPath(), done.Message)
	}
}

func (a *admin) act(ctx context.Context, f form) (moderation.Done, error) {
	switch text := f.Get("text"); f.Get("act") {
	case "kick":
		return a.tools.Kick(ctx, f.key, text)
	case "mute":
		return a.tools.Mute(ctx, f.key, f.term, text)
	case "unmute":
		return a.tools.Unmute(ctx, f.key)
	case "rename":
		return a.tools.Rename(ctx, f.key, text)
	case "unrename":
		return a.tools.Unrename(ctx, f.key)
	case "ban", "unban":
		return a.changeBan(ctx, f)
	case "announce":
		return a.tools.Announce(ctx, text, f.term)
	case "unannounce":
		return a.tools.Unannounce(ctx)
	case "close":
		return a.tools.CloseReport(ctx, f.Get("id"), text)
	case "void":
		return a.tools.Void(ctx, f.Get("id"), text)
	case "season start":
		return a.tools.StartSeason(ctx, text)
	case "forget":
		return a.tools.Forget(ctx, f.key)
	}
	return moderation.Done{}, moderation.InputError("the form names no act")
}

func (a *admin) changeBan(ctx context.Context, f form) (moderation.Done, error) {
	subject, err := moderation.ParseSubject(f.Get("key"))
	if err != nil {
		return moderation.Done{}, moderation.InputError(err.Error())
	}
	if f.Get("act") == "unban" {
		return a.tools.Unban(ctx, subject)
	}
	banned, err := a.tools.Ban(ctx, subject, f.term, f.Get("text"), f.Get("address") != "")
	return moderation.Done{Message: banned.Message}, err
}
