// Package runner drives an unattended online.Flow for the commands play, watch and demo, in a window or
// without one, and reports its last match as a Result.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/keystore"
	"github.com/backstep/backstep/rollback"
)

// statusInterval is how often a headless player's log is brought up to date before the match.
const statusInterval = 200 * time.Millisecond

// ErrStopped is the error of a player or spectator that was finished before its match was.
var ErrStopped = errors.New("you left before the match's end")

// earlyStopError is an ErrStopped for when no match was on the screen yet.
type earlyStopError struct{}

func (earlyStopError) Error() string { return "you left while waiting for a match" }
func (earlyStopError) Unwrap() error { return ErrStopped }

// Runner is a Player or a Spectator. Its methods belong to one goroutine.
type Runner interface {
	client.Source
	// Failed reports that there will be no match.
	Failed() bool
	// RunHeadless runs in real time until the match or ctx ends.
	RunHeadless(context.Context)
	// Finish leaves the match if it still runs, and closes everything. The error says why the match did
	// not finish, or was not recorded.
	Finish() (Result, error)
}

// base is what a player and a spectator share.
type base struct {
	flow       *online.Flow
	replayFile *profile.ReplayFile // may be nil
}

func newBase(config online.Config, replayFile *profile.ReplayFile) base {
	config.Unattended = true
	config.Now = time.Now
	if replayFile != nil {
		config.MatchConfig.Replay = replayFile
	}
	return base{online.Start(config), replayFile}
}

// Failed implements Runner.
func (b *base) Failed() bool { return b.flow.Err != nil }

// failure adds to the flow's error what a command's user can do about it.
func (b *base) failure() error {
	err := b.flow.Err
	switch {
	case errors.Is(err, netplay.ErrKeyChanged):
		return keystore.Dir(b.flow.Profile).AdviseOnKeyChange(err)
	case errors.Is(err, online.ErrNoMatchToRejoin):
		return fmt.Errorf("%w; add --room CODE or --queue", online.ErrNoMatchToRejoin)
	}
	return err
}

func (b *base) waitingView() client.View {
	switch missed := b.flow.Missed; {
	case missed != nil && errors.Is(b.flow.Err, online.ErrNoMatchToRejoin):
		return client.View{Message: online.DescribeMissed(missed), Done: true}
	case b.Failed():
		return client.View{Message: b.failure().Error(), Done: true}
	case missed != nil:
		return client.View{Message: online.DescribeMissed(missed) + " " + b.flow.Status()}
	}
	return client.View{Message: b.flow.Status()}
}

// finish closes the flow and the replay file. If there was a match, matchResult describes it.
func (b *base) finish(matchResult func() (Result, error)) (Result, error) {
	// Taken first, since closing fails whatever the flow is waiting for.
	err := cmp.Or(b.failure(), error(earlyStopError{}))
	closeErr := b.flow.Close()

	result := Result{Outcome: rollback.OutcomeDisconnected.String()}
	switch {
	case b.flow.Match != nil || b.flow.Broadcast != nil:
		result, err = matchResult()
	case errors.Is(err, netplay.ErrRefused), errors.Is(err, netplay.ErrFull), errors.Is(err, netplay.ErrNoRoom), errors.Is(err, netplay.ErrKeyChanged):
		result.Outcome = outcomeRefused
	}
	if stats, viaRelay := b.flow.RelayLink(); viaRelay {
		result.countTraffic(stats)
	} else if b.flow.Conn != nil {
		result.countTraffic(b.flow.Conn.Stats())
	}
	path, fileErr := b.replayFile.Close()
	result.Replay = cmp.Or(path, result.Replay)
	if err = errors.Join(err, closeErr, fileErr); err != nil {
		result.Error = err.Error()
	}
	return result, err
}

// CollectEffects returns a function for rollback.Effects.Flush that adds to a View's list. The duel
// has been through that many frames; its own count starts again with each fight of an endless one.
func CollectEffects(list *[]client.Effect, d *duel.Duel, frames rollback.Frame) func(rollback.Frame, fight.Event) {
	return func(frame rollback.Frame, event fight.Event) {
		*list = append(*list, client.Effect{Frame: d.State.Frame - int32(frames-1-frame), Event: event})
	}
}
