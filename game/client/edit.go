//go:build !js

package client

import (
	"context"
	"errors"
	"time"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/editor"
	"github.com/backstep/backstep/game/client/internal/editor/document"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/sound"
	"github.com/backstep/backstep/game/client/internal/window"
	"github.com/backstep/backstep/game/pack"
)

// Editor is one fighter's files, ready to be edited. A browser has none.
type Editor struct{ config editor.Config }

// NewEditor reads a fighter, whose moves must be in a folder on disk. The move to begin with may be empty.
func NewEditor(content pack.Stack, fighter, move string) (*Editor, error) {
	d, err := document.Open(content, fighter)
	if err != nil {
		return nil, err
	}
	id, err := d.FindMove(move)
	if err != nil {
		return nil, err
	}
	return &Editor{editor.Config{Document: d, Move: id}}, nil
}

// Run shows the editor until it is closed or ctx ends, when unsaved changes are kept as copies and Options.Log is
// told where. Call it in place of the package's Run, on the main goroutine.
func (e *Editor) Run(ctx context.Context, options Options) (err error) {
	config, prefs := e.config, options.settings()
	config.Hub, config.Mixer, config.Log = controls.NewHub(&prefs.Bindings), sound.NewMixer(), options.log
	config.Mixer.SetVolume(prefs.Volume)
	screen := editor.New(config)
	defer func() { err = errors.Join(err, screen.Finish()) }()
	window.HoldOpen()
	return options.open(ctx, 1, editorWindow{ctx, screen, config.Document, controls.NewPointers()}, config.Mixer)
}

// editorWindow is the editor as the content of a window.
type editorWindow struct {
	ctx      context.Context
	screen   *editor.Editor
	document *document.Document
	pointers *controls.Pointers
}

func (w editorWindow) Update(elapsed time.Duration) bool {
	now := controls.Poll()
	w.pointers.Poll(&now)
	if window.CloseAsked() {
		w.screen.Close()
	}
	return w.screen.Update(now, elapsed) && w.ctx.Err() == nil
}

func (w editorWindow) UpdateUndrawn(elapsed time.Duration, _ bool) { w.screen.Wait(elapsed) }

func (w editorWindow) theme() *art.Theme { return w.document.Art.Theme }

func (w editorWindow) Draw(_ int, canvas *paint.Canvas) { w.screen.Draw(canvas) }
