package main

import (
	"errors"
	"fmt"

	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

// loungeFlags are those of play that have to do with a lounge. All but the first two count only for whoever makes it.
type loungeFlags struct {
	Lounge    bool   `help:"With --room, make or enter a room for up to 16, in which the winner stays on."`
	Matches   *int   `placeholder:"N" help:"In a lounge, leave after playing this many matches, and print the last result. By default, stay until interrupted."`
	FirstTo   *int   `placeholder:"N" help:"For a new lounge: how many wins take a set, from 1 to 10. By default 1."`
	TakeTurns bool   `help:"For a new lounge: each plays two sets in a row, whoever wins."`
	Blind     bool   `help:"For a new lounge: hide the picks until both players are ready."`
	Public    bool   `help:"For a new lounge: list it for everyone."`
	Title     string `placeholder:"TEXT" help:"For a new lounge: what it is called, in up to 40 characters."`
}

// configureLounge follows the choice of a mode.
func (f loungeFlags) configureLounge(config *online.Config) error {
	switch {
	case f == loungeFlags{}:
		return nil
	case !f.Lounge:
		return errors.New("--matches, --first-to, --take-turns, --blind, --public and --title go with --lounge")
	case config.Mode != online.Room:
		return errors.New("--lounge goes with --relay ADDR and --room CODE")
	case f.Matches != nil && *f.Matches < 1:
		return errors.New("--matches: give 1 or more, or leave it out to stay until interrupted")
	case f.FirstTo != nil && (*f.FirstTo < 1 || *f.FirstTo > wire.MaxFirstTo):
		return fmt.Errorf("--first-to: give 1 to %d", wire.MaxFirstTo)
	}
	config.LoungeRules = &netplay.LoungeRules{Title: f.Title, Public: f.Public, TakeTurns: f.TakeTurns, Blind: f.Blind}
	config.Matches = online.UntilStopped
	if f.Matches != nil {
		config.Matches = *f.Matches
	}
	if f.FirstTo != nil {
		config.LoungeRules.FirstTo = *f.FirstTo
	}
	if err := config.LoungeRules.Check(); err != nil {
		return fmt.Errorf("--title: %w", err)
	}
	return nil
}
