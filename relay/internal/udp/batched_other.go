//go:build !linux

package udp

import "net"

func newBatched(*net.UDPConn) Socket { return nil }
