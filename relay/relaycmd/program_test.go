package relaycmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const asCommand = "TUG_TEST_AS_COMMAND"

// TestMain lets the test binary stand in for a studio's command.
func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		Program{Name: "tug-relay"}.Main(os.Args[1:])
	}
	os.Exit(m.Run())
}

// race is a game that the given player wins on the tenth frame.
func race(name string, rules int, winner rollback.Player) relay.Game {
	return relay.Game{Name: name, Rules: rules, Open: func(replay.Header) (relay.Simulation, error) {
		game, err := rollback.Flat(new(int32), func(frames *int32, tick *rollback.Tick) {
			if *frames++; *frames == 10 {
				tick.End(winner)
			}
		})
		return relay.Simulation{Game: game}, err
	}}
}

// operate runs a command that must exit with that status, and returns its output and then its log.
func operate(t *testing.T, program Program, status int, args ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	require.Equal(t, status, program.Run(t.Context(), args, &stdout, &stderr), "%v: %s", args, &stderr)
	return stdout.String() + stderr.String()
}

// serve runs a relay on loopback, without naming the command. Stop returns its exit status.
func serve(t *testing.T, program Program, stdout io.Writer, args ...string) (listen, admin string, stop func() int) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	log, stderr := io.Pipe()
	status := make(chan int, 1)
	go func() {
		status <- program.Run(ctx, append(args, "--listen", "127.0.0.1:0"), stdout, stderr)
		_ = stderr.Close() // never fails
	}()
	stop = sync.OnceValue(func() int {
		cancel()
		return <-status
	})
	t.Cleanup(func() { stop() })
	line, err := bufio.NewReader(log).ReadString('\n')
	go io.Copy(io.Discard, log) //nolint:errcheck // or the log would block
	require.NoError(t, err)
	found := regexp.MustCompile(`msg=serving listen=(\S+) admin=(\S+)`).FindStringSubmatch(line)
	require.NotNil(t, found, line)
	return found[1], found[2], stop
}

func get(t *testing.T, address, path string) string {
	t.Helper()
	response, err := http.Get("http://" + address + path)
	require.NoError(t, err)
	defer response.Body.Close() //nolint:errcheck // only read
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return string(body)
}

// play is one player's side of a match, up to its verdict.
func play(ctx context.Context, address string, game relay.Game) error {
	lobby, err := netplay.DialRelay(ctx, address, netplay.Options{Game: game.Name, Rules: game.Rules}, netplay.RelayConfig{RelayOnly: true})
	if err != nil {
		return err
	}
	defer lobby.Close() //nolint:errcheck // the match is over
	if err := errors.Join(lobby.Enter(ctx, game.Name), lobby.Choose(nil, true)); err != nil {
		return err
	}
	conn, _, awaitErr := lobby.Await(ctx)
	simulation, openErr := game.Open(replay.Header{})
	if err := errors.Join(awaitErr, openErr); err != nil {
		return err
	}
	match, err := conn.Play(ctx, simulation.Game, netplay.MatchConfig{Window: 8})
	for ; err == nil && !match.Done(); time.Sleep(time.Until(match.Next())) {
		match.Update(func() rollback.Input { return 0 })
	}
	return err
}

func TestAGamesSubcommandServesRefereesAndVerifiesEachOfItsGames(t *testing.T) {
	t.Chdir(t.TempDir())
	tug, sumo := race("tug", 2, 0), race("sumo", 1, 1)
	program := Program{Name: "tug relay", Games: []relay.Game{race("tug", 1, 1), tug, sumo}}
	listen, admin, stop := serve(t, program, io.Discard)
	assert.Equal(t, "ok\n", get(t, listen, "/healthz"))
	var players sync.WaitGroup
	for _, game := range []relay.Game{tug, sumo, race("unknown", 1, 0)} {
		for range 2 {
			players.Go(func() { assert.NoError(t, play(t.Context(), listen, game)) })
		}
	}
	players.Wait()
	assert.Contains(t, get(t, admin, "/metrics"), `backstep_verdicts_total{verdict="valid"} 2`)
	operate(t, program, 0, "ban", "203.0.113.9")
	require.Zero(t, stop())
	assert.FileExists(t, "tug-relay-data/key.toml")

	assert.Contains(t, operate(t, program, 0, "--json", "verify"), `{"matches":3,"verified":2,"skipped":1,"failed":0,`)
	for complaint, changed := range map[string]relay.Game{
		"winner": race("tug", 2, 1), "knows up to 1, so update it": race("tug", 1, 0), "no longer has": race("tug", 3, 0),
	} {
		assert.Contains(t, operate(t, Program{Name: "tug relay", Games: []relay.Game{changed}}, 1, "verify"), complaint)
	}
	assert.Contains(t, operate(t, Program{Name: "tug relay"}, 2, "verify"), "referees no game")

	operate(t, program, 0, "backup", "copy")
	t.Setenv("TUG_DATA", "copy")
	assert.Contains(t, operate(t, program, 0, "bans"), "203.0.113.9")
}

func TestHelpAndErrorsHaveOnlyTheProgramsOwnName(t *testing.T) {
	for _, name := range []string{"tug relay", "tug-relay", "Tug $ War"} {
		program := Program{Name: name}
		for _, command := range []string{"serve", "ban", "unban", "bans", "backup", "verify", "migrate"} {
			help := operate(t, program, 0, command, "--help")
			assert.Contains(t, help, "  "+name+" "+command+" ")
			assert.Contains(t, help, "($TUG_")
			assert.NotContains(t, strings.ToLower(help), "backstep")
			assert.NotContains(t, help, "${")
		}
		assert.Contains(t, operate(t, program, 0), "  "+name+" serve --listen")
		assert.Contains(t, operate(t, program, 2, "bams"), name+": unexpected argument bams, did you mean")
	}
}

func TestOwnFlagsAreSetInOrderBeforeConfigure(t *testing.T) {
	var maps []string
	program := Program{
		Name: "tug-relay",
		Flags: []Flag{{Name: "ranked-map", Placeholder: "FILE", Help: `A "map", for ${free}.`, Set: func(value string) error {
			maps = append(maps, value)
			if value == "bad" {
				return errors.New("no such map")
			}
			return nil
		}}},
		Configure: func(config *relay.Config) error {
			defer func() { maps = nil }()
			return fmt.Errorf("%q in %s", maps, config.Region)
		},
	}
	assert.Regexp(t, `--ranked-map=FILE +A "map", for \$\{free\} \(\$TUG_RANKED_MAP\)`, operate(t, program, 0, "serve", "--help"))
	t.Setenv("TUG_RANKED_MAP", "c,d")
	assert.Contains(t, operate(t, program, 2, "serve", "--region", "eu"), `["c,d"] in eu`)
	assert.Contains(t, operate(t, program, 2, "--ranked-map", "a", "--ranked-map=b"), `["a" "b"]`)
	assert.Contains(t, operate(t, program, 2, "--ranked-map", "bad"), "tug-relay: --ranked-map: no such map")
}

func TestAnOwnCommandIsListedAndGetsItsArguments(t *testing.T) {
	program := Program{Name: "tug-relay", Commands: []Command{{Name: "season", Help: "Start a season.", Run: func(_ context.Context, args []string, stdout, _ io.Writer) int {
		fmt.Fprint(stdout, args)
		return 7
	}}}}
	assert.Regexp(t, `season +Start a season`, operate(t, program, 0, "--help"))
	assert.Equal(t, "[--json 3 --help]", operate(t, program, 7, "--json", "season", "3", "--help"))
	assert.Contains(t, operate(t, program, 2, "unban", "season"), "tug-relay: ")
}

func TestABlockedStandardOutputDoesNotKeepARelayFromExiting(t *testing.T) {
	unread, stdout := io.Pipe()
	defer unread.Close() //nolint:errcheck // never fails
	_, _, stop := serve(t, Program{Name: "tug-relay"}, stdout, "--json", "--data", t.TempDir())
	assert.Zero(t, stop())
}
