package scene

import (
	"fmt"
	"slices"

	"github.com/backstep/backstep/game/client/internal/paint"
)

// Lounge is what a Lobby has besides when it is one.
type Lounge struct {
	Rules string
	// Waiting are the members who have no seat, in the order in which they get one.
	Waiting []Member
}

// Member is one player who waits in a lounge.
type Member struct {
	Name string
	// Note is a word on them, such as that they are the host.
	Note string
	// PassedOver is set for one who is sitting out or away.
	Local, PassedOver bool
}

// drawOrder draws the waiting members in that many lines, with a second column if they need one. If they still do
// not fit, it keeps the local player in view.
func drawOrder(c *paint.Canvas, waiting []Member, from, to paint.Vec, lines int) {
	const heading = 28
	wide := to.X - from.X
	c.Fill(c.Theme.Ink.Fade(0.72), paint.Box(from.X, from.Y, wide, to.Y-from.Y)...)
	c.Fill(c.Theme.Ink, paint.Box(from.X, from.Y, wide, heading)...)
	c.Text(headingStyle(c, 17, paint.Left), from.Add(paint.V(14, 20)), "NEXT UP")
	if len(waiting) == 0 {
		c.Text(faintStyle(c, 18, paint.Centre), paint.V(from.X+wide/2, (from.Y+heading+to.Y)/2+6), "Nobody is waiting")
		return
	}
	inLine := slices.DeleteFunc(slices.Clone(waiting), func(m Member) bool { return m.PassedOver })
	c.Text(faintStyle(c, 16, paint.Right), paint.V(to.X-12, from.Y+20), fmt.Sprintf("%d waiting", len(inLine)))
	columns := min((len(waiting)+lines-1)/lines, 2)
	cell := paint.V(wide/float64(columns), (to.Y-from.Y-heading-4)/float64(lines))
	turn, shown := 0, 0
	for i, member := range waiting {
		number := "–"
		if !member.PassedOver {
			turn++
			number = fmt.Sprint(turn)
		}
		if shown < lines*columns-1 || shown < lines*columns && !localAfter(waiting, i) {
			at := from.Add(paint.V(cell.X*float64(shown/lines), heading+2+cell.Y*float64(shown%lines)))
			member.draw(c, number, at, cell, columns == 1)
			shown++
		}
	}
}

func localAfter(waiting []Member, index int) bool {
	for _, member := range waiting[index+1:] {
		if member.Local {
			return true
		}
	}
	return false
}

func (m Member) draw(c *paint.Canvas, number string, at, size paint.Vec, withNote bool) {
	baseline := at.Y + size.Y/2 + 6
	name := bodyStyle(c, ifTouch(c, 21, 18), paint.Left)
	if m.Local {
		c.Fill(c.Theme.Highlight.Fade(0.16), paint.Box(at.X, at.Y, size.X, size.Y)...)
		name.Colour = c.Theme.Highlight
	}
	if m.PassedOver {
		name.Colour = name.Colour.Fade(0.5)
	}
	room := size.X - 46
	if note := faintStyle(c, 15, paint.Right); withNote {
		c.Text(note, paint.V(at.X+size.X-12, baseline), m.Note)
		room -= c.Width(note, m.Note) + 14
	}
	c.Text(faintStyle(c, 16, paint.Right), paint.V(at.X+28, baseline), number)
	c.Text(name, paint.V(at.X+38, baseline), c.Shorten(name, sanitise(m.Name, 64, false), room))
}

// drawLoungePanels draws the lower half of a lounge for a keyboard or a pad.
func drawLoungePanels(c *paint.Canvas, l *Lobby, list *List) {
	drawLobbyRows(c, list, 380)
	drawOrder(c, l.Lounge.Waiting, paint.V(484, 421), paint.V(796, 668), 8)
	drawChat(c, l, paint.V(808, 421), paint.V(1250, 668))
}

// DrawCounts draws figures in the margin of a page.
func DrawCounts(c *paint.Canvas, counts []Metric) { drawMetrics(c, paint.V(22, 122), 200, counts) }
