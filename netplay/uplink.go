package netplay

import (
	"bytes"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const uploadSpacing = 200 * time.Millisecond

// uplink keeps a match's inputs in the journal, and gives the relay its copy of them. A direct path
// bypasses the relay, which would otherwise have nothing for spectators or a player who rejoins.
type uplink struct {
	relay    *Relay
	journal  *journal
	made     int32 // inputs so far
	pending  wire.Inputs
	uploadAt time.Duration
	sumsFrom rollback.Frame
}

func (r *Relay) beginUplink(header replay.Header, number int, frames rollback.Frame) (*uplink, error) {
	var opening bytes.Buffer
	if _, err := replay.NewWriter(&opening, header); err != nil {
		return nil, err
	}
	if opening.Len() > wire.MaxOpeningBytes {
		return nil, fmt.Errorf("netplay: the gameplay data is %d bytes compressed, and a relay takes %d", opening.Len(), wire.MaxOpeningBytes)
	}
	begin := wire.Begin{ID: header.MatchID, Opening: opening.Bytes(), Frames: int32(frames)}
	r.send(wire.Message{Begin: &begin})
	return &uplink{relay: r, journal: createJournal(r.config.Journal, journalHead{Begin: begin, Match: number})}, nil
}

// add is the session's Journal.
func (u *uplink) add(_ rollback.Frame, _ rollback.Player, input rollback.Input) {
	u.journal.add(input)
	u.queue(input)
}

func (u *uplink) queue(input rollback.Input) {
	u.pending.Add(1, input)
	if u.made++; u.made-u.pending.First == wire.MaxInputsFrames {
		u.flush()
	}
}

func (u *uplink) update(urgent bool) {
	if urgent || u.relay.now() >= u.uploadAt {
		u.flush()
	}
}

func (u *uplink) flush() {
	if len(u.pending.Runs) > 0 {
		u.relay.send(wire.Message{Inputs: &u.pending})
		u.pending = wire.Inputs{First: u.made, Runs: u.pending.Runs[:0]}
		u.uploadAt = u.relay.now() + uploadSpacing
	}
}

// sum gives the relay the checksums that its recording needs.
func (u *uplink) sum(frames rollback.Frame, checksum uint64) {
	if frames%wire.SumFrames != 0 || frames < u.sumsFrom {
		return
	}
	if int32(frames) > u.pending.First {
		u.flush()
	}
	u.relay.send(wire.Message{Sum: &wire.Sum{Frames: int32(frames), Checksum: checksum}})
}

func (u *uplink) end(result rollback.Result) {
	u.flush()
	u.relay.send(wire.Message{End: wire.NewEnd(result)})
	u.journal.discard()
}
