package editor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/backstep/backstep/game/client/internal/editor/document"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/roster"
)

const listRows = (statusTop - toolbarFoot - 8) / rowHeight

// moveList is the column of moves.
type moveList struct {
	order  []roster.MoveID
	scroll int
}

func (l *moveList) reveal(id roster.MoveID) {
	at := slices.Index(l.order, id)
	l.scroll = min(max(l.scroll, at-listRows+1), at)
}

func (s surface) drawList() {
	l, fighter, r := &s.list, s.Document.Fighter(), between(0, toolbarFoot, listRight, statusTop)
	l.scroll = max(min(l.scroll, len(l.order)-listRows), 0)
	s.panel(paint.RGB(panelColour), r)
	s.add(area{rect: r, wheel: func(notches float64) { l.scroll += 3 * steps(notches) }})
	for i, id := range l.order[l.scroll:min(l.scroll+listRows, len(l.order))] {
		row, ink := rect{0, r.y + 4 + float64(i)*rowHeight, listRight, rowHeight}, uint32(textColour)
		if id == s.Move {
			ink = chosenColour
			s.fill(paint.RGB(raisedColour), row)
		}
		name := fighter.Moves[id].Name
		if s.Document.Changed(id) {
			name += " *"
		}
		input := ""
		if at := slices.IndexFunc(fighter.Commands, func(c roster.Command) bool { return c.Move == id }); at >= 0 {
			input = fighter.Commands[at].Text
		}
		s.label(ink, paint.Left, rect{10, row.y, listRight - 20, rowHeight}, name)
		if s.c.Width(textStyle(ink, paint.Left), name+"  "+input) < listRight-20 {
			s.label(dimColour, paint.Right, rect{10, row.y, listRight - 20, rowHeight}, input)
		}
		s.add(area{rect: row, name: fighter.Moves[id].Name, hint: "Up and Down choose a move.", press: func() { s.chooseMove(id) }})
	}
	s.scrollbar(r, l.scroll, listRows, len(l.order))
}

// scrollbar shows, at the right of a box, which of some rows are in view.
func (s surface) scrollbar(r rect, first, shown, all int) {
	if row := r.height / float64(all); all > shown {
		s.fill(paint.RGB(dimColour), rect{r.x + r.width - 4, r.y + row*float64(first), 3, row * float64(shown)})
	}
}

func (s surface) drawToolbar(move *document.Move) {
	s.panel(paint.RGB(darkColour), rect{0, 0, screenWidth, toolbarFoot})
	s.label(textColour, paint.Left, rect{10, 0, listRight - 20, toolbarFoot}, s.Document.Art.FighterName(s.Document.Fighter().Name))
	hints := [...]string{"The move's boxes", "The joints of its poses", "The boxes of the body, which other moves share"}
	var modes []button
	for m, name := range modeNames() {
		modes = append(modes, button{name, hints[m] + " (Tab)", s.mode == mode(m), func() { s.chooseMode(mode(m)) }})
	}
	s.buttons(rect{listRight, 7, 80, 28}, modes...)
	s.label(textColour, paint.Centre, rect{456, 0, 420, toolbarFoot}, fmt.Sprintf("%s   frame %d of %g", s.moveName, s.frame, move.Frames.Value))
	s.button(rect{inspectorLeft - 130, 7, 130, 28}, button{label: "Try it", hint: "Fight the dummy with the data as it is here (Enter)", press: s.startTrial})
	undo, redo := s.Document.History()
	unsaved := len(s.Document.Unsaved()) > 0
	s.buttons(rect{inspectorLeft + 12, 7, 78, 28},
		button{"Undo", "Ctrl+Z", false, enabled(undo > 0, s.undo)},
		button{"Redo", "Ctrl+Y", false, enabled(redo > 0, s.redo)},
		button{"Save", "Ctrl+S", unsaved, enabled(unsaved, func() { s.save(false, func() {}) })})
}

func (s surface) drawStatus() {
	r := between(0, statusTop, screenWidth, screenHeight)
	active := cmp.Or(s.pointer.active(), &area{})
	hint := active.hint
	// The held area is from before the drag, and its twin in this picture has the present values.
	if at := slices.IndexFunc(s.pointer.areas, func(a area) bool { return a.name == active.name }); at >= 0 && s.pointer.held != nil {
		hint = s.pointer.areas[at].hint
	}
	s.panel(paint.RGB(darkColour), r)
	if s.statusIsBad {
		s.label(badColour, paint.Left, rect{10, r.y, screenWidth - 20, r.height}, s.status)
		return
	}
	room := screenWidth - 40 - s.c.Width(textStyle(textColour, paint.Right), s.status)
	s.label(dimColour, paint.Left, rect{10, r.y, max(room, 0), r.height}, hint)
	s.label(textColour, paint.Right, rect{10, r.y, screenWidth - 20, r.height}, s.status)
}

func (s surface) drawProblems() {
	const most = 3
	problems := s.Document.Problems()
	if conflicts := s.Document.Conflicts(); len(conflicts) > 0 {
		problems = slices.Insert(problems, 0, "Another program has changed the same values in "+strings.Join(conflicts, " and ")+". Save asks which to keep.")
	}
	if len(problems) > most {
		problems = append(problems[:most-1], fmt.Sprintf("and %d more", len(problems)-most+1))
	}
	text := between(listRight+12, toolbarFoot+4, inspectorLeft-12, timelineTop)
	for _, problem := range problems {
		lines := len(s.c.Wrap(textStyle(textColour, paint.Left), problem, text.width, most))
		s.fill(paint.RGB(0x7a1c28), rect{listRight, text.y - 4, inspectorLeft - listRight, float64(lines)*linePitch + 8})
		text.y = s.paragraph(textColour, text, problem, most) + 8
	}
}
