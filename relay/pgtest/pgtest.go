//go:build unix

// Package pgtest runs a PostgreSQL server for a test, in a temporary folder and on loopback.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const startTime = time.Minute

// Server is a PostgreSQL server. Stop, Crash and Start are for one goroutine at a time.
type Server struct {
	// URL names an empty database, and holds a password.
	URL string

	tb                       testing.TB
	bin, dir, port, password string
	owner                    *syscall.Credential // nil unless the test runs as root
	process                  *os.Process
	exited                   chan struct{}
}

// New starts a server, which ends with the test.
func New(tb testing.TB) *Server {
	tb.Helper()
	dir, err := os.MkdirTemp("", "pgtest") //nolint:usetesting // another user cannot enter the test's own folder
	require.NoError(tb, err)
	s := &Server{tb: tb, bin: findPrograms(tb), dir: dir, port: freePort(tb), password: rand.Text()}
	tb.Cleanup(func() {
		s.Crash()
		require.NoError(tb, os.RemoveAll(dir))
	})
	s.URL = s.url("postgres")
	passwordFile := filepath.Join(dir, "password")
	require.NoError(tb, os.WriteFile(passwordFile, []byte(s.password), 0o600))
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root
		s.owner = nobody(tb)
		for _, path := range []string{dir, passwordFile} {
			require.NoError(tb, os.Chown(path, int(s.owner.Uid), int(s.owner.Gid)))
		}
	}
	out, err := s.command("initdb", "-D", "data", "-U", "backstep", "-A", "password", "--pwfile", passwordFile, "-E", "UTF8", "--no-locale", "--no-sync").CombinedOutput()
	require.NoError(tb, err, "%s", out)
	s.Start()
	return s
}

func findPrograms(tb testing.TB) string {
	tb.Helper()
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1])
	}
	path, err := exec.LookPath("initdb")
	require.NoError(tb, err, "PostgreSQL is not installed; run .ci/system-packages")
	return filepath.Dir(path)
}

func freePort(tb testing.TB) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	require.NoError(tb, listener.Close())
	return strconv.Itoa(int(listener.Addr().(*net.TCPAddr).AddrPort().Port()))
}

func nobody(tb testing.TB) *syscall.Credential {
	tb.Helper()
	account, err := user.Lookup("nobody")
	require.NoError(tb, err)
	var credential syscall.Credential
	_, err = fmt.Sscan(account.Uid+" "+account.Gid, &credential.Uid, &credential.Gid)
	require.NoError(tb, err)
	return &credential
}

func (s *Server) url(database string) string {
	return fmt.Sprintf("postgres://backstep:%s@127.0.0.1:%s/%s?sslmode=disable", s.password, s.port, database)
}

func (s *Server) command(name string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(s.bin, name), args...)
	command.Dir, command.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: s.owner}
	return command
}

// Start starts a stopped server on the same port, and waits until it answers.
func (s *Server) Start() {
	s.tb.Helper()
	var log strings.Builder
	command := s.command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", s.port, "-k", "", "-c", "fsync=off", "-c", "max_connections=200")
	command.Stderr = &log
	require.NoError(s.tb, command.Start())
	exited := make(chan struct{})
	s.process, s.exited = command.Process, exited
	go func() {
		_ = command.Wait() // an early exit is reported below, with the log
		close(exited)
	}()
	for deadline := time.Now().Add(startTime); s.exec("SELECT 1") != nil; {
		select {
		case <-exited:
			require.FailNow(s.tb, "PostgreSQL did not start", log.String())
		case <-time.After(20 * time.Millisecond):
			require.True(s.tb, time.Now().Before(deadline), "PostgreSQL does not answer")
		}
	}
}

// Stop shuts the server down, ending every connection.
func (s *Server) Stop() { s.end(syscall.SIGINT) }

// Crash ends the server at once, so that it must recover when it starts.
func (s *Server) Crash() { s.end(syscall.SIGQUIT) }

func (s *Server) end(signal os.Signal) {
	if s.process != nil {
		_ = s.process.Signal(signal) // it may have ended by itself
		<-s.exited
		s.process = nil
	}
}

// Database makes another empty database, and returns its URL.
func (s *Server) Database(tb testing.TB) string {
	tb.Helper()
	name := "test_" + strings.ToLower(rand.Text())
	require.NoError(tb, s.exec("CREATE DATABASE "+name))
	return s.url(name)
}

func (s *Server) exec(query string) error {
	ctx, cancel := context.WithTimeout(context.Background(), startTime)
	defer cancel()
	conn, err := pgx.Connect(ctx, s.URL)
	if err != nil {
		return err
	}
	defer conn.Close(ctx) //nolint:errcheck // the statement's error is the one that matters
	_, err = conn.Exec(ctx, query)
	return err
}
