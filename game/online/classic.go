package online

import (
	"errors"
	"fmt"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
)

// ClassicError is a refused match that could be played with the pack classic, which is what everyone
// with the first release has.
type ClassicError struct {
	Refusal error
	Classic *roster.Roster
}

func (e *ClassicError) Error() string {
	return fmt.Sprintf("%v. The opponent has the classic content: add --pack classic to play them", e.Refusal)
}

// Unwrap returns the refusal.
func (e *ClassicError) Unwrap() error { return e.Refusal }

// offerClassic wraps the error in a ClassicError if that pack would help: all the opponent's data is from
// it, or the opponent plays only the first rules and our data needs later ones.
func offerClassic(err error, conn *netplay.Conn, ours *roster.Match) error {
	if !errors.Is(err, netplay.ErrRefused) {
		return err
	}
	classic, loadErr := roster.Classic()
	if loadErr != nil {
		return errors.Join(err, loadErr)
	}
	helps := conn.Rules() == fight.RulesVersion && ours.Rules() > fight.RulesVersion
	if differing, ok := errors.AsType[*netplay.ContentError](err); ok {
		var theirs []roster.Part
		for _, content := range differing.Opponent {
			theirs = append(theirs, roster.Part(content))
		}
		helps = len(theirs) > 0 && classic.Has(theirs)
	}
	if !helps {
		return err
	}
	return &ClassicError{err, classic}
}
