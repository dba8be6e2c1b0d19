package scene

import (
	"fmt"
	"math"
	"strings"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/roster"
)

// Lobby is where players wait between online matches. None of its text need be trusted.
type Lobby struct {
	Title, Status string
	// Warning shows the status as a warning.
	Warning bool
	Seats   [2]Seat
	// Link is about the connection, and Invitation about how a friend gets here.
	Link       []Metric
	Invitation string
	Chat       []ChatLine
	// ChatScroll is how many of the newest lines are out of view.
	ChatScroll int
	// Legend has the player's controls, or is empty.
	Legend []Binding
	// Lounge is nil in a room for two.
	Lounge *Lounge

	ScrollChat     func(steps int)
	CopyInvitation func()
}

// Seat is one player in a lobby.
type Seat struct {
	Taken, Local, Ready, Host bool
	Name                      string
	// Fighter is nil if it is not known.
	Fighter *roster.Fighter
	Wins    int
}

// Metric is a named figure. Its Grade is from 1 for good to 3 for poor, or 0 for neither.
type Metric struct {
	Name, Value string
	Grade       int
}

// ChatLine is a line of chat, by side 1 or 2, or 0 for a spectator.
type ChatLine struct {
	From, Text string
	Side       int
}

func gradeColour(c *paint.Canvas, grade int) paint.Colour {
	return [...]paint.Colour{c.Theme.Text, paint.RGB(0x62e68c), c.Theme.Highlight, c.Theme.Accent}[grade]
}

func faintStyle(c *paint.Canvas, size, align float64) *paint.Style {
	style := bodyStyle(c, size, align)
	style.Colour = c.Theme.Text.Fade(0.6)
	return style
}

// DrawLobby draws a lobby and its menu.
func (r *Renderer) DrawLobby(c *paint.Canvas, l *Lobby, list *List) {
	drawMenuBackground(c, r.library.Theme, r.seconds)
	screen := c.Space
	for side := range l.Seats {
		c.Space = screen.Nest(paint.Scaled(paint.V(width*float64(side), 0), float64(1-2*side), 1))
		r.drawSeat(c, l, side)
	}
	c.Space = screen
	title := titleStyle(c, 44, paint.Centre)
	name := strings.ToUpper(sanitise(l.Title, 60, false))
	title.Size *= paint.Clamp(440/c.Width(title, name), 0.4, 1)
	c.Text(title, paint.V(width/2, 66), c.Shorten(title, name, 450))
	c.Fill(c.Theme.Accent, slantedBox(c, 470, 82, 340, 4)...)
	drawMiddle(c, l)

	drawStatus(c, 374, l.Status, l.Warning)
	if c.Touch {
		list.drawIn(c, &listLayout{at: paint.V(24, 426), wide: 350, pitch: FingerSize, lines: 3, columns: 2})
		drawChat(c, l, paint.V(804, 420), paint.V(1266, 636))
		return
	}
	if l.Lounge != nil {
		drawLoungePanels(c, l, list)
		return
	}
	drawLobbyRows(c, list, 480)
	bottom := 668.0
	if len(l.Legend) > 0 {
		bottom -= legendHeight + 4
		drawLegend(c, paint.V(572, bottom+4), 678, l.Legend)
	}
	drawChat(c, l, paint.V(572, 421), paint.V(1250, bottom))
}

// drawMiddle draws what is between the seats. A touch screen has no other place for a lounge's order.
func drawMiddle(c *paint.Canvas, l *Lobby) {
	const mostMetrics = 5
	score, size, baseline := "VS", 76.0, 172.0
	if one, two := &l.Seats[0], &l.Seats[1]; one.Taken && two.Taken {
		score = fmt.Sprintf("%d – %d", one.Wins, two.Wins)
	}
	if l.Lounge != nil {
		c.Text(bodyStyle(c, 18, paint.Centre), paint.V(width/2, 111), l.Lounge.Rules)
		size, baseline = 60, 177
	}
	c.Text(titleStyle(c, size, paint.Centre), paint.V(width/2, baseline), score)
	if l.Lounge != nil && c.Touch {
		drawOrder(c, l.Lounge.Waiting, paint.V(484, 194), paint.V(796, 364), 5)
	} else {
		drawMetrics(c, paint.V(484, 194), 312, l.Link[:min(len(l.Link), mostMetrics)])
	}
}

func drawLobbyRows(c *paint.Canvas, list *List, wide float64) {
	shown := min(len(list.Rows), 9)
	list.draw(c, paint.V(44, 421), wide, min(48, 254/float64(shown)), 0, shown)
}

// drawStatus draws a strip across the screen.
func drawStatus(c *paint.Canvas, top float64, status string, warning bool) {
	style := bodyStyle(c, ifTouch(c, 26, 21), paint.Centre)
	c.Fill(c.Theme.Ink, paint.Box(-2, top, width+4, 38)...)
	if warning {
		style.Colour = c.Theme.Highlight
		c.Fill(c.Theme.Accent.Fade(0.35), paint.Box(-2, top, width+4, 38)...)
	}
	status = sanitise(status, 400, false)
	style.Size *= paint.Clamp((width-60)/c.Width(style, status), 0.7, 1)
	c.Text(style, paint.V(width/2, top+19+style.Size/3), c.Shorten(style, status, width-50))
}

// drawSeat draws as if on side 1. The canvas is mirrored for side 2.
func (r *Renderer) drawSeat(c *paint.Canvas, l *Lobby, side int) {
	seat := &l.Seats[side]
	outward := float64(side)
	energy := raisedPanel(c).Mix(c.Theme.Text, 0.22)
	card := []paint.Vec{{X: -2, Y: -2}, {X: 385, Y: -2}, {X: 458, Y: 376}, {X: -2, Y: 376}}
	if seat.Fighter == nil {
		c.Gradient(c.Theme.Ink.Fade(0.8), energy.Mix(c.Theme.Ink, 0.55), card...)
		mark := headingStyle(c, 190, paint.Centre)
		mark.Colour = c.Theme.Text.Fade(0.12)
		mark.Outline = 0
		if !seat.Taken && l.Seats[1-side].Ready {
			mark.Colour = c.Theme.Text.Fade(0.25 + 0.13*math.Sin(3*r.seconds))
		}
		c.Text(mark, paint.V(230, 260), "?")
	} else {
		p := r.animator(seat.Fighter, side == 1 && l.Seats[0].Fighter == seat.Fighter)
		cheer := 0.0
		energy = p.Palette["energy"]
		if seat.Ready {
			cheer = 60
		}
		c.Gradient(energy.Mix(c.Theme.Ink, 0.88), energy.Mix(c.Theme.Ink, 0.35), card...)
		c.Glow(energy.Fade(0.45).Light(), paint.V(250, 230), paint.V(190, 190))
		r.drawFighter(c, p, 0, paint.V(270, 358), 1.35, cheer, energy)
		name := titleStyle(c, 44, outward)
		name.Size *= min(1, 240/c.Width(name, p.Name()))
		c.Text(name, paint.V(26, 356), p.Name())
	}
	c.Line(c.Theme.Ink, 14, card[1:3]...)
	c.Line(sideColour(c, side), 6, card[1:3]...)

	style := darkStyle(c, 24, outward)
	name := "Open seat"
	if seat.Taken {
		name = sanitise(seat.Name, 64, false)
	}
	name = c.Shorten(style, name, 280)
	c.Fill(sideColour(c, side), slantedBox(c, -10, 24, c.Width(style, name)+62, 36)...)
	c.Text(style, paint.V(26, 51), name)
	y := 66.0
	tag := func(shown bool, colour paint.Colour, text string) {
		style := darkStyle(c, 19, outward)
		if shown {
			c.Fill(colour, slantedBox(c, -10, y, c.Width(style, text)+56, 28)...)
			c.Text(style, paint.V(26, y+21), text)
			y += 34
		}
	}
	tag(seat.Local, c.Theme.Text, "YOU")
	tag(seat.Host, c.Theme.Text, "HOST")
	tag(seat.Ready, c.Theme.Highlight, "READY")
}

const metricPitch = 34

func drawMetrics(c *paint.Canvas, at paint.Vec, wide float64, metrics []Metric) {
	for i, metric := range metrics {
		y := at.Y + metricPitch*float64(i)
		value := headingStyle(c, 21, paint.Right)
		value.Colour = gradeColour(c, metric.Grade)
		value.Outline = 0
		c.Fill(c.Theme.Ink.Fade(0.85), slantedBox(c, at.X, y, wide, metricPitch-4)...)
		c.Text(bodyStyle(c, ifTouch(c, 21, 18), paint.Left), paint.V(at.X+14, y+22), metric.Name)
		c.Text(value, paint.V(at.X+wide-18, y+22), strings.ToUpper(metric.Value))
	}
}

// drawInvitation draws it at the top of the chat, and returns how high that was.
func drawInvitation(c *paint.Canvas, l *Lobby, at paint.Vec, wide float64) (tall float64) {
	invitation := sanitise(l.Invitation, 400, false)
	if invitation == "" {
		return 0
	}
	if c.Touch { // the link would be too small to read
		DrawButton(c, at.X, at.Y, wide, FingerSize, "Copy invitation", l.CopyInvitation)
		return FingerSize
	}
	style := bodyStyle(c, 19, paint.Left)
	style.Colour = c.Theme.Highlight
	style.Size *= paint.Clamp((wide-112)/c.Width(style, invitation), 0.65, 1)
	c.Fill(c.Theme.Ink, paint.Box(at.X, at.Y, wide, 32)...)
	c.Text(headingStyle(c, 17, paint.Left), at.Add(paint.V(16, 22)), "INVITE")
	c.Text(style, at.Add(paint.V(96, 22)), c.Shorten(style, invitation, wide-106))
	c.AddTarget(at.X, at.Y, wide, 32, paint.Target{Name: "invitation", Press: l.CopyInvitation})
	return 32
}

func drawChat(c *paint.Canvas, l *Lobby, from, to paint.Vec) {
	left, wide, bottom := from.X, to.X-from.X, to.Y
	text := bodyStyle(c, ifTouch(c, 23, 19), paint.Left)
	leading := text.Size + 6
	c.Fill(c.Theme.Ink.Fade(0.72), paint.Box(left, from.Y, wide, bottom-from.Y)...)
	top := from.Y + drawInvitation(c, l, from, wide)
	c.AddTarget(left, top, wide, bottom-top, paint.Target{Name: "chat lines", Scroll: l.ScrollChat, ScrollPitch: leading})
	if len(l.Chat) == 0 {
		c.Text(faintStyle(c, text.Size-1, paint.Centre), paint.V(left+wide/2, (top+bottom)/2+6), "Nobody has said anything yet")
	}
	y := bottom - 12
	for i := len(l.Chat) - 1 - l.ChatScroll; i >= 0; i-- {
		said := &l.Chat[i]
		who := headingStyle(c, text.Size, paint.Left)
		who.Colour = [...]paint.Colour{c.Theme.Text.Fade(0.6), c.Theme.Accent, c.Theme.Second}[said.Side]
		who.Outline = 0
		name := c.Shorten(who, sanitise(said.From, 64, false), wide/4)
		indent := 28 + c.Width(who, name)
		text.RightToLeft = paint.StartsRightToLeft(said.Text)
		lines := c.Wrap(text, sanitise(said.Text, 200, false), wide-indent-16, int((bottom-top-10)/leading))
		y -= leading * float64(len(lines))
		if y < top-2 {
			break
		}
		c.Text(who, paint.V(left+16, y+leading), name)
		for n, line := range lines {
			c.Text(text, paint.V(left+indent, y+leading*float64(n+1)), line)
		}
	}
}

// Report is what an online match adds to its results.
type Report struct {
	// Note is on how it ended, if that was not as usual.
	Note string
	// Rating and Change are empty unless it was rated.
	Rating, Change string
	Metrics        []Metric
}

// DrawReport draws over DrawResults.
func DrawReport(c *paint.Canvas, r *Report) {
	rows := (len(r.Metrics) + 1) / 2
	top := ifTouch(c, 634, 672) - metricPitch*float64(rows)
	if rows > 0 {
		c.Gradient(raisedPanel(c).Fade(0.94), c.Theme.Panel, slantedBox(c, 572, top-10, 740, 688-top)...)
	}
	drawMetrics(c, paint.V(596, top), 320, r.Metrics[:rows])
	drawMetrics(c, paint.V(934, top), 320, r.Metrics[rows:])
	if r.Rating != "" {
		change := headingStyle(c, 34, paint.Right)
		change.Colour = gradeColour(c, 1)
		if !strings.HasPrefix(r.Change, "+") {
			change.Colour = c.Theme.Accent
		}
		c.Fill(c.Theme.Ink.Fade(0.92), slantedBox(c, 1030, top-104, 280, 86)...)
		c.Text(bodyStyle(c, 18, paint.Left), paint.V(1056, top-80), "Your rating")
		c.Text(titleStyle(c, 46, paint.Left), paint.V(1048, top-34), r.Rating)
		c.Text(change, paint.V(1266, top-36), r.Change)
	}
	style := bodyStyle(c, 21, paint.Centre)
	lines := c.Wrap(style, sanitise(r.Note, 600, false), 510, 5)
	if len(lines) > 0 {
		tall := 28*float64(len(lines)) + 20
		c.Fill(c.Theme.Ink.Fade(0.9), paint.Box(706, 24, 550, tall)...)
		c.Fill(c.Theme.Highlight, paint.Box(706, 24+tall, 550, 3)...)
	}
	for i, line := range lines {
		c.Text(style, paint.V(981, 55+28*float64(i)), line)
	}
}

// DrawOverFight draws a menu beside a fight that goes on.
func DrawOverFight(c *paint.Canvas, list *List) {
	drawSidePanel(c, 470)
	c.Text(titleStyle(c, 52, paint.Left), paint.V(104, ifTouch(c, 160, 170)), "STILL LIVE")
	list.draw(c, paint.V(ifTouch(c, 136, 100), ifTouch(c, 184, 204)), 370, 50, -15, 7)
}

// DrawQuestion draws a message and its answers over a dimmed screen.
func DrawQuestion(c *paint.Canvas, message string, list *List) {
	const leading = 36
	style := bodyStyle(c, 27, paint.Centre)
	lines := c.Wrap(style, sanitise(message, 2000, true), 1100, 6)
	tall := leading*float64(len(lines)) + ifTouch(c, FingerSize, 58)*float64(len(list.Rows)) + 90
	top := (676 - tall) / 2
	cover(c, c.Theme.Ink.Fade(0.65))
	c.Fill(c.Theme.Accent, paint.Box(-2, top-4, width+4, tall+8)...)
	c.Fill(c.Theme.Ink, paint.Box(-2, top, width+4, tall)...)
	for i, line := range lines {
		c.Text(style, paint.V(width/2, top+58+leading*float64(i)), line)
	}
	list.draw(c, paint.V(410, top+62+leading*float64(len(lines))), 460, 58, 0, len(list.Rows))
}
