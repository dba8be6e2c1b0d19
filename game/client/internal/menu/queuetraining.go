package menu

import (
	"slices"
	"time"

	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/online"
)

// handOverTime is long enough to stop pressing buttons, one of which would otherwise accept or decline the opponent.
const handOverTime = 1500 * time.Millisecond

// trainingItems has a row for a player who is alone in the ranked queue.
func (l *lobbyScreen) trainingItems(g *Game) []item {
	if l.Mode != online.Queue || l.HasOpponent() {
		return nil
	}
	return []item{{label: "Train while searching", hint: "Training stops when an opponent is found.", choose: func() { l.train(g) }}}
}

func (l *lobbyScreen) train(g *Game) {
	fighters := l.Roster.Fighters()
	m, err := l.Roster.Match(l.Choice.Fighter, fighters[g.setup.fighters[1]%len(fighters)], l.Choice.Stage)
	if err != nil {
		g.alert(err.Error())
		return
	}
	t := g.newTraining(m)
	if t == nil {
		return
	}
	// Files are not reloaded, since the queue has the data that the search began with.
	t.queue = l
	t.showDuel(g, [2]string{g.playerName(), "Dummy"})
	if !l.Ready {
		l.SetReady(true)
	}
	l.training = t
	g.push(t)
}

func (l *lobbyScreen) stopTraining(g *Game) {
	g.show(slices.Index(g.screens, screen(l.training)))
	l.training = nil
}

// followTraining is called after the screens have been chosen for a new phase. Training goes on if an offer comes to nothing.
func (l *lobbyScreen) followTraining(g *Game) {
	switch {
	case l.training == nil || g.lobby != l || l.Phase == online.Starting:
	case l.Phase == online.Offered:
		g.push(&opponentFound{training: l.training, left: handOverTime})
	case l.Phase == online.Waiting && l.Ready:
		l.training.player.Resume()
		g.push(l.training)
	default:
		l.training = nil
	}
}

// opponentFound stands between training and the offer of an opponent, and takes no input.
type opponentFound struct {
	training *trainingScreen
	left     time.Duration
}

func (*opponentFound) name() string { return "opponent found" }

func (s *opponentFound) update(g *Game) {
	s.left -= g.elapsed
	if s.left <= 0 {
		g.pop()
	}
}

func (s *opponentFound) draw(_ *Game, c *paint.Canvas) {
	s.training.picture.DrawStill(c)
	scene.DrawInterruption(c, "Opponent found", "Let go of the buttons. Next you accept or decline.")
}
