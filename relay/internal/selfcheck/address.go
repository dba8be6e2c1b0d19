package selfcheck

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/backstep/backstep/netplay/wire"
)

// ProcessHeader is on the answers of /healthz. Its value is random, and tells one relay's process from another's.
const ProcessHeader = "Backstep-Process"

const answerTime = 2 * time.Second

// Address dials a relay's own public address. It fails if something other than that process answers over TCP, or
// if nothing answers over either TCP or UDP. Players need only one of the two.
func Address(ctx context.Context, address, process string, identity wire.Identity) error {
	answerer, tcpErr := askProcess(ctx, address)
	switch {
	case tcpErr == nil && answerer == process:
		return nil
	case tcpErr == nil && answerer != "":
		return fmt.Errorf("another relay answers at %s", address)
	case tcpErr == nil:
		tcpErr = errors.New("another program answers over TCP")
	}
	if udpErr := askCookie(ctx, address, identity); udpErr != nil {
		return fmt.Errorf("%s is out of reach: %w; %w", address, tcpErr, udpErr)
	}
	return nil
}

func askProcess(ctx context.Context, address string) (process string, err error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, "http://"+address+"/healthz", nil)
	if err != nil {
		return "", err
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	return response.Header.Get(ProcessHeader), response.Body.Close()
}

// askCookie sends a handshake's first packet, which a relay answers without keeping anything.
func askCookie(ctx context.Context, address string, identity wire.Identity) error {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	handshake, err := wire.NewDialer(identity)
	if err != nil {
		return err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "udp", address)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() }) // which also ends the read
	if _, err := conn.Write(handshake.Init()); err != nil {
		return err
	}
	answer := make([]byte, wire.MaxDatagramBytes)
	size, err := conn.Read(answer)
	if err != nil || !handshake.TakeCookie(answer[:size]) {
		return errors.New("no relay answers over UDP")
	}
	return nil
}
