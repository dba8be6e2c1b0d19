package menu

import (
	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/paint"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/rollback"
)

// training is the screen on which a player practises against a dummy.
type training struct {
	spectacle
	session *rollback.Session
	player  controls.Player
}

func (g *Game) chooseTraining() {
	d, err := duel.New(g.match(), duel.Setup{Endless: true})
	if err != nil {
		g.alert(err.Error())
		return
	}
	t := &training{spectacle: newSpectacle(g, d, [2]string{"Player 1", "Dummy"})}
	if t.session, err = rollback.NewSession(d.Game, rollback.Config{Seats: []rollback.Peer{rollback.Local, rollback.Local}}); err != nil {
		g.alert(err.Error())
		return
	}
	t.player.Resume()
	g.push(t)
}

func (*training) name() string { return "training" }

func (t *training) update(g *Game) {
	if g.command.Has(controls.Halt) {
		g.pop()
		return
	}
	t.player.Sample(g.hub.Devices)
	t.session.Update(g.config.Now(), func(player rollback.Player) rollback.Input {
		if player == 1 {
			return 0
		}
		return duel.Input(t.player.Read())
	})
	t.present(g, t.session.Frame(), g.elapsed)
}

func (t *training) draw(_ *Game, c *paint.Canvas) { t.picture.Draw(c, &t.labels) }
