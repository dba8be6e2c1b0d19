//go:build unix

package pgtest

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// poolerSettings are PgBouncer's defaults, but that it tries an absent server again sooner.
const poolerSettings = `[databases]
* = host=127.0.0.1 port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
pool_mode = session
auth_type = plain
auth_file = %s
server_login_retry = 1
`

// Pooler starts PgBouncer in session mode, which ends with the test. It returns the way through it to one of the
// server's databases.
func (s *Server) Pooler(tb testing.TB, database string) (url string) {
	tb.Helper()
	program, err := exec.LookPath("pgbouncer")
	if err != nil {
		program = "/usr/sbin/pgbouncer"
	}
	port := freePort(tb)
	users, settings := filepath.Join(s.dir, port+".users"), filepath.Join(s.dir, port+".ini")
	require.NoError(tb, os.WriteFile(users, fmt.Appendf(nil, "%q %q\n", "backstep", s.password), 0o644))
	require.NoError(tb, os.WriteFile(settings, fmt.Appendf(nil, poolerSettings, s.port, port, users), 0o644))
	command := exec.CommandContext(tb.Context(), program, settings)
	command.SysProcAttr = &syscall.SysProcAttr{Credential: s.owner}
	require.NoError(tb, command.Start(), "PgBouncer is not installed; run .ci/system-packages")
	tb.Cleanup(func() { _ = command.Wait() }) // it has been killed
	require.Eventually(tb, func() bool {
		conn, err := net.Dial("tcp", "127.0.0.1:"+port)
		return err == nil && conn.Close() == nil
	}, startTime, 20*time.Millisecond, "PgBouncer does not answer")
	return strings.Replace(database, ":"+s.port+"/", ":"+port+"/", 1)
}
