package rollback_test

import (
	"encoding/binary"
	"encoding/hex"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

func TestPacketBytesArePinned(t *testing.T) {
	tb := newTestMatch(t, "rtt=90ms", 1, 0)
	a, _ := tb.pair()
	a.pad = script(map[int]rollback.Input{13: 0x81, 14: 0x81, 16: 4})
	var sent []string
	a.tamper = func(_ time.Duration, packet []byte) []byte {
		sent = append(sent, hex.EncodeToString(packet))
		return packet
	}
	tb.runUntil(second)
	pinned := func(text string) string { return strings.ReplaceAll(text, " ", "") }
	assert.Equal(t, pinned("86 0d00 06 05 30 2c  00 06 aba8ff98  02 00  02 8101  01 8101  01 04"), sent[16])
	assert.Equal(t, pinned("06 0e00 06 05 30 2c  01 00  02 8101  01 8101  01 04  01 04"), sent[17])
}

func TestACheckSaysHowTheStateIsHeld(t *testing.T) {
	for want, hold := range map[string]way{"08": rollback.Tracked[world], "10": sparse(8)} {
		tb := newTestMatch(t, "rtt=90ms", 1, 0).holding(hold)
		a, _ := tb.pair()
		a.pad = script(nil)
		var sent []string
		a.tamper = func(_ time.Duration, packet []byte) []byte {
			sent = append(sent, hex.EncodeToString(packet))
			return packet
		}
		tb.runUntil(second)
		assert.Regexp(t, "^860d000605302c"+want+"06[0-9a-f]{8}0600$", sent[16])
	}
}

func TestPacketsThatNoHonestPeerSendsAreCountedAndDropped(t *testing.T) {
	tb := newTestMatch(t, "rtt=20ms", 1, 120)
	a, b := tb.pair()
	b.pad = script(nil)
	tb.runUntil(20 * period)
	bad := map[string]string{
		"":                             "malformed",
		"01 1400 00 00 00 00":          "malformed",    // no runs
		"01 1400 00 00 00 00 02 00":    "malformed",    // a run past the count
		"01 1400 00 00 00 00 01 00 00": "malformed",    // a byte too many
		"7f 1400 00 00 00 00 7f 00":    "malformed",    // too many frames
		"7d":                           "malformed",    // a period notice without a period
		"7d 01":                        "malformed",    // an impossible period
		"00 1400 00 00 00 00 04 00 00": "malformed",    // a leaver, between two machines
		"01 0001 00 00 00 00 01 00":    "cannot exist", // a gap before it
		"01 1400 7e 00 00 00 01 00":    "cannot exist", // acknowledges what was never sent
		"01 1400 00 00 00 00 01 05":    "changes an input",
	}
	for text, want := range bad {
		packet, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
		require.NoError(t, err)
		require.ErrorContains(t, a.session.Receive(a.clock(tb.now), 2, packet), want, text)
	}
	require.ErrorContains(t, a.session.Receive(a.clock(tb.now), 9, nil), "peer 9 has no seat")
	tb.finish()
	assert.Equal(t, len(bad), a.session.PeerStats(2).PacketsRejected)
}

func TestPeerThatNeverAcknowledgesStallsUsRatherThanOverrunOurHistory(t *testing.T) {
	tb := newTestMatch(t, "", 1, 0)
	a, b := tb.pair()
	b.wakeAt = time.Hour
	a.after = func(now time.Duration) {
		frame := a.session.Confirmed()
		packet := binary.AppendVarint([]byte{1, byte(frame), 0}, int64(-frame))
		packet = append(packet, 0, 0, 0, 1, 0)
		require.NoError(t, a.session.Receive(a.clock(now), 2, packet))
	}
	tb.runUntil(10 * second)
	assert.Equal(t, rollback.Frame(103), a.session.Frame())
}

// FuzzReceive feeds a running session packets, each led by its length, from a peer that may lie.
func FuzzReceive(f *testing.F) {
	f.Add([]byte("\x09\x02\x16\x00\x00\x05\x20\x10\x02\x07"), uint8(0))
	f.Add([]byte("\x0f\x82\x16\x00\x00\x05\x20\x10\x01\x00\xaa\xbb\xcc\xdd\x02\x07"), uint8(0))
	f.Add([]byte("\x4d\x00\x14\x00\x00\x05\x20\x10\x04\x18\x04\x14\x04\x07\x01\x7e"), uint8(2))
	f.Fuzz(func(t *testing.T, stream []byte, others uint8) {
		tb := newTestMatch(t, "rtt=50ms", 1, 200, []int{0, 1, 2, 3}[:2+others%3]...)
		a, _ := tb.pair()
		tb.runUntil(20 * period)
		for len(stream) > 0 {
			size := min(int(stream[0]&0x3f), len(stream)-1)
			_ = a.session.Receive(a.clock(tb.now), 2, stream[1:1+size]) // refusing it is fine
			tb.runUntil(tb.now + time.Duration(stream[0]>>6)*4*period)
			stream = stream[1+size:]
		}
		tb.runUntil(tb.now + 40*second)
		require.LessOrEqual(t, a.session.Confirmed(), a.session.Frame())
		if a.session.Done() {
			require.Equal(t, rollback.Checksum(a.game.Save(nil)), a.session.Result().Checksum)
		}
	})
}
