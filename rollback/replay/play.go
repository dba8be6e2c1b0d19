package replay

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/rollback"
)

// longestCatchUp is the longest gap between two calls of Update that is no pause.
const longestCatchUp = 250 * time.Millisecond

// Playback steps a game through a replay, and can go to any frame.
type Playback struct {
	replay *Replay
	game   rollback.Game
	frame  rollback.Frame
	tick   rollback.Tick
	inputs [rollback.MaxPlayers]rollback.Input
	dueAt  time.Time // the next frame, for Update

	bookmarks bookmarks
}

// Play starts a playback. The game must be in its first state, as made from the replay's header.
func (r *Replay) Play(game rollback.Game) *Playback {
	p := &Playback{replay: r, game: game}
	p.bookmarks.add(0, game)
	return p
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
	p.setTick(pass)
	p.game.Step(&p.tick)
	p.frame++
	if p.frame%bookmarkFrames == 0 {
		p.bookmarks.add(p.frame, p.game)
	}
	return true
}

func (p *Playback) setTick(pass rollback.Pass) {
	if p.replay.Group {
		p.tick.SetGroupFrame(p.frame, p.replay.GroupFrame(p.frame), pass)
		return
	}
	inputs := p.inputs[:len(p.replay.Players)]
	for player := range inputs {
		inputs[player] = p.replay.Input(p.frame, rollback.Player(player))
	}
	p.tick = rollback.Tick{Frame: p.frame, Inputs: inputs, Pass: pass, Confirmed: true}
}

// Seek goes to the state after that many frames, or to the nearer end of the replay. It starts from the
// nearest snapshot that it has kept on the way here, and steps the rest as PassResimulated, so that their
// effects stay silent.
func (p *Playback) Seek(frames rollback.Frame) { p.SeekWithin(frames, MaxFrames) }

// SeekWithin is Seek, but makes at most that many steps, and reports whether it has arrived. To seek in a game
// with a slow step, call it before each draw until it has, and show [Playback.Frame] as the progress.
func (p *Playback) SeekWithin(frames, steps rollback.Frame) (arrived bool) {
	frames = min(max(frames, 0), p.replay.Result.Frames)
	if mark := p.bookmarks.before(frames); frames < p.frame || mark.frames > p.frame {
		p.game.Load(mark.snapshot)
		p.frame = mark.frames
	}
	for ; p.frame < frames && steps > 0; steps-- {
		p.step(rollback.PassResimulated)
	}
	return p.frame == frames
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

// Verify simulates the whole replay and checks every checksum, the length, the winner and a group's standings. The game
// must be in its first state. A failure is an ErrMismatch that says where the two part.
//
// If the layout has changed, only an ending that the game itself calls can be checked, and a replay
// without one fails. Keep the old layout with rollback.FlatAs to have every checksum checked.
func (r *Replay) Verify(game rollback.Game) (Verdict, error) {
	verdict := Verdict{Winner: rollback.NoPlayer, LayoutChanged: r.Layout != 0 && r.Layout != rollback.Fingerprint(game)}
	playback := r.Play(game)
	ended, agreed := false, rollback.Frame(0)
	verdict.Checksum = rollback.SnapshotChecksum(game, playback.bookmarks.before(0).snapshot)
	for _, point := range r.checkpoints {
		for playback.Frame() < point.frames {
			if ended {
				return verdict, fmt.Errorf("%w: the match ends after %d frames, but %d are recorded", ErrMismatch, playback.Frame(), r.Result.Frames)
			}
			playback.Step()
			verdict.Winner, ended = playback.tick.Ended()
		}
		verdict.Frames = point.frames
		verdict.Checksum = rollback.StateChecksum(game)
		if r.Group && point.checksum == 0 { // it is not known
			continue
		}
		if !verdict.LayoutChanged && verdict.Checksum != point.checksum {
			return verdict, fmt.Errorf("%w: the states part between frames %d and %d", ErrMismatch, agreed, point.frames-1)
		}
		agreed = point.frames
	}
	// A match may be broken off on its very last frame, before the players have agreed on that. It then has no winner.
	brokenOff := r.Result.Outcome != rollback.OutcomeFinished && r.Result.Winner == rollback.NoPlayer
	if !r.CutShort() && !brokenOff && verdict.Winner != r.Result.Winner {
		return verdict, fmt.Errorf("%w: %s wins, but the recorded winner is %s", ErrMismatch, describe(verdict.Winner), describe(r.Result.Winner))
	}
	if len(r.Standings) > 0 && r.Result.Frames > 0 && !slices.Equal(r.Standings, playback.tick.Standings()) {
		return verdict, fmt.Errorf("%w: the standings are %v, but the recorded ones are %v", ErrMismatch, playback.tick.Standings(), r.Standings)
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
