package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/tools/internal/cli"
)

type serveCommand struct {
	Listen string        `env:"BACKSTEP_LISTEN" default:":7777" placeholder:"ADDR" help:"The public port, for both UDP and TCP (default :7777)."`
	Admin  string        `env:"BACKSTEP_ADMIN" default:"127.0.0.1:7778" placeholder:"ADDR" help:"Where metrics and profiles are served (default 127.0.0.1:7778)."`
	Data   string        `env:"BACKSTEP_DATA" default:"backstep-relay-data" placeholder:"DIR" help:"The folder for the relay's key and replays (default backstep-relay-data)."`
	Keep   int           `env:"BACKSTEP_KEEP" default:"10000" placeholder:"N" help:"How many replays to keep (default 10000); 0 records none."`
	Drain  time.Duration `env:"BACKSTEP_DRAIN" default:"25s" placeholder:"TIME" help:"How long running matches get after SIGTERM (default 25s)."`

	MaxClients           int `env:"BACKSTEP_MAX_CLIENTS" group:"Limits" placeholder:"4096" help:"Connections."`
	MaxClientsPerAddress int `env:"BACKSTEP_MAX_CLIENTS_PER_ADDRESS" group:"Limits" placeholder:"256" help:"Connections from one address."`
	MaxRooms             int `env:"BACKSTEP_MAX_ROOMS" group:"Limits" placeholder:"2048" help:"Rooms."`
	MaxSpectators        int `env:"BACKSTEP_MAX_SPECTATORS" group:"Limits" placeholder:"256" help:"Spectators in one room."`
	HandshakeRate        int `env:"BACKSTEP_HANDSHAKE_RATE" group:"Limits" placeholder:"40" help:"Handshake packets a second from one address."`
	EntryRate            int `env:"BACKSTEP_ENTRY_RATE" group:"Limits" placeholder:"2" help:"Tries at a room a second from one address."`
	PacketRate           int `env:"BACKSTEP_PACKET_RATE" group:"Limits" placeholder:"400" help:"Packets a second from one client."`
	MessageRate          int `env:"BACKSTEP_MESSAGE_RATE" group:"Limits" placeholder:"30" help:"Control messages a second from one client."`
}

func (*serveCommand) Help() string {
	return `Runs until SIGTERM or an interrupt, and then lets running matches finish. A second signal ends it at once.

Example:

  backstep-relay serve --listen :7777 --data /var/lib/backstep`
}

type serveResult struct {
	Forwarded      int64 `json:"forwarded"`
	RecordingsLost int64 `json:"recordings_lost"`
	CutShort       bool  `json:"cut_short"`
}

func (c *serveCommand) Run(env *cli.Env) error {
	log := slog.New(slog.NewTextHandler(env.Err, nil))
	if c.Keep < 0 || c.Drain < 0 {
		return cli.Usage(errors.New("--keep and --drain cannot be negative"))
	}
	dir := profile.Dir(c.Data)
	data, err := dir.Open()
	if errors.Is(err, profile.ErrInUse) {
		err = fmt.Errorf("another process is using %s; give this relay its own with --data DIR", c.Data)
	}
	if err != nil {
		return cli.Usage(err)
	}
	defer data.Close() //nolint:errcheck // the lock goes with the process

	config := relay.Config{Key: data.Key, Log: log, Limits: relay.Limits{
		Clients: c.MaxClients, ClientsPerAddress: c.MaxClientsPerAddress, Rooms: c.MaxRooms, Spectators: c.MaxSpectators,
		HandshakesPerSecond: c.HandshakeRate, EntriesPerSecond: c.EntryRate, PacketsPerSecond: c.PacketRate, MessagesPerSecond: c.MessageRate,
	}}
	if c.Keep > 0 {
		shelf, err := openShelf(dir.Replays(), c.Keep, log)
		if err != nil {
			return cli.Usage(err)
		}
		config.Record = shelf.put
	}
	return c.serve(env, config)
}

func (c *serveCommand) serve(env *cli.Env, config relay.Config) error {
	if err := errors.Join(netplay.CheckAddress(c.Listen), netplay.CheckAddress(c.Admin)); err != nil {
		return cli.Usage(err)
	}
	admin, err := net.Listen("tcp", c.Admin)
	if err != nil {
		return fmt.Errorf("%w; choose another with --admin", err)
	}
	defer admin.Close() //nolint:errcheck // the process is ending
	udp, tcp, err := relay.Listen(c.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another with --listen", err)
	}
	server, err := relay.Start(config, udp, tcp)
	if err != nil {
		return cli.Usage(err)
	}
	go serveAdmin(admin, server)
	config.Log.Info("serving", "listen", tcp.Addr().String(), "admin", admin.Addr().String(), "key", fmt.Sprintf("%x", server.Key()))

	<-env.Context.Done()
	config.Log.Info("draining", "matches", server.Stats().Matches, "deadline", c.Drain.String())
	deadline, cancel := context.WithTimeout(context.Background(), c.Drain)
	defer cancel()
	err = server.Shutdown(deadline)
	stats := server.Stats()
	result := serveResult{stats.Forwarded, stats.RecordingsLost, errors.Is(err, context.DeadlineExceeded)}
	config.Log.Info("stopped", "matches_cut_short", result.CutShort)
	if result.CutShort {
		err = nil // keeping to the deadline is the job
	}
	return errors.Join(cli.Report(env, result, ""), err)
}
