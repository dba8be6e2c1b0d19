package replay

import (
	"cmp"
	"fmt"
	"time"

	"github.com/backstep/backstep/rollback"
)

const (
	minBookmarkFrames = 600
	maxBookmarkBytes  = 64 << 20
	// longestCatchUp is the longest gap between two calls of Update that is no pause.
	longestCatchUp = 250 * time.Millisecond
)

// Playback steps a game through a replay, and can go to any frame.
type Playback struct {
	replay *Replay
	game   rollback.Game
	frame  rollback.Frame
	tick   rollback.Tick
	inputs [rollback.MaxPlayers]rollback.Input
	dueAt  time.Time // the next frame, for Update

	bookmarks [][]byte // the states after 0, spacing, 2×spacing... frames, as far as played
	spacing   rollback.Frame
}

// Play starts a playback. The game must be in its first state, as made from the replay's header.
func (r *Replay) Play(game rollback.Game) *Playback {
	start := game.Save(nil)
	affordable := max(maxBookmarkBytes/max(len(start), 1), 1)
	return &Playback{
		replay: r, game: game, bookmarks: [][]byte{start},
		spacing: max(minBookmarkFrames, r.Result.Frames/rollback.Frame(affordable)+1),
	}
}

// Frame is the number of frames played.
func (p *Playback) Frame() rollback.Frame { return p.frame }

// Step plays the next frame. At the end it does nothing and returns false.
func (p *Playback) Step() bool { return p.step(rollback.PassNew) }

// Update plays the frames that are due at the match's own speed, and reports whether any remain. Call
// it before each draw. To pause, stop calling it: a gap of over a quarter of a second is not made up.
func (p *Playback) Update(now time.Time) bool {
	period := cmp.Or(p.replay.Period, rollback.DefaultPeriod)
	if now.Sub(p.dueAt) > longestCatchUp {
		p.dueAt = now.Add(-period / 2) // halfway between refreshes, clear of timer noise
	}
	for !p.dueAt.After(now) && p.Step() {
		p.dueAt = p.dueAt.Add(period)
	}
	return p.frame < p.replay.Result.Frames
}

func (p *Playback) step(pass rollback.Pass) bool {
	if p.frame >= p.replay.Result.Frames {
		return false
	}
	inputs := p.inputs[:len(p.replay.Players)]
	for player := range inputs {
		inputs[player] = p.replay.Input(p.frame, rollback.Player(player))
	}
	p.tick = rollback.Tick{Frame: p.frame, Inputs: inputs, Pass: pass, Confirmed: true}
	p.game.Step(&p.tick)
	p.frame++
	if p.frame == rollback.Frame(len(p.bookmarks))*p.spacing {
		p.bookmarks = append(p.bookmarks, p.game.Save(nil))
	}
	return true
}

// Seek goes to the state after that many frames, or to the nearer end of the replay. The frames on
// the way are stepped as PassResimulated, so their effects stay silent.
func (p *Playback) Seek(frames rollback.Frame) {
	frames = min(max(frames, 0), p.replay.Result.Frames)
	bookmark := min(frames/p.spacing, rollback.Frame(len(p.bookmarks)-1))
	if at := bookmark * p.spacing; frames < p.frame || at > p.frame {
		p.game.Load(p.bookmarks[bookmark])
		p.frame = at
	}
	for p.frame < frames {
		p.step(rollback.PassResimulated)
	}
}

// Verdict is what a simulation of a replay came to.
type Verdict struct {
	Frames   rollback.Frame
	Winner   rollback.Player
	Checksum uint64
	// LayoutChanged reports that the game's state is laid out otherwise than when the match was
	// recorded. Checksums then mean nothing, and only the winner and length were verified.
	LayoutChanged bool
}

// Verify simulates the whole replay and checks every checksum, the length and the winner. The game
// must be in its first state. A failure is an ErrMismatch that says where the two part.
//
// If the layout has changed, only an ending that the game itself calls can be checked, and a replay
// without one fails. Keep the old layout with rollback.FlatAs to have every checksum checked.
func (r *Replay) Verify(game rollback.Game) (Verdict, error) {
	verdict := Verdict{Winner: rollback.NoPlayer, LayoutChanged: r.Layout != 0 && r.Layout != rollback.Fingerprint(game)}
	playback := r.Play(game)
	ended := false
	verdict.Checksum = rollback.SnapshotChecksum(game, playback.bookmarks[0])
	for _, point := range r.checkpoints {
		for playback.Frame() < point.frames {
			if ended {
				return verdict, fmt.Errorf("%w: the match ends after %d frames, but %d are recorded", ErrMismatch, playback.Frame(), r.Result.Frames)
			}
			playback.Step()
			verdict.Winner, ended = playback.tick.Ended()
		}
		from := verdict.Frames
		verdict.Frames = point.frames
		verdict.Checksum = rollback.StateChecksum(game)
		if !verdict.LayoutChanged && verdict.Checksum != point.checksum {
			return verdict, fmt.Errorf("%w: the states part between frames %d and %d", ErrMismatch, from, point.frames-1)
		}
	}
	if !r.CutShort() && verdict.Winner != r.Result.Winner {
		return verdict, fmt.Errorf("%w: %s wins, but the recorded winner is %s", ErrMismatch, describe(verdict.Winner), describe(r.Result.Winner))
	}
	if verdict.LayoutChanged && (!ended || r.CutShort()) {
		return verdict, fmt.Errorf("%w: its checksums are of another layout of the state, and it has no ending to check instead", ErrMismatch)
	}
	return verdict, nil
}

func describe(winner rollback.Player) string {
	if winner == rollback.NoPlayer {
		return "nobody"
	}
	return fmt.Sprintf("side %d", winner+1)
}
