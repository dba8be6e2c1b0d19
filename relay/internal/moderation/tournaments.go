package moderation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/store"
)

// Game is a version of a game that the relay referees.
type Game struct {
	Name  string
	Rules int
}

// GameNames lists each name once.
func GameNames(games []Game) (names []string) {
	for _, game := range games {
		if !slices.Contains(names, game.Name) {
			names = append(names, game.Name)
		}
	}
	return names
}

// CheckTournament completes the settings with the newest rules of their game, or with no game the first, and checks them.
func CheckTournament(settings bracket.Settings, games []Game) (bracket.Settings, error) {
	names, wanted := GameNames(games), strings.TrimSpace(settings.Game)
	at := slices.IndexFunc(names, func(name string) bool { return wanted == "" || strings.EqualFold(name, wanted) })
	if at < 0 {
		return settings, InputError(fmt.Sprintf("a tournament needs a game that this relay referees; those are %q", names))
	}
	settings.Game = names[at]
	for _, game := range games {
		if game.Name == settings.Game {
			settings.Rules = max(settings.Rules, game.Rules)
		}
	}
	if _, err := bracket.New("", settings); err != nil {
		return settings, InputError(err.Error())
	}
	return settings, nil
}

// Organised is a tournament after an organiser's act.
type Organised struct {
	bracket.Report
	// Message says what the act did.
	Message string `json:"-"`
}

func organised(id string, t *bracket.Tournament, message string, err error) (Organised, error) {
	switch _, refused := errors.AsType[*bracket.RefusalError](err); {
	case errors.Is(err, store.ErrNotFound):
		return Organised{}, refusal("there is no tournament %.40s; see the list of tournaments", id)
	case refused:
		return Organised{}, RefusalError(err.Error())
	case err != nil:
		return Organised{}, err
	}
	return Organised{t.Report(), message}, nil
}

// Tournaments returns those that are open or running, and then those that ended last.
func (t *Tools) Tournaments(ctx context.Context) ([]store.ListedTournament, error) {
	return t.store.CurrentTournaments(ctx)
}

// Tournament returns the one with that id.
func (t *Tools) Tournament(ctx context.Context, id string) (Organised, error) {
	stored, err := t.store.Tournament(ctx, id)
	return organised(id, stored.Tournament, "", err)
}

// CreateTournament takes settings from CheckTournament.
func (t *Tools) CreateTournament(ctx context.Context, settings bracket.Settings) (Organised, error) {
	made, err := t.store.CreateTournament(ctx, t.source, settings)
	return organised("", made, "The tournament is open for entries.", err)
}

// StartTournament closes the entries, and draws the bracket.
func (t *Tools) StartTournament(ctx context.Context, id string) (Organised, error) {
	stored, err := t.store.StartTournament(ctx, t.source, id)
	return organised(id, stored.Tournament, "The bracket is drawn, and the first sets are called.", err)
}

// organise makes a change, which words what it did, and logs it under its command's name.
func (t *Tools) organise(ctx context.Context, id, command string, change func(*bracket.Tournament, *store.Act) (string, error)) (Organised, error) {
	var message string
	stored, err := t.store.Organise(ctx, id, store.Act{Source: t.source, Kind: "tournament " + command}, func(b *bracket.Tournament, act *store.Act) (err error) {
		message, err = change(b, act)
		return err
	})
	return organised(id, stored.Tournament, message, err)
}

// OpenCheckIn has the start leave out those who have not checked in.
func (t *Tools) OpenCheckIn(ctx context.Context, id string) (Organised, error) {
	return t.organise(ctx, id, "check-in", func(b *bracket.Tournament, _ *store.Act) (string, error) {
		return "Check-in is open.", b.OpenCheckIn()
	})
}

// CancelTournament ends one with no places.
func (t *Tools) CancelTournament(ctx context.Context, id string) (Organised, error) {
	return t.organise(ctx, id, "cancel", func(b *bracket.Tournament, _ *store.Act) (string, error) {
		return "The tournament is cancelled.", b.Cancel()
	})
}

// Disqualify takes out the entrant with that name or key.
func (t *Tools) Disqualify(ctx context.Context, id, player string) (Organised, error) {
	return t.organise(ctx, id, "disqualify", func(b *bracket.Tournament, act *store.Act) (string, error) {
		number, err := b.Find(player)
		if err != nil {
			return "", err
		}
		entrant := b.Entrants[number-1]
		act.Player = entrant.Key
		return fmt.Sprintf("Disqualified %q (%.6s).", entrant.Name, entrant.Key), b.Disqualify(entrant.Key)
	})
}

// ReplaySet has a set played again from the start. The correction has no Winner.
func (t *Tools) ReplaySet(ctx context.Context, id string, correction bracket.Correction) (Organised, error) {
	return t.organise(ctx, id, "correct", func(b *bracket.Tournament, act *store.Act) (string, error) {
		effects, err := correct(b, correction)
		act.Detail = fmt.Sprintf("Set %d is to be played again.%s", correction.Set, effects)
		return act.Detail, err
	})
}

// AwardSet gives a set to the entrant with that name or key, who becomes the correction's Winner.
func (t *Tools) AwardSet(ctx context.Context, id, winner string, correction bracket.Correction) (Organised, error) {
	return t.organise(ctx, id, "correct", func(b *bracket.Tournament, act *store.Act) (_ string, err error) {
		if correction.Winner, err = b.Find(winner); err != nil {
			return "", err
		}
		effects, err := correct(b, correction)
		describe := func(who string) string {
			return fmt.Sprintf("Set %d goes to %s, by %d to %d.%s", correction.Set, who, b.FirstTo, correction.LoserScore, effects)
		}
		act.Detail = describe(fmt.Sprint("seed ", correction.Winner)) // a name would outlast the forgetting of its player
		return describe(strconv.Quote(b.Entrants[correction.Winner-1].Name)), err
	})
}

// correct applies a correction, and words what else that has changed.
func correct(b *bracket.Tournament, correction bracket.Correction) (effects string, err error) {
	wasFinished := b.State == tournament.Finished
	undone, err := b.Correct(correction)
	if len(undone) > 0 {
		effects = fmt.Sprintf(" That undoes %s.", bracket.ListSets(undone))
	}
	if wasFinished && b.State == tournament.Running {
		effects += fmt.Sprintf(" The tournament runs again: those who are called have %v to come back.", b.NoShow)
	}
	return effects, err
}
