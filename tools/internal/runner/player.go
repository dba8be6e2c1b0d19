package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/backstep/backstep/game/client"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/online"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

const progressFrames = 10 * fight.FramesPerSecond

// Autoplay is a bot or a pad file: it returns what gives the inputs for one side of a duel.
type Autoplay func(d *duel.Duel, side int) func() fight.Input

// Config sets up a player.
type Config struct {
	online.Config
	// Side is reported if no opponent is ever met. At a relay it is not known before.
	Side    int
	Caption string
	Faults  duel.Faults
	// Autoplay, if set, plays instead of the controls. If TakeoverCaption is set too, the first press
	// hands the match to the controls, and changes the caption to that.
	Autoplay        Autoplay
	TakeoverCaption string
	// ReplayFile may be nil. The player closes it.
	ReplayFile *profile.ReplayFile
}

// Player is a Runner that plays a match.
type Player struct {
	base
	config Config
	match  *online.Match // nil until it starts
	// playedAt is when the flow was last Playing.
	playedAt time.Time
	headless bool
	// missed is the verdict of an earlier process's match, if one came.
	missed *netplay.MissedVerdict

	// status and path are the last that were logged.
	status            string
	path              netplay.Path
	autoplay          func() fight.Input
	played, withdrawn []client.Effect
}

// Play starts connecting. Call Finish in the end, whatever happens.
func Play(config Config) *Player {
	p := &Player{base: newBase(config.Config, config.ReplayFile), config: config}
	p.status = p.flow.Status()
	return p
}

func (p *Player) side() int {
	if p.flow.Conn == nil {
		return p.config.Side
	}
	return int(p.flow.Conn.Player()) + 1
}

// Update implements client.Source.
func (p *Player) Update(controls func() fight.Input) {
	p.flow.Update()
	if p.flow.Match == nil {
		p.missed = p.flow.Missed
	}
	if p.flow.Phase != online.Playing {
		p.logStatus()
		p.watchOthers()
		return
	}
	p.playedAt = time.Now()
	if p.match != p.flow.Match {
		p.match = p.flow.Match
		p.match.Duel.Faults = p.config.Faults
		if p.config.Autoplay != nil {
			p.autoplay = p.config.Autoplay(p.match.Duel, p.side())
		}
	}
	before := p.match.Frame()
	p.match.Update(func() fight.Input { return p.read(controls) })
	p.logProgress(before)

	d := p.match.Duel
	p.played, p.withdrawn = p.played[:0], p.withdrawn[:0]
	d.Effects.Flush(CollectEffects(&p.played, d, p.match.Frame()), CollectEffects(&p.withdrawn, d, p.match.Frame()))
}

func (p *Player) read(controls func() fight.Input) fight.Input {
	held := controls()
	if held != 0 && p.config.TakeoverCaption != "" {
		p.autoplay = nil
		p.config.Caption = p.config.TakeoverCaption
	}
	if p.autoplay != nil {
		return p.autoplay()
	}
	return held
}

func (p *Player) logStatus() {
	if status := p.flow.Status(); status != p.status && p.flow.Phase != online.Ended {
		p.status = status
		p.config.Log(status)
	}
}

func (p *Player) logProgress(before rollback.Frame) {
	if path := p.match.Conn.Stats().Path; path != p.path && !p.match.Done() {
		p.path = path
		if _, viaRelay := p.flow.RelayLink(); viaRelay {
			p.config.Log("path: " + string(path))
		}
	}
	if frame := p.match.Frame(); frame/progressFrames > before/progressFrames {
		state := &p.match.Duel.State
		p.config.Log(fmt.Sprintf("frame %d: round %d, health %d to %d, %d rollbacks",
			frame, state.Round, state.Fighters[0].Health, state.Fighters[1].Health, p.match.Stats().Rollbacks))
	}
}

// View implements client.Source.
func (p *Player) View() (view client.View) {
	switch {
	case p.flow.Watching != nil && !p.Failed():
		view = p.watchingView()
	case p.waiting():
		view = p.waitingView()
	default:
		view = p.matchView()
	}
	view.Done = p.flow.Phase == online.Ended
	if p.flow.Received != nil {
		view.Packs = p.flow.Packs
	}
	return view
}

func (p *Player) matchView() client.View {
	m := p.match
	stats := m.Stats()
	return client.View{
		Match: m.Duel.Data, State: &m.Duel.State, Side: p.side(), Names: m.Names, Caption: p.config.Caption,
		Online: true, Ping: m.PeerStats().RoundTrip, Delay: stats.Delay, Rollback: stats.LastRollback,
		Rollbacks: stats.Rollbacks, Stalls: stats.StalledFrames,
		Played: p.played, Withdrawn: p.withdrawn, Message: m.Banner(),
	}
}

// RunHeadless implements Runner.
func (p *Player) RunHeadless(ctx context.Context) {
	p.headless = true
	for p.flow.Phase != online.Ended && ctx.Err() == nil {
		if p.flow.Phase != online.Playing {
			p.flow.Wait(ctx, statusInterval)
		} else if !p.match.Done() {
			time.Sleep(time.Until(p.match.Next()))
		}
		p.Update(func() fight.Input { return 0 })
	}
}

// Finish implements Runner.
func (p *Player) Finish() (Result, error) {
	stopped := p.match == nil || !p.match.Done()
	cutShort := p.cutShort()
	result, err := p.finish(func() (Result, error) {
		m := p.flow.Match
		result := NewResult(p.side(), m.Result(), m.Stats(), m.PeerStats())
		result.MatchID = m.ID()
		result.Hits = m.Duel.State.Hits()
		result.DesyncReport = m.DesyncReport
		result.OpponentKey = fmt.Sprintf("%x", m.Conn.Opponent().PublicKey)
		if verdict, judged := m.Verdict(); judged {
			result.Judgement = newJudgement(verdict)
		}
		result.Winner = int(m.Winner()) + 1
		if open := m.ResultOpen(); open != nil {
			result.ResultOpen = open.Error()
		}
		result.Replay = m.Replay
		switch {
		case cutShort != nil:
			return result, cutShort
		case result.Verdict == netplay.VerdictValid: // the referee has played it to its end
			return result, nil
		case m.EndErr() != nil && stopped:
			return result, ErrStopped
		}
		return result, m.EndErr()
	})
	result.Side = p.side()
	result.Path = string(p.path)
	result.MissedVerdict = newMissedVerdict(p.missed)
	return result, err
}
