package online

import (
	"errors"
	"fmt"
	"slices"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
)

// classicError is a refused match that could be played with the pack classic, which is what everyone
// with the first release has.
type classicError struct {
	refusal error
	classic *roster.Roster
}

func (e *classicError) Error() string {
	return fmt.Sprintf("%v. The opponent has the classic content: add --pack classic to play them", e.refusal)
}

func (e *classicError) Unwrap() error { return e.refusal }

// offerClassic wraps the error in a classicError if that pack would help: all the opponent's data is from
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
		theirs := partsOf(differing.Opponent)
		helps = len(theirs) > 0 && classic.Has(theirs)
	}
	if !helps {
		return err
	}
	return &classicError{err, classic}
}

// OffersClassic reports that the opponent has the pack classic, and that we do not.
func (f *Flow) OffersClassic() bool { return f.classic != nil && f.Phase == Waiting && f.HasOpponent() }

// SwitchToClassic takes that offer for the rest of the flow. The choice stays if the pack has it.
func (f *Flow) SwitchToClassic() {
	if !f.OffersClassic() {
		return
	}
	f.Packs = pack.Stack{pack.Builtin("classic")}
	f.useRoster(f.classic)
}

func (f *Flow) useRoster(content *roster.Roster) {
	f.Roster = content
	f.classic = nil
	keep := func(name string, names []string) string { return names[max(slices.Index(names, name), 0)] }
	f.Choose(duel.Choice{Fighter: keep(f.Choice.Fighter, f.Roster.Fighters()), Stage: keep(f.Choice.Stage, f.Roster.Stages())})
}
