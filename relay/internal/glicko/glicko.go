// Package glicko is Mark Glickman's Glicko-2 rating system. The steps are numbered as in his
// "Example of the Glicko-2 system".
package glicko

import "math"

const (
	firstRating     = 1500
	firstDeviation  = 350
	firstVolatility = 0.06

	// scale converts between Elo's scale and the system's own.
	scale = 173.7178
	// tau bounds how fast volatility changes.
	tau       = 0.5
	tolerance = 1e-6
	// maxVolatility stops a player who wins and throws games by turns from making their rating
	// swing ever more widely.
	maxVolatility = 0.1
)

// Rating is an estimate of a player's strength, on Elo's scale.
type Rating struct{ Value, Deviation, Volatility float64 }

// Unrated is the rating of a player of whom nothing is known.
func Unrated() Rating { return Rating{firstRating, firstDeviation, firstVolatility} }

// Game is one result.
type Game struct {
	Opponent Rating
	// Score is 1 for a win, 0.5 for a draw and 0 for a loss.
	Score float64
	// Weight is how much of a game this counts as, above 0. The paper's games all weigh 1.
	Weight float64
}

// Idle returns the rating after some rating periods, which need not be whole, with no game.
func (r Rating) Idle(periods float64) Rating {
	r.Deviation = min(math.Hypot(r.Deviation, scale*r.Volatility*math.Sqrt(max(periods, 0))), firstDeviation)
	return r
}

// PeriodsUntil is how long the player can be idle before the deviation passes a limit. It is
// negative if it already has.
func (r Rating) PeriodsUntil(deviation float64) float64 {
	return (square(deviation) - square(r.Deviation)) / square(scale*r.Volatility)
}

// Update returns the rating after one rating period with these games.
func (r Rating) Update(games ...Game) Rating {
	var information, surprise float64 // steps 3 and 4: 1/v, and Δ/v
	for _, game := range games {
		g := 1 / math.Sqrt(1+3*square(game.Opponent.Deviation/scale/math.Pi))
		expected := 1 / (1 + math.Exp(-g*(r.Value-game.Opponent.Value)/scale))
		information += game.Weight * g * g * expected * (1 - expected)
		surprise += game.Weight * g * (game.Score - expected)
	}
	if information == 0 {
		return r.Idle(1)
	}
	phi := r.Deviation / scale
	volatility := min(nextVolatility(r.Volatility, phi, 1/information, surprise/information), maxVolatility)
	phi = 1 / math.Sqrt(1/(square(phi)+square(volatility))+information) // steps 6 and 7
	return Rating{r.Value + scale*square(phi)*surprise, min(scale*phi, firstDeviation), volatility}
}

// nextVolatility is step 5: it finds a root by the Illinois algorithm.
func nextVolatility(volatility, phi, variance, delta float64) float64 {
	start, spread := math.Log(square(volatility)), square(phi)+variance
	f := func(x float64) float64 {
		grown := math.Exp(x)
		return grown*(square(delta)-spread-grown)/(2*square(spread+grown)) - (x-start)/square(tau)
	}
	a, b := start, start-tau
	if square(delta) > spread {
		b = math.Log(square(delta) - spread)
	} else {
		for f(b) < 0 {
			b -= tau
		}
	}
	for fa, fb := f(a), f(b); math.Abs(b-a) > tolerance; {
		c := a + (a-b)*fa/(fb-fa)
		fc := f(c)
		if fc*fb <= 0 {
			a, fa = b, fb
		} else {
			fa /= 2
		}
		b, fb = c, fc
	}
	return math.Exp(a / 2)
}

func square(x float64) float64 { return x * x }
