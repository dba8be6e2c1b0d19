package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/pad"
	"github.com/backstep/backstep/relay/cli"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/tools/internal/runner"
)

type replayCommand struct {
	Info   replayInfoCommand   `cmd:"" help:"Print what a replay says of its match."`
	Verify replayVerifyCommand `cmd:"" help:"Simulate a replay again and check it."`
	Pads   replayPadsCommand   `cmd:"" help:"Print one side's inputs as a pad file."`
	Play   replayPlayCommand   `cmd:"" help:"Watch a replay in a window."`
}

func (*replayCommand) Help() string { return "Example:\n\n  backstep replay verify match.bsr" }

type replayFile struct {
	File string `arg:"" help:"The replay."`
}

// read gives a usage error for a file that is no usable replay, and says so if it was cut short.
func (f replayFile) read(env *cli.Env) (*replay.Replay, error) {
	file, err := os.Open(f.File)
	if err != nil {
		return nil, cli.Usage(err)
	}
	defer file.Close() //nolint:errcheck // only read
	recording, err := replay.Read(file)
	if _, named := errors.AsType[*fs.PathError](err); named {
		return nil, cli.Usage(err)
	} else if err != nil {
		return nil, cli.Usage(fmt.Errorf("%s: %w", f.File, err))
	}
	if recording.CutShort() {
		env.Logf("%s was cut short: it holds %d frames and no result", f.File, recording.Result.Frames)
	}
	return recording, nil
}

// readDuel also restores the fight that the replay starts from.
func (f replayFile) readDuel(env *cli.Env) (*replay.Replay, *duel.Duel, error) {
	recording, err := f.read(env)
	if err != nil {
		return nil, nil, err
	}
	d, err := duel.FromHeader(recording.Header)
	if err != nil {
		return nil, nil, cli.Usage(fmt.Errorf("%s: %w", f.File, err))
	}
	return recording, d, nil
}

type replayInfoCommand struct{ replayFile }

func (*replayInfoCommand) Help() string { return "Example:\n\n  backstep replay info match.bsr --json" }

type replayInfo struct {
	Format   int       `json:"format"`
	Game     string    `json:"game"`
	Rules    int       `json:"rules"`
	MatchID  string    `json:"match_id"`
	Started  time.Time `json:"started,omitzero"`
	Players  []string  `json:"players"`
	Fighters []string  `json:"fighters,omitempty"`
	Stage    string    `json:"stage,omitempty"`
	Outcome  string    `json:"outcome"`
	Winner   int       `json:"winner"`
	Frames   int       `json:"frames"`
	Seconds  float64   `json:"seconds"`
	Checksum string    `json:"checksum"`
	CutShort bool      `json:"cut_short"`
	// A group's Players has the last name in each seat.
	Group     bool                `json:"group,omitempty"`
	Standings []rollback.Standing `json:"standings,omitempty"`
}

// playerNames returns for a group the last player to join each seat.
func playerNames(r *replay.Replay) []string {
	names := slices.Clone(r.Players)
	for frame := range r.Result.Frames {
		for _, join := range r.GroupFrame(frame).Joins {
			names[join.Player] = join.Name
		}
	}
	return names
}

func (c *replayInfoCommand) Run(env *cli.Env) error {
	r, err := c.read(env)
	if err != nil {
		return err
	}
	info := replayInfo{
		Format: r.Version, Game: r.Game, Rules: r.Rules, MatchID: r.MatchID, Started: r.Started, Players: playerNames(r),
		Outcome: r.Result.Outcome.String(), Winner: int(r.Result.Winner) + 1, Frames: int(r.Result.Frames),
		Seconds:  runner.Round(float64(r.Result.Frames) * cmp.Or(r.Period, rollback.DefaultPeriod).Seconds()),
		Checksum: runner.FormatChecksum(r.Result.Checksum), CutShort: r.CutShort(), Group: r.Group, Standings: r.Standings,
	}
	// Another game's replay still has all the rest to tell.
	if d, err := duel.FromHeader(r.Header); err == nil {
		info.Fighters = []string{d.Data.Fighters[0].Name, d.Data.Fighters[1].Name}
		info.Stage = d.Data.Stage.Name
	} else {
		env.Logf("%s cannot be played here: %v", c.File, err)
	}
	return cli.Report(env, info, info.String())
}

// String quotes the file's own text, so that none of it can pass for another line.
func (info replayInfo) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "game      %q, rules %d, format %d\nmatch     %q\n", info.Game, info.Rules, info.Format, info.MatchID)
	if !info.Started.IsZero() {
		fmt.Fprintf(&text, "started   %s\n", info.Started.Format(time.RFC3339))
	}
	slot := "side"
	if info.Group {
		slot = "seat"
	}
	for i, name := range info.Players {
		fmt.Fprintf(&text, "%s %-4d %q", slot, i+1, name)
		if info.Standings != nil {
			fmt.Fprintf(&text, ", place %d, score %d", info.Standings[i].Place, info.Standings[i].Score)
		}
		if info.Fighters != nil {
			fmt.Fprintf(&text, " as %s", info.Fighters[i])
		}
		text.WriteByte('\n')
	}
	if info.Stage != "" {
		fmt.Fprintf(&text, "stage     %s\n", info.Stage)
	}
	result := info.Outcome + ", " + runner.DescribeWinner(info.Winner)
	if info.Group && info.Winner == 0 {
		result = info.Outcome // a team may have won
	} else if info.Group {
		result = fmt.Sprintf("%s, seat %d wins", info.Outcome, info.Winner)
	}
	if info.CutShort {
		result = "cut short"
	}
	fmt.Fprintf(&text, "length    %d frames, %.1f s\nresult    %s\nchecksum  %s", info.Frames, info.Seconds, result, info.Checksum)
	return text.String()
}

type replayVerifyCommand struct{ replayFile }

func (*replayVerifyCommand) Help() string {
	return `Runs the recorded inputs on the gameplay data inside the replay, and checks every checksum, the
length and the winner.

Example:

  backstep replay verify match.bsr`
}

type replayVerdict struct {
	Valid         bool   `json:"valid"`
	Frames        int    `json:"frames"`
	Checksum      string `json:"checksum"`
	Winner        int    `json:"winner"`
	CutShort      bool   `json:"cut_short"`
	LayoutChanged bool   `json:"layout_changed"`
}

func (c *replayVerifyCommand) Run(env *cli.Env) error {
	r, d, err := c.readDuel(env)
	if err != nil {
		return err
	}
	verdict, err := r.Verify(d.Game)
	if verdict.LayoutChanged {
		env.Logf("%s is from a release whose state is laid out differently, so only its winner and length are checked", c.File)
	}
	result := replayVerdict{
		Valid: err == nil, Frames: int(verdict.Frames), Checksum: runner.FormatChecksum(verdict.Checksum),
		Winner: int(verdict.Winner) + 1, CutShort: r.CutShort(), LayoutChanged: verdict.LayoutChanged,
	}
	if err != nil {
		return errors.Join(cli.Report(env, result, ""), fmt.Errorf("%s: %w", c.File, err))
	}
	return cli.Report(env, result, fmt.Sprintf("Verified: %d frames, checksum %s, %s", result.Frames, result.Checksum, runner.DescribeWinner(result.Winner)))
}

type replayPadsCommand struct {
	replayFile
	Side int `required:"" placeholder:"N" help:"1 or 2."`
}

func (*replayPadsCommand) Help() string {
	return `The inputs start at frame 0, with the player's delay already in them: play them with --delay 0.

Example:

  backstep replay pads match.bsr --side 1 > mine.pad`
}

type replayPads struct {
	Side   int    `json:"side"`
	Frames int    `json:"frames"`
	Pad    string `json:"pad"`
}

func (c *replayPadsCommand) Run(env *cli.Env) error {
	if c.Side != 1 && c.Side != 2 {
		return cli.Usage(fmt.Errorf("--side: %d is neither 1 nor 2", c.Side))
	}
	r, d, err := c.readDuel(env)
	if err != nil {
		return err
	}
	var script pad.Script
	for frame := range r.Result.Frames {
		script = script.Append(fight.Input(r.Input(frame, rollback.Player(c.Side-1))))
	}
	text := script.Text(d.Data.System)
	return cli.Report(env, replayPads{Side: c.Side, Frames: int(r.Result.Frames), Pad: text}, text)
}
