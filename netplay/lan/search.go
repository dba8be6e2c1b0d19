package lan

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// Nothing says that it has gone, so a search starts afresh after each searchRound, and whatever has not
	// answered for serviceLife is dropped.
	searchRound = 2 * time.Second
	serviceLife = 5 * time.Second
	maxServices = 64
)

// Search lists a game's services on the local network. Its methods do not block, and may be called from any goroutine.
type Search struct {
	stop context.CancelFunc

	mu      sync.Mutex
	entries map[string]searchEntry
	err     error
}

type searchEntry struct {
	Service
	heardAt time.Time
}

// StartSearch starts looking. It sends multicast from now until Stop, and at no other time. In a
// browser it finds nothing.
func StartSearch(game string) *Search {
	return startSearch(func(ctx context.Context, found func(Service)) error { return browse(ctx, game, found) })
}

func startSearch(browse func(context.Context, func(Service)) error) *Search {
	ctx, stop := context.WithCancel(context.Background())
	s := &Search{stop: stop, entries: map[string]searchEntry{}}
	go func() {
		for ctx.Err() == nil {
			round, cancel := context.WithTimeout(ctx, searchRound)
			s.endRound(browse(round, s.add))
			<-round.Done()
			cancel()
		}
	}()
	return s
}

func (s *Search) add(service Service) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = nil
	if _, known := s.entries[service.Address]; known || len(s.entries) < maxServices {
		s.entries[service.Address] = searchEntry{service, time.Now()}
	}
}

func (s *Search) endRound(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.err = err
	maps.DeleteFunc(s.entries, func(_ string, entry searchEntry) bool { return time.Since(entry.heardAt) > serviceLife })
}

// Found returns up to 64 that have answered in the last few seconds, ordered by name. It is cheap enough to
// call for every frame drawn.
func (s *Search) Found() (found []Service) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, entry := range s.entries {
		found = append(found, entry.Service)
	}
	slices.SortFunc(found, func(a, b Service) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Address, b.Address)) })
	return found
}

// Err is why the search cannot look just now, or nil. It keeps trying.
func (s *Search) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// Stop ends the search. It may be called more than once.
func (s *Search) Stop() { s.stop() }
