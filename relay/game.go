package relay

import (
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// Game plugs a game into the referee. It is trusted code, but if it panics, or takes five seconds over
// a step, that costs only one match its verdict.
type Game struct {
	// Name, Rules and NewestRules are as in netplay.Options: Open is given the matches of every version
	// from Rules up to NewestRules, and the header says which. All versions of a game share one ladder.
	Name        string
	Rules       int
	NewestRules int
	// Open returns a match in its first state. The header is what both players sent, and is not to be
	// trusted. Matches are opened and stepped concurrently.
	Open func(header replay.Header) (Simulation, error)
}

// Simulation is one match of a Game. Only Game is required.
type Simulation struct {
	Game rollback.Game
	// Modded marks a match with content that is not the relay's own. It is refereed, but never rated.
	Modded bool
	// Characters and Health are for the web pages. Health runs from 0 to 1, and is called between steps.
	Characters [2]string
	Health     func() [2]float64
	// Decided, called between steps, reports that no input can change the winner any more, as after a final
	// knockout. The winner is rollback.NoPlayer for a draw. A player who stops playing from then on does not
	// forfeit: the referee goes on with inputs of 0, and the game must end within 4,096 frames.
	Decided func() (winner rollback.Player, decided bool)
	// Rounds, called between steps, is how many each player has won, up to 255. The web pages show it as the score.
	Rounds func() [2]int
}

func (c *Config) opener(name string, rules int) referee.Opener {
	for _, game := range c.Games {
		if game.Name == name && rules >= game.Rules && rules <= max(game.Rules, game.NewestRules) {
			return func(header replay.Header) (referee.Simulation, error) {
				simulation, err := game.Open(header)
				return referee.Simulation(simulation), err
			}
		}
	}
	return nil
}
