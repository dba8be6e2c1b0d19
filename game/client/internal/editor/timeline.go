package editor

import (
	"cmp"
	"fmt"
	"math"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/editor/document"
	"github.com/backstep/backstep/game/client/internal/paint"
)

const (
	trackLeft   = listRight + 104
	trackWidth  = inspectorLeft - trackLeft - 12
	rulerHeight = 32
	tracksTop   = timelineTop + rulerHeight + 2
	trackRows   = (statusTop - tracksTop) / rowHeight
)

// timeline places the frames and the entries.
type timeline struct {
	// pitch is the width of a frame, and scroll the first entry that shows.
	pitch  float64
	scroll int
}

// x returns where a frame begins.
func (t *timeline) x(frame int32) float64 { return trackLeft + float64(frame-1)*t.pitch }

func (t *timeline) frames(distance float64) int32 { return int32(math.Round(distance / t.pitch)) }

func (t *timeline) bar(first, last int32, y, height float64) rect {
	return between(t.x(first), y, max(t.x(last+1), t.x(first)+2), y+height)
}

func entryColour(kind string) paint.Colour {
	return paint.RGB(cmp.Or(map[string]uint32{
		"hit": 0xff5468, "projectile": 0xff8a4a, "spawn": 0xff8a4a, "throw": 0xf2d93c, "hurt": 0x58acff, "body": 0x58acff,
		"invincible": 0xe8e8f4, "armour": 0xe8e8f4, "counter": 0xe8e8f4, "cancel": 0xc08cff, "motion": 0x4ad6a0, "warp": 0x4ad6a0,
	}[kind], dimColour))
}

func (s surface) drawTimeline(move *document.Move) {
	t, r := &s.timeline, between(listRight, timelineTop, inspectorLeft, statusTop)
	frames := int32(paint.Clamp(move.Frames.Value, 1, math.MaxInt16))
	if s.pointer.held == nil || t.pitch == 0 { // the scale must not change under a drag
		longest := frames
		for i := range move.Entries {
			longest = max(longest, move.Entries[i].On.Last)
		}
		t.pitch = trackWidth / (5 * math.Ceil(float64(longest)*0.22+0.6))
	}
	t.scroll = max(min(t.scroll, len(move.Entries)-trackRows), 0)
	s.panel(paint.RGB(darkColour), r)
	s.fill(paint.RGB(panelColour), t.bar(1, frames, r.y, r.height))
	scrub := func(_, at paint.Vec) { s.seek(1 + int32((at.X-trackLeft)/t.pitch)) }
	s.add(area{
		rect: between(trackLeft, r.y, inspectorLeft, statusTop), name: "the frame", hint: "Drag to scrub. Left and Right step by a frame.",
		press: func() { scrub(paint.Vec{}, s.pointer.at) }, drag: scrub,
	})
	s.add(area{rect: r, wheel: func(notches float64) { t.scroll += steps(notches) }})
	s.drawRuler(frames)
	s.fill(paint.RGB(chosenColour).Fade(0.22), t.bar(s.frame, s.frame, r.y, r.height))
	s.outline(paint.RGB(chosenColour), 1.5, t.bar(s.frame, s.frame, r.y+1, rulerHeight-2))
	s.drawEnd(move, frames)
	for i := t.scroll; i < min(t.scroll+trackRows, len(move.Entries)); i++ {
		s.drawTrack(&move.Entries[i], i, frames)
	}
	s.scrollbar(between(listRight, tracksTop, inspectorLeft, statusTop), t.scroll, trackRows, len(move.Entries))
	play := button{label: "Play", hint: "Space", lit: s.playing, press: func() { s.playing = !s.playing }}
	s.button(rect{r.x + 8, r.y + 4, 88, rulerHeight - 8}, play)
}

func (s surface) drawRuler(frames int32) {
	t, every := &s.timeline, int32(1)
	for _, step := range [...]int32{5, 10, 50, 1000} {
		if float64(every)*t.pitch < 22 {
			every = step
		}
	}
	for frame := every; frame <= frames; frame += every {
		s.fill(paint.White().Fade(0.06), rect{t.x(frame), timelineTop, 1, statusTop - timelineTop})
		s.label(dimColour, paint.Centre, rect{t.x(frame) + t.pitch/2 - 20, timelineTop + 2, 40, rowHeight}, fmt.Sprint(frame))
	}
	strip := func(colour uint32, first, last int32) {
		if first <= last {
			s.fill(paint.RGB(colour), t.bar(first, last, timelineTop+rulerHeight-7, 4))
		}
	}
	// These are the colours of training's frame meter.
	if active := s.data().Active; active.First > 0 {
		strip(0x2fd6a0, 1, active.First-1)
		strip(0xff4060, active.First, active.Last)
		strip(0x3f9bff, active.Last+1, frames)
	}
}

func (s surface) drawEnd(move *document.Move, frames int32) {
	t := &s.timeline
	x := t.x(frames + 1)
	s.fill(paint.RGB(textColour), rect{x, timelineTop, 2, statusTop - timelineTop})
	s.button(rect{x, timelineTop + 4, 36, rulerHeight - 8}, button{label: "end", press: func() {}})
	s.add(area{
		rect: rect{x - 3, timelineTop, 39, rulerHeight}, name: "frames", hint: fmt.Sprintf("frames = %d   Drag the end of the move.", frames),
		drag: func(by, _ paint.Vec) { s.preview(move.Frames.Add(float64(max(t.frames(by.X), 1-frames)))) },
	})
}

func (s surface) drawTrack(entry *document.Entry, index int, frames int32) {
	t := &s.timeline
	y := tracksTop + float64(index-t.scroll)*rowHeight
	r, ink := t.bar(entry.On.First, entry.On.Last, y+2, rowHeight-4), uint32(textColour)
	s.fill(entryColour(entry.Kind), r)
	if index == s.entry {
		ink = chosenColour
		s.outline(paint.RGB(chosenColour), 2, r)
	}
	span := fmt.Sprintf("%d-%d", entry.On.First, entry.On.Last)
	if entry.On.First == entry.On.Last {
		span = fmt.Sprint(entry.On.First)
	}
	if s.c.Width(textStyle(darkColour, paint.Centre), span) <= r.width {
		s.label(darkColour, paint.Centre, r, span)
	} else {
		s.label(textColour, paint.Left, rect{r.x + r.width + 6, r.y, 70, r.height}, span)
	}
	choose := func() { s.showEntry(index) }
	s.label(ink, paint.Left, between(listRight+10, y, trackLeft, y+rowHeight), entry.Name)
	s.add(area{rect: between(listRight, y, trackLeft, y+rowHeight), name: entry.Name, hint: entry.Name + " = " + entry.Node().Inline(), press: choose})
	grip := func(r rect, edges document.Edges) {
		s.add(area{
			rect: r, name: entry.Name + " timing", press: choose, hint: fmt.Sprintf("%s on %s   Drag it, or either end.", entry.Name, span),
			drag: func(by, _ paint.Vec) {
				s.preview(entry.Drag(edges, t.frames(by.X), frames))
				s.showEntry(index)
			},
		})
	}
	const outside = 5
	inside := min(r.width/4, 8)
	grip(r, document.Whole)
	grip(rect{r.x - outside, y, outside + inside, rowHeight}, document.Left)
	grip(rect{r.x + r.width - inside, y, outside + inside, rowHeight}, document.Right)
}

// showEntry chooses an entry, and goes to the nearest of its frames.
func (e *Editor) showEntry(index int) {
	if entries := e.Document.Move(e.Move).Entries; index < len(entries) {
		e.entry = index
		e.seek(min(max(e.frame, entries[index].On.First), entries[index].On.Last))
	}
}

// seekPhase goes to a frame that shows the windup, the strike or the recovery.
func (e *Editor) seekPhase(phase int) {
	strike := animator.StrikeFrames(e.data())
	e.seek([...]int32{strike.First - 1, strike.First, strike.Last + 1}[phase])
}
