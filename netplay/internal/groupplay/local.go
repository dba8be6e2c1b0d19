package groupplay

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"io"
	"time"

	"github.com/backstep/backstep/netplay/grouplog"
	"github.com/backstep/backstep/netplay/internal/groupclient"
	"github.com/backstep/backstep/netplay/internal/neterr"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
	"github.com/backstep/backstep/rollback/replay"
)

// Local is a match without a relay.
type Local struct {
	header  replay.Header
	session *rollback.GroupSession
	pacer   pacer
	hitches hitches
	start   time.Time
	origin  time.Duration

	seats    []rollback.Player
	room     wire.GroupRoom
	commands []rollback.Command
	phase    Phase
	left     bool
	// A pause and a load may overlap, and a load may begin before the match does.
	paused, loading bool

	log    grouplog.Log
	digest grouplog.Digest
	rest   []rollback.GroupFrame
}

// NewLocal makes the game, with a player for each name.
func NewLocal(terms wire.GroupTerms, names []string, config Config) (*Local, error) {
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	opening := wire.GroupOpening{ID: hex.EncodeToString(id[:]), Date: time.Now().Unix(), Terms: terms}
	l := &Local{header: opening.Header(config.Game), pacer: pacer{period: terms.Period}, start: time.Now(), phase: Waiting}
	game, err := config.Open(l.header)
	if err != nil {
		return nil, fmt.Errorf("netplay: the group's game cannot be opened: %w", err)
	}
	check := func(frames rollback.Frame, checksum uint64) {
		l.log.SetChecksum(int(frames/wire.BlockFrames), checksum)
	}
	if l.session, err = rollback.NewGroupSession(game, rollback.GroupConfig{Seats: terms.Seats, Check: check}); err != nil {
		return nil, err
	}
	l.session.Limit(rollback.Frame(cmp.Or(terms.Frames, replay.MaxFrames)))
	l.header.Layout = rollback.Fingerprint(game)
	l.room = wire.GroupRoom{Seats: make([]wire.GroupSeat, terms.Seats), Unrefereed: "the match is played without a relay"}
	for seat, name := range names {
		l.seats, l.room.Seats[seat] = append(l.seats, rollback.Player(seat)), wire.GroupSeat{Taken: true, Name: name}
	}
	return l, nil
}

// Update plays the frames that are due. A gap of over maxReads frames is not made up.
func (l *Local) Update(read func(local int) rollback.Input) {
	if _, _, panicked := l.session.Panicked(); panicked {
		l.Leave()
	}
	now := time.Since(l.start)
	if due := l.origin + time.Duration(l.pacer.due)*l.pacer.period; l.phase != Playing || now-due > maxReads*l.pacer.period {
		l.origin += now - due
	}
	timing := groupclient.Timing{Measured: l.phase == Playing, Origin: l.origin, Lead: -l.pacer.wait} // no input has to be early
	l.pacer.update(now, &timing, false)
	if l.phase == Playing {
		l.hitches.note(now+1, l.session.Closed() < l.pacer.due, 0, 0) // a time of 0 would stand for none
	} else {
		l.hitches.newAt = 0
	}
	for l.phase == Playing && l.session.Closed() < l.pacer.due {
		l.closeFrame(read)
		l.session.Advance()
		if result, _ := l.session.Result(); result.Outcome != rollback.OutcomeNone {
			l.phase = Done
		}
	}
}

func (l *Local) closeFrame(read func(local int) rollback.Input) {
	frame := rollback.GroupFrame{Inputs: make([]rollback.Input, len(l.room.Seats))}
	for seat, player := range l.room.Seats {
		frame.Inputs[seat] = rollback.Absent
		if player.Taken {
			frame.Inputs[seat] = present(read(seat))
		}
		if player.Taken && l.session.Closed() == 0 {
			frame.Joins = append(frame.Joins, rollback.Join{Player: rollback.Player(seat), Name: player.Name, Choice: player.Choice})
		}
	}
	if len(l.commands) > 0 && frame.Joins == nil {
		frame.Commands, l.commands = l.commands[:1:1], l.commands[1:]
	}
	l.rest = append(l.rest, frame)
	if len(l.rest) == wire.BlockFrames {
		l.digest, l.rest = l.log.Put(l.log.Complete(), l.digest, framecodec.Append(nil, l.rest)), nil
	}
	l.session.Add(frame)
}

// Next is when the next frame is due.
func (l *Local) Next() time.Time { return l.start.Add(l.pacer.next()) }

// View describes the match.
func (l *Local) View() View {
	view := View{Header: l.header, Phase: l.phase, Frame: l.session.Frame(), Confirmed: l.session.Confirmed(), Seats: l.seats, Room: &l.room}
	view.Result, view.Standings = l.session.Result()
	view.Stats.Elapsed, view.Stats.LongestHitch, view.Stats.Inputs = l.hitches.elapsed, l.hitches.longest, int(view.Frame)*len(l.seats)
	if l.left {
		view.Result.Outcome, view.Result.Frames, view.Err = rollback.OutcomeDisconnected, view.Frame, neterr.ErrLeft
	}
	view.Err = cmp.Or(l.session.Err(), view.Err)
	return view
}

// Leave ends the match.
func (l *Local) Leave() {
	if l.phase != Done {
		l.phase, l.left = Done, true
	}
}

// Ready starts the match.
func (l *Local) Ready(choices [][]byte) {
	if l.phase != Waiting {
		return
	}
	for seat, choice := range choices {
		l.room.Seats[seat].Choice, l.room.Seats[seat].Ready = choice, true
	}
	l.phase, l.origin = Playing, time.Since(l.start)
	l.updateHold()
}

// Command has one put in a frame.
func (l *Local) Command(local int, data []byte) error {
	if len(l.commands) >= wire.MaxWaitingCommands {
		return groupclient.ErrTooManyCommands
	}
	l.commands = append(l.commands, rollback.Command{Player: l.seats[local], Data: data})
	return nil
}

// Pause holds the match, or lets it run.
func (l *Local) Pause(paused bool) {
	l.paused = paused && l.phase != Waiting
	l.updateHold()
}

// Load holds the match until the load is done.
func (l *Local) Load(load wire.GroupLoad) {
	l.loading = !load.Done
	l.updateHold()
}

func (l *Local) updateHold() {
	switch {
	case l.phase == Waiting || l.phase == Done:
	case l.paused:
		l.phase = Paused
	case l.loading:
		l.phase = Loading
	default:
		l.phase = Playing
	}
}

// Chat has no lines.
func (l *Local) Chat() []wire.Chat { return nil }

// WriteReplay writes the match so far.
func (l *Local) WriteReplay(_ context.Context, out io.Writer) error {
	end := wire.NewGroupEnd(l.session.Result())
	if end.Outcome == rollback.OutcomeNone {
		end.Frames = int32(l.session.Closed())
		if len(l.rest) == 0 {
			end.Checksum = l.log.Checksum(l.log.Complete())
		}
	}
	return l.log.WriteReplay(out, l.header, framecodec.Append(nil, l.rest), end)
}
