package admin

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/backstep/backstep/relay/internal/moderation"
	"github.com/backstep/backstep/relay/internal/store"
)

// How many rows a list has on a page of its own, and as a part of another.
const pageRows, partRows = 50, 10

type livePage struct {
	moderation.Live
	// Outside are the clients who are in no room.
	Outside      []moderation.Client
	Announcement *moderation.Order
}

func isAnnouncement(order moderation.Order) bool { return order.Kind == store.Announce }

func (a *admin) live(r *http.Request) (livePage, error) {
	live, liveErr := a.tools.Live(r.Context())
	orders, ordersErr := a.tools.Orders(r.Context())
	page := livePage{Live: live, Outside: slices.DeleteFunc(slices.Clone(live.Clients), func(c moderation.Client) bool { return c.Room != "" })}
	if index := slices.IndexFunc(orders, isAnnouncement); index >= 0 {
		page.Announcement = &orders[index]
	}
	return page, cmp.Or(liveErr, ordersErr)
}

// listPage has a Next unless it is the last.
type listPage[T any] struct {
	Rows []T
	Next string
	All  bool
}

// selectPage asks for one row too many, which shows whether there is another page.
func selectPage(r *http.Request) store.Selection {
	return store.Selection{After: r.URL.Query().Get("after"), Limit: pageRows + 1}
}

func cutPage[T any](rows []T, idOf func(T) string) listPage[T] {
	if len(rows) <= pageRows {
		return listPage[T]{Rows: rows}
	}
	return listPage[T]{Rows: rows[:pageRows], Next: idOf(rows[pageRows-1])}
}

func (a *admin) reports(r *http.Request) (listPage[moderation.Report], error) {
	all := r.URL.Query().Has("all")
	reports, err := a.tools.Reports(r.Context(), selectPage(r), all)
	page := cutPage(reports, func(report moderation.Report) string { return report.ID })
	page.All = all
	return page, err
}

func (a *admin) acts(r *http.Request) (listPage[moderation.Act], error) {
	acts, err := a.tools.Acts(r.Context(), selectPage(r))
	return cutPage(acts, func(act moderation.Act) string { return act.ID }), err
}

type reportPage struct {
	moderation.Report
	Profile moderation.Profile
}

func (a *admin) report(r *http.Request) (page reportPage, err error) {
	page.Report, err = a.tools.Report(r.Context(), r.PathValue("id"))
	if err == nil {
		page.Profile, err = a.tools.Profile(r.Context(), page.Reported.Key)
	}
	return page, err
}

type playersPage struct {
	Query string
	Found []moderation.Player
}

func (a *admin) players(r *http.Request) (page playersPage, err error) {
	page.Query = r.URL.Query().Get("q")
	if page.Query != "" {
		page.Found, err = a.tools.FindPlayers(r.Context(), page.Query)
	}
	return page, err
}

type playerPage struct {
	moderation.Profile
	Reports []moderation.Report
	Matches []moderation.Match
	Acts    []moderation.Act
}

func (a *admin) player(r *http.Request) (playerPage, error) {
	key, err := parseKey(r.PathValue("key"))
	if err != nil {
		return playerPage{}, err
	}
	ctx, theirs := r.Context(), store.Selection{Player: key, Limit: partRows}
	profile, profileErr := a.tools.Profile(ctx, key)
	reports, reportsErr := a.tools.Reports(ctx, theirs, true)
	matches, matchesErr := a.tools.Matches(ctx, key, partRows)
	acts, actsErr := a.tools.Acts(ctx, theirs)
	return playerPage{profile, reports, matches, acts}, cmp.Or(profileErr, reportsErr, matchesErr, actsErr)
}

// matchesPage has either the one that was asked for, or the latest.
type matchesPage struct {
	Match      *moderation.Match
	PastSeason bool
	Latest     []moderation.Match
}

func (a *admin) matches(r *http.Request) (page matchesPage, err error) {
	id := r.URL.Query().Get("id")
	if id == "" {
		page.Latest, err = a.tools.Matches(r.Context(), moderation.Key{}, pageRows)
		return page, err
	}
	page.Match, err = a.tools.Match(r.Context(), id)
	if err != nil {
		return page, err
	}
	if page.Match == nil {
		return page, moderation.RefusalError(fmt.Sprintf("no match has the id %.40q; it may have been deleted for its age", id))
	}
	page.PastSeason, err = a.tools.OfPastSeason(r.Context(), page.Match)
	return page, err
}

type bansPage struct {
	Bans   []moderation.Ban
	Orders []moderation.Order
}

func (a *admin) bans(r *http.Request) (bansPage, error) {
	bans, bansErr := a.tools.Bans(r.Context())
	orders, ordersErr := a.tools.Orders(r.Context())
	return bansPage{bans, slices.DeleteFunc(orders, isAnnouncement)}, cmp.Or(bansErr, ordersErr)
}

func (a *admin) seasons(r *http.Request) ([]moderation.Season, error) {
	return a.tools.Seasons(r.Context(), partRows)
}
