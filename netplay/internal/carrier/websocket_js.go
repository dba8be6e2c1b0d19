package carrier

import "github.com/coder/websocket"

// dialOptions has nothing to set: the browser makes the connection.
func dialOptions(DialTCP) *websocket.DialOptions { return nil }
