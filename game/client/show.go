package client

import (
	"context"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/fight"
)

// linger is how long a finished match stays on screen.
const linger = 3 * time.Second

// show is the content of a window: its sources and what each last had to show.
type show struct {
	ctx     context.Context
	player  *controls.Player
	sources []Source
	views   []View
	over    time.Duration
}

func newShow(ctx context.Context, sources []Source) *show {
	return &show{ctx: ctx, player: controls.NewPlayer(controls.DefaultBindings()), sources: sources, views: make([]View, len(sources))}
}

func (s *show) Update(elapsed time.Duration) bool {
	s.player.Poll()
	read, done := s.player.Read, true
	for i, source := range s.sources {
		source.Update(read)
		s.views[i] = source.View()
		read, done = func() fight.Input { return 0 }, done && s.views[i].Done
	}
	if done {
		s.over += elapsed
	}
	return s.over < linger && s.ctx.Err() == nil
}

func (s *show) Draw(pane int, c *paint.Canvas) {
	view := &s.views[pane]
	c.Gradient(paint.RGB(0x30204a), paint.RGB(0xd07060), paint.Box(-1, -1, 1282, 722)...)
	c.Text(&paint.Style{Size: 28, Colour: paint.White(), Align: paint.Centre}, paint.V(640, 200), view.Message)
	if view.Match == nil || view.State == nil {
		return
	}
	scale := 1280 / view.Match.System.Arena.View.Float()
	c.Space = c.Space.Nest(paint.Scaled(paint.V(640-view.State.Camera.Float()*scale, 640), scale, -scale))
	for i := range view.State.Fighters {
		f := &view.State.Fighters[i]
		for _, box := range f.Body(view.Match.Fighters[i]).Hurt {
			box = f.Place(box)
			c.Loop(paint.White(), 2, paint.Box(box.Left.Float(), box.Bottom.Float(), (box.Right-box.Left).Float(), (box.Top-box.Bottom).Float())...)
		}
	}
}
