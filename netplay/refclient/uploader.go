package refclient

import (
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const uploadSpacing = 200 * time.Millisecond

// uploader gives the relay its copy of our inputs. A direct path bypasses the relay, which would
// otherwise have nothing to referee, show or rejoin from.
type uploader struct {
	relay Relay
	// began is the one that uploaded counts from.
	began    *wire.Began
	inputs   []rollback.Input
	uploaded int
	uploadAt time.Duration
	liveSent int // how many inputs there were at the last Live packet
	live     []byte
}

// restart goes on from as many inputs as the relay says that it has.
func (u *uploader) restart(began *wire.Began) {
	u.began, u.uploaded, u.uploadAt = began, min(int(began.Uploaded), len(u.inputs)), 0
}

func (u *uploader) post(message wire.Message) bool { return u.relay.Post(u.began, message) }

func (u *uploader) flushIfDue(now time.Duration) {
	if now >= u.uploadAt {
		u.flush(now)
	}
}

func (u *uploader) flush(now time.Duration) {
	for u.uploaded < len(u.inputs) {
		if !u.post(wire.Message{Inputs: wire.NewInputs(u.inputs, u.uploaded)}) {
			return
		}
		u.uploaded = min(u.uploaded+wire.MaxInputsFrames, len(u.inputs))
		u.uploadAt = now + uploadSpacing
	}
}

// sendLive sends the newest inputs outside the stream, for an opponent who takes them from the relay alone.
func (u *uploader) sendLive() {
	if u.liveSent == len(u.inputs) {
		return
	}
	u.liveSent = len(u.inputs)
	u.live = wire.NewInputs(u.inputs, max(len(u.inputs)-wire.LiveFrames, 0)).AppendLive(u.live[:0], u.began.ID)
	u.relay.SendLive(u.live)
}

// postSum sends a checksum, after the inputs that led to it.
func (u *uploader) postSum(now time.Duration, sum wire.Sum) {
	if int(sum.Frames) > u.uploaded {
		u.flush(now)
	}
	u.post(wire.Message{Sum: &sum})
}

// postEnd sends our result, after all our inputs.
func (u *uploader) postEnd(now time.Duration, result rollback.Result) {
	u.flush(now)
	u.post(wire.Message{End: wire.NewEnd(result)})
}
