//go:build !linux && !js

package lan

import "golang.org/x/net/ipv4"

// ignoreUnicast does nothing: only Linux has a filter for sockets.
func ignoreUnicast(*ipv4.PacketConn) {}
