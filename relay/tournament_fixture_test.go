package relay_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/internal/bracket"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	noShowTime = 10 * second
	cardFrames = 20
)

// highCard is won by whoever holds the higher input on its last frame.
func highCard() rollback.Game {
	game, err := rollback.Flat(new(int32), func(frames *int32, tick *rollback.Tick) {
		*frames++
		switch {
		case *frames < cardFrames:
		case tick.Inputs[0] >= tick.Inputs[1]:
			tick.End(0)
		default:
			tick.End(1)
		}
	})
	if err != nil {
		panic(err)
	}
	return game
}

func highCardRelay() relay.Config {
	return relay.Config{Games: []relay.Game{{Name: "test", Rules: 1, Open: func(replay.Header) (relay.Simulation, error) {
		return relay.Simulation{Game: highCard()}, nil
	}}}}
}

// event is a tournament of high card, and its organiser.
type event struct {
	w  *internet
	db *store.Store
	id string
}

func (w *internet) createTournament(format tournament.Format, firstTo int) *event {
	db, err := store.Open(w.t.Context(), w.database)
	require.NoError(w.t, err)
	w.t.Cleanup(func() { require.NoError(w.t, db.Close()) })
	made, err := db.CreateTournament(w.t.Context(), store.FromProgram,
		bracket.Settings{Name: "Friday", Game: "test", Rules: 1, Format: format, FirstTo: firstTo, NoShow: noShowTime})
	require.NoError(w.t, err)
	return &event{w, db, made.ID}
}

// enter has that many players enter, in order, at one relay after another.
func (e *event) enter(count, relays int) (players []*player) {
	for i := range count {
		p := e.w.player(public)
		p.home, p.game, p.match.Frames = relayAt(i%relays), highCard, 0
		players = append(players, p.withJournal())
	}
	each(players, func(p *player) { p.dial() })
	for _, p := range players {
		require.NoError(e.w.t, p.relay.EnterTournament(e.w.t.Context(), e.id))
	}
	return players
}

func (e *event) start() {
	_, err := e.db.StartTournament(e.w.t.Context(), store.FromProgram, e.id)
	require.NoError(e.w.t, err)
}

func (e *event) change(change func(*bracket.Tournament) error) {
	_, err := e.db.ChangeTournament(e.w.t.Context(), e.id, change)
	require.NoError(e.w.t, err)
}

// apiTournament is what the API says.
type apiTournament struct {
	State               string
	Entrants, Standings []struct {
		Name, Key, Status string
		Place             int
	}
	Sets []struct {
		State, Decision string
		Entrants        [2]int
		Winner          int
		Matches         []struct{ ID string }
	}
}

func (e *event) read(address string) (read apiTournament) {
	require.NoError(e.w.t, json.Unmarshal(e.w.get(address, "/api/tournaments/"+e.id), &read))
	return read
}

func (p *player) view() tournament.View {
	view, _ := p.relay.Tournament()
	return view
}

func (p *player) place() int {
	view := p.view()
	return view.Entrant(view.You).Place
}

func (p *player) awaitCall() tournament.Call {
	for deadline := time.Now().Add(time.Minute); p.view().Call.Room == ""; time.Sleep(100 * ms) {
		require.True(p.w.t, time.Now().Before(deadline), "%s is not called", p.options.Name)
	}
	return p.view().Call
}

// compete answers calls, as a game would, until the player has a place or goes silent.
func (p *player) compete() {
	random := rand.New(rand.NewPCG(uint64(p.address.As4()[3]), 0))
	for deadline := time.Now().Add(time.Hour); p.place() == 0 && !p.silent.Load() && time.Now().Before(deadline); time.Sleep(250 * ms) {
		if call := p.view().Call; call.Room != "" {
			card := rollback.Input(random.IntN(1000))
			p.pad = func(int) rollback.Input { return card }
			p.answer(call)
		}
	}
}

// answer plays the match of a call, unless that ends first.
func (p *player) answer(call tournament.Call) {
	ctx, cancel := context.WithCancel(p.w.t.Context())
	defer cancel()
	go func() {
		for ctx.Err() == nil && p.view().Call.Room == call.Room {
			select {
			case <-ctx.Done():
			case <-time.After(250 * ms):
			}
		}
		cancel()
	}()
	p.err = p.relay.AnswerCall(ctx, call)
	if p.err == nil {
		p.err = p.relay.Choose(nil, true)
	}
	if p.err == nil {
		p.conn, _, p.err = p.relay.Await(ctx)
	}
	if p.err == nil {
		p.start()
	}
	if p.err == nil {
		p.loop()
	}
}

// comeBack is the player's next process, which rejoins any match and competes on.
func (p *player) comeBack(next *player, id string) error {
	next.game, next.pad, next.home, next.config.Others = p.game, p.pad, p.home, p.relay.Others()
	if err := next.tryDial(); err != nil {
		return err
	}
	if _, unfinished := next.relay.Unfinished(); unfinished {
		next.resume()
	}
	err := next.relay.EnterTournament(p.w.t.Context(), id)
	for ; errors.Is(err, netplay.ErrUnavailable); time.Sleep(second) {
		err = next.relay.EnterTournament(p.w.t.Context(), id)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", p.options.Name, err)
	}
	next.compete()
	return nil
}
