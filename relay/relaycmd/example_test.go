package relaycmd_test

import (
	"context"
	"os"

	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/relaycmd"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

type Tug struct{ Rope int32 }

func (t *Tug) Step(tick *rollback.Tick) {
	t.Rope += int32(tick.Inputs[0]&1) - int32(tick.Inputs[1]&1)
	if t.Rope == 10 {
		tick.End(0)
	}
}

// A game's own relay. Its main function would end with program.Main(os.Args[1:]).
func Example() {
	program := relaycmd.Program{Name: "tug-relay", Games: []relay.Game{{
		Name: "tug",
		Open: func(replay.Header) (relay.Simulation, error) {
			game, err := rollback.Flat(&Tug{}, (*Tug).Step)
			return relay.Simulation{Game: game}, err
		},
	}}}
	program.Run(context.Background(), []string{"--help"}, os.Stdout, os.Stderr)
	// Output:
	// Usage: tug-relay <command> [flags]
	//
	// The server at which Tug's players meet.
	//
	// Example:
	//
	//     tug-relay serve --listen :7777
	//
	// Flags:
	//   -h, --help       Show context-sensitive help.
	//       --json       Print one JSON object as the last line of standard output.
	//       --version    Print the version.
	//
	// Commands:
	//   serve                    Run the relay.
	//   backup                   Copy the database and the key to a new folder.
	//   verify                   Simulate the stored matches again, and check their
	//                            results.
	//   migrate                  Move a data folder into PostgreSQL.
	//   tournament create        Open a tournament for entries.
	//   tournament check-in      Have the entrants say that they are here.
	//   tournament start         Close the entries and draw the bracket.
	//   tournament list          List the current tournaments.
	//   tournament show          Print a tournament's entrants and sets.
	//   tournament correct       Give a set to one entrant, or have it played again.
	//   tournament disqualify    Take an entrant out.
	//   tournament cancel        End a tournament with no places.
	//
	// Moderation
	//   live            List the rooms and the connected players.
	//   players         Search for players by name.
	//   reports         List the players' reports.
	//   report          Show a report with its match and chat.
	//   close           Close a report.
	//   kick            End a player's connection.
	//   mute            Keep a player's chat from everyone.
	//   unmute          Let a player chat again.
	//   rename          Give a player a name that they cannot change.
	//   unrename        Let a player choose their name again.
	//   ban             Keep a player or some addresses out.
	//   unban           Lift a ban.
	//   bans            List the bans.
	//   announce        Show all players a line of text.
	//   unannounce      Withdraw the announcement.
	//   orders          List the mutes, the given names and the announcement.
	//   void            Take a match out of the ratings.
	//   season start    Keep the ladders as they stand, and start new ones.
	//   season list     List the seasons and their final ladders.
	//   export          Give all that is stored about a player.
	//   forget          Erase a player's name and records.
	//   acts            Show the log of what moderators have done.
	//
	// Run "tug-relay <command> --help" for more information on a command.
}
