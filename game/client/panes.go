package client

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/pack"
)

// finishedMatchTime is how long a finished match stays on screen.
const finishedMatchTime = 3 * time.Second

// paneRow is the content of a window: a pane for each source.
type paneRow struct {
	ctx context.Context
	// poll looks at the controls, for the first pane to read. It returns false to quit.
	poll func(elapsed time.Duration) bool
	// releaseControls has the first pane read no input until the next poll.
	releaseControls func()
	panes           []pane
	doneFor         time.Duration
	// showNetGraph shows the network graph of each match that is online.
	showNetGraph bool
}

// pane shows one source, on whichever scene suits it.
type pane struct {
	source  Source
	read    func() fight.Input
	library *art.Library
	mixer   *sound.Mixer  // nil if the pane is not heard
	hub     *controls.Hub // nil if the controls do not feed the pane

	labels  scene.Labels
	waiting scene.Waiting
	fight   *scene.Fight
	comfort scene.Accessibility
	graph   scene.NetGraph
	// packs are the last that the source gave.
	packs pack.Stack
	log   func(line string)
}

func newPaneRow(ctx context.Context, library *art.Library, sources []Source) *paneRow {
	s := &paneRow{ctx: ctx, poll: func(time.Duration) bool { return true }, releaseControls: func() {}}
	for _, source := range sources {
		s.panes = append(s.panes, pane{source: source, library: library, read: func() fight.Input { return 0 }, log: func(string) {}})
	}
	return s
}

func (s *paneRow) Update(elapsed time.Duration) bool {
	if !s.poll(elapsed) {
		return false
	}
	done := true
	for i := range s.panes {
		done = s.panes[i].update(elapsed) && done
	}
	s.doneFor += elapsed
	if !done {
		s.doneFor = 0
	}
	return s.doneFor < finishedMatchTime && s.ctx.Err() == nil
}

func (s *paneRow) UpdateUndrawn(elapsed time.Duration, controlsStale bool) {
	if controlsStale {
		s.releaseControls()
	}
	for i := range s.panes {
		s.panes[i].update(elapsed)
	}
}

func (s *paneRow) theme() *art.Theme { return s.panes[0].library.Theme }

func (s *paneRow) Draw(pane int, c *paint.Canvas) {
	if p := &s.panes[pane]; p.fight != nil {
		p.fight.Draw(c, &p.labels)
		if s.showNetGraph && p.labels.Online {
			p.graph.Draw(c, "Network")
		}
	} else {
		p.waiting.Draw(c, p.library.Theme, &p.labels)
	}
}

func (p *pane) update(elapsed time.Duration) (done bool) {
	p.source.Update(p.read)
	view := p.source.View()
	p.followPacks(view.Packs)
	p.labels = scene.Labels{
		Side: view.Side, Names: view.Names, Caption: view.Caption, Message: view.Message,
		Online: view.Online, Ping: view.Ping, Delay: view.Delay, Rollback: view.Rollback,
	}
	if p.mixer != nil {
		p.mixer.SetMusic(p.library.Music(view.Match))
	}
	if view.Match == nil || view.State == nil {
		p.fight = nil
		p.waiting.Update(elapsed)
		return view.Done
	}
	if p.fight == nil || p.fight.Match() != view.Match {
		p.fight = scene.NewFight(p.library, view.Match, view.State)
		if p.hub != nil {
			p.hub.Scheme = controls.NewScheme(view.Match)
		}
	}
	p.graph.Add(scene.NetSample{Ping: view.Ping, Depth: view.Rollback, Rollbacks: view.Rollbacks, Stalls: view.Stalls}, elapsed)
	p.fight.Accessibility = p.comfort
	p.fight.Update(view.State, elapsed)
	for _, effect := range view.Withdrawn {
		p.fight.Withdraw(effect.Frame, effect.Event)
	}
	for _, effect := range view.Played {
		p.fight.Play(effect.Frame, effect.Event)
	}
	if p.mixer != nil {
		p.sound(&view)
	}
	return view.Done
}

// followPacks takes the art and the sounds from packs that are new.
func (p *pane) followPacks(packs pack.Stack) {
	if packs == nil || slices.Equal(packs, p.packs) {
		return
	}
	p.packs = packs
	library, err := p.library.Reload(packs.FS())
	if err != nil {
		p.log(fmt.Sprintf("the pack's art has a mistake, so its fighters look plain: %v", err))
		return
	}
	p.library, p.fight = library, nil
	if p.mixer != nil {
		p.mixer.SetSounds(library.Sounds)
	}
}

func (p *pane) sound(view *View) {
	for _, effect := range view.Withdrawn {
		p.mixer.Withdraw(effect.Event)
	}
	for _, effect := range view.Played {
		p.mixer.Play(view.Match, view.State, effect.Event)
	}
	p.mixer.Announce(view.State, scene.CallsFight(view.Match, view.State))
}
