//go:build !linux

package carrier

import "net"

type sendScratch struct{}

func newBatchedSocket(*net.UDPConn) systemSocket { return nil }
