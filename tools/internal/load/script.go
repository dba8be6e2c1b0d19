package load

import (
	"bytes"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// script is a match that two bots have played beforehand, with all that its players tell a relay.
type script struct {
	rules  int
	begin  wire.Begin
	inputs [2][]rollback.Input
	sums   [2][]wire.Sum // after each multiple of wire.SumFrames
	end    wire.End
}

func prepare(content *roster.Roster, seed, frames int) (*script, error) {
	fighters, stages := content.Fighters(), content.Stages()
	data, err := content.Match(fighters[seed%len(fighters)], fighters[seed/len(fighters)%len(fighters)], stages[seed%len(stages)])
	if err != nil {
		return nil, err
	}
	d, err := duel.New(data, duel.Setup{})
	if err != nil {
		return nil, err
	}
	var opening bytes.Buffer
	if _, err := replay.NewWriter(&opening, d.Header([2]string{playerName, playerName})); err != nil {
		return nil, err
	}
	checksum := func() uint64 { return rollback.StateChecksum(d.Game) }
	s := &script{rules: data.Rules(), begin: wire.Begin{State: checksum(), Opening: opening.Bytes(), Frames: int32(frames), Limited: true}}

	bots := [2]*bot.Bot{bot.New(data, 1, bot.Normal, uint64(2*seed)), bot.New(data, 2, bot.Normal, uint64(2*seed+1))}
	var digests [2]wire.Digester
	for done, ended := 0, false; !ended && done < frames; {
		tick := rollback.Tick{Frame: rollback.Frame(done), Inputs: []rollback.Input{duel.Input(bots[0].Input(&d.State)), duel.Input(bots[1].Input(&d.State))}}
		d.Game.Step(&tick)
		done++
		var winner rollback.Player
		winner, ended = tick.Ended()
		s.end = *wire.NewEnd(rollback.Result{Outcome: rollback.OutcomeFinished, Winner: winner, Frames: rollback.Frame(done), Checksum: checksum()})
		for side, input := range tick.Inputs {
			s.inputs[side] = append(s.inputs[side], input)
		}
		for side := 0; side < 2 && done%wire.SumFrames == 0; side++ {
			s.sums[side] = append(s.sums[side], wire.Sum{Frames: int32(done), Checksum: s.end.Checksum, Seen: digests[side].Digest(s.inputs[1-side])[:wire.SeenBytes]})
		}
	}
	return s, nil
}
