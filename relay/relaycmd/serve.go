package relaycmd

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/lan"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/relay/cli"
)

type serveCommand struct {
	Listen string `env:"${prefix}_LISTEN" default:":7777" placeholder:"ADDR" help:"The public port, for both UDP and TCP (default :7777)."`
	Admin  string `env:"${prefix}_ADMIN" default:"${admin}" placeholder:"ADDR" help:"Where the admin pages, metrics and profiles are served (default ${admin})."`
	dataFlags
	KeepDays    int  `env:"${prefix}_KEEP_DAYS" default:"90" placeholder:"N" help:"How long matches are kept (default 90); 0 is for ever. Ratings stay."`
	NewKey      bool `help:"Make a key if the data folder has a database but has lost its key. Players' games then warn that the key has changed."`
	accessFlags `group:"Access"`
	// Own is a struct with a field for each of Program.Flags, whose type is made at run time.
	Own       any           `embed:""`
	LogFormat string        `env:"${prefix}_LOG_FORMAT" default:"text" enum:"text,json" help:"The log's form: text or json."`
	Drain     time.Duration `env:"${prefix}_DRAIN" default:"25s" placeholder:"TIME" help:"How long running matches get after SIGTERM (default 25s)."`
	NoWebRTC  bool          `name:"no-webrtc" env:"${prefix}_NO_WEBRTC" help:"Keep browsers on WebSockets, and tell them none of this machine's addresses."`
	NoLAN     bool          `name:"no-lan" env:"${prefix}_NO_LAN" help:"Do not appear in the Online menu of games on the local network."`

	Region    string `env:"${prefix}_REGION" group:"Several relays, with --db" placeholder:"NAME" help:"Where this one is, for web pages."`
	Advertise string `env:"${prefix}_ADVERTISE" group:"Several relays, with --db" placeholder:"ADDR" help:"The host and port at which players reach this one (default: --listen's, or else the machine's name)."`

	TLS     string `name:"tls" env:"${prefix}_TLS" group:"TLS for browsers" and:"tls" placeholder:"ADDR" help:"A second TCP port, such as :443, for the pages and WebSockets."`
	TLSCert string `name:"tls-cert" env:"${prefix}_TLS_CERT" group:"TLS for browsers" and:"tls" placeholder:"FILE" help:"Its certificate chain, read again every hour and on SIGHUP."`
	TLSKey  string `name:"tls-key" env:"${prefix}_TLS_KEY" group:"TLS for browsers" and:"tls" placeholder:"FILE" help:"The certificate's key."`

	MaxClients           int `env:"${prefix}_MAX_CLIENTS" group:"Limits" placeholder:"4096" help:"Connections."`
	MaxClientsPerAddress int `env:"${prefix}_MAX_CLIENTS_PER_ADDRESS" group:"Limits" placeholder:"256" help:"Connections from one address."`
	MaxRooms             int `env:"${prefix}_MAX_ROOMS" group:"Limits" placeholder:"2048" help:"Rooms."`
	MaxSpectators        int `env:"${prefix}_MAX_SPECTATORS" group:"Limits" placeholder:"256" help:"Spectators in one room."`
	HandshakeRate        int `env:"${prefix}_HANDSHAKE_RATE" group:"Limits" placeholder:"40" help:"Handshake packets a second from one address."`
	EntryRate            int `env:"${prefix}_ENTRY_RATE" group:"Limits" placeholder:"2" help:"Tries at a room a second from one address."`
	PacketRate           int `env:"${prefix}_PACKET_RATE" group:"Limits" placeholder:"400" help:"Packets a second from one client to its opponent, and as many others."`
	MessageRate          int `env:"${prefix}_MESSAGE_RATE" group:"Limits" placeholder:"30" help:"Control messages a second from one client."`
	MaxPackMiB           int `name:"max-pack-mib" env:"${prefix}_MAX_PACK_MIB" group:"Limits" default:"8" placeholder:"8" help:"The largest pack that a player in a room can get from the other, up to 64; 0 switches that off."`

	hangUps <-chan os.Signal
}

func (*serveCommand) Help() string {
	return `Runs until SIGTERM or an interrupt, and then lets running matches finish or, with --db, hands them to another relay. Those left after --drain resume when it starts again. It exits with 1 if it has lost a result. A second signal ends it at once.

Example:

  ${program} serve --listen :7777 --data /var/lib/${game}`
}

type serveResult struct {
	Forwarded      int64 `json:"forwarded"`
	RecordingsLost int64 `json:"recordings_lost"`
	ResultsLost    int64 `json:"results_lost"`
	CutShort       bool  `json:"cut_short"`
}

func (c *serveCommand) Run(env *cli.Env, program *Program) error {
	config, err := c.configure(env, program)
	// The log has its own queue. Whatever else is written must not keep a relay that has stopped from exiting.
	env.Streams = cli.Streams{Out: impatientWriter{env.Out}, Err: impatientWriter{env.Err}}
	if err != nil {
		return cli.Usage(err)
	}
	tuneProcess()
	var stop func()
	c.hangUps, stop = catchHangUps()
	defer stop()
	data, err := c.openFolder()
	if err != nil {
		return cli.Usage(err)
	}
	defer data.Close() //nolint:errcheck // the lock goes with the process

	config.Key, config.Spool = data.Key, filepath.Join(c.Data, spoolFolder)
	if c.DB == "" {
		config.Archive, err = c.createArchive(env.Context)
	} else {
		config.Archive, config.Key, err = c.awaitService(env.Context, data.Key, c.newLog(env.Err))
	}
	if err != nil && env.Context.Err() != nil { // it was stopped while it waited, and has lost nothing
		return cli.Report(env, serveResult{}, "")
	}
	if err != nil {
		return err
	}
	return errors.Join(c.serve(env, config), config.Archive.Close())
}

func (c *serveCommand) newLog(out io.Writer) *slog.Logger {
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(out, nil))
	}
	return slog.New(slog.NewTextHandler(out, nil))
}

// configure reads the flags that need neither the data folder nor a port.
func (c *serveCommand) configure(env *cli.Env, program *Program) (config relay.Config, err error) {
	const maxDays = 100 * 365
	switch {
	case c.KeepDays < 0 || c.KeepDays > maxDays || c.Drain < 0:
		return config, fmt.Errorf("--keep-days is 0 to %d, and --drain cannot be negative", maxDays)
	case c.MaxPackMiB < 0 || c.MaxPackMiB > wire.MaxPackBytes>>20:
		return config, fmt.Errorf("--max-pack-mib is 0 to %d", wire.MaxPackBytes>>20)
	case c.Advertise != "" && c.DB == "":
		return config, errors.New("--advertise is for one of several relays, and goes with --db")
	}
	config = relay.Config{
		Log: c.newLog(env.Err), Retention: time.Duration(c.KeepDays) * 24 * time.Hour, Region: c.Region,
		NoWebRTC: c.NoWebRTC, CheckAddress: true,
		Limits: relay.Limits{
			Clients: c.MaxClients, ClientsPerAddress: c.MaxClientsPerAddress, Rooms: c.MaxRooms, Spectators: c.MaxSpectators,
			HandshakesPerSecond: c.HandshakeRate, EntriesPerSecond: c.EntryRate, PacketsPerSecond: c.PacketRate, MessagesPerSecond: c.MessageRate,
			PackBytes: cmp.Or(c.MaxPackMiB<<20, -1),
		},
	}
	if config.Password, err = c.password(); err != nil {
		return config, err
	}
	if config.TrustedProxies, err = c.proxies(); err != nil {
		return config, err
	}
	if err := program.setFlags(c.Own); err != nil {
		return config, err
	}
	if err := program.complete(&config); err != nil {
		return config, err
	}
	return config, errors.Join(c.checkDB(), netplay.CheckAddress(c.Listen), netplay.CheckAddress(c.Admin))
}

// advertised is where the other relays send players.
func (c *serveCommand) advertised(listening net.Addr) (string, error) {
	if c.Advertise != "" || c.DB == "" {
		return c.Advertise, nil
	}
	host, port, _ := net.SplitHostPort(listening.String())
	if !net.ParseIP(host).IsUnspecified() {
		return listening.String(), nil
	}
	name, err := os.Hostname()
	if err != nil {
		return "", fmt.Errorf("%w; give this relay's public address with --advertise", err)
	}
	return net.JoinHostPort(name, port), nil
}

func (c *serveCommand) listenTLS(source *certificate) (net.Listener, error) {
	if _, err := source.get(nil); err != nil {
		return nil, cli.Usage(err)
	}
	listener, err := tls.Listen("tcp", c.TLS, &tls.Config{GetCertificate: source.get, MinVersion: tls.VersionTLS12})
	if err != nil {
		return nil, fmt.Errorf("%w; choose another with --tls", err)
	}
	return listener, nil
}

func (c *serveCommand) serve(env *cli.Env, config relay.Config) error {
	admin, err := net.Listen("tcp", c.Admin)
	if err != nil {
		return fmt.Errorf("%w; choose another with --admin", err)
	}
	defer admin.Close() //nolint:errcheck // the process is ending
	var secure net.Listener
	source := &certificate{certFile: c.TLSCert, keyFile: c.TLSKey}
	if c.TLS != "" {
		if secure, err = c.listenTLS(source); err != nil {
			return err
		}
	}
	udp, tcp, err := relay.Listen(c.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another with --listen", err)
	}
	if config.Address, err = c.advertised(tcp.Addr()); err != nil {
		return cli.Usage(err)
	}
	server, err := relay.Start(config, udp, tcp)
	if err != nil {
		return cli.Usage(err)
	}
	go serveAdmin(admin, server.Stats, server.AdminPages(c.AdminPassword))
	log := server.Log().With("listen", tcp.Addr().String(), "admin", admin.Addr().String(), "key", fmt.Sprintf("%x", server.Key()))
	source.log = server.Log()
	if secure != nil {
		server.Serve(secure)
		log = log.With("tls", secure.Addr().String())
	}
	if config.Address != "" {
		log = log.With("advertise", config.Address)
	}
	if !c.NoLAN {
		machine, _ := os.Hostname() // without a name, a search shows the address
		for _, game := range gameNames(config.Games) {
			go lan.Announce(env.Context, game, lan.Service{Relay: true, Name: cmp.Or(c.Region, machine), Address: tcp.Addr().String()})
		}
	}
	log.Info("serving", "private", config.Password != "")
	c.noteDatabase(server.Log())
	for {
		select {
		case <-c.hangUps:
			source.reload()
		case <-env.Context.Done():
			return c.drain(env, server)
		}
	}
}

func (c *serveCommand) drain(env *cli.Env, server *relay.Server) error {
	server.Log().Info("draining", "matches", server.Stats().Matches, "deadline", c.Drain.String())
	deadline, cancel := context.WithTimeout(context.Background(), c.Drain)
	defer cancel()
	err := server.Shutdown(deadline)
	stats := server.Stats()
	result := serveResult{stats.Forwarded, stats.RecordingsLost, stats.ResultsLost, errors.Is(err, context.DeadlineExceeded)}
	if result.CutShort {
		err = nil // keeping to the deadline is the job
	}
	if err == nil && result.ResultsLost > 0 {
		err = fmt.Errorf("%d results are in neither the database nor the spool; the log has the causes", result.ResultsLost)
	}
	if lost := stats.Faults["data"]; err == nil && lost != nil {
		err = fmt.Errorf("the data folder was deleted or replaced while the relay served, and what it held is lost: %w", lost)
	}
	reportErr := cli.Report(env, result, "")
	if errors.Is(reportErr, errBlocked) { // as with a blocked log, no result is lost by it
		env.Logf("standard output is blocked, so the last line was not written")
		return err
	}
	return errors.Join(reportErr, err)
}
