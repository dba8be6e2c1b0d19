package relay

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/selfcheck"
)

func (s *Server) newMonitor(identity wire.Identity) *selfcheck.Monitor {
	data := selfcheck.Check{Name: "data", Summary: "the data folder has been deleted or replaced", Spacing: time.Second}
	if s.config.Archive != nil {
		data.Run = func(context.Context) error { return s.checkData() }
	}
	// The tolerance outlasts the lease of a process that was killed, and may have had other settings.
	service := selfcheck.Check{Name: "service", Summary: "this relay's settings clash with another's", Spacing: time.Second, Tolerance: 3}
	if s.cluster.Shared() {
		service.Run = func(context.Context) (err error) {
			s.loop.do(func() { err = s.cluster.Clash() })
			return err
		}
	}
	address := selfcheck.Check{Name: "address", Summary: "this relay cannot reach itself at the address that it advertises", Spacing: 2 * time.Second, Tolerance: 1}
	if s.config.CheckAddress && s.cluster.Shared() {
		address.Run = func(ctx context.Context) error { return selfcheck.Address(ctx, s.config.Address, s.process, identity) }
	}
	return selfcheck.New(s.config.Log, data, service, address)
}

func (s *Server) checkData() error {
	err := s.config.Archive.store.CheckFile()
	if s.config.Spool != "" {
		err = errors.Join(err, selfcheck.Folder(s.config.Spool))
	}
	return err
}

func (s *Server) serveHealth(w http.ResponseWriter, _ *http.Request) {
	var draining, databaseFailing bool
	s.loop.do(func() {
		draining, databaseFailing = s.loop.lobby.Draining(), s.records.health().Err != nil || s.cluster.Err() != nil
	})
	faults := s.monitor.Summaries()
	if databaseFailing {
		faults = append(faults, "the database is away, full or slow")
	}
	w.Header().Set(selfcheck.ProcessHeader, s.process)
	switch {
	case draining:
		http.Error(w, "draining", http.StatusServiceUnavailable)
	case len(faults) > 0: // matches go on, so a supervisor must not restart it
		fmt.Fprintln(w, "degraded:", strings.Join(faults, "; "))
	default:
		fmt.Fprintln(w, "ok")
	}
}
