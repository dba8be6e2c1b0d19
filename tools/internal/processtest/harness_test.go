//go:build system

package processtest

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

func build(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, Build(t.Context(), "../../..", dir, "backstep-relay"))
	return filepath.Join(dir, "backstep-relay")
}

func (r *Relay) hasMatches() bool { return r.Metric("backstep_matches") > 0 }

// requireStored waits until the relay has the players' match, valid and rated or not, with a whole replay.
func (r *Relay) requireStored(players []*player, rated bool) {
	result, path := players[0].match.Result(), "/api/matches/"+players[0].match.ID()
	var stored struct {
		Verdict string
		Rated   bool
	}
	require.Eventually(r.t, func() bool {
		return json.Unmarshal(r.Get(path), &stored) == nil && stored.Verdict != "live" && stored.Verdict != ""
	}, waitLimit, pollInterval)
	assert.Equal(r.t, "valid", stored.Verdict)
	assert.Equal(r.t, rated, stored.Rated)

	recording, err := replay.Read(bytes.NewReader(r.Get(path + "/replay")))
	require.NoError(r.t, err)
	d, err := duel.FromHeader(recording.Header)
	require.NoError(r.t, err)
	verdict, err := recording.Verify(d.Game)
	require.NoError(r.t, err)
	for _, player := range players {
		assert.Equal(r.t, rollback.Result{Outcome: rollback.OutcomeFinished, Winner: verdict.Winner, Frames: verdict.Frames, Checksum: verdict.Checksum}, player.match.Result())
	}
	assert.Equal(r.t, result, recording.Result)
}

// requireRatedOnce requires a ladder of that many players, each with one match.
func (r *Relay) requireRatedOnce(players int) {
	var ladder struct{ Players []struct{ Matches int } }
	require.NoError(r.t, json.Unmarshal(r.Get("/api/ladder?limit=200"), &ladder))
	require.Len(r.t, ladder.Players, players)
	for _, entry := range ladder.Players {
		assert.Equal(r.t, 1, entry.Matches)
	}
}

type player struct {
	relay     *netplay.Relay
	conn      *netplay.Conn
	match     *netplay.Match
	frame     atomic.Int32
	hitch     time.Duration
	resumedAt time.Time // after its longest hitch
}

func dial(t *testing.T, address string, options netplay.Options, relayOnly bool) *player {
	t.Helper()
	options.Game, options.Rules = fight.GameID, fight.RulesVersion
	relay, err := netplay.DialRelay(t.Context(), address, options, netplay.RelayConfig{RelayOnly: relayOnly})
	require.NoError(t, err)
	context.AfterFunc(t.Context(), func() { _ = relay.Close() }) // all at once, since each may linger
	return &player{relay: relay}
}

func each(t *testing.T, players []*player, do func(context.Context, *player) error) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), waitLimit)
	defer cancel()
	var group sync.WaitGroup
	for _, p := range players {
		group.Go(func() { assert.NoError(t, do(ctx, p)) })
	}
	if group.Wait(); t.Failed() {
		t.FailNow()
	}
}

func (p *player) meet(ctx context.Context) (err error) {
	if err = p.relay.Choose(nil, true); err == nil {
		p.conn, _, err = p.relay.Await(ctx)
	}
	return err
}

func queueUp(ctx context.Context, p *player) error {
	if err := p.relay.Queue(ctx, netplay.QueueConfig{}); err != nil {
		return err
	}
	return p.meet(ctx)
}

// queuedPair is two players who have met in the queue.
func queuedPair(t *testing.T, first, second *Relay, relayOnly bool) []*player {
	t.Helper()
	players := []*player{dial(t, first.Address, netplay.Options{}, relayOnly), dial(t, second.Address, netplay.Options{}, relayOnly)}
	each(t, players, queueUp)
	return players
}

// play has bots fight for that many frames, and meanwhile acts once all are under way.
func play(t *testing.T, players []*player, frames rollback.Frame, act func()) {
	t.Helper()
	content, err := roster.Builtin()
	require.NoError(t, err)
	data, err := content.Match(content.Fighters()[0], content.Fighters()[1], content.Stages()[0])
	require.NoError(t, err)
	played := make(chan struct{})
	go func() {
		defer close(played)
		each(t, players, func(ctx context.Context, p *player) error { return p.play(ctx, data, frames) })
	}()
	defer func() { <-played }()
	for _, p := range players {
		require.Eventually(t, func() bool { return p.frame.Load() >= int32(min(frames/2, 150)) }, waitLimit, pollInterval)
	}
	act()
}

func (p *player) play(ctx context.Context, data *roster.Match, frames rollback.Frame) error {
	d, err := duel.New(data, duel.Setup{})
	if err != nil {
		return err
	}
	if p.match, err = d.Play(ctx, p.conn, netplay.MatchConfig{Delay: 2, Window: 8, Frames: frames}); err != nil {
		return err
	}
	computer := bot.New(data, int(p.conn.Player())+1, bot.Normal, uint64(p.conn.Player()))
	for ; !p.match.Done() && ctx.Err() == nil; time.Sleep(time.Until(p.match.Next())) {
		p.match.Update(func() rollback.Input { return duel.Input(computer.Input(&d.State)) })
		if p.frame.Store(int32(p.match.Frame())); p.match.Stats().LongestHitch > p.hitch {
			p.hitch, p.resumedAt = p.match.Stats().LongestHitch, time.Now()
		}
	}
	return p.match.Err()
}
