package client

import (
	"strings"
	"time"

	"github.com/backstep/backstep/game/client/internal/art"
	"github.com/backstep/backstep/game/client/internal/window"
)

// themedContent is what a window shows. A pack or a reload can change its theme.
type themedContent interface {
	window.Content
	theme() *art.Theme
}

func (o *Options) title(theme *art.Theme) string {
	return strings.Replace(o.Title, "Backstep", theme.Title, 1)
}

// titled keeps a window's title in step with the theme of its content.
type titled struct {
	themedContent
	options  *Options
	shown    *art.Theme
	setTitle func(string)
}

func (t *titled) Update(elapsed time.Duration) bool {
	running := t.themedContent.Update(elapsed)
	if theme := t.theme(); theme != t.shown {
		t.shown = theme
		t.setTitle(t.options.title(theme))
	}
	return running
}
