// Package framecodec encodes a group's closed frames, for packets and for replays. It is exported because both
// need it. Its bytes are promised to later releases; its Go names are not.
//
// Frames follow each other with no count. Numbers are uvarints, and a string is its length and its bytes.
//
//	changes   a bit for each seat whose input differs from the frame before, from bit 1; bit 0 if joins and commands follow
//	inputs    for each such seat, the two inputs XORed, and rotated left by one bit so that Absent is cheap
//	joins     their number, then for each the seat, the name and the choice
//	commands  their number, then for each the seat and the data
//
// Before the first frame, every seat counts as Absent.
package framecodec

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/backstep/backstep/rollback"
)

const (
	// MaxNameRunes bounds a Join's name.
	MaxNameRunes = 32
	// MaxCommands is the most in a frame.
	MaxCommands = 4
)

// ErrDamaged is the only error of Parse.
var ErrDamaged = errors.New("its frames are malformed")

type inputs [rollback.MaxGroupSeats]rollback.Input

func emptySeats() (seats inputs) {
	for seat := range seats {
		seats[seat] = rollback.Absent
	}
	return seats
}

// Append encodes the frames. Equal frames always give equal bytes.
func Append(out []byte, frames []rollback.GroupFrame) []byte {
	last := emptySeats()
	for _, frame := range frames {
		changes := uint64(min(len(frame.Joins)+len(frame.Commands), 1))
		for seat, input := range frame.Inputs {
			if input != last[seat] {
				changes |= 2 << seat
			}
		}
		out = binary.AppendUvarint(out, changes)
		for seat, input := range frame.Inputs {
			if input != last[seat] {
				out = binary.AppendUvarint(out, bits.RotateLeft64(uint64(input^last[seat]), 1))
				last[seat] = input
			}
		}
		if changes&1 != 0 {
			out = appendJoinsAndCommands(out, frame)
		}
	}
	return out
}

func appendJoinsAndCommands(out []byte, frame rollback.GroupFrame) []byte {
	out = append(out, byte(len(frame.Joins)))
	for _, join := range frame.Joins {
		out = appendString(appendString(append(out, byte(join.Player)), join.Name), join.Choice)
	}
	out = append(out, byte(len(frame.Commands)))
	for _, command := range frame.Commands {
		out = appendString(append(out, byte(command.Player)), command.Data)
	}
	return out
}

func appendString[T string | []byte](out []byte, text T) []byte {
	return append(binary.AppendUvarint(out, uint64(len(text))), text...)
}

// Parse decodes up to maxFrames frames of a group with that many seats, from bytes that need not be trusted.
// The result does not refer to them.
func Parse(data []byte, seats, maxFrames int) ([]rollback.GroupFrame, error) {
	const typicalFrames = 8
	if seats < 1 || seats > rollback.MaxGroupSeats {
		return nil, ErrDamaged
	}
	r := reader{rest: data, seats: seats}
	frames := make([]rollback.GroupFrame, 0, min(maxFrames, typicalFrames))
	var room []rollback.Input
	for last := emptySeats(); len(r.rest) > 0; {
		changes := r.number(2<<seats - 1)
		for seat := range seats {
			if changes&(2<<seat) != 0 {
				last[seat] ^= rollback.Input(bits.RotateLeft64(r.number(1<<64-1), -1))
			}
		}
		if len(room) < seats {
			room = make([]rollback.Input, seats*typicalFrames)
		}
		frame := rollback.GroupFrame{Inputs: room[:seats:seats]}
		room = room[copy(frame.Inputs, last[:]):]
		if changes&1 != 0 {
			r.joinsAndCommands(&frame)
		}
		if r.failed || len(frames) == maxFrames {
			return nil, ErrDamaged
		}
		frames = append(frames, frame)
	}
	return frames, nil
}

// Copy returns a frame as Parse would give it, or says which limits one must keep to be encoded.
func Copy(frame rollback.GroupFrame) (rollback.GroupFrame, error) {
	seats := len(frame.Inputs)
	noSeat := func(player rollback.Player) bool { return player < 0 || int(player) >= seats }
	// Append writes these numbers as single bytes, so one that is too large could pass for another.
	if seats <= rollback.MaxGroupSeats && len(frame.Joins) <= seats && len(frame.Commands) <= MaxCommands &&
		!slices.ContainsFunc(frame.Joins, func(join rollback.Join) bool { return noSeat(join.Player) }) &&
		!slices.ContainsFunc(frame.Commands, func(command rollback.Command) bool { return noSeat(command.Player) }) {
		if copies, err := Parse(Append(nil, []rollback.GroupFrame{frame}), seats, 1); err == nil {
			return copies[0], nil
		}
	}
	return rollback.GroupFrame{}, fmt.Errorf("a frame may have 1 to %d seats, as many joins and %d commands, each for one of the seats; "+
		"a choice or command may have %d bytes, and a name %d printable characters", rollback.MaxGroupSeats, MaxCommands, rollback.MaxCommandBytes, MaxNameRunes)
}

type reader struct {
	rest   []byte
	seats  int
	failed bool
}

func (r *reader) number(most uint64) uint64 {
	value, size := binary.Uvarint(r.rest)
	if size <= 0 || value > most {
		r.failed, r.rest = true, nil
		return 0
	}
	r.rest = r.rest[size:]
	return value
}

// bytes returns nil for none, so that a step sees the same on every machine.
func (r *reader) bytes(most int) []byte {
	size := int(r.number(uint64(most)))
	if size == 0 || size > len(r.rest) {
		r.failed = r.failed || size > 0
		return nil
	}
	taken := bytes.Clone(r.rest[:size])
	r.rest = r.rest[size:]
	return taken
}

func (r *reader) seat() rollback.Player { return rollback.Player(r.number(uint64(r.seats - 1))) }

func (r *reader) joinsAndCommands(frame *rollback.GroupFrame) {
	for range r.number(uint64(r.seats)) {
		join := rollback.Join{Player: r.seat(), Name: string(r.bytes(MaxNameRunes * utf8.UTFMax)), Choice: r.bytes(rollback.MaxCommandBytes)}
		r.failed = r.failed || !isName(join.Name)
		frame.Joins = append(frame.Joins, join)
	}
	for range r.number(MaxCommands) {
		frame.Commands = append(frame.Commands, rollback.Command{Player: r.seat(), Data: r.bytes(rollback.MaxCommandBytes)})
	}
}

// isName refuses only characters that no version of Unicode will class otherwise, so that every release agrees.
func isName(text string) bool {
	return utf8.ValidString(text) && utf8.RuneCountInString(text) <= MaxNameRunes && !strings.ContainsFunc(text, unicode.IsControl)
}
