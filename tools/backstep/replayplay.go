package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
	"github.com/backstep/backstep/tools/internal/cli"
	"github.com/backstep/backstep/tools/internal/seat"
)

// windFrames is how far the replay moves for each frame that left or right is held.
const windFrames = 8

type replayPlayCommand struct {
	replayFile
	From   int32  `placeholder:"FRAME" help:"Start at this frame."`
	Assets string `placeholder:"DIR" help:"An assets folder to take the art from."`
}

func (*replayPlayCommand) Help() string {
	return "Left and right wind back and forward, and holding down pauses.\n\nExample:\n\n  backstep replay play match.bsr --from 600"
}

func (c *replayPlayCommand) Run(env *cli.Env) error {
	r, d, err := c.readDuel(env)
	if err != nil {
		return err
	}
	if !client.HasDisplay() {
		return cli.Usage(errors.New("there is no display for a window; backstep replay verify needs none"))
	}
	d.Effects = duel.NewEffects()
	v := &viewer{replay: r, duel: d, playback: r.Play(d.Game)}
	v.playback.Seek(rollback.Frame(c.From))
	if err := client.Run(env.Context, windowOptions("Backstep replay", c.Assets, ""), v); err != nil {
		return err
	}
	return cli.Report(env, struct {
		Frames rollback.Frame `json:"frames"`
	}{v.playback.Frame()}, "")
}

// viewer is a replay as a client.Source.
type viewer struct {
	replay   *replay.Replay
	duel     *duel.Duel
	playback *replay.Playback
	dueAt    time.Time
	played   []client.Effect
}

func (v *viewer) ended() bool { return v.playback.Frame() == v.replay.Result.Frames }

func (v *viewer) Update(read func() fight.Input) {
	const longestCatchUp = 100 * time.Millisecond
	now := time.Now()
	if now.Sub(v.dueAt) > longestCatchUp {
		v.dueAt = now.Add(-rollback.DefaultPeriod / 2) // halfway between refreshes, clear of timer noise
	}
	for ; v.dueAt.Before(now) && !v.ended(); v.dueAt = v.dueAt.Add(rollback.DefaultPeriod) {
		switch held := read(); {
		case held&fight.Left != 0:
			v.playback.Seek(v.playback.Frame() - windFrames)
		case held&fight.Right != 0:
			v.playback.Seek(v.playback.Frame() + windFrames)
		case held&fight.Down == 0:
			v.playback.Step()
		}
	}
	v.played = v.played[:0]
	v.duel.Effects.Flush(seat.CollectEffects(&v.played, v.duel, v.playback.Frame()), nil)
}

func (v *viewer) View() client.View {
	view := client.View{
		Match: v.duel.Data, State: &v.duel.State, Side: 1, Names: [2]string(v.replay.Players), Played: v.played, Done: v.ended(),
		Caption: fmt.Sprintf("Replay: frame %d of %d", v.playback.Frame(), v.replay.Result.Frames),
	}
	if view.Done {
		view.Message = "End of the replay: " + seat.DescribeWinner(int(v.replay.Result.Winner)+1)
	}
	return view
}
