package admin

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/moderation"
	"github.com/backstep/backstep/relay/internal/store"
)

type tournamentsPage struct {
	Listed []store.ListedTournament
	Games  []string
}

func (a *admin) tournaments(r *http.Request) (tournamentsPage, error) {
	listed, err := a.tools.Tournaments(r.Context())
	return tournamentsPage{listed, moderation.GameNames(a.games)}, err
}

type tournamentPage struct {
	bracket.Report
	// Paired are the sets that have their entrants, from those that most need the organiser.
	Paired []setRow
}

type setRow struct {
	bracket.SetReport
	Sides       [2]bracket.EntrantReport
	Description string
}

func (s setRow) urgency() int {
	return slices.Index([]bool{s.Stalled || s.Disputed, s.State == tournament.Called || s.State == tournament.Playing, true}, true)
}

func (a *admin) tournament(r *http.Request) (tournamentPage, error) {
	t, err := a.tools.Tournament(r.Context(), r.PathValue("id"))
	page := tournamentPage{Report: t.Report}
	for _, set := range t.Sets {
		if set.Entrants[0] == 0 || set.Entrants[1] == 0 {
			continue
		}
		sides := [2]bracket.EntrantReport{t.Entrants[set.Entrants[0]-1], t.Entrants[set.Entrants[1]-1]}
		winner := cmp.Or(sides[max(set.Winner, 1)-1].Name, "Nameless")
		page.Paired = append(page.Paired, setRow{set, sides, set.Describe(winner)})
	}
	slices.SortStableFunc(page.Paired, func(a, b setRow) int { return cmp.Compare(a.urgency(), b.urgency()) })
	return page, err
}

func (a *admin) serveTournamentAct(w http.ResponseWriter, r *http.Request, f form) {
	t, err := a.organise(r.Context(), r.PathValue("id"), f)
	if err != nil {
		a.refuse(w, r, err)
		return
	}
	a.showOutcome(w, r, "/tournaments/"+t.ID, t.Message)
}

func (a *admin) organise(ctx context.Context, id string, f form) (moderation.Organised, error) {
	switch f.Get("act") {
	case "tournament create":
		return a.createTournament(ctx, f)
	case "tournament check-in":
		return a.tools.OpenCheckIn(ctx, id)
	case "tournament start":
		return a.tools.StartTournament(ctx, id)
	case "tournament correct":
		return a.correctSet(ctx, id, f)
	case "tournament disqualify":
		return a.tools.Disqualify(ctx, id, f.Get("player"))
	case "tournament cancel":
		return a.tools.CancelTournament(ctx, id)
	}
	return moderation.Organised{}, moderation.InputError("the form names no act")
}

// number reads a field, which is 0 if it is empty.
func (f form) number(field string) (int, error) {
	number, err := strconv.ParseUint(cmp.Or(f.Get(field), "0"), 10, 16)
	if err != nil {
		return 0, moderation.InputError(fmt.Sprintf("%s must be a small whole number, not %.20q", field, f.Get(field)))
	}
	return int(number), nil
}

func (a *admin) createTournament(ctx context.Context, f form) (moderation.Organised, error) {
	firstTo, firstToErr := f.number("first-to")
	seconds, secondsErr := f.number("no-show")
	most, mostErr := f.number("max-entrants")
	settings, err := moderation.CheckTournament(bracket.Settings{
		Name: f.Get("text"), Game: f.Get("game"), Format: tournament.Format(f.Get("format")),
		FirstTo: firstTo, NoShow: time.Duration(seconds) * time.Second, MaxEntrants: most,
	}, a.games)
	if err = cmp.Or(firstToErr, secondsErr, mostErr, err); err != nil {
		return moderation.Organised{}, err
	}
	return a.tools.CreateTournament(ctx, settings)
}

func (a *admin) correctSet(ctx context.Context, id string, f form) (moderation.Organised, error) {
	set, setErr := f.number("set")
	score, scoreErr := f.number("loser-score")
	if err := cmp.Or(setErr, scoreErr); err != nil {
		return moderation.Organised{}, err
	}
	correction := bracket.Correction{Set: set, LoserScore: score, UndoLater: f.Has("undo-later")}
	if f.Get("winner") == "replay" {
		return a.tools.ReplaySet(ctx, id, correction)
	}
	return a.tools.AwardSet(ctx, id, f.Get("winner"), correction)
}
