package online

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/relaycmd"
	"github.com/backstep/backstep/rollback/replay"
)

// event is a fixture whose relay has a tournament, and can be stopped and started.
type event struct {
	*fixture
	program   relaycmd.Program
	data, id  string
	archive   *relay.Archive
	stopRelay func()
}

func withTournament(t *testing.T, test func(*testing.T, *event)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		options := duel.Options()
		game := relay.Game{Name: options.Game, Rules: options.Rules, NewestRules: options.NewestRules, Open: func(header replay.Header) (relay.Simulation, error) {
			d, err := duel.FromHeader(header)
			if err != nil {
				return relay.Simulation{}, err
			}
			return relay.Simulation{Game: d.Game}, nil
		}}
		e := &event{fixture: &fixture{t: t}, program: relaycmd.Program{Name: "relay", Games: []relay.Game{game}}, data: t.TempDir()}
		var err error
		e.archive, err = relay.OpenArchive(t.Context(), filepath.Join(e.data, "relay.db"))
		require.NoError(t, err)
		e.startRelay()
		defer func() {
			for len(e.flows) > 0 {
				e.close(e.flows[0])
			}
			e.stopRelay()
			require.NoError(t, e.archive.Close())
		}()
		e.organise("create", "--name", "Friday", "--format", "single", "--no-show", "10s")
		test(t, e)
	})
}

func (e *event) startRelay() {
	udp, err := e.network.ListenPacket(relayAddress)
	require.NoError(e.t, err)
	server, err := relay.Start(relay.Config{Key: netplay.Key{1}, Games: e.program.Games, Archive: e.archive}, udp, make(idleListener))
	require.NoError(e.t, err)
	e.stopRelay = func() {
		over, cancel := context.WithCancel(context.Background())
		cancel()
		_ = server.Shutdown(over) // whatever still runs is meant to be cut off
	}
}

func (e *event) organise(args ...string) {
	var stdout, stderr strings.Builder
	status := e.program.Run(e.t.Context(), append(append([]string{"tournament"}, args...), "--json", "--data", e.data), &stdout, &stderr)
	require.Zero(e.t, status, &stderr)
	var made struct{ ID string }
	require.NoError(e.t, json.Unmarshal([]byte(stdout.String()), &made))
	e.id = made.ID
}

func (e *event) enter(name string, changes ...func(*Config)) *Flow {
	f := e.start(Tournament, unattended, func(config *Config) {
		config.TournamentID, config.Now, config.Options.Name, config.Options.Key = e.id, time.Now, name, netplay.NewKey()
		for _, change := range changes {
			change(config)
		}
	})
	e.until(func() bool { return f.Entry.View.You > 0 || f.Phase == Ended })
	return f
}

func TestAnUnattendedEntrantChecksInOutlastsALongOutageAndEndsWithItsPlace(t *testing.T) {
	withTournament(t, func(t *testing.T, e *event) {
		a, b := e.enter("Ann"), e.enter("Bo")
		e.organise("check-in", e.id)
		e.until(func() bool {
			return a.Entry.View.Entrant(1).Status == tournament.CheckedIn && a.Entry.View.Entrant(2).Status == tournament.CheckedIn
		})
		e.organise("start", e.id)
		e.until(func() bool { return a.Match != nil && a.Match.Done() })

		e.stopRelay()
		e.until(func() bool { return a.relay == nil && b.relay == nil })
		assert.Contains(t, a.Status(), "Reconnecting")
		e.startRelay()
		e.reach(Ended, a, b)
		require.NoError(t, errors.Join(a.Err, b.Err))
		assert.Equal(t, tournament.ByDraws, b.Entry.View.Set(1).Decision, "the frame limit makes each match a draw")
		assert.Equal(t, "You finished 2nd of 2.", describeStanding(&b.Entry.View))
	})
}

func TestAnUnattendedEntrantWhoWillHaveNoPlaceIsToldWhy(t *testing.T) {
	withTournament(t, func(t *testing.T, e *event) {
		a, b := e.enter("Ann"), e.enter("Bo")
		e.organise("disqualify", e.id, "Ann")
		e.reach(Ended, a)
		require.ErrorContains(t, a.Err, "no longer in the tournament")
		e.organise("cancel", e.id)
		e.reach(Ended, b)
		require.ErrorContains(t, b.Err, "cancelled")
		require.ErrorContains(t, e.enter("Cy").Err, "cancelled")
		e.id = "00000000"
		require.ErrorIs(t, e.enter("Di").Err, netplay.ErrNoRoom)
	})
}

func TestAnEntrantWhoseOpponentHasOtherContentDoesNotLoseAndTheSetSaysThatItCannotStart(t *testing.T) {
	withTournament(t, func(t *testing.T, e *event) {
		classic, err := roster.Classic()
		require.NoError(t, err)
		var logged []string
		bot := e.enter("Bot", func(config *Config) {
			config.Roster, config.Choice.Stage = classic, classic.Stages()[0]
			config.Log = func(line string) { logged = append(logged, line) }
		})
		person := e.enter("Ann", func(config *Config) { config.Choice.Fighter = "zinc" })
		person.Unattended = false
		e.organise("start", e.id)
		e.until(func() bool { return person.entered })
		person.SetReady(true)
		e.until(func() bool { return person.Entry.View.Set(1).Stalled })

		afterNoShow := time.Now().Add(20 * time.Second)
		e.until(func() bool { return time.Now().After(afterNoShow) })
		assert.False(t, person.Ready)
		assert.Equal(t, tournament.Called, person.Entry.View.Set(1).State)
		assert.Contains(t, bot.Status(), "cannot start")
		assert.Equal(t, 1, strings.Count(strings.Join(logged, "\n"), "did not start"))

		e.close(bot)
		e.until(func() bool { return person.Entry.View.State == tournament.Finished })
		assert.Equal(t, "You have won the tournament!", describeStanding(&person.Entry.View))
		assert.False(t, person.Entry.View.Set(1).Stalled)
	})
}

func TestOrdinals(t *testing.T) {
	for place, want := range map[int]string{1: "1st", 2: "2nd", 3: "3rd", 4: "4th", 11: "11th", 13: "13th", 33: "33rd", 113: "113th", 129: "129th"} {
		assert.Equal(t, want, Ordinal(place))
	}
}
