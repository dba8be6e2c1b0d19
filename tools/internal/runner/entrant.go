package runner

import (
	"errors"
	"fmt"

	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/rollback"
)

// leftTournamentError is an ErrStopped for an entrant who may still be called.
type leftTournamentError struct{}

func (leftTournamentError) Error() string {
	return "you left before the tournament's end; to go on, run this again before your next call times out"
}
func (leftTournamentError) Unwrap() error { return ErrStopped }

// Standing is how a tournament went for us.
type Standing struct {
	Tournament string `json:"tournament"`
	// Place is 0 unless it is certain.
	Place int `json:"place"`
	// Matches counts those that this process played.
	Matches  int `json:"matches"`
	SetsWon  int `json:"sets_won"`
	SetsLost int `json:"sets_lost"`
}

func (s *Standing) describePlace() string {
	if s == nil || s.Place == 0 {
		return ""
	}
	return fmt.Sprintf("Tournament %s: %s place, with %d sets won and %d lost\n", s.Tournament, online.Ordinal(s.Place), s.SetsWon, s.SetsLost)
}

// Entrant is a Runner that plays in a tournament until its place is certain.
type Entrant struct{ *Player }

// Enter starts connecting. Call Finish in the end, whatever happens.
func Enter(config Config) *Entrant {
	return &Entrant{Player: Play(config)}
}

// Finish implements Runner. The result is that of the last match, and the error is about the tournament.
func (e *Entrant) Finish() (Result, error) {
	view, err := e.flow.Entry.View, e.failure()
	if e.flow.Phase != online.Ended {
		err = leftTournamentError{}
	}
	result, _ := e.Player.Finish() // a match that went wrong has been logged, and the tournament went on
	if m := e.flow.Match; m != nil {
		result.Replay, err = m.Replay, errors.Join(err, m.SaveErr)
	} else if err == nil {
		result.Outcome = rollback.OutcomeFinished.String()
	}
	us := view.Entrant(view.You)
	result.Standing = &Standing{e.flow.TournamentID, us.Place, e.flow.Played, us.Won, us.Lost}
	result.Error = ""
	if err != nil {
		result.Error = err.Error()
	}
	return result, err
}
