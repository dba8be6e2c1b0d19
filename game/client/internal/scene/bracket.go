package scene

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/tournament/display"
)

const (
	cardWidth, cardRow    = 236, 32
	columnPitch, rowPitch = 276, 96
	// roundHeading is the space above a part's first set, and bracketTop where the view of the bracket starts.
	roundHeading, bracketTop = 44, 84
	bracketMargin            = 36
)

// Bracket is a view that moves over a tournament's sets, with a cursor on one of them.
type Bracket struct {
	// Cursor is a set's number.
	Cursor int
	// Open is called when the set under the cursor is pressed.
	Open func()

	view *tournament.View
	// cards are the centres of the sets, by number. A set that is not drawn has none.
	cards    map[int]paint.Vec
	headings []roundLabel
	size     paint.Vec
	// camera is the point of the bracket at the view's top left, and moves towards aim.
	camera, aim paint.Vec
}

type roundLabel struct {
	at   paint.Vec
	text string
}

// Update lays the sets out, and moves the view on by that many frames.
func (b *Bracket) Update(view *tournament.View, frames float64) {
	first := b.view == nil
	b.view = view
	b.layOut()
	if _, shown := b.cards[b.Cursor]; !shown {
		b.Cursor = b.startingSet()
		first = true
	}
	if first {
		b.aimAtCursor()
		b.camera = b.aim
	}
	b.camera = b.aim.Mix(b.camera, math.Pow(0.78, frames))
}

// startingSet is the player's latest, or else the first that is being played, or else the last.
func (b *Bracket) startingSet() int {
	var own, running, last int
	for _, set := range b.view.Sets {
		if _, shown := b.cards[set.Number]; !shown {
			continue
		}
		last = set.Number
		if running == 0 && set.State != tournament.Decided {
			running = set.Number
		}
		if you := b.view.You; you > 0 && (set.Entrants[0] == you || set.Entrants[1] == you) && (own == 0 || b.view.Set(own).State == tournament.Decided) {
			own = set.Number
		}
	}
	return cmp.Or(own, running, last)
}

// layOut puts the grand final to the right of the winners' bracket, and the losers' bracket below.
func (b *Bracket) layOut() {
	b.cards, b.headings, b.size = map[int]paint.Vec{}, b.headings[:0], paint.Vec{}
	var firstWidth, firstHeight float64
	for i, part := range display.Arrange(b.view.Sets) {
		origin, tall := paint.V(0, b.size.Y), float64(part.Rounds[0][0].Rows)*rowPitch
		if part.Section == tournament.GrandFinal && i > 0 {
			origin, tall = paint.V(firstWidth, 0), firstHeight
		}
		for column, round := range part.Rounds {
			x := origin.X + columnPitch*float64(column) + cardWidth/2
			b.headings = append(b.headings, roundLabel{paint.V(x, origin.Y+roundHeading-16), round[0].RoundName})
			for _, set := range round {
				b.cards[set.Number] = paint.V(x, origin.Y+roundHeading+tall*(float64(set.Row)-0.5)/float64(max(set.Rows, 1)))
			}
		}
		wide := columnPitch * float64(len(part.Rounds))
		if i == 0 {
			firstWidth, firstHeight = wide, tall
		}
		b.size = paint.V(max(b.size.X, origin.X+wide-(columnPitch-cardWidth)), max(b.size.Y, origin.Y+roundHeading+tall))
	}
}

func (b *Bracket) aimAtCursor() {
	b.aimAt(b.cards[b.Cursor].Sub(paint.V(width/2, (footerTop-bracketTop)/2)))
}

// aimAt keeps the view on the bracket, and centres one that is smaller than the view.
func (b *Bracket) aimAt(aim paint.Vec) {
	within := func(at, size, shown, margin float64) float64 {
		if size+2*margin <= shown {
			return (size - shown) / 2
		}
		return paint.Clamp(at, -margin, size+margin-shown)
	}
	b.aim = paint.V(within(aim.X, b.size.X, width, bracketMargin), within(aim.Y, b.size.Y, footerTop-bracketTop, 8))
}

// Move takes the cursor to the nearest set in a direction, and reports whether there is one.
func (b *Bracket) Move(across, down int) bool {
	direction, from := paint.V(float64(across), float64(down)), b.cards[b.Cursor]
	best, least := 0, math.Inf(1)
	for _, set := range b.view.Sets {
		at, shown := b.cards[set.Number]
		offset := at.Sub(from)
		aside := math.Abs(offset.Dot(direction.Perp()))
		if down != 0 {
			aside *= 8 // up and down stay in a column while they can
		}
		if ahead := offset.Dot(direction); shown && ahead > 1 && ahead+aside < least {
			best, least = set.Number, ahead+aside
		}
	}
	b.Cursor = cmp.Or(best, b.Cursor)
	b.aimAtCursor()
	return best > 0
}

func (b *Bracket) onScreen(at paint.Vec) paint.Vec {
	return at.Sub(b.camera).Add(paint.V(0, bracketTop))
}

// DrawBracket draws a bracket that has been updated, with the tournament's name and a status above it.
func (r *Renderer) DrawBracket(c *paint.Canvas, b *Bracket, status string) {
	drawMenuBackground(c, r.library.Theme, r.seconds)
	cover(c, c.Theme.Ink.Fade(0.55))
	c.AddTarget(0, bracketTop, width, footerTop-bracketTop, paint.Target{Name: "bracket", ScrollPitch: rowPitch / 2, Scroll: func(steps int) {
		b.aimAt(b.aim.Add(paint.V(0, float64(steps)*rowPitch/2)))
	}})
	for _, set := range b.view.Sets {
		b.drawLines(c, set)
	}
	heading := headingStyle(c, 17, paint.Centre)
	heading.Colour = c.Theme.Second
	for _, label := range b.headings {
		c.Text(heading, b.onScreen(label.at), c.Shorten(heading, strings.ToUpper(sanitise(label.text, 40, false)), cardWidth))
	}
	for _, set := range b.view.Sets {
		at, shown := b.cards[set.Number]
		at = b.onScreen(at)
		if shown && at.X > -cardWidth && at.X < width+cardWidth && at.Y > bracketTop-cardRow && at.Y < footerTop+cardRow {
			b.drawCard(c, set, at.Sub(paint.V(cardWidth/2, cardRow)))
		}
	}
	c.Fill(c.Theme.Ink, paint.Box(-2, -2, width+4, bracketTop-2)...)
	c.Fill(c.Theme.Accent, paint.Box(-2, bracketTop-4, width+4, 4)...)
	title := titleStyle(c, 36, paint.Left)
	c.Text(title, paint.V(30, 42), c.Shorten(title, strings.ToUpper(sanitise(b.view.Name, 80, false)), 880))
	c.Text(faintStyle(c, 19, paint.Right), paint.V(width-30, 38), describeFormat(b.view))
	style := bodyStyle(c, 19, paint.Left)
	c.Text(style, paint.V(32, 69), c.Shorten(style, sanitise(status, 400, false), width-64))
}

// drawLines leads the winners of earlier sets to this one. Those who come from further away are named on its card.
func (b *Bracket) drawLines(c *paint.Canvas, set tournament.Set) {
	to, shown := b.cards[set.Number]
	for _, source := range set.From {
		from, fed := b.cards[source.Set]
		sameBand := (b.view.Set(source.Set).Section == tournament.Losers) == (set.Section == tournament.Losers)
		if !shown || !fed || source.Loser || !sameBand {
			continue
		}
		start, end := b.onScreen(from).Add(paint.V(cardWidth/2, 0)), b.onScreen(to).Sub(paint.V(cardWidth/2, 0))
		bend, colour := end.X-(columnPitch-cardWidth)/2, c.Theme.Panel.Mix(c.Theme.Text, 0.35)
		c.FillRect(colour, start.X, start.Y-1, bend-start.X, 2)
		c.FillRect(colour, bend-1, min(start.Y, end.Y)-1, 2, math.Abs(end.Y-start.Y)+2)
		c.FillRect(colour, bend, end.Y-1, end.X-bend, 2)
	}
}

func (b *Bracket) drawCard(c *paint.Canvas, set tournament.Set, at paint.Vec) {
	c.AddTarget(at.X, at.Y-12, cardWidth, 2*cardRow+24, paint.Target{Name: fmt.Sprint("set ", set.Number), Press: func() {
		if b.Cursor == set.Number {
			b.Open()
		}
		b.Cursor = set.Number
		b.aimAtCursor()
	}})
	edge, note := c.Theme.Ink, faintStyle(c, 14, paint.Right)
	switch set.State {
	case tournament.Playing:
		edge, note.Colour = c.Theme.Accent, c.Theme.Accent
	case tournament.Called:
		edge, note.Colour = c.Theme.Second, c.Theme.Second
	}
	if set.Number == b.Cursor {
		c.FillRect(c.Theme.Highlight, at.X-5, at.Y-5, cardWidth+10, 2*cardRow+10)
	}
	c.FillRect(edge, at.X-2, at.Y-2, cardWidth+4, 2*cardRow+4)
	c.Text(faintStyle(c, 14, paint.Left), at.Add(paint.V(0, -9)), fmt.Sprint("Set ", set.Number))
	c.Text(note, at.Add(paint.V(cardWidth, -9)), display.Remark(set))
	for side := range set.Entrants {
		b.drawSide(c, set, side, at.Add(paint.V(0, cardRow*float64(side))))
	}
}

func (b *Bracket) drawSide(c *paint.Canvas, set tournament.Set, side int, at paint.Vec) {
	const seedWidth, scoreWidth = 32, 34
	number, won := set.Entrants[side], set.Winner == side+1
	name, text := bodyStyle(c, 19, paint.Left), cmp.Or(sanitise(b.view.Entrant(number).Name, 64, false), "No name")
	switch {
	case number == 0:
		name, text = faintStyle(c, 16, paint.Left), set.From[side].Title()
	case number == b.view.You:
		name.Colour = c.Theme.Highlight
	case set.State == tournament.Decided && !won:
		name.Colour = c.Theme.Text.Fade(0.55)
	}
	c.FillRect(c.Theme.Panel, at.X, at.Y+float64(side), cardWidth, cardRow-1)
	c.Text(name, at.Add(paint.V(seedWidth, 23)), c.Shorten(name, text, cardWidth-seedWidth-scoreWidth-6))
	if number > 0 {
		c.Text(faintStyle(c, 13, paint.Centre), at.Add(paint.V(seedWidth/2, 21)), strconv.Itoa(number))
	}
	box, score := raisedPanel(c), bodyStyle(c, 20, paint.Centre)
	if won {
		box, score = c.Theme.Highlight, darkStyle(c, 21, paint.Centre)
	}
	c.FillRect(box, at.X+cardWidth-scoreWidth, at.Y+float64(side), scoreWidth, cardRow-1)
	c.Text(score, at.Add(paint.V(cardWidth-scoreWidth/2, 24)), display.ScoreText(set, side))
}
