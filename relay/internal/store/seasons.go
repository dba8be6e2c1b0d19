package store

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/backstep/backstep/relay/internal/glicko"
)

// ErrSeasonJustStarted keeps a command that is run twice from leaving an empty season on the site for ever.
var ErrSeasonJustStarted = errors.New("that season has started already, and no one is rated in it yet")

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
	Season, Place       int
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
		if err := tx.checkNotJustStarted(name); err != nil {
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

func (s querier) checkNotJustStarted(name string) error {
	repeated, err := scanValue[bool](s.row(`SELECT count(*) > 0 FROM seasons WHERE number = (SELECT max(number) FROM seasons) AND name = $1
		AND NOT EXISTS (SELECT 1 FROM standings WHERE tier > 0)`, clean(name)))
	if repeated {
		return ErrSeasonJustStarted
	}
	return err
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

const (
	selectFinal = `SELECT player, name, game, season, place, rating, wins, losses, draws FROM final_standings`

	finalLadderQuery = selectFinal + ` WHERE season = $1 AND game = $2 AND place > $3 AND ` + notBanned + ` ORDER BY place LIMIT $4`
	finalPlacesQuery = selectFinal + ` WHERE player = $1 ORDER BY season DESC LIMIT $2`
)

func scanFinalStanding(row scanner) (f FinalStanding, err error) {
	err = row.Scan((*keyColumn)(&f.Key), &f.Name, &f.Game, &f.Season, &f.Place, &f.Rating, &f.Wins, &f.Losses, &f.Draws)
	return f, err
}

// FinalStandings returns the top of each game's ladder in a season that has ended.
func (s *Store) FinalStandings(ctx context.Context, season, places int) ([]FinalStanding, error) {
	return list(s.reader(ctx), scanFinalStanding, selectFinal+` WHERE season = $1 AND place <= $2 ORDER BY game, place`, season, places)
}

// FinalLadder returns a page of one game's final ladder, from below a place. It leaves out those who are banned now.
func (s *Store) FinalLadder(ctx context.Context, season int, game string, below, limit int) ([]FinalStanding, error) {
	return list(s.reader(ctx), scanFinalStanding, finalLadderQuery, season, clean(game), below, limit)
}

// FinalPlaces returns a player's lines of the final ladders, latest first.
func (s *Store) FinalPlaces(ctx context.Context, key [32]byte, limit int) ([]FinalStanding, error) {
	return list(s.reader(ctx), scanFinalStanding, finalPlacesQuery, key[:], limit)
}
