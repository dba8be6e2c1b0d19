package store

import (
	"context"
	"strconv"
	"time"

	"github.com/backstep/backstep/relay/internal/glicko"
)

// Season is a stretch of time with ladders of its own.
type Season struct {
	// Number counts from 1. The first has no Name or Started.
	Number  int
	Name    string
	Started time.Time
}

// FinalStanding is a line of a ladder as it stood when its season ended.
type FinalStanding struct {
	Label
	Game                string
	Place               int
	Rating              float64
	Wins, Losses, Draws int
}

// StartSeason keeps the ladders as they stand, and then gives every player a new player's rating. Conduct stays.
func (m Moderator) StartSeason(ctx context.Context, name string) (number int, err error) {
	act := Act{Kind: "season start", Detail: name}
	err = m.do(ctx, &act, func(tx querier) error {
		if err := tx.lockResults(); err != nil {
			return err
		}
		if number, err = tx.endSeason(); err != nil {
			return err
		}
		number++
		act.Target = strconv.Itoa(number)
		return tx.exec(`INSERT INTO seasons (number, name, started) VALUES ($1, $2, {now})`, number, clean(name))
	})
	return number, err
}

func (s querier) endSeason() (number int, err error) {
	err = s.execEach([]string{
		`INSERT INTO seasons (number, name, started) VALUES (1, '', 0) ON CONFLICT DO NOTHING`,
		`INSERT INTO final_standings (season, game, place, player, name, rating, wins, losses, draws)
			SELECT (SELECT max(number) FROM seasons), game, row_number() OVER (PARTITION BY game ORDER BY tier DESC, rating DESC, player DESC),
			player, name, rating, wins, losses, draws FROM standings WHERE tier > 0 AND ` + notBanned,
		`DELETE FROM rivalries`,
		`DELETE FROM timeouts`, // replacing one of those forfeits would change the new ladder
	})
	if err != nil {
		return 0, err
	}
	first := glicko.Unrated()
	err = s.exec(`UPDATE standings SET (rating, deviation, volatility, rated_at, tier, settled_until, wins, losses, draws) = ($1, $2, $3, 0, 0, 0, 0, 0, 0)`,
		first.Value, first.Deviation, first.Volatility)
	if err != nil {
		return 0, err
	}
	return scanValue[int](s.row(`SELECT max(number) FROM seasons`))
}

// Seasons returns them all, the present one first.
func (s *Store) Seasons(ctx context.Context) ([]Season, error) {
	seasons, err := list(s.reader(ctx), func(row scanner) (season Season, err error) {
		err = row.Scan(&season.Number, &season.Name, (*timeColumn)(&season.Started))
		return season, err
	}, `SELECT number, name, started FROM seasons ORDER BY number DESC`)
	if err == nil && len(seasons) == 0 {
		seasons = []Season{{Number: 1}}
	}
	return seasons, err
}

// FinalStandings returns the top of each game's ladder in a season that has ended.
func (s *Store) FinalStandings(ctx context.Context, season, places int) ([]FinalStanding, error) {
	return list(s.reader(ctx), func(row scanner) (f FinalStanding, err error) {
		err = row.Scan((*keyColumn)(&f.Key), &f.Name, &f.Game, &f.Place, &f.Rating, &f.Wins, &f.Losses, &f.Draws)
		return f, err
	}, `SELECT player, name, game, place, rating, wins, losses, draws FROM final_standings WHERE season = $1 AND place <= $2 ORDER BY game, place`, season, places)
}
