package scene

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

// MovesShown is how many lines of a move list fit on the screen.
const MovesShown = 10

// MoveLine is a move and the ways to start it.
type MoveLine struct {
	Move     *roster.Move
	Commands []roster.Command
}

// MoveLines lists every move that has an input, with those that a player could not guess first.
func MoveLines(f *roster.Fighter) (lines []MoveLine) {
	for id := range f.Moves {
		line := MoveLine{Move: &f.Moves[id]}
		for _, shortcut := range [...]bool{false, true} {
			for _, command := range f.Commands {
				if int(command.Move) == id && command.Shortcut() == shortcut {
					line.Commands = append(line.Commands, command)
				}
			}
		}
		if len(line.Commands) > 0 {
			lines = append(lines, line)
		}
	}
	slices.SortStableFunc(lines, func(a, b MoveLine) int {
		return cmp.Or(a.rank()-b.rank(), int(a.Move.Posture)-int(b.Move.Posture), int(a.Commands[0].Buttons)-int(b.Commands[0].Buttons))
	})
	return lines
}

func (l MoveLine) rank() int {
	motion := l.Commands[0].Motion
	guessed := len(motion) == 0 || len(motion) == 1 && (motion[0] == 5 || motion[0] == 2)
	return slices.Index([]bool{
		l.Move.Kind == roster.Super, l.Move.Kind == roster.Special, l.Move.Throw != nil,
		l.Move.Kind == roster.Normal && !guessed, l.Move.Kind == roster.Movement, true,
	}, true)
}

// note says what is worth knowing about a move.
func (l MoveLine) note(f *roster.Fighter) string {
	var notes []string
	add := func(applies bool, note string) {
		if applies && !strings.Contains(l.Move.Name, note) {
			notes = append(notes, note)
		}
	}
	move := l.Move
	add(move.Kind == roster.Super, "super")
	add(move.FollowUp, "follow-up")
	if move.Entity != 0 {
		notes = append(notes, "by the "+strings.ToLower(art.Display(f.Entities[move.Entity-1].Name)))
	}
	add(move.From != 0 && !move.StartsFreely(), interrupted(move.From))
	for _, cost := range move.Costs {
		notes = append(notes, "uses "+strings.ToLower(art.Display(f.Variables[cost.Variable].Name)))
	}
	add(move.Throw != nil, "throw")
	add(len(move.Projectiles) > 0, "projectile")
	add(len(move.Invincible) > 0, "invincible")
	add(len(move.Armour) > 0, "armour")
	add(len(move.Counters) > 0, "counter")
	if len(move.Hits) > 0 {
		add(move.Hits[0].Guard != roster.High, move.Hits[0].Guard.String())
	}
	return strings.Join(notes, ", ")
}

// interrupted says when a move that cannot start freely can.
func interrupted(from roster.States) string {
	var when []string
	for _, state := range [...]struct {
		action fight.Action
		words  string
	}{{fight.Blockstun, "blocking"}, {fight.Hitstun, "hit"}, {fight.Launched, "falling"}, {fight.KnockedDown, "down"}, {fight.Rise, "rising"}, {fight.Perform, "in a move"}} {
		if from.Has(uint8(state.action), 0) {
			when = append(when, state.words)
		}
	}
	return "when " + cmp.Or(strings.Join(when, "/"), "stunned")
}

// DrawMoves draws a side's move list from line first on.
func (r *Renderer) DrawMoves(c *paint.Canvas, m *roster.Match, side, first int, scroll func(steps int)) {
	const left, top, wide, pitch = 340, 116, 880, 55
	p := r.pair(m)[side]
	lines := MoveLines(m.Fighters[side])
	drawMenuBackground(c, r.library.Theme, r.seconds)
	c.Glow(p.Palette["energy"].Fade(0.45).Light(), paint.V(160, 400), paint.V(240, 300))
	r.drawFighter(c, p, 0, paint.V(150, 610), 2, 0, p.Palette["energy"])
	drawHeader(c, p.Name()+": moves")
	for i, line := range lines[first:min(first+MovesShown, len(lines))] {
		y := top + pitch*float64(i)
		c.Fill(c.Theme.Ink.Fade(0.85), slantedBox(c, left, y, wide, pitch-6)...)
		name, note := headingStyle(c, 22, paint.Left), bodyStyle(c, ifTouch(c, 18, 14), paint.Left)
		note.Colour = c.Theme.Second
		if line.Move.Kind == roster.Super || line.Move.Kind == roster.Special {
			name.Colour = c.Theme.Highlight
		}
		baseline := y + 32
		if line.note(p.Data) != "" {
			baseline -= 8
		}
		c.Text(name, paint.V(left+22, baseline), c.Shorten(name, p.Art.MoveName(line.Move.Name), 260))
		note.Size *= paint.Clamp(272/c.Width(note, line.note(p.Data)), 0.8, 1)
		c.Text(note, paint.V(left+22, y+ifTouch(c, 44, 42)), c.Shorten(note, line.note(p.Data), 274))
		pen := notation{c, r.library.Theme, m.System, paint.V(left+300, y+pitch/2-3)}
		for n, command := range line.Commands {
			if pen.at.X > left+wide-140 {
				pen.word("…")
				break
			}
			if n == 1 && len(line.Commands) == 2 { // more than two need the room
				pen.at.X = max(pen.at.X, left+660)
			}
			if n > 0 {
				pen.word("or")
			}
			pen.command(&command)
		}
	}
	c.AddTarget(0, top, width, pitch*MovesShown, paint.Target{Name: "moves", Scroll: scroll, ScrollPitch: pitch})
	drawScroll(c, paint.V(left+wide+24, top), pitch*MovesShown-6, first, MovesShown, len(lines))
}

// notation writes inputs from left to right, for a fighter who faces right.
type notation struct {
	*paint.Canvas
	theme  *art.Theme
	system *roster.System
	at     paint.Vec
}

func (n *notation) command(command *roster.Command) {
	if command.Air {
		n.word("in the air")
	}
	for i, direction := range command.Motion {
		if i == 0 && command.Charge {
			n.word("hold")
		}
		if i == 1 && command.Charge {
			n.word("then")
		}
		if direction != 5 {
			n.arrow(direction)
		}
	}
	if command.Release {
		n.word("let go of")
	}
	if command.Chord {
		n.buttons(command.Buttons, "+")
	} else {
		n.buttons(command.Buttons, "/")
	}
}

func (n *notation) buttons(buttons roster.Buttons, between string) {
	joint := ""
	for i, button := range n.system.Buttons {
		if buttons&(1<<i) == 0 {
			continue
		}
		n.word(joint)
		joint = between
		style := darkStyle(n.Canvas, 18, paint.Centre)
		const radius = 14
		// A name of several letters gets a longer badge.
		extra := max(n.Width(style, button.Name)-20, 0)
		colour, left := n.theme.Button(n.system, i).Colour, n.at.Add(paint.V(radius+1, 0))
		n.Oval(colour, left, paint.V(radius, radius))
		if extra > 0 {
			n.Oval(colour, left.Add(paint.V(extra, 0)), paint.V(radius, radius))
			n.Fill(colour, paint.Box(left.X, left.Y-radius, extra, 2*radius)...)
		}
		n.Text(style, left.Add(paint.V(extra/2-n.Theme.Lean, 6.5)), button.Name)
		n.at.X += 2*radius + 3 + extra
	}
}

func (n *notation) word(text string) {
	style := bodyStyle(n.Canvas, ifTouch(n.Canvas, 20, 16), paint.Left)
	if text != "" {
		n.Text(style, n.at.Add(paint.V(2, 6)), text)
		n.at.X += n.Width(style, text) + 5
	}
}

func (n *notation) arrow(direction roster.Direction) {
	x, y := float64((direction-1)%3)-1, 1-float64((direction-1)/3)
	outside := n.Space
	n.Space = outside.Nest(paint.Along(n.at.Add(paint.V(15, 0)), paint.V(x, y).Mul(1/math.Hypot(x, y))))
	n.Fill(n.Theme.Text, paint.V(13, 0), paint.V(0, 11), paint.V(0, 4.5), paint.V(-12, 4.5), paint.V(-12, -4.5), paint.V(0, -4.5), paint.V(0, -11))
	n.Space = outside
	n.at.X += 30
}
