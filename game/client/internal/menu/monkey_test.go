package menu

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/client/internal/paint"
)

var monkeys = flag.Int("monkeys", 2, "how many seeds to press keys at random with")

// fidget does something that a player might, but keeps to the online screens and to addresses that exist.
func (p *player) fidget(random *rand.Rand, host string) {
	pick := func(words string) string {
		all := strings.Fields(words)
		return all[random.IntN(len(all))]
	}
	switch e, writing := p.top().(*entry); {
	case len(p.alerts) > 0:
		p.confirm()
	case writing:
		p.write(map[string]string{"room code": "dojo", "chat": "hi", "host's address": host}[e.title])
	case p.top().name() == "online":
		p.choose(pick("Enter Enter Enter Ranked Ranked Ranked Watch Host Join"))
	case p.hall == nil || p.top().name() == "settings":
		p.back()
	case random.IntN(3) > 0 && p.top().name() != "match menu":
		if rows, listed := p.top().(*list); listed {
			rows.cursor = 0
		}
		p.confirm()
	default:
		p.keys(pick("enter enter enter escape s s w d"))
	}
}

func TestAfterAnyFidgetingTwoPlayersCanStillPlay(t *testing.T) {
	for seed := range *monkeys {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			onInternet(t, func(t *testing.T, w *internet) {
				random := rand.New(rand.NewPCG(uint64(seed), 0))
				atlas, err := paint.NewAtlas()
				require.NoError(t, err)
				canvas, players := paint.NewCanvas(atlas), []*player{w.named("Ann"), w.named("Bo"), w.named("Cy")}
				for range 400 {
					p := players[random.IntN(len(players))]
					p.fidget(random, players[random.IntN(len(players))].host)
					p.wait(random.IntN(20))
					canvas.Clear()
					p.Draw(canvas)
				}
				for _, p := range players {
					p.exitHall()
					p.alerts = nil
				}
				players[0].enter("Enter a room", "other")
				players[1].enter("Enter a room", "other")
				require.False(t, players[0].hall.Guest || players[1].hall.Guest, "a visit has kept the profile")
				fightFirst(players[:2]...)
			})
		})
	}
}
