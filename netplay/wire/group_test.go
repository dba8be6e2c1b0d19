package wire

import (
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

func sampleGroupMessages() (messages []Message) {
	id, digest := strings.Repeat("ab", 16), make([]byte, digestBytes)
	terms := GroupTerms{
		Rules: 1, Seats: 2, Period: 10 * time.Millisecond, Frames: 3, Buttons: 4, MinPlayers: 1, NoDropIn: true, MaxPause: 5, MaxLoad: 6,
		Setup: []byte{7}, Data: []byte{8},
	}
	blocks := &GroupBlocks{First: 1, Digest: digest, Data: [][]byte{{2}}, Sums: make([]byte, 8)}
	end := GroupEnd{Outcome: rollback.OutcomeFinished, Winner: 1, Frames: 2, Checksum: 3, Standings: []rollback.Standing{{Place: 1, Score: -4}}}
	for _, group := range []Group{
		{Enter: &GroupEnter{
			Request: 1, Ticket: []byte{2}, Match: id, Queue: true, Code: "A", Names: []string{"Ada"}, Terms: &terms, Checkpoint: []byte{3},
			Blocks: blocks, Again: true, RTTs: RTTs{"a:1": 4},
		}},
		{Opened: &GroupOpened{Layout: 1, State: 2}},
		{Ready: &GroupReady{Choices: [][]byte{{1}}}},
		{Command: &GroupCommand{Tag: 1, Seat: 2, Data: []byte{3}}},
		{Pause: new(false)},
		{Load: &GroupLoad{Frame: 1, Done: true}},
		{WantSnapshot: true},
		{Sum: &GroupSum{Blocks: 1, Checksum: 2}},
		{End: &end},
		{Opening: &GroupOpening{Request: 1, ID: id, Date: 2, Terms: terms}},
		{Room: &GroupRoom{
			Code: "A", Queued: true, Spectators: 1, Notice: "n", Unrefereed: "u",
			Seats: []GroupSeat{{Taken: true, Key: []byte{2}, Name: "Ada", Choice: []byte{3}, Ready: true, Away: true, Pausing: true}},
		}},
		{Began: &GroupBegan{Tag: 1, Seats: []rollback.Player{2}, Ticket: []byte{3}, Epochs: []Epoch{{ID: 4, Blocks: 5}}, Blocks: 6, Digest: digest, Rest: []byte{7}}},
		{Checkpoint: &GroupCheckpoint{Blocks: 1, Token: []byte{2}, Sums: []GroupSum{{Blocks: 1, Checksum: 3}}}},
		{Snapshot: &Snapshot{Frames: 60, Checksum: 1, DeltaBytes: 2}},
		{Verdict: &GroupVerdict{ID: id, Kind: VerdictValid, End: end, Reason: "r", Rest: []byte{1}, Stored: true}},
		{Want: &GroupWant{From: 1, To: 2, Bytes: 3}},
		{Blocks: blocks},
	} {
		messages = append(messages, Message{Group: &group})
	}
	return messages
}

func TestGroupMessagesArePinned(t *testing.T) {
	requirePinned(t, "v1-groups.jsonl", sampleGroupMessages())
}

func TestGroupMessagesBeyondTheirLimitsAreRefused(t *testing.T) {
	for _, text := range []string{
		`{"enter":{"names":["a","b","c","d","e"]}}`,
		`{"enter":{"terms":{"seats":17,"period_ns":16000000}}}`,
		`{"enter":{"terms":{"seats":1,"period_ns":1}}}`,
		`{"command":{"seat":16}}`,
		`{"command":{"seat":0,"data":"` + strings.Repeat("AAAA", 22) + `"}}`,
		`{"want":{"from":2,"to":2}}`,
		`{"want":{"from":0,"to":21601}}`,
		`{"blocks":{"first":0,"data":["AQ=="]}}`,
		`{"began":{"epochs":[]}}`,
		`{"sum":{"blocks":0}}`,
		`{"end":{"outcome":1,"standings":[{"place":17}]}}`,
	} {
		_, err := ParseMessage([]byte(`{"group":` + text + `}`))
		assert.ErrorIs(t, err, ErrDamaged, text)
	}
}

const (
	pinnedGroupInputs = "07010902ac0206028b0100"
	pinnedGroupFrames = "0702090ce807c701ac020600"
)

func TestGroupPacketsArePinned(t *testing.T) {
	frames := []rollback.GroupFrame{{Inputs: []rollback.Input{0x45}}, {Inputs: []rollback.Input{0x45}}}
	inputs := GroupInputs{Tag: 7, Active: true, Sequence: 9, Have: 300, Missing: 2, First: 303, Frames: frames}
	assert.Equal(t, pinnedGroupInputs, hex.EncodeToString(inputs.Append(nil)))
	parsedInputs, err := ParseGroupInputs(inputs.Append(nil), 1)
	require.NoError(t, err)
	assert.Equal(t, inputs, parsedInputs)

	closed := GroupFrames{
		Tag: 7, Hold: HoldPause, Sequence: 9, Loss: 12, Arrival: 100 * time.Millisecond, Origin: -10 * time.Millisecond, First: 300, Inputs: 303,
		Frames: []rollback.GroupFrame{{Inputs: []rollback.Input{rollback.Absent}}},
	}
	payload := append(closed.AppendHead(nil), 0)
	assert.Equal(t, pinnedGroupFrames, hex.EncodeToString(payload))
	parsedFrames, err := ParseGroupFrames(payload, 1)
	require.NoError(t, err)
	assert.Equal(t, closed, parsedFrames)
}

func FuzzGroupPackets(f *testing.F) {
	for _, pinned := range []string{pinnedGroupInputs, pinnedGroupFrames} {
		payload, _ := hex.DecodeString(pinned)
		f.Add(payload, uint8(1))
	}
	f.Fuzz(func(t *testing.T, payload []byte, seats uint8) {
		if inputs, err := ParseGroupInputs(payload, int(seats%(MaxLocalPlayers+1))); err == nil {
			again, err := ParseGroupInputs(inputs.Append(nil), int(seats%(MaxLocalPlayers+1)))
			require.NoError(t, err)
			assert.Equal(t, inputs, again)
		}
		if closed, err := ParseGroupFrames(payload, 1+int(seats%rollback.MaxGroupSeats)); err == nil {
			assert.GreaterOrEqual(t, min(closed.First, closed.Inputs), rollback.Frame(0))
			assert.LessOrEqual(t, len(closed.Frames), MaxPacketFrames)
		}
	})
}
