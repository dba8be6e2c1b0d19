// Package selfcheck looks for the faults in a relay's setting that no player's request would bring to its notice,
// and logs each when it begins and ends. Each check has a goroutine of its own.
package selfcheck

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"sync"
	"time"
)

// Check is one thing to look at.
type Check struct {
	// Name is the fault's in metrics. Summary says what is wrong, and anyone may read it.
	Name, Summary string
	// Spacing is the time before the first run, and between runs.
	Spacing time.Duration
	// Tolerance is how many runs in a row may fail before that is a fault.
	Tolerance int
	// Run's error is for the operator alone. If Run is nil, the check always passes.
	Run func(context.Context) error
}

// Monitor runs checks.
type Monitor struct {
	checks []Check
	log    *slog.Logger

	mu     sync.Mutex
	faults map[string]error
}

// New returns a monitor that has found nothing yet.
func New(log *slog.Logger, checks ...Check) *Monitor {
	m := &Monitor{checks: checks, log: log, faults: map[string]error{}}
	for _, check := range checks {
		m.faults[check.Name] = nil
	}
	return m
}

// Run checks until ctx ends.
func (m *Monitor) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, check := range m.checks {
		if check.Run != nil {
			running.Go(func() { m.repeat(ctx, check) })
		}
	}
	running.Wait()
}

func (m *Monitor) repeat(ctx context.Context, check Check) {
	for failures := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(check.Spacing):
		}
		err := check.Run(ctx)
		failures++
		if err == nil {
			failures = 0
		}
		if ctx.Err() == nil && (err == nil || failures > check.Tolerance) {
			m.note(check, err)
		}
	}
}

func (m *Monitor) note(check Check, err error) {
	m.mu.Lock()
	before := m.faults[check.Name]
	m.faults[check.Name] = err
	m.mu.Unlock()
	switch {
	case err != nil && before == nil:
		m.log.Error(check.Summary, "fault", check.Name, "error", err)
	case err == nil && before != nil:
		m.log.Info("a fault has ended", "fault", check.Name)
	}
}

// Faults has each check's name, with nil if it passes.
func (m *Monitor) Faults() map[string]error {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.faults)
}

// Summaries returns those of the checks that fail.
func (m *Monitor) Summaries() (summaries []string) {
	faults := m.Faults()
	for _, check := range m.checks {
		if faults[check.Name] != nil {
			summaries = append(summaries, check.Summary)
		}
	}
	return summaries
}

// Folder fails unless there is a folder at the path.
func Folder(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder", path)
	}
	return err
}
