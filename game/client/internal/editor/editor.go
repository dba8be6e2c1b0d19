// Package editor is the screen of backstep edit. Package document holds what is edited.
package editor

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/game/client/internal/animator"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/editor/document"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
)

const (
	refreshEvery = 500 * time.Millisecond
	frameTime    = time.Second / fight.FramesPerSecond
)

// mode is what the picture's handles change.
type mode uint8

const (
	boxMode mode = iota
	poseMode
	bodyMode
)

func modeNames() []string { return []string{"Boxes", "Pose", "Body"} }

// Config is what an Editor works with.
type Config struct {
	Document *document.Document
	// Move is the one to begin with.
	Move  roster.MoveID
	Hub   *controls.Hub
	Mixer *sound.Mixer
	// Log is told of each thing that is done.
	Log func(line string)
}

// Editor is the screen.
type Editor struct {
	Config
	mode mode
	// moveName outlasts Move, which changes if another program adds a move.
	moveName string
	frame    int32
	// entry indexes the move's timeline, and handle names the box or joint that the keys move.
	entry  int
	handle string
	// numberScroll is the first of the entry's rows that shows.
	numberScroll int

	playing                      bool
	played, waited, sinceRefresh time.Duration
	status                       string
	statusIsBad, finished        bool

	pointer  pointer
	keys     keyRepeat
	view     view
	list     moveList
	timeline timeline
	figures  figures
	theme    paint.Theme
	animator *animator.Animator
	// trial and dialog are nil unless they are showing.
	trial  *trial
	dialog *dialog
}

// New returns the editor of a document.
func New(config Config) *Editor {
	e := &Editor{Config: config}
	e.follow()
	e.chooseMove(e.Move)
	return e
}

// Update takes in the keys and the mouse, and returns false once the editor has closed.
func (e *Editor) Update(now controls.Snapshot, elapsed time.Duration) bool {
	elapsed, e.waited = elapsed+e.waited, 0
	e.Hub.Update(now, elapsed)
	for _, event := range now.Pointers {
		e.point(event)
	}
	pressed := e.keys.update(&now, elapsed)
	switch {
	case e.dialog != nil:
		e.dialog.press(e, now.JustPressed)
	case e.trial != nil:
		e.trial.update(e, now.JustPressed, elapsed)
	case e.pointer.held != nil:
		if slices.Contains(now.JustPressed, controls.Escape) {
			e.cancelDrag()
		}
	default:
		for _, key := range pressed {
			e.press(&now, key)
		}
		e.play(elapsed)
	}
	if e.sinceRefresh += elapsed; e.sinceRefresh >= refreshEvery && e.pointer.held == nil {
		e.sinceRefresh = 0
		e.refresh()
	}
	e.follow()
	return !e.finished
}

// Wait lets time pass between slow frames. It counts toward the next Update.
func (e *Editor) Wait(elapsed time.Duration) { e.waited += elapsed }

// follow brings what is kept between frames up to date with the document.
func (e *Editor) follow() {
	fighter := e.Document.Fighter()
	if look := e.Document.Art.Fighter(fighter.Name); e.animator == nil || e.animator.Data != fighter || e.animator.Art != look {
		e.animator = animator.New(look, fighter, false)
		e.list.order = e.Document.MoveOrder()
	}
	if e.moveName != "" {
		e.Move = max(fighter.Move(e.moveName), 0)
		e.moveName = e.data().Name
		e.frame = min(max(e.frame, 1), e.data().Frames)
	}
}

// data is the chosen move as it last loaded.
func (e *Editor) data() *roster.Move { return &e.Document.Fighter().Moves[e.Move] }

func (e *Editor) chooseMove(id roster.MoveID) {
	e.Move = id
	e.moveName, e.frame, e.entry, e.handle = e.data().Name, animator.StrikeFrames(e.data()).First, 0, ""
	e.timeline.scroll, e.numberScroll = 0, 0
	e.fitView()
	e.list.reveal(id)
	e.Log("move: " + e.moveName)
}

func (e *Editor) chooseMode(m mode) {
	e.mode, e.handle = m, ""
	e.Log("mode: " + modeNames()[m])
}

func (e *Editor) seek(frame int32) {
	e.playing, e.frame = false, min(max(frame, 1), e.data().Frames)
}

func (e *Editor) play(elapsed time.Duration) {
	if e.playing {
		e.played += elapsed
		e.frame = (e.frame-1+int32(e.played/frameTime))%e.data().Frames + 1
		e.played %= frameTime
	}
}

func (e *Editor) tell(format string, args ...any) {
	e.status, e.statusIsBad = fmt.Sprintf(format, args...), false
	e.Log(e.status)
}

// warn shows an error, if there is one, and reports whether there was.
func (e *Editor) warn(err error) bool {
	if err != nil && err.Error() != e.status {
		e.tell("%v", err)
		e.statusIsBad = true
	}
	return err != nil
}

func (e *Editor) preview(edits []document.Edit) {
	e.warn(e.Document.Preview(edits))
	e.follow()
}

func (e *Editor) commit(name string) {
	if e.Document.Commit(name) {
		e.tell("Changed %s", name)
	}
}

func (e *Editor) undo() { e.tellStep("Undid", e.Document.Undo()) }
func (e *Editor) redo() { e.tellStep("Redid", e.Document.Redo()) }

func (e *Editor) tellStep(verb, name string) {
	if e.follow(); name != "" {
		e.tell("%s %s", verb, name)
	}
}

func (e *Editor) refresh() {
	taken, err := e.Document.Refresh()
	if !e.warn(err) && len(taken) > 0 {
		e.tell("Took in another program's changes to %s", strings.Join(taken, " and "))
	}
}

// Draw paints the screen, in a space that is 1280 wide and 720 high.
func (e *Editor) Draw(c *paint.Canvas) {
	if e.pointer.screen.Scale() == 0 {
		e.Log("editor: ready")
	}
	e.pointer.screen, e.pointer.areas = c.Space, e.pointer.areas[:0]
	s := surface{c, e}
	if e.trial != nil {
		e.trial.draw(s)
	} else {
		c.SetTheme(&e.theme)
		move := e.Document.Move(e.Move)
		s.drawView(&move)
		s.drawProblems()
		c.TextOnTop(func() {
			s.drawTimeline(&move)
			s.drawList()
			s.drawInspector(&move)
			s.drawToolbar(&move)
			s.drawStatus()
		})
	}
	if e.dialog != nil {
		e.dialog.draw(s)
	}
}
