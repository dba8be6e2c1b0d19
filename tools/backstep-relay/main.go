// Command backstep-relay runs a relay.
package main

import (
	"os"

	"github.com/backstep/backstep/tools/internal/cli"
)

type commands struct {
	cli.Flags

	Serve   serveCommand   `cmd:"" help:"Run the relay."`
	Ban     banCommand     `cmd:"" help:"Keep a player or some addresses out."`
	Unban   unbanCommand   `cmd:"" help:"Lift a ban."`
	Bans    bansCommand    `cmd:"" help:"List the bans."`
	Backup  backupCommand  `cmd:"" help:"Copy the database and the key to a new folder."`
	Verify  verifyCommand  `cmd:"" help:"Simulate the stored matches again, and check their results."`
	Migrate migrateCommand `cmd:"" help:"Move a data folder into PostgreSQL."`
	Load    loadCommand    `cmd:"" help:"Measure a relay of your own under many matches."`
}

const description = `The server at which Backstep's players meet.

Example:

  backstep-relay serve --listen :7777`

func main() {
	os.Exit(cli.Run(cli.Interruptible(), "backstep-relay", description, &commands{}, os.Args[1:], cli.Streams{Out: os.Stdout, Err: os.Stderr}))
}
