package scene

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/tournament/display"
)

// EntrantsShown is how many are in view at once.
const EntrantsShown = 12

// Tournament is the screen on which a player enters one, and waits to be called. None of its text need be trusted.
type Tournament struct {
	View   *tournament.View
	Status string
	// Warning shows the status as a warning.
	Warning bool
	// First is the first entrant in view. Drawing corrects it, and Scroll is asked to change it.
	First  int
	Scroll func(steps int)
}

func describeFormat(view *tournament.View) string {
	return fmt.Sprintf("%s, first to %d", sanitise(view.Format.Title(), 40, false), view.FirstTo)
}

// DrawTournament draws a tournament's menu beside its entrants.
func (r *Renderer) DrawTournament(c *paint.Canvas, t *Tournament, list *List) {
	drawMenuBackground(c, r.library.Theme, r.seconds)
	drawHeader(c, cmp.Or(sanitise(t.View.Name, 80, false), "Tournament"))
	drawStatus(c, 108, t.Status, t.Warning)
	list.draw(c, paint.V(44, 170), 480, 58, 0, len(list.Rows))
	if t.View.ID != "" {
		t.drawEntrants(c, paint.V(572, 170), 678)
	}
}

func (t *Tournament) drawEntrants(c *paint.Canvas, at paint.Vec, wide float64) {
	const shown, pitch, heading = EntrantsShown, 37, 44
	view := t.View
	c.FillRect(c.Theme.Ink.Fade(0.8), at.X, at.Y, wide, heading+shown*pitch+4)
	c.FillRect(c.Theme.Ink, at.X, at.Y, wide, heading-4)
	c.Text(headingStyle(c, 21, paint.Left), at.Add(paint.V(18, 28)), fmt.Sprintf("ENTRANTS: %d", len(view.Entrants)))
	c.Text(faintStyle(c, 19, paint.Right), at.Add(paint.V(wide-18, 27)), describeFormat(view))
	c.AddTarget(at.X, at.Y, wide, heading+shown*pitch, paint.Target{Name: "entrants", Scroll: t.Scroll, ScrollPitch: pitch})
	if len(view.Entrants) == 0 {
		c.Text(faintStyle(c, 21, paint.Centre), at.Add(paint.V(wide/2, 260)), "Nobody has entered yet")
	}
	order := make([]int, len(view.Entrants))
	for i := range order {
		order[i] = i + 1
	}
	slices.SortStableFunc(order, func(a, b int) int { return display.CompareEntrants(view.Entrant(a), view.Entrant(b)) })
	t.First = max(min(t.First, len(order)-shown), 0)
	for row, number := range order[t.First:min(t.First+shown, len(order))] {
		t.drawEntrant(c, number, at.Add(paint.V(6, heading+pitch*float64(row))), wide-24)
	}
	drawScroll(c, at.Add(paint.V(wide-12, heading)), shown*pitch-3, t.First, shown, len(order))
}

func (t *Tournament) drawEntrant(c *paint.Canvas, number int, at paint.Vec, wide float64) {
	entrant, name := t.View.Entrant(number), bodyStyle(c, 22, paint.Left)
	c.FillRect(c.Theme.Panel.Fade(0.85), at.X, at.Y, wide, 34)
	if number == t.View.You {
		name.Colour = c.Theme.Highlight
		c.FillRect(c.Theme.Highlight, at.X, at.Y, 4, 34)
	}
	if entrant.Place > 0 {
		place := headingStyle(c, 22, paint.Centre)
		if entrant.Place <= 3 {
			place = titleStyle(c, 26, paint.Centre)
		}
		c.Text(place, at.Add(paint.V(32, 26)), strconv.Itoa(entrant.Place))
	}
	c.Text(name, at.Add(paint.V(66, 25)), c.Shorten(name, cmp.Or(sanitise(entrant.Name, 64, false), "No name"), wide-290))
	remark := map[tournament.Status]string{tournament.Withdrawn: "withdrawn", tournament.Disqualified: "disqualified"}[entrant.Status]
	if len(t.View.Sets) > 0 {
		c.Text(bodyStyle(c, 21, paint.Right), at.Add(paint.V(wide-14, 25)), fmt.Sprintf("%d – %d", entrant.Won, entrant.Lost))
		c.Text(faintStyle(c, 17, paint.Right), at.Add(paint.V(wide-104, 24)), cmp.Or(remark, fmt.Sprint("seed ", number)))
	} else if entrant.Status == tournament.CheckedIn {
		c.Text(faintStyle(c, 17, paint.Right), at.Add(paint.V(wide-14, 24)), "checked in")
	}
}
