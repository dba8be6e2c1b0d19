package relay

import (
	"sync"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/gate"
	"github.com/backstep/backstep/relay/internal/lobby"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/session"
)

const sweepTicks = int(referee.SweepSpacing / wire.StreamTick)

// lobbyLoop is the lobby's goroutine. It owns the sessions, the lobby and all the parts behind it. Other
// goroutines reach those only through do.
type lobbyLoop struct {
	sessions *session.Table
	lobby    *lobby.Lobby
	packets  <-chan gate.Packet

	calls             chan func()
	stopping, stopped chan struct{}
	// afterStop takes the goroutine's place once that has ended, so that Stats still works.
	afterStop sync.Mutex
}

func newLobbyLoop(packets <-chan gate.Packet) *lobbyLoop {
	return &lobbyLoop{packets: packets, calls: make(chan func()), stopping: make(chan struct{}), stopped: make(chan struct{})}
}

// do runs a function on the lobby's goroutine, and waits for it.
func (l *lobbyLoop) do(call func()) {
	done := make(chan struct{})
	select {
	case l.calls <- func() { call(); close(done) }:
		<-done
	case <-l.stopped:
		l.afterStop.Lock()
		defer l.afterStop.Unlock()
		call()
	}
}

func (l *lobbyLoop) stop() {
	close(l.stopping)
	<-l.stopped
}

// run lets a packet wake it only once between two ticks, and leaves the rest for the next tick. So an idle
// relay answers at once, and a busy one does not pay for waking up for every upload.
func (l *lobbyLoop) run() {
	defer close(l.stopped)
	ticker := time.NewTicker(wire.StreamTick)
	defer ticker.Stop()
	packets := l.packets
	for ticks := 0; ; l.sessions.Flush() {
		select {
		case <-l.stopping:
			return
		case call := <-l.calls:
			call()
		case packet := <-packets:
			l.sessions.Receive(time.Now(), packet)
			l.receiveWaiting()
			packets = nil
		case <-ticker.C:
			ticks++
			if busy := l.receiveWaiting(); !busy {
				packets = l.packets
			}
			l.tick(time.Now(), ticks)
		}
	}
}

// receiveWaiting reports whether any packet was waiting.
func (l *lobbyLoop) receiveWaiting() bool {
	now, waiting := time.Now(), len(l.packets)
	for range waiting {
		l.sessions.Receive(now, <-l.packets)
	}
	return waiting > 0
}

func (l *lobbyLoop) tick(now time.Time, ticks int) {
	if ticks%sweepTicks == 0 {
		l.sessions.Sweep(now)
		l.lobby.Sweep(now)
	}
	l.sessions.Tick(now)
}
