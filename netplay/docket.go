package netplay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

// beginTime outlasts the time for which a relay keeps one player's Begin.
const beginTime = 15 * time.Second

// docket is what has passed between us and the relay about one match. The Relay's lock guards it,
// but theirs is only ever appended to or replaced, so a copy of the slice may be read without.
type docket struct {
	number  int
	opening []byte
	began   *wire.Began // the latest, which says where uploads go on from
	// attached is set while the relay is known to have the match, and so can take messages about it.
	attached bool
	// closed is set once it has nothing more to say.
	closed    bool
	fresh     bool // this process has not played it yet
	theirs    []rollback.Input
	agreed    int32
	ruling    *wire.Ruling
	adopted   int
	dismissed bool
	verdict   *wire.Verdict
}

func (d *docket) running() bool { return d != nil && d.began != nil && d.began.ID != "" && !d.closed }

func (d *docket) ticket(request int) *wire.Return {
	d.attached = false
	return &wire.Return{Request: request, Ticket: d.began.Ticket, Opening: d.opening, Fresh: d.fresh, Agreed: d.agreed, Ruling: d.adopted}
}

func (d *docket) close() {
	if d != nil {
		d.closed = true
	}
}

func (r *Relay) takeMatchMessage(message wire.Message) {
	d := r.place.match
	switch {
	case message.Began != nil && message.Began.Refusal != "" && d.running() && message.Began.Match == d.number:
		r.fail(fmt.Errorf("%w: the relay refused a match that had begun: %s", ErrDisconnected, message.Began.Refusal))
	case message.Began != nil && d != nil && !d.closed && message.Began.Match == d.number:
		d.began, d.attached, d.theirs, d.ruling = message.Began, true, nil, nil
	case message.Began != nil && message.Began.ID != "":
		r.post(wire.Message{End: &wire.End{Outcome: rollback.OutcomeDisconnected}}) // we have given up on it
	case !d.running():
	case message.Inputs != nil:
		d.extend(message.Inputs)
	case message.Agreed != nil:
		d.agreed = max(d.agreed, message.Agreed.Frames)
	case message.Ruling != nil:
		d.ruling = message.Ruling
	case message.Dismissed != nil:
		d.dismissed = true
	case message.Verdict != nil && message.Verdict.ID == d.began.ID:
		d.verdict, d.closed = message.Verdict, true
	}
}

func (d *docket) extend(inputs *wire.Inputs) {
	if len(d.theirs) < replay.MaxFrames {
		d.theirs = inputs.Extend(d.theirs)
	}
}

func (r *Relay) takeLive(payload []byte) error {
	d := r.place.match
	if !d.running() {
		return errStale
	}
	inputs, err := wire.ParseLive(payload, d.began.ID)
	if err == nil {
		d.extend(inputs)
	}
	return err
}

// begin tells the relay what we are about to play, and waits until the opponent has told it the same.
// Were play to start first, a player could later disown a match that they were losing.
func (r *Relay) begin(ctx context.Context, c *Conn, header replay.Header, begin wire.Begin) (*docket, *wire.Began, error) {
	var opening bytes.Buffer
	if _, err := replay.NewWriter(&opening, header); err != nil {
		return nil, nil, err
	}
	if opening.Len() > wire.MaxOpeningBytes {
		return nil, nil, fmt.Errorf("netplay: the gameplay data is %d bytes compressed, and a relay takes %d", opening.Len(), wire.MaxOpeningBytes)
	}
	begin.Opening = opening.Bytes()
	d := &docket{number: begin.Match, opening: begin.Opening}
	waiting, cancel := context.WithTimeout(ctx, beginTime)
	defer cancel()
	_ = r.await(waiting, func() bool { return r.welcomed }) // a new connection's features; the next wait reports any failure
	r.locked(func() {
		r.place.match.close()
		r.place.match = d
		begin.Rules = r.features.Rules(header.Rules)
		r.post(wire.Message{Begin: &begin})
	})

	err := r.awaitPlace(waiting, func() bool {
		return d.began != nil || r.peer != c || r.place.room == nil || r.place.room.Pairing == 0
	})
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case d.began != nil && d.began.Refusal == "":
		return d, d.began, nil
	case d.began != nil:
		err = fmt.Errorf("%w: %s", ErrRefused, d.began.Refusal)
	case err == nil:
		err = errOpponentLeft
	case ctx.Err() == nil && errors.Is(err, context.DeadlineExceeded):
		err = errNoOpponent
	}
	if r.place.match == d {
		r.place.match = nil
	}
	return nil, nil, err
}

// tell posts a message about the match, and reports whether the relay could take one.
func (r *Relay) tell(d *docket, began *wire.Began, message wire.Message) (told bool) {
	r.locked(func() {
		if told = d.attached && d.began == began && r.place.match == d; told {
			r.post(message)
		}
	})
	return told
}
