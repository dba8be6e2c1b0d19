package editor

import (
	"fmt"
	"math"
	"path"
	"strings"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/editor/document"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/framedata"
	"github.com/backstep/backstep/game/roster"
)

// figures are the chosen move's frame data, as it was saved and as it is now.
type figures struct{ saved, now measured }

// measured keeps frame data until its move changes, since measuring it plays the move many times.
type measured struct {
	match *roster.Match
	move  string
	rows  []figure
}

type figure struct{ name, value string }

func (m *measured) of(match *roster.Match, move string) []figure {
	if m.match == match && m.move == move {
		return m.rows
	}
	*m = measured{match: match, move: move}
	if id := match.Fighters[0].Move(move); id != roster.NoMove {
		data := framedata.MeasureOne(match, id)
		count := func(n int) string {
			if data.Active == 0 {
				return "-"
			}
			return fmt.Sprint(n)
		}
		m.rows = []figure{
			{"startup", count(data.Startup)}, {"active", count(data.Active)}, {"recovery", fmt.Sprint(data.Recovery)}, {"total", fmt.Sprint(data.Total)},
			{"on hit", advantage(data.OnHit, data.Knockdown)}, {"on block", advantage(data.OnBlock, false)}, {"damage", count(data.Damage)},
		}
	}
	return m.rows
}

func advantage(frames *int, knockdown bool) string {
	switch {
	case frames == nil:
		return "-"
	case knockdown:
		return fmt.Sprintf("KD %+d", *frames)
	}
	return fmt.Sprintf("%+d", *frames)
}

// inspector draws the right-hand column from the top down.
type inspector struct {
	surface
	y float64
}

func (in *inspector) row() rect {
	in.y += rowHeight
	return between(inspectorLeft+12, in.y-rowHeight, screenWidth-10, in.y)
}

func (in *inspector) heading(text string) {
	in.y += 8
	r := in.row()
	in.label(chosenColour, paint.Left, r, text)
	in.fill(paint.RGB(raisedColour), rect{r.x, in.y, r.width, 1})
	in.y += 4
}

func (in *inspector) note(format string, args ...any) {
	in.y += 6
	in.y = in.paragraph(dimColour, in.row(), fmt.Sprintf(format, args...), min(5, max(int(statusTop-in.y)/linePitch, 1)))
}

func (s surface) drawInspector(move *document.Move) {
	s.panel(paint.RGB(panelColour), between(inspectorLeft, toolbarFoot, screenWidth, statusTop))
	in := inspector{s, toolbarFoot}
	in.drawFigures()
	switch s.mode {
	case boxMode:
		in.drawEntry(move)
	case poseMode:
		in.drawPoseNumbers()
	case bodyMode:
		in.heading("Body")
		for _, box := range move.Body {
			in.drawBoxValue(&box)
		}
		in.note("Other moves have these boxes too. A move's own body entry takes their place.")
	}
}

func (in *inspector) drawFigures() {
	if in.Document.Loads() {
		in.heading("Frame data")
	} else {
		in.heading("Frame data, before the mistake")
	}
	saved := in.figures.saved.of(in.Document.Saved, in.moveName)
	for i, now := range in.figures.now.of(in.Document.Match, in.moveName) {
		r, ink := in.row(), uint32(textColour)
		if i < len(saved) && saved[i] != now {
			ink = chosenColour
			in.label(dimColour, paint.Right, rect{r.x, r.y, r.width - 64, r.height}, "was "+saved[i].value)
		}
		in.label(textColour, paint.Left, r, now.name)
		in.label(ink, paint.Right, r, now.value)
	}
}

func (in *inspector) drawEntry(move *document.Move) {
	in.heading("Move, in " + path.Base(move.File()))
	in.drawNumber(move.Frames, "")
	if like := move.Key("like").Node(); like != nil {
		in.note("It is like %s. A change here is for this move alone.", like.Text())
	} else if move.Shared {
		in.note("It is a mechanic's, so a change is for every fighter.")
	}
	if in.entry >= len(move.Entries) {
		return
	}
	entry := &move.Entries[in.entry]
	in.heading(entry.Name)
	r := between(inspectorLeft, in.y, screenWidth, statusTop)
	shown, all := int(r.height)/rowHeight, len(entry.Boxes)+len(entry.Numbers)
	in.numberScroll = max(min(in.numberScroll, all-shown), 0)
	in.add(area{rect: r, wheel: func(notches float64) { in.numberScroll += steps(notches) }})
	in.scrollbar(r, in.numberScroll, shown, all)
	for i := in.numberScroll; i < min(in.numberScroll+shown, all); i++ {
		if i < len(entry.Boxes) {
			in.drawBoxValue(&entry.Boxes[i])
		} else {
			in.drawNumber(entry.Numbers[i-len(entry.Boxes)], entry.Name+" ")
		}
	}
}

func (in *inspector) drawBoxValue(box *document.Box) {
	r, ink := in.row(), uint32(textColour)
	if box.Name == in.handle {
		ink = chosenColour
	}
	in.label(ink, paint.Left, r, box.Kind+" box")
	in.label(ink, paint.Right, r, box.Node().Inline())
	in.add(area{rect: r, name: box.Name, press: func() { in.handle = box.Name }})
}

func (in *inspector) drawPoseNumbers() {
	pose, _, found := in.pose()
	if !found {
		in.heading("Pose")
		in.note("This is not drawn with the fighter's skeleton, so it has no joints.")
		return
	}
	_, now := in.phases()
	in.heading("Pose " + pose.Name)
	var phases []button
	for phase, name := range [...]string{"windup", "strike", "recover"} {
		phases = append(phases, button{label: name, lit: phase == now, press: func() { in.seekPhase(phase) }})
	}
	in.buttons(rect{inspectorLeft + 12, in.y + 2, 78, 24}, phases...)
	in.y += 32
	for _, number := range pose.Numbers {
		in.drawNumber(number, "")
	}
	if now == 1 && in.animator.MoveArt(in.Move).Limb != art.Body && in.data().Active.First > 0 {
		in.note("In play, the striking limb is aimed at the hit box, as Boxes shows.")
	}
	if others := in.otherUsers(pose.Name); len(others) > 0 {
		in.note("Also in %s.", strings.Join(others, ", "))
	}
}

// otherUsers returns the names of the other moves that have a pose.
func (e *Editor) otherUsers(pose string) (names []string) {
	for _, id := range e.list.order {
		if look := e.animator.MoveArt(id); id != e.Move && look.Uses(pose) {
			names = append(names, e.Document.Fighter().Moves[id].Name)
		}
	}
	return names
}

func (in *inspector) drawNumber(number document.Number, owner string) {
	const dragPitch = 5
	r, name, ink := in.row(), owner+number.Name, uint32(textColour)
	if number.Node() == nil {
		ink = dimColour
	}
	add := func(sign float64) func() {
		return func() {
			in.preview(number.Add(sign * number.Step))
			in.commit(in.moveName + ": " + name)
		}
	}
	field := rect{r.x + r.width - 96, r.y + 1, 72, r.height - 2}
	in.label(textColour, paint.Left, between(r.x, r.y, field.x-26, in.y), number.Name)
	in.fill(paint.RGB(darkColour), field)
	in.label(ink, paint.Centre, field, fmt.Sprintf("%g", number.Value))
	in.add(area{
		rect: field, name: name, hint: "Drag sideways to change " + name + ". A grey number is not written here yet.",
		drag: func(by, _ paint.Vec) { in.preview(number.Add(math.Round(by.X/dragPitch) * number.Step)) },
	})
	in.button(rect{field.x - 24, field.y, 22, field.height}, button{label: "-", press: add(-1)})
	in.button(rect{field.x + field.width + 2, field.y, 22, field.height}, button{label: "+", press: add(1)})
}
