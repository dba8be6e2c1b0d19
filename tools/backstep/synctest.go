package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/rollback/synctest"
	"github.com/backstep/backstep/tools/internal/runner"
)

const (
	defaultSyncFrames  = 10_000
	syncProgressFrames = 50_000
	defaultFailureFile = "synctest-failure" + profile.ReplayExtension
)

type synctestCommand struct {
	Frames   *int   `placeholder:"N" help:"The length of the run (default 10000). A fight that ends sooner is followed by another."`
	Distance int    `default:"8" placeholder:"N" help:"The deepest rollback, 1 to 30 (default 8)."`
	Seed     uint64 `default:"1" placeholder:"N" help:"Decides the bots' play (default 1)."`
	Failure  string `placeholder:"FILE" help:"Where to write a failure's replay. Default: synctest-failure.bsr, or nowhere with --replay."`
	Replay   string `placeholder:"FILE" help:"Run this replay's fight and inputs, as when reproducing a failure."`
	Play     bool   `help:"Play side 1 yourself in a window, until you close it."`

	Pad1     string `name:"pad1" placeholder:"FILE" help:"Side 1's inputs, from frame 0. Default: a bot."`
	Pad2     string `name:"pad2" placeholder:"FILE" help:"Side 2's inputs, from frame 0. Default: a bot."`
	Fighter1 string `name:"fighter1" placeholder:"NAME" help:"Side 1's fighter; backstep check lists them."`
	Fighter2 string `name:"fighter2" placeholder:"NAME" help:"Side 2's fighter."`
	Stage    string `placeholder:"NAME" help:"The stage."`
	contentFlags
	duel.Faults
}

func (*synctestCommand) Help() string {
	return `After every frame it rolls back at each depth up to the distance, first with wrong predictions and
then with the real inputs, and demands the same states. A failure names the frame and the fields,
and leaves a replay that reproduces it. The same flags give the same checksum on every platform.

Example:

  backstep synctest --frames 100000 --distance 8 --seed 3`
}

type synctestResult struct {
	Frames    int    `json:"frames"`
	Rollbacks int    `json:"rollbacks"`
	Hits      int    `json:"hits"`
	Checksum  string `json:"checksum"`
	Distance  int    `json:"distance"`
	// Failure is absent from a run that found nothing.
	Failure *synctestFailure `json:"failure,omitempty"`
}

type synctestFailure struct {
	Frame       int      `json:"frame"`
	Problem     string   `json:"problem"`
	Differences []string `json:"differences"`
	Replay      string   `json:"replay,omitempty"`
}

// syncRun is a duel under a sync test.
type syncRun struct {
	duel     *duel.Duel
	test     *synctest.Test
	controls [2]func() fight.Input
	frames   rollback.Frame
	err      error
}

func (r *syncRun) running() bool {
	report := r.test.Report()
	return r.err == nil && !report.Ended && report.Frames < r.frames
}

func (r *syncRun) step() {
	r.err = r.test.Step(rollback.Input(r.controls[0]()), rollback.Input(r.controls[1]()))
}

func (c *synctestCommand) Run(env *cli.Env) error {
	r, err := c.prepare(env)
	if err != nil {
		return cli.Usage(err)
	}
	if c.Play {
		if err := c.playInWindow(env, r); err != nil {
			return err
		}
		return c.report(env, r)
	}
	for r.running() {
		if env.Context.Err() != nil {
			r.err = fmt.Errorf("interrupted after %d of %d frames", r.test.Report().Frames, r.frames)
			break
		}
		if done := r.test.Report().Frames; done > 0 && done%syncProgressFrames == 0 {
			env.Logf("frame %d of %d", done, r.frames)
		}
		r.step()
	}
	return c.report(env, r)
}

func (c *synctestCommand) check() error {
	switch {
	case c.Frames != nil && (*c.Frames < 1 || *c.Frames > replay.MaxFrames):
		return fmt.Errorf("--frames: %d is outside 1 to %d", *c.Frames, replay.MaxFrames)
	case c.Distance < 1 || c.Distance > rollback.MaxWindow:
		return fmt.Errorf("--distance: %d is outside 1 to %d", c.Distance, rollback.MaxWindow)
	case c.Play && cmp.Or(c.Pad1, c.Replay) != "":
		return errors.New("--play gives you side 1, so leave out --pad1 and --replay")
	case c.Replay != "" && (cmp.Or(c.Pad1, c.Pad2, c.Fighter1, c.Fighter2, c.Stage) != "" || c.source().Given()):
		return errors.New("--replay brings its own inputs and data, so leave out the pads, fighters, --stage, --assets and --pack")
	}
	return nil
}

func (c *synctestCommand) prepare(env *cli.Env) (r *syncRun, err error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	config := synctest.Config{Distance: c.Distance, ReplayFile: c.Failure}
	if c.Replay != "" {
		r, err = c.fromReplay(env)
	} else {
		r, err = c.fromFlags()
		config.ReplayFile = cmp.Or(c.Failure, defaultFailureFile)
	}
	if err != nil {
		return nil, err
	}
	if c.Frames != nil {
		r.frames = min(r.frames, rollback.Frame(*c.Frames))
	}
	twin, err := duel.New(r.duel.Data, r.duel.Setup)
	if err != nil {
		return nil, err
	}
	r.duel.Faults = c.Faults
	config.Twin = twin.Game
	config.Header = r.duel.Header([2]string{})
	r.test, err = synctest.New(r.duel.Game, config)
	return r, err
}

func (c *synctestCommand) fromReplay(env *cli.Env) (*syncRun, error) {
	recording, d, err := replayFile{c.Replay}.readDuel(env)
	if err != nil {
		return nil, err
	}
	r := &syncRun{duel: d, frames: recording.Result.Frames}
	for player := range rollback.Player(len(r.controls)) {
		r.controls[player] = func() fight.Input { return fight.Input(recording.Input(r.test.Report().Frames, player)) }
	}
	return r, nil
}

func (c *synctestCommand) fromFlags() (*syncRun, error) {
	data, err := readMatch(c.source(), c.Fighter1, c.Fighter2, c.Stage)
	if err != nil {
		return nil, err
	}
	r := &syncRun{frames: defaultSyncFrames}
	if c.Play || c.Frames != nil {
		r.frames = replay.MaxFrames
	}
	if r.duel, err = duel.New(data, duel.Setup{Endless: true}); err != nil {
		return nil, err
	}
	for i, padFile := range []string{c.Pad1, c.Pad2} {
		autoplay, err := newAutoplay(padFile, c.Seed, data.System)
		if err != nil {
			return nil, err
		}
		r.controls[i] = asSent(autoplay(r.duel, i+1))
	}
	return r, nil
}

// asSent gives what an online match would make of a controller.
func asSent(read func() fight.Input) func() fight.Input {
	return func() fight.Input { return fight.Input(duel.Input(read())) }
}

func (c *synctestCommand) report(env *cli.Env, r *syncRun) error {
	covered := r.test.Report()
	result := synctestResult{
		Frames: int(covered.Frames), Rollbacks: covered.Rollbacks, Hits: r.duel.State.Hits(),
		Checksum: runner.FormatChecksum(covered.Checksum), Distance: c.Distance,
	}
	if failure, ok := errors.AsType[*synctest.Error](r.err); ok {
		result.Failure = &synctestFailure{Frame: int(failure.Frame), Problem: failure.Kind.String(), Replay: failure.ReplayFile}
		for _, difference := range failure.Differences {
			result.Failure.Differences = append(result.Failure.Differences, difference.String())
		}
		if failure.ReplayFile != "" {
			r.err = fmt.Errorf("%w\nTo reproduce it: backstep synctest --replay %q --distance %d", r.err, failure.ReplayFile, c.Distance)
		}
	}
	if r.err != nil {
		return errors.Join(cli.Report(env, result, ""), r.err)
	}
	if result.Rollbacks == 0 {
		env.Logf("warning: the run covered no rollbacks, so it tested nothing")
	}
	if result.Hits == 0 {
		env.Logf("warning: the run covered no hits, so it tested little; give it more frames, or inputs that fight")
	}
	return cli.Report(env, result, fmt.Sprintf("In sync: %d frames, %d rollbacks up to %d deep, %d hits, checksum %s",
		result.Frames, result.Rollbacks, result.Distance, result.Hits, result.Checksum))
}
