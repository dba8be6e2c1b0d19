package load

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

const (
	handshakeTime  = 10 * time.Second
	handshakeRetry = 250 * time.Millisecond
	// bareHeaderBytes makes a bare forwarder's datagrams as long as a relay's. The first four are the
	// sender's number, and its opponent's differs from that in the lowest bit.
	bareHeaderBytes = wire.MaxDatagramBytes - wire.MaxPayloadBytes
)

// link is a client's socket and its secure channel, which is nil with a bare forwarder.
type link struct {
	socket  *net.UDPConn
	number  uint32
	channel *wire.Channel
	stream  *wire.Stream
	finish  []byte // until the relay has been heard
	out     []byte
}

// open gives each client one of 256 loopback addresses where it can, since a relay limits those of one address.
func (l *link) open(target *net.UDPAddr) (err error) {
	if target.IP.IsLoopback() && target.IP.To4() != nil {
		if l.socket, err = net.DialUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 1, byte(l.number))}, target); err == nil {
			return nil
		}
	}
	l.socket, err = net.DialUDP("udp", nil, target)
	return err
}

func (l *link) shakeHands() (signingKey []byte, err error) {
	identity, err := wire.NewIdentity(netplay.NewKey())
	if err != nil {
		return nil, err
	}
	dialer, err := wire.NewDialer(identity)
	buffer := make([]byte, wire.MaxDatagramBytes)
	for giveUpAt := time.Now().Add(handshakeTime); err == nil && l.channel == nil; {
		if time.Now().After(giveUpAt) {
			return nil, fmt.Errorf("no answer from a relay at %v in %v: check the address, and that UDP gets through", l.socket.RemoteAddr(), handshakeTime)
		}
		_, _ = l.socket.Write(dialer.Init()) // as if lost
		err = l.socket.SetReadDeadline(time.Now().Add(handshakeRetry))
		size, readErr := l.socket.Read(buffer)
		if readErr != nil && !errors.Is(readErr, os.ErrDeadlineExceeded) {
			time.Sleep(handshakeRetry) // nothing listens yet
		} else if !dialer.TakeCookie(buffer[:size]) {
			l.channel, l.finish, _ = dialer.Complete(buffer[:size]) // or else it is tried again
		}
	}
	l.stream = wire.NewStream(wire.MaxMessageBytes, func(payload []byte) { l.send(wire.KindStream, payload) })
	return identity.SigningKey(), errors.Join(err, l.socket.SetReadDeadline(time.Time{}))
}

func (l *link) send(kind wire.Kind, payload []byte) {
	switch {
	case l.channel != nil:
		if l.finish != nil {
			_, _ = l.socket.Write(l.finish) // as if lost
		}
		l.out = l.channel.Encrypt(l.out[:0], kind, payload)
	case kind == wire.KindForward:
		l.out = append(append(binary.LittleEndian.AppendUint32(l.out[:0], l.number), make([]byte, bareHeaderBytes-4)...), payload...)
	default:
		return
	}
	_, _ = l.socket.Write(l.out) // as if lost
}

func (l *link) post(message wire.Message) {
	if data, err := message.Encode(); err == nil && l.stream != nil {
		_ = l.stream.Send(data) // a relay that takes nothing shows as a missing verdict
	}
}

func (l *link) decrypt(out, datagram []byte) (wire.Kind, []byte, error) {
	if l.channel == nil {
		return wire.KindForward, datagram[min(bareHeaderBytes, len(datagram)):], nil
	}
	payload, _, err := l.channel.Decrypt(out, datagram)
	if err == nil {
		l.finish = nil
	}
	return wire.KindOf(datagram), payload, err
}
