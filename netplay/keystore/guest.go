package keystore

import (
	"errors"
	"os"
	"time"
)

// OpenToPlay is Open for a player. In a browser, a tab that finds the profile in use becomes a Guest.
func OpenToPlay(dir Dir) (*Profile, error) {
	guest := guestDir()
	// A guest goes back to its match even if the profile has become free, since the seat is its key's.
	if guest == "" || !hasRecentJournal(guest) {
		opened, err := dir.Open()
		if guest == "" || !errors.Is(err, ErrInUse) {
			return opened, err
		}
	}
	opened, err := guest.Open()
	if err == nil {
		opened.Guest = true
	}
	return opened, err
}

// MayRejoin reports whether the player was in a match so recently that the relay may still hold it.
func MayRejoin(dir Dir) bool {
	return hasRecentJournal(dir) || guestDir() != "" && hasRecentJournal(guestDir())
}

func hasRecentJournal(dir Dir) bool {
	const longestWait = 2 * time.Minute
	journal, err := os.Stat(dir.Journal())
	return err == nil && time.Since(journal.ModTime()) < longestWait
}
