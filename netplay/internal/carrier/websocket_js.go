package carrier

import (
	"context"
	"syscall/js"

	"github.com/backstep/backstep/netplay/wire"
)

// DialWebSocket has the browser connect to a ws:// or wss:// URL. The connection ends when ctx does.
func DialWebSocket(ctx context.Context, address string, _ DialTCP) (Carrier, error) {
	var socket js.Value
	if err := catch(func() { socket = js.Global().Get("WebSocket").New(address) }); err != nil {
		return nil, err
	}
	dialing, stop := context.WithTimeout(ctx, DialTimeout)
	defer stop()
	return newBrowserChannel(socket, ViaWebSocket, webSocketQueuePackets*wire.MaxDatagramBytes).awaitOpen(ctx, dialing)
}
