package relay_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// blockingBetween tells the relay that the player blocked on those frames.
func blockingBetween(from, to int32) *mouth {
	return &mouth{message: func(message wire.Message) []wire.Message {
		if in := message.Inputs; in != nil {
			message.Inputs = &wire.Inputs{First: in.First}
			for i, input := range (&wire.Inputs{Runs: in.Runs}).Extend(nil) {
				if frame := in.First + int32(i); frame >= from && frame < to {
					input = block
				}
				message.Inputs.Add(1, input)
			}
		}
		return []wire.Message{message}
	}}
}

// The honest player punches on every frame, and so wins after 902. The cheat punches on half of them.
const (
	honestEnd  = brawlHealth + 2
	whenLosing = 500
)

type cheating struct {
	prepare func(cheat *player, side int)
	verdict string
	blamed  bool
	frames  int // if not 0, where the match ends
}

func cheats() map[string]cheating {
	healing := func(frames ...rollback.Frame) func(*player, int) {
		return func(cheat *player, side int) {
			cheat.brawler(5, func(b *brawl, tick *rollback.Tick) {
				for _, frame := range frames {
					if tick.Frame == frame && tick.Pass != rollback.PassRebuilt {
						b.Damage[side] = 0
					}
				}
			})
		}
	}
	editing := func(edit func(side int, message *wire.Message) (keep bool)) func(*player, int) {
		return func(cheat *player, side int) {
			cheat.speakThrough(&mouth{message: func(message wire.Message) []wire.Message {
				if !edit(side, &message) {
					return nil
				}
				return []wire.Message{message}
			}})
		}
	}
	once := func(act func(cheat *player)) func(*player, int) {
		return func(cheat *player, _ int) {
			cheat.atFrames(map[rollback.Frame]func(){whenLosing: func() { act(cheat) }})
		}
	}
	return map[string]cheating{
		"edits its health twice":       {healing(200, 400), "valid", false, honestEnd},
		"edits its health three times": {healing(200, 400, 600), "desync", true, 0},
		"edits its health for good": {func(cheat *player, side int) {
			cheat.brawler(5, func(b *brawl, _ *rollback.Tick) { b.Damage[side] = min(b.Damage[side], whenLosing) })
		}, "desync", true, 0},
		"lies about the result": {editing(func(side int, message *wire.Message) bool {
			if message.End != nil {
				message.End.Winner = side + 1
			}
			return true
		}), "valid", false, honestEnd},
		"claims an early win and stops": {editing(func(side int, message *wire.Message) bool {
			if in := message.Inputs; in != nil && in.First > whenLosing {
				*message = wire.Message{End: &wire.End{Outcome: rollback.OutcomeFinished, Winner: side + 1, Frames: whenLosing}}
			}
			return true
		}), "valid", false, honestEnd},
		"sends the relay false checksums when losing": {editing(func(_ int, message *wire.Message) bool {
			if sum := message.Sum; sum != nil && sum.Frames > whenLosing {
				sum.Checksum++
			}
			return true
		}), "desync", true, 0},
		"sends the opponent false checksums when losing": {func(cheat *player, side int) {
			cheat.brawler(5, func(b *brawl, tick *rollback.Tick) {
				if tick.Frame > whenLosing {
					b.Mix++
				}
			})
			editing(func(_ int, message *wire.Message) bool { return message.Sum == nil })(cheat, side)
		}, "valid", false, honestEnd},
		"signs other inputs than it uploads":      {func(cheat *player, _ int) { cheat.speakThrough(blockingBetween(whenLosing, whenLosing+20)) }, "forfeit", true, 0},
		"uploads other inputs in the last second": {func(cheat *player, _ int) { cheat.speakThrough(blockingBetween(900, honestEnd)) }, "forfeit", true, 0},
		"forges the opponent's inputs": {func(cheat *player, side int) {
			cheat.speakThrough(&mouth{message: func(message wire.Message) []wire.Message {
				switch {
				case message.Inputs != nil:
					message.Inputs.Side = 2 - side
				case message.Sum != nil && message.Sum.Frames == 480:
					message.Sum.Checksum, message.Sum.Seen = 1, []byte("something")
				case message.Appeal != nil:
					own, _ := wire.NewIdentity(cheat.options.Key)
					message.Appeal.Signed = &wire.SignedInputs{Frames: 60, Digest: make([]byte, 32)}
					message.Appeal.Signed.Sign(own, *cheat.id.Load(), 2-side)
				}
				return []wire.Message{message}
			}})
		}, "valid", false, honestEnd},
		"starves the opponent": {func(cheat *player, side int) {
			cheat.speakThrough(&mouth{packet: func(kind wire.Kind) bool { return kind != wire.KindForward || !cheat.cutDirect.Load() }})
			once(func(cheat *player) { cheat.cutDirect.Store(true) })(cheat, side)
		}, "valid", false, honestEnd},
		"tells only the opponent that it has left": {once(func(cheat *player) { go cheat.conn.Close() }), "valid", false, honestEnd}, //nolint:errcheck // it plays on
		"quits when losing":                        {once(func(cheat *player) { cheat.playing.Leave() }), "forfeit", true, 0},
		"pulls the cable when losing":              {once(func(cheat *player) { cheat.silent.Store(true) }), "forfeit", true, 0},
		"stops playing when losing":                {once(func(*player) { time.Sleep(40 * second) }), "forfeit", true, 0},
		"uploads nothing": {func(cheat *player, _ int) {
			cheat.speakThrough(&mouth{packet: func(kind wire.Kind) bool { return kind != wire.KindLive }, message: func(message wire.Message) []wire.Message {
				if message.Inputs != nil {
					return nil
				}
				return []wire.Message{message}
			}})
		}, "valid", false, honestEnd},
	}
}

func TestALosingCheatStillLosesAndTheHonestPlayerIsNeverBlamed(t *testing.T) {
	for name, c := range cheats() {
		for side := range 2 {
			t.Run(fmt.Sprintf("side %d %s", side+1, name), func(t *testing.T) {
				withRelays(t, relay.Config{}, 1, func(t *testing.T, w *internet) {
					players := w.pair(public, public)
					cheat, honest := players[side].brawler(5, nil), players[1-side].brawler(10, nil)
					c.prepare(cheat, side)
					each(enter("dojo", players), (*player).play)
					requireVerdict(t, honest, c, side)
				})
			})
		}
	}
}

func requireVerdict(t *testing.T, honest *player, c cheating, cheatSide int) {
	t.Helper()
	require.NoError(t, honest.err)
	want := netplay.Verdict{Kind: c.verdict, Winner: rollback.Player(1 - cheatSide), Blame: rollback.NoPlayer}
	if c.blamed {
		want.Blame = rollback.Player(cheatSide)
	}
	verdict, ok := honest.playing.Verdict()
	require.True(t, ok, "%v", honest.playing.Err())
	want.Reason = verdict.Reason
	require.Equal(t, want, verdict)
	assert.Equal(t, want.Winner, honest.playing.Result().Winner)

	stored := honest.w.stored(relayAddress)[0]
	assert.Equal(t, []int{int(want.Winner) + 1, int(want.Blame) + 1}, []int{stored.Winner, stored.Blame})
	assert.Equal(t, c.verdict, stored.Verdict)
	file := honest.w.get(relayAddress, "/api/matches/"+stored.ID+"/replay")
	recording, err := replay.Read(bytes.NewReader(file))
	require.NoError(t, err)
	simulation, err := openBrawl(recording.Header)
	require.NoError(t, err)
	_, err = recording.Verify(simulation.Game)
	require.NoError(t, err)
	if c.frames != 0 {
		assert.Equal(t, c.frames, stored.Frames)
		assert.Equal(t, rollback.OutcomeFinished, honest.playing.Result().Outcome)
		assert.Equal(t, file, honest.replay.Bytes(), "the honest player's replay is the referee's")
	}
}
