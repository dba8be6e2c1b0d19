package netplay

import "github.com/coder/websocket"

// dialOptions has nothing to set: the browser makes the connection.
func dialOptions(RelayConfig) *websocket.DialOptions { return nil }
