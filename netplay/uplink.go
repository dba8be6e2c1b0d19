package netplay

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const uploadSpacing = 200 * time.Millisecond

// uplink keeps a match's inputs in the journal, and gives the relay its copy of them. A direct path
// bypasses the relay, which would otherwise have nothing to referee, show or rejoin from.
type uplink struct {
	relay   *Relay
	docket  *docket
	journal *journal
	// began is the one that uploaded counts from. A relay that has started anew sends another.
	began    *wire.Began
	inputs   []rollback.Input
	uploaded int
	uploadAt time.Duration
	rushed   int
	live     []byte
}

// add is the session's Journal.
func (u *uplink) add(_ rollback.Frame, _ rollback.Player, input rollback.Input) {
	u.journal.add(input)
	u.inputs = append(u.inputs, input)
}

// follow reports whether the relay has taken the match up anew, and so may have lost what we said.
func (u *uplink) follow(began *wire.Began) bool {
	if began == u.began {
		return false
	}
	u.began, u.uploaded, u.uploadAt = began, min(int(began.Uploaded), len(u.inputs)), 0
	return true
}

func (u *uplink) update() {
	if u.relay.now() >= u.uploadAt {
		u.flush()
	}
}

func (u *uplink) flush() {
	for u.uploaded < len(u.inputs) && u.tell(wire.Message{Inputs: wire.NewInputs(u.inputs, u.uploaded)}) {
		u.uploaded = min(u.uploaded+wire.MaxInputsFrames, len(u.inputs))
		u.uploadAt = u.relay.now() + uploadSpacing
	}
}

func (u *uplink) tell(message wire.Message) bool { return u.relay.tell(u.docket, u.began, message) }

// rush sends the newest inputs outside the stream, for an opponent who takes them from the relay alone.
func (u *uplink) rush() {
	if u.rushed == len(u.inputs) {
		return
	}
	u.rushed = len(u.inputs)
	u.live = wire.NewInputs(u.inputs, max(len(u.inputs)-wire.LiveFrames, 0)).AppendLive(u.live[:0], u.began.ID)
	u.relay.locked(func() {
		if u.relay.err == nil {
			u.relay.seal(wire.KindLive, u.live)
		}
	})
}

func (u *uplink) sum(sum wire.Sum) {
	if int(sum.Frames) > u.uploaded {
		u.flush()
	}
	u.tell(wire.Message{Sum: &sum})
}

func (u *uplink) claim(result rollback.Result) {
	u.flush()
	u.tell(wire.Message{End: wire.NewEnd(result)})
}

func (u *uplink) close() {
	u.journal.discard()
	u.relay.locked(u.docket.close)
}
