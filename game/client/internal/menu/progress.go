package menu

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/backstep/backstep/assets"
	"github.com/backstep/backstep/game/client/internal/progress"
	"github.com/backstep/backstep/game/roster"
)

// progressState is the player's progress, and whether they have been told that it is not being saved.
type progressState struct {
	*progress.Progress
	warned bool
}

func (g *Game) loadProgress() {
	var err error
	g.progress.Progress, err = progress.Load(g.config.Profile)
	g.progress.warned = err != nil
	if err != nil {
		g.alert(fmt.Sprintf("%v\nThe file is kept as it is. Your progress is not saved until you correct or delete it.", err))
	}
}

// gameProgress is the progress in the game that is being played.
func (g *Game) gameProgress() *progress.Game { return g.progress.Game(g.config.Art.Theme.Title) }

func (g *Game) saveProgress() {
	err := g.progress.Save(g.config.Profile)
	if err != nil && !g.progress.warned {
		g.alert(fmt.Sprintf("Your progress cannot be saved, so it lasts only until you quit.\n%v", err))
	}
	g.progress.warned = err != nil
}

// files is the folder that the content in use came from.
func (g *Game) files() fs.FS {
	if g.config.Assets == nil {
		return assets.FS()
	}
	return g.config.Assets
}

// logProblems is for mistakes in a mode's files. They stop nothing, and a player cannot mend them, so they get no alert.
func (g *Game) logProblems(problems []roster.Problem) {
	if len(problems) > 0 {
		g.config.Log(strings.TrimSpace((&roster.InvalidError{Problems: problems}).Error()))
	}
}
