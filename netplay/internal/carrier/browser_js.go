package carrier

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"syscall/js"

	"github.com/backstep/backstep/netplay/wire"
)

// browserQueuePackets is how many received datagrams may wait. A page that has been held up gets them all at once.
const browserQueuePackets = 1024

var errNotOpen = errors.New("the browser's connection has closed")

// browserChannel is a Carrier on a browser's WebSocket or RTCDataChannel, which have the same methods and events.
type browserChannel struct {
	object js.Value
	via    Via
	// maxBufferedBytes is how much may wait in the browser to be sent.
	maxBufferedBytes int

	incoming       chan []byte
	opened, closed chan struct{}
	closing        sync.Once
	// cleanUps undo each listen, and close what else belongs to the channel.
	cleanUps []func()
}

func newBrowserChannel(object js.Value, via Via, maxBufferedBytes int) *browserChannel {
	c := &browserChannel{
		object: object, via: via, maxBufferedBytes: maxBufferedBytes,
		incoming: make(chan []byte, browserQueuePackets), opened: make(chan struct{}), closed: make(chan struct{}),
	}
	object.Set("binaryType", "arraybuffer")
	markOpen := sync.OnceFunc(func() { close(c.opened) })
	c.listen(object, "open", func(js.Value) { markOpen() })
	c.listen(object, "message", c.takeMessage)
	c.listen(object, "close", func(js.Value) { _ = c.Close() }) // it never fails
	return c
}

// listen handles an event until Close. The handler must not block.
func (c *browserChannel) listen(target js.Value, event string, handle func(event js.Value)) {
	handler := js.FuncOf(func(_ js.Value, args []js.Value) any {
		handle(args[0])
		return nil
	})
	target.Call("addEventListener", event, handler)
	c.cleanUps = append(c.cleanUps, func() {
		target.Call("removeEventListener", event, handler)
		handler.Release()
	})
}

func (c *browserChannel) takeMessage(event js.Value) {
	data := event.Get("data")
	if data.Type() != js.TypeObject { // text, which no relay sends
		return
	}
	bytes := js.Global().Get("Uint8Array").New(data)
	datagram := make([]byte, min(bytes.Length(), wire.MaxDatagramBytes+1)) // one byte more shows that it was too long
	js.CopyBytesToGo(datagram, bytes)
	select {
	case c.incoming <- datagram:
	default:
	}
}

// awaitOpen has the channel close when ctx ends, or if it is not open by the time that dialing does.
func (c *browserChannel) awaitOpen(ctx, dialing context.Context) (Carrier, error) {
	select {
	case <-c.opened:
		context.AfterFunc(ctx, func() { _ = c.Close() }) // it never fails
		return c, nil
	case <-c.closed:
		return nil, errNotOpen
	case <-dialing.Done():
		return nil, errors.Join(dialing.Err(), c.Close())
	}
}

// Send implements Carrier.
func (c *browserChannel) Send(datagram []byte, _ net.Addr) error {
	if c.object.Get("bufferedAmount").Int() > c.maxBufferedBytes {
		return errQueueFull
	}
	bytes := js.Global().Get("Uint8Array").New(len(datagram))
	js.CopyBytesToJS(bytes, datagram)
	return catch(func() { c.object.Call("send", bytes) })
}

// Receive implements Carrier.
func (c *browserChannel) Receive(deliver func(datagram []byte, from net.Addr)) error {
	for {
		select {
		case datagram := <-c.incoming:
			deliver(datagram, c.via)
		case <-c.closed:
			for range len(c.incoming) { // the relay's last words may be among them
				deliver(<-c.incoming, c.via)
			}
			return errNotOpen
		}
	}
}

// Close implements Carrier. It gives no status code: a browser throws on nearly all, and leaves the socket open.
func (c *browserChannel) Close() error {
	c.closing.Do(func() {
		close(c.closed)
		c.object.Call("close")
		for _, cleanUp := range c.cleanUps {
			cleanUp()
		}
	})
	return nil
}

// catch returns what JavaScript throws during the call.
func catch(call func()) (err error) {
	defer func() {
		switch thrown := recover().(type) {
		case nil:
		case js.Error:
			err = thrown
		default:
			panic(thrown)
		}
	}()
	call()
	return nil
}

// await waits for a promise. It may not be called from an event's handler.
func await(ctx context.Context, promise js.Value) error {
	settled := make(chan error, 1)
	var resolve, reject js.Func
	settle := func(err error) any {
		settled <- err
		resolve.Release()
		reject.Release()
		return nil
	}
	resolve = js.FuncOf(func(js.Value, []js.Value) any { return settle(nil) })
	reject = js.FuncOf(func(_ js.Value, args []js.Value) any {
		return settle(fmt.Errorf("the browser refused: %v", args[0].Call("toString")))
	})
	promise.Call("then", resolve, reject)
	select {
	case err := <-settled:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
